"""`worktree list`: what each worktree has changed, and where they meet.

Every call runs `git status`. All else is cached under a signature of the work that it judged.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from typing import NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.adapters.cache.file import compute_signature
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories
from kontext.adapters.git.config import stamp_merge_settings
from kontext.adapters.git.prediction import Predictor
from kontext.adapters.git.program import Git
from kontext.adapters.git.standings import Standing, list_commits_apart, list_standings
from kontext.adapters.git.work import Work, read_work, read_works
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request
from kontext.domain.refusals import Refusal
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line, format_count
from kontext.domain.worktrees.overlaps import (
    Changes,
    ListedWorktree,
    Overlap,
    judge_files,
    may_conflict,
)
from kontext.domain.worktrees.reasons import name_some

_MOST_OVERLAPS = 40


@dataclass(frozen=True)
class WorktreeList(Answer):
    worktrees: PVector[ListedWorktree]
    overlaps: PVector[Overlap]
    _home: str = field(default="", repr=False)

    def _lines(self) -> Iterator[str]:
        for each in self.worktrees:
            here = " (here)" if each.root == self._home else ""
            yield fit_line(f"{each.root}{here}: {', '.join(_describe_state(each))}")
            if each.changed:
                yield "  " + fit_line(name_some(each.changed))
        pairs: dict[str, list[str]] = {}
        for it in sorted(
            self.overlaps, key=lambda it: (not it.conflict, self._home not in it.roots)
        ):
            names = " and ".join(name or it.roots[n] for n, name in enumerate(it.branches))
            verb = "conflict in" if it.conflict else "both changed"
            pairs.setdefault(f"{names} {verb}", []).append(it.file)
        for opening, files in list(pairs.items())[:_MOST_OVERLAPS]:
            yield fit_line(f"{opening} {name_some(files)}")
        if len(pairs) > _MOST_OVERLAPS:
            yield f"{len(pairs) - _MOST_OVERLAPS} more; `kontext worktree list --json` has all."
        if not pairs and len(self.worktrees) > 1:
            yield "No two have changed the same file."


def _describe_state(worktree: ListedWorktree) -> Iterator[str]:
    yield f"branch {worktree.branch}" if worktree.branch else "detached HEAD"
    if worktree.target not in (None, worktree.branch):
        ahead = format_count(worktree.ahead, "commit")
        yield f"{ahead} ahead of {worktree.target} and {worktree.behind} behind"
        yield from ["nothing to land"] if worktree.landed else []
    yield from ["uncommitted work"] if worktree.dirty else []


class WorktreeListRequest(Request[WorktreeList]):
    """What each worktree changed, and conflicts."""

    def run(self, call: Call) -> Result[WorktreeList, Refusal]:
        return call.target().map(lambda checkout: list_worktrees(call, checkout))


class _Side(NamedTuple):
    """A worktree, or with no work a target that is checked out nowhere."""

    standing: Standing
    work: Work | None
    key: str
    changes: Changes
    commits: frozenset[str] = frozenset()  # those that its target lacks
    snapshot: str = ""  # the id of the commit that its work would be


class _Merge(NamedTuple):
    git: Git  # of the checkout where a landing would do it
    ours: str
    theirs: str


def list_worktrees(call: Call, checkout: Checkout) -> WorktreeList:
    """The worktrees of the superproject, unless the submodule has some of its own."""
    around = [checkout, *(each.parent for each in call.relations().lineage(checkout))]
    top = next((it for it in around if directories.list_linked_git_dirs(it.common_dir)), around[-1])
    call.repository(top).git.require_repository()
    with Predictor() as predictor:
        survey = _Survey(call, call.probe.dirs[top.root], predictor)
        works = survey.read_works()
        predictor.prepare_changes(
            (work, it.tips) for it, work in works if not survey.is_cached(it, work)
        )
        described = [
            found
            for standing, work in works
            if (found := call.notes.attempt(partial(survey.describe, standing, work), None))
        ]
        overlaps = survey.find_overlaps([side for side, _ in described])
    return WorktreeList(pvector(listed for _, listed in described), pvector(overlaps), top.root)


def _list_bare_targets(sides: Sequence[_Side]) -> Iterator[_Side]:
    """The targets that are checked out nowhere."""
    standings = [side.standing for side in sides]
    for branch, tip in {it.target: it.tips[0] for it in standings if it.tips}.items():
        if all(each.branch != branch for each in standings):
            yield _Side(Standing("", "", branch, tip, None, (), None), None, tip, {})


def _make_key(standing: Standing, work: Work) -> str:
    return " ".join([work.compute_signature(), *standing.tips])


class _Survey:
    def __init__(self, call: Call, dirs: GitDirs, predictor: Predictor) -> None:
        self._call, self._dirs, self._predictor = call, dirs, predictor
        self._repository = call.repositories.get(dirs)

    def read_works(self) -> list[tuple[Standing, Work]]:
        """A worktree that git cannot read is left out, with a note."""
        repositories = self._call.repositories
        present = {
            dirs: standing
            for standing in list_standings(repositories, self._dirs)
            if os.path.exists(f"{standing.root}/.git")
            for dirs in [standing.locate(self._dirs.common_dir)]
        }
        try:
            works = read_works(repositories, list(present))
        except MachineError:
            attempt = self._call.notes.attempt
            tried = (attempt(partial(read_work, repositories, dirs), None) for dirs in present)
            works = list(filter(None, tried))
        return [(present[work.git.dirs], work) for work in works]

    def is_cached(self, standing: Standing, work: Work) -> bool:
        cache = self._call.repositories.get(work.git.dirs).cache
        return cache.recall("work", _make_key(standing, work)) is not None

    def describe(self, standing: Standing, work: Work) -> tuple[_Side, ListedWorktree]:
        head, tips, predictor = work.head, standing.tips, self._predictor

        def ask() -> tuple[str, Changes, bool, list[str], int]:
            commit = predictor.snapshot(work)
            changes = predictor.list_changes(work.git, commit, *(tips or filter(None, [head])))
            if not (head and tips):
                return commit, changes, False, [], 0
            is_landed = predictor.has_landed(work.git, commit, tips[0])
            apart = list_commits_apart(self._repository, head, tips[0])
            return commit, changes, is_landed, *apart

        key = _make_key(standing, work)
        cache = self._call.repositories.get(work.git.dirs).cache
        commit, changes, is_landed, ahead, behind = cache.remember("work", key, ask)
        named = standing.root, standing.branch, standing.target
        strays = work.list_strays()
        changed = pvector(sorted({*changes, *strays}))
        listed = ListedWorktree(
            *named, len(ahead), behind, changed, work.is_dirty, is_landed and not strays
        )
        unlanded = {} if is_landed else changes
        return _Side(standing, work, key, unlanded, frozenset(ahead), commit), listed

    def find_overlaps(self, sides: Sequence[_Side]) -> list[Overlap]:
        checkouts = (it.git.dirs for side in sides if side.work for it in side.work.walk())
        settings = compute_signature(
            stamp_merge_settings(checkouts, self._call.session.environment)
        )
        pairs = {
            " ".join([settings, *(f"{side.key}:{side.standing.branch}" for side in pair)]): pair
            for pair in combinations([*sides, *_list_bare_targets(sides)], 2)
            if any(side.changes for side in pair)
        }
        judged = self._repository.cache.remember_each("overlaps", pairs, self._judge_pairs)
        return [
            Overlap(
                pvector(side.standing.root for side in pair if side.work),
                pvector(side.standing.branch for side in pair),
                file,
                conflicts,
            )
            for key, pair in pairs.items()
            for file, conflicts in judged[key].items()
        ]

    def _judge_pairs(self, pairs: Sequence[tuple[_Side, _Side]]) -> Iterator[dict[str, bool]]:
        changes = [(self._list_changes(a, b), self._list_changes(b, a)) for a, b in pairs]
        risky = {
            number: pair for number, pair in enumerate(pairs) if may_conflict(*changes[number])
        }
        needed = {it.key: (it.work, it.snapshot) for two in risky.values() for it in two if it.work}
        self._predictor.repeat_snapshots(needed.values())
        self._predictor.prepare_snapshots(work for work, _ in needed.values())
        merges = {number: self._list_merges(*pair) for number, pair in risky.items()}
        files = (file for two in changes for side in two for file in side)
        if merges and not any(file.endswith(".gitattributes") for file in files):
            # All have the same attributes, so one checkout can do all the merges in one process.
            git = next(iter(merges.values()))[0].git
            merges = {number: [each[0]._replace(git=git)] for number, each in merges.items()}
            self._predictor.prepare_merges(git, [(it.ours, it.theirs) for [it] in merges.values()])
        for number, (ours, theirs) in enumerate(changes):
            yield judge_files(ours, theirs, self._find_sure_conflicts(merges.get(number, [])))

    def _list_merges(self, one: _Side, other: _Side) -> list[_Merge]:
        return [
            _Merge((here.work or self._repository).git, self._snapshot(here), self._snapshot(there))
            for here, there in ((one, other), (other, one))
            if here.standing.may_merge(there.standing)
        ]

    def _find_sure_conflicts(self, merges: Sequence[_Merge]) -> set[str]:
        """The files that conflict whichever of the two lands first."""
        found = (set(self._predictor.find_conflicts(*each)) for each in merges)
        first = next(found, set())
        return first and first.intersection(*found)

    def _list_changes(self, side: _Side, other: _Side) -> Changes:
        """A target's commits that the other lacks count as its changes. Shared ones do not."""
        is_ahead = other.changes and side.standing.head != other.standing.fork
        if side.standing.is_target_of(other.standing) and is_ahead:
            return self._compare(side, other)
        if side.commits.isdisjoint(other.commits):
            return side.changes
        return {f: letter for f, letter in self._compare(side, other).items() if f in side.changes}

    def _compare(self, side: _Side, other: _Side) -> Changes:
        git = side.work.git if side.work else self._repository.git
        heads = filter(None, [other.standing.head])
        return self._predictor.list_changes(git, self._snapshot(side), *heads)

    def _snapshot(self, side: _Side) -> str:
        return self._predictor.snapshot(side.work) if side.work else side.key
