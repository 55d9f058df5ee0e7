"""Reading tasks: the list, one task, and exactly what its agent is given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import get_args

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.project_store import ProjectStore, project_in
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.app.tasks.answers import TaskAnswer, show_task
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


class TaskListRequest(Request[TaskList]):
    project: str | None = argument("Only this project's.", default=None, positional=True)
    _: KW_ONLY
    state: str | None = argument("Only those in this state.", default=None, choices=get_args(State))
    limit: int | None = argument("List no more than this many.", default=None, bounds=(1, 2**31))

    def run(self, call: Call) -> Result[TaskList, Refusal]:
        return open_projects(call).bind(self._list)

    def _list(self, store: ProjectStore) -> Result[TaskList, Refusal]:
        with store.reading() as transaction:
            known = Success(None) if self.project is None else project_in(transaction, self.project)
            return known.map(
                lambda _: TaskList(
                    pvector(transaction.list_tasks(self.project, self.state, self.limit))
                )
            )


class TaskShowRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.", positional=True)

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        return open_projects(call).bind(lambda store: store.task(self.id)).map(show_task)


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


class ContextRequest(Request[TaskContext]):
    """Your task's instructions, pinned references and message, as they were given."""

    id: str | None = argument(
        "The task's id.",
        default=None,
        positional=True,
        tool_help="default: the task you were started on",
    )
    _: KW_ONLY
    number: int | None = argument(
        "Which message; by default the one that opens the task.",
        default=None,
        tool_help="2+: a follow-up",
    )

    def run(self, call: Call) -> Result[TaskContext, Refusal]:
        id = self.id or call.session.environment.get(TASK_VARIABLE)
        if not id:
            return Failure(reasons.NO_TASK_NAMED())
        return Result.do(
            TaskContext(context.system, pvector(context.references), context.message)
            for store in open_projects(call)
            for task in store.task(id)
            for message in message_numbered(
                task, task.opening.number if self.number is None else self.number
            )
            for context in store.context(task, message)
        )
