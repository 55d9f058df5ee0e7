"""A project, its activity log, and the checks on what a person types into it.

A project holds the instructions, todos, assets, skills and connectors that its tasks share. Every
change to a project or a task is a `LoggedChange`, which carries its own entries for the log.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.domain.projects import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.text import fit_line, fold_text

T = TypeVar("T")
NAME_BYTES = 400
TEXT_BYTES = 64 * 1024


@dataclass(frozen=True, slots=True)
class Pin:
    """One committed revision of one file. Its body stays in git."""

    checkout: str
    path: str
    commit: str
    blob: str
    git_dir: str  # the checkout's common directory, which outlives a worktree


@dataclass(frozen=True, slots=True)
class Pinned:
    """An asset or a skill."""

    id: str
    name: str
    pin: Pin


@dataclass(frozen=True, slots=True)
class Todo:
    id: str
    text: str
    done: bool = False


@dataclass(frozen=True, slots=True)
class Connector:
    """An MCP server as the user's settings defined it when it was chosen, less its credentials."""

    name: str
    command: tuple[str, ...] = ()
    url: str = ""


@dataclass(frozen=True, slots=True)
class Configuration:
    revision: int = 1
    instructions: str = ""
    skills: PVector[Pinned] = pvector()
    connectors: PVector[Connector] = pvector()


@dataclass(frozen=True, slots=True)
class Project:
    id: str
    name: str
    archived: bool = False
    configuration: Configuration = Configuration()
    todos: PVector[Todo] = pvector()
    assets: PVector[Pinned] = pvector()


@dataclass(frozen=True, slots=True)
class ProjectRow:
    """A project in a list."""

    id: str
    name: str
    archived: bool
    updated: str
    tasks: int


def build_searchable_text(project: Project) -> str:
    """The text that `matches_project` looks in. Its first line is the id."""
    parts = [project.id, project.name, project.configuration.instructions]
    parts += [todo.text for todo in project.todos]
    parts += [asset.name for asset in project.assets]
    return fold_text("\n".join(parts))


def is_skill_file(path: str) -> bool:
    return path.rpartition("/")[2] == "SKILL.md"


class ActivityEvent(NamedTuple):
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
class LoggedChange(Generic[T]):
    """A new value and its log entries. No entries means that nothing changed."""

    value: T
    events: tuple[ActivityEvent, ...] = ()

    def then(self, later: LoggedChange[T]) -> LoggedChange[T]:
        return LoggedChange(later.value, self.events + later.events)


def log_change(value: T, subject: str, action: str, detail: str = "") -> LoggedChange[T]:
    return LoggedChange(value, (ActivityEvent(subject, action, fit_line(detail, 300)),))


def check_text(
    what: str, text: str, *, limit: int = TEXT_BYTES, required: bool = True
) -> Result[str, Refusal]:
    if re.search("[\0\ud800-\udfff]", text):
        return Failure(reasons.NOT_TEXT(what=what))
    if (size := len(text.encode())) > limit:
        return Failure(reasons.LONG_TEXT(what=what, size=size, limit=limit))
    if required and not text.strip():
        return Failure(reasons.EMPTY_TEXT(what=what))
    return Success(text.strip())


def check_name(text: str) -> Result[str, Refusal]:
    return check_text("name", text, limit=NAME_BYTES).map(fit_line)


def matches_project(query: str, searchable: str) -> bool:
    """An id counts only when it is given whole, since every id holds the word "project"."""
    id, _, words = searchable.partition("\n")
    return query.strip() == id or matches_query(query, words)


def matches_query(query: str, text: str) -> bool:
    """Whether each word of the query is some part of the text, whatever the case and accents."""
    text = fold_text(text)  # even if it was stored folded: earlier versions left `ł` and the like
    return all(word in text for word in fold_text(query).split())
