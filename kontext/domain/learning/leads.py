"""A lead: some words worth checking, with where they were said and which files they concern."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import Literal, NamedTuple

LeadSource = Literal["history", "sessions", "documents"]
SOURCES: tuple[LeadSource, ...] = ("history", "sessions", "documents")

MOST_PATHS = 5
LONGEST_QUOTE = 700
_REPEAT_WORTH = 0.8  # the factor for each further lead about the same file


class FoundLead(NamedTuple):
    """A lead as its checkout spells it. Scores of all sources share one scale, of about 0 to 10."""

    id: str
    score: float
    reason: str
    quote: str
    paths: Sequence[str]
    title: str = ""  # a commit's subject, or the heading above a rule
    date: str | None = None
    commits: Sequence[str] = ()
    passage: tuple[str, int, int] | None = None  # a document, with a first and a last line
    then: Sequence[tuple[str, str]] = ()  # the files that its commit changed: names now and then


def make_lead_id(source: LeadSource, key: str) -> str:
    """An id that depends only on `key`. Its last two digits are a checksum, to catch typos."""
    from hashlib import sha256

    stem = source[0] + sha256(key.encode(errors="replace")).hexdigest()[:9]
    return stem + _compute_checksum(stem)


def parse_lead_source(id: str) -> LeadSource | None:
    """None for a word that cannot be a lead's id."""
    if id[-2:] != _compute_checksum(id[:-2]) or not re.fullmatch(r"[a-z][0-9a-f]{11}", id):
        return None
    return next((source for source in SOURCES if source[0] == id[0]), None)


def is_closed(id: str, closed: Mapping[str, bool]) -> bool:
    """A conversation belongs to the whole workspace; other leads belong to one repository."""
    return closed.get(id, False) or (id in closed and parse_lead_source(id) == "sessions")


def mark_as_used(id: str) -> str:
    """What is stored beside a closed lead's id if it was captured, and so was not dismissed."""
    return f"used:{id}"


def is_dismissed(id: str, closed: Mapping[str, bool]) -> bool:
    return is_closed(id, closed) and mark_as_used(id) not in closed


def rank_leads(clues: Iterable[FoundLead]) -> Iterator[FoundLead]:
    """Order by score, lowering a lead for each earlier one about the same file."""
    heap = [(-clue.score, clue.id, 0, clue) for clue in {c.id: c for c in clues}.values()]
    heapify(heap)
    told: Counter[str] = Counter()
    while heap:
        _, id, counted, clue = heappop(heap)
        file = clue.paths[0] if clue.paths else id
        if counted < told[file]:
            heappush(heap, (-clue.score * _REPEAT_WORTH ** told[file], id, told[file], clue))
        else:
            told[file] += 1
            yield clue


def shorten_quote(quote: str) -> str:
    """Cut a long quote, at the end of a sentence if possible. No ellipsis is added."""
    if len(quote) <= LONGEST_QUOTE:
        return quote
    start = quote[:LONGEST_QUOTE]
    whole = re.match(r"(?s).{200,}[.!?](?=\s)|.{200,}(?=\s)", start)
    return whole[0].rstrip() if whole else start


def _compute_checksum(stem: str) -> str:
    return f"{zlib.crc32(stem.encode(errors='replace')) % 256:02x}"
