"""`worktree add` and `init`, and the worktree of a task: a tree with its submodules."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import KW_ONLY, dataclass
from itertools import count
from typing import TypeVar

from returns.result import Failure, Result, Success

from kontext.adapters.disk.spelling import list_names, resolve_real_path
from kontext.adapters.disk.writing import lock_clone
from kontext.adapters.errors import begin_change
from kontext.adapters.git import directories, worktrees
from kontext.adapters.git.included_files import copy_included_files
from kontext.adapters.git.removals import delete_expired_files
from kontext.adapters.git.submodules import fill_submodules
from kontext.adapters.git.worktrees import PlainGit
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.state import find_readable_state
from kontext.app.requests import Request, argument
from kontext.app.worktrees import finding
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.worktrees import reasons
from kontext.domain.worktrees.naming import Worktree, find_clashing_branch

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class WorktreeAnswer(Answer):
    worktree: Worktree

    def _lines(self) -> Iterable[str]:
        made = self.worktree
        goal = f", to land on {made.target}" if made.target else ""
        yield self._inline(f"{made.root} is ready, on {made.branch or 'no branch'}{goal}.")


class WorktreeAddRequest(Request[WorktreeAnswer]):
    name: str = argument("The name of its folder and of its branch.", positional=True)
    _: KW_ONLY
    start: str = argument("The branch or commit to start from.", default="HEAD", flag="--from")
    path: str | None = argument("Its folder, if not ../REPOSITORY.worktrees/NAME.", default=None)

    def run(self, call: Call) -> Result[WorktreeAnswer, Refusal]:
        return call.target().bind(
            lambda checkout: self._add(call, finding.find_top(call, checkout))
        )

    def _add(self, call: Call, top: Checkout) -> Result[WorktreeAnswer, Refusal]:
        git = finding.open_git(call, top)
        if not worktrees.is_valid_branch_name(git, self.name):
            return Failure(reasons.BAD_NAME(name=self.name))
        delete_expired_files(top.common_dir)
        root = finding.resolve_path(call, self.path or f"{_locate_folder(call, top)}/{self.name}")
        with lock_clone(top.common_dir, "worktrees"):
            if refusal := _check_free(git, root, self.name, _list_task_places(call, top)):
                return Failure(refusal)
            return _add_worktree(
                call,
                git,
                root,
                self.name,
                self.start,
                lambda new: Success(WorktreeAnswer(worktree=new)),
            )


class WorktreeInitRequest(Request[WorktreeAnswer]):
    which: str | None = argument(finding.WHICH_HELP, default=None, positional=True)

    def run(self, call: Call) -> Result[WorktreeAnswer, Refusal]:
        def init(checkout: Checkout) -> Result[Worktree, Refusal]:
            with lock_clone(checkout.common_dir, "worktrees"):
                return _init_worktree(call, finding.open_git(call, checkout))

        found = finding.find_linked_worktree(call, self.which)
        return found.bind(init).map(lambda worktree: WorktreeAnswer(worktree=worktree))


def add_task_worktree(
    call: Call, top: Checkout, name: str, use: Callable[[Worktree], Result[T, Refusal]]
) -> Result[T, Refusal]:
    """Call `use` with a new worktree from HEAD. The name gets a number if it is taken."""
    git, folder = finding.open_git(call, top), _locate_folder(call, top)
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    places = ((resolve_real_path(f"{folder}/{each}"), f"task-{each}") for each in names)
    delete_expired_files(top.common_dir)
    with lock_clone(top.common_dir, "worktrees"):
        used = _list_task_places(call, top)
        root, branch = next(place for place in places if not _check_free(git, *place, used))
        return _add_worktree(call, git, root, branch, "HEAD", use, is_for_task=True)


def _locate_folder(call: Call, top: Checkout) -> str:
    return f"{call.relations().outermost(call.probe.worktrees(top)[0]).root}.worktrees"


def _list_task_places(call: Call, top: Checkout) -> set[str]:
    if find_readable_state(call, call.view(top)) is None:
        return set()
    from kontext.app.projects.store import open_projects_in  # it takes long to import

    if (store := open_projects_in(call, top).value_or(None)) is None:
        return set()
    with store.reading() as transaction:
        return transaction.list_task_checkouts()


def _check_free(git: PlainGit, root: str, branch: str, used: Collection[str]) -> Refusal | None:
    if (other := find_clashing_branch(branch, worktrees.list_local_branches(git))) == branch:
        return reasons.BRANCH_TAKEN(branch=branch)
    if git.resolve(LOCAL + branch):  # the disk ignores case, and a failed `add` would delete it
        return reasons.BRANCH_TAKEN(branch=branch)
    if other:
        return reasons.BRANCH_IN_THE_WAY(branch=branch, other=other)
    linked = directories.list_linked_git_dirs(git.dirs.common_dir)
    is_occupied = os.path.lexists(root) and (not os.path.isdir(root) or list_names(root))
    if is_occupied or root in map(directories.read_recorded_root, linked):
        return reasons.FOLDER_TAKEN(root=root)
    if any(paths.is_within(each, root) for each in used):
        return reasons.FOLDER_OF_A_TASK(root=root)
    return None


def _add_worktree(
    call: Call,
    git: PlainGit,
    root: str,
    branch: str,
    start: str,
    use: Callable[[Worktree], Result[T, Refusal]],
    *,
    is_for_task: bool = False,
) -> Result[T, Refusal]:
    """Make a worktree and `use` it. If either fails, nothing of it is left."""
    if "\0" in start or (commit := git.resolve(start)) is None:
        return Failure(reasons.NO_START(revision=start, root=git.dirs.root))
    is_kept = False
    try:
        new = worktrees.add_worktree(git, root, branch, commit)
        if target := worktrees.find_branch_named(git, start):
            worktrees.record_target(new.dirs, target)
        result = _init_worktree(call, new, is_for_task=is_for_task).bind(use)
        is_kept = is_successful(result)
        return result
    finally:
        if not is_kept:
            worktrees.take_back_worktree(git, root, branch)


def _init_worktree(
    call: Call, git: PlainGit, *, is_for_task: bool = False
) -> Result[Worktree, Refusal]:
    begin_change()
    root = git.dirs.root
    # Git will not move a worktree that has a shelter, and a task's worktree is promised to move.
    expects_more = not is_for_task or os.path.lexists(f"{root}/.gitmodules")
    worktrees.shelter_modules(git.dirs, expects_more=expects_more)
    for missing in list(fill_submodules(git, git.read_branch() or "worktree")):
        path = paths.strip_folder(root, missing.root)
        if missing.is_used and not is_for_task:
            return Failure(reasons.PIN_MISSING(path=path, pin=missing.pin))
        call.notes.add(reasons.NEVER_CLONED(path=path))
    main = directories.list_worktrees(git.dirs)[0]  # in a bare clone, the first that was added
    if main.root not in (root, main.git_dir):
        copy_included_files(git.open(main), git)
    return Success(finding.describe_worktree(call, git))
