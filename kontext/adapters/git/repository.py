"""An opened repository, and the pool that keeps a few of them open between calls.

Each of a repository's answers is cached under a stamp of the files that it depends on.
"""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from kontext.adapters.cache import codecs
from kontext.adapters.cache.file import Cache
from kontext.adapters.disk import files
from kontext.adapters.disk.files import Scanner, scan_every_time
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories
from kontext.adapters.git.directories import Head
from kontext.adapters.git.objects import GITLINK, TreeItem
from kontext.adapters.git.program import Git, split_paths
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import parse_repo_path, select_files_within

if TYPE_CHECKING:
    from kontext.adapters.git.object_readers import Objects, QuickestObjects

CAPACITY = 16


class Repository:
    """For one thread at a time. `close` releases its files, and it reopens them when needed."""

    def __init__(
        self, dirs: GitDirs, environment: Mapping[str, str], scanner: files.Scanner
    ) -> None:
        self.dirs = dirs
        self.working_tree = files.WorkingTree(dirs.root, scanner)
        self.git = Git(dirs, environment)
        self.cache = Cache(dirs.common_dir, dirs.root)
        self._objects: QuickestObjects | None = None

    @property
    def objects(self) -> Objects:
        """Refs, trees and blobs. A warm call reads none, so the readers are loaded on demand."""
        if self._objects is None:
            from kontext.adapters.git.object_readers import QuickestObjects

            self._objects = QuickestObjects(self.git)
        return self._objects

    def close(self, *, but_the_cache: bool = False) -> None:
        if but_the_cache:
            self.cache.rest()
        else:
            self.cache.close()
        self.release_objects()

    def release_objects(self) -> None:
        """Free what pygit2 has mapped and cached. The next question opens it again."""
        if self._objects is not None:
            self._objects.close()

    def check(self) -> None:
        """Raise `MachineError` unless the git program accepts the repository."""
        self.git.run("rev-parse", "--git-dir")

    def read_setting(self, key: str, file: str | None = None) -> str | None:
        """A value from git's configuration, or from one file in its format."""
        source = ("--no-includes", "--file", file) if file else ()
        return self.git.line("config", *source, "--get", key)

    def head(self) -> Head:
        loose = directories.read_loose_head(self.dirs)
        if loose and loose.commit:
            return loose

        def ask() -> list[str | None]:
            ref = None if loose else self.git.line("symbolic-ref", "--quiet", "HEAD")
            branch = loose.branch if loose else ref and ref.removeprefix("refs/heads/")
            return [branch, self.objects.commit("HEAD")]

        return Head(*self.cache.remember("head", directories.stamp_packed_refs(self.dirs), ask))

    def list_merging(self) -> list[str]:
        """The commits that are being merged into the working tree."""
        merge_head = files.read_small(f"{self.dirs.git_dir}/MERGE_HEAD") or b""
        return [word.decode() for word in merge_head.split() if word.isalnum()]

    def find_fork_point(self, commit: str, *others: str) -> str | None:
        """The latest commit that `commit` shares with a merge of the `others`, if there is one."""
        return commit if commit in others else self.git.line("merge-base", commit, *others)

    def is_ancestor(self, older: str, newer: str) -> bool:
        """A commit counts as its own ancestor. `older` is a whole id."""
        return self.find_fork_point(older, newer) == older

    def commit_with_id(self, prefix: str) -> str | None:
        """The commit whose id begins so, and never one that a branch or a tag of that name has."""
        found = self.objects.commit(prefix)
        return found if found and found.startswith(prefix) else None

    def commits_starting(self, prefix: str) -> list[str]:
        """The commits that a short id could stand for."""
        if not re.fullmatch("[0-9a-f]{4,64}", prefix):
            return []
        found = self.git.run("rev-parse", f"--disambiguate={prefix}").decode().split()
        return [object_id for object_id in found if self.objects.commit(object_id) == object_id]

    def index_stamp(self) -> int:
        return files.read_stamp(self.git.index_file)

    def tracked(self) -> Sequence[str]:
        """The paths in the index, sorted."""
        return self.cache.remember("tracked", self.index_stamp(), self._list_index, codecs.PATHS)

    def _list_index(self) -> list[str]:
        try:
            return sorted(set(split_paths(self.git.run("ls-files", "-z"))))
        except MachineError as error:
            return sorted(self._read_index_without_git(error))

    def _read_index_without_git(self, error: MachineError) -> dict[str, TreeItem]:
        from kontext.adapters.git.libgit2 import read_index

        if (items := read_index(self.git.index_file)) is None:
            raise error
        return items

    def is_tracked(self, path: str) -> bool:
        return bool(select_files_within(self.tracked(), path))

    def is_ignored(self, path: str) -> bool:
        """Whether an untracked path is ignored."""
        asked = os.fsencode(f"./{path}") + b"\0"  # `./` keeps a leading colon from being magic
        plain = {"GIT_LITERAL_PATHSPECS": "0"}  # which this command refuses
        return bool(
            self.git.run("check-ignore", "-z", "--stdin", stdin=asked, ok=(0, 1), extra=plain)
        )

    def unstaged_from_head(self) -> Sequence[str]:
        """The paths that HEAD has and the index has lost, sorted."""
        head = self.head().commit

        def ask() -> list[str]:
            if head is None:
                return []
            deleted = ("--cached", "--no-renames", "--diff-filter=D", "--name-only", "-z")
            try:
                return sorted(split_paths(self.git.run("diff-index", *deleted, head)))
            except MachineError:
                return sorted(self.objects.files(head).keys() - set(self.tracked()))

        return self.cache.remember("removed", [head, self.index_stamp()], ask, codecs.PATHS)

    def committed_blobs(self, head: str | None, folders: Sequence[str]) -> Mapping[str, str]:
        """The short ids of the files that a commit has beneath these folders."""
        self.git.require_repository()

        def ask() -> dict[str, str]:
            if head is None or not folders:
                return {}
            found = self.objects.files(head, *folders)
            return {path: item.id[:16] for path, item in found.items()}

        return self.cache.remember("committed", [head, *folders], ask)

    def declared_paths(self, gitmodules: bytes, slot: str = "") -> dict[str, str]:
        """Each submodule's path by its name. Raises ValueError if the file cannot be parsed."""

        def ask() -> dict[str, str]:
            from kontext.adapters.git.libgit2 import parse_gitmodules
            from kontext.adapters.git.object_readers import QuickestObjects

            QuickestObjects.questions_before_import = 0  # pygit2 has just been imported
            try:
                return parse_gitmodules(gitmodules)
            except MachineError:  # libgit2 needs a temporary file, and the disk may be full
                return self._ask_git_for_declared(gitmodules)

        return self.cache.remember(f"{slot}:declared", gitmodules.decode("latin-1"), ask)

    def _ask_git_for_declared(self, gitmodules: bytes) -> dict[str, str]:
        asked = ("-z", "--no-includes", "--file", "-", "--get-regexp", r"^submodule\..*\.path$")
        rows = split_paths(self.git.run("config", *asked, stdin=gitmodules, ok=(0, 1)))
        return {
            key.removeprefix("submodule.").removesuffix(".path"): path
            for key, _, path in (row.partition("\n") for row in rows)
            if path
        }

    def gitlinks(self, declared: Iterable[str]) -> Mapping[str, str]:
        """The pinned commits of those paths that are gitlinks in HEAD, or else in the index."""
        wanted = sorted({str(path) for text in declared if (path := parse_repo_path(text))})
        try:
            head = self.head().commit
            pinned = self.cache.remember(
                "gitlinks",
                [head, *wanted],
                lambda: _keep_gitlinks(self.objects.items(head, wanted) if head else {}),
            )
        except MachineError:  # as in another user's checkout; its index can still be read
            pinned = {}
        if len(pinned) == len(wanted):
            return pinned
        others = [path for path in wanted if path not in pinned]
        key = [self.index_stamp(), *others]
        return pinned | self.cache.remember(
            "new-gitlinks", key, lambda: self._find_staged_links(others)
        )

    def _find_staged_links(self, wanted: Sequence[str]) -> dict[str, str]:
        try:
            links = _keep_gitlinks(self.list_staged(wanted, with_conflicts=True))
        except MachineError as error:
            links = _keep_gitlinks(self._read_index_without_git(error))
        return {path: links[path] for path in wanted if path in links}

    def list_staged(
        self, places: Sequence[str], *, with_conflicts: bool = False
    ) -> dict[str, TreeItem]:
        """What the index holds at or beneath some paths."""
        found = {}
        for row in split_paths(self.git.run("ls-files", "-z", "--stage", "--", *places)):
            details, _, path = row.partition("\t")
            mode, object_id, stage = details.split(" ")
            if with_conflicts or stage == "0":
                found[path] = TreeItem(int(mode, 8), object_id)
        return found

    def list_versions(self, commit: str | None, folders: Sequence[str]) -> dict[str, TreeItem]:
        """The files beneath some folders in a commit, or else in the index, less its conflicts."""
        wanted = sorted({"" if folder == "." else folder for folder in folders})
        if commit is None:
            return self.list_staged([folder or "." for folder in wanted])
        slot = "head" if commit == self.head().commit else "base"
        found = self.cache.remember(
            f"{slot}:versions", [commit, *wanted], lambda: self.objects.files(commit, *wanted)
        )
        return {path: TreeItem(*item) for path, item in found.items()}


