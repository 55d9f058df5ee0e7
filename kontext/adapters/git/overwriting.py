"""The files that a merge or a checkout writes: what is in their way, and taking them back."""

import os
import stat
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from kontext.adapters.disk.spelling import list_names
from kontext.adapters.errors import report_os_errors
from kontext.adapters.git.checkouts import (
    compare_commits,
    is_file,
    join_paths,
    list_index,
    read_status,
)
from kontext.adapters.git.objects import GITLINK, TreeItem
from kontext.adapters.git.prediction import Predictor
from kontext.adapters.git.program import Git
from kontext.adapters.git.worktrees import PlainGit
from kontext.domain.routing.paths import list_parent_folders
from kontext.domain.worktrees.landing import select_colliding

_LITERAL = {"GIT_LITERAL_PATHSPECS": "1"}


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
            tracked[path][1].mode == GITLINK or is_file(f"{root}/{path}")
        ):
            # Git replaces a symlink above the path, and leaves alone what that leads to.
            above = [it for it in list_parent_folders(path) if is_file(f"{root}/{it}")]
            found += (it for it in above or _list_files(root, path) if it not in tracked)
        elif tracked[path][0] != "H" and _hash_file(git, path) not in (None, tracked[path][1].id):
            found.append(path)
    spellings = {path.casefold(): path for path in tracked} if found else {}
    return sorted({it for it in found if not _is_respelt(root, it, spellings.get(it.casefold()))})


def _is_respelt(root: str, path: str, tracked: str | None) -> bool:
    """Where the disk ignores case, a tracked file is also found under the name that it will get."""
    with suppress(OSError):
        if tracked not in (None, path):
            return os.path.samestat(os.lstat(f"{root}/{path}"), os.lstat(f"{root}/{tracked}"))
    return False


def _list_files(root: str, path: str) -> Iterator[str]:
    if is_file(f"{root}/{path}"):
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
            and (path in status or (not old.mode and is_file(f"{root}/{path}")))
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
        for place in filter(is_file, [f"{root}/{path}" for path in written]):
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
    if not is_file(place) or _hash_file(git, path) in [version.id for version in versions]:
        return True
    if not stat.S_ISREG(os.lstat(place).st_mode):
        return False
    with open(place, "rb") as file:
        content = file.read()
    wholes = (
        reader.run("cat-file", "--filters", f"--path={path}", it.id) for it in versions if it.mode
    )
    return any(whole.startswith(content) for whole in wholes)
