"""Any text as a query: the words that matter, how each may be found, and what it is after."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from kontext.domain.search.vocabulary import FILLER, VAGUE, list_joined_forms, list_synonyms
from kontext.domain.search.words import make_searchable, split_words

LONGEST_QUERY = 4000
_MOST_WORDS = 32
_PHRASE = 0.9
_VOWELS = "aeiouyаеиоуыэюя"

Intent = Literal["anything", "reason", "trouble"]
"""What a question is after, which says what kind of text is likely to answer it."""

_LONGEST_READ = 400
_REASON = re.compile(r"\W*+(?:why|how come)\b|.*\b(?:rationale|reason (?:for|behind|why))\b")
_ADVICE = re.compile(r"\W*+(?:how (?:do|can|should|to)|(?:can|should|may|must|do) (?:i|we))\b")
_TROUBLE = re.compile(
    r"\b(?:bugs?|crash\w*+|fail(?:s|ed|ing|ures?)?|errors?|wrong(?:ly)?|incorrect(?:ly)?|broken?"
    r"|breaks|hangs?|hanging|hung|stuck|leak\w*+|missing|lost|warnings?|regress\w++|flaky|fix\w*+"
    r"|traceback|segfault|panic\w*+|deadlock\w*+|corrupt\w*+|unexpected\w*+|ignored|twice"
    r"|(?:does|do|did|is|was|are|were|wo|ca)n['’]?t|not|no longer|was|were|did|had|gave)\b"
)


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


def split_query(query: str) -> list[str]:
    every = split_words(make_searchable(query[:LONGEST_QUERY], is_query=True))
    telling = [word for word in every if word not in FILLER] or every
    return list(dict.fromkeys(telling))[:_MOST_WORDS]


def may_name_something(query: str) -> bool:
    """Words alone name no entry and no commit: that takes a digit or a mark."""
    return not all(word.rstrip("?,").isalpha() for word in query[:LONGEST_QUERY].split())


def list_words_to_stem(words: Sequence[str]) -> list[str]:
    """Every word whose indexed form `build_clauses` needs."""
    joined = [one for pair in pairwise(words) for one in list_joined_forms(*pair)]
    return list(
        dict.fromkeys([*words, *joined, *(w for word in words for w in list_synonyms(word))])
    )


def build_clauses(words: Sequence[str], stems: Mapping[str, str]) -> list[Clause]:
    """`stems` has each of `list_words_to_stem(words)` as the index would hold it."""
    found = {stems[word]: _build_clause(word, words, stems) for word in words if word in stems}
    together = [Probe(f"{first} {second}", "phrase", _PHRASE) for first, second in pairwise(words)]
    return [*found.values(), *(Clause([probe], is_bonus=True) for probe in together)]


def _build_clause(word: str, words: Sequence[str], stems: Mapping[str, str]) -> Clause:
    stem = stems[word]
    probes = [Probe(stem, "exact", 1.0)]
    joined = (one for pair in pairwise(words) if word in pair for one in list_joined_forms(*pair))
    probes += [Probe(stems[both], "exact", 1.0) for both in joined if both in stems]
    probes += [
        Probe(stems[other], "exact", 0.55) for other in list_synonyms(word) if other in stems
    ]
    if stem.isalpha() and (len(stem) >= 4 or not stem.isascii()):
        probes.append(Probe(stem, "prefix", 0.55))
    if stem.isalpha() and len(stem) >= 3:
        probes.append(Probe(_cut_ending(stem), "inflected", 0.6))
    return Clause(probes, is_vague=word in VAGUE)


def _cut_ending(stem: str) -> str:
    start = stem[: min(len(stem) - 2, 6)] if len(stem) > 5 else stem[:4]
    return start[:3] + start[3:].rstrip(_VOWELS)


def classify_intent(query: str) -> Intent:
    """It goes by English cues. "How do I handle errors?" asks for advice, and is no trouble."""
    text = query[:_LONGEST_READ].lower()
    if _REASON.match(text):
        return "reason"
    return "trouble" if _TROUBLE.search(text) and not _ADVICE.match(text) else "anything"
