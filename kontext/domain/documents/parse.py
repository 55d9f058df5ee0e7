"""An entry from the bytes of its file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pyrsistent import pvector
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.domain.documents.dates import date_in_name, readings_of
from kontext.domain.documents.document import Document, read_document
from kontext.domain.documents.fields import (
    DATE_FIELDS,
    KNOWN_FIELDS,
    LIST_FIELDS,
    Field,
    as_list,
    as_prose,
    as_word,
)
from kontext.domain.documents.governed import limit_broken_by, with_slashes
from kontext.domain.documents.links import reference, relations_in, targets_in
from kontext.domain.documents.statuses import status_of
from kontext.domain.documents.summaries import summary_of
from kontext.domain.documents.titles import status_in_title, title_in, without_number
from kontext.domain.knowledge.entry import RELATIONS, STATUSES, Entry, Flaw, parse_kind
from kontext.domain.routing.paths import RepoPath, stem_of
from kontext.domain.text import one_line

_LONGEST_ID = 200
_LONGEST_QUOTE = 60


class Parsed(NamedTuple):
    entry: Entry
    body: str  # without the fields above it, and without blank lines at either end
    warnings: tuple[Flaw, ...]


def parse_entry(file: RepoPath, data: bytes, kind: str, *, adr: bool) -> Result[Parsed, Flaw]:
    """Read one file. `kind` is its folder's, and `adr` says that the folder holds ADRs."""
    read = read_document(file, data, adr=adr)
    if not is_successful(read):
        return Failure(read.failure())
    document = read.unwrap()
    fields, warnings = _first_statements(file, document)
    raw = {name: field.raw for name, field in fields.items()}
    title = one_line(_title(file, document, fields.get("title"), adr)).strip() or stem_of(file)
    raw_status = one_line(as_word(raw.get("status", "")))
    if not raw_status and document.header:
        raw_status = one_line(document.header.banner) or status_in_title(title)
    lists = _lists(document, raw_status)
    if cause := limit_broken_by(lists.get("paths", ())):
        return Failure(Flaw(file, fields["paths"].line + 1, cause))
    dates = {name: _date(file, fields[name], warnings) for name in DATE_FIELDS if name in fields}
    is_replaced = not raw_status and lists.get("superseded_by")
    entry = Entry(
        file=file,
        id=stem_of(file) if adr else _id(file, fields.get("id"), warnings),
        kind=_kind(file, fields.get("kind"), [] if adr else warnings) or kind,
        title=title,
        status="superseded" if is_replaced else status_of(raw_status),
        raw_status=raw_status,
        style=document.style,
        summary=one_line(as_prose(raw.get("summary", ""))).strip() or summary_of(document.body),
        date=dates.get("date") or date_in_name(file) or _implied_date(document, raw_status),
        review_by=dates.get("review_by"),
        checked=dates.get("checked"),
        verify=_command(raw["verify"], document, fields["verify"]) if "verify" in raw else None,
        author=_author(raw["author"]) if "author" in raw else None,
        tags=pvector(lists.get("tags", ())),
        paths=pvector(lists.get("paths", ())),
        supersedes=pvector(lists.get("supersedes", ())),
        superseded_by=pvector(lists.get("superseded_by", ())),
        extends=pvector(lists.get("extends", ())),
        commits=pvector(lists.get("commits", ())),
        external_refs=pvector(lists.get("external_refs", ())),
    )
    return Success(Parsed(entry, document.body, tuple(warnings)))


def _first_statements(file: str, document: Document) -> tuple[dict[str, Field], list[Flaw]]:
    """Each field where it is first given a value, and a warning for each that is contradicted."""
    fields: dict[str, Field] = {}
    warnings: dict[str, Flaw] = {}
    for field in document.front_fields:
        if field.name not in KNOWN_FIELDS or not field.raw.strip():
            continue
        first = fields.setdefault(field.name, field)
        if first is not field and field.name not in LIST_FIELDS and first.raw != field.raw:
            cause = f"`{field.name}` is given twice, and line {first.line + 1} decides"
            warnings.setdefault(field.name, Flaw(file, field.line + 1, cause))
    for stated in document.header.fields if document.header else ():
        fields.setdefault(stated.field.name, stated.field)
    return fields, list(warnings.values())


