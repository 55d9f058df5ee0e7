import pickle
import posixpath
from urllib.parse import quote

from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from returns.pipeline import is_successful

import kontext
from kontext import Checkout, Declaration, Topology
from kontext.domain.routing.confinement import Effect, confine
from kontext.domain.routing.references import format_reference, parse_reference
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import locate_dir, locate_root
from tests.blueprints import NAMES, Blueprint, blueprints, imagine, names, relative_paths

arguments = st.one_of(relative_paths, relative_paths.map("/w/{}".format))
many = st.lists(arguments, max_size=12)


def one(topology, argument, **options):
    [route] = kontext.route(topology, [argument], **options)
    return route


@given(
    blueprints(unusable=True),
    st.lists(st.text() | arguments | st.text("a/.:#L1*~\\\0 "), max_size=8),
)
def test_every_string_gets_a_route_and_always_the_same(plan, texts):
    topology = imagine(plan)
    routes = kontext.route(topology, texts)
    assert [route.input for route in routes] == texts
    for copy in (
        pickle.loads(pickle.dumps(topology)),
        Topology.from_json(topology.to_json()).unwrap(),
    ):
        assert (copy, hash(copy)) == (topology, hash(topology))
        assert kontext.route(copy, texts) == routes


@settings(max_examples=300)
@given(
    blueprints(unusable=True), st.lists(relative_paths | st.just("."), max_size=3), st.booleans()
)
def test_many_paths_are_routed_as_each_would_be_alone(plan, folders, exact):
    topology = imagine(plan)
    texts = [posixpath.join(folder, name) for folder in ["", *folders] for name in NAMES * 2]
    assert kontext.route(topology, texts, exact=exact) == [
        one(topology, t, exact=exact) for t in texts
    ]


@given(blueprints(), st.data())
def test_all_spellings_of_a_place_agree(plan, data):
    place = data.draw(st.sampled_from([*plan.folders[1:], *plan.files]))
    assume(plan.owner(place))
    absolute, relative = f"/w/{place}", posixpath.relpath(f"/w/{place}", f"/w/{plan.start}")
    spellings = [absolute, relative, f"./{relative}/", f"  {absolute} ", f"~/{place}"]
    spellings += [f"file://{quote(absolute)}", absolute.replace("/", "\\")]
    spellings += [absolute + suffix for suffix in (":40", ":40-55", ":40:7", "#L40", "#L40-L55")]
    inside = plan.workspace()
    spellings += [
        f"/w/{link}"
        for link, target in plan.links.items()
        if target == place and (plan.owner(link) not in inside or plan.owner(place) in inside)
    ]
    owner = plan.owner(place)
    expected = f"/w/{owner}", posixpath.relpath(place, owner), True
    assert {(r.owner, r.path, r.exists) for r in kontext.route(imagine(plan), spellings)} == {
        expected
    }


@given(blueprints(), many)
def test_an_owner_joined_with_its_path_routes_back_to_itself(plan, texts):
    topology = imagine(plan)
    for route in kontext.route(topology, texts, exact=True):
        if route.owner:
            again = one(topology, f"{route.owner}/{route.path}", exact=True)
            assert (again.owner, again.path) == (route.owner, route.path)


invalid_declarations = st.one_of(
    st.builds(Declaration, names, relative_paths.map("/w/{}".format)),
    st.builds(Declaration, names, relative_paths.map("../{}".format)),
    st.builds(Declaration, names, names.map("a/../{}".format)),
    st.builds(Declaration, names, names, is_gitlink=st.just(False)),
    st.builds(Declaration, names, names, crosses_link=st.just(True)),
)


@given(blueprints(), st.lists(invalid_declarations, min_size=1, max_size=6), many)
def test_an_invalid_declaration_changes_nothing(plan, declarations, texts):
    texts += [f"/w/{place}" for place in plan.places()] + NAMES
    tampered = imagine(plan, extra_declarations=declarations)
    assert kontext.route(tampered, texts) == kontext.route(imagine(plan), texts)


@settings(max_examples=300)
@given(blueprints(unusable=True), many)
def test_exactly_the_workspace_is_writable(plan, texts):
    assume(plan.owner(plan.start) in plan.usable())
    relations, workspace = Relations(imagine(plan)), {f"/w/{root}" for root in plan.workspace()}
    for text in [*texts, *(f"/w/{place}" for place in plan.places())]:
        if found := locate_dir(relations, text).value_or(None):
            is_writable = found.checkout.root in workspace and not found.refusal
            assert is_successful(confine(relations, Effect.CHANGE, found)) == is_writable
            has_inbox = found.checkout.root.removeprefix("/w/") in plan.usable()
            assert is_successful(confine(relations, Effect.NOTE, found)) == has_inbox
            assert is_successful(confine(relations, Effect.READ, found))


