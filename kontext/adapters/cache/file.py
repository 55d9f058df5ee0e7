"""A clone's cache file. All of it can be computed again, so damage never reaches a caller."""

import json
import os
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from kontext._version import __version__
from kontext.adapters.cache.codecs import PLAIN, Codec
from kontext.adapters.disk.files import read_small, read_stamp

T = TypeVar("T")
Q = TypeVar("Q")

_MEMO_TABLE = """
    CREATE TABLE IF NOT EXISTS memo (
        root BLOB, name TEXT, key TEXT, checksum INTEGER, value BLOB, PRIMARY KEY (root, name)
    )"""
_SPARE_ANSWERS = 50
_NEVER = 2**63  # nanoseconds, later than any file was written
_NOT_DAMAGE = ("BUSY", "LOCKED", "READONLY", "CANTOPEN", "FULL", "IOERR", "PERM")
TOLD_TABLE = "told"  # what hooks have told, which is the one thing here that is not computed

# How long to wait for another process's write before working in memory.
_lock_seconds = ContextVar("lock_seconds", default=10)


class CacheDamage(Exception):
    """The file is a database, but what is in it is not what was put there."""


@cache
def _checksum_code() -> int:
    """A checksum of the code that shapes cached values. A file with another one is rebuilt."""
    package = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    checksum = zlib.crc32(__version__.encode())
    folders = [f"{package}/domain", f"{package}/adapters"]
    for folder in folders:  # subfolders are appended as they are found
        for name in sorted(os.listdir(folder)):
            if name.endswith(".py"):
                checksum = zlib.crc32(read_small(f"{folder}/{name}") or b"", checksum)
            elif "." not in name and name != "__pycache__":
                folders.append(f"{folder}/{name}")
    return checksum >> 1 or 1


@contextmanager
def detect_damage() -> Iterator[None]:
    """Wrap code that only decodes rows, where these errors mean that the rows are damaged."""
    try:
        yield
    except (LookupError, TypeError, ValueError) as error:
        raise CacheDamage(error) from error


