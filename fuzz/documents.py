"""Fuzz the readers and writers of entries, ADRs and settings.

Install atheris, then: python fuzz/documents.py -max_total_time=120 -max_len=600 -timeout=5
"""

import sys
from dataclasses import replace
from typing import get_args

import atheris
from returns.pipeline import is_successful

with atheris.instrument_imports(include=["kontext"]):
    from kontext.domain.knowledge.record_reader import looks_like_adr
    from kontext.domain.knowledge.settings_reader import (
        parse_adr_pointer,
        parse_rule_globs,
        parse_settings,
    )
    from kontext.domain.records.editing.in_place import mark_retired, mark_superseded
    from kontext.domain.records.editing.new_record import render_entry
    from kontext.domain.records.entry import Entry, Style
    from kontext.domain.records.formats.protocol import read_outline
    from kontext.domain.records.parse import parse_entry
    from kontext.domain.routing.paths import RepoPath
    from kontext.domain.secrets.redaction import redact
    from kontext.domain.text import decode, fit_line

FILE = RepoPath("docs/0007-cache.md")
# Random bytes seldom spell a field, so the bytes from 0x80 up stand for whole pieces of syntax.
PIECES = [
    *("---\n", "\n---\n", "+++\n", "\n\n", "\n# ", "\n## ", "\n- ", "\n  ", "\n> ", "**", "~~"),
    *("\n```\n", "<!--", "-->", "<!-- end of fields -->", "\n|---|---|\n", " | ", "\n===\n"),
    *("\ntitle: ", "\nstatus: ", "\npaths: ", "\nsuperseded_by: ", "\ndate: ", "\nverify: "),
    *("\nid: ", "\nkind: ", "\ntags: ", "\n## Status\n\n", "\n## Links\n", "\n## Decision\n\n"),
    *("Status", "Date", "Paths", "Title", "accepted", "Superseded by ", "Supersedes ", "ADR-7"),
    *("[x](0008-x.md)", "2026-03-01", "1/2/2026", "March", "{a,b}", "{1..9}", "&a ", "*a", "!!s "),
    *("\\u00e9", "\\ud800", "&#55296;", "“", "”", "é", "٣", "²", "İ", "\u2028", "\xa0", "\ufeff"),
    *("\n<<<<<<< a\n", "\n=======\n", "\n>>>>>>> b\n", "\n[store]\ndir = ", "adrFolder: "),
    *("\n[store.kinds.adr]\npath = ", "\n[brief]\nbudget_tokens = ", "\n[sources]\ninclude = "),
    *('"""', "password=", "://u:", "Bearer ", "![status](/badge/status-draft-red)"),
]


def check_reading(data: bytes, adr: bool) -> None:
    read = parse_entry(FILE, data, "decision", adr=adr)
    if not is_successful(read):
        return
    entry = read.unwrap().entry
    assert entry.title and entry.status and "/" not in entry.id
    assert "\n" not in entry.title + entry.status + entry.summary
    f"{entry.title}{entry.verify}{entry.author}{''.join(entry.paths)}".encode()
    for edit in (
        lambda old: mark_superseded(FILE, old, "0009-new", "0009-new.md", adr=adr),
        lambda old: mark_retired(FILE, old, "2026-04-01", "Gone", adr=adr),
    ):
        edited = edit(data)
        if is_successful(edited):
            assert edit(edited.unwrap()) == edited


def check_writing(text: str, style: Style) -> None:
    first, _, rest = text.partition("\n")
    title, body = fit_line(first).strip() or "T", rest.strip("\n")
    entry = Entry(FILE, "0007-cache", "decision", title, style=style, summary=title, verify=title)
    written = render_entry(entry, body, len(text) % 2 or None).encode()
    read = parse_entry(FILE, written, "decision", adr=style != "frontmatter").unwrap()
    assert replace(read.entry, raw_status="") == entry
    assert read.body == body or "<<<<<<<" in body


def check_settings(data: bytes, text: str) -> None:
    settings, _ = parse_settings("kontext.toml", data)
    declared = [*parse_adr_pointer("a/.adr-dir", data), *parse_adr_pointer("b.yml", data)]
    for folder in (settings.store_dir, *declared):
        assert not {"", "..", ".git"} & set(folder.split("/"))
    parse_rule_globs(text)
    looks_like_adr(read_outline(FILE, data, adr=True))
    once, _ = redact(text)
    assert redact(once) == (once, 0)


def check(given: bytes) -> None:
    choice, data = given[0] if given else 0, given[1:]
    if choice < 0xE0:
        data = "".join(chr(b) if b < 0x80 else PIECES[b % len(PIECES)] for b in data).encode()
    text = decode(data) or ""
    if choice % 4 < 2:
        check_reading(data, adr=bool(choice % 2))
    elif choice % 4 == 2:
        styles = get_args(Style)
        check_writing(text, styles[choice // 4 % len(styles)])
    else:
        check_settings(data, text)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
