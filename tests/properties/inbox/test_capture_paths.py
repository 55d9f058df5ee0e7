import posixpath

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from kontext.domain.inbox.capture import choose_destination, locate_patterns
from kontext.domain.records.globs import compile_glob
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Router
from tests.blueprints import blueprints, imagine, relative_paths

tails = st.sampled_from(["", "/**", "/*", "/**/b", "/{a,b/src}"])
probes = [
    posixpath.join(*parts)
    for parts in [
        ("a",),
        ("b",),
        ("src",),
        ("a", "b"),
        ("b", "src"),
        ("src", "src"),
        ("src", "a", "b"),
    ]
]


def sent(plan, patterns):
    relations = Relations(imagine(plan))
    return choose_destination(
        relations, locate_patterns(Router(relations), patterns), None
    ).unwrap()


@settings(max_examples=300)
@given(blueprints(), st.data(), tails)
def test_rewritten_paths_govern_the_same_files(plan, data, tail):
    plan.start = "a"
    place = data.draw(st.sampled_from([folder for folder in plan.folders if plan.owner(folder)]))
    assume("[" not in place)  # it would be a character class too
    where = sent(plan, [f"/w/{place}{tail}"])
    owner = plan.owner(place)
    assert (where.checkout.root, where.moved) == (f"/w/{owner}", owner != "a")
    [rewritten] = where.paths
    for file in [
        *(f"{place}/{probe}" for probe in probes),
        *(f"{owner}/{probe}" for probe in probes),
    ]:
        assert compile_glob(rewritten).covers(file[len(owner) + 1 :]) == compile_glob(
            f"/{place}{tail}"
        ).covers(file)


@given(blueprints(), st.lists(relative_paths, max_size=3))
def test_a_capture_is_never_refused_at_home_and_moves_only_with_every_path(plan, patterns):
    plan.start = "a"
    where = sent(plan, patterns)
    located = [Router(Relations(imagine(plan))).locate(pattern) for pattern in patterns]
    has_one_other_owner = (
        len({f.checkout for f in located}) == 1 and located[0].checkout is not None
    )
    may_move = (
        has_one_other_owner
        and all(f.exists for f in located)
        and located[0].checkout.root != "/w/a"
    )
    assert where.moved == may_move
    is_plainly_home = all(f.exists and f.checkout and f.checkout.root == "/w/a" for f in located)
    assert (where.why_it_stayed is None) == (may_move or is_plainly_home)