def _lists(document: Document, raw_status: str) -> dict[str, dict[str, None]]:
    """The items of each list, once each and in order."""
    lists: dict[str, dict[str, None]] = {}
    for name, item in _listed(document, raw_status):
        if item := one_line(with_slashes(item) if name == "paths" else item):
            lists.setdefault(name, {})[item] = None
    return lists


def _listed(document: Document, raw_status: str) -> Iterator[tuple[str, str]]:
    for field in document.front_fields:
        if field.name in LIST_FIELDS:
            yield from ((field.name, item) for item in _items(field))
    if raw_status not in STATUSES and raw_status:
        yield from relations_in(raw_status)
    if document.header is None:
        return
    for field, _, _ in document.header.fields:
        is_prose = not field.raw.startswith(('["', "- ", "* ")) and "\n" not in field.raw
        if field.name in RELATIONS and is_prose:
            yield from ((field.name, target) for target in targets_in(field.raw))
        elif field.name == "tags" and is_prose and not re.search("[,`]", field.raw):
            yield from (("tags", tag) for tag in field.raw.split())
        elif field.name in LIST_FIELDS:
            yield from ((field.name, item) for item in _items(field))
    for statement in document.header.statements:
        yield from relations_in(statement)


def _items(field: Field) -> list[str]:
    items = as_list(field.raw)
    return list(map(reference, items)) if field.name in RELATIONS else items


def _title(file: str, document: Document, field: Field | None, adr: bool) -> str:
    numbered = document.style != "frontmatter"
    heading = document.header.title if document.header else None
    # In an ADR, a `Title:` line in the Markdown counts only where no heading gives one.
    if field and (heading is None or field in document.front_fields):
        title = as_prose(field.raw)
        if title.strip():
            return without_number(title, file) if adr and numbered else title
    if heading:
        return title_in(heading.text, file, numbered=numbered)
    words = re.sub(r"^(?:\d{4}-\d\d-\d\d|(?i:adr)?[-_]?\d++)[-_ ]++", "", stem_of(file))
    words = words.replace("-", " ").replace("_", " ")
    return words[:1].upper() + words[1:]


def _id(file: str, field: Field | None, warnings: list[Flaw]) -> str:
    stated = as_word(field.raw) if field else ""
    if field is None or not stated:
        return stem_of(file)
    if (
        stated.isprintable()
        and "/" not in stated
        and " " not in stated
        and len(stated) <= _LONGEST_ID
    ):
        return stated
    cause = f"the id {_quote(stated)} is not one short word without `/`, so the file's name is used"
    warnings.append(Flaw(file, field.line + 1, cause))
    return stem_of(file)


def _kind(file: str, field: Field | None, warnings: list[Flaw]) -> str | None:
    stated = as_word(field.raw) if field else ""
    kind = parse_kind(stated)
    if field and stated and kind is None:
        cause = f"the kind {_quote(stated)} is unknown, so the folder's is used"
        warnings.append(Flaw(file, field.line + 1, cause))
    return kind


def _date(file: str, field: Field, warnings: list[Flaw]) -> str | None:
    stated = as_word(field.raw)
    readings = readings_of(stated)
    if len(readings) == 1:
        return readings[0]
    if stated:
        problem = f"can be {' or '.join(readings)}" if readings else "is not a date"
        cause = f"`{field.name}` {_quote(stated)} {problem}: write it as YYYY-MM-DD"
        warnings.append(Flaw(file, field.line + 1, cause))
    return None


def _implied_date(document: Document, raw_status: str) -> str | None:
    """The date in `Accepted on 2021-03-04`, or the first in a changelog."""
    if document.header is None:
        return None
    updates = [field.raw for field, _, _ in document.header.fields if field.name == "updated"]
    decided = raw_status.rpartition("(was: ")[2].partition("[")[0].partition(" by ")[0]
    for text in [decided, *updates[:1]]:
        if re.search(r"\d", text) and len(readings := readings_of(text)) == 1:
            return readings[0]
    return None


def _command(raw: str, document: Document, field: Field) -> str | None:
    # In Markdown, backticks mark code. In front matter they are the shell's.
    if field not in document.front_fields and (code := re.fullmatch(r"`([^`]++)`", raw)):
        return code[1]
    return as_prose(raw) or None


def _author(raw: str) -> str | None:
    is_list = raw.lstrip().startswith(("[", "- "))
    return one_line(", ".join(as_list(raw)) if is_list else as_prose(raw)) or None


def _quote(value: str) -> str:
    return f"`{one_line(value, _LONGEST_QUOTE)}`"
