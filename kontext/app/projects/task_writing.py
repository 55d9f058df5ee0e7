"""Creating a task, adding to it, and ending it, with no agent involved."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from returns.result import Failure, Result

from kontext.adapters import liveness
from kontext.app.call import Call
from kontext.app.operations import perform
from kontext.app.projects.arguments import project_argument, task_argument
from kontext.app.projects.desk import Desk, desk_of, open_desk, project_in
from kontext.app.projects.task_answers import TaskAnswer, show_task
from kontext.app.reading.brief import BriefRequest
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain.projects import editing, lifecycle, reasons
from kontext.domain.projects.lifecycle import Step
from kontext.domain.projects.project import Project
from kontext.domain.projects.task import Message, Task
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing import paths
from kontext.domain.secrets import redact

_STOP_SECONDS = 20


@dataclass(frozen=True)
class CreateRequest(Request[TaskAnswer]):
    project: str = project_argument()
    message: str = argument("What to ask of the agent.")
    refs: Sequence[str] = argument("A todo's, asset's or skill's id.", (), flag="--ref")
    dir: str | None = argument("Any path inside the checkout where the agent shall work.", None)

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        return Result.do(
            show_task(task)
            for checkout in call.target(self.dir)
            for desk in desk_of(call, checkout)
            for project in desk.project(self.project)
            for message in _compose(call, project, self.message, self.refs, self.dir)
            for task in _create(desk, project, message, checkout.root)
        )


def _create(desk: Desk, project: Project, message: Message, root: str) -> Result[Task, Refusal]:
    with desk.writing() as ledger:
        return Result.do(
            ledger.save_task(created)
            for _ in project_in(ledger, project.id).bind(editing.active)
            for created in lifecycle.create(ledger.new_id("task"), project, message, root)
            for _ in desk.context(created.value, message)
        )


@dataclass(frozen=True)
class QueueRequest(Request[TaskAnswer]):
    id: str = task_argument()
    message: str = argument("The follow-up.")
    refs: Sequence[str] = argument("A todo's, asset's or skill's id.", (), flag="--ref")
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        return Result.do(
            show_task(longer)
            for desk in open_desk(call, self.dir)
            for task in desk.task(self.id)
            for project in desk.project(task.project)
            for message in _compose(call, project, self.message, self.refs, self.dir)
            for longer in _append(desk, _once_stopped(call, desk, task).id, message)
        )


def _append(desk: Desk, id: str, message: Message) -> Result[Task, Refusal]:
    def decide(task: Task) -> Step:
        change = lifecycle.follow_up(task, message)
        return desk.context(change.value, change.value.messages[-1]).map(lambda _: change)

    return desk.step(id, decide)


def _compose(
    call: Call, project: Project, text: str, ids: Sequence[str], dir: str | None
) -> Result[Message, Refusal]:
    """A message with the brief for its assets' paths, as that is at this moment."""

    def with_brief(message: Message) -> Message:
        pins = [one.pin for one in message.references if one.pin and one.kind == "asset"]
        if not pins:
            return message
        focus = [paths.join(pin.checkout, pin.path) for pin in pins]
        brief = perform(call.session, BriefRequest(focus, dir=dir)).alt(call.note)
        return replace(message, brief=brief.map(lambda it: redact(it.text)[0]).value_or(""))

    return lifecycle.compose(project, text, ids).map(with_brief)


@dataclass(frozen=True)
class WithdrawRequest(Request[TaskAnswer]):
    id: str = task_argument()
    number: int = argument("The message's number, as `task show` gives it.", positional=True)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        return Result.do(
            show_task(task)
            for desk in open_desk(call, self.dir)
            for task in desk.step(self.id, lambda old: lifecycle.withdraw(old, self.number))
        )


@dataclass(frozen=True)
class CancelRequest(Request[TaskAnswer]):
    id: str = task_argument()
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        def cancel(task: Task) -> Step:
            return lifecycle.cancel(task, attended=liveness.is_attendant(task.runner))

        return Result.do(
            show_task(_once_stopped(call, desk, task))
            for desk in open_desk(call, self.dir)
            for task in desk.step(self.id, cancel)
        )


def _once_stopped(call: Call, desk: Desk, task: Task) -> Task:
    """Wait for a stop in progress, which would withdraw whatever is queued before it ends."""
    deadline = time.monotonic() + _STOP_SECONDS
    while task.stopping and time.monotonic() < deadline:
        time.sleep(0.05)
        task = desk.task(task.id).value_or(task)
    if task.stopping:
        call.note(Note("still_stopping", "Its runner has been asked to stop, and has not yet."))
    return task


@dataclass(frozen=True)
class ReportRequest(Request[TaskAnswer]):
    id: str = task_argument()
    state: str = argument(
        "What the task has become.",
        positional=True,
        choices=("running", "completed", "failed", "cancelled"),
    )
    outcome: str = argument("What came of it; a failure needs its reason.", "")
    pid: int | None = argument(
        "With `running`: the task fails if this process ends first.", None, bounds=(1, 2**31 - 1)
    )
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        return Result.do(
            show_task(reported)
            for desk in open_desk(call, self.dir)
            for task in desk.task(self.id)
            for project in desk.project(task.project)
            for reported in desk.step(self.id, partial(self._report, project))
        )

    def _report(self, project: Project, task: Task) -> Step:
        if liveness.is_attendant(task.runner):
            return Failure(reasons.TASK_BUSY(id=task.id))
        step = lifecycle.report(task, self.state, self.outcome, liveness.orchestrator(self.pid))
        # Work that was under way when its project was archived may still be reported on.
        return step if task.state == "running" else editing.active(project).bind(lambda _: step)
