"""Whether the process that took a task is still there.

A runner of kontext's holds a lock on a file, which the system releases however the process ends.
An orchestrator is known by its process id, if it gives one.
"""

import contextlib
import fcntl
import os
from collections.abc import Iterator

_LOCK, _PROCESS = "lock:", "pid:"


@contextlib.contextmanager
def hold_runner_lock(folder: str) -> Iterator[str]:
    """A runner's mark, alive for as long as the block runs."""
    name = os.urandom(12).hex()
    path = os.path.join(folder, name)
    os.makedirs(folder, exist_ok=True)
    with open(path, "xb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield _LOCK + name
        finally:
            _remove(path)


def make_orchestrator_mark(pid: int | None) -> str:
    return "orchestrator" if pid is None else f"{_PROCESS}{pid}"


def is_runner_mark(mark: str) -> bool:
    """Whether kontext itself runs the task, and so watches for a request to stop."""
    return mark.startswith(_LOCK)


def is_alive(folder: str, mark: str) -> bool:
    if is_runner_mark(mark):
        return _is_locked(os.path.join(folder, mark.removeprefix(_LOCK)))
    return not mark.startswith(_PROCESS) or _has_process(int(mark.removeprefix(_PROCESS)))


def remove_runner_lock(folder: str, mark: str) -> None:
    """Remove the lock file that a dead runner left."""
    if is_runner_mark(mark):
        _remove(os.path.join(folder, mark.removeprefix(_LOCK)))


def _is_locked(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except OSError:
        return True
    return False


def _has_process(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        pass
    return True


def _remove(path: str) -> None:
    with contextlib.suppress(OSError):
        os.unlink(path)