@given(blueprints())
@example(
    Blueprint(
        ["", "a", "b"], links={"a/src": "b"}, checkouts={"a": ("clone", None), "b": ("clone", None)}
    )
)
def test_a_link_never_leads_out_of_the_workspace(plan):
    inside = plan.workspace()
    for link in (link for link in plan.links if plan.owner(link) in inside):
        route = one(imagine(plan), f"/w/{link}/src", exact=True)
        assert route.in_workspace or "loop" in route.note


@given(blueprints(), many)
def test_a_plan_partitions_its_input_and_puts_submodules_first(plan, texts):
    topology = imagine(plan)
    texts += [f"/w/{place}" for place in plan.places()]
    groups = kontext.plan(topology, texts)
    owned = {(r.owner, r.path) for r in kontext.route(topology, texts, exact=True) if r.owner}
    assert sorted((g.owner, path) for g in groups for path in g.paths) == sorted(owned)
    position = {group.owner: index for index, group in enumerate(groups)}
    for root in plan.checkouts:
        inner = sorted(plan.submodules(root))
        assert groups[position[f"/w/{root}"]].gitlinks == [path[len(root) + 1 :] for path in inner]
        assert all(position[f"/w/{path}"] < position[f"/w/{root}"] for path in inner)


@given(blueprints(), st.data())
def test_a_bare_name_goes_to_the_one_submodule_that_has_it(plan, data):
    plan.start, name = "a", "gone"
    inner = plan.submodules("a")
    for root in inner:
        inner += plan.submodules(root)
    having = [root for root in plan.checkouts if root != "a" and data.draw(st.integers(0, 3))]
    plan.files += [f"{root}/{name}" for root in having]
    holders = sorted(f"{root[2:]}/{name}" for root in having if root in inner)
    route = one(imagine(plan), name)
    assert route.basis == {0: "missing", 1: "inferred"}.get(len(holders), "ambiguous")
    assert route.candidates == (holders if len(holders) > 1 else [])
    assert one(imagine(plan), name, exact=True).basis == "missing"


@given(
    st.sampled_from(["kx", "git", "inbox"]),
    relative_paths,
    st.text(min_size=1).filter(lambda t: "/" not in t),
)
def test_a_reference_is_one_word_that_parses_back(scheme, relative_path, name):
    assume(relative_path != "." and name != ".")
    printed = format_reference(scheme, relative_path, name)
    assert printed.isprintable() and " " not in printed
    assert parse_reference(printed, "file")[:3] == (scheme, relative_path, name)


def test_a_topology_built_by_hand_routes_by_containment():
    topology = Topology(
        "/r",
        [
            Checkout(
                "/r", "/r/.git", declarations=[Declaration("s", "sub"), Declaration("e", "empty")]
            ),
            Checkout("/r/sub", "/r/.git/modules/s"),
        ],
    )
    routes = kontext.route(topology, ["sub/x.py", "y.py", "empty/z.py"])
    assert [(r.owner, r.relation, r.path, r.basis, r.exists) for r in routes] == [
        ("/r/sub", "submodule", "x.py", "unprobed", None),
        ("/r", "home", "y.py", "unprobed", None),
        ("/r", "home", "empty/z.py", "uninitialized", None),
    ]


def test_the_first_json_form_stays_readable_and_a_newer_one_is_refused():
    text = """{"version": 1, "start": "/r", "checkouts": [{"root": "/r", "common_dir": "/r/.git"}],
        "folders": {"/r": {"links": ["l"], "files": ["f"]}, "/": {"folders": ["r"]}},
        "link_targets": {"/r/l": "f"}}"""
    assert one(Topology.from_json(text).unwrap(), "l").path == "f"
    assert Topology.from_json(text.replace(": 1", ": 2")).failure().code == "newer_format"
    # Version 0.1.0 wrote no target for a link in a submodule's place.
    untargeted = Topology.from_json(text.replace('"/r/l": "f"', "")).unwrap()
    assert one(untargeted, "l/x").basis == "unprobed"
    for broken in ("", "[]", '{"version": 1}', text.replace('{"/r/l": "f"}', "[]")):
        assert Topology.from_json(broken).failure().code == "bad_topology"


def test_with_no_home_only_a_chosen_start_directory_opens_what_is_beneath_it():
    checkout = Checkout("/home/me/work/app", "/home/me/work/app/.git")

    def may_change(start, allowed=()):
        relations = Relations(Topology(start, [checkout], user_home="/home/me", allowed=allowed))
        return is_successful(confine(relations, Effect.CHANGE, locate_root(checkout)))

    assert [may_change(start) for start in ("/home/me/work", "/home/me", "/", "/srv")] == [
        True,
        False,
        False,
        False,
    ]
    assert may_change("/", allowed=["/home/me/work"])
