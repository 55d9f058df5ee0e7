"""Creating a project, and changing its name, instructions, todos and whether it is archived."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import KW_ONLY

from returns.result import Failure, Result, Success

from kontext.adapters.state.project_store import ProjectStore
from kontext.app.call import Call
from kontext.app.projects.answers import ProjectAnswer, TodoAnswer, show_project
from kontext.app.projects.keeping import edit_keeping_pins
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.domain import reasons
from kontext.domain.projects import editing
from kontext.domain.projects.editing import Edit, Template, find_template
from kontext.domain.projects.project import LoggedChange, Project
from kontext.domain.refusals import Refusal, is_successful


def edit_project(
    call: Call, id: str, decide: Callable[[Project], Edit]
) -> Result[ProjectAnswer, Refusal]:
    return Result.do(
        show_project(call, project)
        for store in open_projects(call)
        for project in edit_keeping_pins(call, store, id, lambda project, _: decide(project))
    )


class ProjectCreateRequest(Request[ProjectAnswer]):
    name: str = argument("What to call it.", positional=True)
    _: KW_ONLY
    instructions: str | None = argument(
        "Given to each task's agent as system context.", default=None
    )
    template: str = argument("Start from one that `project choices` lists.", default="empty")

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return Result.do(
            show_project(call, project)
            for store in open_projects(call)
            for template in find_template(self.template)
            for project in self._create(store, template)
        )

    def _create(self, store: ProjectStore, template: Template) -> Result[Project, Refusal]:
        with store.writing() as transaction:
            id, todo_ids = (
                transaction.new_id("project"),
                [transaction.new_id("todo") for _ in template.todos],
            )
            created = editing.create(id, self.name, self.instructions, template, todo_ids)
            if is_successful(created):
                transaction.assign_repository(id, store.repository)
            return created.map(transaction.save_project)


class ConfigureRequest(Request[ProjectAnswer]):
    project: str = argument("The project's id.", positional=True)
    _: KW_ONLY
    instructions: str | None = argument(
        "New instructions, for tasks made from now on.", default=None
    )
    name: str | None = argument("A new name.", default=None)

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        if self.instructions is None and self.name is None:
            return Failure(reasons.MISSING_ARGUMENT(name="instructions"))
        return edit_project(call, self.project, self.decide)

    def decide(self, project: Project) -> Edit:
        def instruct(named: Project) -> Edit:
            given = self.instructions
            return (
                Success(LoggedChange(named))
                if given is None
                else editing.set_instructions(named, given)
            )

        return Result.do(
            renamed.then(instructed)
            for renamed in editing.rename(project, project.name if self.name is None else self.name)
            for instructed in instruct(renamed.value)
        )


class ArchiveRequest(Request[ProjectAnswer]):
    project: str = argument("The project's id.", positional=True)

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return edit_project(call, self.project, editing.archive)


class RestoreRequest(Request[ProjectAnswer]):
    project: str = argument("The project's id.", positional=True)

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return edit_project(call, self.project, editing.restore)


class AddTodoRequest(Request[TodoAnswer]):
    project: str = argument("The project's id.", positional=True)
    text: str = argument("What there is to do.", positional=True)

    def run(self, call: Call) -> Result[TodoAnswer, Refusal]:
        return Result.do(
            TodoAnswer(project.todos[-1])
            for store in open_projects(call)
            for project in store.edit(
                self.project,
                lambda old, transaction: editing.add_todo(
                    old, transaction.new_id("todo"), self.text
                ),
            )
        )


class EditTodoRequest(Request[ProjectAnswer]):
    project: str = argument("The project's id.", positional=True)
    todo: str = argument("The todo's id.", positional=True)
    _: KW_ONLY
    text: str | None = argument("New words for it.", default=None)
    status: str | None = argument(
        "Tick it off, or reopen it.", default=None, choices=("done", "open")
    )

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return edit_project(call, self.project, self.decide)

    def decide(self, project: Project) -> Edit:
        done = None if self.status is None else self.status == "done"
        return editing.edit_todo(project, self.todo, self.text, done)


class RemoveRequest(Request[ProjectAnswer]):
    project: str = argument("The project's id.", positional=True)
    item: str = argument("A todo's, asset's or skill's id, or a connector's name.", positional=True)

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return edit_project(call, self.project, lambda p: editing.remove(p, self.item))
