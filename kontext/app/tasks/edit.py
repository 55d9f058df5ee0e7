"""Creating a task, adding to it, and ending it, with no agent involved."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import KW_ONLY
from functools import partial
from typing import Any

from returns.result import Failure, Result, Success

from kontext.adapters import liveness
from kontext.adapters.git.identity import claim_token_if_linked
from kontext.adapters.project_store import ProjectStore, project_in
from kontext.app.call import Call
from kontext.app.notes import Notes
from kontext.app.projects.pins import checkout_at
from kontext.app.projects.store import open_projects, projects_of
from kontext.app.requests import Request, argument
from kontext.app.tasks.answers import TaskAnswer, show_task
from kontext.app.tasks.messages import situate_message
from kontext.app.tasks.worktree import in_new_worktree
from kontext.domain.projects import editing, lifecycle, reasons
from kontext.domain.projects.activity import Change
from kontext.domain.projects.lifecycle import Step
from kontext.domain.projects.project import Project
from kontext.domain.projects.task import Message, Task, has_conversation, is_in_session
from kontext.domain.refusals import Note, Noted, Refusal, as_note

_STOP_SECONDS = 20


def _declare_choice(topic: str) -> Any:
    help = f"One of the {topic}s that `project agent` lists, or '' for the default."
    return argument(help, default=None)


class TaskCreateRequest(Request[TaskAnswer]):
    project: str = argument("The project's id.", positional=True)
    message: str = argument("What to ask of the agent.")
    _: KW_ONLY
    refs: Sequence[str] = argument("A todo's, asset's or skill's id.", default=(), flag="--ref")
    mode: str | None = _declare_choice("mode")
    model: str | None = _declare_choice("model")
    worktree: bool = argument("Let the agent work in a new worktree and branch.", default=False)
    dir: str | None = argument(
        "Any path inside the checkout where the agent shall work.", default=None
    )

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        notes = Notes()
        return Result.do(
            show_task(task, *notes.all())
            for checkout in call.target()
            for store in projects_of(call, checkout)
            for project in store.project(self.project)
            for message in lifecycle.compose(project, self.message, self.refs)
            for create in Success(partial(self._create, call, store, project, message, notes))
            for task in (
                in_new_worktree(
                    call, checkout, message.text, _list_used_checkouts(store), notes, create
                )
                if self.worktree
                else create(checkout.root)
            )
        )

    def _create(
        self,
        call: Call,
        store: ProjectStore,
        project: Project,
        composed: Message,
        notes: Notes,
        root: str,
    ) -> Result[Task, Refusal]:
        message = notes.take(situate_message(call, composed, root))
        worktree = claim_token_if_linked(root)
        with store.writing() as transaction:
            return Result.do(
                transaction.save_task(chosen)
                for _ in project_in(transaction, project.id).bind(editing.active)
                for created in lifecycle.create(
                    transaction.new_id("task"), project, message, root, worktree
                )
                for chosen in lifecycle.choose(created, self.mode, self.model)
                for _ in store.context(created.value, message)
            )


def _list_used_checkouts(store: ProjectStore) -> set[str]:
    with store.reading() as transaction:
        return transaction.list_task_checkouts()


class QueueRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.", positional=True)
    message: str = argument("The follow-up.")
    _: KW_ONLY
    refs: Sequence[str] = argument("A todo's, asset's or skill's id.", default=(), flag="--ref")
    mode: str | None = _declare_choice("mode")
    model: str | None = _declare_choice("model")

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        return Result.do(
            show_task(longer, *notes, *waited)
            for store in open_projects(call)
            for task in store.task(self.id)
            for project in store.project(task.project)
            for composed in lifecycle.compose(project, self.message, self.refs)
            for root in _choose_follow_up_checkout(call, store, task)
            for message, notes in Success(situate_message(call, composed, root))
            for stopped, waited in Success(_wait_for_stop(store, task))
            for longer in _append_message(
                store, stopped.id, message, self, may_move=root != task.checkout
            )
        )


def _choose_follow_up_checkout(call: Call, store: ProjectStore, task: Task) -> Result[str, Refusal]:
    """The task's checkout. If that is gone, `dir` may name another until a conversation begins."""
    is_lost = store.has_lost_worktree(task)
    if not is_lost and checkout_at(call, task.checkout):
        return Success(task.checkout)
    if call.dir and not has_conversation(task):
        return call.target().map(lambda checkout: checkout.root)
    reason = reasons.WORKTREE_GONE if is_lost else reasons.CHECKOUT_GONE
    return Failure(reason(id=task.id, checkout=task.checkout))


