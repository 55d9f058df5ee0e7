"""Asking the full-text index."""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from kontext.adapters.errors import MachineError
from kontext.adapters.sqlite.cache import decoding
from kontext.adapters.sqlite.search_sections import Feed, Sections, Synced
from kontext.domain.refusals import Refusal
from kontext.domain.search.intent import Intent
from kontext.domain.search.query import Clause, Probe
from kontext.domain.search.ranking import Posting, Scored, score
from kontext.domain.search.units import Unit

_COUNTS = "sum(col = 'title') AS t, sum(col = 'labels') AS l, sum(col = 'body') AS b"
_LOOKUPS = {
    "exact": f"SELECT doc, {_COUNTS} FROM mentions WHERE term = :term GROUP BY doc",
    # It starts after the term itself, which is often the commonest in its range.
    "prefix": f"""SELECT doc, {_COUNTS} FROM mentions
        WHERE term >= :term || '0' AND term <= :last GROUP BY doc""",
    "inflected": """SELECT doc, 0 AS t, sum(col = 'title') AS l, count(*) AS b
        FROM foreign_mentions WHERE term >= :term AND term <= :last GROUP BY doc""",
    "phrase": """SELECT rowid AS doc, 0 AS t, 1 AS l, 0 AS b
        FROM words WHERE words MATCH '"' || :term || '"'""",
}


class Indexed(NamedTuple):
    feed: int  # its position among the feeds
    name: str  # of its source
    unit: Unit


class Index:
    """Some feeds' sections, brought up to date. It lasts as long as one use of the cache."""

    def __init__(
        self,
        db: sqlite3.Connection,
        feeds: Sequence[Feed],
        progress: Callable[[str, int, int], None],
    ) -> None:
        self._db = db
        self.synced: dict[int, Synced] = {}  # by the feed's position
        self.failures: list[Refusal] = []  # of the feeds that could not be read
        sections = Sections(db, progress)
        for position, feed in enumerate(feeds):
            try:
                self.synced[position] = sections.sync(feed)
            except MachineError as error:
                self.failures.append(error.refusal)
        self._positions = {section.id: position for position, section in self.synced.items()}

    def ranked(
        self, clauses: Sequence[Clause], kinds: Collection[str], intent: Intent
    ) -> list[Scored]:
        among = {"sections": json.dumps([*self._positions]), "kinds": json.dumps([*kinds])}
        probes = {probe for clause in clauses for probe in clause.probes}
        self._db.execute("BEGIN")  # or each look-up would lock the file anew
        try:
            postings = {probe: self._read_postings(probe, among) for probe in probes}
        finally:
            self._db.rollback()
        sizes = {each.id: each.size for each in self.synced.values()}
        return score(clauses, postings, sizes, intent)

    def units(self, wanted: Mapping[int, int]) -> dict[int, Indexed]:
        """`wanted` has the section of each unit."""
        rows = self._db.execute(
            """SELECT units.id, name, unit FROM json_each(?) AS asked
               CROSS JOIN units ON units.id = asked.value CROSS JOIN texts ON texts.id = units.id
               CROSS JOIN sources ON sources.id = source""",
            (json.dumps([*wanted]),),
        )
        with decoding():
            return {
                id: Indexed(self._positions[wanted[id]], os.fsdecode(name), Unit(*json.loads(text)))
                for id, name, text in rows
            }

    def every_unit(self, section: int) -> dict[int, Indexed]:
        members = "SELECT id, section FROM members JOIN units USING (source) WHERE section = ?"
        return self.units(dict(self._db.execute(members, (section,))))

    def _read_postings(self, probe: Probe, among: Mapping[str, str]) -> list[Posting]:
        found: list[Posting] = self._db.execute(
            f"""SELECT units.id, section, max(ifnull(length + 0, 0), 0), t, l, b,
                    ifnull(weight + 0, 1)
                FROM ({_LOOKUPS[probe.how]})
                CROSS JOIN units ON units.id = doc CROSS JOIN members USING (source)
                WHERE +section IN (SELECT value FROM json_each(:sections))
                AND kind IN (SELECT value FROM json_each(:kinds))""",
            {"term": probe.term, "last": probe.term + "\U0010ffff", **among},
        ).fetchall()
        return found
