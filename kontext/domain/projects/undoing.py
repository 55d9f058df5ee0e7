"""Putting back what was removed from a project."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.domain.projects.activity import Change, changed
from kontext.domain.projects.editing import (
    Edit,
    active,
    at_its_commit,
    holding,
    item_named,
    with_revision,
)
from kontext.domain.projects.project import Configuration, Connector, Pinned, Project, Todo
from kontext.domain.refusals import Refusal

T = TypeVar("T")


class Removal(NamedTuple):
    """What `put_back` needs in order to undo `remove`."""

    item: Todo | Pinned | Connector
    position: int
    is_skill: bool


def removal_of(project: Project, id: str) -> Result[Removal, Refusal]:
    def place(item: Todo | Pinned | Connector) -> Removal:
        old = project.configuration
        lists: list[Sequence[object]] = [project.todos, project.assets, old.skills, old.connectors]
        position = next(items.index(item) for items in lists if item in items)
        return Removal(item, position, item in old.skills)

    return item_named(project, id).map(place)


def put_back(project: Project, removal: Removal) -> Edit:
    """Restore the item with its id, pin and position, unless it has been added again."""
    item, position, is_skill = removal

    def insert(items: PVector[T], new: T) -> PVector[T]:
        return pvector([*items[:position], new, *items[position:]])

    def apply(old: Configuration) -> Change[Project]:
        if isinstance(item, Todo):
            if any(todo.id == item.id for todo in project.todos):
                return Change(project)
            todos = insert(project.todos, item)
            return changed(replace(project, todos=todos), item.id, "put back", item.text)
        if isinstance(item, Connector):
            if any(each.name == item.name for each in old.connectors):
                return Change(project)
            new = replace(old, connectors=insert(old.connectors, item))
        elif holding(old.skills if is_skill else project.assets, item.pin):
            return Change(project)
        elif is_skill:
            new = replace(old, skills=insert(old.skills, item))
        else:
            assets = insert(project.assets, item)
            return changed(
                replace(project, assets=assets), item.id, "put back", at_its_commit(item)
            )
        return with_revision(project, new, f"put back {item.name}")

    return active(project).map(lambda _: apply(project.configuration))
