"""What hooks have told each listener, which is one agent in one session.

If this is lost, an entry is merely told again, so it is kept in the cache.
"""

import os
import sqlite3
from collections.abc import Callable, Collection, Mapping
from contextlib import AbstractContextManager, closing
from typing import TypeVar

from kontext.adapters.cache.file import (
    TOLD_TABLE,
    Cache,
    detect_damage,
    limit_lock_wait,
    transaction,
)
from kontext.adapters.cache.undo import announce_write

T = TypeVar("T")
_Changes = dict[str, tuple[str | None, str | None]]  # each key's version before and after

MOST_ROWS = 20_000
WRITE_KIND = "told"

_TABLE = f"""
    CREATE TABLE IF NOT EXISTS {TOLD_TABLE} (
        listener TEXT, key BLOB, version TEXT, UNIQUE (listener, key)
    )"""
# A row with this version has, as its key, another clone that has told the same listener.
_OTHER_CLONE = "elsewhere"


def shorten_lock_wait() -> AbstractContextManager[None]:
    """An agent is waiting, and a process that was stopped in a write may hold the lock for long."""
    return limit_lock_wait(2)


def recall(cache: Cache, listener: str) -> dict[str, str]:
    """The version in which each key was told."""
    return cache.use(lambda db: _read_versions(db, listener))


def claim(
    cache: Cache, listener: str, choose: Callable[[Mapping[str, str]], tuple[T, Mapping[str, str]]]
) -> T:
    """Choose and record in one step, so that concurrent hooks do not tell an entry twice."""

    def work(db: sqlite3.Connection) -> T:
        with transaction(db):
            known = _read_versions(db, listener)
            chosen, versions = choose(known)
            _change_versions(cache, db, listener, known, versions)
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
            _change_versions(cache, db, listener, known, dict.fromkeys(known.keys() - but))
        return list_other_clones(known)

    return cache.use(work)


def take_back(common_dir: str, listener: str, changes: _Changes) -> None:
    """Undo an announced write. One that was never made, or was written over, is left alone."""

    def work(db: sqlite3.Connection) -> None:
        with transaction(db):
            known = _read_versions(db, listener)
            made = {key: old for key, (old, new) in changes.items() if known.get(key) == new}
            _write_versions(db, listener, made)

    with closing(Cache(common_dir, common_dir)) as cache:
        cache.use(work)


def _read_versions(db: sqlite3.Connection, listener: str) -> dict[str, str]:
    db.execute(_TABLE)
    rows = db.execute("SELECT key, version FROM told WHERE listener = ?", (listener,))
    with detect_damage():
        return {os.fsdecode(key): version for key, version in rows}


def _change_versions(
    cache: Cache,
    db: sqlite3.Connection,
    listener: str,
    known: Mapping[str, str],
    versions: Mapping[str, str | None],
) -> None:
    """It announces under the write lock, so whoever takes it back finds it made or given up."""
    if versions:
        changes: _Changes = {key: (known.get(key), new) for key, new in versions.items()}
        announce_write(WRITE_KIND, cache.common_dir, listener, changes)
        _write_versions(db, listener, versions)


def _write_versions(
    db: sqlite3.Connection, listener: str, versions: Mapping[str, str | None]
) -> None:
    """None removes a key."""
    rows = [(listener, os.fsencode(key), version) for key, version in versions.items()]
    gone = [row[:2] for row in rows if row[2] is None]
    db.executemany("DELETE FROM told WHERE listener = ? AND key = ?", gone)
    db.executemany("REPLACE INTO told VALUES (?, ?, ?)", (r for r in rows if r[2] is not None))
    db.execute("DELETE FROM told WHERE rowid <= (SELECT max(rowid) FROM told) - ?", (MOST_ROWS,))
