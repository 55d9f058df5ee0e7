"""The file's path and text resemble the entry's, by the cosine of their weighted terms.

A term is a word as search would index it. The table has a row for each term: how many entries use
it, and its weight in those for which it matters.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING

from kontext.domain.links.citations import LinkableEntries
from kontext.domain.links.scores import Score, Scores
from kontext.domain.links.signals.protocol import (
    FileFacts,
    Lookup,
    Rows,
    Signal,
    Table,
)
from kontext.domain.links.source_files import take_written_start
from kontext.domain.records.entry import Entry
from kontext.domain.routing.paths import basename, dirname, strip_extension

if TYPE_CHECKING:
    from kontext.domain.search.words import Stemmer

_TITLE_BOOST, _NAME_BOOST = 10, 4  # A title or a file's name says more than the text below it.
_COUNT_POWER = 0.45  # A logarithm would let the long tail of a long record drown its subject.
_TERMS_OF_AN_ENTRY = 400
_TERMS_OF_A_FILE = 600
_ENTRIES_OF_A_TERM = 30  # With this limit, a query reads little more in a large store.
_LEAST_SHARED = 3  # Fewer terms in common are chance.
_FIRM = 0.13  # Below this cosine, the texts share little more than the project's vocabulary.
_CANDIDATES = 20
_SHOWN_TERMS = 3
_UNIT = 10_000  # An entry's vector has this length, so that its weights can be whole numbers.
_SHORTEST_WORD, _LONGEST_IDENTIFIER = 3, 60
_FIRST_UNSPACED = "\u0e00"  # The scripts from here on come in pairs of characters, not in words.
_IDENTIFIERS_REMEMBERED = 16_384

# Keywords are rare in records and everywhere in code, so they would pass for distinctive.
_KEYWORDS = """
    adr assert async await bool catch class const def dict elif else err error except expect export
    false func function impl import int interface len let list mut nil none null private pub
    public raise require return self static str string struct throw true try type undefined value
    var void
    """
# Search can afford to keep these. As the reason for a link, they would say nothing.
_CONNECTIVES = """
    above again against already another below between both cannot during either enough even first
    however itself last later least less most neither next nor often otherwise over per rather
    second since such therefore three through thus under unless until upon via within yet
    """

_Terms = dict[str, tuple[int, str]]
"""How much a text uses each term, and the spelling by which a reader would know the term."""


def count_terms(heading: str, boost: int, text: str, stem: Stemmer) -> _Terms:
    counts: dict[str, int] = {}
    spellings: dict[str, str] = {}
    for identifier, times in Counter(re.findall(r"\w+", f"{text} {heading}")).items():
        for word, spelling in _list_words(identifier):
            counts[word] = counts.get(word, 0) + times
            spellings.setdefault(word, spelling)
    stems = stem(counts)
    terms: _Terms = {}
    for word, term in stems.items():
        times, spelling = terms.get(term, (0, spellings[word]))
        terms[term] = times + counts[word], min(spelling, spellings[word], key=len)
    in_heading = (word for each in re.findall(r"\w+", heading) for word, _ in _list_words(each))
    for term in {stems[word] for word in in_heading if word in stems}:
        terms[term] = terms[term][0] * boost, terms[term][1]
    return terms


@lru_cache(_IDENTIFIERS_REMEMBERED)  # The texts of one repository share most of their words.
def _list_words(identifier: str) -> Sequence[tuple[str, str]]:
    """Search's words for it that could say something, each with the spelling to show."""
    # A hook needs the tokenizer only in a checkout that has entries without `paths`.
    from kontext.domain.search.words import make_searchable, split_words

    identifier = identifier.lstrip("0123456789_")
    if identifier.isascii() and len(identifier) > _LONGEST_IDENTIFIER:
        return ()
    words = split_words(make_searchable(identifier, is_query=True))
    spellings = words.copy()
    # The last word is the whole identifier, which search has folded and joined.
    if words and max(identifier) < _FIRST_UNSPACED:
        spellings[-1] = identifier if len(words) > 1 else identifier.lower()
    return [
        (word, spelling)
        for word, spelling in zip(words, spellings, strict=True)
        if (len(word) >= _SHORTEST_WORD or (len(word) > 1 and word >= _FIRST_UNSPACED))
        and word not in _list_empty_words()
        and not word[0].isdigit()
    ]


