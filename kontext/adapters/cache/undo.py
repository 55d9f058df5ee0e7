"""Reporting what an event is about to make a session remember, so that it can be taken back.

A server may die or hang in the middle of an event. The hook then answers by itself, and must find
the session as it was before. Otherwise it would take an entry for told that nobody has heard.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

Write = tuple[Any, ...]
"""Its kind, and then the arguments of the function that takes it back. It holds plain values."""

_report: ContextVar[Callable[[Write], None] | None] = ContextVar("report", default=None)


@contextmanager
def report_writes(report: Callable[[Write], None]) -> Iterator[None]:
    token = _report.set(report)
    try:
        yield
    finally:
        _report.reset(token)


def announce_write(*write: object) -> None:
    """Raises `Cancelled` if the hook has stopped waiting. The write must then not be made."""
    if report := _report.get():
        report(write)
