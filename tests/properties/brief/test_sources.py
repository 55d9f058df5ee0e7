from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.brief.focus import Placement, group_by_view
from kontext.domain.knowledge.snapshot import View
from kontext.domain.records.globs import Focus
from kontext.domain.routing.git_dirs import GitDirs


def view(path):
    root = f"/home/{path}".rstrip("/")
    return View(root, path, GitDirs(root, f"{root}/.git", f"{root}/.git"), True)


CHAINS = [[""], ["a", ""], ["a/b", "a", ""], ["c", ""], ["../sibling"]]
placements = st.lists(
    st.builds(
        lambda name, chain: Placement(Focus(name), list(map(view, chain))),
        st.sampled_from("xyz"),
        st.sampled_from(CHAINS),
    ),
    max_size=5,
)


@given(placements)
def test_each_checkout_is_asked_once_about_all_that_lies_in_it(asked):
    groups = group_by_view(asked)
    assert sorted(each.root for each, _ in groups) == sorted(
        {v.root for p in asked for v in p.views}
    )
    for each, own in groups:
        assert own == [placement for placement in asked if each in placement.views]


@given(placements)
def test_owners_come_before_checkouts_that_only_enclose_them(asked):
    owners = {placement.views[0] for placement in asked}
    owning = [each in owners for each, _ in group_by_view(asked)]
    assert owning == sorted(owning, reverse=True)
