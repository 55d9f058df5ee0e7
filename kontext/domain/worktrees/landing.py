"""What a landing does: commit, merge the target in, and fast-forward the target.

The first two happen in the worktree and are planned from `Part` and `Sides`, the last from
`TargetPart`. Every plan goes deepest first. Wherever one is cut short, a submodule is therefore at
the other side's pin or at a merge of the two, and the next snapshot tells that from new work.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.refusals import Refusal
from kontext.domain.routing.paths import join, list_parent_folders
from kontext.domain.worktrees import reasons


class Pins(NamedTuple):
    """What a submodule is pinned at where the two sides forked, and on each side."""

    base: str | None
    ours: str
    theirs: str | None

    def choose_sides(self) -> tuple[str, str]:
        """The two commits to merge. They are one, unless both sides moved the pin."""
        if self.theirs is None or self.theirs == self.base:
            return self.ours, self.ours
        return (self.theirs if self.ours == self.base else self.ours), self.theirs


@dataclass(frozen=True, slots=True)
class Part:
    """A checkout of the worktree: the superproject, or a submodule at any depth."""

    path: str  # from the worktree's root; empty for the superproject
    head: str
    pin_ahead: str | None = None  # its pin, if it has been left behind that
    has_unpinned_work: bool = False  # commits that neither side pins, other than a landing's merges
    has_unpinned_merge: bool = False  # of its pin and the target's, by a landing or by hand
    edited: Sequence[str] = ()  # uncommitted files, staged or not
    operation: str | None = None  # a merge or the like that is under way
    submodules: Sequence[Part] = ()

    def walk(self) -> Iterator[Part]:
        for submodule in self.submodules:
            yield from submodule.walk()
        yield self

    @property
    def needs_commit(self) -> bool:
        return bool(self.edited or self.list_unpinned())

    def list_unpinned(self) -> list[str]:
        return [it.path for it in self.submodules if it.has_unpinned_work or it.needs_commit]


@dataclass(frozen=True, slots=True)
class Sides:
    """The two commits that a checkout of the worktree is to bring together."""

    path: str
    head: str
    ours: str
    theirs: str
    fork: str | None
    submodules: Sequence[Sides] = ()


class Commit(NamedTuple):
    path: str
    pins: Sequence[str]  # the submodules whose HEAD it pins


class Move(NamedTuple):
    path: str
    start: str
    commit: str


class Merge(NamedTuple):
    path: str
    start: str
    commit: str
    pins: Sequence[str]


def plan_commits(top: Part, root: str, message: str | None) -> Result[list[Commit | Move], Refusal]:
    for part in top.walk():
        if part.operation:
            return Failure(reasons.UNDER_WAY(operation=part.operation, root=join(root, part.path)))
    dirty = [part for part in top.walk() if part.needs_commit]
    if dirty and message is None:
        files = [join(part.path, file) for part in dirty for file in part.edited]
        named = reasons.name_some(files or dirty[0].list_unpinned())
        return Failure(reasons.UNCOMMITTED(root=root, files=named))
    steps: list[Commit | Move] = []
    for part in dirty:
        # A commit in a submodule that is behind its pin would undo what lies between them.
        if part.pin_ahead:
            steps.append(Move(part.path, part.head, part.pin_ahead))
        steps.append(Commit(part.path, part.list_unpinned()))
    return Success(steps)


def plan_merges(sides: Sides) -> list[Move | Merge]:
    steps = [step for submodule in sides.submodules for step in plan_merges(submodule)]
    start = sides.theirs if sides.fork == sides.ours else sides.ours
    if sides.head != start:
        steps.append(Move(sides.path, sides.head, start))
    if sides.fork not in (sides.ours, sides.theirs):
        pins = [it.path for it in sides.submodules if it.ours != it.theirs]
        steps.append(Merge(sides.path, start, sides.theirs, pins))
    return steps


def select_colliding(edited: Sequence[str], incoming: Sequence[str]) -> list[str]:
    """The edited files that are incoming ones, or are a folder of one, or lie beneath one."""
    files = set(incoming)
    places = files.union(*map(list_parent_folders, files))
    return [it for it in edited if it in places or not files.isdisjoint(list_parent_folders(it))]


@dataclass(frozen=True, slots=True)
class Landed:
    """One repository's branch that a landing moved."""

    owner: str
    branch: str
    before: str | None  # None for a new submodule
    after: str | None  # None in a dry run, if the commit has yet to be made


@dataclass(frozen=True, slots=True)
class TargetPart:
    """A repository on the target's side: the superproject, or a submodule at any depth."""

    root: str
    before: str | None  # the target's tip, or its pin
    after: str | None
    spare_branch: str  # for the commits, if no branch that is checked out takes them
    head: str | None = None  # None unless the target has it checked out
    branch: str | None = None
    is_fast_forward: bool = True
    has_unpinned_commits: bool = False
    operation: str | None = None
    obstacles: Sequence[str] = ()
    undeclared: Sequence[str] = ()  # the gitlinks that it would get and `.gitmodules` lacks


class Advance(NamedTuple):
    part: TargetPart
    landed: Landed

    @property
    def needs_branch(self) -> bool:
        return self.part.branch != self.landed.branch


def plan_advances(parts: Sequence[TargetPart]) -> Result[list[Advance], Refusal]:
    """`parts` are deepest first, which is also the order to push in."""
    advances = []
    for part in parts:
        is_moved = part.before != part.after
        if part.undeclared:
            paths = reasons.name_some(part.undeclared)
            return Failure(reasons.UNDECLARED_GITLINK(root=part.root, paths=paths))
        if is_moved and part.operation:
            return Failure(reasons.TARGET_BUSY(operation=part.operation, root=part.root))
        if part.has_unpinned_commits:
            return Failure(reasons.TARGET_UNPINNED(root=part.root))
        if part.obstacles:
            files = reasons.name_some(part.obstacles)
            return Failure(reasons.TARGET_IN_THE_WAY(root=part.root, files=files))
        if is_moved:
            # A pin that went back or sideways is checked out detached, so no branch loses commits.
            branch = (part.is_fast_forward and part.branch) or part.spare_branch
            before = part.before if part.head in (None, part.after) else part.head
            advances.append(Advance(part, Landed(part.root, branch, before, part.after)))
    return Success(advances)
