"""Whether the process that took a task is still there, and who keeps its agent.

A runner of kontext's holds a lock on a file, which the system releases however the process ends.
An orchestrator is known by its process id, if it gives one.
"""

import contextlib
import fcntl
import os
import time
from collections.abc import Callable, Iterator

_LOCK, _PROCESS = "lock:", "pid:"
_HANDOVER_SECONDS = 20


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


@contextlib.contextmanager
def hold_agent_lock(folder: str, task: str) -> Iterator[Callable[[], bool]]:
    """Hold this while a task's agent lives. What it gives says if `evict_agent` was called."""
    path = os.path.join(folder, f"agent-{task}")
    os.makedirs(folder, exist_ok=True)
    with open(path, "ab") as file:
        fcntl.flock(file, fcntl.LOCK_SH)

        def is_evicted() -> bool:
            return os.fstat(file.fileno()).st_nlink == 0

        try:
            yield is_evicted
        finally:
            if not is_evicted():
                _remove(path)


def evict_agent(folder: str, task: str) -> None:
    """Ask whichever process keeps a task's agent to end it, and wait a while for that."""
    path, deadline = os.path.join(folder, f"agent-{task}"), time.monotonic() + _HANDOVER_SECONDS
    with contextlib.suppress(OSError), open(path, "rb") as file:
        os.unlink(path)
        while time.monotonic() < deadline:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            time.sleep(0.05)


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
