"""A new entry as the text of its file, in the style of the folder that it joins."""

import re
import unicodedata
from dataclasses import replace

from kontext.domain.records.dates import find_date_in_name
from kontext.domain.records.entry import DATE_FIELDS, FIELDS, RELATIONS, STATUSES, Entry
from kontext.domain.records.fields import FieldValue, double_quote, render_front_matter
from kontext.domain.records.formats.protocol import (
    NewRecord,
    RecordFormat,
    join_blocks,
    load_format,
)
from kontext.domain.records.markdown_blocks import find_conflict_line, split_prose
from kontext.domain.records.names import get_suffix, is_named_by_its_folder, is_record_file
from kontext.domain.records.parse import parse_entry
from kontext.domain.records.summaries import summarize_record
from kontext.domain.refusals import is_successful
from kontext.domain.text import fit_line, simplify_letters

_SLUG_CHARACTERS = 60
_SLUG_BYTES = 150
_MARKDOWN_SYNTAX = "<|`*"


def render_entry(entry: Entry, body: str, number: int | None = None) -> str:
    """The text of a file from which `parse_entry` reads this entry and body back.

    `number` goes into the heading, in the styles that number theirs.
    """
    entry = replace(entry, title=fit_line(entry.title).strip())
    body = _make_storable(body)
    markup, fields = load_format(entry.file), _select_fields(entry, body)
    if entry.style == "frontmatter" and markup.has_front_matter:
        return markup.escape(join_blocks(render_front_matter(fields), body))
    # A body can be mistaken for an ADR's fields, so take the plainest form that reads back right.
    for is_guarded, is_quoted in ((False, False), (True, False), (True, True)):
        labelled = _label_fields(entry, fields, is_quoted)
        record = NewRecord(entry, body, number, fields, labelled, is_guarded, is_quoted)
        text = markup.escape(markup.render_record(record))
        if _reads_back(text, entry, body):
            break
    return text


def make_slug(title: str) -> str:
    """A file stem for the title: lower-case words and dashes, in any script."""
    characters: list[str] = []
    for char in re.sub("['’]", "", simplify_letters(unicodedata.normalize("NFKD", title).lower())):
        if unicodedata.category(char).startswith("M"):
            # On a Latin letter a mark is an accent. In other scripts it is part of the spelling.
            if characters and not characters[-1].isascii():
                characters.append(char)
        else:
            characters.append(char if char.isalnum() else " ")
    whole = "-".join(unicodedata.normalize("NFC", "".join(characters)).split())
    stem = whole[:_SLUG_CHARACTERS].encode()[:_SLUG_BYTES].decode(errors="ignore")
    if whole[len(stem) :][:1] not in ("", "-") and stem.rfind("-") > len(stem) // 2:
        stem = stem.rpartition("-")[0]
    stem = stem.rstrip("-") or "entry"
    # A file with such a name would be skipped as a guide, or could not be checked out on Windows.
    is_device = re.fullmatch(r"con|prn|aux|nul|com\d|lpt\d", stem)
    return f"{stem}-entry" if is_device or not is_record_file(f"{stem}.md") else stem


def _make_storable(body: str) -> str:
    """The body without what would make its file unreadable: NULs, surrogates, conflict markers."""
    text = re.sub("[\0\ud800-\udfff]", "\ufffd", re.sub(r"\r\n?", "\n", body)).strip("\n")
    return re.sub(r"(?m)^<{7}", r" \g<0>", text) if find_conflict_line(text) else text


def _select_fields(entry: Entry, body: str) -> dict[str, FieldValue]:
    """The fields to write: those that have a value which a reader could not work out."""
    implied = {"summary": summarize_record(split_prose(body), entry.title)}
    if entry.style != "frontmatter":
        implied |= {"id": entry.id, "kind": "decision", "title": entry.title}
    values = ((name, getattr(entry, name)) for name in FIELDS)
    return {name: value for name, value in values if value and value != implied.get(name)}


def _label_fields(entry: Entry, fields: dict[str, FieldValue], is_quoted: bool) -> dict[str, str]:
    """Each field's label and value, as a line of text has them."""
    if entry.status in STATUSES and entry.style not in ("bullet", "madr"):
        fields = {**fields, "status": entry.status.capitalize()}
    suffix = "" if is_named_by_its_folder(entry.file) else get_suffix(entry.file)
    suffix = suffix.removeprefix(".html") if suffix.endswith(".md") else suffix
    return {
        name.replace("_", " ").capitalize(): render_quoted_value(name, value)
        if is_quoted
        else render_plain_value(name, value, load_format(entry.file), suffix)
        for name, value in fields.items()
    }


def render_plain_value(name: str, value: FieldValue, markup: RecordFormat, suffix: str = "") -> str:
    """`suffix` is that of the record's neighbours, if it can link to them by name."""
    if isinstance(value, str):
        return markup.render_code(value) if FIELDS[name].shape == "command" else value
    if name in RELATIONS:
        return ", ".join(_render_reference(target, markup, suffix) for target in value)
    is_code = FIELDS[name].shape in ("globs", "patterns")
    return ", ".join(markup.render_code(item) if is_code or " " in item else item for item in value)


def _render_reference(target: str, markup: RecordFormat, suffix: str) -> str:
    is_sibling = suffix and re.match(r"(?i)(?:adr-?)?(?!\d{4}-\d\d-\d\d)\d++[-_]", target)
    return markup.render_link(target, target + suffix) if is_sibling else markup.render_code(target)


def render_quoted_value(name: str, value: FieldValue) -> str:
    if not isinstance(value, str):
        return f"[{', '.join(double_quote(item, _MARKDOWN_SYNTAX) for item in value)}]"
    is_simple = name in DATE_FIELDS or value.lower() in STATUSES
    return fit_line(value) if is_simple else double_quote(value, _MARKDOWN_SYNTAX)


def _reads_back(text: str, entry: Entry, body: str) -> bool:
    read = parse_entry(entry.file, text.encode(errors="replace"), "decision", adr=True)
    if not is_successful(read):
        return False
    parsed = read.unwrap()
    expected = replace(
        entry,
        id=parsed.entry.id,
        raw_status=parsed.entry.raw_status,
        summary=entry.summary or summarize_record(split_prose(body), entry.title),
        date=entry.date or find_date_in_name(entry.file),
    )
    if not load_format(entry.file).has_front_matter:
        # Such a format has fewer layouts than Markdown, and its body was converted.
        return replace(parsed.entry, style=entry.style, summary=expected.summary) == expected
    return parsed == (expected, body, ())
