"""A worktree's uncommitted work as a scratch commit, which pins such commits of its submodules."""

from __future__ import annotations

import contextvars
import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from typing import Self

from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git.objects import GITLINK
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.quick_snapshots import import_works
from kontext.adapters.git.scratch import MESSAGE, SIGNATURE, ScratchGit, ScratchStore
from kontext.adapters.git.work import Work, open_pool
from kontext.domain.routing.git_dirs import GitDirs

_MOST_QUICK_FILES = 200


class Snapshotter:
    """No filter or merge driver of the user's runs, unless `use_drivers` is given."""

    def __init__(self, *, use_drivers: bool = False) -> None:
        self._store = ScratchStore(use_drivers=use_drivers)
        self._snapshots: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._store.close()

    def snapshot(self, work: Work) -> str:
        """The commit that `git add --all` and `git commit` would make, deepest submodule first."""
        if (key := work.compute_signature()) not in self._snapshots:
            self._snapshots[key] = self._commit_work(work, "")
        return self._snapshots[key]

    def prepare_snapshots(self, works: Iterable[Work]) -> None:
        """Make `snapshot` quick for these worktrees. One that fails is left for it to report."""
        with open_pool() as pool:
            for work in {each.git.dirs: each for each in works}.values():
                pool.submit(contextvars.copy_context().run, self.snapshot, work)

    def repeat_snapshots(self, earlier: Iterable[tuple[Work, str]]) -> None:
        """Make in one process the snapshots whose commits are known. `snapshot` makes the rest."""
        wanted = [
            (work, commit)
            for work, commit in earlier
            if work.compute_signature() not in self._snapshots
            and all(it.head and len(it.edited) <= _MOST_QUICK_FILES for it in work.walk())
        ]
        if len(wanted) < 2:
            return
        works = [work for work, _ in wanted]
        folder = self._store.borrow_objects([it.git.dirs for work in works for it in work.walk()])
        with suppress(MachineError, OSError):
            # Git writes a ref, and a report if it fails, so it gets a repository of its own.
            os.makedirs(f"{folder}/refs", exist_ok=True)
            with open(f"{folder}/HEAD", "w") as head:
                head.write("ref: refs/heads/none\n")
            git = Git(GitDirs(folder, folder, folder), works[0].git._inherited)
            made = import_works(git, works, SIGNATURE, MESSAGE)
            for (work, known), commit in zip(wanted, made, strict=True):
                if commit == known:
                    self._snapshots[work.compute_signature()] = commit

    def _commit_work(self, work: Work, prefix: str) -> str:
        git = self._store.open(work.git, prefix)
        inner = {
            path: self._commit_work(it, f"{prefix}{path}/") for path, it in work.submodules.items()
        }
        pins = {
            path: inner[path]
            for path, it in work.submodules.items()
            if inner[path] != it.head
            or (path in work.edited and not self._is_left_behind(git, work, path))
        }
        files = [path for path in work.edited if path not in inner]
        if work.head and not files and not pins:
            return work.head
        with report_os_errors(git.index_file):
            with suppress(FileNotFoundError):
                os.unlink(git.index_file)
            with suppress(FileNotFoundError):  # with its time, by which git mistrusts recent files
                shutil.copy2(work.git.index_file, git.index_file)
        if folders := [it for it in files if _is_folder(f"{git.dirs.root}/{it}")]:
            # Git refuses to be told of a folder once the removal of what it replaces is staged.
            tracked = split_paths(work.git.run("ls-files", "-z", "--", *folders))
            files = [it for it in files if it not in folders or it in tracked]
        # Removals go first, since a folder may have replaced a file.
        files.sort(key=lambda path: os.path.isfile(f"{git.dirs.root}/{path}"))
        listed = b"".join(os.fsencode(path) + b"\0" for path in files)
        update = ["update-index", "--add", "--remove", "--replace", "-z"]
        for path, commit in pins.items():
            update += "--cacheinfo", f"{GITLINK:o},{commit},{path}"
        git.run(*update, "--stdin", stdin=listed, extra=git.override_drivers())
        tree = git.run("write-tree", "--missing-ok", extra=git.override_drivers()).decode().strip()
        commit = git.write_commit(tree, *filter(None, [work.head]))
        if work.head:
            git.forks[prefix, commit, work.head] = work.head
        return commit

    def _is_left_behind(self, git: ScratchGit, work: Work, path: str) -> bool:
        """A pull leaves a submodule behind its pin until it is updated, which is nobody's work."""
        pin = work.git.line("rev-parse", "--quiet", "--verify", f":0:{path}")
        head = work.submodules[path].head
        inner = pin and self._store.enter(git, path, work.head or "HEAD")
        return bool(pin and head and inner and inner.find_fork(head, pin) == head)


def _is_folder(place: str) -> bool:
    return os.path.isdir(place) and not os.path.islink(place)
