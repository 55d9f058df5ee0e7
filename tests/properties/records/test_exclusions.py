import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.records.globs import FileIndex, Focus, any_covers, any_overlaps, compile_glob
from tests.properties.records.test_globs import files, patterns


@given(st.lists(patterns, max_size=2), st.lists(patterns, min_size=1, max_size=2), st.sets(files))
def test_every_matcher_takes_the_exclusions_away(included, excluded, paths):
    stated = [*included, *(f"!{pattern}" for pattern in excluded)]
    wanted = {
        path
        for path in paths
        if any(compile_glob(pattern).covers(path) for pattern in included or ["**"])
        and not any(compile_glob(pattern).covers(path) for pattern in excluded)
    }
    assert {path for path in paths if any_covers(stated, path)} == wanted
    assert FileIndex(paths).covered_by(stated) == wanted
    assert all(any_overlaps(stated, [Focus(path)]) for path in wanted)


@pytest.mark.parametrize(
    ("stated", "governed"),
    [
        (["!src/gen/**", "src/**"], ["src/a.py"]),
        (["src/**", "!src/gen", "src/gen/kept.py"], ["src/a.py", "src/gen/kept.py"]),
    ],
)
def test_only_a_later_pattern_inside_an_exclusion_brings_files_back(stated, governed):
    every = ["src/a.py", "src/gen/b.py", "src/gen/kept.py"]
    assert [file for file in every if any_overlaps(stated, [Focus(file)])] == governed
