"""What a model of English is asked, and how its answer is joined with that of the words."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.history.messages import read_plain_subject
from kontext.domain.search.ranking import ScoredText
from kontext.domain.search.units import SearchUnit
from kontext.domain.search.words import has_identifier, split_words

_LONGEST_PASSAGE = {"doc": 600, "commit": 400}
_LONGEST_OF_AN_ENTRY = 1200
_NOT_PROSE = re.compile(r"https?://\S++|[^\w\s]{3,}+|[`*#|]")
_TRACKING = re.compile(
    r"^\w++(?:\([^()]*+\))?: |\(?(?:\b(?:resolves|fix(?:es)?|closes|PR) )?[#!]\d++[):]?", re.I
)
_ONLY_IN_ENGLISH = frozenset("the why how what which where when does should with".split())  # noqa: SIM905
_ALIKE = 0.3  # Below this cosine, the model finds texts that have nothing to do with the query.
_WORDS_OF_A_PART, _OVERLAP, _MOST_PARTS = 80, 10, 30
_BEST_PART = 0.6  # The best part gives this share of a text's closeness, and its opening the rest.
_OF_A_COMMIT = 0.9  # A short subject comes near to a question more easily than a page does.
_SHARPNESS = 6  # A cosine that is higher by 0.1 nearly doubles a score.
_CLEAR_LEAD = 1.1
_MOST_EMBEDDED_IN_A_SEARCH = 30
_WITHOUT_WORDS = 0.05  # Every text starts from this, where the best match by words has 1.
# For a prompt. An entry that shares no word with it is told from a cosine of about 0.43.
_PROMPT_WITHOUT_WORDS, _NEEDED_LEAD, _BACKGROUND_PLACE = 0.08, 0.05, 5


class NearText(NamedTuple):
    unit: int
    section: int
    similarity: float


def make_opening_passage(unit: SearchUnit) -> str:
    """The start of a text, which says what it is about."""
    longest = _LONGEST_PASSAGE.get(unit.kind, _LONGEST_OF_AN_ENTRY)
    heading = f"{unit.title}. {unit.labels}"
    if unit.kind == "commit":  # Its numbers and its branch would drown a short subject.
        heading = f"{_TRACKING.sub('', read_plain_subject(unit.title)).strip()}."
    whole = f"{heading} {unit.prose[: 2 * longest]}"
    return " ".join(_NOT_PROSE.sub(" ", whole).split())[:longest]


def split_into_passages(unit: SearchUnit) -> list[str]:
    """A text's start and, for a longer text, each of its parts under its title."""
    if len(unit.prose) <= _LONGEST_PASSAGE.get(unit.kind, _LONGEST_OF_AN_ENTRY):
        return [make_opening_passage(unit)]
    words = _NOT_PROSE.sub(" ", unit.prose[: _MOST_PARTS * _LONGEST_OF_AN_ENTRY]).split()
    starts = range(0, len(words) - _OVERLAP, _WORDS_OF_A_PART - _OVERLAP)[:_MOST_PARTS]
    parts = (" ".join([f"{unit.title}.", *words[at : at + _WORDS_OF_A_PART]]) for at in starts)
    return [make_opening_passage(unit), *(part[:_LONGEST_OF_AN_ENTRY] for part in parts)]


def weigh_closeness(opening: float, best: float) -> float:
    """Joins a text's cosines. The best counts only in part, as one of many is near by chance."""
    return opening + _BEST_PART * (best - opening)


def is_plain_language(query: str) -> bool:
    """Whether the query has no identifier and no foreign letter. For those, words do better."""
    return not has_identifier(query) and all(c.isascii() or not c.isalpha() for c in query)


def is_english_query(query: str, knows: Callable[[str], bool]) -> bool:
    """`knows` says whether a word is in an English vocabulary. Short ones are in any."""
    words = split_words(query)
    longer = [word for word in words if len(word) > 4] or words
    return not _ONLY_IN_ENGLISH.isdisjoint(words) or 2 * sum(map(knows, longer)) > len(longer)


def choose_passages_to_embed(
    first: Sequence[ScoredText], units: Mapping[int, SearchUnit]
) -> dict[int, str]:
    """Commits and notes are too many to embed, so only those that the words put `first` are."""
    leading = (each.unit for each in first[:_MOST_EMBEDDED_IN_A_SEARCH] if each.unit in units)
    return {
        id: make_opening_passage(units[id])
        for id in leading
        if units[id].kind in ("commit", "inbox")
    }


def list_near(
    units: Iterable[int], sections: Mapping[int, int], measured: Iterable[NearText]
) -> list[NearText]:
    """A match by words that the model has not measured stays in the running, with no closeness."""
    known = {each.unit: each for each in measured}
    return [known.get(id) or NearText(id, sections[id], 0.0) for id in units]


def fuse_rankings(
    by_words: Sequence[ScoredText],
    near: Iterable[NearText],
    units: Mapping[int, SearchUnit],
    words: int,
) -> list[ScoredText]:
    """The texts that are `near`, best first. `words` is how many the query has.

    Closeness multiplies a score, since places alone would forget how clear a lead was. A best match
    that has every word stays first.
    """
    matched, found = {each.unit: each for each in by_words}, []
    for unit, section, similarity in near:
        if (match := matched.get(unit)) or similarity >= _ALIKE:
            share = match.score / by_words[0].score if match and match.score else 0.0
            trust = units[unit].weight ** 0.5 * (
                _OF_A_COMMIT if units[unit].kind == "commit" else 1
            )
            score = (share + _WITHOUT_WORDS) * math.exp(_SHARPNESS * trust * similarity)
            found.append(ScoredText(unit, section, score, match.words if match else 0))
    found.sort(key=lambda each: (-each.score, each.unit))
    if found and by_words and (best := by_words[0]).words >= words:
        others = [each for each in found if each.unit != best.unit]
        return [best._replace(score=found[0].score * _CLEAR_LEAD), *others]
    return found


def fuse_prompt_scores(
    by_words: Mapping[str, float], closeness: Mapping[str, float]
) -> dict[str, float]:
    """Nobody asked, so an entry must stand out from the others, which may all be on one theme."""
    nearest = sorted(closeness.values(), reverse=True)
    usual = max([_ALIKE, *nearest[_BACKGROUND_PLACE - 1 :]]) + _NEEDED_LEAD
    return {
        file: (by_words.get(file, 0) + _PROMPT_WITHOUT_WORDS) * math.exp(_SHARPNESS * (it - usual))
        for file, it in closeness.items()
    }
