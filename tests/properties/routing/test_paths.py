"""Listing a folder from a sorted list of files, against looking at every file."""

from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.routing.paths import list_folder

# `-` and `.` sort before `/`, and `0` just after it.
names = st.sampled_from(["a", "a-", "a.b", "a0", "b"])
folders = st.lists(names, max_size=2).map("/".join)
files = st.lists(names, min_size=1, max_size=3).map("/".join)


@given(st.sets(files, max_size=12), folders)
def test_a_folder_has_each_of_its_names_once(every, folder):
    tree = sorted(file for file in every if not any(f.startswith(f"{file}/") for f in every))
    depth = len(folder.split("/")) if folder else 0
    split = (file.split("/") for file in tree)
    expected = {p[depth] for p in split if len(p) > depth and "/".join(p[:depth]) == folder}
    assert sorted(list_folder(tree, folder or ".")) == sorted(expected)
