"""What a decision record states in its Markdown, and in which of its parts a statement counts."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kontext.domain.documents.fields import Field, field_name
from kontext.domain.documents.links import opens_with_relation, relations_in
from kontext.domain.documents.markdown import (
    Heading,
    body_of,
    front_matter_of,
    headings_in,
    prose_lines,
)
from kontext.domain.documents.stated import (
    LABELLED_LINE,
    Stated,
    field_labelled,
    fields_among,
    stated_at,
    value_below,
)
from kontext.domain.documents.statuses import known_status

END_OF_FIELDS = "<!-- end of fields -->"
"""Written above a body that could be taken for fields. Nothing below it states one."""

_VALUE_SECTIONS = ("status", "date", "updated", "title", "paths", "tags", "superseded_by")
_FIELD_SECTIONS = ("metadata", "meta", "header", "document_information")
_LINK_SECTIONS = re.compile(r"links|related|references|more information|see also|relations", re.I)
_REASONS = ("context", "consequences", "options", "alternatives", "rationale", "problem")
_BANNER = (
    r"(?i)[\W_]*+(?:(?:note|warning)[\W_]*+)?this (?:ADR|decision|record|document) "
    r"(?:is|was|has been)(?: now)? [*_]*+(?:super[sc]eded|deprecated|reverted|rejected)"
    r"|[\W_]*+super[sc]eded[*_]*+ by[*_:]*+ (?:\[|ADR)"
)
_LONGEST_PART = 200  # lines; what lies further down is prose
_MOST_PARTS = 200


class Header(NamedTuple):
    title: Heading | None
    fields: list[Stated]
    statements: list[str]  # lines that may say what the record supersedes
    banner: str  # such as "This ADR has been superseded by ...", above the first section
    body_start: int
    guarded: bool


def read_header(lines: Sequence[str], start: int, *, titled: bool = False) -> Header:
    """What the lines state from `start`, where front matter ended. `titled` if that has a title."""
    guarded = END_OF_FIELDS in lines[start:]
    end = lines.index(END_OF_FIELDS, start) if guarded else len(lines)
    prose = [""] * start + prose_lines(lines[start:end])
    headings = headings_in(prose)[:_MOST_PARTS]
    title = _title_among(headings, titled)
    parts = [heading for heading in headings if heading is not title]
    bounds = [heading.line for heading in parts] + [end]
    if title:
        prose[title.line : title.end] = [""] * (title.end - title.line)
    preamble = range(start, min(bounds[0], start + _LONGEST_PART))
    fields = list(fields_among(prose, preamble))
    linking = [*preamble]
    seen = set()
    for heading, stop in zip(parts, bounds[1:], strict=True):
        part = range(heading.end, min(stop, heading.end + _LONGEST_PART))
        links = _LINK_SECTIONS.match(heading.text)
        name = links[0].lower() if links else _part_name(heading)
        if name and name not in seen:
            seen.add(name)
            fields += _part_fields(prose, name, heading, part)
            linking += part if links or name == "status" else ()
    if not any(stated.field.name == "status" for stated in fields):
        fields += _informal_status(prose, preamble)
    statements = [prose[number] for number in linking if opens_with_relation(prose[number])]
    banner = next((prose[n] for n in preamble if re.match(_BANNER, prose[n])), "").strip("> ")
    layout = [*filter(None, [title]), *(h for h in parts if _part_name(h) in ("status", "date"))]
    body_start = end + 1 if guarded else _body_start(lines, start, layout, fields)
    return Header(title, fields, statements, banner, body_start, guarded)


def looks_like_adr(text: str) -> bool:
    """Whether the text is a decision record, and not some other document."""
    lines = body_of(text).split("\n")
    header = read_header(lines, 0)
    front = front_matter_of(text)
    above = front.text if front and front.rest is not None else ""
    statuses = [each.field.raw for each in header.fields if each.field.name == "status"]
    statuses += re.findall(r"(?im)^status ?[:=](.*)", above)
    if any(map(known_status, statuses[:2])):
        return True
    parts = " ".join(heading.text.lower() for heading in headings_in(prose_lines(lines)))
    if "decision" in parts and (statuses or any(reason in parts for reason in _REASONS)):
        return True
    title = f"title: {header.title.text if header.title else ''}\n{above}"
    return re.search(r"(?m)^title: ['\"\[]?ADR[-_ ]?\d", title) is not None


def _title_among(headings: Sequence[Heading], titled: bool) -> Heading | None:
    first = headings[0] if headings else None
    if first is None or not first.text:
        return None
    if first.level == 1 and first.text.lower() not in ("status", "context", "title"):
        return first
    is_part = _part_name(first) or re.match(r"(?i)context\b|decision$|background$", first.text)
    if titled or is_part or first.level == 1:
        return None
    # A lesser heading above the real title, as a site's name may be, is not the title.
    return next((heading for heading in headings[:2] if heading.level == 1), first)


def _part_name(heading: Heading) -> str | None:
    label = heading.text.partition(":")[0]
    name = field_labelled(label)
    if name in _VALUE_SECTIONS:
        # "## State" is as likely to be about the software as about the record.
        return None if label.lower() == "state" else name
    return "metadata" if field_name(label[:60]) in _FIELD_SECTIONS else None


def _part_fields(
    prose: Sequence[str], name: str, heading: Heading, part: range
) -> Iterator[Stated]:
    line = prose[heading.line]
    if name in _VALUE_SECTIONS and heading.text.partition(":")[2].strip("*_ "):
        yield stated_at(name, line, heading.line, (line.index(":") + 1, len(line)), "nygard")
    elif name in ("status", "metadata"):
        labelled = list(fields_among(prose, part))
        bare = list(value_below(name, prose, part, "nygard")) if name == "status" else []
        yield from sorted(bare + labelled, key=lambda each: each.field.line)
    elif name in _VALUE_SECTIONS:
        yield from value_below(name, prose, part, "nygard")


def _informal_status(prose: Sequence[str], preamble: range) -> list[Stated]:
    """A badge, or `> Status: draft`, right below the title of a record that has no other."""
    for number in preamble:
        line = prose[number]
        quoted = re.match(r"(?i)> ?(?:- )?[*_]*+status[*_]*+:[*_]*+", line)
        if quoted or re.match(r"(?i)\[?!\[(?:status|[^\[\]]*+\]\([^()]*/badge/status-)", line):
            column = quoted.end() if quoted else 0
            if known_status(line[column:]):
                return [stated_at("status", line, number, (column, len(line)), "bold")]
        elif line.strip().endswith(":") or (
            line.strip() and not LABELLED_LINE.match(line.lstrip("> "))
        ):
            break
    return []


def _body_start(
    lines: Sequence[str], start: int, layout: Sequence[Heading], fields: Sequence[Stated]
) -> int:
    """The first line that is neither the title nor a field, nor a part of their layout."""
    spans: list[Heading | Field] = [each.field for each in fields if each.field.name != "updated"]
    spans += layout
    taken = {number for span in spans for number in range(span.line, span.end)}
    last_taken = max(taken, default=0)
    for number, line in enumerate(lines[start:], start):
        if not line or number in taken:
            continue
        is_table_head = re.fullmatch(r"[-|: ]++|\| Field \| Value \|", line) and number < last_taken
        is_link = (
            number < start + _LONGEST_PART and opens_with_relation(line) and relations_in(line)
        )
        if not is_table_head and not is_link:
            return number
    return len(lines)
