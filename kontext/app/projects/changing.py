"""Creating a project, and changing its name, instructions, todos and standing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from returns.result import Failure, Result, Success

from kontext.app.call import Call
from kontext.app.projects.arguments import project_argument
from kontext.app.projects.desk import Desk, open_desk
from kontext.app.projects.project_answers import ProjectAnswer, TodoAnswer, show_project
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain import reasons
from kontext.domain.projects import editing
from kontext.domain.projects.activity import Change
from kontext.domain.projects.editing import Edit
from kontext.domain.projects.project import Project
from kontext.domain.projects.templates import Template, template_named
from kontext.domain.refusals import Refusal


def edit_project(
    call: Call, dir: str | None, id: str, decide: Callable[[Project], Edit]
) -> Result[ProjectAnswer, Refusal]:
    return Result.do(
        show_project(call, project)
        for desk in open_desk(call, dir)
        for project in desk.edit(id, lambda project, _: decide(project))
    )


@dataclass(frozen=True)
class CreateRequest(Request[ProjectAnswer]):
    name: str = argument("What to call it.", positional=True)
    instructions: str | None = argument("Given to each task's agent as system context.", None)
    template: str = argument("Start from one that `project choices` lists.", "empty")
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return Result.do(
            show_project(call, project)
            for desk in open_desk(call, self.dir)
            for template in template_named(self.template)
            for project in self._create(desk, template)
        )

    def _create(self, desk: Desk, template: Template) -> Result[Project, Refusal]:
        with desk.writing() as ledger:
            id, todo_ids = ledger.new_id("project"), [ledger.new_id("todo") for _ in template.todos]
            created = editing.create(id, self.name, self.instructions, template, todo_ids)
            return created.map(ledger.save_project)


@dataclass(frozen=True)
class ConfigureRequest(Request[ProjectAnswer]):
    project: str = project_argument()
    instructions: str | None = argument("New instructions, for tasks made from now on.", None)
    name: str | None = argument("A new name.", None)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        if self.instructions is None and self.name is None:
            return Failure(reasons.MISSING_ARGUMENT(name="instructions"))
        return edit_project(call, self.dir, self.project, self._configure)

    def _configure(self, project: Project) -> Edit:
        def instruct(named: Project) -> Edit:
            given = self.instructions
            return Success(Change(named)) if given is None else editing.instruct(named, given)

        return Result.do(
            renamed.then(instructed)
            for renamed in editing.rename(project, project.name if self.name is None else self.name)
            for instructed in instruct(renamed.value)
        )


@dataclass(frozen=True)
class ArchiveRequest(Request[ProjectAnswer]):
    project: str = project_argument()
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return edit_project(call, self.dir, self.project, editing.archive)


@dataclass(frozen=True)
class RestoreRequest(Request[ProjectAnswer]):
    project: str = project_argument()
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return edit_project(call, self.dir, self.project, editing.restore)


@dataclass(frozen=True)
class AddTodoRequest(Request[TodoAnswer]):
    project: str = project_argument()
    text: str = argument("What there is to do.", positional=True)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[TodoAnswer, Refusal]:
        return Result.do(
            TodoAnswer(project.todos[-1])
            for desk in open_desk(call, self.dir)
            for project in desk.edit(
                self.project,
                lambda old, ledger: editing.add_todo(old, ledger.new_id("todo"), self.text),
            )
        )


@dataclass(frozen=True)
class EditTodoRequest(Request[ProjectAnswer]):
    project: str = project_argument()
    todo: str = argument("The todo's id.", positional=True)
    text: str | None = argument("New words for it.", None)
    status: str | None = argument("Tick it off, or reopen it.", None, choices=("done", "open"))
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        done = None if self.status is None else self.status == "done"
        return edit_project(
            call, self.dir, self.project, lambda p: editing.edit_todo(p, self.todo, self.text, done)
        )


@dataclass(frozen=True)
class RemoveRequest(Request[ProjectAnswer]):
    project: str = project_argument()
    item: str = argument("A todo's, asset's or skill's id, or a connector's name.", positional=True)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        return edit_project(call, self.dir, self.project, lambda p: editing.remove(p, self.item))
