"""A record's running text as paragraphs and sentences, without markup or fields."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

from kontext.domain.records.outline import ProseSection, strip_links
from kontext.domain.text import count_quarter_tokens, fit_line

_LONGEST_PARAGRAPH = 1920
_MOST_PARAGRAPHS = 12  # of a section; what it decides is said before that
_SENTENCE_END = r"`[^`]*+`|\([^()]*+\)|（[^（）]*+）|(?P<end>[.!?][\"”']?(?= [^a-z])|。)"
_ABBREVIATION = r"(?i)\b(?:e\.g|i\.e|vs|cf|incl|approx|no|fig|[a-z])\.$"
_FIELD_LINE = (
    r"(?i)(?:- )?[*_]*+(?:status|date|deciders?|authors?|owners?|reviewers?|area|kind|tags|paths"
    r"|relat\w++(?: \w++)?|(?:technical )?story|issues?|tickets?|prs?|version"
    r"|super[sc]ede\w++(?: by)?"
    r"|amend\w++(?: by)?|extends|depends on|(?:last )?updated|created|consulted|informed)[*_]*+ ?:"
)


class Paragraph(NamedTuple):
    text: str
    is_item: bool


def list_subsections(sections: Sequence[ProseSection], number: int) -> list[ProseSection]:
    level = sections[number].level
    return list(takewhile(lambda each: each.level > level, sections[number + 1 :]))


def take_paragraphs(lines: Iterable[str], most: int = _MOST_PARAGRAPHS) -> Iterator[Paragraph]:
    return islice((p for p in _split_paragraphs(lines) if p.text), most)


def _split_paragraphs(lines: Iterable[str]) -> Iterator[Paragraph]:
    block: list[str] = []
    for line in chain(lines, [""]):
        if block and (not line or line.startswith("- ")):
            text = " ".join(block).removeprefix("- ")
            if not _is_field_line(block[0]):
                yield Paragraph(strip_markup(text), block[0].startswith("- "))
            block = []
        if line:
            block.append(line)


def _is_field_line(line: str) -> bool:
    return ":" in line[:40] and re.match(_FIELD_LINE, line) is not None


def strip_markup(source: str) -> str:
    text = strip_links(source[:_LONGEST_PARAGRAPH])
    if "**" in text:
        text = re.sub(
            r"(?<![A-Za-z0-9/`*])\*\*((?:`[^`]*+`|[\w(\[])(?:`[^`]*+`|[^*])*+)\*\*", r"\1", text
        )
    return fit_line(text).strip()


def split_sentences(text: str) -> list[str]:
    found, start = [], 0
    for mark in re.finditer(_SENTENCE_END, text):
        if mark["end"] and not re.search(_ABBREVIATION, text[max(mark.end() - 9, 0) : mark.end()]):
            found.append(text[start : mark.end()].strip())
            start = mark.end()
    return [*found, text[start:].strip()] if text[start:].strip() else found


def join_while_fitting(parts: Sequence[str], separator: str, room: int) -> str:
    text = parts[0] if parts else ""
    for part in parts[1:]:
        longer = text + (" " if text.endswith(":") else separator) + part
        if len(longer) > room or count_quarter_tokens(longer) > 2 * room:
            break
        text = longer
    return text


def shorten_text(text: str, room: int) -> str:
    if len(text) <= room:
        return text
    word_end = text.rfind(" ", room // 2, room - 3)
    return text[: word_end if word_end > 0 else room - 3].rstrip(",;: ") + "..."
