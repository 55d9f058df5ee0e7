"""The tables of the full-text index, in the cache, and keeping them up to date.

A *source* (one version of a file, a commit, a note) is indexed once, as one or more units. A
*section* lists the sources that one checkout has in one category, so worktrees share commits.
"""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.adapters.sqlite.cache import Damaged, decoding, transaction
from kontext.adapters.sqlite.stemmer import TOKENIZER
from kontext.domain.search.ranking import Category, IndexSection
from kontext.domain.search.units import Columns, Unit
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

Loaded = Sequence[Unit] | str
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


class Synced(NamedTuple):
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

    def sync(self, feed: Feed) -> Synced:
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
            with transaction(self._db), decoding():
                known = self._find_sources(wanted)
                if len(known) == len(wanted):  # unless another process has cleared some away
                    self._save_section(feed, set(known.values()))
                    row = self._read_section(feed)
                    break
        if row is None:
            raise Damaged("a section was not kept")
        with decoding():
            section, texts, words, skipped, edition = row
            size = IndexSection(feed.category, int(texts), int(words))
            return Synced(section, size, list(map(str, json.loads(skipped))), edition)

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
            self._write_words("delete", [(row, Unit(*json.loads(text)).columns(self._spellings))])
            db.execute("DELETE FROM texts WHERE id = ?", (row,))
        db.execute("DELETE FROM units WHERE source = ?", (source,))
        db.execute("DELETE FROM sources WHERE id = ?", (source,))
