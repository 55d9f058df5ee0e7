"""What hooks have told each listener, which is one agent in one session.

If this is lost, an entry is merely told again, so it is kept in the cache.
"""

import os
import sqlite3
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from kontext.adapters.cache.file import Cache, detect_damage, transaction

T = TypeVar("T")

MOST_ROWS = 20_000

_TABLE = """
    CREATE TABLE IF NOT EXISTS told (
        listener TEXT, key BLOB, version TEXT, UNIQUE (listener, key)
    )"""
# A row with this version has, as its key, another clone that has told the same listener.
_OTHER_CLONE = "elsewhere"


def recall(cache: Cache, listener: str) -> dict[str, str]:
    """The version in which each key was told."""
    return cache.use(lambda db: _read_versions(db, listener))


def claim(
    cache: Cache, listener: str, choose: Callable[[Mapping[str, str]], tuple[T, Mapping[str, str]]]
) -> T:
    """Choose and record in one step, so that concurrent hooks do not tell an entry twice."""

    def work(db: sqlite3.Connection) -> T:
        with transaction(db):
            chosen, versions = choose(_read_versions(db, listener))
            _write_versions(db, listener, versions)
        return chosen

    return cache.use(work)


def record_other_clone(cache: Cache, listener: str, common_dir: str) -> None:
    """Record that another clone has told this listener too, so that `forget` finds it."""
    claim(cache, listener, lambda _: (None, {common_dir: _OTHER_CLONE}))


def list_other_clones(known: Mapping[str, str]) -> list[str]:
    return [key for key, version in known.items() if version == _OTHER_CLONE]


def forget(cache: Cache, listener: str, but: Collection[str]) -> list[str]:
    """Forget every key except those in `but`. Return the other clones that told this listener."""

    def work(db: sqlite3.Connection) -> list[str]:
        with transaction(db):
            known = _read_versions(db, listener)
            db.execute("DELETE FROM told WHERE listener = ?", (listener,))
            _write_versions(db, listener, {key: known[key] for key in but if key in known})
        return list_other_clones(known)

    return cache.use(work)


def _read_versions(db: sqlite3.Connection, listener: str) -> dict[str, str]:
    db.execute(_TABLE)
    rows = db.execute("SELECT key, version FROM told WHERE listener = ?", (listener,))
    with detect_damage():
        return {os.fsdecode(key): version for key, version in rows}


def _write_versions(db: sqlite3.Connection, listener: str, versions: Mapping[str, str]) -> None:
    rows = [(listener, os.fsencode(key), version) for key, version in versions.items()]
    db.executemany("REPLACE INTO told VALUES (?, ?, ?)", rows)
    db.execute("DELETE FROM told WHERE rowid <= (SELECT max(rowid) FROM told) - ?", (MOST_ROWS,))
