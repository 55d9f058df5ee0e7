"""Two claims overlap exactly if some file, out of all that could exist, lies under both."""

from itertools import product

from hypothesis import given
from hypothesis import strategies as st

import kontext
from kontext.domain.records.globs import compile_glob

FOLDERS = ["a", "b", "ab"]
NAMES = [f"{stem}.{extension}" for stem in FOLDERS for extension in "xy"]
FILES = sorted(
    "/".join([*folders, name])
    for depth in range(5)
    for folders in product(FOLDERS, repeat=depth)
    for name in NAMES
)
TOPOLOGY = kontext.Topology(
    "/w/main",
    [
        kontext.Checkout("/w/main", "/w/main/.git"),
        kontext.Checkout("/w/linked", "/w/main/.git"),
        kontext.Checkout("/w/other", "/w/other/.git"),
    ],
)

folders = st.lists(st.sampled_from([*FOLDERS, "*", "**", "a*", "*b", "[!a]", "{a,b}"]), max_size=2)
endings = st.sampled_from([[], ["a.x"], ["b.y"], ["*.x"], ["a*.y"], ["?.x"], ["*.{x,y}"]])
patterns = st.builds(lambda above, end: "/".join(above + end) or "a", folders, endings)
claims = st.lists(st.tuples(st.sampled_from(["main", "linked", "other"]), patterns), max_size=2)


def list_files(root, pattern):
    return {(root == "other", file) for file in compile_glob(f"/{pattern}").select(FILES)}


@given(claims, claims)
def test_claims_overlap_if_a_file_could_be_in_both(first, second):
    meeting = [
        [f"/w/{ours[0]}/{ours[1]}", f"/w/{theirs[0]}/{theirs[1]}"]
        for ours, theirs in product(first, second)
        if list_files(*ours) & list_files(*theirs)
    ]
    spelt = [[f"/w/{root}/{pattern}" for root, pattern in claim] for claim in (first, second)]
    found = kontext.overlaps(TOPOLOGY, {"z": spelt[1], "a": spelt[0]})
    assert [list(each.claims) for each in found] == [["a", "z"]] * bool(meeting)
    assert all(list(each.paths) in meeting for each in found)


def test_a_bare_glob_matches_at_any_depth_and_brackets_may_be_a_name():
    claims = {"any": ["*.x"], "deep": ["app/[id]/a.x"], "same": ["app/[id]"], "top": ["a.y"]}
    found = kontext.overlaps(TOPOLOGY, claims)
    assert {"-".join(each.claims) for each in found} == {"any-deep", "any-same", "deep-same"}
