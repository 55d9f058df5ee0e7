"""Which entries are on a prompt's subject, and when a prompt has none.

A prompt and an entry are compared by the cosine of their weighted terms. Unlike a search, which
owes its best hits to whoever asked, this stays silent unless an entry is close. The table has a row
for each term: how many entries use it, and its weight in those for which it matters.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from kontext.domain.search.vocabulary import CHORES, FILLER, VAGUE
from kontext.domain.search.words import Stemmer, make_searchable, split_words

if TYPE_CHECKING:
    from kontext.domain.records.entry import Entry

T = TypeVar("T")

CITED = 2.0
"""The score of an entry that a prompt cites. Likeness alone cannot pass it."""

_MOST_TOLD = 3
_LEAST_SCORE = 0.13
_LEAST_SHARE_OF_THE_BEST = 0.75
_LONGEST_PROMPT, _LONGEST_BODY, _LONGEST_WORD = 4000, 40_000, 60
_TERMS_OF_AN_ENTRY, _ENTRIES_OF_A_TERM = 150, 100
_CHORE_SHARE = 0.6  # A sentence with this share of chore words is a chore.
_CHORE_WEIGHT = 0.4
_OPENING_TERMS, _OPENING_WEIGHT = 6, 1.5  # A request names its subject first.
_TITLE_WEIGHT = 1.5
_AMPLE_TERMS = 10  # With fewer, a high cosine is more often chance.
_LEAST_SHARED, _LEAST_OF_A_TITLE = 3, 0.3
_UNIT = 10_000  # Weights are stored as whole numbers.
_ADDRESS = r"(?<!\S)\S{0,300}?(?:://|/[\w-]++\.\w)\S*+"  # A file is answered for itself.
_SENTENCE_END = r"[.!?;]++(?:\s|$)|[。！？]|\n\s*\n|\n(?=\s*+[-*] )"


class Query(NamedTuple):
    """What a text is about."""

    text: str
    weights: Mapping[str, float]  # by term
    chores: frozenset[str] = frozenset()  # the terms that any repository's routine work would use


def _list_words(text: str) -> list[str]:
    return [word for piece in text.split() for word in _list_telling_words(piece)]


@lru_cache(32_768)  # The entries of one repository share most of their words.
def _list_telling_words(piece: str) -> list[str]:
    return [
        word
        for word in split_words(make_searchable(piece[:_LONGEST_PROMPT], is_query=True))
        if 1 < len(word) <= _LONGEST_WORD
        and not (word.isdigit() or word in FILLER or word in VAGUE)
    ]


def read_prompt(prompt: str, stem: Stemmer) -> Query | None:
    """None for a chore. Chores are dropped sentence by sentence, since work often ends in one."""
    sentences = re.split(_SENTENCE_END, re.sub(_ADDRESS, " ", prompt[:_LONGEST_PROMPT]))
    worded = list(filter(None, map(_list_words, sentences)))
    if not worded:
        return None
    stems = stem({*chain.from_iterable(worded), *CHORES})
    chores = frozenset(stems[word] for word in CHORES)
    stemmed = ([stems[word] for word in words if word in stems] for words in worded)
    terms = [
        term
        for sentence in stemmed
        if sum(term in chores for term in sentence) < _CHORE_SHARE * len(sentence)
        for term in sentence
    ]
    weights = {
        term: _weigh_count(times)
        * (_CHORE_WEIGHT if term in chores else 1)
        * (_OPENING_WEIGHT if term in terms[:_OPENING_TERMS] else 1)
        for term, times in Counter(terms).items()
    }
    return Query(prompt[:_LONGEST_PROMPT], weights, chores) if weights else None


def count_terms(text: str, stem: Stemmer) -> Counter[str]:
    words: Counter[str] = Counter(_list_words(text))
    terms: Counter[str] = Counter()
    for word, term in stem(words).items():
        terms[term] += words[word]
    return terms


def read_description(text: str, stem: Stemmer, most: int) -> Query:
    """The query for a long text, by its most frequent terms."""
    common = count_terms(text, stem).most_common(most)
    return Query(text, {term: _weigh_count(times) for term, times in common})


def read_entry_terms(entry: Entry, body: str, stem: Stemmer) -> tuple[list[str], dict[str, int]]:
    """The terms of its title, and how often it uses each term."""
    text = " ".join([entry.id, entry.summary, *entry.tags, body[:_LONGEST_BODY]])
    return sorted(count_terms(entry.title, stem)), count_terms(text, stem)


def build_subject_rows(entries: Mapping[str, Any], _files: Sequence[str] = ()) -> dict[str, Any]:
    """Each row lists entries with the term's weight in them, and its share of their titles."""
    users = Counter(chain.from_iterable({*title, *body} for title, body in entries.values()))
    rarity = {term: _weigh_rarity(count, len(entries)) for term, count in users.items()}
    rows: dict[str, list[tuple[str, int, int]]] = {t: [] for t, n in users.items() if n > 1}
    for file, (title, body) in sorted(entries.items()):
        counts = {term: _weigh_count(times) for term, times in body.items()}
        counts |= {term: counts.get(term, 1) + _TITLE_WEIGHT for term in title}
        # The query weighs rarity in full. Doing so here too would favour an entry's odd words.
        weighted = sorted(((n * rarity[t] ** 0.5, t) for t, n in counts.items()), reverse=True)
        del weighted[_TERMS_OF_AN_ENTRY:]
        length = math.hypot(*(weight for weight, _ in weighted))
        whole_title = sum(rarity[term] for term in title)
        for weight, term in weighted:
            share = rarity[term] / whole_title if term in title else 0
            row = file, round(weight / length * _UNIT), math.ceil(share * _UNIT)
            rows.setdefault(term, []).append(row)
    return {
        term: (users[term], sorted(row, key=itemgetter(1), reverse=True)[:_ENTRIES_OF_A_TERM])
        for term, row in rows.items()
    }


