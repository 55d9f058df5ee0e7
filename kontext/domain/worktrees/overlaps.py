"""Where the changes of two worktrees meet."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from pyrsistent.typing import PVector

from kontext.domain.routing.paths import dirname, list_parent_folders

Changes = Mapping[str, str]
"""A, D or M for each changed file. A move is a deletion and an addition."""


@dataclass(frozen=True, slots=True)
class ListedWorktree:
    root: str
    branch: str | None
    target: str | None
    ahead: int
    behind: int
    changed: PVector[str]
    dirty: bool
    landed: bool


@dataclass(frozen=True, slots=True)
class Overlap:
    roots: PVector[str]  # only one where the other side is a target that is checked out nowhere
    branches: PVector[str | None]
    file: str
    conflict: bool


def may_conflict(ours: Changes, theirs: Changes) -> bool:
    """False only where a merge is sure to be clean, and the two have no file in common."""
    if not ours.keys().isdisjoint(theirs) or _list_displaced(ours, theirs):
        return True
    return _adds_where_moved(ours, theirs) or _adds_where_moved(theirs, ours)


def judge_files(ours: Changes, theirs: Changes, conflicts: Collection[str]) -> dict[str, bool]:
    """Whether each file in which they meet conflicts, given the conflicts of their merge.

    A file that only one of them has edited conflicts with the target's commits in the other, and
    that is reported of the target.
    """
    edited = {file for side in (ours, theirs) for file, letter in side.items() if letter != "A"}
    of_the_target = edited - _list_displaced(ours, theirs)
    met = (ours.keys() & theirs.keys()) | (set(conflicts) - of_the_target)
    return {file: file in conflicts for file in sorted(met)}


def _list_displaced(ours: Changes, theirs: Changes) -> set[str]:
    """The names that are a file or a submodule on one side, and a changed folder on the other."""
    return (_list_folders(ours) & theirs.keys()) | (_list_folders(theirs) & ours.keys())


def _adds_where_moved(adding: Changes, moving: Changes) -> bool:
    """Git will not guess where a new file belongs once its folder has been renamed."""
    if "A" not in moving.values():
        return False
    emptied = _list_folders([file for file, letter in moving.items() if letter == "D"])
    return not emptied.isdisjoint(_list_folders([f for f in adding if adding[f] == "A"]))


def _list_folders(files: Collection[str]) -> set[str]:
    direct = set(map(dirname, files))
    return (direct | {above for each in direct for above in list_parent_folders(each)}) - {""}
