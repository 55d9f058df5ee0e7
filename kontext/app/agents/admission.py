"""What is refused before an agent starts, and what an unexpected exception is reported as."""

import os
import traceback

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.adapters.state.project_store import ProjectStore
from kontext.app.call import Call
from kontext.app.projects.pins import find_checkout_at
from kontext.app.projects.store import open_projects
from kontext.app.session import Session
from kontext.domain.projects import editing, lifecycle, reasons
from kontext.domain.projects.task import (
    Task,
)
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.confinement import Effect


def admit_task(
    session: Session, id: str, dir: str | None, *, to_run: bool
) -> Result[tuple[ProjectStore, Task, str], Refusal]:
    """Check all that can be refused before an agent starts, and find the checkout to start in."""

    def choose_checkout(store: ProjectStore, task: Task) -> Result[str, Refusal]:
        if dir and to_run:
            return call.target().map(lambda checkout: checkout.root)
        if not to_run and not task.session:
            return Success(task.checkout)
        if (checkout := find_checkout_at(call, task.checkout)) is None:
            if not to_run and store.has_lost_worktree(task):
                return Success(task.checkout)
            return Failure(reasons.CHECKOUT_GONE(id=id, checkout=task.checkout))
        return call.admit(checkout).map(lambda admitted: admitted.root)

    with Call(session, Effect.CHANGE) as call:
        return Result.do(
            (store, task, root)
            for store in call.enter(dir).bind(open_projects)
            for task in store.task(id)
            for root in choose_checkout(store, task)
            for _ in (check_sendable(store, task) if to_run else Success(None))
        )


def check_sendable(store: ProjectStore, task: Task) -> Result[object, Refusal]:
    checks: list[Result[object, Refusal]] = [
        store.project(task.project).bind(editing.require_active)
    ]
    checks += [store.context(task, message) for message in lifecycle.list_due_messages(task)]
    return next((check for check in checks if not is_successful(check)), Success(None))


def explain_exception(error: Exception) -> Refusal:
    """An exception that escaped would leave a task that seems to have lost its process."""
    if isinstance(error, MachineError):
        return error.refusal
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{os.path.basename(frame.filename)}:{frame.lineno}"
    return reasons.UNEXPECTED(place=place, error=f"{type(error).__name__}: {error}".rstrip(".: "))
