import sys
from types import SimpleNamespace

import pytest

from kontext.domain.knowledge.record_reader import looks_like_adr
from kontext.domain.records.fields import Field
from kontext.domain.records.format_registry import RegisteredFormat
from kontext.domain.records.formats import protocol
from kontext.domain.records.formats.protocol import load_format, read_outline
from kontext.domain.records.markdown_blocks import Section, strip_front_matter
from kontext.domain.records.names import (
    is_record_file,
    parse_number_reference,
    parse_record_number,
    render_number_prefix,
)
from kontext.domain.records.outline import Heading, Outline, ProseSection
from kontext.domain.records.parse import parse_entry

REST = "\n\n## Context\n\nIt is slow.\n\n## Decision\n\nWe cache.\n"


def is_adr(text):
    return looks_like_adr(read_outline("a.md", text.encode(), adr=True))


def read(text):
    return parse_entry("adr/0007-cache.md", text.encode(), "decision", adr=True).unwrap().entry


@pytest.mark.parametrize(
    ("style", "head"),
    [
        ("nygard", "# 7. Cache\n\nDate: 2021-03-04\n\n## Status\n\nProposed"),
        ("nygard", "Cache\n=====\n\nStatus\n------\n\nProposed on 4 March 2021"),
        ("nygard", "# ADR 007: Cache\n\n## Changelog\n\n* 2021 Mar 4: Draft\n\n## Status\n\nDRAFT"),
        ("nygard", "# Cache\n\n## Status: Proposed\n\n## Date\n\n2021-03-04"),
        ("nygard", "# Cache\nDate: 2021-03-04\nStatus: Proposed\n---"),
        ("nygard", "# Cache\n\n## Status\n\n- [ ] Accepted\n- [x] Proposed\n\nDate: 2021-03-04"),
        ("madr", "---\nid: x\nstatus: proposed\ndate: 2021-03-04\n---\n# Cache"),
        ("madr", "---\ntitle: 'ADR007: Cache'\nstatus: draft\ndate: 2021-03-04\n---"),
        ("madr", '+++\ntitle = "Cache"\nstatus = "draft"\ndate = 2021-03-04\n[x]\ny = 1\n+++'),
        ("bullet", "# Cache\n\n* Status: proposed <!-- optional -->\n* Date: 2021-03-04"),
        ("bullet", "# Cache\n\n## Metadata\n\n- **Status:** Proposed\n- **Date**: 2021-03-04"),
        ("bold", "# ADR-0007 — Cache\n\n**Status:** Proposed  \n**Date:** 2021-03-04"),
        ("bold", "# Cache\n\n**Owner:** Bo · **Status:** Proposed · **Date:** 2021-03-04"),
        ("bold", "# Cache\n\n**Status**\n\nProposed\n\n**Date: 2021-03-04**"),
        ("bold", "# Cache\n\n> **Date:** 2021-03-04\n> **Status:** Proposed (2021-03-04)"),
        ("table", "# Cache\n\n| | |\n|-|-|\n| **Status** | Draft |\n| Date | 2021-03-04 |"),
        ("table", "# Cache\n\nStatus | Proposed\n--- | ---\nDate | 2021-03-04"),
        ("table", "# Cache\n\n| Status | Date | By |\n|:-|:-|:-|\n| Draft | 2021-03-04 | Bo |"),
    ],
)
def test_every_layout_gives_the_same_record(style, head):
    entry = read(head + REST)
    assert (entry.id, entry.title, entry.style) == ("0007-cache", "Cache", style)
    assert (entry.status, entry.date, entry.summary) == ("proposed", "2021-03-04", "We cache.")
    assert is_adr(head + REST)


