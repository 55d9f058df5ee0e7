"""The full-text index in the cache: keeping it up to date, and searching it.

A *source* (one version of a file, a commit, a note) is indexed once, as one or more units. A
*section* lists the sources that one checkout has in one category, so worktrees share commits.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.adapters.cache.file import CacheDamage, detect_damage, transaction
from kontext.adapters.cache.stemmer import TOKENIZER
from kontext.adapters.errors import MachineError
from kontext.domain.refusals import Refusal
from kontext.domain.search.query import Clause, Intent, Probe
from kontext.domain.search.ranking import Category, IndexSection, Posting, ScoredText, score_texts
from kontext.domain.search.units import Columns, SearchUnit
from kontext.domain.search.words import Spellings

_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS sections (
        id INTEGER PRIMARY KEY, root BLOB, category TEXT, signature TEXT,
        texts INTEGER, words INTEGER, skipped TEXT, edition INTEGER, UNIQUE (root, category))""",
    """CREATE TABLE IF NOT EXISTS sources (
        id INTEGER PRIMARY KEY AUTOINCREMENT, key BLOB UNIQUE, name BLOB, skipped TEXT)""",
    """CREATE TABLE IF NOT EXISTS members (
        source INTEGER, section INTEGER, PRIMARY KEY (source, section)) WITHOUT ROWID""",
    "CREATE INDEX IF NOT EXISTS members_by_section ON members (section)",
    """CREATE TABLE IF NOT EXISTS units (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER, kind TEXT, length INTEGER,
        weight REAL)""",
    "CREATE INDEX IF NOT EXISTS units_by_source ON units (source)",
    "CREATE TABLE IF NOT EXISTS texts (id INTEGER PRIMARY KEY, unit TEXT)",
    f"""CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5(
        title, labels, body, content = '', columnsize = 0, {TOKENIZER})""",
    # With room for a whole batch, FTS5 has far fewer segments to write and to merge.
    "INSERT INTO words (words, rank) VALUES ('hashsize', 16000000)",
    f"""CREATE VIRTUAL TABLE IF NOT EXISTS foreign_words USING fts5(
        title, body, content = '', columnsize = 0, {TOKENIZER})""",
    "CREATE VIRTUAL TABLE IF NOT EXISTS foreign_mentions USING fts5vocab(foreign_words, instance)",
    "CREATE VIRTUAL TABLE IF NOT EXISTS mentions USING fts5vocab(words, instance)",
)
_BATCH = 2500
_MOST_VARIABLES = 900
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

Loaded = Sequence[SearchUnit] | str
"""A source's units, or why it was skipped."""


class Feed(NamedTuple):
    """What one section should hold. Nothing is called while the signature is unchanged."""

    root: str
    category: Category
    signature: str
    sources: Callable[[], Mapping[str, str]]  # names, by a key that changes with the contents
    load: Callable[[Sequence[str]], Iterable[Loaded]]  # for these names, in order
    variant: str = ""  # tells a revision's section from the working tree's

    @property
    def place(self) -> tuple[bytes, str]:
        return os.fsencode(self.root), f"{self.category} {self.variant}"


class SyncedSection(NamedTuple):
    id: int
    size: IndexSection
    skipped: list[str]
    edition: int  # random, and new whenever its units change


