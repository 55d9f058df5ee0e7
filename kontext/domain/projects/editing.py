"""Creating a project from a template, every change to one, and undoing a removal."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.domain.projects import reasons
from kontext.domain.projects.project import (
    Configuration,
    Connector,
    LoggedChange,
    Pin,
    Pinned,
    Project,
    Todo,
    check_name,
    check_text,
    log_change,
)
from kontext.domain.refusals import Refusal

Edit = Result[LoggedChange[Project], Refusal]
Identified = TypeVar("Identified", Todo, Pinned)
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Template:
    name: str
    summary: str
    instructions: str
    todos: tuple[str, ...]


EMPTY = Template("empty", "Nothing but a name", "", ())
TEMPLATES = (
    EMPTY,
    Template(
        "feature",
        "Build something new",
        "Follow the decisions and conventions that govern the files you change, and say so when "
        "one stands in the way. Work in small steps, each with its tests.",
        ("Agree on the behaviour", "Build it, with tests", "Update the documentation"),
    ),
    Template(
        "bugfix",
        "Find a fault's cause and mend it",
        "Reproduce the fault before changing anything. Mend the cause with the smallest change "
        "that does, and add a test that fails without it.",
        ("Reproduce the fault in a test", "Find and mend the cause", "Capture what was learned"),
    ),
    Template(
        "review",
        "Judge a change without editing it",
        "Change no files. Report findings by severity, each with its file, line and evidence, and "
        "name any decision that the change contradicts.",
        ("Check the behaviour", "Check the tests", "Check it against the team's decisions"),
    ),
    Template(
        "research",
        "Compare options and propose a decision",
        "Keep what you observed apart from what you infer, and cite a source for each claim. End "
        "with one recommendation and its costs.",
        ("State the question", "Compare the options", "Propose a decision"),
    ),
)


def find_template(name: str) -> Result[Template, Refusal]:
    for template in TEMPLATES:
        if template.name == name:
            return Success(template)
    choices = ", ".join(template.name for template in TEMPLATES)
    return Failure(reasons.UNKNOWN_CHOICE(given=name, what="template", choices=choices))


def create(
    id: str, name: str, instructions: str | None, template: Template, todo_ids: Sequence[str]
) -> Edit:
    """A new project. Instructions that are given replace the template's."""
    todos = pvector(map(Todo, todo_ids, template.todos))
    given = template.instructions if instructions is None else instructions
    return Result.do(
        log_change(Project(id, title, False, Configuration(1, text), todos), id, "created", title)
        for title in check_name(name)
        for text in check_text("instructions text", given, required=False)
    )


def require_active(project: Project) -> Result[Project, Refusal]:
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
        for _ in require_active(project)
        for title in check_name(name)
    )


def set_instructions(project: Project, instructions: str) -> Edit:
    return Result.do(
        _revise_configuration(
            project, replace(project.configuration, instructions=text), "instructions"
        )
        for _ in require_active(project)
        for text in check_text("instructions text", instructions, required=False)
    )


def add_todo(project: Project, id: str, text: str) -> Edit:
    return Result.do(
        log_change(
            replace(project, todos=project.todos.append(Todo(id, words))), id, "added", words
        )
        for _ in require_active(project)
        for words in check_text("todo", text)
    )


def edit_todo(project: Project, id: str, text: str | None, done: bool | None) -> Edit:
    def apply(old: Todo, new: Todo) -> LoggedChange[Project]:
        action = "edited" if old.done == new.done else "done" if new.done else "reopened"
        edited = replace(project, todos=_replace_item(project.todos, old, new))
        return _log_if_changed(project, edited, id, action, new.text)

    return Result.do(
        apply(todo, Todo(id, words, todo.done if done is None else done))
        for _ in require_active(project)
        for todo in _find_by_id(project, project.todos, id, "todo")
        for words in check_text("todo", todo.text if text is None else text)
    )


def find_pinned_file(items: Iterable[Pinned], pin: Pin) -> Pinned | None:
    """The item that pins the same file, at whatever revision."""
    file = (pin.checkout, pin.path)
    return next((item for item in items if (item.pin.checkout, item.pin.path) == file), None)


def add_asset(project: Project, asset: Pinned) -> Edit:
    """Adding a file again changes nothing, since only `move_pin` may move a pin."""
    if find_pinned_file(project.assets, asset.pin) is not None:
        return require_active(project).map(LoggedChange)
    added = replace(project, assets=project.assets.append(asset))
    return require_active(project).map(
        lambda _: log_change(added, asset.id, "added", _describe_pinned(asset))
    )


def add_skill(project: Project, skill: Pinned) -> Edit:
    old = project.configuration
    if find_pinned_file(old.skills, skill.pin) is not None:
        return require_active(project).map(LoggedChange)
    new = replace(old, skills=old.skills.append(skill))
    return require_active(project).map(
        lambda _: _revise_configuration(project, new, f"added skill {_describe_pinned(skill)}")
    )


def add_connector(project: Project, connector: Connector) -> Edit:
    old = project.configuration
    if any(chosen.name == connector.name for chosen in old.connectors):
        return require_active(project).map(LoggedChange)
    new = replace(old, connectors=old.connectors.append(connector))
    return require_active(project).map(
        lambda _: _revise_configuration(project, new, f"added {connector.name}")
    )