@pytest.mark.parametrize(
    ("statement", "status"),
    [
        ("Approved", "accepted"),
        ("✅ **Implemented** in v2", "accepted"),
        (":x: Declined", "rejected"),
        ("On hold", "proposed"),
        ("Reverted by [8](0008-x.md)", "deprecated"),
        ("Superceded by [8](0008-x.md)", "superseded"),
        ("This ADR has been superseded.", "superseded"),
        ("Partly superseded by [8](0008-x.md)", "accepted"),
        ("Superseded in part by ADR-8", "accepted"),
        ("Accepted; the other idea was rejected", "accepted"),
        ("Proposed\n\nAccepted ideas are listed elsewhere.", "proposed"),
        ("~~Accepted~~ Deprecated", "deprecated"),
        ("~~Accepted~~\n\nDeprecated", "deprecated"),
        ("Proposed → Rejected", "rejected"),
        ("Proposed | **Rejected** | Accepted", "rejected"),
        ("![](https://img.shields.io/badge/status-in%20review-blue)", "proposed"),
        ("```\nAccepted\n```\n<!--\nAccepted\n-->\n> Accepted, or not\n\nRejected", "rejected"),
        ("Supersedes [6](0006-x.md)\n\nDraft", "proposed"),
        ("Not accepted", "Not accepted"),
        ("**Trial**", "Trial"),
        ("Accepted | Rejected", "Accepted | Rejected"),
        ("", "accepted"),
    ],
)
def test_status(statement, status):
    assert read(f"# 7. Cache\n\n## Status\n\n{statement}{REST}").status == status


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("# Cache\n\n```\n## Status\nRejected\n```", "accepted"),
        ("# Cache\n\nThe template says:\n\n> Status: rejected", "accepted"),
        ("# Cache\n\n## Option B\n\nStatus: rejected", "accepted"),
        ("# Cache\n\n| Option | Status |\n|-|-|\n| A | Rejected |\n| B | Accepted |", "accepted"),
        ("# Cache" + REST + "\n## Status\n\nRejected", "rejected"),
        ("# [Deprecated] Cache", "deprecated"),
        ("# Cache\n\n:::note\n\nThis ADR has been superseded by [8](8.md).\n\n:::", "superseded"),
    ],
)
def test_where_a_status_counts(text, status):
    assert read(text + REST).status == status


@pytest.mark.parametrize(
    ("lines", "supersedes", "superseded_by"),
    [
        ("- Status: superseded by [ADR-8](./0008-new%20way.md#top)", [], ["0008-new way"]),
        ("Status: SUPERSEDED (2021-03-04) by ADR 8 and ADR-009, at last", [], ["8", "009"]),
        (
            "## Status\n\nAccepted\n\nSupersedes [5. A](0005-a.md), [6](6-b.md)",
            ["0005-a", "6-b"],
            [],
        ),
        ("## Links\n\n* Supersedes [a](0005-a.md)\n* Relates to [b](0006-b.md)", ["0005-a"], []),
        ("| Supersedes | 5 |\n| Superseded by | N/A |", ["5"], []),
        ("Status: partly superseded by ADR-8", [], []),
        ("Supersedes ADR-5 (in part)", [], []),
        ("Replaces 3 cron jobs with one.", [], []),
    ],
)
def test_supersession(lines, supersedes, superseded_by):
    entry = read(f"# Cache\n\n{lines}{REST}")
    assert (entry.supersedes, entry.superseded_by) == (supersedes, superseded_by)


@pytest.mark.parametrize(
    "prefix",
    ["7. ", "12. ", "0007 ", "0007-", "7: ", "ADR-0007: ", "[ADR 7] ", "ACME-ADR-7 - ", "ADR: "],
)
def test_a_title_drops_its_number(prefix):
    assert read(f"# {prefix}Use `a_b` in C#").title == "Use `a_b` in C#"


@pytest.mark.parametrize(
    "title", ["3 replicas", "2FA", "7-bit text", "1.5 is out", "ADRs are kept"]
)
def test_a_title_keeps_a_number_that_belongs_to_it(title):
    assert read(f"# {title}").title == title


