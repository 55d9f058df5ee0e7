from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.records.editing.in_place import set_paths
from kontext.domain.records.editing.new_record import render_entry
from kontext.domain.records.parse import parse_entry
from tests.properties.records.test_editing import SAVED
from tests.properties.records.test_writing import STYLES, bodies, entries, globs

WANTED = ["src/**", "*.sql"]
FLOW, CODE = '[src/**, "*.sql"]', "`src/**`, `*.sql`"
# Each file, with a slot for the only part that may change: before and after.
FILES = [
    ("---\ntitle: T\n{}---\n\nCafé\n", "", f"paths: {FLOW}\n"),
    ("---\ntitle: T\nPaths: {} # why\n---\n", "[old]", FLOW),
    ("---\npaths:\n{}\ntitle: T\n---\n", "  - old", '  - src/**\n  - "*.sql"'),
    ("---\npaths: {}\ntitle: T\n---\n", "[a]\npaths: [b]", FLOW),
    ('+++\n{}title = "T"\n[extra]\n+++\n', "", 'paths = ["src/**", "*.sql"]\n'),
    ("{}# T\n\nText.", "", f"---\npaths: {FLOW}\n---\n\n"),
    ("# 1. T\n\nDate: 2020-01-02\n{}\n## Status\n\nAccepted\n", "", f"Paths: {CODE}\n"),
    ("# 1. T\n\n{}## Status\n\nAccepted\n", "", f"Paths: {CODE}\n\n"),
    ("# T\n\n* status: accepted,\n  at last\n{}\nText.", "", f"* paths: {CODE}\n"),
    ("# T\n\n- **Status**: Draft\n{}- **Area**: x\n", "", f"- **Paths**: {CODE}\n"),
    ("# T\n\n**Status:** Draft  \n{}**By:** me\n", "", f"**Paths:** {CODE}  \n"),
    ("# T\n\n**Status:** Draft\n\n{}Text.\n", "", f"**Paths:** {CODE}\n\n"),
    ("# T\n\n**Status:** Draft · **Paths:** {}\n", "`old`", CODE),
    ("# T\n\n| | |\n|-|-|\n| **Status** | Draft |\n{}", "", f"| **Paths** | {CODE} |\n"),
    ("# T\n\n{}| Date | Status |\n|-|-|\n| 2020-01-02 | Draft |\n", "", f"**Paths:** {CODE}\n\n"),
    ("# T\n\n## Status\n\nDraft\n\n## Paths\n\n{}\n", "* old", "* `src/**`\n* `*.sql`"),
]  # fmt: skip


@pytest.mark.parametrize(("encoding", "line_end"), SAVED)
@pytest.mark.parametrize(("layout", "before", "after"), FILES)
def test_only_the_lines_of_the_paths_change(layout, before, after, encoding, line_end):
    old, new = (layout.format(s).replace("\n", line_end).encode(encoding) for s in (before, after))
    assert set_paths("0001-t.md", old, WANTED, adr=True).unwrap() == new
    assert set_paths("0001-t.md", new, WANTED, adr=True).unwrap() == new


@given(entries, bodies, st.sampled_from(STYLES), st.lists(globs, max_size=3, unique=True))
def test_any_paths_are_read_back_with_every_other_field(entry, body, style, patterns):
    adr = style != "frontmatter"
    old = render_entry(replace(entry, style=style), body).encode()
    new = set_paths(entry.file, old, patterns, adr=adr).unwrap()
    before, after = (parse_entry(entry.file, d, "decision", adr=adr).unwrap() for d in (old, new))
    assert list(after.entry.paths) == patterns
    assert replace(after.entry, paths=before.entry.paths) == before.entry
    assert after.body == before.body


def test_an_unreadable_file_is_not_edited():
    refused = set_paths("a.md", b"---\ntitle: T\n", WANTED, adr=False)
    assert "never closed" in refused.failure().message