@cache
def _list_empty_words() -> frozenset[str]:
    from kontext.domain.search.vocabulary import FILLER, VAGUE

    return FILLER.union(VAGUE, _KEYWORDS.split(), _CONNECTIVES.split())


def _read_entry(entry: Entry, body: str, stem: Stemmer) -> Mapping[str, int]:
    terms = count_terms(f"{entry.title} {entry.id}", _TITLE_BOOST, body, stem)
    return {term: times for term, (times, _) in terms.items()}


def _read_file(file: FileFacts, stem: Stemmer) -> _Terms:
    heading = f"{strip_extension(file.path)} {basename(dirname(file.path))}"
    terms = count_terms(heading, _NAME_BOOST, take_written_start(file.text), stem)
    return dict(sorted(terms.items(), key=lambda each: -each[1][0])[:_TERMS_OF_A_FILE])


def _build_table(entries: Mapping[str, Mapping[str, int]], _files: Sequence[str]) -> Rows:
    users = Counter(chain.from_iterable(entries.values()))
    rarity = {term: _weigh_rarity(n, len(entries)) for term, n in users.items()}
    # A term that one entry uses in passing needs no row: it is about as rare as an unknown one.
    rows: dict[str, list[tuple[str, int]]] = {term: [] for term, n in users.items() if n > 1}
    for entry, counts in sorted(entries.items()):
        weighted = [(_weigh_count(times) * rarity[term], term) for term, times in counts.items()]
        if len(weighted) > _TERMS_OF_AN_ENTRY:
            weighted = sorted(weighted, reverse=True)[:_TERMS_OF_AN_ENTRY]
        scale = _UNIT / (math.hypot(*(weight for weight, _ in weighted)) or 1)
        for weight, term in weighted:
            rows.setdefault(term, []).append((entry, round(weight * scale)))
    return {
        term: (users[term], sorted(row, key=itemgetter(1), reverse=True)[:_ENTRIES_OF_A_TERM])
        for term, row in rows.items()
    }


def _score_file(_file: FileFacts, _entries: LinkableEntries, lookup: Lookup) -> Scores:
    shared: dict[str, list[tuple[float, str]]] = {}
    weights = []
    for term, (times, spelling) in lookup.asked.items():
        users, in_entries = lookup.rows.get(term, (1, ()))
        # Unknown terms lengthen the file's vector, which keeps a stranger far from every entry.
        weights.append(weight := _weigh_count(times) * _weigh_rarity(users, lookup.entry_count))
        for entry, in_entry in in_entries:
            shared.setdefault(entry, []).append((weight * in_entry, spelling))
    # A handful of entries cannot show which words are common, so their likeness counts less.
    length = _UNIT * (math.hypot(*weights) or 1) * (1 + 1 / max(lookup.entry_count, 1))
    cosines = Counter(
        {
            entry: sum(product for product, _ in products) / length
            for entry, products in sorted(shared.items())
            if len(products) >= _LEAST_SHARED
        }
    )
    closest = cosines.most_common(_CANDIDATES)
    return {
        entry: Score(cosine, _describe_shared(shared[entry]), cosine >= _FIRM)
        for entry, cosine in closest
    }


@lru_cache
def _weigh_count(times: int) -> float:
    return math.pow(times, _COUNT_POWER)


@lru_cache
def _weigh_rarity(users: int, entry_count: int) -> float:
    return math.log((max(entry_count, users) + 1) / users)


def _describe_shared(products: list[tuple[float, str]]) -> str:
    heaviest = sorted(products, reverse=True)[:_SHOWN_TERMS]
    return "shares the words " + ", ".join(spelling for _, spelling in heaviest)


SIGNAL = Signal(
    "words",
    score_file=_score_file,
    table=Table(
        covers=lambda entry: not entry.paths,
        read_entry=_read_entry,
        build=_build_table,
        ask=_read_file,
        seconds_per_entry=0.003,
    ),
    half_a_case=0.1,  # Unrelated code seldom reaches this cosine.
    interrupts_if_ahead=True,
)
