"""Changing files so that a reader, or a crash, sees the old bytes or the new, never a mix."""

import errno
import fcntl
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from kontext.adapters.faults import Fault, using
from kontext.adapters.files import IS_LINK, opened_folder
from kontext.domain import reasons
from kontext.domain.knowledge.gate import withheld


def write_file(root: str, path: str, data: bytes, *, mode: int | None = None) -> None:
    """Create or replace a file beneath `root`, through the gate and through no symlink."""
    if cause := withheld(path):
        raise Fault(reasons.FILE_WITHHELD(path=path, cause=cause))
    folder, _, name = path.rpartition("/")
    # A fixed name, so that the retry of a killed write clears what that left.
    draft = f".{name[:200]}.kontext-draft"
    with using(f"{root}/{path}"), opened_folder(root, folder, create=True) as descriptor:
        with suppress(FileNotFoundError):
            old = os.lstat(name, dir_fd=descriptor)
            if stat.S_ISLNK(old.st_mode):
                raise OSError(errno.ELOOP, IS_LINK)
            mode = stat.S_IMODE(old.st_mode) if mode is None else mode
        try:
            with suppress(FileNotFoundError):
                os.unlink(draft, dir_fd=descriptor)
            flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
            with open(os.open(draft, flags, 0o666, dir_fd=descriptor), "wb") as file:
                file.write(data)
                file.flush()
                if mode is not None:
                    os.fchmod(file.fileno(), mode)
                os.fsync(file.fileno())
            os.rename(draft, name, src_dir_fd=descriptor, dst_dir_fd=descriptor)
        except OSError:
            with suppress(OSError):
                os.unlink(draft, dir_fd=descriptor)
            raise


def remove_file(root: str, path: str) -> None:
    """Take back a file that `write_file` created."""
    folder, _, name = path.rpartition("/")
    with using(f"{root}/{path}"), opened_folder(root, folder) as descriptor:
        os.unlink(name, dir_fd=descriptor)


@contextmanager
def exclusively(common_dir: str) -> Iterator[None]:
    """Keep other kontext processes from changing a clone's checkouts. Death releases the lock."""
    folder = f"{common_dir}/kontext"
    with using(folder):
        os.makedirs(folder, exist_ok=True)
        descriptor = os.open(f"{folder}/lock", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
