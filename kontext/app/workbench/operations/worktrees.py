"""Tasks' worktrees as the page shows them, and landing one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Literal

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result

from kontext.adapters.git.standings import has_left_its_start
from kontext.adapters.state.project_store import ProjectStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.pins import find_checkout_at
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.app.worktrees.landing import Landing, WorktreeLandRequest
from kontext.app.worktrees.listing import WorktreeList, list_worktrees
from kontext.domain.projects import reasons
from kontext.domain.projects.task import Task, locate_worktree
from kontext.domain.refusals import Refusal
from kontext.domain.routing.paths import is_within
from kontext.domain.routing.topology import Checkout
from kontext.domain.worktrees.overlaps import ListedWorktree, Overlap


@dataclass(frozen=True, slots=True)
class TaskWorktree:
    id: str  # the task's
    root: str
    outcome: Literal["landed", "discarded", "removed"] | None  # removed: by git, or by hand
    worktree: ListedWorktree | None = None  # None once it is gone
    overlaps: PVector[Overlap] = pvector()
    is_its_own: bool = False  # a linked worktree, and not the one that the page is served from


@dataclass(frozen=True)
class TaskWorktrees(Answer):
    tasks: PVector[TaskWorktree]


class TaskWorktreesRequest(Request[TaskWorktrees]):
    _: KW_ONLY
    project: str | None = argument("This project's tasks that have worktrees.", default=None)
    id: str | None = argument("Or this one task, in whatever checkout.", default=None)

    def run(self, call: Call) -> Result[TaskWorktrees, Refusal]:
        def describe(store: ProjectStore) -> Result[TaskWorktrees, Refusal]:
            found = (
                store.task(self.id).map(lambda task: [task])
                if self.id
                else Result.from_value(store.list_tasks_in_worktrees(self.project))
            )
            return found.map(lambda it: TaskWorktrees(pvector(_describe_tasks(call, store, it))))

        return open_projects(call).bind(describe)


def _describe_tasks(
    call: Call, store: ProjectStore, tasks: Sequence[Task]
) -> Iterator[TaskWorktree]:
    lists: dict[str, WorktreeList] = {}

    @cache
    def find_checkout(root: str) -> Checkout | None:
        return find_checkout_at(call, root)

    for task in tasks:
        root = locate_worktree(task)
        if store.has_lost_worktree(task):
            yield TaskWorktree(task.id, root, task.worktree_outcome or "removed")
        elif checkout := find_checkout(root):
            if checkout.common_dir not in lists:
                lists[checkout.common_dir] = list_worktrees(call, checkout)
            listing = lists[checkout.common_dir]
            for worktree in (it for it in listing.worktrees if it.root == root):
                is_its_own = bool(task.worktree) and not is_within(call.probe.start, root)
                has_landed = is_its_own and worktree.landed
                has_landed = has_landed and (
                    bool(worktree.changed) or has_left_its_start(call.repository(checkout))
                )
                overlaps = pvector(it for it in listing.overlaps if root in it.roots)
                outcome: Literal["landed"] | None = "landed" if has_landed else None
                yield TaskWorktree(task.id, root, outcome, worktree, overlaps, is_its_own)


class TaskLandRequest(Request[Landing]):
    id: str = argument("The task's id.")
    _: KW_ONLY
    message: str | None = argument("Commit its uncommitted work with this message.", default=None)

    def run(self, call: Call) -> Result[Landing, Refusal]:
        def land(store: ProjectStore, task: Task) -> Result[Landing, Refusal]:
            if task.state == "running":
                return Failure(reasons.TASK_BUSY(id=task.id))
            if store.has_lost_worktree(task):
                return Failure(reasons.WORKTREE_GONE(id=task.id, checkout=task.checkout))
            root = locate_worktree(task)
            return call.enter(root).bind(WorktreeLandRequest(root, message=self.message).run)

        return Result.do(
            landing
            for store in open_projects(call)
            for task in store.task(self.id)
            for landing in land(store, task)
        )
