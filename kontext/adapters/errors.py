"""How an adapter stops a call: an error of the machine, cancellation, and lack of time.

A cancelled call stops before it reads, while it waits for a child, and before a change begins. A
change that has begun is finished, so cancelling never leaves half of one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kontext.domain import reasons
from kontext.domain.refusals import Refusal

_is_cancelled: ContextVar[Callable[[], bool] | None] = ContextVar("is_cancelled", default=None)


class MachineError(Exception):
    """No git, a full disk, damaged state. The operations table turns it into a `Failure`."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(str(refusal))
        self.refusal = refusal


class Cancelled(Exception):
    """This is no `MachineError`, because a read would turn that into a note and carry on."""


class OutOfTime(Exception):
    """A hook's time ran out while a store was being read. What was read is kept for the next call.

    This is no `MachineError` either, so that nobody takes it for a lasting fact about the store.
    """


@contextmanager
def report_os_errors(path: str) -> Iterator[None]:
    """Turn the operating system's errors on a path into one that names it."""
    try:
        yield
    except OSError as error:
        raise MachineError(reasons.DISK_FAILED(path=path, cause=error.strerror or error)) from error


@contextmanager
def allow_cancelling(is_cancelled: Callable[[], bool] | None) -> Iterator[None]:
    token = _is_cancelled.set(is_cancelled)
    try:
        yield
    finally:
        _is_cancelled.reset(token)


def begin_change() -> None:
    """Before a write: the last chance to stop. From here on the call runs to its end."""
    stop_if_cancelled()
    _is_cancelled.set(None)


def can_be_cancelled() -> bool:
    return _is_cancelled.get() is not None


def stop_if_cancelled() -> None:
    if (is_cancelled := _is_cancelled.get()) and is_cancelled():
        raise Cancelled
