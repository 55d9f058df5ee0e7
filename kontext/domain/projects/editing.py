"""Every change that can be made to a project."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.domain.projects import reasons
from kontext.domain.projects.activity import Change, changed
from kontext.domain.projects.project import Configuration, Connector, Pin, Pinned, Project, Todo
from kontext.domain.projects.templates import Template
from kontext.domain.projects.wording import typed_name, typed_text
from kontext.domain.refusals import Refusal

Edit = Result[Change[Project], Refusal]
Identified = TypeVar("Identified", Todo, Pinned)


def create(
    id: str, name: str, instructions: str | None, template: Template, todo_ids: Sequence[str]
) -> Edit:
    """A new project. Instructions that are given replace the template's."""
    todos = pvector(map(Todo, todo_ids, template.todos))
    given = template.instructions if instructions is None else instructions
    return Result.do(
        changed(Project(id, title, False, Configuration(1, text), todos), id, "created", title)
        for title in typed_name(name)
        for text in typed_text("instructions text", given, required=False)
    )


def active(project: Project) -> Result[Project, Refusal]:
    """The project, unless it is archived: then it can only be read or restored."""
    if project.archived:
        return Failure(reasons.ARCHIVED(id=project.id, name=project.name))
    return Success(project)


def archive(project: Project) -> Edit:
    return Success(
        _log_if_changed(project, replace(project, archived=True), project.id, "archived", "")
    )


def restore(project: Project) -> Edit:
    return Success(
        _log_if_changed(project, replace(project, archived=False), project.id, "restored", "")
    )


def rename(project: Project, name: str) -> Edit:
    return Result.do(
        _log_if_changed(project, replace(project, name=title), project.id, "renamed", title)
        for _ in active(project)
        for title in typed_name(name)
    )


def instruct(project: Project, instructions: str) -> Edit:
    return Result.do(
        with_revision(project, replace(project.configuration, instructions=text), "instructions")
        for _ in active(project)
        for text in typed_text("instructions text", instructions, required=False)
    )


def add_todo(project: Project, id: str, text: str) -> Edit:
    return Result.do(
        changed(replace(project, todos=project.todos.append(Todo(id, words))), id, "added", words)
        for _ in active(project)
        for words in typed_text("todo", text)
    )


def edit_todo(project: Project, id: str, text: str | None, done: bool | None) -> Edit:
    def apply(old: Todo, new: Todo) -> Change[Project]:
        action = "edited" if old.done == new.done else "done" if new.done else "reopened"
        edited = replace(project, todos=_replace_item(project.todos, old, new))
        return _log_if_changed(project, edited, id, action, new.text)

    return Result.do(
        apply(todo, Todo(id, words, todo.done if done is None else done))
        for _ in active(project)
        for todo in _find_item(project, project.todos, id, "todo")
        for words in typed_text("todo", todo.text if text is None else text)
    )


def holding(items: Iterable[Pinned], pin: Pin) -> Pinned | None:
    """The item that pins the same file, at whatever revision."""
    file = (pin.checkout, pin.path)
    return next((item for item in items if (item.pin.checkout, item.pin.path) == file), None)


def add_asset(project: Project, asset: Pinned) -> Edit:
    """Adding a file again changes nothing, since only `move_pin` may move a pin."""
    if holding(project.assets, asset.pin) is not None:
        return active(project).map(Change)
    added = replace(project, assets=project.assets.append(asset))
    return active(project).map(lambda _: changed(added, asset.id, "added", at_its_commit(asset)))


def add_skill(project: Project, skill: Pinned) -> Edit:
    old = project.configuration
    if holding(old.skills, skill.pin) is not None:
        return active(project).map(Change)
    new = replace(old, skills=old.skills.append(skill))
    return active(project).map(
        lambda _: with_revision(project, new, f"added skill {at_its_commit(skill)}")
    )


