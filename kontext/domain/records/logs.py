"""A log of decisions in one Markdown file, split into the sections that are its entries.

    ## D-024: Carts live on the server        ## Decision 14 - ...        ## 2026-02-02 - ...

A section is known by the log's path and its own name, as in `DECISIONS.md#D-024`.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kontext.domain.records.dates import parse_dates
from kontext.domain.records.editing.new_record import make_slug
from kontext.domain.records.languages import classify_heading
from kontext.domain.records.markdown_blocks import blank_code_and_comments, find_headings
from kontext.domain.records.outline import Heading, strip_links

_GAP = r"[\s\])*:：.|·,–—-]"
_DATE = re.compile(
    r"\[?(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4})(?:[ T]\d\d?:\d\d(?::\d\d)?(?: ?[AP]M| UTC|Z)?)?"
)
_LABELLED = re.compile(
    r"(?P<label>(?i:decision|adr)|[A-Z]{1,6}(?:-[A-Z]{1,8})?)(?P<gap>[-_‑]| ?#?)"
    rf"(?P<number>\d{{1,5}}(?:\.\d{{1,3}}|[a-z])?)(?!-\d\d-)(?:{_GAP}++|$)"
)
_COUNTED = re.compile(r"#?(\d{1,4})(?:[.):]| [-–—])\s++")
_PART = re.compile(
    r"(?i)(?:status|date|why|reason(?:s|ing)?|background|implications?|impact|trade-?offs?|notes?"
    r"|(?:\w++ )?implementation(?: details)?"
    r"|(?:alternatives|options) considered|outcome|references)\W*+$"
)
_GUIDE = re.compile(
    r"(?i)(?:how to (?:read|use|add|write|record)"
    r"|about th|table of|contents$|index$|format$|legend|purpose$|overview$|summary$"
    r"|introduction$|change ?log$|(?:open|pending|future) (?:questions|decisions)"
    r"|to-?do|next steps"
    r"|(?:\w++ )?template(?:$| for)"
    r"|log of updates|initiali[sz]ed? memory bank|yyyy|.*\b(?:xxx|nnn))"
)
_NO_TITLE = r"(?i)\W*+(?:short |decision )?(?:title|template)\W*+"
_STATEMENT = re.compile(
    r"(?i)[-*+_ ]*+(?:decision|decided|status|rationale|why|chosen?|choice)[*_]*+[:：]"
)
_NAME_MARKUP = r"~~|\*\*|</?a\b[^<>]*+>|\{#[\w-]++\}"


class LogSection(NamedTuple):
    name: str  # `D-024`, `decision-14`, or a slug of its date and title
    title: str
    date: str | None
    line: int  # of its heading, from 0
    text: str  # from its heading on
    body: str  # below its heading
    is_struck: bool  # its heading is crossed out


class _Span(NamedTuple):
    heading: Heading
    end: int


@lru_cache(maxsize=4)  # each section of a log is asked for in turn
def split_log(text: str) -> Sequence[LogSection]:
    lines = text.split("\n")
    prose = blank_code_and_comments(lines)
    headings = find_headings(prose)
    if [each.level for each in headings].count(1) == 1 and headings[0].level == 1:
        headings = headings[1:]  # the log's own title
    labels = _find_series_labels(headings)
    whole = _list_topmost(headings, len(lines))
    spans = list(_find_decisions(whole, headings, prose, labels))
    spans += _find_untitled(spans, headings, prose)
    if not spans:  # No section says what it is, so the plain ones are the decisions.
        spans = list(_find_plain(whole, headings, prose))
    return _name_sections(sorted(spans), lines, labels)


def read_section(text: str, name: str) -> str:
    """A section's text on the lines that it has in the log. Empty if there is none of that name."""
    return next(("\n" * s.line + s.text for s in split_log(text) if s.name == name), "")


def _clean(heading: str) -> str:
    """A heading without markup, and without an emoji or a bracket at its start."""
    text = re.sub(_NAME_MARKUP, "", strip_links(heading))
    return re.sub(r"^[^\w`\"'(.@/]++", "", text).strip()


def _split_date(title: str) -> tuple[str | None, str]:
    if not (found := _DATE.match(title)):
        return None, title
    dates = parse_dates(found[1])
    return dates[0] if len(dates) == 1 else None, re.sub(f"^{_GAP}++", "", title[found.end() :])


def _match_label(heading: Heading) -> re.Match[str] | None:
    return _LABELLED.match(_split_date(_clean(heading.text))[1])


def _find_series_labels(headings: Sequence[Heading]) -> set[str]:
    """`D` is a series where two headings count with it. One `S3` or `UTF-8` is a subject."""
    found = {(m["label"], m["number"]) for m in map(_match_label, headings) if m}
    counts = Counter(label for label, _ in found)
    return {
        label
        for label, number in found
        if counts[label] > 1 or number[0] == "0" or label.lower() in ("decision", "adr", "d", "dec")
    }


def _list_topmost(headings: Sequence[Heading], end: int) -> list[_Span]:
    """The headings that lie under no other of these, each with the line at which it ends."""
    top: list[Heading] = []
    for heading in headings:
        if not top or heading.level <= top[-1].level:
            top.append(heading)
    return list(map(_Span, top, [*(each.line for each in top[1:]), end]))


def _list_below(span: _Span, headings: Sequence[Heading]) -> list[Heading]:
    return [each for each in headings if span.heading.line < each.line < span.end]


