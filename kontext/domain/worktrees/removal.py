"""Whether a worktree may be removed, what is kept of it, and for how long."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.refusals import Refusal
from kontext.domain.routing.paths import basename
from kontext.domain.worktrees import reasons
from kontext.domain.worktrees.naming import Worktree

KEPT_DAYS = 30
LARGE_BYTES = 1024 * 1024
RECORD_VERSION = 1


class LooseFile(NamedTuple):
    """A file whose content git could not give back."""

    path: str
    size: int
    is_bulk: bool  # large and ignored, as a database or a build's output is
    cache: str | None  # the folder around it that a tool has tagged as one that it can make again


@dataclass(frozen=True, slots=True)
class RemovalSnapshot:
    worktree: Worktree
    unlanded: Sequence[str]  # what its target lacks
    is_locked: bool
    nested: Sequence[str]  # the worktrees inside it
    running_tasks: Sequence[str]
    operations: Sequence[tuple[str, str]]  # a checkout's root, and the merge or the like there
    needed_branches: Collection[str]  # the default one, and other worktrees' own and their targets
    files: Sequence[LooseFile]


class RemovalPlan(NamedTuple):
    saved: Sequence[str]
    bulk: Sequence[LooseFile]  # among the saved, the largest first
    thinned_caches: Sequence[str]
    deletes_branch: bool


def plan_removal(seen: RemovalSnapshot, *, discard: bool) -> Result[RemovalPlan, Refusal]:
    root, branch = seen.worktree.root, seen.worktree.branch
    if seen.is_locked:
        return Failure(reasons.LOCKED(root=root))
    if seen.nested:
        return Failure(reasons.HOLDS_A_WORKTREE(root=root, nested=seen.nested[0]))
    if seen.running_tasks:
        return Failure(reasons.TASK_RUNS_THERE(root=root, id=seen.running_tasks[0]))
    for place, operation in seen.operations:
        return Failure(reasons.UNDER_WAY(operation=operation, root=place))
    if seen.unlanded and not discard:
        target, files = seen.worktree.target or "any target", reasons.name_some(seen.unlanded)
        return Failure(reasons.NOT_LANDED(root=root, target=target, files=files))
    saved = [file for file in seen.files if not _is_dropped(file)]
    bulk = sorted((file for file in saved if file.is_bulk), key=lambda it: (-it.size, it.path))
    caches = sorted({file.cache for file in seen.files if file.cache and _is_dropped(file)})
    deletes_branch = branch is not None and branch not in seen.needed_branches
    return Success(RemovalPlan([file.path for file in saved], bulk, caches, deletes_branch))


def _is_dropped(file: LooseFile) -> bool:
    """A month of builds would fill the disk, so a cache loses its large files.

    A repository in one is kept whole, since its packs may hold the only copy.
    """
    return file.is_bulk and file.cache is not None and ".git" not in file.path.split("/")


@dataclass(frozen=True, slots=True)
class SavedCheckout:
    path: str  # from the worktree's root
    git_dir: str | None  # from the clone's; None for the worktree's own
    edited: Sequence[str]  # the tracked files that are not to be taken from its index


@dataclass(frozen=True, slots=True)
class Removal:
    """The record of a removed worktree."""

    id: str  # the worktree's token
    root: str
    branch: str | None
    target: str | None
    head: str
    time: float
    deletes_branch: bool
    branch_settings: Sequence[tuple[str, str]]
    checkouts: Sequence[SavedCheckout]  # each before its submodules
    git_name: str  # of its git directory
    shelter: str  # from the clone's git directory
    is_finished: bool = False
    version: int = RECORD_VERSION

    def has_expired(self, now: float) -> bool:
        return now - self.time > KEPT_DAYS * 24 * 3600


def select_removals(name: str, place: str, removals: Sequence[Removal]) -> list[Removal]:
    """Those with this id, folder name, branch or path, the newest first."""
    found = [r for r in removals if name in (r.id, basename(r.root), r.branch) or r.root == place]
    return sorted(found, key=lambda removal: -removal.time)
