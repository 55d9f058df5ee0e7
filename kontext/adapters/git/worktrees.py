"""Making a worktree, with its submodules cloned from the checkouts that are already here."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from kontext.adapters.cancellation import begin_change
from kontext.adapters.disk_spelling import real_path
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories, shelters
from kontext.adapters.git.program import Git
from kontext.adapters.writing import exclusively
from kontext.domain.routing.paths import is_within


class _GitAcrossCheckouts(Git):
    """For commands that run git in another checkout, which must not inherit this one's index."""

    def _environment(self) -> dict[str, str]:
        own = ("GIT_WORK_TREE", "GIT_INDEX_FILE")
        return {name: value for name, value in super()._environment().items() if name not in own}


def _run(git: Git, *arguments: str, settings: Sequence[str] = (), **extra: str) -> None:
    no_hooks = f"core.hooksPath={os.devnull}"
    across = _GitAcrossCheckouts(git.dirs, git._inherited)
    across.run(*arguments, settings=[*settings, no_hooks], extra=extra)


class Worktree(NamedTuple):
    root: str
    branch: str


def add(git: Git, folder: str, name: str, reserved: Collection[str] = ()) -> Worktree:
    """Add a worktree on a new branch from HEAD, whose submodules' repositories will outlive it.

    The name gets a number if its branch or its folder is taken, or holds a `reserved` place.
    """

    def is_free(place: Worktree) -> bool:
        root = real_path(place.root)
        if os.path.lexists(place.root) or any(is_within(each, root) for each in reserved):
            return False
        return not git.line("rev-parse", "--quiet", "--verify", f"refs/heads/{place.branch}")

    begin_change()
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    with exclusively(git.dirs.common_dir, "worktrees"):
        new = next(filter(is_free, (Worktree(f"{folder}/{it}", f"task-{it}") for it in names)))
        try:
            _run(git, "worktree", "add", "--quiet", "-b", new.branch, "--", new.root, "HEAD")
            if dirs := directories.checkout_at(real_path(new.root)):
                has_submodules = os.path.lexists(f"{new.root}/.gitmodules")
                shelters.shelter_modules(dirs, expects_more=has_submodules)
        except MachineError:
            remove(git, new)
            raise
    return new._replace(root=real_path(new.root))


def remove(git: Git, new: Worktree) -> None:
    """Remove a worktree that has just been added, and its branch."""
    if dirs := directories.checkout_at(real_path(new.root)):
        shelters.discard_shelter(dirs)
    steps: Sequence[Sequence[str]] = [
        ("worktree", "remove", "--force", "--force", "--", new.root),
        ("branch", "--quiet", "-D", new.branch),
    ]
    for step in steps:
        with suppress(MachineError):
            _run(git, *step)


def clone_submodule(source: Git, parent_root: str, name: str, path: str) -> None:
    """Check out a new worktree's submodule at its pin, from `source` and with no connection."""
    if (dirs := directories.checkout_at(parent_root)) is None:
        return
    local = [f"submodule.{name}.url={source.dirs.root}", f"submodule.{name}.active=true"]
    _run(
        Git(dirs, source._inherited),
        *("submodule", "--quiet", "update", "--checkout", "--", path),
        settings=[*local, "protocol.file.allow=always"],
        GIT_ALLOW_PROTOCOL="file",
    )
    clone = directories.checkout_at(f"{parent_root}/{path}")
    if clone and (origin := source.line("config", "remote.origin.url")):
        _run(Git(clone, source._inherited), "config", "--", "remote.origin.url", origin)
