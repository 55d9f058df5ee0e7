from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kontext.domain.records.editing.in_place import mark_retired, mark_superseded
from kontext.domain.records.editing.new_record import render_entry
from kontext.domain.records.parse import parse_entry
from tests.properties.records.test_writing import STYLES, bodies, entries

BY = "by [0009-new](0009-new.md)"
# Each file, with a slot for the only part that may change: before and after being superseded.
FILES = [
    (False, "---\ntitle: T\n{}\ndate: 2026-03-01\n---\n\nCafé\n", "Status:  Accepted # so far",
     'Status: superseded # so far\nsuperseded_by: "0009-new"'),
    (False, "---\ntitle: T\n{}---", "", 'status: superseded\nsuperseded_by: "0009-new"\n'),
    (False, "{}# T\n\nText.", "", '---\nstatus: superseded\nsuperseded_by: "0009-new"\n---\n\n'),
    (False, "---\ntitle: T\nstatus: superseded\n{}\n---\n", "superseded_by:\n  - old",
     'superseded_by:\n  - old\n  - "0009-new"'),
    (True, "---\nstatus: {}\n---\n# T\n", "accepted", f'"superseded {BY}"'),
    (True, '+++\ntitle = "T"\nstatus = {}\n+++\n', '"accepted"', f'"superseded {BY}"'),
    (True, "{}# T\n\n## Context\n", "", f'---\nstatus: "superseded {BY}"\n---\n\n'),
    (True, "# 1. T\n\n## Status\n\n{}\n\n## Context\n", "Accepted", f"Superseded {BY}"),
    (True, "# 1. T\n\n## Status\n\n{}", "Accepted on 2020-01-02",
     f"Superseded {BY} (was: Accepted on 2020-01-02)"),
    (True, "# T\n\n* Status: {} <!-- optional -->\n", "accepted", f"superseded {BY}"),
    (True, "# T\n\n{}- Date: 2020-01-02\n", "", f"- Status: Superseded {BY}\n\n"),
    (True, "# T\n\n**Status**: {}  \n**Date**: 2020-01-02\n", "Draft", f"Superseded {BY}"),
    (True, "# T\n\n| | |\n|-|-|\n| Status | {} |\n", "Approved", f"Superseded {BY}"),
    (True, "# T\n\n| Date | Status |\n|-|-|\n| 2020-01-02 | {} |\n", "Draft", f"Superseded {BY}"),
    (True, "# T\n\n{}\n", "![status](https://img.shields.io/badge/status-accepted-green)",
     f"Status: Superseded {BY}"),
]  # fmt: skip
SAVED = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]


def superseded(data, adr):
    return mark_superseded("0001-t.md", data, "0009-new", "0009-new.md", adr=adr).unwrap()


def retired(data, adr, date="2026-04-01"):
    return mark_retired("0001-t.md", data, date, "No longer\nso ✓", adr=adr).unwrap()


def read(data, adr):
    return parse_entry("0001-t.md", data, "decision", adr=adr).unwrap().entry


@pytest.mark.parametrize(("encoding", "line_end"), SAVED)
@pytest.mark.parametrize(("adr", "layout", "before", "after"), FILES)
def test_an_edit_changes_only_its_own_bytes(adr, layout, before, after, encoding, line_end):
    old, new = (layout.format(s).replace("\n", line_end).encode(encoding) for s in (before, after))
    assert superseded(old, adr) == new
    assert superseded(new, adr) == new
    assert "0009-new" in read(new, adr).superseded_by
    gone = retired(old, adr)
    assert read(gone, adr).status == "deprecated"
    assert retired(gone, adr, "2026-04-02") == gone


def test_retiring_appends_a_dated_reason():
    text = retired(b"---\ntitle: T\nstatus: accepted\n---\n\nText.", False).decode()
    assert text == (
        "---\ntitle: T\nstatus: deprecated\n---\n\nText.\n\nRetired on 2026-04-01: No longer so ✓\n"
    )


@given(entries, bodies, st.sampled_from(STYLES))
def test_an_edit_leaves_every_other_field(entry, body, style):
    adr = style != "frontmatter"
    data = render_entry(replace(entry, style=style, summary="S"), body).encode()
    before = read(data, adr)
    for edit, status in ((superseded, "superseded"), (retired, "deprecated")):
        after = read(edit(data, adr), adr)
        assert after.status == status
        restored = {
            name: getattr(before, name) for name in ("status", "raw_status", "superseded_by")
        }
        assert replace(after, **restored) == before


def test_a_file_that_cannot_be_read_is_not_edited():
    broken = b"---\ntitle: T\n"
    assert (
        "never closed" in mark_superseded("a.md", broken, "b", "b.md", adr=False).failure().message
    )
    assert (
        "never closed"
        in mark_retired("a.md", broken, "2026-04-01", "Why", adr=False).failure().message
    )