def _is_part(heading: Heading) -> bool:
    """Whether it heads a part of a decision, as `Rationale` does. `Decision: ...` is a whole."""
    text = _clean(heading.text).rstrip(": ")
    return bool(_PART.match(text) or (classify_heading(text) and not re.search(r"[:\d]", text)))


def _is_guide(heading: Heading) -> bool:
    title = _split_date(_clean(heading.text))[1]
    if label := _LABELLED.match(title):
        return re.fullmatch(_NO_TITLE, title[label.end() :]) is not None
    return bool(_GUIDE.match(title) or re.fullmatch(_NO_TITLE, title))


def _find_decisions(
    spans: Sequence[_Span], headings: Sequence[Heading], prose: Sequence[str], labels: set[str]
) -> Iterator[_Span]:
    """The sections that are numbered, dated or laid out as decisions. Others may group them."""

    def is_numbered(heading: Heading) -> bool:
        return (found := _match_label(heading)) is not None and found["label"] in labels

    for span in spans:
        heading, below = span.heading, _list_below(span, headings)
        if _is_guide(heading):
            continue
        inner = next((each.line for each in below if is_numbered(each)), span.end)
        if is_numbered(heading):
            yield _Span(heading, inner)
            below = [each for each in below if each.line >= inner]
        own = prose[heading.end : below[0].line if below else span.end]
        has_parts = any(_is_part(each) and each.level == below[0].level for each in below)
        is_laid_out = has_parts or any(map(_STATEMENT.match, own))
        may_be_one = not (is_numbered(heading) or _is_part(heading)) and inner == span.end
        if may_be_one and is_laid_out:
            yield span
        elif found := [*_find_decisions(_list_topmost(below, span.end), below, prose, labels)]:
            yield from found
        elif may_be_one and _is_announced(heading):
            is_a_day = below and not _split_date(_clean(heading.text))[1]
            yield from _list_topmost(below, span.end) if is_a_day else [span]


def _is_announced(heading: Heading) -> bool:
    text = _clean(heading.text)
    return bool(_DATE.match(text) or re.search(r"(?i)^decision ?[:–—-]|\d{4}-\d\d-\d\d\W*+$", text))


def _find_untitled(
    taken: Sequence[_Span], headings: Sequence[Heading], prose: Sequence[str]
) -> Iterator[_Span]:
    """A memory bank opens each decision with a dated line, or with a bare `## Decision`."""
    covered = {n for span in taken for n in range(span.heading.line, span.end)}
    bare = {h.line: h for h in headings if _clean(h.text).rstrip(":").lower() == "decision"}
    starts: list[Heading] = []
    previous = -1  # the last line with text
    for number, line in enumerate(prose):
        if number not in covered:
            if line.startswith("[") and _DATE.match(line):
                starts.append(Heading(number, number + 1, 0, line))
            elif number in bare and not (starts and starts[-1].line == previous):
                first = next(filter(str.strip, prose[bare[number].end :]), "#")
                starts.append(Heading(number, number, 0, "" if first[0] == "#" else first))
        previous = number if line.strip() else previous
    bounds = sorted({*(each.line for each in starts), *(s.heading.line for s in taken), len(prose)})
    ends = dict(pairwise(bounds))
    return (_Span(h, ends[h.line]) for h in starts if _clean(h.text) and not _is_guide(h))


def _find_plain(
    spans: Sequence[_Span], headings: Sequence[Heading], prose: Sequence[str]
) -> Iterator[_Span]:
    """The sections that have text of their own. One that has only subsections groups them."""
    for span in (span for span in spans if not _is_guide(span.heading)):
        below = _list_below(span, headings)
        own = prose[span.heading.end : below[0].line if below else span.end]
        if not any(line[:1] != "|" and any(map(str.isalpha, line)) for line in own):
            yield from _find_plain(_list_topmost(below, span.end), below, prose)
        elif not _is_part(span.heading):
            yield span


def _name_sections(spans: list[_Span], lines: Sequence[str], labels: set[str]) -> list[LogSection]:
    counted = [m[1] for span in spans if (m := _COUNTED.match(_clean(span.heading.text)))]
    is_counted = not labels and len(set(counted)) == len(counted)
    found, seen = [], Counter[str]()
    for heading, end in spans:
        date, title = _split_date(_clean(heading.text))
        name = ""
        if (label := _LABELLED.match(title)) and label["label"] in labels:
            series = label["label"].upper().replace("DECISION", "decision")
            name, title = f"{series}-{label['number']}", title[label.end() :]
        elif number := _COUNTED.match(title):
            name, title = f"decision-{number[1]}" * is_counted, title[number.end() :]
        date, title = (date, title) if date else _split_date(title)
        title = re.sub(r"(?i)^decision ?[:–—-] ?", "", title)
        date = date or next(iter(parse_dates(title[-12:])), None)
        name = name or "-".join(filter(None, [date, title and make_slug(title)])) or "decision"
        seen[name.lower()] += 1
        name += f"-{seen[name.lower()]}" * (seen[name.lower()] > 1)
        text, body = (
            "\n".join(lines[first:end]).rstrip().removesuffix("\n---").rstrip()
            for first in (heading.line, heading.end)
        )
        is_struck = heading.text.startswith("~~") or heading.text.endswith("~~")
        found.append(LogSection(name, title or name, date, heading.line, text, body, is_struck))
    return found