def add_connector(project: Project, connector: Connector) -> Edit:
    old = project.configuration
    if any(chosen.name == connector.name for chosen in old.connectors):
        return active(project).map(Change)
    new = replace(old, connectors=old.connectors.append(connector))
    return active(project).map(lambda _: with_revision(project, new, f"added {connector.name}"))


def item_named(project: Project, id: str) -> Result[Todo | Pinned | Connector, Refusal]:
    """A todo, asset or skill by its id, or a connector by its name."""
    configuration = project.configuration
    items: list[Todo | Pinned] = [*project.todos, *project.assets, *configuration.skills]
    found: list[Todo | Pinned | Connector] = [item for item in items if item.id == id]
    found += [connector for connector in configuration.connectors if connector.name == id]
    if not found:
        return Failure(reasons.NO_ITEM(project=project.id, what="item", id=id))
    return Success(found[0])


def remove(project: Project, id: str) -> Edit:
    def apply(item: Todo | Pinned | Connector) -> Change[Project]:
        old = project.configuration
        if isinstance(item, Todo):
            todos = project.todos.remove(item)
            return changed(replace(project, todos=todos), id, "removed", item.text)
        if isinstance(item, Connector):
            new = replace(old, connectors=old.connectors.remove(item))
        elif item in project.assets:
            assets = project.assets.remove(item)
            return changed(replace(project, assets=assets), id, "removed", item.name)
        else:
            new = replace(old, skills=old.skills.remove(item))
        return with_revision(project, new, f"removed {item.name}")

    return Result.do(apply(item) for _ in active(project) for item in item_named(project, id))


def move_pin(project: Project, id: str, latest: Pin, name: str = "") -> Edit:
    """Pin an asset or a skill to a newer commit. `name` is its name if its checkout has moved.

    Nothing changes if the text and the place are the same.
    """

    def apply(item: Pinned) -> Change[Project]:
        has_moved = item.pin.checkout != latest.checkout
        moved = Pinned(id, name if has_moved and name else item.name, latest)
        if item.pin.blob == latest.blob and not has_moved:
            return Change(project)
        if item in project.assets:
            assets = _replace_item(project.assets, item, moved)
            return changed(replace(project, assets=assets), id, "updated", at_its_commit(moved))
        new = replace(project.configuration, skills=_replace_item(skills, item, moved))
        return with_revision(project, new, f"updated skill {at_its_commit(moved)}")

    skills = project.configuration.skills
    return Result.do(
        apply(item)
        for _ in active(project)
        for item in _find_item(project, project.assets + skills, id, "asset or skill")
    )


def update_connector(project: Project, latest: Connector) -> Edit:
    old = project.configuration
    connectors = pvector(latest if one.name == latest.name else one for one in old.connectors)
    new = replace(old, connectors=connectors)
    return active(project).map(lambda _: with_revision(project, new, f"updated {latest.name}"))


def _find_item(
    project: Project, items: Iterable[Identified], id: str, what: str
) -> Result[Identified, Refusal]:
    for item in items:
        if item.id == id:
            return Success(item)
    return Failure(reasons.NO_ITEM(project=project.id, what=what, id=id))


def _replace_item(
    items: PVector[Identified], old: Identified, new: Identified
) -> PVector[Identified]:
    return items.set(items.index(old), new)


def _log_if_changed(
    old: Project, new: Project, subject: str, action: str, detail: str
) -> Change[Project]:
    return Change(old) if new == old else changed(new, subject, action, detail)


def with_revision(project: Project, configuration: Configuration, what: str) -> Change[Project]:
    if configuration == project.configuration:
        return Change(project)
    revised = replace(configuration, revision=configuration.revision + 1)
    detail = f"revision {revised.revision}: {what}"
    return changed(replace(project, configuration=revised), project.id, "configured", detail)


def at_its_commit(item: Pinned) -> str:
    return f"{item.name} at {item.pin.commit[:12]}"
