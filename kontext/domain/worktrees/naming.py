"""Which worktree a word names, and which branch its work is meant for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from returns.result import Failure, Result, Success

from kontext.domain.history.default_branch import LOCAL, REMOTES
from kontext.domain.refusals import Refusal
from kontext.domain.routing.paths import basename, is_within
from kontext.domain.worktrees import reasons


@dataclass(frozen=True, slots=True)
class Worktree:
    root: str
    branch: str | None
    target: str | None  # None if it was made from no branch, and there is no default one


class _Named(Protocol):
    @property
    def root(self) -> str: ...
    @property
    def branch(self) -> str | None: ...


W = TypeVar("W", bound=_Named)


def choose_worktree(which: str, place: str, worktrees: Sequence[W]) -> Result[W, Refusal]:
    """The worktree with this folder name, branch or path. `place` is `which` read as a path."""
    found = [w for w in worktrees if which in (basename(w.root), w.branch) or w.root == place]
    if len(found) > 1:
        roots = ", ".join(each.root for each in found)
        return Failure(reasons.AMBIGUOUS_WORKTREE(which=which, roots=roots))
    return Success(found[0]) if found else Failure(reasons.NO_WORKTREE(which=which))


def find_clashing_branch(name: str, branches: Collection[str]) -> str | None:
    """The branch that has this name, or that git would need as a folder of it or the reverse."""
    return next((it for it in branches if is_within(name, it) or is_within(it, name)), None)


def list_refs_of(branch: str, refs: Collection[str]) -> list[str]:
    """A branch's local ref, and then the remotes' copies of it."""
    remote = (ref for ref in refs if ref.startswith(REMOTES) and ref.split("/", 3)[-1] == branch)
    return sorted({LOCAL + branch, *remote}.intersection(refs))


def choose_target(
    branch: str | None, made_from: Sequence[str], refs: Collection[str]
) -> str | None:
    """The branch that a worktree was made from, if that is another one and still exists.

    One that only a remote has counts too, or its commits would land on the default branch.
    """
    names = (
        it.partition("/")[2] if REMOTES + it in refs and LOCAL + it not in refs else it
        for it in made_from
    )
    return next((it for it in names if it not in (branch, "HEAD") and list_refs_of(it, refs)), None)
