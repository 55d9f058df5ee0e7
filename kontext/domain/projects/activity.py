"""A project's activity log. Each edit returns its log entries together with the new value."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from kontext.domain.text import one_line

T = TypeVar("T")


class Happening(NamedTuple):
    subject: str  # the id of the project, or of something in it
    action: str
    detail: str


@dataclass(frozen=True, slots=True)
class Activity:
    """A stored log entry, with its number and time."""

    number: int
    time: str
    subject: str
    action: str
    detail: str


@dataclass(frozen=True, slots=True)
class Change(Generic[T]):
    """A new value and its log entries. No entries means that nothing changed."""

    value: T
    events: tuple[Happening, ...] = ()

    def then(self, later: Change[T]) -> Change[T]:
        return Change(later.value, self.events + later.events)


def changed(value: T, subject: str, action: str, detail: str = "") -> Change[T]:
    return Change(value, (Happening(subject, action, one_line(detail, 300)),))
