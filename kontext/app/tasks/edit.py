"""Creating a task, in a new worktree if asked, adding to it and ending it, with no agent."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY
from functools import partial
from typing import Any, TypeVar

from returns.result import Failure, Result, Success

from kontext.adapters import liveness
from kontext.adapters.git import directories, index
from kontext.adapters.git.identity import claim_token_if_linked
from kontext.adapters.state.project_store import ProjectStore, require_project
from kontext.app.call import Call
from kontext.app.projects.keeping import keep_message_pins
from kontext.app.projects.pins import find_checkout_at
from kontext.app.projects.store import open_projects, open_projects_in
from kontext.app.requests import Request, argument
from kontext.app.tasks.browse import TaskAnswer, show_task
from kontext.app.tasks.messages import situate_message
from kontext.app.worktrees.adding import add_task_worktree
from kontext.app.worktrees.finding import find_top
from kontext.domain.projects import editing, lifecycle, reasons
from kontext.domain.projects.lifecycle import Step
from kontext.domain.projects.project import LoggedChange, Project
from kontext.domain.projects.task import Message, Task, has_conversation, is_in_session
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.worktrees.naming import Worktree

T = TypeVar("T")
_WORDS_IN_A_NAME = 5

_STOP_SECONDS = 20


def _use_new_worktree(
    call: Call,
    checkout: Checkout,
    title: str,
    use: Callable[[str], Result[T, Refusal]],
) -> Result[T, Refusal]:
    """Call `use` with the checkout's root in a new worktree, which is removed if `use` fails.

    A submodule gets a worktree of its superproject, so that the whole tree is the agent's own.
    """
    from kontext.domain.records.editing.new_record import make_slug

    top = find_top(call, checkout)
    repository = call.repository(top)
    if repository.head().commit is None:
        return Failure(reasons.NO_COMMIT_TO_BRANCH(checkout=top.root))
    if index.list_changed_files(repository.git):
        call.notes.add(reasons.LEFT_BEHIND(checkout=top.root))

    def use_checkout(new: Worktree) -> Result[T, Refusal]:
        root = paths.join(new.root, paths.strip_folder(top.root, checkout.root))
        if not directories.find_checkout_at(root):
            return Failure(reasons.NOT_IN_WORKTREE(checkout=checkout.root))
        return use(root)

    name = make_slug(" ".join(title.split()[:_WORDS_IN_A_NAME]))
    return add_task_worktree(call, top, name, use_checkout)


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
        return Result.do(
            show_task(task)
            for checkout in call.target()
            for store in open_projects_in(call, checkout)
            for project in store.project(self.project)
            for message in lifecycle.compose_message(project, self.message, self.refs)
            for create in Success(partial(self._create, call, store, project, message))
            for task in (
                _use_new_worktree(call, checkout, message.text, create)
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
        root: str,
    ) -> Result[Task, Refusal]:
        message = situate_message(call, composed, root)
        worktree = claim_token_if_linked(root)
        with store.writing() as transaction:
            latest = require_project(transaction, project.id).bind(editing.require_active)
            return Result.do(
                transaction.save_task(chosen)
                for _ in latest.map(lambda it: keep_message_pins(call, store, it, message))
                for created in lifecycle.create(
                    transaction.new_id("task"), project, message, root, worktree
                )
                for chosen in lifecycle.choose_mode_and_model(created, self.mode, self.model)
                for _ in store.context(created.value, message)
            )


class QueueRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.", positional=True)
    message: str = argument("The follow-up.")
    _: KW_ONLY
    refs: Sequence[str] = argument("A todo's, asset's or skill's id.", default=(), flag="--ref")
    mode: str | None = _declare_choice("mode")
    model: str | None = _declare_choice("model")

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        return Result.do(
            show_task(longer)
            for store in open_projects(call)
            for task in store.task(self.id)
            for project in store.project(task.project)
            for composed in lifecycle.compose_message(project, self.message, self.refs)
            for root in _choose_follow_up_checkout(call, store, task)
            for message in Success(situate_message(call, composed, root))
            for stopped in Success(_wait_for_stop(call, store, task))
            for longer in _append_message(
                call, store, stopped.id, message, self, may_move=root != task.checkout
            )
        )


def _choose_follow_up_checkout(call: Call, store: ProjectStore, task: Task) -> Result[str, Refusal]:
    """The task's checkout. If that is gone, `dir` may name another until a conversation begins."""
    is_lost = store.has_lost_worktree(task)
    if not is_lost and find_checkout_at(call, task.checkout):
        return Success(task.checkout)
    if call.dir and not has_conversation(task):
        return call.target().map(lambda checkout: checkout.root)
    reason = reasons.WORKTREE_GONE if is_lost else reasons.CHECKOUT_GONE
    return Failure(reason(id=task.id, checkout=task.checkout))


def _append_message(
    call: Call,
    store: ProjectStore,
    id: str,
    message: Message,
    request: QueueRequest,
    *,
    may_move: bool,
) -> Result[Task, Refusal]:
    def decide(project: Project, task: Task) -> Step:
        keep_message_pins(call, store, project, message)
        change = lifecycle.queue_follow_up(task, message)
        return Result.do(
            chosen
            for _ in editing.require_active(project)
            for chosen in lifecycle.choose_mode_and_model(change, request.mode, request.model)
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
            step = lifecycle.choose_mode_and_model(LoggedChange(task), self.mode, self.model)
            return editing.require_active(project).bind(lambda _: step)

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
            call.notes.add(reasons.AGENT_KEEPS() if is_kept else None)
            return show_task(task)

        return Result.do(
            show(task)
            for store in open_projects(call)
            for task in store.step(self.id, lambda old: lifecycle.withdraw(old, self.number))
        )


class CancelRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.", positional=True)

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        def cancel(task: Task) -> Step:
            return lifecycle.cancel(task, attended=liveness.is_runner_mark(task.runner))

        return Result.do(
            show_task(stopped)
            for store in open_projects(call)
            for task in store.step(self.id, cancel)
            for stopped in Success(_wait_for_stop(call, store, task))
        )


def _wait_for_stop(call: Call, store: ProjectStore, task: Task) -> Task:
    """Wait for a stop in progress, which would withdraw whatever is queued before it ends."""
    deadline = time.monotonic() + _STOP_SECONDS
    while task.stopping and time.monotonic() < deadline:
        time.sleep(0.05)
        task = store.task(task.id).value_or(task)
    if task.stopping:
        call.notes.add(
            Note("still_stopping", "Its runner has been asked to stop, and has not yet.")
        )
    return task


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
        if liveness.is_runner_mark(task.runner):
            return Failure(reasons.TASK_BUSY(id=task.id))
        step = lifecycle.report(
            task, self.state, self.outcome, liveness.make_orchestrator_mark(self.pid)
        )
        # Work that was under way when its project was archived may still be reported on.
        return (
            step
            if task.state == "running"
            else editing.require_active(project).bind(lambda _: step)
        )
