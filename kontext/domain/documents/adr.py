"""The fields that a decision record states in its Markdown, in any of the common layouts."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kontext.domain.documents.fields import KNOWN_FIELDS, LIST_FIELDS, Field, field_name
from kontext.domain.documents.links import opens_with_relation
from kontext.domain.documents.markdown import (
    Heading,
    body_of,
    front_matter_of,
    headings_in,
    prose_lines,
)
from kontext.domain.documents.statuses import known_status, standing_text
from kontext.domain.knowledge.entry import Style

END_OF_FIELDS = "<!-- end of fields -->"
"""Written above a body that could be taken for fields. Nothing below it states one."""

_LABELS = {
    **{name: name for name in KNOWN_FIELDS - {"id"}},
    **dict.fromkeys(("state", "decision_status", "adr_status", "current_status"), "status"),
    **dict.fromkeys(("statut", "estado", "stato", "статус", "状态", "ステータス"), "status"),
    **dict.fromkeys(("decision_date", "date_decided", "created", "date_created"), "date"),
    **dict.fromkeys(("datum", "fecha", "дата", "日期", "日付"), "date"),
    **dict.fromkeys(("updated", "last_updated", "last_modified", "changelog"), "updated"),
    "replaces": "supersedes",
    "replaced_by": "superseded_by",
}
_FIELD_SECTIONS = frozenset({"metadata", "meta", "header", "document_information", "details"})
_LINK_SECTIONS = re.compile(r"links|related|references|more information|see also|relations", re.I)
_LINE = re.compile(
    r" {0,3}(?P<bullet>[-*+][ \t]++)?(?P<bold>\*\*|__|\*|_)?(?P<label>\w[\w ()-]{0,30}?) ?"
    r"(?(bold)(?:[:：] ?(?P=bold)|(?P=bold) ?[:：]|(?P=bold)\s*+$)|[:：])"
)
_WHOLLY_BOLD = re.compile(r"([-*+] )?\*\*([\w ]{1,30}+):([^*]++)\*\*\s*+")
_LONGEST_HEADER = 400  # lines; past this, a file without headings is prose


class Stated(NamedTuple):
    field: Field
    style: Style
    column: int = 0  # where the value begins


class Header(NamedTuple):
    title: Heading | None
    fields: list[Stated]
    statements: list[str]  # lines that may say what the record supersedes
    body_start: int
    guarded: bool


def read_header(lines: Sequence[str], start: int) -> Header:
    """What the lines state from `start`, which is where front matter ended."""
    guarded = END_OF_FIELDS in lines
    end = max(lines.index(END_OF_FIELDS), start) if guarded else len(lines)
    prose = [""] * start + prose_lines(lines[start:end])
    headings = headings_in(prose)
    title = _title_among(headings)
    parts = [heading for heading in headings if heading is not title]
    bounds = [heading.line for heading in parts] + [end]
    if title and title.line < bounds[0]:
        prose[title.line : title.end] = [""] * (title.end - title.line)
    preamble = range(start, min(bounds[0], start + _LONGEST_HEADER))
    fields = list(_fields_among(prose, preamble))
    statements = [prose[number] for number in preamble if opens_with_relation(prose[number])]
    for heading, stop in zip(parts, bounds[1:], strict=True):
        section = range(heading.end, min(stop, heading.end + _LONGEST_HEADER))
        stated = list(_section_fields(prose, heading, section))
        fields += stated
        if any(each.field.name == "status" for each in stated) or _LINK_SECTIONS.match(
            heading.text
        ):
            statements += [prose[n] for n in section if opens_with_relation(prose[n])]
    if not any(stated.field.name == "status" for stated in fields):
        fields += _informal_status(prose, preamble)
    body_start = end + 1 if guarded else _body_start(lines, start, title, fields, parts)
    return Header(title, fields, statements, body_start, guarded)


def looks_like_adr(text: str) -> bool:
    """Whether the text is a decision record, and not some other document."""
    header = read_header(body_of(text).split("\n"), 0)
    front = front_matter_of(text)
    stated = [each.field.raw for each in header.fields if each.field.name == "status"]
    stated += re.findall(r"(?im)^status ?[:=](.*)", front.text) if front and front.rest else []
    if any(map(known_status, stated)):
        return True
    names = " ".join(h.text.lower() for h in headings_in(prose_lines(text.split("\n"))))
    reasons = ("context", "consequences", "options", "alternatives", "rationale", "problem")
    if "decision" in names and (stated or any(reason in names for reason in reasons)):
        return True
    return header.title is not None and bool(re.match(r"\[?ADR[-_ ]?\d", header.title.text))


def _title_among(headings: Sequence[Heading]) -> Heading | None:
    for heading in headings[:1]:
        name = _label(heading.text.partition(":")[0])
        is_part = name or re.match(r"(?i)context\b|decision$|background$", heading.text)
        if heading.text and (not is_part or (heading.level == 1 and not _opens_part(heading))):
            return heading
    return None


def _opens_part(heading: Heading) -> bool:
    return heading.text.lower() in ("status", "context", "title")


def _label(text: str) -> str | None:
    return _LABELS.get(field_name(text[:60].strip("*_:： \t").lstrip("0123456789. ")))


def _fields_among(prose: Sequence[str], numbers: range) -> Iterator[Stated]:
    for number in numbers:
        line = prose[number]
        if (found := _LINE.match(line)) and (name := _label(found["label"])):
            style: Style = "bullet" if found["bullet"] else "bold" if found["bold"] else "nygard"
            if line[found.end() :].strip():
                yield _stated(name, prose, number, found.end(), len(line), style)
            else:
                yield from _value_below(name, prose, range(number + 1, numbers.stop), style)
        elif (found := _WHOLLY_BOLD.fullmatch(line)) and (name := _label(found[2])):
            yield _stated(name, prose, number, *found.span(3), "bold")
        elif "|" in line and not line.lstrip().startswith(">"):
            yield from _row_fields(prose, number)


def _stated(
    name: str, prose: Sequence[str], line: int, left: int, right: int, style: Style
) -> Stated:
    source = prose[line][left:right]
    value = source.strip().removesuffix("\\").removesuffix("<br>").rstrip()
    column = left + len(source) - len(source.lstrip())
    return Stated(Field(name, value, line, line + 1), style, column)


def _value_below(name: str, prose: Sequence[str], numbers: range, style: Style) -> Iterator[Stated]:
    """The value that stands under a heading, or under a label that is alone on its line."""
    for number in numbers:
        line = prose[number].strip()
        if not line or line.startswith(">") or re.match(r"[-*+] \[ \]|[-=*_]++$", line):
            continue
        labelled = _LINE.match(line)
        if labelled and _label(labelled["label"]) and not known_status(line):
            if style == "nygard":
                continue
            return
        if name in LIST_FIELDS and line.startswith(("- ", "* ")):
            rest = range(number, numbers.stop)
            end = next((n for n in rest if not _is_item(prose[n], prose[number])), numbers.stop)
            yield Stated(Field(name, "\n".join(prose[number:end]), number, end), style)
            return
        if name == "status" and not _states_status(line):
            continue
        if not labelled or name in ("status", "updated") or style == "nygard":
            marker = re.match(r"\s*+(?:[-*+] ++(?:\[[xX]\] )?)?", prose[number])
            column = marker.end() if marker else 0
            yield _stated(name, prose, number, column, len(prose[number]), style)
        return


def _is_item(line: str, first: str) -> bool:
    return line.startswith(first[: len(first) - len(first.lstrip()) + 2])


def _states_status(line: str) -> bool:
    if known_status(line):
        return True
    is_link = opens_with_relation(line) or line.startswith("|")
    return not is_link and any(map(str.isalnum, standing_text(line)))


def _cells(line: str) -> list[re.Match[str]]:
    return list(re.finditer(r"(?:\\.|[^|\\])++", line.rstrip()[:8192]))[line[:1].isspace() :]


def _row_fields(prose: Sequence[str], number: int) -> Iterator[Stated]:
    """`| Status | Accepted |`, or a row of labels with their values in the row beneath."""
    cells = _cells(prose[number])
    names = [_label(cell[0]) for cell in cells]
    below = prose[number + 1 : number + 3]
    heads_table = len(below) == 2 and "-" in below[0] and not below[0].strip("|-: \t")
    is_pair = len(cells) == 2 and not names[1]
    if heads_table and is_pair:
        is_pair = bool(known_status(cells[1][0]) or re.search(r"\d", cells[1][0])) or any(
            _label(cell[0]) for cell in _cells(below[1])[:1]
        )
    if is_pair and names[0]:
        yield _stated(names[0], prose, number, *cells[1].span(), "table")
    elif heads_table and "|" not in "".join(prose[number + 3 : number + 4]):
        for name, cell in zip(names, _cells(below[1]), strict=False):
            if name:
                yield _stated(name, prose, number + 2, *cell.span(), "table")


def _section_fields(prose: Sequence[str], heading: Heading, section: range) -> Iterator[Stated]:
    label, colon, value = heading.text.partition(":")
    name = _label(label)
    if name in ("status", "date") and colon and value.strip("*_ "):
        line = prose[heading.line]
        yield _stated(name, prose, heading.line, line.index(":") + 1, len(line), "nygard")
    elif name in ("status", "date", "updated", "title", "paths", "tags", "superseded_by"):
        stated = [*_value_below(name, prose, section, "nygard")]
        if name == "status":
            labelled = [*_fields_among(prose, section)]
            stated = [
                each for each in stated if each.field.line not in _lines_of(labelled)
            ] or stated
            stated = sorted([*stated, *labelled], key=lambda each: each.field.line)
        yield from stated
    elif field_name(label[:60]) in _FIELD_SECTIONS:
        yield from _fields_among(prose, section)


def _lines_of(fields: Sequence[Stated]) -> set[int]:
    return {number for each in fields for number in range(each.field.line, each.field.end)}


def _informal_status(prose: Sequence[str], preamble: range) -> list[Stated]:
    """A badge, or `> Status: draft`, right below the title of a record that has no other."""
    for number in preamble:
        line = prose[number]
        quoted = re.match(r"(?i)> ?(?:- )?[*_]*+status[*_]*+:[*_]*+", line)
        if quoted or re.match(r"(?i)\[?!\[status|\[?!\[[^\[\]]*+\]\([^()]*/badge/status-", line):
            column = quoted.end() if quoted else 0
            if known_status(line[column:]):
                return [_stated("status", prose, number, column, len(line), "bold")]
        elif line.strip() and not _LINE.match(line.removeprefix("> ")):
            break
    return []


def _body_start(
    lines: Sequence[str],
    start: int,
    title: Heading | None,
    fields: Sequence[Stated],
    parts: Sequence[Heading],
) -> int:
    """The first line that is neither the title nor a field, nor a part of their layout."""
    taken = _lines_of(fields)
    for heading in [*([title] if title else []), *parts]:
        if heading is title or _label(heading.text) in ("status", "date", "title"):
            taken.update(range(heading.line, heading.end))
    last_field = max((stated.field.line for stated in fields), default=0)
    for number in range(start, len(lines)):
        line = lines[number]
        is_table_head = number < last_field and re.fullmatch(r"[-|: ]++|\| Field \| Value \|", line)
        if line and number not in taken and not is_table_head and not opens_with_relation(line):
            return number
    return len(lines)
