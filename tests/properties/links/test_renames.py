import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.links.renames import find_idle_patterns, find_moved_patterns, mend_patterns
from kontext.domain.records.globs import FileIndex, any_covers, compile_glob

files = st.builds("{}/{}".format, st.sampled_from(["a", "b", "c/d"]), st.sampled_from("xyz"))
patterns = files | st.sampled_from(["a/**", "b", "c/*/x", "c/d/[xy]", "/a"])


@given(st.sets(files, min_size=1), st.lists(st.tuples(files, files), max_size=8), patterns)
def test_a_pattern_that_lost_all_its_files_reaches_each_where_it_went(start, moves, pattern):
    origin, renames = {file: file for file in start}, []
    for old, new in moves:
        if old in origin and new not in origin:
            origin[new] = origin.pop(old)
            renames.append((old, new))
    idle = find_idle_patterns([pattern], FileIndex(origin), ())
    now = mend_patterns([pattern], find_moved_patterns(idle, renames, origin))
    if any(map(compile_glob(pattern).covers, origin)):
        assert now == [pattern]
    else:
        assert all(
            any_covers(now, file)
            for file, was in origin.items()
            if compile_glob(pattern).covers(was)
        )


@pytest.mark.parametrize("pattern", ["src/**/*.py", "src/", "src", "/src", "!src/deep/**"])
def test_a_renamed_folder_keeps_the_patterns_shape(pattern):
    renames = [("src/a.py", "lib/a.py"), ("src/deep/b.py", "lib/deep/b.py")]
    moved = find_moved_patterns([pattern], renames, {new for _, new in renames})
    assert moved == {pattern: [pattern.replace("src", "lib")]}


def test_a_new_name_is_anchored_only_if_another_file_shares_it():
    for tracked, now in [({"b.py"}, "b.py"), ({"b.py", "x/b.py"}, "/b.py")]:
        assert find_moved_patterns(["x/a.py"], [("x/a.py", "b.py")], tracked) == {"x/a.py": [now]}
