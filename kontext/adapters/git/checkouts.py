"""What a checkout holds beyond its commit, and the ordinary commands that commit and merge there.

Unlike a read, these run the user's filters, hooks, merge drivers and signing.
"""

import os
from collections.abc import Collection, Mapping, Sequence

from kontext.adapters.disk.files import read_small
from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git import directories
from kontext.adapters.git.index import parse_raw
from kontext.adapters.git.objects import GITLINK, TreeItem
from kontext.adapters.git.private_refs import name_private_ref
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import list_fork_points
from kontext.adapters.git.worktrees import NO_HOOKS, PlainGit
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.worktrees import reasons

_OPERATIONS = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick",
    "BISECT_START": "bisection",
}
_MERGE = ("merge", "--quiet", "--no-autostash", "--no-squash", "--no-overwrite-ignore")


def join_paths(paths: Collection[str]) -> bytes:
    return b"".join(os.fsencode(path) + b"\0" for path in paths)


def find_operation(dirs: GitDirs) -> str | None:
    """The merge, rebase or the like that is under way."""
    found = (
        name for file, name in _OPERATIONS.items() if os.path.lexists(f"{dirs.git_dir}/{file}")
    )
    return next(found, None)


def find_checkout_on(git: PlainGit, branch: str) -> PlainGit | None:
    """The worktree that has a branch, even if a rebase or a bisection has detached it for now."""
    for dirs in directories.list_worktrees(git.dirs):
        files = ("rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START")
        held = [os.fsdecode(read_small(f"{dirs.git_dir}/{file}") or b"").strip() for file in files]
        head = directories.read_loose_head(dirs)
        own = head.branch if head else git.open(dirs).read_branch()
        if dirs.root != dirs.git_dir and {branch, LOCAL + branch} & {own, *held}:
            return git.open(dirs)
    return None


def find_fork(git: PlainGit, one: str, other: str) -> str | None:
    """None if they share no history, or one of them is not here."""
    return next(iter(list_fork_points(git, one, other)), None)


def contains(git: PlainGit, newer: str | None, older: str) -> bool:
    return newer is not None and find_fork(git, newer, older) == older


def has_only_merges(git: PlainGit, commit: str, *beyond: str) -> bool:
    return not git.run("rev-list", "-1", "--no-merges", commit, "--not", *beyond, "--")


def read_status(git: PlainGit, submodules: Collection[str] = ()) -> dict[str, str]:
    """Git's two letters for each uncommitted path. Of `submodules`, only a staged change counts."""
    asked = ("--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=dirty")
    status = {}
    for row in split_paths(git.run("status", *asked)):
        letters, path = row[:2], row[3:]
        if path in submodules and letters[1] == "M":
            letters = f"{letters[0]} "
        if letters.strip() and not path.endswith("/"):  # such a row is a nested clone
            status[path] = letters
    return status


def has_unmerged_files(status: Mapping[str, str]) -> bool:
    return any("U" in letters or letters in ("AA", "DD") for letters in status.values())


def list_index(git: Git) -> dict[str, tuple[str, TreeItem]]:
    """Each tracked path's tag and version. The tag is `H` unless git is told not to look at it."""
    found = {}
    for row in split_paths(git.run("ls-files", "-z", "-v", "--stage")):
        details, _, path = row.partition("\t")
        tag, mode, object_id, _ = details.split(" ")
        found[path] = tag, TreeItem(int(mode, 8), object_id)
    return found


def list_ignored(git: PlainGit, paths: Collection[str]) -> list[str]:
    asked = join_paths([f"./{path}" for path in paths])  # a leading colon would be magic
    said = git.run("check-ignore", "-z", "--stdin", stdin=asked, ok=(0, 1, 128)) if paths else b""
    return [path.removeprefix("./") for path in split_paths(said)]


def compare_commits(git: Git, old: str, new: str) -> dict[str, tuple[TreeItem, TreeItem]]:
    asked = ("-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", old, new, "--")
    rows = parse_raw(git.run("diff-tree", *asked)) if old != new else ()
    return {path: (before, after) for path, before, after in rows}


def is_file(place: str) -> bool:
    """A symlink counts as a file, wherever it leads."""
    return os.path.islink(place) or os.path.isfile(place)


def read_saved_file(git: PlainGit, path: str) -> bytes:
    """Empty for a symlink, since a commit does not take what that leads to."""
    place = f"{git.dirs.root}/{path}"
    if os.path.islink(place):
        return b""
    with report_os_errors(place), open(place, "rb") as file:
        return file.read()


def read_committed_file(git: PlainGit, path: str) -> bytes:
    return git.run("cat-file", "blob", f"HEAD:{path}", ok=(0, 128))


def commit_all(
    git: PlainGit, message: str, submodules: Collection[str], pins: Mapping[str, str]
) -> None:
    """Commit every file and these gitlinks. The other `submodules` keep their pins."""
    files = [path for path, it in read_status(git, submodules).items() if it[1] != " "]
    files.sort(key=lambda path: is_file(f"{git.dirs.root}/{path}"))  # a folder may replace a file
    git.run(
        "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=join_paths(files)
    )
    _stage_pins(git, pins)
    if git.run("diff-index", "--cached", "--name-only", "--ignore-submodules=none", "HEAD", "--"):
        # Git takes a commit for empty if it only moves a submodule that it is told to ignore.
        git.run("commit", "--quiet", "--allow-empty", "--file=-", stdin=os.fsencode(message))


def _stage_pins(git: PlainGit, pins: Mapping[str, str]) -> None:
    if pins:
        rows = [f"{GITLINK:o} {commit}\t{path}" for path, commit in pins.items()]
        git.run("update-index", "-z", "--index-info", stdin=join_paths(rows))


def merge_commit(git: PlainGit, commit: str, message: str, pins: Mapping[str, str]) -> None:
    """Merge, with `pins` for the gitlinks that both sides moved."""
    merging = (*_MERGE, "--no-ff", "--no-edit", "-m", message)
    if not pins:
        git.run(*merging, "--commit", commit)
        return
    git.run(*merging, "--no-commit", commit, ok=(0, 1))
    git.run("rev-parse", "--verify", "MERGE_HEAD")  # status 1 may also mean that nothing was merged
    _stage_pins(git, pins)
    git.run("commit", "--quiet", "--message", message)


def move_head(git: PlainGit, commit: str, settings: Sequence[str] = ()) -> None:
    """Fast-forward. Where that cannot be, detach, and keep the commit that is left."""
    head = git.resolve("HEAD")
    if head is None or head == commit:
        return
    if contains(git, commit, head):
        git.run(*_MERGE, "--ff-only", commit, settings=settings)
    else:
        git.run("update-ref", name_private_ref("pinned", head), head, settings=NO_HOOKS)
        git.run("checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit)


def advance_branch(git: PlainGit, branch: str, commit: str) -> None:
    """Create or fast-forward a branch that is checked out nowhere."""
    old = git.resolve(LOCAL + branch)
    if old and not contains(git, commit, old):
        raise MachineError(reasons.TARGET_MOVED(target=branch))
    git.run("update-ref", "-m", "kontext: land", LOCAL + branch, commit, old or "")