@contextmanager
def limit_lock_wait(seconds: int) -> Iterator[None]:
    token = _lock_seconds.set(seconds)
    try:
        yield
    finally:
        _lock_seconds.reset(token)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Take the write lock at once. A deferred BEGIN would fail, not wait, when two writers meet."""
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")


def compute_signature(value: object) -> str:
    """A short checksum, to use in place of a large cache key."""
    text = json.dumps(value).encode()
    return f"{len(text)}-{zlib.crc32(text)}-{zlib.adler32(text)}"


class Cache:
    """One checkout's view of the cache, with what it has read kept in memory."""

    file_name = "cache.sqlite3"

    def __init__(self, common_dir: str, root: str) -> None:
        self.common_dir = common_dir
        self.path = f"{common_dir}/kontext/{self.file_name}"
        self.failure: str | None = None  # why the file was rebuilt or is not in use
        self._root = os.fsencode(root)
        self._loaded: dict[str, tuple[object, Any]] = {}
        self._file: sqlite3.Connection | None = None
        self._memory_db: sqlite3.Connection | None = None
        self._is_unusable = False
        self._stamp_at_rest: int | None = None
        self.is_in_use = False

    def version(self) -> int:
        return _checksum_code()

    @property
    def is_in_memory(self) -> bool:
        return self._is_unusable

    def remember(
        self, name: str, key: object, compute: Callable[[], T], codec: Codec[T] = PLAIN
    ) -> T:
        """Return the value stored under this name and key, or else compute and store it."""
        found = self.recall(name, key, codec)
        return self.keep(name, key, compute(), codec) if found is None else found

    def remember_each(
        self, name: str, questions: Mapping[str, Q], answer: Callable[[list[Q]], Iterable[T]]
    ) -> dict[str, T]:
        """Answer many questions by key, in one row that keeps the latest few beside them."""
        kept: dict[str, T] = self.recall(name, None) or {}
        new = {key: question for key, question in questions.items() if key not in kept}
        found = {key: kept[key] for key in questions if key in kept}
        if new:
            found.update(zip(new, answer(list(new.values())), strict=True))
            spare = [row for row in kept.items() if row[0] not in found][-_SPARE_ANSWERS:]
            self.keep(name, None, dict(spare) | found)
        return found

    def recall(self, name: str, key: object, codec: Codec[T] = PLAIN) -> T | None:
        held = self._loaded.get(name)
        if held is None or held[0] != key:
            if (loaded := self._load(name, key, codec)) is None:
                return None
            held = self._loaded[name] = key, loaded
        value: T = held[1]
        return value

    def keep(self, name: str, key: object, value: T, codec: Codec[T] = PLAIN) -> T:
        self._loaded[name] = key, value
        stored = json.dumps(codec.dump(value), separators=(",", ":")).encode()
        row = (self._root, os.fsencode(name), json.dumps(key), zlib.crc32(stored), stored)

        def write(db: sqlite3.Connection) -> None:
            with transaction(db):
                if not db.execute("SELECT 1 FROM memo WHERE root = ?", row[:1]).fetchone():
                    _forget_removed_checkouts(db)
                db.execute("REPLACE INTO memo VALUES (?, ?, ?, ?, ?)", row)

        self.use(write)
        return value

    def _load(self, name: str, key: object, codec: Codec[T]) -> T | None:
        def read(db: sqlite3.Connection) -> T | None:
            row = db.execute(
                "SELECT checksum, value FROM memo WHERE root = ? AND name = ? AND key = ?",
                (self._root, os.fsencode(name), json.dumps(key)),
            ).fetchone()
            if row is None:
                return None
            if not isinstance(row[1], bytes) or zlib.crc32(row[1]) != row[0]:
                raise CacheDamage("a checksum does not match")
            with detect_damage():
                return codec.load(json.loads(row[1]))

        return self.use(read)

    def use(self, work: Callable[[sqlite3.Connection], T]) -> T:
        if self.is_in_use and (db := self._memory_db if self._is_unusable else self._file):
            # In a nested use, the outer one holds the connection, and so handles any damage.
            return work(db)
        was_in_use, self.is_in_use = self.is_in_use, True
        try:
            return self._use_or_recover(work)
        finally:
            self.is_in_use = was_in_use

    def _use_or_recover(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """If the file is damaged, repeat the work on a new one. If that fails, work in memory."""
        for _ in range(0 if self._is_unusable else 2):
            try:
                return work(self._open_file())
            except sqlite3.ProgrammingError:
                raise
            # SQLite quotes a damaged schema in its message, which may then not be UTF-8.
            except (sqlite3.Error, CacheDamage, OSError, UnicodeDecodeError) as error:
                self._close_file()
                name = getattr(error, "sqlite_errorname", "")
                if isinstance(error, OSError) or any(word in name for word in _NOT_DAMAGE):
                    self.failure = f"cannot be used ({error}), so every call does its work anew"
                    break
                self.failure = f"was damaged ({error}) and has been rebuilt"
                self._delete()
        self._is_unusable = True
        if self._memory_db is None:
            self._memory_db = _connect(":memory:")
            self._memory_db.execute(_MEMO_TABLE)
        return work(self._memory_db)

    def check(self) -> str | None:
        """Check the file, rebuild it if it is damaged, and return what was wrong."""

        def probe(db: sqlite3.Connection) -> None:
            if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise CacheDamage(verdict)
            with transaction(db):
                db.execute(f"PRAGMA user_version = {self.version()}")

        self.use(probe)
        failure, self.failure = self.failure, None
        return failure

    def _open_file(self) -> sqlite3.Connection:
        if self._stamp_at_rest is not None and self._stamp_at_rest != self._read_stamp():
            self._close_file()
        elif self._stamp_at_rest is not None and self._file is not None:
            self._file.execute(f"PRAGMA busy_timeout = {1000 * _lock_seconds.get()}")
        self._stamp_at_rest = None
        if self._file is None:
            with suppress(FileExistsError):
                os.mkdir(os.path.dirname(self.path))
            self._file = _connect(self.path)
            version = self._file.execute("PRAGMA user_version").fetchone()[0]
            if version not in (0, self.version()):
                self._close_file()
                self._delete()
                self._file, version = _connect(self.path), 0
            if version == 0:
                with transaction(self._file):
                    self._file.execute(_MEMO_TABLE)
                    self._file.execute(f"PRAGMA user_version = {self.version()}")
        return self._file

    def _delete(self) -> None:
        for suffix in ("-journal", ""):
            with suppress(OSError):
                os.unlink(self.path + suffix)

    def _close_file(self) -> None:
        if self._file is not None:
            self._file.close()
            self._file = None

    def close(self) -> None:
        """Release the file. It is opened afresh next time, so deleting it is always safe."""
        self._close_file()
        self._is_unusable = False

    def rest(self) -> None:
        """Keep the file open for the next call, which opens it afresh if anything touched it."""
        if self._file is not None and self._stamp_at_rest is None:
            self._stamp_at_rest = self._read_stamp() or -1
        if self._memory_db is not None:  # Nobody else could forget it, as a compaction must.
            self._memory_db.execute(f"DROP TABLE IF EXISTS {TOLD_TABLE}")
        self._is_unusable = False

    def _read_stamp(self) -> int:
        """A fresh file is trusted too, since SQLite itself notices another connection's write."""
        return read_stamp(self.path, since=_NEVER)

    def discard(self) -> None:
        self.close()
        self._loaded.clear()
        if self._memory_db is not None:
            self._memory_db.close()
            self._memory_db = None


def _connect(path: str) -> sqlite3.Connection:
    # A rollback journal, unlike WAL, can be read where the git directory is read-only.
    db = sqlite3.connect(path, _lock_seconds.get(), isolation_level=None, check_same_thread=False)
    try:
        db.execute("PRAGMA synchronous = OFF")
    except (sqlite3.Error, UnicodeDecodeError):
        db.close()
        raise
    return db


def _forget_removed_checkouts(db: sqlite3.Connection) -> None:
    roots = db.execute("SELECT DISTINCT root FROM memo").fetchall()
    with detect_damage():
        removed = [row for row in roots if not os.path.isdir(row[0])]
    db.executemany("DELETE FROM memo WHERE root = ?", removed)
