"""What a checkout holds beyond its commit, and the ordinary commands that commit and merge there.

Unlike a read, these run the user's filters, hooks, merge drivers and signing.
"""

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress

from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.spelling import list_names
from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git import directories
from kontext.adapters.git.index import parse_raw
from kontext.adapters.git.objects import GITLINK, TreeItem
from kontext.adapters.git.prediction import Predictor
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import list_fork_points
from kontext.adapters.git.worktrees import NO_HOOKS, PlainGit
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import list_parent_folders
from kontext.domain.worktrees import reasons
from kontext.domain.worktrees.landing import select_colliding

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
_LITERAL = {"GIT_LITERAL_PATHSPECS": "1"}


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


def list_incoming(git: Git, old: str, new: str, *, with_deleted: bool = True) -> list[str]:
    """The paths that going from one commit to another writes."""
    paths = []
    for path, (before, after) in compare_commits(git, old, new).items():
        if before.mode == GITLINK and after.mode not in (0, GITLINK):
            paths.append(f"{path}/.git")  # git would delete the submodule's folder unasked
        if after.mode or with_deleted:
            paths.append(path)
    return paths


def find_obstacles(
    git: PlainGit, incoming: Sequence[str], submodules: Collection[str]
) -> list[str]:
    """The uncommitted and ignored files that writing or deleting these paths would destroy."""
    if not incoming:
        return []
    root, tracked = git.dirs.root, list_index(git)
    found = select_colliding(list(read_status(git, submodules)), incoming)
    for path in incoming:
        if path not in tracked or not (
            tracked[path][1].mode == GITLINK or _is_file(f"{root}/{path}")
        ):
            above = (it for it in list_parent_folders(path) if _is_file(f"{root}/{it}"))
            found += (it for it in (*above, *_list_files(root, path)) if it not in tracked)
        elif tracked[path][0] != "H" and _hash_file(git, path) not in (None, tracked[path][1].id):
            found.append(path)
    return sorted(set(found))


def _is_file(place: str) -> bool:
    """A symlink counts as a file, wherever it leads."""
    return os.path.islink(place) or os.path.isfile(place)


def _list_files(root: str, path: str) -> Iterator[str]:
    if _is_file(f"{root}/{path}"):
        yield path
    elif os.path.isdir(f"{root}/{path}"):
        for name in list_names(f"{root}/{path}"):
            yield from _list_files(root, f"{path}/{name}")


def _hash_file(git: PlainGit, path: str) -> str | None:
    place = f"{git.dirs.root}/{path}"
    if os.path.islink(place):
        target = os.fsencode(os.readlink(place))
        return git.run("hash-object", "--stdin", stdin=target).decode().strip()
    return git.line("hash-object", "--", path) if os.path.isfile(place) else None


def commit_all(
    git: PlainGit, message: str, submodules: Collection[str], pins: Mapping[str, str]
) -> None:
    """Commit every file and these gitlinks. The other `submodules` keep their pins."""
    files = [path for path, it in read_status(git, submodules).items() if it[1] != " "]
    files.sort(key=lambda path: _is_file(f"{git.dirs.root}/{path}"))  # a folder may replace a file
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
        git.run("update-ref", f"refs/kontext/pinned/{head}", head, settings=NO_HOOKS)
        git.run("checkout", "--quiet", "--no-overwrite-ignore", "--detach", commit)


def advance_branch(git: PlainGit, branch: str, commit: str) -> None:
    """Create or fast-forward a branch that is checked out nowhere."""
    old = git.resolve(LOCAL + branch)
    if old and not contains(git, commit, old):
        raise MachineError(reasons.TARGET_MOVED(target=branch))
    git.run("update-ref", "-m", "kontext: land", LOCAL + branch, commit, old or "")


def undo_checkout(git: PlainGit, incoming: str, kept: Sequence[str], *, is_merge: bool) -> None:
    """Take back what an unfinished merge or checkout wrote.

    The `kept` paths were edited before it began. They stay, and so does a file edited since.
    """
    root, status = git.dirs.root, read_status(git)
    with Predictor(use_drivers=True) as predictor, report_os_errors(root):
        reader, tree = predictor.write_merge(git, "HEAD", incoming) if is_merge else (git, incoming)
        written = [
            path
            for path, (old, new) in compare_commits(reader, "HEAD", tree).items()
            if GITLINK not in (old.mode, new.mode)
            and path not in kept
            and (path in status or (not old.mode and _is_file(f"{root}/{path}")))
            and _was_written(git, reader, path, (old, new))
        ]
        pins = [
            path
            for path, versions in compare_commits(git, "HEAD", incoming).items()
            if status.get(path, " ")[0] != " " and any(it.mode == GITLINK for it in versions)
        ]
        if not written and not pins:
            return
        from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
        git.run(
            "reset", "-q", "HEAD", *from_stdin, stdin=join_paths(written + pins), extra=_LITERAL
        )
        for place in filter(_is_file, [f"{root}/{path}" for path in written]):
            os.unlink(place)
            with suppress(OSError):
                os.removedirs(os.path.dirname(place))
    tracked = list_index(git)
    back = [path for path in written if path in tracked and tracked[path][0] != "S"]
    git.run("checkout-index", "-q", "-u", "-z", "--stdin", stdin=join_paths(back), ok=(0, 1))


def _was_written(git: PlainGit, reader: Git, path: str, versions: Sequence[TreeItem]) -> bool:
    """Whether a file is absent, or is one of these versions or the start of one."""
    place = f"{git.dirs.root}/{path}"
    if os.path.realpath(os.path.dirname(place)) != os.path.dirname(place):
        return False
    if not _is_file(place) or _hash_file(git, path) in [version.id for version in versions]:
        return True
    if not stat.S_ISREG(os.lstat(place).st_mode):
        return False
    with open(place, "rb") as file:
        content = file.read()
    wholes = (
        reader.run("cat-file", "--filters", f"--path={path}", it.id) for it in versions if it.mode
    )
    return any(whole.startswith(content) for whole in wholes)
