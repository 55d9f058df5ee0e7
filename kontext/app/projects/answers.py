"""A project as callers see it."""

from collections.abc import Iterator
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.adapters.user_settings import read_user_settings
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.pins import find_pin_root, read_pin_status
from kontext.domain.projects import reasons
from kontext.domain.projects.project import Connector, Pinned, Project, Todo
from kontext.domain.text import fit_line


@dataclass(frozen=True, slots=True)
class ShownPin:
    id: str
    name: str
    root: str
    path: str
    revision: str
    blob: str
    has_newer: bool
    is_ahead: bool = False  # its checkout is at an older revision of the file
    is_gone: bool = False  # its checkout no longer has the file

    def __str__(self) -> str:
        marks = _mark_newer(self.has_newer) + " (its checkout is at an older one)" * self.is_ahead
        marks += " (the file is gone)" * self.is_gone
        return fit_line(f"{self.id}  {self.name} at {self.revision[:12]}{marks}")


@dataclass(frozen=True, slots=True)
class ShownConnector:
    name: str
    command: tuple[str, ...]
    url: str
    has_newer: bool
    is_gone: bool = False  # from the user's settings

    def __str__(self) -> str:
        definition = self.url or " ".join(self.command)
        marks = _mark_newer(self.has_newer) + " (no longer in your settings)" * self.is_gone
        return fit_line(f"connector {self.name}: {definition}{marks}")


@dataclass(frozen=True, slots=True)
class ShownProject:
    id: str
    name: str
    archived: bool
    revision: int
    instructions: str
    skills: PVector[ShownPin]
    connectors: PVector[ShownConnector]
    todos: PVector[Todo]
    assets: PVector[ShownPin]


@dataclass(frozen=True)
class ProjectAnswer(Answer):
    project: ShownProject

    def _lines(self) -> Iterator[str]:
        project = self.project
        state = ", archived" if project.archived else ""
        yield f"# {project.id}: {project.name} (configuration revision {project.revision}{state})"
        yield from (f"  {line}" for line in project.instructions.splitlines())
        yield from map(_format_todo, project.todos)
        yield from map(str, [*project.assets, *project.skills, *project.connectors])


@dataclass(frozen=True)
class TodoAnswer(Answer):
    todo: Todo

    def _lines(self) -> Iterator[str]:
        yield _format_todo(self.todo)


@dataclass(frozen=True)
class AssetAnswer(Answer):
    asset: ShownPin

    def _lines(self) -> Iterator[str]:
        yield str(self.asset)


@dataclass(frozen=True)
class SkillAnswer(Answer):
    skill: ShownPin

    def _lines(self) -> Iterator[str]:
        yield str(self.skill)


def show_project(call: Call, project: Project) -> ProjectAnswer:
    configuration = project.configuration

    shown = ShownProject(
        project.id,
        project.name,
        project.archived,
        configuration.revision,
        configuration.instructions,
        pvector(show_pin(call, skill) for skill in configuration.skills),
        pvector(_show_connector(call, each) for each in configuration.connectors),
        project.todos,
        pvector(show_pin(call, asset) for asset in project.assets),
    )
    return ProjectAnswer(shown)


def show_pin(call: Call, item: Pinned) -> ShownPin:
    pin = item.pin
    now = read_pin_status(call, pin)
    place = find_pin_root(call, pin), pin.path, pin.commit, pin.blob
    marks = now == "outdated", now == "ahead", now == "gone"
    return ShownPin(item.id, item.name, *place, *marks)


def _show_connector(call: Call, pinned: Connector) -> ShownConnector:
    server = read_user_settings(call.session.environment).bind(lambda s: s.server(pinned.name))
    differs = server.map(lambda current: current.connector != pinned).value_or(False)
    refusal = server.swap().value_or(None)
    is_gone = refusal is not None and refusal.code == reasons.UNKNOWN_CONNECTOR.code
    shown = ShownConnector(pinned.name, pinned.command, pinned.url, differs, is_gone)
    call.notes.add(refusal)
    return shown


def _format_todo(todo: Todo) -> str:
    return f"{todo.id}  [{'x' if todo.done else ' '}] {fit_line(todo.text)}"


def _mark_newer(exists: bool) -> str:
    return " (a newer revision exists)" if exists else ""
