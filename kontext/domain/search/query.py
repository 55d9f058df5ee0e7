"""Any text as a query: the words that matter, and the ways that each may be found."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from kontext.domain.search.vocabulary import FILLER, VAGUE, alternatives, one_word_for
from kontext.domain.search.words import searchable, words_of

LONGEST_QUERY = 4000
_MOST_WORDS = 32
_PHRASE = 0.9
_VOWELS = "aeiouyаеиоуыэюя"


class Probe(NamedTuple):
    """One look-up in the index. `inflected` is a prefix, in texts that are not English."""

    term: str
    how: Literal["exact", "prefix", "inflected", "phrase"]
    weight: float


class Clause(NamedTuple):
    """One word of the query; a text scores by the best of its probes."""

    probes: Sequence[Probe]
    is_bonus: bool = False  # It rewards words that stand together, and finds nothing by itself.
    is_vague: bool = False  # A word such as "use" says little, even where it is rare.


def query_words(query: str) -> list[str]:
    every = words_of(searchable(query[:LONGEST_QUERY], is_query=True))
    telling = [word for word in every if word not in FILLER] or every
    return list(dict.fromkeys(telling))[:_MOST_WORDS]


def may_name_something(query: str) -> bool:
    """Words alone name no entry and no commit: that takes a digit or a mark."""
    return not all(word.rstrip("?,").isalpha() for word in query[:LONGEST_QUERY].split())


def spellings(words: Sequence[str]) -> list[str]:
    """Every word whose indexed form `clauses` needs."""
    joined = [one for pair in pairwise(words) for one in one_word_for(*pair)]
    return list(
        dict.fromkeys([*words, *joined, *(w for word in words for w in alternatives(word))])
    )


def clauses(words: Sequence[str], stems: Mapping[str, str]) -> list[Clause]:
    """`stems` has each of `spellings(words)` as the index would hold it."""
    found = {stems[word]: _clause(word, words, stems) for word in words if word in stems}
    together = [Probe(f"{first} {second}", "phrase", _PHRASE) for first, second in pairwise(words)]
    return [*found.values(), *(Clause([probe], is_bonus=True) for probe in together)]


def _clause(word: str, words: Sequence[str], stems: Mapping[str, str]) -> Clause:
    stem = stems[word]
    probes = [Probe(stem, "exact", 1.0)]
    joined = (one for pair in pairwise(words) if word in pair for one in one_word_for(*pair))
    probes += [Probe(stems[both], "exact", 1.0) for both in joined if both in stems]
    probes += [Probe(stems[other], "exact", 0.55) for other in alternatives(word) if other in stems]
    if stem.isalpha() and (len(stem) >= 4 or not stem.isascii()):
        probes.append(Probe(stem, "prefix", 0.55))
    if stem.isalpha() and len(stem) >= 3:
        probes.append(Probe(_without_ending(stem), "inflected", 0.6))
    return Clause(probes, is_vague=word in VAGUE)


def _without_ending(stem: str) -> str:
    start = stem[: min(len(stem) - 2, 6)] if len(stem) > 5 else stem[:4]
    return start[:3] + start[3:].rstrip(_VOWELS)
