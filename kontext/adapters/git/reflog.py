"""How HEAD has moved. Only its reflog tells a commit made here from one that was pulled."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from kontext.adapters.git import diffs
from kontext.adapters.git.program import Git, split_paths
from kontext.domain.review.change import ChangedFile, select_merge_changes

_MOST_ENTRIES = 500
# A rebase logs `continue` for the commit whose conflict was resolved by hand.
_WRITING, _RESOLVING = r"(?:commit|revert|am)\b", r"[^:]*\(continue\):"


class Move(NamedTuple):
    commit: str
    previous: str  # where HEAD was; empty for the first entry
    is_written: bool  # the commit was made here, and not merely checked out or replayed
    sources: Sequence[str]  # the other commits that it was made from, whose lines are not new


def read_position(git: Git) -> str:
    """The newest entry, for a later `list_moves_since`. Empty if there is none."""
    return "".join(_list_entries(git, 1))


def list_moves_since(git: Git, position: str) -> list[Move] | None:
    """The newest comes first. None if the checkout keeps no reflog."""
    if not (entries := _list_entries(git, _MOST_ENTRIES)):
        return None
    count = len(list(takewhile(lambda entry: entry != position, entries)))
    moves, previous, rebased = [], "", ""
    for commit, parents, _, action in (entry.split("\t", 3) for entry in reversed(entries)):
        rebased = previous if "(start):" in action else rebased
        if re.match(_RESOLVING, action):
            moves.append(Move(commit, previous, True, [rebased] if rebased else []))
        else:
            is_written = re.match(_WRITING, action) is not None
            moves.append(Move(commit, previous, is_written, parents.split()[1:]))
        previous = commit
    return moves[::-1][:count]


def diff_written_commits(git: Git, moves: Sequence[Move]) -> list[ChangedFile]:
    changed = []
    for commit, previous, _, sources in (move for move in moves if move.is_written):
        if not previous:
            changed += diffs.diff_each_commit(git, [commit]).get(commit, [])
            continue
        files = diffs.diff_commits(git, previous, commit)
        for source in sources:
            files = select_merge_changes(files, diffs.diff_commits(git, source, commit))
        changed += files
    return changed


def _list_entries(git: Git, count: int) -> list[str]:
    shape = ("-z", "--date=raw", "--format=%H%x09%P%x09%gd%x09%gs", f"--max-count={count}")
    return split_paths(git.run("log", "--walk-reflogs", "--ignore-missing", *shape, "HEAD", "--"))
