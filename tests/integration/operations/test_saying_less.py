import pytest

import kontext
from kontext.domain.links.non_citations import blank_non_citations
from tests.repos import commit, entry, new_repo

RECORD = "# 1. Push new mail\n\n## Status\n\nAccepted\n\n## Decision\n\nWe are notified.\n"


@pytest.mark.parametrize(
    ("path", "text", "cites"),
    [
        ("CHANGELOG.md", "- Faster (ADR-1)", False),
        ("pkg/NEWS", "Faster (ADR-1)", False),
        (".changeset/red-cats.md", "Faster (ADR-1)", False),
        ("src/history.py", "# ADR-1", True),
        ("docs/fixtures.md", "See ADR-1.", True),
        ("tests/fixtures/rows.py", 'ROWS = ["see # ADR-1 now"]', False),
        ("tests/fixtures/rows.py", 'TEXT = """\n# ADR-1\n"""', False),
        ("tests/fixtures/rows.py", "ROWS = ['a']  # It's ADR-1's shape.", True),
        ("tests/fixtures/rows.py", '"""Rows, as ADR-1 has them."""', True),
        ("pkg/testdata/page.md", "# ADR-1", False),
        ("src/a.test.ts", 'const id = "ADR-1";', False),
        ("src/a.test.ts", 'it("follows ADR-1", check);', True),
        ("src/a.py", 'raise Refused("ADR-1")', True),
    ],
)
def test_a_changelog_and_data_cite_nothing(path, text, cites):
    assert ("ADR-1" in blank_non_citations(text, path)) == cites


@pytest.mark.parametrize("size", [24, 60])
def test_a_flat_folder_and_a_changelog_get_no_links(tmp_path, size):
    root = new_repo(tmp_path, {"docs/adr/0001-push.md": RECORD})
    code = {f"src/part{n}.py": "# ADR-0001\n" * (n < 20) for n in range(size)}
    commit(root, "Add the code", code | {"CHANGELOG.md": "Push new mail (ADR-0001).\n"})
    files = ("src/part0.py", f"src/part{size - 1}.py", "CHANGELOG.md")
    assert [len(kontext.open(root).unwrap().brief([file]).unwrap().related) for file in files] == [
        1,
        0,
        0,
    ]


def test_commits_are_not_counted_for_a_whole_kind_of_file(tmp_path):
    globs = ["src/**", "a.py", "src/**/*.py", "'**'", "'*.py'", "'**/*.{py,js}'", "'!docs'"]
    files = {".ai/kontext.toml": "[freshness]\nthreshold_commits = 0\n"}
    for n, glob in enumerate(globs):
        files |= entry(f"e{n}", f"Entry {n}", glob.strip("'"))
    root = new_repo(tmp_path, files)
    commit(root, "Work", {"src/a.py": "1"})
    governing = kontext.open(root).unwrap().brief(["src/a.py"]).unwrap().governing
    assert len(governing) == len(globs)
    assert sorted(each.id for each in governing if each.marks) == ["e0", "e1"]


def test_prose_under_a_paths_heading_governs_nothing(tmp_path):
    sections = [
        "## Paths\n\nSome paths like `/var/log` are hard to change.\n",
        "Text.\n\n" * 30 + "### Paths\n\n- /api/v3\n",
        "## Paths\n\n- src/**\n",
        "## Paths\n\nsrc, docs, tests, tools\n",
    ]
    files = {f"docs/adr/000{n}-a.md": f"{RECORD}\n{text}" for n, text in enumerate(sections, 1)}
    log = kontext.open(new_repo(tmp_path, files)).unwrap().log().unwrap()
    listed = sorted(log.entries, key=lambda e: e.file)
    assert [len(each.paths) for each in listed] == [0, 0, 1, 4]


def test_the_usual_series_of_a_folder_does_not_lend_its_name_to_another(tmp_path):
    names = ["ARCH-001", "ARCH-002", "ARCH-003", "GEN-001", "GEN-002"]
    files = {f"docs/adr/{n}-x.md": RECORD.replace("1. Push", f"{n}: Push") for n in names}
    root = new_repo(tmp_path, files)
    commit(root, "Add the code", {"a.py": "# ARCH-001\n"})
    related = kontext.open(root).unwrap().brief(["a.py"]).unwrap().related
    assert [each.file for each in related] == ["docs/adr/ARCH-001-x.md"]