def list_fork_points(git: Git, commit: str, *others: str) -> list[str]:
    """Every best fork point, the latest first. There is none if a commit is not here."""
    if commit in others or not others:
        return [commit] if others else []
    return git.run("merge-base", "--all", commit, *others, ok=(0, 1, 128)).decode().split()


def _keep_gitlinks(items: Mapping[str, TreeItem]) -> dict[str, str]:
    return {path: item.id for path, item in items.items() if item.mode == GITLINK}


class Pool:
    """Drops the least recently used. A repository in use is out of the pool, so is never shared."""

    def __init__(self, environment: Mapping[str, str], capacity: int = CAPACITY) -> None:
        self.environment = environment
        self.capacity = capacity
        self._keeps_caches_open = False
        self._scanner: Scanner = scan_every_time
        self._idle: dict[GitDirs, Repository] = {}
        self._lock = threading.Lock()

    def stay_ready(self) -> None:
        """For a server: keep files open and folders watched, until the end of the process."""
        self._keeps_caches_open = True
        if sys.platform == "linux":
            from kontext.adapters.disk.folder_watch import FolderWatch

            self._scanner = FolderWatch().scan

    def acquire(self, dirs: GitDirs) -> Repository:
        with self._lock:
            return self._idle.pop(dirs, None) or Repository(dirs, self.environment, self._scanner)

    def release(self, repository: Repository) -> None:
        repository.close(but_the_cache=self._keeps_caches_open)
        with self._lock:
            if (twin := self._idle.pop(repository.dirs, None)) is not None:
                twin.cache.discard()
            self._idle[repository.dirs] = repository
            while len(self._idle) > self.capacity:
                self._idle.pop(next(iter(self._idle))).cache.discard()


class OpenRepositories:
    """The repositories that one call is using."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._acquired: dict[GitDirs, Repository] = {}
        self._open: dict[GitDirs, Repository] = {}

    def get(self, dirs: GitDirs) -> Repository:
        if dirs not in self._acquired:
            self._acquired[dirs] = self._pool.acquire(dirs)
        self._open.pop(dirs, None)
        self._open[dirs] = self._acquired[dirs]
        if len(self._open) > self._pool.capacity:  # hundreds of submodules would use up descriptors
            idle = next(
                d for d, each in self._open.items() if not each.cache.is_in_use or d == dirs
            )
            self._open.pop(idle).close()
        return self._acquired[dirs]

    def release_all(self) -> None:
        # The first acquired are home and its neighbours, which the next call will want too.
        while self._acquired:
            self._pool.release(self._acquired.popitem()[1])
        self._open.clear()
