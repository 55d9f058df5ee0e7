"""A summary for a record that states none: a sentence or two that say what it decides, or none."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

from kontext.domain.documents.labelled_parts import labelled_decision, without_header
from kontext.domain.documents.languages import heading_meaning
from kontext.domain.documents.outline import ProseSection, link_texts
from kontext.domain.documents.sentences import (
    is_an_aside,
    is_field_line,
    says_enough,
    says_nothing,
    sentences_in,
    stands_alone,
    states_a_decision,
    tells_the_past,
    without_announcement,
    without_pointer,
)
from kontext.domain.text import one_line, quarter_tokens

_LONGEST = 240
_MOST_PARAGRAPHS = 12  # of a section; what it decides is said before that
_NUMBERING = r"[\d. *]*+"
_DECISION = rf"(?i){_NUMBERING}(?:the|proposed|final) decisions?[:* ]*+$"
_ABSTRACT = (
    rf"(?i){_NUMBERING}(?:(?:executive |decision )?summary|abstract|tl;?dr|proposal)[:* ]*+$"
)
_BESIDE_THE_POINT = (
    rf"(?i){_NUMBERING}(?:status|date|meta(?:data|\W*+$)|(?:table of )?contents|changelog"
    r"|references|links|evidence$|related|paths|tags"
    r"|.*\b(?:options?|alternatives?|consequences|scope|non-goals)\b|.*不采用)"
)
_NUMBERED_POINT = r"(?:D-?\d++|Decision \d++|\d++(?:\.\d++)*+)[a-z]?[\s.:)—–-]++(.+)"


class _Paragraph(NamedTuple):
    text: str
    is_item: bool


def summary_of(sections: Sequence[ProseSection], title: str = "") -> str:
    """From the Decision section; else from an abstract, or from a sentence that decides."""
    if len(sections) == 1:
        lines = list(sections[0].lines)
        paragraphs = list(_take_paragraphs(lines))
        if len(paragraphs) == 1 and _is_a_summary(paragraphs[0].text, title):
            return paragraphs[0].text
        text = _summarize_labelled(lines, title) or _take_deciding_sentences(paragraphs, title)
        return text or _take_opening(paragraphs, title)
    headed = (n for n, section in enumerate(sections) if is_decision_heading(section.title))
    decision = min(headed, key=lambda n: sections[n].level, default=None)
    if decision is not None and (text := _summarize_decision(sections[decision:], title)):
        return text
    preamble = list(sections[0].lines)
    if text := _summarize_labelled(preamble, title):
        return text
    sections = [sections[0]._replace(lines=without_header(preamble)), *sections[1:]]
    for section in sections:
        if re.match(_ABSTRACT, section.title) and (text := _summarize_section(section, title)):
            return text
    listed = (s for s in sections[:decision] if not re.match(_BESIDE_THE_POINT, s.title))
    rest = [section._replace(lines=list(section.lines)) for section in islice(listed, 4)]
    paragraphs = [each for section in rest for each in _take_paragraphs(section.lines)]
    if (text := _take_deciding_sentences(paragraphs, title)) or decision is not None:
        return text  # beside a Decision section, the other text is background
    told = takewhile(lambda section: heading_meaning(section.title) != "context", rest)
    text = _take_opening(
        [each for section in told for each in _take_paragraphs(section.lines)], title
    )
    return "" if tells_the_past(text) else text


def _is_a_summary(body: str, title: str) -> bool:
    """Whether a whole body can stand as it is, as most captured ones can."""
    if len(body) > _LONGEST or not body.endswith(".") or "because" in body:
        return False
    return not says_nothing(body, title)


def is_decision_heading(heading: str) -> bool:
    return heading_meaning(heading) == "decision" or re.match(_DECISION, heading) is not None


def _summarize_decision(sections: Sequence[ProseSection], title: str) -> str:
    own = sections[0]
    if text := _summarize_section(own, title):
        return text
    below = takewhile(lambda section: section.level > own.level, sections[1:])
    parts = [part for part in below if not re.match(_BESIDE_THE_POINT, part.title)]
    # Under `D1: Use one queue` and `D2: ...`, the headings are the decisions.
    numbered = (re.match(_NUMBERED_POINT, _strip_markup(part.title)) for part in parts)
    points = [found[1].rstrip(".") for found in numbered if found]
    if points and 2 * sum(map(says_enough, points)) > len(points):
        listed = _join_while_fitting(points, "; ", _LONGEST - 1)
        shown = [point for point in points if point in listed]
        is_contents = 4 * sum(map(says_enough, shown)) < 3 * len(shown)  # topics, not statements
        return "" if is_contents else _shorten(listed + ".")
    first = parts[: 1 if points else 3]  # a later point alone would mislead
    return next(filter(None, (_summarize_section(part, title) for part in first)), "")


def _summarize_labelled(lines: Sequence[str], title: str) -> str:
    return _take_opening(list(_take_paragraphs(labelled_decision(lines))), title)


def _summarize_section(section: ProseSection, title: str) -> str:
    return _take_opening(list(_take_paragraphs(section.lines)), title)


def _take_opening(paragraphs: Sequence[_Paragraph], title: str) -> str:
    """The first sentences that say something when they are read alone."""
    paragraphs = [each for each in paragraphs if not is_an_aside(each.text)] or paragraphs
    for number, paragraph in enumerate(paragraphs):
        items = [each.text for each in takewhile(lambda p: p.is_item, paragraphs[number + 1 :])]
        if not paragraph.is_item:
            text = _join_sentences(sentences_in(paragraph.text), items, title)
        elif number:
            continue  # an item means little without what introduces it
        elif paragraph.text.endswith((".", "。", ":")):
            text = _join_sentences(sentences_in(paragraph.text), [], title)
        else:
            text = _shorten(_join_while_fitting([paragraph.text, *items], "; "))
        if text:
            return text
    return ""


def _take_deciding_sentences(paragraphs: Sequence[_Paragraph], title: str) -> str:
    """The text from a sentence such as `We decided to ...` on, where no heading marks it."""
    for paragraph in paragraphs:
        if paragraph.is_item or not states_a_decision(paragraph.text):
            continue
        sentences = sentences_in(paragraph.text)
        start = next((n for n, each in enumerate(sentences) if states_a_decision(each)), 0)
        is_short = quarter_tokens(paragraph.text) <= _LONGEST
        if text := _join_sentences(sentences[0 if is_short else start :], [], title):
            return text
    return ""


def _join_sentences(sentences: Sequence[str], items: Sequence[str], title: str) -> str:
    """Join a paragraph's sentences, leaving out those that only point elsewhere.

    A last sentence that leads into a list is completed with the `items`, closed, or dropped.
    """
    kept = [each for each in map(without_pointer, sentences) if not says_nothing(each, title)]
    if kept and kept[-1].endswith((":", "：", "because")):
        lead_in = kept.pop()
        bare = re.sub(r",? because$|[:：]$", "", lead_in)
        said = without_announcement(bare)
        points = [sentences_in(item)[0].rstrip(".;,:") for item in items]
        listed = _join_while_fitting(points, "; ", _LONGEST - len(lead_in) - 6)
        is_whole = listed == "; ".join(points)
        if points and not kept and (is_whole or not stands_alone(said or bare)):
            kept.append(f"{lead_in} {listed}{'.' if is_whole else '; ...'}")
        elif lead_in.endswith("because") or stands_alone(bare):
            kept.append(bare + ("。" if lead_in.endswith("：") else "."))
        elif not kept and not says_nothing(said, title):
            kept.append(f"{said}.")
    if len(kept) > 1 and _is_a_label(kept[0]):
        kept[:2] = [" ".join(kept[:2])]
    return _shorten(_join_while_fitting(kept, " ").replace("。 ", "。"))


def _is_a_label(sentence: str) -> bool:
    return quarter_tokens(sentence) < 36


def _take_paragraphs(lines: Iterable[str]) -> Iterator[_Paragraph]:
    return islice((p for p in _split_paragraphs(lines) if p.text), _MOST_PARAGRAPHS)


def _split_paragraphs(lines: Iterable[str]) -> Iterator[_Paragraph]:
    block: list[str] = []
    for line in chain(lines, [""]):
        if block and (not line or line.startswith("- ")):
            text = " ".join(block).removeprefix("- ")
            if not is_field_line(block[0]):
                yield _Paragraph(_strip_markup(text), block[0].startswith("- "))
            block = []
        if line:
            block.append(line)


def _strip_markup(source: str) -> str:
    text = link_texts(source[: 8 * _LONGEST])
    if "**" in text:
        text = re.sub(
            r"(?<![A-Za-z0-9/`*])\*\*((?:`[^`]*+`|\w)(?:`[^`]*+`|[^*])*+)\*\*", r"\1", text
        )
    return one_line(text).strip()


def _join_while_fitting(parts: Sequence[str], separator: str, room: int = _LONGEST) -> str:
    text = parts[0] if parts else ""
    for part in parts[1:]:
        longer = text + (" " if text.endswith(":") else separator) + part
        if len(longer) > room or quarter_tokens(longer) > 2 * room:
            break
        text = longer
    return text


def _shorten(text: str) -> str:
    if len(text) <= _LONGEST:
        return text
    word_end = text.rfind(" ", _LONGEST // 2, _LONGEST - 3)
    return text[: word_end if word_end > 0 else _LONGEST - 3].rstrip(",;: ") + "..."