class Likeness(NamedTuple):
    cosine: float = 0
    title: float = 0  # the share of the entry's title that the query has
    shared: int = 0  # the terms in common, without chores

    @property
    def closeness(self) -> float:
        return self.cosine * (1 + self.title)

    @property
    def is_chance(self) -> bool:
        """The more of a title a query has, the fewer terms it needs."""
        needed = 1 if self.title >= 1 else 2 if self.title >= _LEAST_OF_A_TITLE else _LEAST_SHARED
        return self.shared < needed


def compare_entries(query: Query, rows: Mapping[str, Any], count: int) -> dict[str, Likeness]:
    """By file. `rows` are the query's, from a table of `count` entries."""
    found = {term: rows.get(term, (1, ())) for term in query.weights}
    # Unknown terms lengthen the query's vector, which keeps another subject far from every entry.
    weights = {t: query.weights[t] * _weigh_rarity(users, count) for t, (users, _) in found.items()}
    length = math.hypot(*weights.values()) * _UNIT
    sums: dict[str, tuple[float, int, int]] = {}
    for term, (_, row) in found.items():
        weight, is_telling = weights[term] / length, term not in query.chores
        for file, in_entry, in_title in row:
            cosine, title, shared = sums.get(file, (0, 0, 0))
            sums[file] = cosine + weight * in_entry, title + in_title, shared + is_telling
    return {file: Likeness(cosine, title / _UNIT, n) for file, (cosine, title, n) in sums.items()}


def score_by_words(query: Query, rows: Mapping[str, Any], count: int) -> dict[str, float]:
    """By file. Most of these are too weak to be told."""
    # Neither a handful of entries nor a handful of words can show what is common.
    trust = count / (count + 2) * math.sqrt(min(1, len(query.weights) / _AMPLE_TERMS))
    compared = compare_entries(query, rows, count).items()
    return {file: trust * each.closeness for file, each in compared if not each.is_chance}


def select_close_entries(scores: Mapping[str, float]) -> dict[str, float]:
    """The entries that are close enough to be told unasked."""
    return {file: min(score, CITED) for file, score in scores.items() if score >= _LEAST_SCORE}


def choose_closest(scored: Iterable[tuple[float, T]]) -> list[T]:
    """The best of all sources together, without those that are far behind the first."""
    best = sorted(scored, key=itemgetter(0), reverse=True)[:_MOST_TOLD]
    return [each for score, each in best if score >= _LEAST_SHARE_OF_THE_BEST * best[0][0]]


@lru_cache
def _weigh_count(times: int) -> float:
    return 1 + math.log(times)


def _weigh_rarity(users: int, count: int) -> float:
    return math.log((max(count, users) + 1) / users)
