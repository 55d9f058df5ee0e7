"""A clone's durable state. It is versioned, and never rebuilt, replaced or deleted."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from kontext.adapters.cache.file import transaction
from kontext.adapters.disk.files import read_small
from kontext.adapters.errors import MachineError, begin_change, report_os_errors
from kontext.adapters.state.migrations import MIGRATIONS
from kontext.domain import reasons
from kontext.domain.inbox.state_owner import STATE_FILE

_WAIT_SECONDS = 30
_SMALLEST_PAGE = 512
_CANNOT_WRITE = ("SQLITE_CANTOPEN", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY")


class StateFile:
    """Every use opens the file anew, so nothing is held between calls or shared by threads."""

    def __init__(self, common_dir: str, file: str = STATE_FILE) -> None:
        self.common_dir = common_dir
        self.path = f"{common_dir}/{file}"

    @property
    def exists(self) -> bool:
        return os.access(self.path, os.F_OK)

    @contextmanager
    def reading(self, *, as_copy: bool = False) -> Iterator[sqlite3.Connection]:
        """One consistent view. State that was never written reads as empty, and stays unwritten."""
        with (
            self._reporting_errors(),
            closing(self._open_to_read() if self.exists else _connect(":memory:")) as db,
        ):
            # Begin first, or a newer kontext could upgrade the file after the check.
            db.execute("BEGIN")
            if self._read_version(db) == len(MIGRATIONS) and not as_copy:
                yield db
                return
            # Only a write upgrades the file, which an older kontext may still be sharing.
            with closing(_connect(":memory:")) as copy:
                db.backup(copy)
                _migrate(copy, self._read_version(copy))
                yield copy

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction, on disk when the block ends and undone if it raises."""
        with report_os_errors(self.path):
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
        with self._reporting_errors(), closing(_connect(self.path)) as db:
            if self._read_version(db) == 0:
                _switch_to_wal(db)
            with transaction(db):
                # The call may have been cancelled while it waited for the lock.
                begin_change()
                _migrate(db, self._read_version(db))
                yield db

    def check(self) -> None:
        """Raises `MachineError` if the file is damaged or from a newer version."""
        with self.reading() as db:
            if (verdict := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise MachineError(reasons.STATE_CORRUPT(path=self.path, cause=verdict))

    def _open_to_read(self) -> sqlite3.Connection:
        """WAL needs side files, which cannot be made on a disk that is full or read-only."""
        for locking in ("NORMAL", "EXCLUSIVE"):  # the second keeps WAL's index in memory
            db = _connect(self.path)
            try:
                db.execute(f"PRAGMA locking_mode = {locking}")
                db.execute("PRAGMA user_version")
                return db
            except sqlite3.Error as error:
                db.close()
                if not error.sqlite_errorname.startswith(_CANNOT_WRITE):
                    raise
        if read_small(f"{self.path}-wal", 1):
            # This fails, which is better than answering without the writes that the log holds.
            return _connect(self.path)
        from urllib.parse import quote

        return _connect(f"file:{quote(os.fsencode(self.path))}?immutable=1", uri=True)

    def _read_version(self, db: sqlite3.Connection) -> int:
        if _is_cut_short(self.path):  # SQLite would take it for a new file, and write over it
            raise MachineError(reasons.STATE_CORRUPT(path=self.path, cause="it has been cut short"))
        version: int = db.execute("PRAGMA user_version").fetchone()[0]
        if version > len(MIGRATIONS):
            raise MachineError(
                reasons.STATE_NEWER(path=self.path, found=version, known=len(MIGRATIONS))
            )
        return version

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # our mistake, not the file's
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # SQLite quotes the damage
            name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
            is_damage = name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR"))
            reason = reasons.STATE_CORRUPT if is_damage else reasons.DISK_FAILED
            raise MachineError(reason(path=self.path, cause=error)) from error


def _connect(path: str, *, uri: bool = False) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None, uri=uri)


def _is_cut_short(path: str) -> bool:
    """Only the size is read: closing the file would drop other threads' locks on it."""
    try:
        return 0 < os.stat(path).st_size < _SMALLEST_PAGE
    except OSError:
        return False


def _migrate(db: sqlite3.Connection, version: int) -> None:
    for number, statements in enumerate(MIGRATIONS[version:], version + 1):
        for statement in statements:
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {number}")


def _switch_to_wal(db: sqlite3.Connection) -> None:
    """The switch ignores the busy timeout when several processes make the file at once."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
