import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kontext.domain.records.globs import Focus, compile_glob, find_broken_limit

parts = st.sampled_from(["a", "b", "ab", "a.py", ".b"])
files = st.lists(parts, min_size=1, max_size=4).map("/".join)
pieces = st.sampled_from(["a", "b", "*", "**", "a*", "*.py", "?b", "[ab]", "*a*"])
patterns = st.builds(
    "{}{}".format,
    st.sampled_from(["", "/"]),
    st.lists(pieces, min_size=1, max_size=3).map("/".join),
)


@pytest.fixture(scope="module")
def empty_repository(tmp_path_factory):
    root = tmp_path_factory.mktemp("ignore")
    subprocess.run(["git", "init", "--quiet", root], check=True)
    return root


@settings(max_examples=300)
@given(patterns, st.lists(files, min_size=1, max_size=12))
def test_a_pattern_covers_what_gitignore_would(empty_repository, pattern, paths):
    (empty_repository / ".gitignore").write_text(f"{pattern}\n")
    asked = ["git", "-C", empty_repository, "-c", "core.excludesFile=", "check-ignore", *paths]
    ignored = set(subprocess.run(asked, capture_output=True, text=True).stdout.split())
    # Unlike git, `a/**` covers `a` itself, so that it governs a submodule's gitlink.
    paths = [
        path
        for path in paths
        if path != pattern.strip("/").replace("/**", "") or "**" not in pattern
    ]
    assert {path for path in paths if compile_glob(pattern).covers(path)} == ignored.intersection(
        paths
    )


@given(patterns, st.sets(files, max_size=12))
def test_selecting_is_covering_each(pattern, paths):
    leaves = sorted(p for p in paths if not any(other.startswith(f"{p}/") for other in paths))
    assert compile_glob(pattern).select(leaves) == {
        path for path in leaves if compile_glob(pattern).covers(path)
    }


@given(patterns, files, files)
def test_a_folder_overlaps_whatever_covers_a_file_in_it(pattern, folder, rest):
    file = f"{folder}/{rest}"
    assert not compile_glob(pattern).covers(file) or compile_glob(pattern).overlaps(
        Focus(folder, True, contents=[file])
    )


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("src/{a,b}/**", "src/b/x.py", True),
        ("src/{a,b}/**", "src/c/x.py", False),
        ("*.{ts,tsx}", "web/page.tsx", True),
        ("app/[id].tsx", "app/[id].tsx", True),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", True),
        ("app/(shop)/**", "app/(shop)/page.tsx", True),
        ("./src/", "src/x.py", True),
        ("./src/", "lib/src/x.py", False),
        ("src/cart", "src/cartography.py", False),
        ("*a" * 40 + "b", "a" * 200, False),
        ("{a,b}" * 30, "a" * 30, False),
    ],
)
def test_examples(pattern, path, expected):
    assert compile_glob(pattern).covers(path) is expected


def test_a_pattern_for_any_depth_concerns_only_folders_that_have_such_files():
    assert compile_glob("*.sql").overlaps(Focus("db", True, contents=["db/m/1.sql"]))
    assert not compile_glob("*.sql").overlaps(Focus("web", True, contents=["web/a.ts"]))
    assert compile_glob("src/cart/**").overlaps(Focus("src", True))
    assert not compile_glob("src/*/api/**").overlaps(Focus("src/x/ui", True))


def test_more_literal_is_more_specific():
    order = ["src/cart/total.py", "src/cart/**", "src/**/*.py", "src/**", "*.py", "**"]
    scores = [compile_glob(pattern).specificity() for pattern in order]
    assert scores == sorted(set(scores), reverse=True)


def test_wildcards_count_toward_an_entrys_limit_and_plain_paths_do_not():
    assert "5,000" in find_broken_limit(f"*{number}*" for number in range(5001))
    assert find_broken_limit(f"src/{number}.py" for number in range(5001)) is None
