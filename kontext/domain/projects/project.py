"""A project: the instructions, todos, assets, skills and connectors that its tasks share."""

from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.text import folded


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


def searchable_text(project: Project) -> str:
    """The text that `project list --search` matches against."""
    parts = [project.id, project.name, project.configuration.instructions]
    parts += [todo.text for todo in project.todos]
    parts += [asset.name for asset in project.assets]
    return folded("\n".join(parts))


def is_skill_file(path: str) -> bool:
    return path.rpartition("/")[2] == "SKILL.md"
