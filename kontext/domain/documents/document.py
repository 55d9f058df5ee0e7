"""A file's text, taken apart into what it states and where. Reading and editing share this."""

import re
from typing import NamedTuple

from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.domain.documents.adr import Header, read_header
from kontext.domain.documents.fields import Field
from kontext.domain.documents.front_matter import read_fields
from kontext.domain.documents.markdown import FrontMatter, front_matter_of, prose_lines
from kontext.domain.documents.statuses import known_status
from kontext.domain.knowledge.entry import Flaw, Style
from kontext.domain.limits import DOCUMENT_BYTES
from kontext.domain.text import decode

_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>")


class Document(NamedTuple):
    front: FrontMatter | None
    front_fields: list[Field]
    header: Header | None  # None where the front matter says it all
    style: Style
    body: str


def read_document(file: str, data: bytes, *, adr: bool) -> Result[Document, Flaw]:
    if len(data) > DOCUMENT_BYTES:
        return Failure(Flaw(file, 1, "the file is larger than the limit of 1 MiB"))
    text = decode(data)
    if text is None:
        return Failure(Flaw(file, 1, "the file is not text: save it as UTF-8"))
    if not text or text.isspace():
        return Failure(Flaw(file, 1, "the file is empty"))
    if conflict := conflict_line(text):
        return Failure(Flaw(file, conflict, "a merge conflict is not resolved"))
    front = front_matter_of(text)
    if front is None and re.match(r"\s*+```\w*+\n---\n", text):
        return Failure(Flaw(file, 1, "the front matter is inside a code fence: remove the fence"))
    if front is None:
        return Success(_with_header(text, None, [], adr))
    read = read_fields(file, front)
    if not is_successful(read):
        return Failure(read.failure())
    fields = read.unwrap()
    names = {field.name for field in fields}
    if "title" not in names or (adr and "kind" not in names):
        return Success(_with_header(text, front, fields, adr))
    # Front matter with a title says it all, unless it leaves a status to the Markdown.
    body = (front.rest or "").strip("\n")
    if "status" not in names and "status" in body.lower():
        record = _with_header(text, front, fields, adr)
        stated = record.header.fields if record.header else []
        statuses = [each.field.raw for each in stated if each.field.name == "status"]
        if statuses and known_status(statuses[0]):
            return Success(record)
    return Success(Document(front, fields, None, "frontmatter", body))


def conflict_line(text: str) -> int | None:
    """The line, counted from 1, at which a conflict opens outside a code fence."""
    if _CONFLICT_MARKERS[0] not in text:
        return None
    found: list[int] = []
    for number, line in enumerate(prose_lines(text.split("\n")), 1):
        if re.match(rf"{_CONFLICT_MARKERS[len(found)]}(?: |$)", line):
            found.append(number)
            if len(found) == len(_CONFLICT_MARKERS):
                return found[0]
    return None


def closing_line(front: FrontMatter) -> int:
    return front.opening_line + 1 + front.text.count("\n")


def _with_header(text: str, front: FrontMatter | None, fields: list[Field], adr: bool) -> Document:
    lines = text.split("\n")
    header = read_header(
        lines,
        closing_line(front) + 1 if front else 0,
        titled=any(field.name == "title" for field in fields),
    )
    body = "\n".join(lines[header.body_start :]).strip("\n")
    style = _style(front, fields, header, adr)
    is_one_part = body.startswith("## Decision\n\n") and "\n#" not in body
    if style == "nygard" and is_one_part and not header.guarded:
        body = body.removeprefix("## Decision\n\n")  # the layout's, since it heads everything
    return Document(front, fields, header, style, body)


def _style(front: FrontMatter | None, fields: list[Field], header: Header, adr: bool) -> Style:
    by_default: Style = "madr" if adr else "frontmatter"
    if any(field.name == "status" for field in fields):
        return by_default
    for stated in header.fields:
        if stated.field.name == "status":
            return stated.style
    if front or not adr:
        return by_default
    return next((stated.style for stated in header.fields), by_default)
