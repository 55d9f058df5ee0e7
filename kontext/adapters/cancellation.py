"""Stopping a call that nobody waits for any more.

Adapters stop before they read, while they wait for a child, and before a change begins. A change
that has begun is finished, so cancelling never leaves half of one.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_cancelled: ContextVar[Callable[[], bool] | None] = ContextVar("is_cancelled", default=None)


class Cancelled(Exception):
    """This is no `MachineError`, because a read would turn that into a note and carry on."""


@contextmanager
def cancellable(is_cancelled: Callable[[], bool] | None) -> Iterator[None]:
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