class Sections:
    def __init__(self, db: sqlite3.Connection, progress: Callable[[str, int, int], None]) -> None:
        self._db = db
        self._progress = progress
        self._spellings = Spellings()
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'mentions'").fetchone():
            with transaction(db):
                for statement in _SCHEMA:
                    db.execute(statement)

    def sync(self, feed: Feed) -> SyncedSection:
        """Bring a section up to date, in short transactions that other processes can share."""
        while (row := self._read_section(feed)) is None:
            wanted = {os.fsencode(key): name for key, name in feed.sources().items()}
            known = self._find_sources(wanted)
            missing = [key for key in wanted if key not in known]
            for done in range(0, len(missing), _BATCH):
                self._progress(f"Indexing {os.path.basename(feed.root)}", done, len(missing))
                batch = missing[done : done + _BATCH]
                known = self._find_sources(batch)  # another process may have added some meanwhile
                keys = [key for key in batch if key not in known]
                self._index_sources(keys, [wanted[key] for key in keys], feed)
            with transaction(self._db), detect_damage():
                known = self._find_sources(wanted)
                if len(known) == len(wanted):  # unless another process has cleared some away
                    self._save_section(feed, set(known.values()))
                    row = self._read_section(feed)
                    break
        if row is None:
            raise CacheDamage("a section was not kept")
        with detect_damage():
            section, texts, words, skipped, edition = row
            size = IndexSection(feed.category, int(texts), int(words))
            return SyncedSection(section, size, list(map(str, json.loads(skipped))), edition)

    def _read_section(self, feed: Feed) -> tuple[int, int, int, str, int] | None:
        row: tuple[int, int, int, str, int] | None = self._db.execute(
            "SELECT id, texts, words, skipped, edition FROM sections"
            " WHERE root = ? AND category = ? AND signature = ?",
            (*feed.place, feed.signature),
        ).fetchone()
        return row

    def _find_sources(self, keys: Iterable[bytes]) -> dict[bytes, int]:
        """The ids of the sources that are already indexed, by their keys."""
        asked = list(keys)
        found: dict[bytes, int] = {}
        for at in range(0, len(asked), _MOST_VARIABLES):
            some = asked[at : at + _MOST_VARIABLES]
            query = f"SELECT key, id FROM sources WHERE key IN ({','.join('?' * len(some))})"
            found.update(self._db.execute(query, some))
        return found

    def _index_sources(self, keys: Sequence[bytes], names: Sequence[str], feed: Feed) -> None:
        db = self._db
        loaded = list(feed.load(names))
        with transaction(db):
            rows = []
            for key, name, units in zip(keys, names, loaded, strict=True):
                skipped = json.dumps(f"{name}: {units}") if isinstance(units, str) else None
                added = db.execute(
                    "INSERT OR IGNORE INTO sources (key, name, skipped) VALUES (?, ?, ?)",
                    (key, os.fsencode(name), skipped),
                )
                for unit in units if added.rowcount and not isinstance(units, str) else ():
                    columns = unit.columns(self._spellings)
                    facts = (added.lastrowid, unit.kind, columns.body.count(" ") + 1, unit.weight)
                    row = db.execute("INSERT INTO units VALUES (NULL, ?, ?, ?, ?)", facts).lastrowid
                    db.execute("INSERT INTO texts VALUES (?, ?)", (row, json.dumps(unit)))
                    rows.append((row, columns))
            self._write_words(None, rows)

    def _write_words(self, command: str | None, rows: Sequence[tuple[int | None, Columns]]) -> None:
        """Index texts or, with the command `delete`, forget them. FTS5 keeps no copy of its own."""
        self._db.executemany(
            "INSERT INTO words (words, rowid, title, labels, body) VALUES (?, ?, ?, ?, ?)",
            ((command, row, text.title, text.labels, text.body) for row, text in rows),
        )
        self._db.executemany(
            "INSERT INTO foreign_words (foreign_words, rowid, title, body) VALUES (?, ?, ?, ?)",
            ((command, row, text.title, text.body) for row, text in rows if text.is_foreign),
        )

    def _save_section(self, feed: Feed, sources: set[int]) -> None:
        db, place = self._db, feed.place
        added = db.execute("INSERT OR IGNORE INTO sections (root, category) VALUES (?, ?)", place)
        [section] = db.execute(
            "SELECT id FROM sections WHERE root = ? AND category = ?", place
        ).fetchone()
        self._set_members(section, sources)
        db.execute(
            """UPDATE sections SET signature = :signature, edition = random(),
                (texts, words) = (SELECT count(*), total(length)
                    FROM members CROSS JOIN units USING (source) WHERE section = :id),
                skipped = (SELECT json_group_array(json(sources.skipped)) FROM members
                    CROSS JOIN sources ON sources.id = source
                    WHERE section = :id AND sources.skipped IS NOT NULL)
               WHERE id = :id""",
            {"signature": feed.signature, "id": section},
        )
        for other, root in (
            db.execute("SELECT id, root FROM sections").fetchall() if added.rowcount else ()
        ):
            if other != section and not os.path.isdir(root):  # a worktree that has been removed
                self._set_members(other, set())
                db.execute("DELETE FROM sections WHERE id = ?", (other,))

    def _set_members(self, section: int, sources: set[int]) -> None:
        db = self._db
        before = {
            s for [s] in db.execute("SELECT source FROM members WHERE section = ?", (section,))
        }
        db.executemany(
            "INSERT INTO members VALUES (?, ?)", ((s, section) for s in sources - before)
        )
        for source in before - sources:
            db.execute("DELETE FROM members WHERE source = ? AND section = ?", (source, section))
            if not db.execute("SELECT 1 FROM members WHERE source = ?", (source,)).fetchone():
                self._remove_source(source)

    def _remove_source(self, source: int) -> None:
        db = self._db
        held = "SELECT id, unit FROM units JOIN texts USING (id) WHERE source = ?"
        for row, text in db.execute(held, (source,)).fetchall():
            self._write_words(
                "delete", [(row, SearchUnit(*json.loads(text)).columns(self._spellings))]
            )
            db.execute("DELETE FROM texts WHERE id = ?", (row,))
        db.execute("DELETE FROM units WHERE source = ?", (source,))
        db.execute("DELETE FROM sources WHERE id = ?", (source,))


class IndexedUnit(NamedTuple):
    feed: int  # its position among the feeds
    name: str  # of its source
    unit: SearchUnit


class SearchIndex:
    """Some feeds' sections, brought up to date. It lasts as long as one use of the cache."""

    def __init__(
        self,
        db: sqlite3.Connection,
        feeds: Sequence[Feed],
        progress: Callable[[str, int, int], None],
    ) -> None:
        self._db = db
        self.synced: dict[int, SyncedSection] = {}  # by the feed's position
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
    ) -> list[ScoredText]:
        among = {"sections": json.dumps([*self._positions]), "kinds": json.dumps([*kinds])}
        probes = {probe for clause in clauses for probe in clause.probes}
        self._db.execute("BEGIN")  # or each look-up would lock the file anew
        try:
            postings = {probe: self._read_postings(probe, among) for probe in probes}
        finally:
            self._db.rollback()
        sizes = {each.id: each.size for each in self.synced.values()}
        return score_texts(clauses, postings, sizes, intent)

    def units(self, wanted: Mapping[int, int]) -> dict[int, IndexedUnit]:
        """`wanted` has the section of each unit."""
        rows = self._db.execute(
            """SELECT units.id, name, unit FROM json_each(?) AS asked
               CROSS JOIN units ON units.id = asked.value CROSS JOIN texts ON texts.id = units.id
               CROSS JOIN sources ON sources.id = source""",
            (json.dumps([*wanted]),),
        )
        with detect_damage():
            return {
                id: IndexedUnit(
                    self._positions[wanted[id]], os.fsdecode(name), SearchUnit(*json.loads(text))
                )
                for id, name, text in rows
            }

    def every_unit(self, section: int) -> dict[int, IndexedUnit]:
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
