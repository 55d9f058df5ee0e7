"""`worktree remove` and `restore`."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from functools import partial
from shlex import quote
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters.disk.spelling import list_names
from kontext.adapters.disk.writing import lock_clone
from kontext.adapters.git import checkouts, directories, removals, submodules, worktrees
from kontext.adapters.git.default_branch import find_default_branch
from kontext.adapters.git.identity import claim_token
from kontext.adapters.git.journal import Journal, open_journal
from kontext.adapters.git.pinned_commits import ALL_BRANCHES, keep_pinned_commits
from kontext.adapters.git.prediction import Predictor
from kontext.adapters.git.removals import Removals
from kontext.adapters.git.standings import has_left_its_start
from kontext.adapters.git.work import read_work
from kontext.adapters.git.worktrees import PlainGit
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.store import open_projects_in
from kontext.app.requests import Request, argument
from kontext.app.worktrees import finding
from kontext.app.worktrees.adding import WorktreeAnswer
from kontext.app.worktrees.delivery import explain_interruption
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.projects.lifecycle import record_outcome
from kontext.domain.refusals import Refusal
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import basename, is_within
from kontext.domain.routing.topology import Checkout
from kontext.domain.worktrees import reasons
from kontext.domain.worktrees.naming import Worktree, choose_worktree, list_refs_of
from kontext.domain.worktrees.removal import (
    KEPT_DAYS,
    Removal,
    RemovalPlan,
    RemovalSnapshot,
    plan_removal,
    select_removals,
)


@dataclass(frozen=True, slots=True)
class RemovedWorktree:
    root: str
    branch: str | None


@dataclass(frozen=True, kw_only=True)
class Removed(Answer):
    removed: RemovedWorktree

    def _lines(self) -> Iterable[str]:
        root = self.removed.root
        yield self._inline(f"Removed {root}.")
        name = quote(root if basename(root).startswith("-") else basename(root))
        yield self._inline(
            f"For {KEPT_DAYS} days, `kontext worktree restore {name}` brings it back."
        )


class _Clone(NamedTuple):
    """A clone whose landings, removals and additions are waiting for this command."""

    top: Checkout
    git: PlainGit
    journal: Journal
    store: Removals
    removed: Sequence[Removal]


@contextmanager
def _open_clone(call: Call, checkout: Checkout) -> Iterator[_Clone]:
    top = finding.find_top(call, checkout)
    own = finding.open_git(call, top)
    git = submodules.open_bare(own, own.dirs)
    with open_journal(git) as journal, lock_clone(top.common_dir, "worktrees"):
        store = Removals(journal, git)
        removed, now = store.settle(), time.time()
        for removal in removed:
            if removal.has_expired(now):
                keep_pinned_commits(journal, git, (), [ALL_BRANCHES])
                store.expire(removal)
        yield _Clone(top, git, journal, store, [it for it in removed if not it.has_expired(now)])


class _Candidate(NamedTuple):
    root: str
    branch: str | None
    dirs: GitDirs


class WorktreeRemoveRequest(Request[Removed]):
    which: str = argument(finding.WHICH_HELP, positional=True)
    _: KW_ONLY
    discard: bool = argument("Remove it even if its work has not landed.", default=False)

    def run(self, call: Call) -> Result[Removed, Refusal]:
        return call.target().bind(lambda checkout: self._find_and_remove(call, checkout))

    def _find_and_remove(self, call: Call, checkout: Checkout) -> Result[Removed, Refusal]:
        place = finding.resolve_path(call, self.which)
        with _open_clone(call, checkout) as clone:
            present = [
                (it.root, it)
                for it in directories.list_worktrees(clone.git.dirs)
                if it.root != it.git_dir
            ]
            known = [
                _Candidate(root, call.repositories.get(dirs).head().branch, dirs)
                for root, dirs in dict([*removals.list_abandoned(clone.git.dirs), *present]).items()
            ]
            chosen = choose_worktree(self.which, place, known)
            earlier = select_removals(self.which, place, clone.removed)
            if earlier and chosen.alt(lambda it: it.code) == Failure("not_found"):
                return Success(Removed(removed=RemovedWorktree(earlier[0].root, earlier[0].branch)))
            linked = chosen.bind(_require_linked).alt(
                partial(finding.explain_miss, call, clone.top)
            )
            return linked.bind(lambda it: self._remove(call, clone, it, known))

    def _remove(
        self, call: Call, clone: _Clone, chosen: _Candidate, known: Sequence[_Candidate]
    ) -> Result[Removed, Refusal]:
        for delivery in clone.journal.list_deliveries():
            if delivery.root == chosen.root or delivery.target == chosen.branch:
                return Failure(explain_interruption(delivery))
        git = clone.git.open(chosen.dirs)
        worktree = Worktree(chosen.root, chosen.branch, finding.describe_worktree(call, git).target)
        if (head := git.resolve("HEAD")) is None:
            return Failure(reasons.NO_START(revision="HEAD", root=chosen.root))
        worktrees.shelter_modules(git.dirs)
        contents = removals.read_contents(git)
        seen = RemovalSnapshot(
            worktree,
            unlanded=() if self.discard else _list_unlanded(call, git, head, worktree.target),
            is_locked=os.path.lexists(f"{git.dirs.git_dir}/locked"),
            nested=contents.nested,
            running_tasks=_list_running_tasks(call, clone.top, chosen.root),
            operations=contents.operations,
            needed_branches=_list_needed_branches(
                call, clone, [it for it in known if it != chosen]
            ),
            files=contents.files,
        )

        def perform(plan: RemovalPlan) -> Removed:
            removal = Removal(
                id=(token := claim_token(git.dirs)),
                root=chosen.root,
                branch=chosen.branch,
                target=worktree.target,
                head=head,
                time=time.time(),
                deletes_branch=plan.deletes_branch,
                branch_settings=removals.read_branch_settings(git, chosen.branch),
                checkouts=contents.checkouts,
                git_name=basename(git.dirs.git_dir),
                shelter=os.path.relpath(
                    worktrees.locate_shelter(git.dirs, token), git.dirs.common_dir
                ),
            )
            keep_pinned_commits(clone.journal, clone.git, (), [ALL_BRANCHES])
            _record_outcome_of_tasks(call, clone.top, git, removal)
            clone.store.remove(git, removal, plan.saved)
            _note_removal(call, clone, removal, plan)
            return Removed(removed=RemovedWorktree(chosen.root, chosen.branch))

        return plan_removal(seen, discard=self.discard).map(perform)


def _require_linked(candidate: _Candidate) -> Result[_Candidate, Refusal]:
    if candidate.dirs.is_linked:
        return Success(candidate)
    return Failure(reasons.IS_MAIN_CHECKOUT(root=candidate.root))


def _list_unlanded(call: Call, git: PlainGit, head: str, target: str | None) -> list[str]:
    branches = filter(None, [target, worktrees.read_last_landing(git.dirs)])
    refs = call.repositories.get(git.dirs).objects.list_branches()
    tips = [refs[ref] for branch in branches for ref in list_refs_of(branch, refs)[:1]]
    strays = []
    with Predictor() as predictor:
        if git.dirs.root != git.dirs.git_dir:
            work = read_work(call.repositories, git.dirs)
            head, strays = predictor.snapshot(work), work.list_strays()
        if any(predictor.has_landed(git, head, tip) for tip in tips):
            return strays
        return sorted([*predictor.list_changes(git, head, *tips), *strays]) or ["its commits"]


def _list_running_tasks(call: Call, top: Checkout, root: str) -> list[str]:
    if (store := open_projects_in(call, top).value_or(None)) is None:
        return []
    with store.reading() as transaction:
        ids = [id for id, _ in transaction.list_runners()]
    tasks = (store.task(id).value_or(None) for id in ids)
    return [task.id for task in tasks if task and is_within(task.checkout, root)]


def _record_outcome_of_tasks(call: Call, top: Checkout, git: PlainGit, removal: Removal) -> None:
    """The page lists a task as landed or discarded long after its worktree's record has expired."""
    if (store := open_projects_in(call, top).value_or(None)) is None:
        return
    tasks = [it for it in store.list_tasks_in_worktrees() if it.worktree.startswith(removal.id)]
    is_landed = (
        bool(tasks)
        and has_left_its_start(call.repositories.get(git.dirs))
        and not _list_unlanded(call, git, removal.head, removal.target)
    )
    for task in tasks:
        store.step(task.id, partial(record_outcome, "landed" if is_landed else "discarded"))


