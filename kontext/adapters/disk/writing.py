"""Changing files so that a reader, or a crash, sees the old bytes or the new, never a mix."""

import errno
import fcntl
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from kontext.adapters.disk.files import open_folder
from kontext.adapters.errors import MachineError, begin_change, report_os_errors
from kontext.domain import reasons
from kontext.domain.knowledge.file_gate import FileError, check_off_limits


def write_file(root: str, path: str, data: bytes, *, mode: int | None = None) -> None:
    """Create or replace a file beneath `root`, through the gate and through no symlink."""
    _pass_gate(path)
    begin_change()
    folder, _, name = path.rpartition("/")
    # A fixed name, so that the retry of a killed write clears what that left.
    draft = f".{name[:200]}.kontext-draft"
    with report_os_errors(f"{root}/{path}"), open_folder(root, folder, create=True) as descriptor:
        with suppress(FileNotFoundError):
            old = os.lstat(name, dir_fd=descriptor)
            if stat.S_ISLNK(old.st_mode):
                raise OSError(errno.ELOOP, str(FileError.IS_LINK))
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
    with report_os_errors(f"{root}/{path}"), open_folder(root, folder) as descriptor:
        os.unlink(name, dir_fd=descriptor)


def change_files(root: str, changes: Sequence[tuple[str, bytes | None, bytes | None]]) -> None:
    """Take each path from its old bytes to its new ones, all or none. None stands for no file."""

    def put(path: str, data: bytes | None) -> None:
        if data is None:
            begin_change()
            remove_file(root, path)
        else:
            write_file(root, path, data)

    for done, (path, _, after) in enumerate(changes):
        try:
            put(path, after)
        except (MachineError, KeyboardInterrupt):
            for earlier, before, _ in changes[:done]:
                put(earlier, before)
            raise


def append_line(root: str, path: str, line: str) -> None:
    """Add a line to a file, whole or not at all. The caller keeps other writers away."""
    _pass_gate(path)
    begin_change()
    folder, _, name = path.rpartition("/")
    flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK
    with (
        report_os_errors(f"{root}/{path}"),
        open_folder(root, folder, create=True) as parent,
        open(os.open(name, flags, 0o666, dir_fd=parent), "ab", buffering=0) as file,
    ):
        seen = os.fstat(file.fileno())
        if not stat.S_ISREG(seen.st_mode):
            raise OSError(errno.EINVAL, str(FileError.NOT_REGULAR))
        size = seen.st_size
        is_unfinished = os.pread(file.fileno(), 1, max(size - 1, 0)) not in (b"", b"\n")
        data = b"\n" * is_unfinished + line.encode(errors="replace")
        if file.write(data) != len(data):
            file.truncate(size)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def _pass_gate(path: str) -> None:
    if cause := check_off_limits(path):
        raise MachineError(reasons.FILE_WITHHELD(path=path, cause=cause))


@contextmanager
def lock_clone(common_dir: str, purpose: str = "checkouts") -> Iterator[None]:
    """Take turns with a clone's other kontext processes. Death releases the lock."""
    folder = f"{common_dir}/kontext"
    with report_os_errors(folder):
        os.makedirs(folder, exist_ok=True)
        descriptor = os.open(f"{folder}/{purpose}.lock", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
