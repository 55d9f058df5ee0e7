"""How much a file's path and text resemble each entry's: the cosine of their weighted terms."""

import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from kontext.domain.links.evidence import Clue, Clues
from kontext.domain.links.source import written_start
from kontext.domain.links.terms import terms
from kontext.domain.routing.paths import folder_above, name_of, stem_of

_HEADING_BOOST = 10  # a title or a file's name says more than the text below it
_TERMS_OF_AN_ENTRY = 400
_TERMS_OF_A_FILE = 600
_ENTRIES_OF_A_TERM = 30  # so that a query reads little more in a large store
_LEAST_SHARED = 3  # fewer terms in common are chance
_CANDIDATES = 20
_SHOWN_TERMS = 3
_UNIT = 10_000  # the length of an entry's vector, so that its weights can be whole numbers


class TermRow(NamedTuple):
    """How many entries use a term, and its weight in those for which it matters."""

    entries: int
    weights: tuple[tuple[str, int], ...]


def entry_terms(title: str, body: str) -> Mapping[str, int]:
    return dict(_boosted(terms(body), terms(title)))


def file_terms(path: str, text: str) -> Mapping[str, int]:
    """A file's commonest terms. They are the keys of the rows that `word_clues` needs."""
    heading = terms(f"{stem_of(path)} {name_of(folder_above(path))}")
    return dict(_boosted(terms(written_start(text)), heading).most_common(_TERMS_OF_A_FILE))


def term_table(entries: Mapping[str, Mapping[str, int]]) -> Mapping[str, TermRow]:
    """The inverted table, from each active entry's `entry_terms` under its ref."""
    users = Counter(chain.from_iterable(entries.values()))
    rarity = {term: _rarity(n, len(entries)) for term, n in users.items()}
    # A term that one entry uses in passing needs no row: it is about as rare as an unknown one.
    rows: dict[str, list[tuple[str, int]]] = {term: [] for term, n in users.items() if n > 1}
    for entry, counts in sorted(entries.items()):
        weighted = [(_stress(times) * rarity[term], term) for term, times in counts.items()]
        if len(weighted) > _TERMS_OF_AN_ENTRY:
            weighted = sorted(weighted, reverse=True)[:_TERMS_OF_AN_ENTRY]
        scale = _UNIT / (math.hypot(*(weight for weight, _ in weighted)) or 1)
        for weight, term in weighted:
            rows.setdefault(term, []).append((entry, round(weight * scale)))
    return {term: TermRow(users[term], _strongest(row)) for term, row in rows.items()}


def word_clues(counts: Mapping[str, int], rows: Mapping[str, TermRow], entry_count: int) -> Clues:
    """Compare `file_terms` with the table's rows for them. `entry_count` entries made the table."""
    shared: dict[str, list[tuple[float, str]]] = {}
    weights = []
    for term, times in counts.items():
        row = rows.get(term, TermRow(1, ()))
        # Unknown terms lengthen the file's vector, which keeps a stranger far from every entry.
        weights.append(weight := _stress(times) * _rarity(row.entries, entry_count))
        for entry, in_entry in row.weights:
            shared.setdefault(entry, []).append((weight * in_entry, term))
    # A handful of entries cannot show which words are common, so their likeness counts less.
    length = _UNIT * (math.hypot(*weights) or 1) * (1 + 1 / max(entry_count, 1))
    cosines = Counter(
        {
            entry: sum(product for product, _ in products) / length
            for entry, products in sorted(shared.items())
            if len(products) >= _LEAST_SHARED
        }
    )
    closest = cosines.most_common(_CANDIDATES)
    return {entry: Clue(cosine, _detail(shared[entry])) for entry, cosine in closest}


def _boosted(counts: Counter[str], heading: Counter[str]) -> Counter[str]:
    return Counter({**counts, **{term: (counts[term] + 1) * _HEADING_BOOST for term in heading}})


def _strongest(row: list[tuple[str, int]]) -> tuple[tuple[str, int], ...]:
    return tuple(sorted(row, key=itemgetter(1), reverse=True)[:_ENTRIES_OF_A_TERM])


@lru_cache
def _stress(times: int) -> float:
    return 1 + math.log(times)


@lru_cache
def _rarity(users: int, entry_count: int) -> float:
    return math.log((max(entry_count, users) + 1) / users)


def _detail(products: list[tuple[float, str]]) -> str:
    return "shares the words " + ", ".join(
        term for _, term in sorted(products, reverse=True)[:_SHOWN_TERMS]
    )
