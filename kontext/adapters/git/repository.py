"""One opened repository. Each answer is remembered under a stamp of what it depends on."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TypeVar

from kontext.adapters import files
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories
from kontext.adapters.git.directories import Head
from kontext.adapters.git.objects import GITLINK, Objects, ProgramObjects, TreeItem
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.sqlite import codecs
from kontext.adapters.sqlite.cache import Cache
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.fallback_branch import fallback_branches
from kontext.domain.knowledge.settings import DEFAULT_STORE
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import files_within, name_of, parse_repo_path

T = TypeVar("T")
_MOST_RUNS = 8


class Repository:
    """For one thread at a time. `close` releases its files, and it reopens them when needed."""

    def __init__(
        self, dirs: GitDirs, environment: Mapping[str, str], scanner: files.Scanner
    ) -> None:
        self.dirs = dirs
        self.working_tree = files.WorkingTree(dirs.root, scanner)
        self.git = Git(dirs, environment)
        self.cache = Cache(dirs.common_dir, dirs.root)
        self._objects: Objects | None = None

    @property
    def objects(self) -> Objects:
        if self._objects is None:
            self.git.require_repository()
            from kontext.adapters.git.libgit2 import open_library

            # pygit2 cannot open SHA-256 and reftable repositories.
            self._objects = open_library(self.dirs.git_dir) or ProgramObjects(self.git)
        return self._objects

    def _look_up(self, question: Callable[[Objects], T], runs: int = 1) -> T:
        """For what a first call asks. A few `runs` of git are quicker than importing pygit2."""
        if runs <= _MOST_RUNS and "pygit2" not in sys.modules:
            with suppress(MachineError):  # pygit2 can still read another user's repository
                return question(ProgramObjects(self.git))
        return question(self.objects)

    def branches(self) -> dict[str, str]:
        return self._look_up(lambda objects: objects.branches())

    def close(self, *, but_the_cache: bool = False) -> None:
        if but_the_cache:
            self.cache.rest()
        else:
            self.cache.close()
        if self._objects is not None:
            self._objects.close()
            self._objects = None

    def head(self) -> Head:
        loose = directories.loose_head(self.dirs)
        if loose and loose.commit:
            return loose

        def ask() -> list[str | None]:
            ref = None if loose else self.git.line("symbolic-ref", "--quiet", "HEAD")
            branch = loose.branch if loose else ref and ref.removeprefix("refs/heads/")
            return [branch, self.objects.commit("HEAD")]

        return Head(*self.cache.remember("head", directories.packed_refs_stamp(self.dirs), ask))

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
        return files.stamp(self.git.index_file)

    def tracked(self) -> Sequence[str]:
        """The paths in the index, sorted."""
        return self.cache.remember("tracked", self.index_stamp(), self._list_index, codecs.PATHS)

    def _list_index(self) -> list[str]:
        try:
            return sorted(set(split_paths(self.git.run("ls-files", "-z"))))
        except MachineError as error:
            return sorted(self._index_without_git(error))

    def _index_without_git(self, error: MachineError) -> dict[str, TreeItem]:
        from kontext.adapters.git.libgit2 import index_items

        if (items := index_items(self.git.index_file)) is None:
            raise error
        return items

    def is_tracked(self, path: str) -> bool:
        return bool(files_within(self.tracked(), path))

    def is_ignored(self, path: str) -> bool:
        """Whether an untracked path is ignored."""
        asked = os.fsencode(f"./{path}") + b"\0"  # `./` keeps a leading colon from being magic
        plain = {"GIT_LITERAL_PATHSPECS": "0"}  # which this command refuses
        return bool(
            self.git.run("check-ignore", "-z", "--stdin", stdin=asked, ok=(0, 1), extra=plain)
        )

    def branch_with_store(self) -> Sequence[str]:
        """The name and commit of the first fallback branch that has a store, or nothing."""
        head = self.head().commit

        def ask() -> list[str]:
            main = directories.checkout_of(self.dirs.common_dir)
            main_head = main and directories.loose_head(main)
            others = fallback_branches(self.branches(), main_head.branch if main_head else None)
            own = [("HEAD", head)] if head else []  # in a sparse checkout
            names: dict[str, str] = {}  # the best for each commit
            for name, commit in [*own, *others]:
                names.setdefault(commit, name)

            def first_with_store(objects: Objects) -> list[str]:
                return next(([n, c] for c, n in names.items() if _has_store(objects, c)), [])

            return self._look_up(first_with_store, len(names))

        return self.cache.remember("fallback", [head, *directories.refs_stamp(self.dirs)], ask)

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
            found = self._look_up(lambda objects: objects.files(head, *folders))
            return {path: item.id[:16] for path, item in found.items()}

        return self.cache.remember("committed", [head, *folders], ask)

    def declared_paths(self, gitmodules: bytes, slot: str = "") -> dict[str, str]:
        """Each submodule's path by its name. Raises ValueError if the file cannot be parsed."""

        def ask() -> dict[str, str]:
            from kontext.adapters.git.libgit2 import declared_paths

            try:
                return declared_paths(gitmodules)
            except (
                MachineError
            ):  # libgit2 needs a temporary file, and the disk may be full or read-only
                return self._declared_to_git(gitmodules)

        return self.cache.remember(f"{slot}:declared", gitmodules.decode("latin-1"), ask)

    def _declared_to_git(self, gitmodules: bytes) -> dict[str, str]:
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
                lambda: _only_gitlinks(self.objects.items(head, wanted) if head else {}),
            )
        except MachineError:  # as in another user's checkout; its index can still be read
            pinned = {}
        if len(pinned) == len(wanted):
            return pinned
        others = [path for path in wanted if path not in pinned]
        key = [self.index_stamp(), *others]
        return pinned | self.cache.remember("new-gitlinks", key, lambda: self._staged_links(others))

    def _staged_links(self, wanted: Sequence[str]) -> dict[str, str]:
        try:
            rows = split_paths(self.git.run("ls-files", "-z", "--stage"))
        except MachineError as error:
            links = _only_gitlinks(self._index_without_git(error))
        else:
            links = {r.partition("\t")[2]: r.split(" ")[1] for r in rows if r.startswith("160000")}
        return {path: links[path] for path in wanted if path in links}


def _has_store(objects: Objects, commit: str) -> bool:
    inside = [f"{DEFAULT_STORE}/{name}" for name in layout.STORE_MARKS]
    found = objects.items(commit, [layout.ROOT_SETTINGS, *inside])
    return layout.is_store(found, map(name_of, found))


def _only_gitlinks(items: Mapping[str, TreeItem]) -> dict[str, str]:
    return {path: item.id for path, item in items.items() if item.mode == GITLINK}
