"""What a record rules out: a sentence that forbids, and the alternatives that it rejects."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from kontext.domain.records.outline import ProseSection
from kontext.domain.records.prose import (
    Paragraph,
    join_while_fitting,
    list_subsections,
    split_sentences,
    strip_markup,
    take_paragraphs,
)
from kontext.domain.text import count_quarter_tokens

_LONGEST = 320  # of the whole summary
_LONGEST_ALTERNATIVE = 80
_MOST_SECTIONS, _MOST_PARAGRAPHS = 4, 30

_FORBIDS = (
    r"(?i)\b(?:never|(?:must|shall|should|may) not|(?:mustn|shouldn)['’]t|forbidden|prohibited"
    r"|not (?:allowed|permitted)|we (?:will not|won['’]t|do not (?:use|allow|support)))\b"
    r"(?!`)|^(?:do not|don['’]t) |不得|禁止"
)
_DENIES = r"(?i)(?:no|there (?:is|are|will be) no) (?!need)"
_OBLIGES = r"(?i)\b(?:must|shall|we (?:will|are going to|(?:have )?decided))\b"
_NEEDS_ITS_NEIGHBOUR = (
    r"(?i)(?:it|its|they|their|this|that|these|those|such|both|otherwise|but|however|so|if|when"
    r"|note|please|example|guideline|for (?:example|instance|th\w++))\b"
)
# "Considered options" has the chosen one among them, and so is not listed here.
_ALTERNATIVES = (
    r"(?i)[\d. ]*+(?:the )?(?:(?:rejected|discarded)(?: (?:alternatives?|options?|approaches))?"
    r"|(?:options|alternatives) rejected|(?:considered |other )?alternatives"
    r"(?: considered(?: and rejected)?)?)[:. ]*+$"
)
_MAY_BE_TAKEN = r"(?i)\b(?:chosen|selected|accepted|adopted|preferred|recommended|deferred)\b"
_LABEL = r"(?i)^(?:(?:option|alternative|alt) ?\w{1,2}\b|\w[.)] )[\s.:)—–-]*+"
_NO_NAME = (
    r"(?i)[*_]?(?:pros?|cons?|good|bad|neutral|why|reasons?|rejected|considered|consequences"
    r"|(?:dis)?advantages|we)\b|comparison|summary|(?:\w++ ){1,2}\w$|[→⇒]"
)


def is_about_alternatives(heading: str) -> bool:
    return re.match(_ALTERNATIVES, heading) is not None


def add_ruled_out(
    summary: str, binding: Sequence[ProseSection], sections: Sequence[ProseSection]
) -> str:
    """The summary, with as much as fits of what is forbidden in `binding` or rejected anywhere."""
    paragraphs = [
        list(take_paragraphs(each.lines, _MOST_PARAGRAPHS)) for each in binding[:_MOST_SECTIONS]
    ]
    if not re.search(_FORBIDS, summary):
        found = _list_prohibitions(paragraphs, or_duties=not re.search(_OBLIGES, summary))
        fitting = (each for each in found if _measure(f"{summary} {each}") <= _LONGEST - 1)
        summary = _append(summary, next((it for it in fitting if it[:-1] not in summary), ""))
    rejected = [name for some in paragraphs for name in _list_rejected_items(some)]
    names = list(dict.fromkeys(filter(None, rejected or _list_rejected_in_sections(sections))))
    room = _LONGEST - _measure(summary) - len(". Rejected: .")
    # The shortest are taken first, so that most are named.
    listed = join_while_fitting(sorted(names, key=len), "\n", room).split("\n")
    shown = "; ".join(name for name in names if name in listed and _measure(name) <= room)
    return _append(summary, f"Rejected: {shown}." if shown else "")


def _measure(text: str) -> int:
    return max(len(text), count_quarter_tokens(text) // 2)


def _append(summary: str, sentence: str) -> str:
    if not sentence:
        return summary
    return f"{summary}{'' if summary.endswith(('.', '。')) else '.'} {sentence}"


def _list_prohibitions(
    sections: Sequence[Sequence[Paragraph]], *, or_duties: bool
) -> Iterator[str]:
    """The sentences that forbid something, and then those that demand something.

    Below the first section are details, where only an outright ban is worth telling.
    """
    first, *details = [list(_list_whole_sentences(each)) for each in sections] or [[]]
    yield from (each for each in first if re.search(_FORBIDS, each) or re.match(_DENIES, each))
    yield from (each for each in first if or_duties and re.search(_OBLIGES, each))
    yield from (each for some in details for each in some if re.search(_FORBIDS, each))


def _list_whole_sentences(paragraphs: Sequence[Paragraph]) -> Iterator[str]:
    """Those that can be understood alone."""
    for paragraph in takewhile(lambda each: not is_about_alternatives(each.text), paragraphs):
        for sentence in split_sentences(paragraph.text):
            is_whole = sentence.endswith((".", "。")) and not sentence[0].islower()
            if is_whole and not re.match(_NEEDS_ITS_NEIGHBOUR, sentence):
                yield sentence


def _list_rejected_items(paragraphs: Sequence[Paragraph]) -> Iterator[str]:
    """The items below a line such as `Rejected alternatives:`."""
    for number, paragraph in enumerate(paragraphs):
        if is_about_alternatives(paragraph.text):
            items = takewhile(lambda each: each.is_item, paragraphs[number + 1 :])
            yield from (_name_alternative(each.text) for each in items)


def _list_rejected_in_sections(sections: Sequence[ProseSection]) -> Iterator[str]:
    """The subheadings of a section on alternatives, or else its items."""
    top = min((each.level for each in sections[1:]), default=0)
    for number, section in enumerate(sections):
        # Deep in a record, the alternatives are those to some detail.
        if section.level > top + 1 or not is_about_alternatives(section.title):
            continue
        below = list_subsections(sections, number)
        texts = [strip_markup(each.title) for each in below if each.level == below[0].level]
        if not texts:
            paragraphs = list(take_paragraphs(section.lines))
            is_a_list = paragraphs and all(each.is_item for each in paragraphs[1:])
            texts = [each.text for each in paragraphs if is_a_list and each.is_item]
        # Before the decision, such a section weighs the option that was then chosen too.
        is_last_word = not any("decision" in each.title.lower() for each in sections[number:])
        if is_last_word or "rejected" in section.title.lower():
            yield from map(_name_alternative, texts)


def _name_alternative(text: str) -> str:
    """Its first few words; empty if they are no name, or if it may not have been rejected."""
    if re.search(_MAY_BE_TAKEN, text[: 2 * _LONGEST_ALTERNATIVE]):
        return ""
    first = "".join(split_sentences(re.sub(_LABEL, "", text))[:1])
    name = re.sub(r"(`[^`]*+`)| \((?:`[^`]*+`|[^()])*+\)|(?:: | [—–-] ).*", r"\1", first)
    name = name.rstrip(".:; ")
    is_name = len(name) <= _LONGEST_ALTERNATIVE and not re.match(_NO_NAME, name)
    return name if is_name else ""
