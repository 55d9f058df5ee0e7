"""A status that no field states: a badge, a quotation, a banner, or a word under any heading.

These are guesses, so they count only for a record that has no status field.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from kontext.domain.records.entry import INACTIVE_STATUSES
from kontext.domain.records.fields import Field, parse_word
from kontext.domain.records.header.labelled_fields import (
    LABELLED_LINE,
    cut_field,
    find_labelled_fields,
    find_value_below,
    identify_field,
    split_heading_label,
)
from kontext.domain.records.languages import classify_heading, map_meanings, mentions_status
from kontext.domain.records.outline import Heading, strip_links
from kontext.domain.records.status.statements import offers_choices, recognize_status
from kontext.domain.records.status.supersession import names_a_successor
from kontext.domain.text import fold_text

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

_CALLOUT = r"(?i)[\W_]*+(?:(?:note|warning|caution|important|danger|update)\b[\W_]*+)?"
_SENTENCE = (
    r"(?i)this (?:ADR|decision|record|document) "
    r"(?:is|was|has been)(?: now)? [*_]*+(?:super[sc]eded|deprecated|reverted|rejected)"
    r"|super[sc]eded[*_]*+ by[*_:]*+ (?:\[|ADR)"
)
_ONE_WORD = r"([^\W\d_]++)[*_`\"\]]*+ *+(?:$|[:：.!—–(]|- )"
_WRAPPERS = ("meta", "metadata", "adr", "decision", "params", "extra")
_NESTED_STATUS = r"(?im)(?:^[ \t]++|[{,] *+)status:([^,}\n]++)"


def find_informal_status(
    prose: Sequence[str], preamble: range, sections: Sequence[_Section]
) -> list[Field]:
    """The first loose statement of a status, for a record without a status field.

    Text that a template left behind, such as a list of all statuses, is passed over.
    """
    return list(islice(_find_statements(prose, preamble, sections), 1))


def find_fenced_status(
    lines: Sequence[str], openings: Sequence[range], sections: Sequence[_Section]
) -> list[Field]:
    """A fence holds an example, unless it is the record's header or all of its Status section."""
    for part in openings:
        fenced = _find_fenced_lines(lines, part)
        fields = list(find_labelled_fields(lines, fenced))
        is_header = any(each.name in ("title", "author", "date") for each in fields)
        stated = [each for each in fields if each.name == "status" and _is_a_status(each.raw)]
        if is_header and stated:
            return [stated[0]._replace(style="bold")]
    for heading, part in sections:
        if identify_field(heading.text) == "status":
            fenced = _find_fenced_lines(lines, part)
            if len(fenced) == 1 and recognize_status(line := lines[fenced.start]):
                return [cut_field("status", line, fenced.start, (0, len(line)), "nygard")]
    return []


def find_banner(preamble: Iterable[str]) -> str:
    """`This ADR was superseded` anywhere above the first section, or a stamp below the title."""
    is_on_top = True
    for line in filter(None, preamble):
        text = re.sub(_CALLOUT, "", line, count=1)
        if re.match(_SENTENCE, text) or (is_on_top and _is_a_stamp(line, text)):
            return text
        is_on_top = is_on_top and (not text or LABELLED_LINE.match(line) is not None)
    return ""


def find_banner_in_metadata(metadata: Sequence[Field]) -> str:
    """What a site generator's front matter says: a nested `status`, or `deprecated: true`."""
    nested = (re.search(_NESTED_STATUS, f.raw) for f in metadata if f.name in _WRAPPERS)
    flags = (f for f in metadata if f.name in ("deprecated", "draft"))
    said = [parse_word(found[1]) for found in nested if found]
    return next(iter(said + [f.name for f in flags if parse_word(f.raw).lower() == "true"]), "")


def find_later_status(metadata: Sequence[Field]) -> str | None:
    """Some teams keep `status: accepted` for good, and add `implementation: superseded` later."""
    said = (fold_text(parse_word(f.raw)) for f in metadata if f.name == "implementation")
    return next(map(map_meanings(*INACTIVE_STATUSES).get, said), None)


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
        is_header = is_header and index < 2 and not classify_heading(heading.text)
        if identify_field(split_heading_label(heading.text)[0]) == "status":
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
        if quote and labelled and identify_field(labelled["label"]) == "status":
            stated = cut_field("status", line, number, (labelled.end(), len(line)), "bold")
            if not stated.raw:
                yield from _find_set_apart(prose, range(number + 1, preamble.stop)[:1])
            elif not _lists_statuses(stated.raw):
                yield stated
        elif re.match(_BADGE, line):
            yield cut_field("status", line, number, (0, len(line)), "bold")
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
        if (is_box or line[:1].isdigit()) and identify_field(label) == "status":
            below = find_value_below("status", prose, range(number + 1, preamble.stop), "nygard")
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
        is_plain = found["label"].lower() != "state" or recognize_status(value)
        if identify_field(found["label"]) == "status" and is_plain and _is_a_status(value):
            yield cut_field("status", line, number, (position, position + len(value)), "bold")


def _find_set_apart(prose: Sequence[str], part: range) -> Iterator[Field]:
    """What a Status section holds if it is all quoted, struck out, or a symbol."""
    for number in part:
        line = prose[number]
        if opening := re.match(r" *+(?:> ?(?!\[!)|(?=~~|\?++$|[^\w\x00-\x7f]++\s*+$))", line):
            labelled = LABELLED_LINE.match(line, opening.end())
            is_labelled = labelled and identify_field(labelled["label"]) == "status"
            start = labelled.end() if labelled and is_labelled else opening.end()
            stated = cut_field("status", line, number, (start, len(line)), "nygard")
            if stated.raw and not _lists_statuses(stated.raw):
                if _is_a_status(stated.raw) or re.match(_WITH_ITS_REASON, stated.raw):
                    yield stated
                return


def _find_in_subheading(prose: Sequence[str], heading: Heading, below: Heading) -> Iterator[Field]:
    """`### Rejected` beneath `## Status`."""
    if below.level > heading.level and recognize_status(below.text):
        line = prose[below.line]
        yield cut_field("status", line, below.line, (line.find(below.text), len(line)), "nygard")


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
    is_known = names_a_successor(line) or (is_word and recognize_status(line) is not None)
    if is_known or (is_labelled and is_word and line[0].isalpha() and line[-1] not in ".。"):
        yield cut_field("status", line, filled[0], (0, len(line)), "nygard")


def _lists_statuses(statement: str) -> bool:
    return offers_choices(statement.replace(",", "|"))


def _is_a_status(statement: str) -> bool:
    is_short = len(strip_links(statement).split()) <= _MOST_WORDS
    return (is_short and not offers_choices(statement)) or names_a_successor(statement)


def _is_a_stamp(line: str, text: str) -> bool:
    """`> **Deprecated**: see ADR-3`, but not `**Rejected:** Redis`, which names an alternative."""
    if (word := re.match(_ONE_WORD, text)) is None:
        return False
    is_alone = not any(map(str.isalnum, text[word.end() :]))
    status = map_meanings(*INACTIVE_STATUSES).get(fold_text(word[1]))
    if is_alone:
        return status is not None or word[1].lower() in ("draft", "proposed")
    return status is not None and (status != "rejected" or line.startswith(">"))
