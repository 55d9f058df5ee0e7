"""Reading a working tree without ever passing through a symlink."""

import errno
import os
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters.disk.spelling import COMPOSES, spell_like_git
from kontext.adapters.errors import stop_if_cancelled
from kontext.domain import limits
from kontext.domain.knowledge.file_gate import FileError, check_off_limits
from kontext.domain.routing.paths import join

Stamp = int | str
"""Equal stamps mean equal contents."""

_BY_ERRNO = {
    errno.ELOOP: FileError.IS_LINK,
    errno.EACCES: FileError.NO_PERMISSION,
    errno.EPERM: FileError.NO_PERMISSION,
    errno.ENAMETOOLONG: FileError.NAME_TOO_LONG,
}

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_DEEPEST = 32
_TICK_NS = 25_000_000
_COARSE_TICK_NS = 2_100_000_000


_identity = attrgetter("st_ctime_ns", "st_mtime_ns", "st_size", "st_ino")
_links = attrgetter("st_nlink")


def _compute_stamp(seen: os.stat_result, now: int) -> int:
    changed = seen.st_ctime_ns
    tick = _TICK_NS if changed % 1_000_000_000 else _COARSE_TICK_NS
    if 0 <= now - changed < tick:
        return now  # another write within this tick of the file clock would look the same
    return hash(_identity(seen))


class FolderScan(NamedTuple):
    stamps: Mapping[str, Stamp]
    subfolders: Sequence[str]
    is_settled: bool  # no file was changed a moment ago, and none has a second hard link


Scanner = Callable[[int, str, Callable[[], FolderScan]], FolderScan]
"""Given an open folder, its path and the way to look at it, says what it holds."""


def _scan_open_folder(descriptor: int, folder: str) -> FolderScan:
    """Stamp every file of a folder. Any call may pay for this, so old files are done in bulk."""
    with os.scandir(descriptor) as listing:
        items = list(listing)
    inner = {item.name for item in items if item.is_dir(follow_symlinks=False)}
    items = [item for item in items if item.name not in inner] if inner else items
    now = time.time_ns()
    with suppress(FileNotFoundError):
        seen = [item.stat(follow_symlinks=False) for item in items]
        identities = list(map(_identity, seen))
        if max(identities, default=(0,))[0] < now - _COARSE_TICK_NS:
            names = [f"{folder}/{item.name}" for item in items]
            stamps = dict(zip(names, map(hash, identities), strict=True))
            return FolderScan(stamps, sorted(inner), max(map(_links, seen), default=1) == 1)
    found: dict[str, Stamp] = {}
    for item in items:
        with suppress(FileNotFoundError):  # git is switching branches
            found[f"{folder}/{item.name}"] = _compute_stamp(item.stat(follow_symlinks=False), now)
    return FolderScan(found, sorted(inner), False)


def scan_every_time(_descriptor: int, _folder: str, look: Callable[[], FolderScan]) -> FolderScan:
    return look()


def read_stamp(place: str, since: int | None = None) -> int:
    """The stamp of an absolute path; 0 if nothing is there.

    For a stamp taken after the work that it vouches for, `since` is when that work began.
    """
    try:
        seen = os.lstat(place)
    except (OSError, ValueError):
        return 0
    return _compute_stamp(seen, time.time_ns() if since is None else max(since, seen.st_ctime_ns))


def read_change_time(place: str) -> int:
    """When a file was last written or moved, in nanoseconds; 0 if nothing is there."""
    try:
        return os.lstat(place).st_ctime_ns
    except (OSError, ValueError):
        return 0


def read_small(place: str, limit: int = 65_536) -> bytes | None:
    """The start of one of git's own small files, or None."""
    try:
        descriptor = os.open(place, os.O_RDONLY | os.O_NONBLOCK)
    except (OSError, ValueError):
        return None
    try:
        return os.read(descriptor, limit)
    except OSError:
        return None
    finally:
        os.close(descriptor)


def read_from(place: str, offset: int, limit: int) -> tuple[int, bytes]:
    """A growing file's bytes after an offset, or only the last of them, and where those begin."""
    with suppress(OSError, ValueError):
        if os.path.isfile(place):  # A pipe could keep a hook waiting.
            with open(place, "rb") as file:
                return file.seek(max(offset, os.path.getsize(place) - limit)), file.read(limit)
    return offset, b""


@contextmanager
def open_folder(root: str, folder: str, *, create: bool = False) -> Iterator[int]:
    """A descriptor reached one component at a time, so that no link can be swapped in."""
    descriptor = os.open(root, _FOLDER)
    try:
        for name in folder.split("/") if folder else ():
            try:
                inner = os.open(name, _FOLDER, dir_fd=descriptor)
            except FileNotFoundError:
                if not create:
                    raise
                with suppress(FileExistsError):  # another process was quicker
                    os.mkdir(name, dir_fd=descriptor)
                inner = os.open(name, _FOLDER, dir_fd=descriptor)
            except NotADirectoryError:
                if stat.S_ISLNK(os.lstat(name, dir_fd=descriptor).st_mode):
                    raise OSError(errno.ELOOP, str(FileError.IS_LINK)) from None
                raise
            os.close(descriptor)
            descriptor = inner
        yield descriptor
    finally:
        os.close(descriptor)


class WorkingTree:
    """The files of one checkout, by repository path."""

    def __init__(self, root: str, scanner: Scanner = scan_every_time) -> None:
        self.root = root
        self._scanner = scanner

    def stamp(self, path: str) -> Stamp:
        return read_stamp(f"{self.root}/{path}")

    def is_file(self, path: str) -> bool:
        try:
            return stat.S_ISREG(os.lstat(f"{self.root}/{path}").st_mode)
        except (OSError, ValueError):
            return False

    def names(self, folder: str) -> list[str]:
        try:
            with open_folder(self.root, folder) as descriptor:
                return spell_like_git(os.listdir(descriptor))
        except OSError:
            return []

    def scan(self, folder: str, *, deep: bool = True) -> dict[str, Stamp]:
        """Everything but folders beneath a folder. One that cannot be entered is listed itself."""
        try:
            with open_folder(self.root, folder) as descriptor:
                seen = self._scanner(
                    descriptor, folder, partial(_scan_open_folder, descriptor, folder)
                )
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            return {folder: error.errno or 1}
        found = dict(seen.stamps)
        for name in seen.subfolders if deep and folder.count("/") < _DEEPEST else ():
            if name != ".git":
                found |= self.scan(join(folder, name))
        return dict(zip(spell_like_git(found), found.values(), strict=True)) if COMPOSES else found

    def read(self, path: str, limit: int = limits.DOCUMENT_BYTES) -> Result[bytes, FileError]:
        """The bytes of a regular file that passes the gate, or why not."""
        stop_if_cancelled()
        if cause := check_off_limits(path):
            return Failure(cause)
        folder, _, name = path.rpartition("/")
        try:
            with open_folder(self.root, folder) as descriptor:
                seen = os.lstat(name, dir_fd=descriptor)
                if stat.S_ISLNK(seen.st_mode):
                    return Failure(FileError.IS_LINK)
                if not stat.S_ISREG(seen.st_mode):
                    return Failure(FileError.NOT_REGULAR)
                if seen.st_size > limit:
                    return Failure(FileError.TOO_LARGE)
                flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
                with open(os.open(name, flags, dir_fd=descriptor), "rb", buffering=0) as file:
                    return Success(file.readall())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return Failure(FileError.ABSENT)
        except OSError as error:
            return Failure(_BY_ERRNO.get(error.errno or 0, FileError.IO_ERROR))