def find_item(project: Project, id: str) -> Result[Todo | Pinned | Connector, Refusal]:
    """A todo, asset or skill by its id, or a connector by its name."""
    configuration = project.configuration
    items: list[Todo | Pinned] = [*project.todos, *project.assets, *configuration.skills]
    found: list[Todo | Pinned | Connector] = [item for item in items if item.id == id]
    found += [connector for connector in configuration.connectors if connector.name == id]
    if not found:
        return Failure(reasons.NO_ITEM(project=project.id, what="item", id=id))
    return Success(found[0])


def remove(project: Project, id: str) -> Edit:
    def apply(item: Todo | Pinned | Connector) -> LoggedChange[Project]:
        old = project.configuration
        if isinstance(item, Todo):
            todos = project.todos.remove(item)
            return log_change(replace(project, todos=todos), id, "removed", item.text)
        if isinstance(item, Connector):
            new = replace(old, connectors=old.connectors.remove(item))
        elif item in project.assets:
            assets = project.assets.remove(item)
            return log_change(replace(project, assets=assets), id, "removed", item.name)
        else:
            new = replace(old, skills=old.skills.remove(item))
        return _revise_configuration(project, new, f"removed {item.name}")

    return Result.do(
        apply(item) for _ in require_active(project) for item in find_item(project, id)
    )


def move_pin(project: Project, id: str, latest: Pin, name: str = "") -> Edit:
    """Pin an asset or a skill to a newer commit. `name` is its name if its checkout has moved.

    Nothing changes if the text and the place are the same.
    """

    def apply(item: Pinned) -> LoggedChange[Project]:
        has_moved = item.pin.checkout != latest.checkout
        moved = Pinned(id, name if has_moved and name else item.name, latest)
        if item.pin.blob == latest.blob and not has_moved:
            return LoggedChange(project)
        if item in project.assets:
            assets = _replace_item(project.assets, item, moved)
            return log_change(
                replace(project, assets=assets), id, "updated", _describe_pinned(moved)
            )
        new = replace(project.configuration, skills=_replace_item(skills, item, moved))
        return _revise_configuration(project, new, f"updated skill {_describe_pinned(moved)}")

    skills = project.configuration.skills
    return Result.do(
        apply(item)
        for _ in require_active(project)
        for item in _find_by_id(project, project.assets + skills, id, "asset or skill")
    )


def update_connector(project: Project, latest: Connector) -> Edit:
    old = project.configuration
    connectors = pvector(latest if one.name == latest.name else one for one in old.connectors)
    new = replace(old, connectors=connectors)
    return require_active(project).map(
        lambda _: _revise_configuration(project, new, f"updated {latest.name}")
    )


def _find_by_id(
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
) -> LoggedChange[Project]:
    return LoggedChange(old) if new == old else log_change(new, subject, action, detail)


def _revise_configuration(
    project: Project, configuration: Configuration, what: str
) -> LoggedChange[Project]:
    if configuration == project.configuration:
        return LoggedChange(project)
    revised = replace(configuration, revision=configuration.revision + 1)
    detail = f"revision {revised.revision}: {what}"
    return log_change(replace(project, configuration=revised), project.id, "configured", detail)


def _describe_pinned(item: Pinned) -> str:
    return f"{item.name} at {item.pin.commit[:12]}"


class Removal(NamedTuple):
    """What `put_back` needs in order to undo `remove`."""

    item: Todo | Pinned | Connector
    position: int
    is_skill: bool


def record_removal(project: Project, id: str) -> Result[Removal, Refusal]:
    def place(item: Todo | Pinned | Connector) -> Removal:
        old = project.configuration
        lists: list[Sequence[object]] = [project.todos, project.assets, old.skills, old.connectors]
        position = next(items.index(item) for items in lists if item in items)
        return Removal(item, position, item in old.skills)

    return find_item(project, id).map(place)


def put_back(project: Project, removal: Removal) -> Edit:
    """Restore the item with its id, pin and position, unless it has been added again."""
    item, position, is_skill = removal

    def insert(items: PVector[T], new: T) -> PVector[T]:
        return pvector([*items[:position], new, *items[position:]])

    def apply(old: Configuration) -> LoggedChange[Project]:
        if isinstance(item, Todo):
            if any(todo.id == item.id for todo in project.todos):
                return LoggedChange(project)
            todos = insert(project.todos, item)
            return log_change(replace(project, todos=todos), item.id, "put back", item.text)
        if isinstance(item, Connector):
            if any(each.name == item.name for each in old.connectors):
                return LoggedChange(project)
            new = replace(old, connectors=insert(old.connectors, item))
        elif find_pinned_file(old.skills if is_skill else project.assets, item.pin):
            return LoggedChange(project)
        elif is_skill:
            new = replace(old, skills=insert(old.skills, item))
        else:
            assets = insert(project.assets, item)
            return log_change(
                replace(project, assets=assets), item.id, "put back", _describe_pinned(item)
            )
        return _revise_configuration(project, new, f"put back {item.name}")

    return require_active(project).map(lambda _: apply(project.configuration))
