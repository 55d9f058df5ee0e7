"""How HEAD and branches have moved. Only a reflog tells a commit made here from a pulled one."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from kontext.adapters.disk.files import read_change_time, read_from
from kontext.adapters.git import diffs, directories
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain.review.change import ChangedFile, select_merge_changes

_MOST_ENTRIES = 500
# A rebase logs `continue` for the commit whose conflict was resolved by hand.
_WRITING, _RESOLVING = r"(?:commit|revert|am)\b", r"[^:]*\(continue\):"
_REPLAYING = r"cherry-pick|[^:]*\((?:pick|reword|edit|squash|fixup)\):"
_PUSHING = "update by push"
_ADOPTING = rf"merge |branch: |{_PUSHING}"  # The branch takes on commits that were made elsewhere.


class Move(NamedTuple):
    commit: str
    previous: str  # where HEAD was; empty for the first entry
    is_written: bool  # the commit was made here, and not merely checked out or replayed
    sources: Sequence[str]  # the other commits that it was made from, whose lines are not new
    action: str = ""  # as git logs it

    @property
    def is_checkout(self) -> bool:
        return self.action.startswith("checkout: ")

    @property
    def is_branch_creation(self) -> bool:
        return self.action.startswith("branch: Created")

    @property
    def is_new_commit(self) -> bool:
        return self.is_written or re.match(_REPLAYING, self.action) is not None


def read_position(git: Git) -> str:
    """The newest entry, for a later `list_moves_since`. Empty if there is none."""
    return "".join(_list_entries(git, 1))


def read_tips(repository: Repository) -> tuple[str | None, list[str]]:
    """The newest stash, and the commits of the branches that were last moved from this clone."""

    def ask() -> list[str]:
        tips = set(select_own_branches(repository, repository.objects.list_branches()).values())
        return [repository.objects.commit("refs/stash") or "", *sorted(tips)]

    stash, *tips = repository.cache.remember("tips", directories.stamp_refs(repository.dirs), ask)
    return stash or None, tips


def select_own_branches(repository: Repository, branches: Mapping[str, str]) -> dict[str, str]:
    """The local branches, and the remote ones whose last move was a push."""

    def was_pushed(ref: str) -> bool:
        ending = f"\t{_PUSHING}\n".encode()
        return read_from(f"{repository.dirs.common_dir}/logs/{ref}", 0, len(ending))[1] == ending

    own = (ref for ref in branches if ref.startswith("refs/heads/") or was_pushed(ref))
    return {ref: branches[ref] for ref in own if not branches[ref].startswith("refs/")}


def list_moves_since(git: Git, position: str, ref: str = "HEAD") -> list[Move] | None:
    """The newest comes first. None if the checkout keeps no reflog."""
    if not (entries := _list_entries(git, _MOST_ENTRIES, ref)):
        return None
    count = len(list(takewhile(lambda entry: entry != position, entries)))
    moves, previous, rebased = [], "", ""
    for commit, parents, _, action in (entry.split("\t", 3) for entry in reversed(entries)):
        rebased = previous if "(start):" in action else rebased
        if re.match(_RESOLVING, action):
            moves.append(Move(commit, previous, True, [rebased] if rebased else [], action))
        else:
            is_written = re.match(_WRITING, action) is not None
            moves.append(Move(commit, previous, is_written, parents.split()[1:], action))
        previous = commit
    return moves[::-1][:count]


def list_stray_commits(
    repository: Repository, branches: Mapping[str, str], old_tips: Collection[str], since: int
) -> dict[str, list[Move]]:
    """By branch, the commits written since `old_tips` in a worktree that has been removed.

    HEAD's reflog goes with its worktree, but a branch's stays. `branches` has the present tips of
    those to look at, and `since` is a time before any of them moved.
    """
    git = repository.git
    moves = {
        ref: list(
            takewhile(lambda it: it.commit not in old_tips, list_moves_since(git, "", ref) or ())
        )
        for ref, tip in branches.items()
        if tip not in old_tips
    }
    every = [move for each in moves.values() for move in each]
    if not every:
        return {}
    in_worktrees = _list_commits_of_worktrees(git, since)
    explained = in_worktrees | {move.commit for move in every if move.is_new_commit}
    found = {}
    for ref, its in moves.items():
        found[ref] = [move for move in its if move.is_written and move.commit not in in_worktrees]
        # A branch that was merged and deleted, or a detached HEAD, has left no reflog at all.
        if adopted := [move.commit for move in its if re.match(_ADOPTING, move.action)]:
            others = [*old_tips, *_list_fetched_tips(repository, every)]
            new = _list_commits(git, adopted, others)
            found[ref] += [Move(commit, "", True, ()) for commit in new if commit not in explained]
    return {ref: its for ref, its in found.items() if its}


def _list_commits_of_worktrees(git: Git, since: int) -> set[str]:
    """The commits that were made in those worktrees which are still there and have moved."""
    common = git.dirs.common_dir
    linked = filter(directories.find_checkout_using, directories.list_linked_git_dirs(common))
    heads = {common: "main-worktree", **{it: it.removeprefix(f"{common}/") for it in linked}}
    return {
        move.commit
        for git_dir, name in heads.items()
        if not 0 < read_change_time(f"{git_dir}/logs/HEAD") < since
        for move in list_moves_since(git, "", f"{name}/HEAD") or ()
        if move.is_new_commit
    }


def _list_fetched_tips(repository: Repository, moves: Sequence[Move]) -> list[str]:
    """What has come from other clones. A remote branch counts as it was before a push to it."""
    git, visited = repository.git, {move.commit for move in moves}
    tips = ["FETCH_HEAD", *(move.commit for move in moves if move.action.startswith("fetch"))]
    for ref, tip in repository.objects.list_branches().items():
        if ref.startswith("refs/remotes/") and not tip.startswith("refs/"):
            logged = (list_moves_since(git, "", ref) or ()) if tip in visited else ()
            pushes = len(list(takewhile(lambda move: move.action == _PUSHING, logged)))
            asked = ("rev-parse", "--quiet", "--verify", f"{ref}@{{{pushes}}}")
            tips += git.run(*asked, ok=(0, 1, 128)).decode().split() if pushes else [tip]
    return tips


def _list_commits(git: Git, tips: Iterable[str], others: Iterable[str]) -> list[str]:
    """Those that lead to `tips` and to none of the `others`, without merges."""
    asked = "".join(f"{each}\n" for each in (*tips, *(f"^{other}" for other in others)))
    options = ("--no-merges", "--ignore-missing", f"--max-count={_MOST_ENTRIES}", "--stdin")
    return git.run("rev-list", *options, stdin=asked.encode()).decode().split()


def diff_written_commits(git: Git, moves: Sequence[Move]) -> list[ChangedFile]:
    written = [move for move in moves if move.is_written]
    alone = [move.commit for move in written if not move.previous]
    patches = diffs.diff_each_commit(git, alone) if alone else {}
    changed = [file for files in patches.values() for file in files]
    for commit, previous, _, sources, _ in (move for move in written if move.previous):
        files = diffs.diff_commits(git, previous, commit)
        for source in sources:
            files = select_merge_changes(files, diffs.diff_commits(git, source, commit))
        changed += files
    return changed


def _list_entries(git: Git, count: int, ref: str = "HEAD") -> list[str]:
    shape = ("-z", "--date=raw", "--format=%H%x09%P%x09%gd%x09%gs", f"--max-count={count}")
    return split_paths(git.run("log", "--walk-reflogs", "--ignore-missing", *shape, ref, "--"))