def test_other_documents_are_not_records():
    assert not is_adr("# Install\n\n## Status\n\nThe build is green.\n\n## Usage\n")


def test_record_files():
    records = ["0004-use-a-template-engine.md", "index-every-column.md", "0007-changelog.MD"]
    records += ["2024-01-02-changelog.md"]
    others = [
        "README.md",
        "_index.md",
        "000-index.md",
        "adr-template.md",
        "ACME-ADR-0000-template.md",
    ]
    others += ["adr-xxxx-title.md", "README.de.md", "0001-x.png"]
    assert [name for name in records + others if is_record_file(name)] == records


def test_a_broken_record_is_still_known_for_one():
    assert is_adr(f"# Cache{REST}<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n")


def test_another_format_is_a_module_and_a_line_of_the_registry(monkeypatch):
    def reader(file, text, adr):
        title, status, decision = text.split(";")
        return Outline(
            title=Heading(0, 1, 1, title),
            fields=[Field("status", status, 0, 1, "nygard")],
            sections=lambda: [ProseSection("", ["Slow."]), ProseSection("Decision", [decision])],
            style="nygard",
        )

    monkeypatch.setitem(sys.modules, "plain", SimpleNamespace(FORMAT=SimpleNamespace(read=reader)))
    monkeypatch.setattr(protocol, "FORMATS", [RegisteredFormat("Plain", "plain", (".txt",))])
    data = b"7. Cache;Superseded by ADR-8;We cache."
    entry = parse_entry("0007-cache.TXT", data, "decision", adr=True).unwrap().entry
    assert (entry.title, entry.status, entry.summary) == ("Cache", "superseded", "We cache.")
    assert entry.superseded_by == ["8"]
    assert looks_like_adr(read_outline("0007-cache.txt", data, adr=True))


@pytest.mark.parametrize(
    ("name", "number", "next_prefix"),
    [
        ("0007-x.md", 7, "0008-"),
        ("7.md", 7, "8-"),
        ("ACME-ADR-007_x.md", 7, "ACME-ADR-008_"),
        ("2024-01-02-x.md", None, "0008-"),
        ("use-7-zones.md", None, "0008-"),
    ],
)
def test_record_numbers(name, number, next_prefix):
    assert parse_record_number(f"docs/1/{name}") == number
    assert render_number_prefix(8, like=name) == next_prefix
    assert (parse_number_reference(name), parse_number_reference("ADR-0007")) == (None, 7)


def test_sections():
    text = "---\na: b\n---\n\nIntro\n\n# The [API](x)!\n\n```\n# no\n```\n\nThe API\n---\nMore\n"
    assert strip_front_matter(text).startswith("Intro")
    assert load_format("a.md").split_sections(text) == [
        Section("", "", 0, "Intro", "Intro"),
        Section("The API!", "the-api", 1, "# The [API](x)!\n\n```\n# no\n```", "\n```\n# no\n```"),
        Section("The API", "the-api-1", 2, "The API\n---\nMore", "More"),
    ]


@pytest.mark.parametrize("heading", ["Summary", "Title of the Decision Record"])
def test_a_templates_heading_is_no_title(heading):
    text = f"# {heading}{REST}".encode()
    assert (
        parse_entry("0007-use-a-cache.md", text, "decision", adr=True).unwrap().entry.title
        == "Use a cache"
    )


@pytest.mark.parametrize(
    ("heading", "title"),
    [
        ("# 🧊 ADR-007: Cache reads", "Cache reads"),
        ("# Nr. 007: Cache reads", "Cache reads"),
        ("<h1>Cache reads</h1>", "Cache reads"),
        ("# Cache <code>get</code>", "Cache `get`"),
        ("# Shop - Architecture Decision Record", "Cache"),
    ],
)
def test_a_title_is_freed_of_what_surrounds_it(heading, title):
    assert read(heading + REST).title == title
