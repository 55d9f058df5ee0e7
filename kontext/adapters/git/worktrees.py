"""Making a worktree, with its submodules cloned from the checkouts that are already here.

Git keeps those submodules' repositories in `worktrees/ID/modules`, and deletes them with the
worktree. So that folder is made a symlink to a shelter: `worktree remove`, `worktree prune` and
`gc` then delete only the link.
"""

import os
import shutil
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.disk.writing import lock_clone
from kontext.adapters.errors import MachineError, begin_change, report_os_errors
from kontext.adapters.git import directories
from kontext.adapters.git.directories import SHELTER_PREFIX
from kontext.adapters.git.identity import claim_token, read_token
from kontext.adapters.git.program import Git
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import basename, is_within


class Worktree(NamedTuple):
    root: str
    branch: str


class _GitAcrossCheckouts(Git):
    """For commands that run git in another checkout, which must not inherit this one's index."""

    def _environment(self) -> dict[str, str]:
        own = ("GIT_WORK_TREE", "GIT_INDEX_FILE")
        return {name: value for name, value in super()._environment().items() if name not in own}


def _run(git: Git, *arguments: str, settings: Sequence[str] = (), **extra: str) -> None:
    no_hooks = f"core.hooksPath={os.devnull}"
    across = _GitAcrossCheckouts(git.dirs, git._inherited)
    across.run(*arguments, settings=[*settings, no_hooks], extra=extra)


def add_worktree(git: Git, folder: str, name: str, reserved: Collection[str] = ()) -> Worktree:
    """Add a worktree on a new branch from HEAD, whose submodules' repositories will outlive it.

    The name gets a number if its branch or its folder is taken, or holds a `reserved` place.
    """

    def is_free(place: Worktree) -> bool:
        root = resolve_real_path(place.root)
        if os.path.lexists(place.root) or any(is_within(each, root) for each in reserved):
            return False
        return not git.line("rev-parse", "--quiet", "--verify", f"refs/heads/{place.branch}")

    begin_change()
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    with lock_clone(git.dirs.common_dir, "worktrees"):
        new = next(filter(is_free, (Worktree(f"{folder}/{it}", f"task-{it}") for it in names)))
        try:
            _run(git, "worktree", "add", "--quiet", "-b", new.branch, "--", new.root, "HEAD")
            if dirs := directories.find_checkout_at(resolve_real_path(new.root)):
                has_submodules = os.path.lexists(f"{new.root}/.gitmodules")
                shelter_modules(dirs, expects_more=has_submodules)
        except MachineError:
            remove_worktree(git, new)
            raise
    return new._replace(root=resolve_real_path(new.root))


def remove_worktree(git: Git, new: Worktree) -> None:
    """Remove a worktree that has just been added, and its branch."""
    if dirs := directories.find_checkout_at(resolve_real_path(new.root)):
        discard_shelter(dirs)
    steps: Sequence[Sequence[str]] = [
        ("worktree", "remove", "--force", "--force", "--", new.root),
        ("branch", "--quiet", "-D", new.branch),
    ]
    for step in steps:
        with suppress(MachineError):
            _run(git, *step)


def clone_submodule(source: Git, parent_root: str, name: str, path: str) -> None:
    """Check out a new worktree's submodule at its pin, from `source` and with no connection."""
    if (dirs := directories.find_checkout_at(parent_root)) is None:
        return
    local = [f"submodule.{name}.url={source.dirs.root}", f"submodule.{name}.active=true"]
    _run(
        Git(dirs, source._inherited),
        *("submodule", "--quiet", "update", "--checkout", "--", path),
        settings=[*local, "protocol.file.allow=always"],
        GIT_ALLOW_PROTOCOL="file",
    )
    clone = directories.find_checkout_at(f"{parent_root}/{path}")
    if clone and (origin := source.line("config", "remote.origin.url")):
        _run(Git(clone, source._inherited), "config", "--", "remote.origin.url", origin)


def shelter_modules(worktree: GitDirs, *, expects_more: bool = False) -> None:
    """Move a linked worktree's submodule repositories to where they outlive it. It is repeatable.

    Git refuses to move or remove a worktree that has a `modules` folder, even an empty one, so
    one that has none gets it only if the caller `expects_more` submodules.
    """
    link = f"{worktree.git_dir}/modules"
    if not worktree.is_linked or os.path.islink(link):
        return
    shelter = _locate_shelter(worktree, claim_token(worktree))
    kept = f"{shelter}/modules"
    if not (expects_more or os.path.isdir(link) or os.path.isdir(kept)):
        return
    with lock_clone(worktree.common_dir, "modules"), report_os_errors(link):
        if os.path.islink(link):
            return
        if os.path.isdir(link):
            if resolve_real_path(shelter) != shelter:
                return  # at another depth, the repositories would lose their working trees
            os.makedirs(shelter, exist_ok=True)
            os.rename(link, kept)
        os.makedirs(kept, exist_ok=True)
        os.symlink(os.path.relpath(kept, worktree.git_dir), link)


def discard_shelter(worktree: GitDirs) -> None:
    """Only for a worktree in which nothing has been done."""
    if token := read_token(worktree):
        shutil.rmtree(_locate_shelter(worktree, token), ignore_errors=True)


def _locate_shelter(worktree: GitDirs, token: str) -> str:
    """It is as deep as the worktree's git directory, so each relative `core.worktree` holds."""
    name = f"{SHELTER_PREFIX}{basename(worktree.git_dir)[:40]}-{token}"
    return f"{worktree.common_dir}/kontext/{name}"
