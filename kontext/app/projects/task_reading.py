"""Reading tasks: the list, one task, and exactly what its agent is given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import get_args

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.arguments import limit_argument, task_argument
from kontext.app.projects.desk import Desk, open_desk, project_in
from kontext.app.projects.task_answers import TaskAnswer, show_task
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain.projects import reasons
from kontext.domain.projects.context import Resource
from kontext.domain.projects.task import TASK_VARIABLE, State, TaskRow, message_numbered
from kontext.domain.refusals import Refusal


@dataclass(frozen=True)
class TaskList(Answer):
    tasks: PVector[TaskRow]

    def _lines(self) -> Iterator[str]:
        yield from (f"{row.id}  {row.project}  {row.state:9}  {row.title}" for row in self.tasks)
        if not self.tasks:
            yield "No tasks found. `kontext task create PROJECT --message TEXT` makes one."


@dataclass(frozen=True)
class ListRequest(Request[TaskList]):
    project: str | None = argument("Only this project's.", None, positional=True)
    state: str | None = argument("Only those in this state.", None, choices=get_args(State))
    limit: int | None = limit_argument()
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[TaskList, Refusal]:
        return open_desk(call, self.dir).bind(self._list)

    def _list(self, desk: Desk) -> Result[TaskList, Refusal]:
        with desk.reading() as ledger:
            known = Success(None) if self.project is None else project_in(ledger, self.project)
            return known.map(
                lambda _: TaskList(pvector(ledger.tasks(self.project, self.state, self.limit)))
            )


@dataclass(frozen=True)
class ShowRequest(Request[TaskAnswer]):
    id: str = task_argument()
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        return open_desk(call, self.dir).bind(lambda desk: desk.task(self.id)).map(show_task)


@dataclass(frozen=True)
class TaskContext(Answer):
    system: str
    references: PVector[Resource]
    message: str

    def _lines(self) -> Iterator[str]:
        yield from ("# System context", self.system)
        if self.references:
            yield "\n# References"
        yield from (reference.text for reference in self.references)
        yield from ("\n# Message", self.message)


@dataclass(frozen=True)
class ContextRequest(Request[TaskContext]):
    """Your task's instructions, pinned references and message, as they were given."""

    id: str | None = argument(
        "The task's id.", None, positional=True, tool_help="default: the task you were started on"
    )
    number: int | None = argument(
        "Which message; by default the one that opens the task.", None, tool_help="2+: a follow-up"
    )
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[TaskContext, Refusal]:
        id = self.id or call.session.environment.get(TASK_VARIABLE)
        if not id:
            return Failure(reasons.NO_TASK_NAMED())
        return Result.do(
            TaskContext(context.system, pvector(context.references), context.message)
            for desk in open_desk(call, self.dir)
            for task in desk.task(id)
            for message in message_numbered(
                task, task.opening.number if self.number is None else self.number
            )
            for context in desk.context(task, message)
        )
