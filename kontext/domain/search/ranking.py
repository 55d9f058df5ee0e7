"""BM25 over titles and bodies. How well a text matches counts first, and its category second."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from kontext.domain.search.query import Clause, Intent, Probe

Category = Literal["entry", "inbox", "doc", "commit"]
_Key = tuple[int, int]  # These are a unit and its section.

_CATEGORY_WEIGHT: dict[Category, float] = {"entry": 1.0, "inbox": 0.85, "doc": 0.8, "commit": 0.7}
_WEIGHT_FOR: dict[Intent, dict[Category, float]] = {
    "anything": _CATEGORY_WEIGHT,
    "reason": _CATEGORY_WEIGHT | {"doc": 0.65, "commit": 0.75},  # A manual seldom says why.
    "trouble": _CATEGORY_WEIGHT | {"doc": 0.7, "commit": 0.95},
}
_SATURATION = 0.8
_LENGTH_MATTERS = 0.15
_RARITY_MATTERS = 0.6  # A question's rarest word is often only the asker's way to put it.
_TITLE = 1.9  # No number of mentions in a body can reach more than 1.8.
_LABEL = 1.0
_LONG = 500  # In a text of more words, only a title or many mentions fully cover a word.
# A longer text counts as this long. An entry has one subject, and a long section has many.
_LONGEST: dict[Category, int] = {"entry": _LONG, "inbox": _LONG, "doc": 1500, "commit": 1500}
_VAGUE = 0.4
_BREADTH = 1.4  # Having more of the query counts for more than having one word prominently.
FAR_BEHIND = 0.2
_COMMON_SHARE, _FEWEST_TO_BE_COMMON = 0.02, 3
_EVERYWHERE_SHARE, _MANY = 0.5, 10
_SAME_CATEGORY, _SAME_FILE = 0.9, 0.7  # A hit keeps this share for each better one like it.
_RETIRED = 0.6


class Posting(NamedTuple):
    """How often one term is in one text."""

    unit: int
    section: int  # A section of the index holds one checkout's texts of one category.
    length: int
    in_title: int
    in_labels: int
    in_body: int
    weight: float = 1.0


class IndexSection(NamedTuple):
    category: Category
    texts: int
    words: int


class ScoredText(NamedTuple):
    unit: int
    section: int
    score: float
    words: int  # It has this many of the query's words.


def score_texts(
    clauses: Sequence[Clause],
    postings: Mapping[Probe, Sequence[Posting]],
    sections: Mapping[int, IndexSection],
    intent: Intent = "anything",
) -> list[ScoredText]:
    """The texts, best first. A text that has just one weak word of several is left out.

    Lengths are compared within a section, or short commits would sink every ADR.
    """
    total = sum(section.texts for section in sections.values())
    lengths = {
        key: (max(section.words / max(section.texts, 1), 1.0), _LONGEST[section.category])
        for key, section in sections.items()
    }
    asked = sum(not clause.is_bonus for clause in clauses)
    is_one_word = asked == 1
    commits = {key for key, section in sections.items() if section.category == "commit"}
    entries = {key for key, section in sections.items() if section.category == "entry"}
    tally: dict[_Key, tuple[float, float, int]] = {}
    # These texts are hits by one word alone. The value says whether that word is in a heading.
    alone: dict[_Key, bool] = {}
    for clause in clauses:
        count = len(postings[clause.probes[0]])
        is_common = count >= max(_FEWEST_TO_BE_COMMON, _COMMON_SHARE * total)
        is_everywhere = count >= max(_MANY, _EVERYWHERE_SHARE * total)
        is_telling = not (clause.is_bonus or clause.is_vague or is_everywhere)
        gains = _measure_gains(clause, postings, total, lengths, entries)
        for key, (gain, share, in_heading, is_itself) in gains.items():
            value, covered, words = tally.get(key, (0.0, 0.0, 0))
            if not clause.is_bonus:
                covered, words = covered + share, words + 1
            tally[key] = value + gain, covered, words
            # A subject is most of a commit's text, so a history has any common word in many.
            is_about_it = in_heading and not (is_common and count >= _MANY and key[1] in commits)
            if is_telling and (is_about_it or (not is_common and (is_itself or asked <= 2))):
                alone[key] = in_heading
    by_category = _WEIGHT_FOR["anything" if is_one_word else intent]
    weights = {key: by_category[section.category] for key, section in sections.items()}
    found = [
        ScoredText(*key, value * weights[key[1]] * covered**_BREADTH, words)
        for key, (value, covered, words) in tally.items()
        if words > 1 or (words and (is_one_word or key in alone))
    ]
    found.sort(key=lambda each: -each.score)
    if is_one_word or not found:
        return _order_by_category(found, weights)
    floor = FAR_BEHIND * found[0].score if found[0].words > 1 else 0.0
    return [s for s in found if s.words > 1 or s.score >= floor or alone[s.unit, s.section]]


def _measure_gains(
    clause: Clause,
    postings: Mapping[Probe, Sequence[Posting]],
    total: int,
    lengths: Mapping[int, tuple[float, int]],  # Each section has a usual and a longest.
    entries: Container[int],
) -> dict[_Key, tuple[float, float, bool, bool]]:
    """For each text that has the word: its score, how much of the query that covers, whether it
    is in a heading, and whether it is the word itself and no variant.

    A passing mention in a long text covers little. No word of an entry's title is vague.
    """
    best: dict[_Key, tuple[float, float, bool, bool]] = {}
    for probe in clause.probes:
        # A rare variant is no better than the word itself.
        count = max(len(postings[probe]), len(postings[clause.probes[0]]))
        in_full = math.log(1 + (max(total - count, 0) + 0.5) / (count + 0.5)) ** _RARITY_MATTERS
        in_full *= probe.weight
        in_passing = in_full * (_VAGUE if clause.is_vague else 1.0)
        is_itself = probe.weight == 1 or probe.how == "inflected" or not probe.term.isascii()
        for unit, section, length, in_title, in_labels, in_body, weight in postings[probe]:
            rarity = in_full if in_title and section in entries else in_passing
            usual, longest = lengths[section]
            scale = 1 - _LENGTH_MATTERS + _LENGTH_MATTERS * length / usual
            body = in_body * (_SATURATION + 1) / (in_body + _SATURATION * scale)
            heading = _TITLE if in_title else _LABEL if in_labels else 0.0
            gain = weight * rarity * (heading + body * (0.5 if heading else 1.0))
            needed = 1 + _SATURATION * (length if length < longest else longest) / _LONG
            strength = 1 if in_title else (heading + body) / needed
            share = rarity * strength if strength < 1 else rarity
            if (known := best.get(key := (unit, section))) is None:
                best[key] = gain, share, heading > 0, is_itself
            elif gain > known[0]:  # A synonym in the title takes nothing from the word itself.
                best[key] = gain, max(share, known[1]), heading > 0, is_itself
    return best


def _order_by_category(ranked: list[ScoredText], weights: Mapping[int, float]) -> list[ScoredText]:
    """One word cannot say which text is meant, so the best scores go to the first categories."""
    in_order = sorted(ranked, key=lambda each: -weights[each.section])
    return [
        ScoredText(each.unit, each.section, place.score, each.words)
        for each, place in zip(in_order, ranked, strict=True)
    ]


class Contender(NamedTuple):
    """A hit, as far as its final place depends on it."""

    ref: str
    score: float
    category: Category
    document: str  # The sections of one file share this.
    is_active: bool = True
    is_replaced: bool = False  # A replaced entry keeps its place, for its successors to take.


def order_contenders(contenders: Iterable[Contender]) -> list[str]:
    """The references, best first. Retired entries sink, and no file or category takes over."""

    def place(each: Contender) -> tuple[float, float, str]:
        weight = 1.0 if each.is_active or each.is_replaced else _RETIRED
        return -round(each.score * weight, 9), -_CATEGORY_WEIGHT[each.category], each.ref

    shown: Counter[str] = Counter()
    placed = []
    for each in sorted(contenders, key=place):
        if shown[each.document] < 2:
            discount = _SAME_CATEGORY ** shown[each.category] * _SAME_FILE ** shown[each.document]
            placed.append(each._replace(score=each.score * discount))
            # Entries are what the discount makes room for, so they do not bear it.
            shown.update(
                [each.document] if each.category == "entry" else [each.category, each.document]
            )
    return [each.ref for each in sorted(placed, key=place)]
