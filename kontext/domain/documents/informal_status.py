"""A status that is stated in no field: as a badge, in a quotation, or under any heading."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from kontext.domain.documents.fields import Field
from kontext.domain.documents.languages import heading_meaning, mentions_status
from kontext.domain.documents.markdown_fields import (
    LABELLED_LINE,
    field_at,
    field_labelled,
    fields_among,
    heading_label,
    value_below,
)
from kontext.domain.documents.outline import Heading, link_texts
from kontext.domain.documents.statuses import known_status, offers_choices
from kontext.domain.documents.supersession import names_a_successor

_BADGE = r"(?i)\[?!\[(?:status|[^\[\]]*+\]\([^()]*/badge/status-)"
# `Status - Draft`, `<b>Status:</b> Draft`, or `Status: Draft` after another field on its line.
_LOOSELY_LABELLED = (
    r"(?:^|(?<=[\d|·•,;] ))[>\s]*+(?:\d\. |[-+] |NOTE: )?(?:[*_`]|<\w++>)*+"
    r"(?P<label>[^\W\d_]{2,12}+)"
    r"(?:(?:[*_]|</\w++>)*+(?: ?[:：]| [-–—=] )|\*\* )(?:[*_ ]|</\w++>)*+"
    r"(?P<value>[^\W\d_][^|·•*<`]*+)"
)
_AN_OPTION = (
    r"(?i)op[ctç]|alternat|variant|approach|вариант|方案|\d"  # an option has its own status
)
_WITH_ITS_REASON = r"(?i)[*_]*+\w++[*_]*+,? (?:because|until|since|in favou?r of) "
_MOST_WORDS = 4  # in a status that is not understood; more is an instruction to the writer
_LONGEST_LINE = 200
_HEADER_LINES = 12

_Section = tuple[Heading, range]


def informal_status(
    prose: Sequence[str], preamble: range, sections: Sequence[_Section]
) -> list[Field]:
    """The first loose statement of a status, for a record without a status field.

    Text that a template left behind, such as a list of all statuses, is passed over.
    """
    return list(islice(_find_statements(prose, preamble, sections), 1))


def fenced_status(
    lines: Sequence[str], openings: Sequence[range], sections: Sequence[_Section]
) -> list[Field]:
    """A fence holds an example, unless it is the record's header or all of its Status section."""
    for part in openings:
        fenced = _find_fenced_lines(lines, part)
        fields = list(fields_among(lines, fenced))
        is_header = any(each.name in ("title", "author", "date") for each in fields)
        stated = [each for each in fields if each.name == "status" and _is_a_status(each.raw)]
        if is_header and stated:
            return [stated[0]._replace(style="bold")]
    for heading, part in sections:
        if field_labelled(heading.text) == "status":
            fenced = _find_fenced_lines(lines, part)
            if len(fenced) == 1 and known_status(line := lines[fenced.start]):
                return [field_at("status", line, fenced.start, (0, len(line)), "nygard")]
    return []


def _find_fenced_lines(lines: Sequence[str], part: range) -> range:
    """The lines inside the fence of plain text or YAML that the part opens with, if any."""
    first = next((number for number in part if lines[number].strip()), None)
    if first is None or lines[first].rstrip() not in ("```", "```text", "```yaml", "```yml"):
        return range(0)
    inside = range(first + 1, part.stop)[: 2 * _HEADER_LINES]
    return range(first + 1, next((n for n in inside if lines[n].startswith("```")), 0))


def _find_statements(
    prose: Sequence[str], preamble: range, sections: Sequence[_Section]
) -> Iterator[Field]:
    yield from _find_below_title(prose, preamble)
    yield from _find_indented(prose, preamble)
    is_header = True
    for index, (heading, part) in enumerate(sections):
        is_header = is_header and index < 2 and not heading_meaning(heading.text)
        if field_labelled(heading_label(heading.text)[0]) == "status":
            yield from _find_set_apart(prose, part)
            for below, _ in sections[index + 1 : index + 2]:
                yield from _find_in_subheading(prose, heading, below)
        if is_header:
            yield from _find_as_whole_section(prose, heading, part)
        if is_header and index == 0 and not re.search(_AN_OPTION, heading.text):
            yield from _find_among_fields(prose, part[:_HEADER_LINES])
    if sections:  # some teams sign a record below a rule at its end
        last = sections[-1][1][-_HEADER_LINES:]
        rule = next((n for n in reversed(last) if prose[n].rstrip() == "---"), last.stop)
        yield from _find_among_fields(prose, range(rule, last.stop))


