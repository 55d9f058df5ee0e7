"""Which clause of a record concerns a file."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from kontext.domain.links.signals.mentions import list_defined_symbols
from kontext.domain.records.names import get_record_stem, parse_record_number

StoredClause = tuple[str, str, Sequence[str]]
"""A `records.clauses.Clause` as the cache gives it back, so that a warm hook needs no parser."""

_CITED, _FILE, _SYMBOL, _FOLDER = 4, 3, 2, 1
_ROOM_FOR_TWO = 320


def choose_clause(record: str, clauses: Sequence[StoredClause], path: str, text: str) -> str:
    """The text of the clause that is closest to a file. Empty if none stands out."""
    defined, number = set(list_defined_symbols(text)), parse_record_number(get_record_stem(record))
    citation = rf"[A-Za-z][-_ ]?0*{number}[ ,:/(]{{1,2}}(?:D-?|§ ?|[Dd]ecision )(\d+)"
    cited = set(re.findall(citation, text)) if number is not None else set()

    def weigh(name: str) -> tuple[int, int]:
        if f"/{path}".endswith(f"/{name}"):
            return _FILE, 0
        if name.rpartition(".")[2] in defined:
            return _SYMBOL, 0
        is_inside = "/" in name and f"/{name.rstrip('/')}/" in f"/{path}"
        is_matched = "*" in name and fnmatchcase(path, name.replace("**/", "*"))
        return (_FOLDER, len(name)) if is_inside or is_matched else (0, 0)

    weights = [
        (_CITED, 0) if own in cited else max(map(weigh, names), default=(0, 0))
        for _, own, names in clauses
    ]
    best = max(weights, default=(0, 0))
    closest = [clause[0] for clause, weight in zip(clauses, weights, strict=True) if weight == best]
    # A file that most of a record is about needs its summary, and not an arbitrary part.
    fits = len(closest) == 1 or (len(closest) == 2 and len("".join(closest)) < _ROOM_FOR_TWO)
    return " ".join(closest) if best[0] and fits else ""
