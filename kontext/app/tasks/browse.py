"""Reading tasks: the list, one task, and exactly what its agent is given."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import get_args

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.state.project_store import ProjectStore, require_project
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.domain.projects import reasons
from kontext.domain.projects.context import Resource
from kontext.domain.projects.lifecycle import can_run
from kontext.domain.projects.task import (
    TASK_VARIABLE,
    Chip,
    Delivery,
    Message,
    State,
    Task,
    TaskRow,
    find_message,
    has_conversation,
    is_passed_over,
    list_chips,
)
from kontext.domain.refusals import Refusal
from kontext.domain.text import fit_line


@dataclass(frozen=True, slots=True)
class ShownMessage:
    number: int
    text: str
    chips: tuple[Chip, ...]
    delivery: Delivery
    is_set_aside: bool = False  # a stop withdrew it before it was sent


@dataclass(frozen=True, slots=True)
class ShownTask:
    id: str
    project: str
    title: str
    state: State
    reason: str | None  # why it failed
    outcome: str | None  # what an orchestrator said of any other ending
    revision: int
    checkout: str
    agent: str | None
    session: str | None
    can_run: bool
    can_change_agent: bool
    messages: PVector[ShownMessage]
    mode: str | None = None  # this and the next are as chosen; None leaves it to the default
    model: str | None = None
    turns_with_changes: tuple[int, ...] = ()  # counted from 1, as `task changes --turn` takes them


@dataclass(frozen=True)
class TaskAnswer(Answer):
    task: ShownTask

    def _lines(self) -> Iterator[str]:
        task = self.task
        yield f"# {task.id} is {task.state}: {task.title}"
        if said := task.reason or task.outcome:
            yield f"  {fit_line(said)}"
        agent = f", by {task.agent}" if task.agent else ""
        mode = f", in mode {task.mode}" if task.mode else ""
        model = f", with model {task.model}" if task.model else ""
        where = fit_line(f"in {task.checkout}{agent}{mode}{model}")
        yield f"Of {task.project} at configuration revision {task.revision}, {where}"
        for message in task.messages:
            words = f"{fit_line(message.text, 100)}{format_chips(message.chips)}"
            yield f"{message.number}. ({message.delivery}) {words}"


def show_task(task: Task) -> TaskAnswer:
    def decide_delivery(message: Message) -> Delivery:
        is_left = message.delivery in ("queued", "failed") and is_passed_over(task, message)
        return "stopped" if is_left else message.delivery

    has_failed = task.state == "failed"
    messages = (
        ShownMessage(m.number, m.text, list_chips(m), decide_delivery(m), m.is_set_aside)
        for m in task.messages
    )
    return TaskAnswer(
        ShownTask(
            task.id,
            task.project,
            task.title,
            task.state,
            task.outcome if has_failed else None,
            None if has_failed else task.outcome or None,
            task.configuration.revision,
            task.checkout,
            task.agent or None,
            task.session or None,
            can_run(task),
            not has_conversation(task),
            pvector(messages),
            task.mode or None,
            task.model or None,
            tuple(number for number, turn in enumerate(task.turns, 1) if turn.has_changes),
        ),
    )


def format_chips(chips: tuple[Chip, ...]) -> str:
    return "".join(f" [@{chip.name}]" for chip in chips)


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
            known = (
                Success(None)
                if self.project is None
                else require_project(transaction, self.project)
            )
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
            for message in find_message(
                task, task.opening.number if self.number is None else self.number
            )
            for context in store.context(task, message)
        )