def _find_below_title(prose: Sequence[str], preamble: range) -> Iterator[Field]:
    """A badge, or `> Status: draft`, unless something introduces it as a quotation."""
    for number in filter(prose.__getitem__, preamble):
        line = prose[number].rstrip()
        quote = re.match(r" *+> ?", line)
        labelled = LABELLED_LINE.match(line, quote.end() if quote else 0)
        if quote and labelled and field_labelled(labelled["label"]) == "status":
            stated = field_at("status", line, number, (labelled.end(), len(line)), "bold")
            if not stated.raw:
                yield from _find_set_apart(prose, range(number + 1, preamble.stop)[:1])
            elif not _lists_statuses(stated.raw):
                yield stated
        elif re.match(_BADGE, line):
            yield field_at("status", line, number, (0, len(line)), "bold")
        elif line.endswith(":") or (quote and re.search("(?i)template|example", line)):
            return
        else:
            yield from _find_in_line(line, number)


def _find_indented(prose: Sequence[str], preamble: range) -> Iterator[Field]:
    """Beneath the list item `3. Status:`, or in MkDocs' box `!!! info "Status"`."""
    for number in preamble:
        line = prose[number]
        is_box = line.startswith("!!! ")
        label = line.partition('"')[2].rstrip('" ') if is_box else line
        if (is_box or line[:1].isdigit()) and field_labelled(label) == "status":
            below = value_below("status", prose, range(number + 1, preamble.stop), "nygard")
            yield from (each for each in below if prose[each.line].startswith((" ", "\t")))


def _find_among_fields(prose: Sequence[str], numbers: range) -> Iterator[Field]:
    for number in numbers:
        if prose[number].rstrip().endswith(":"):
            return  # what follows is about something else
        if not prose[number].startswith((">", " ")):
            yield from _find_in_line(prose[number], number)


def _find_in_line(line: str, number: int) -> Iterator[Field]:
    if len(line) > _LONGEST_LINE or not mentions_status(line):
        return
    position = 0
    while found := re.compile(_LOOSELY_LABELLED).search(line, position):
        position, value = found.start("value"), found["value"].rstrip("_ ")
        # `State:` may describe the software, so it counts only with a known status.
        is_plain = found["label"].lower() != "state" or known_status(value)
        if field_labelled(found["label"]) == "status" and is_plain and _is_a_status(value):
            yield field_at("status", line, number, (position, position + len(value)), "bold")


def _find_set_apart(prose: Sequence[str], part: range) -> Iterator[Field]:
    """What a Status section holds if it is all quoted, struck out, or a symbol."""
    for number in part:
        line = prose[number]
        if opening := re.match(r" *+(?:> ?(?!\[!)|(?=~~|\?++$|[^\w\x00-\x7f]++\s*+$))", line):
            labelled = LABELLED_LINE.match(line, opening.end())
            is_labelled = labelled and field_labelled(labelled["label"]) == "status"
            start = labelled.end() if labelled and is_labelled else opening.end()
            stated = field_at("status", line, number, (start, len(line)), "nygard")
            if stated.raw and not _lists_statuses(stated.raw):
                if _is_a_status(stated.raw) or re.match(_WITH_ITS_REASON, stated.raw):
                    yield stated
                return


def _find_in_subheading(prose: Sequence[str], heading: Heading, below: Heading) -> Iterator[Field]:
    """`### Rejected` beneath `## Status`."""
    if below.level > heading.level and known_status(below.text):
        line = prose[below.line]
        yield field_at("status", line, below.line, (line.find(below.text), len(line)), "nygard")


def _find_as_whole_section(prose: Sequence[str], heading: Heading, part: range) -> Iterator[Field]:
    """`Rejected` under `Status and history`, or alone under a heading in an unknown language."""
    filled = list(islice((number for number in part if prose[number].strip()), 2))
    if not filled or len(heading.text.split()) > _MOST_WORDS:
        return
    is_labelled = mentions_status(heading.text)
    if not is_labelled and (len(filled) > 1 or len(heading.text.split()) > 1):
        return
    line = prose[filled[0]].rstrip()
    is_word = len(line.split()) <= 2 and not re.search(r"[:|>]|^\W*+\d", line)
    is_known = names_a_successor(line) or (is_word and known_status(line) is not None)
    if is_known or (is_labelled and is_word and line[0].isalpha() and line[-1] not in ".。"):
        yield field_at("status", line, filled[0], (0, len(line)), "nygard")


def _lists_statuses(statement: str) -> bool:
    return offers_choices(statement.replace(",", "|"))


def _is_a_status(statement: str) -> bool:
    is_short = len(link_texts(statement).split()) <= _MOST_WORDS
    return (is_short and not offers_choices(statement)) or names_a_successor(statement)