def _list_needed_branches(call: Call, clone: _Clone, others: Sequence[_Candidate]) -> set[str]:
    default = find_default_branch(call.repository(clone.top))
    names = [default.name if default else None]
    for other in others:
        names += other.branch, finding.describe_worktree(call, clone.git.open(other.dirs)).target
    return set(filter(None, names))


def _note_removal(call: Call, clone: _Clone, removal: Removal, plan: RemovalPlan) -> None:
    if plan.bulk:
        kept = reasons.BULK_KEPT(
            mebibytes=sum(file.size for file in plan.bulk) >> 20,
            folder=clone.store.locate_files(removal),
            files=reasons.name_some([file.path for file in plan.bulk]),
        )
        call.notes.add(kept)
    if plan.thinned_caches:
        call.notes.add(reasons.CACHES_THINNED(folders=reasons.name_some(plan.thinned_caches)))
    if removal.branch and not plan.deletes_branch:
        call.notes.add(reasons.BRANCH_KEPT(branch=removal.branch))
    for namesake in select_removals(basename(removal.root), removal.root, clone.removed):
        call.notes.add(reasons.EARLIER_REMOVAL(id=namesake.id))


class WorktreeRestoreRequest(Request[WorktreeAnswer]):
    name: str = argument("The removed worktree's folder name, branch or path.", positional=True)

    def run(self, call: Call) -> Result[WorktreeAnswer, Refusal]:
        return call.target().bind(lambda checkout: self._restore(call, checkout))

    def _restore(self, call: Call, checkout: Checkout) -> Result[WorktreeAnswer, Refusal]:
        with _open_clone(call, checkout) as clone:
            found = select_removals(self.name, finding.resolve_path(call, self.name), clone.removed)
            if not found:
                names = reasons.name_some([basename(each.root) for each in clone.removed]) or "none"
                miss = reasons.NOTHING_TO_RESTORE(name=self.name, names=names)
                return Failure(
                    miss if clone.removed else finding.explain_miss(call, clone.top, miss)
                )
            removal, branch = found[0], found[0].branch
            if os.path.lexists(removal.root) and (
                os.path.isfile(removal.root) or list_names(removal.root)
            ):
                return Failure(reasons.RESTORE_OVER_FOLDER(root=removal.root))
            tip = branch and clone.git.resolve(LOCAL + branch)
            if (
                branch
                and tip
                and (tip != removal.head or checkouts.find_checkout_on(clone.git, branch))
            ):
                if removal.deletes_branch:
                    return Failure(reasons.RESTORE_OVER_BRANCH(branch=branch))
                call.notes.add(reasons.RESTORED_DETACHED(branch=branch))
                branch = None
            clone.store.restore(removal, branch)
            target = removal.target
            repository = call.repository(clone.top)
            if target and not list_refs_of(target, repository.objects.list_branches()):
                default = find_default_branch(repository)
                target = default.name if default else None
        return Success(WorktreeAnswer(worktree=Worktree(removal.root, branch, target)))
