"""reStructuredText, AsciiDoc and ERB: reading, writing, and editing in place."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kontext.domain.records.editing.in_place import mark_retired, mark_superseded, set_paths
from kontext.domain.records.editing.new_record import render_entry
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.records.formats.protocol import RecordFormat, load_format
from kontext.domain.records.parse import parse_entry
from tests.properties.records.test_writing import ORDINARY

RST, ADOC = (
    "\n\nDecision\n--------\n\nWe ``cache``.\n",
    "\n\n== Decision\n\nWe `cache`.\n",
)
# Each with a slot for its status.
FILES = [
    ("rst", ".. _ADR-7:\n\n7. Cache\n========\n\nStatus\n------\n\n{}" + RST),
    ("rst", "=====\nCache\n=====\n\n:Status: {}\n:Author: Bo" + RST),
    ("rst", "Cache\n#####\n\nStatus\n******\n\n.. Rejected\n\n::\n\n  Rejected\n\n{}" + RST),
    ("rst", "Cache\n=====\n\n.. list-table::\n\n   * - Status\n     - {}" + RST),
    ("rst", "Cache\n=====\n\n.. toctree::\n\n* **Status:** {}" + RST),
    ("adoc", "= ADR007: Cache\nBo <bo@example.org>\n:status: {}\n\n* Status: {{status}}" + ADOC),
    ("adoc", "= Cache\n\n== Status\n\n// Rejected\n----\nRejected\n----\n\n{}" + ADOC),
    ("adoc", "= Cache\n\nStatus:: {}" + ADOC),
    ("adoc", "= Cache\n\n|===\n|Status |{}\n|Owner |Bo\n|===" + ADOC),
    ("adoc", "= Cache\n\n|===\nh|Owner\n|Bo\n\nh|Status\n|{}\n|===" + ADOC),
    ("adoc", "= Cache\n:page-status: {}" + ADOC),
    ("adoc", "= Cache\n\n.Status\n{}" + ADOC),
    ("rst", "Cache\n=====\n\nStatus\n    {}" + RST),
    ("rst", ".. meta::\n    :status: {}\n\nCache\n=====" + RST),
    ("rst", "Cache\n=====\n\n.. status:: {}" + RST),
    ("rst", "PEP: 7\nTitle: Cache\nAuthor: Bo,\n        Al\nStatus: {}" + RST),
    ("html.md.erb", "---\ntitle: Cache\n---\n# <%= current_page.data.title %>\n\n## Status\n\n{}"
     "\n\n## Decision\n\nWe `cache`.\n"),
]  # fmt: skip


def read(file, data):
    return parse_entry(file, data, "decision", adr=True).unwrap().entry


def differing(old, new):
    return len(set(old.splitlines()) - set(new.splitlines()))


@pytest.mark.parametrize(("suffix", "layout"), FILES)
def test_a_record_is_read_and_edited_on_its_own_lines(suffix, layout):
    file, data = f"0007-cache.{suffix}", layout.format("Proposed").replace("\n", "\r\n").encode()
    entry = read(file, data)
    assert (entry.id, entry.title) == ("0007-cache", "Cache")
    assert (entry.status, entry.summary) == ("proposed", "We `cache`.")
    replaced = mark_superseded(file, data, "0009-new", f"0009-new.{suffix}", adr=True).unwrap()
    assert (read(file, replaced).superseded_by, differing(data, replaced)) == (["0009-new"], 1)
    retired = mark_retired(file, replaced, "2026-04-01", "Why", adr=True).unwrap()
    assert read(file, retired).status == "deprecated"
    for patterns in (["src/**", "*.sql"], ["lib/{a,b}"]):
        before, data = data, set_paths(file, data, patterns, adr=True).unwrap()
        assert read(file, data).paths == patterns
        assert differing(before, data) <= 1
        assert b"```" not in data


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("rst", "T\n====\n\nStatus\n------\n\nAccepted\n\nSuperseded by :doc:`0009-new`"),
        ("rst", "T\n====\n\n:Status: Superseded by\n  `9. New <0009-new.rst>`_"),
        ("adoc", "= T\n:status: superseded by xref:adr:0009-new.adoc[]"),
        ("adoc", "= T\n\n== Status\n\nSuperseded by <<0009-new.adoc#,New>>"),
    ],
)
def test_links_name_the_successor(suffix, text):
    entry = read(f"0007-t.{suffix}", text.encode())
    assert (entry.status, entry.superseded_by) == ("superseded", ["0009-new"])


@pytest.mark.parametrize("suffix", ["rst", "adoc", "html.md.erb"])
@pytest.mark.parametrize("style", ["nygard", "madr", "bullet", "table"])
def test_a_new_record_reads_back(suffix, style):
    entry = replace(ORDINARY, file=f"docs/0012-cents.{suffix}", style=style, verify="test -f a")
    body = "Floats drift.\n\n## Paths\n\n- wrong\n\n```\nx = 1\n```\n\n<%= run %>"
    text = render_entry(entry, body, 12)
    found = read(entry.file, text.encode())
    assert replace(found, style=style, raw_status="") == replace(entry, summary="Floats drift.")
    assert ("<%=" not in text) if suffix.endswith("erb") else ("```" not in text)


@pytest.mark.parametrize(
    ("file", "written"),
    [
        ("adr/0012-t.rst", "Use ``[a](b)``, as `the guide <https://x.test/a%20b>`__ says."),
        ("adr/0012-t.adoc", "Use `+[a](b)+`, as link:https://x.test/a%20b[the guide] says."),
        ("rfcs/0012-t/README.md", "# RFC-0012: "),
        ("adr/ARCH-0012-t.md", "# ARCH-0012: "),
    ],
)
def test_a_new_record_is_written_as_its_neighbours_are(file, written):
    body = "Use `[a](b)`, as [the guide](https://x.test/a%20b) says."
    text = render_entry(replace(ORDINARY, file=file, style="bold"), body, 12)
    assert written in text
    assert read(file, text.encode()).title == ORDINARY.title


def test_rst_reads_no_other_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("Private words.")
    text = f"T\n====\n\n.. include:: {other}\n\n.. csv-table::\n   :file: {other}\n"
    assert "Private" not in repr(parse_entry("0001-t.rst", text.encode(), "decision", adr=True))


PIECES = [
    "T",
    "====",
    "----",
    "Status",
    ":status: x",
    "* - a",
    "  ",
    "|===",
    "= T",
    "::",
    "`a <b>`_",
]
PIECES += [".. note:: x", "+-+-+", "| a |", "\u2028", "\t", "\n", "\n", "\n\n", "<%", "%>"]


@settings(max_examples=150)
@given(st.sampled_from(["rst", "adoc", "md.erb"]), st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_is_read_or_refused(suffix, pieces):
    file, data = f"0001-t.{suffix}", "".join(pieces).encode()
    mark_superseded(file, data, "0009-new", "0009-new.md", adr=True)
    set_paths(file, data, ["src/**"], adr=True)


@pytest.mark.parametrize("suffix", RECORD_SUFFIXES)
def test_every_registered_format_has_the_whole_protocol(suffix):
    markup = load_format(f"a{suffix.upper()}")
    methods = [name for name in vars(RecordFormat) if not name.startswith("_")]
    assert not [n for n in methods if getattr(type(markup), n) is getattr(RecordFormat, n)]
    assert all(hasattr(markup, name) for name in RecordFormat.__annotations__)
    text = f"{markup.render_heading(1, 'Cache')}\n\nWe cache.\n"
    assert [section.title for section in markup.split_sections(text)] == ["Cache"]


@pytest.mark.parametrize(
    "ending",
    [
        "Status\n------\n\n.. admonition:: Status\n\n   Rejected\n",
        "Status\n------\n\nAccepted\n\nLinks\n-----\n\n* Superseded by :doc:`0009-queues`\n",
        "Decision\n--------\n\nKeys\n~~~~\n\n::\n\n   a = 1\n\nWe will sign ``each``\nkey.\n",
        "Abstract\n--------\n\n.. An aside.\n\nThis adds:\n\n* one cache\n  of keys\n* a lock\n",
    ],
)
def test_a_long_rst_record_reads_as_a_short_one_does(ending):
    def read(paragraphs):
        text = "Cache\n=====\n\nContext\n-------\n\n" + "It was slow.\n\n" * paragraphs + ending
        return parse_entry("adr/0007-cache.rst", text.encode(), "decision", adr=True).unwrap().entry

    assert read(500) == read(1)
