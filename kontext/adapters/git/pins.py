"""Keeping pinned revisions from `git gc`, and reading them back."""

import math
import os
from collections.abc import Iterable, Mapping

from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.writing import lock_clone, write_file
from kontext.adapters.git import directories
from kontext.adapters.git.object_readers import read_blobs
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain.projects.project import Pin
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import is_within

# This file is in a checkout's own git directory, so it follows the checkout when that moves.
_ROOTS_FILE = "kontext-pinned-roots"


def read_former_roots(dirs: GitDirs) -> set[str]:
    """Where a checkout was, each time that one of its files was pinned."""
    recorded = split_paths(read_small(f"{dirs.git_dir}/{_ROOTS_FILE}") or b"")
    return {os.path.normpath(os.path.join(dirs.common_dir, root)) for root in recorded}


def find_pin_fork(repository: Repository, pinned: str, head: str) -> str | None:
    """The last commit that both have. None if they share none, or the pinned one is gone."""

    def ask() -> str:
        is_present = repository.objects.commit(pinned) is not None
        return (is_present and repository.find_fork_point(pinned, head)) or ""

    return repository.cache.remember(f"fork:{pinned}", [head], ask) or None


def _record_root(dirs: GitDirs) -> None:
    # The relative form holds when the clone moves too, and the absolute one when only `.git` does.
    forms = {dirs.root, os.path.relpath(dirs.root, dirs.common_dir)}
    with lock_clone(dirs.common_dir, "identity"):
        old = read_small(f"{dirs.git_dir}/{_ROOTS_FILE}") or b""
        if new := sorted(forms - set(split_paths(old))):
            added = b"".join(os.fsencode(root) + b"\0" for root in new)
            write_file(dirs.git_dir, _ROOTS_FILE, old + added)


class Pins:
    """The pins of the projects that are kept in `common_dir`."""

    def __init__(self, common_dir: str, environment: Mapping[str, str]) -> None:
        self._common_dir = common_dir
        self._environment = environment

    def keep(self, git: Git, pin: Pin, content: bytes) -> None:
        git.run("update-ref", f"refs/kontext/pins/{pin.commit}", pin.commit)
        _record_root(git.dirs)
        # The repository of a worktree's submodule may be deleted with the worktree, or after it.
        holders = (f"{self._common_dir}/worktrees", f"{self._common_dir}/kontext")
        doomed = any(is_within(pin.git_dir, holder) for holder in holders)
        # A clone that became a submodule in place takes its repository along when it moves.
        may_move = pin.git_dir != self._common_dir and is_within(pin.git_dir, pin.checkout)
        if (doomed or may_move) and (keeper := self._open_git(self._common_dir)):
            copy = keeper.run("hash-object", "-w", "--stdin", stdin=content).decode().strip()
            keeper.run("update-ref", _name_spare_ref(pin), copy)

    def read(self, pins: Iterable[Pin]) -> dict[Pin, bytes]:
        """The content of each pin that can still be read."""
        wanted = set(pins)
        found: dict[Pin, bytes] = {}
        for git_dir in {pin.git_dir for pin in wanted}:
            found |= self._read_blobs(git_dir, {p: p.blob for p in wanted if p.git_dir == git_dir})
        if lost := wanted - found.keys():
            found |= self._read_blobs(self._common_dir, {pin: _name_spare_ref(pin) for pin in lost})
        return found

    def _read_blobs(self, git_dir: str, names: Mapping[Pin, str]) -> dict[Pin, bytes]:
        if (git := self._open_git(git_dir)) is None:
            return {}
        found = read_blobs(git, names.values(), largest=math.inf)
        return {pin: data for pin, name in names.items() if (data := found.get(name)) is not None}

    def _open_git(self, git_dir: str) -> Git | None:
        dirs = directories.find_repository_at(git_dir)
        return None if dirs is None else Git(dirs, self._environment)


def _name_spare_ref(pin: Pin) -> str:
    return f"refs/kontext/blobs/{pin.blob}"