def _append_message(
    store: ProjectStore, id: str, message: Message, request: QueueRequest, *, may_move: bool
) -> Result[Task, Refusal]:
    def decide(project: Project, task: Task) -> Step:
        change = lifecycle.follow_up(task, message)
        return Result.do(
            chosen
            for _ in editing.active(project)
            for chosen in lifecycle.choose(change, request.mode, request.model)
            for _ in store.context(change.value, change.value.messages[-1])
        )

    return store.step_with_project(id, decide, may_move=may_move)


class TaskConfigureRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.", positional=True)
    _: KW_ONLY
    mode: str | None = _declare_choice("mode")
    model: str | None = _declare_choice("model")

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        def decide(project: Project, task: Task) -> Step:
            step = lifecycle.choose(Change(task), self.mode, self.model)
            return editing.active(project).bind(lambda _: step)

        return Result.do(
            show_task(task)
            for store in open_projects(call)
            for task in store.step_with_project(self.id, decide)
        )


class WithdrawRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.", positional=True)
    number: int = argument("The message's number, as `task show` gives it.", positional=True)

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        def show(task: Task) -> TaskAnswer:
            is_kept = is_in_session(task, task.messages[self.number - 1])
            return show_task(task, *[as_note(reasons.AGENT_KEEPS())] * is_kept)

        return Result.do(
            show(task)
            for store in open_projects(call)
            for task in store.step(self.id, lambda old: lifecycle.withdraw(old, self.number))
        )


class CancelRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.", positional=True)

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        def cancel(task: Task) -> Step:
            return lifecycle.cancel(task, attended=liveness.is_attendant(task.runner))

        return Result.do(
            show_task(stopped, *notes)
            for store in open_projects(call)
            for task in store.step(self.id, cancel)
            for stopped, notes in Success(_wait_for_stop(store, task))
        )


def _wait_for_stop(store: ProjectStore, task: Task) -> Noted[Task]:
    """Wait for a stop in progress, which would withdraw whatever is queued before it ends."""
    deadline = time.monotonic() + _STOP_SECONDS
    while task.stopping and time.monotonic() < deadline:
        time.sleep(0.05)
        task = store.task(task.id).value_or(task)
    late = Note("still_stopping", "Its runner has been asked to stop, and has not yet.")
    return Noted(task, [late] if task.stopping else [])


class ReportRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.", positional=True)
    state: str = argument(
        "What the task has become.",
        positional=True,
        choices=("running", "completed", "failed", "cancelled"),
    )
    _: KW_ONLY
    outcome: str = argument("What came of it; a failure needs its reason.", default="")
    pid: int | None = argument(
        "With `running`: the task fails if this process ends first.",
        default=None,
        bounds=(1, 2**31 - 1),
    )

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        return Result.do(
            show_task(reported)
            for store in open_projects(call)
            for reported in store.step_with_project(self.id, self._report)
        )

    def _report(self, project: Project, task: Task) -> Step:
        if liveness.is_attendant(task.runner):
            return Failure(reasons.TASK_BUSY(id=task.id))
        step = lifecycle.report(task, self.state, self.outcome, liveness.orchestrator(self.pid))
        # Work that was under way when its project was archived may still be reported on.
        return step if task.state == "running" else editing.active(project).bind(lambda _: step)
