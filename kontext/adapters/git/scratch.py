"""A git that compares and merges commits in a scratch object store, and so changes no clone."""

from __future__ import annotations

import os
import re
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice, takewhile
from typing import Any, NamedTuple

from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git import directories
from kontext.adapters.git.index import parse_raw
from kontext.adapters.git.objects import GITLINK, TreeItem
from kontext.adapters.git.program import Git, parse_name_status, read_version, split_paths
from kontext.adapters.git.repository import list_fork_points
from kontext.adapters.git.work import find_submodule_checkout
from kontext.domain import reasons
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.path_arguments import Lines

Pair = tuple[str, str]

_HAS_MERGE_TREE, _HAS_BATCHES = (2, 38), (2, 39)
_MERGE_TREE = ("merge-tree", "--write-tree", "--messages", "-z")
_HUNK = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? ")
_SETTINGS = ("core.splitIndex=false", "core.safecrlf=false", "core.looseCompression=0")
_TEXT_MERGE, _CLEAN_MERGE = "git merge-file --quiet %A %O %B || exit 1", "exit 0"
_NAME, _DATE = "kontext", "4000000000 +0000"
SIGNATURE, MESSAGE = f"{_NAME} <{_NAME}> {_DATE}", "Work"
# With a fixed author and date, the same work always becomes the same commit.
_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", _NAME), ("EMAIL", _NAME), ("DATE", f"@{_DATE}"))
}


class Merge(NamedTuple):
    tree: str
    unmerged: Mapping[str, Mapping[int, TreeItem]]  # by path and stage: 1 base, 2 ours, 3 theirs

    def list_moved_pins(self) -> dict[str, Pair]:
        return {
            path: (stages[2].id, stages[3].id)
            for path, stages in self.unmerged.items()
            if all(side in stages and stages[side].mode == GITLINK for side in (2, 3))
        }


class ScratchGit(Git):
    """Writes its objects and its index to a scratch folder, and runs no hook."""

    def __init__(self, git: Git, folder: str, prefix: str, *, use_drivers: bool) -> None:
        super().__init__(git.dirs, git._inherited)
        self.prefix = prefix  # the path from the outermost root, with a slash if it is not empty
        self._folder, self._use_drivers = folder, use_drivers
        self.merges: dict[Pair, Merge] = {}  # hopeful ones, of commits that share history
        self.compare = cache(self._compare)
        self.forks: dict[tuple[str, ...], str | None] = {}

    @property
    def index_file(self) -> str:
        return f"{self._folder}/index-{id(self)}"

    def run(self, *arguments: str, settings: Sequence[str] = (), **options: Any) -> bytes:
        no_hooks = f"core.hooksPath={os.devnull}"
        return super().run(*arguments, settings=[*_SETTINGS, no_hooks, *settings], **options)

    def _environment(self) -> dict[str, str]:
        return (
            super()._environment() | _AUTHOR | {"GIT_OBJECT_DIRECTORY": f"{self._folder}/objects"}
        )

    @cached_property
    def _forbidden_programs(self) -> list[str]:
        return [] if self._use_drivers else self.list_settings(r"^filter\.|^merge\..*\.driver$")

    def override_drivers(self, *, is_hopeful: bool = False) -> dict[str, str]:
        """Switch off the user's filters and merge drivers. Git's own, such as `union`, still apply.

        A hopeful merge takes each driver to succeed, so its conflicts are certain and its tree is
        not. Any other merges those files as text.
        """
        driver, names = _CLEAN_MERGE if is_hopeful else _TEXT_MERGE, self._forbidden_programs
        return self.override_settings(
            {it: driver if it.startswith("merge.") else "" for it in names}
        )

    def write_commit(self, tree: str, *parents: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        return self.line("commit-tree", "--no-gpg-sign", "-m", MESSAGE, *options, tree) or ""

    def _compare(self, old: str, new: str) -> dict[str, tuple[TreeItem, TreeItem]]:
        asked = ("-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", old, new, "--")
        rows = parse_raw(self.run("diff-tree", *asked)) if old != new else ()
        return {path: (before, after) for path, before, after in rows}

    def list_changed_lines(self, old: str, new: str, file: str) -> list[Lines]:
        """As the old version numbers them. Lines that were put in count as the one above them."""
        plain = ("--patch", "--unified=0", "--no-ext-diff", "--no-textconv")
        hunks = _HUNK.findall(self.run("diff-tree", *plain, old, new, "--", file))
        ranges = ((max(int(start), 1), max(int(count or 1), 1)) for start, count in hunks)
        return [(start, start + count - 1) for start, count in ranges]

    def list_renames(self, old: str, new: str) -> dict[str, str]:
        asked = ("-r", "-z", "--find-renames", "--diff-filter=R", "--name-status", old, new, "--")
        return dict(parse_name_status(split_paths(self.run("diff-tree", *asked))))

    def find_fork(self, commit: str, *others: str) -> str | None:
        """None if they share no history, or one of them is not here."""
        if (key := (self.prefix, commit, *others)) not in self.forks:
            self.forks[key] = next(iter(list_fork_points(self, commit, *others)), None)
        return self.forks[key]

    def keep_the_same(self, stages: Mapping[int, TreeItem]) -> bool:
        """False if one pin has dropped commits that the other has: merging would undo that."""
        if 1 not in stages or stages[1].mode != GITLINK:
            return True
        return len({self.find_fork(stages[side].id, stages[1].id) for side in (2, 3)}) == 1

    def write_empty_tree(self) -> str:
        return self.line("mktree") or ""

    def merge(self, ours: str, theirs: str, *, is_hopeful: bool = False) -> Merge:
        if is_hopeful and (merged := self.merges.get((ours, theirs))):
            return merged
        overrides = self.override_drivers(is_hopeful=is_hopeful)
        if read_version(self.dirs.root, self._environment()) < _HAS_MERGE_TREE:
            return self._merge_in_scratch_tree(ours, theirs, overrides)
        asked = (*_MERGE_TREE, "--allow-unrelated-histories", ours, theirs)
        output = self.run(*asked, ok=(0, 1), extra=overrides)
        if not output:  # exit status 1 also stands for a commit that is not here
            cause = f"{ours} or {theirs} is not a commit here"
            raise MachineError(
                reasons.GIT_FAILED(command="merge-tree", root=self.dirs.root, cause=cause)
            )
        return _parse_merge(iter(split_paths(output)))

    def merge_ahead(self, pairs: Sequence[Pair]) -> list[Merge]:
        """Merge hopefully in one process, where git can. If not, `merge` takes them one by one."""
        if len(pairs) < 2 or read_version(self.dirs.root, self._environment()) < _HAS_BATCHES:
            return []
        listed = "".join(f"{ours} {theirs}\n" for ours, theirs in pairs).encode()
        with suppress(MachineError):
            overrides = self.override_drivers(is_hopeful=True)
            output = self.run(*_MERGE_TREE, "--stdin", stdin=listed, extra=overrides)
            rows = iter(split_paths(output))
            merged = [_parse_merge(rows) for _status in rows]
            self.merges.update(zip(pairs, merged, strict=True))
            return merged
        return []

    def _merge_in_scratch_tree(self, ours: str, theirs: str, overrides: dict[str, str]) -> Merge:
        """An older git merges only in a working tree. An empty one will do."""
        bases = list_fork_points(self, ours, theirs) or [self.write_empty_tree()]
        with tempfile.TemporaryDirectory(dir=self._folder) as root:
            place = {"GIT_DIR": self.dirs.git_dir, "GIT_WORK_TREE": root} | overrides
            git = ScratchGit(self, self._folder, self.prefix, use_drivers=True)
            git.dirs = self.dirs._replace(root=root)
            whole = ["core.sparseCheckout=false"]
            git.run("read-tree", ours, extra=place, settings=whole)
            merging = ("merge-recursive", *bases, "--", ours, theirs)
            git.run(*merging, ok=(0, 1), extra=place, settings=whole)
            rows = split_paths(git.run("ls-files", "-z", "--unmerged", extra=place))
            unmerged = _parse_stages(rows)
            git.run("update-index", "--force-remove", "--", *unmerged, extra=place)
            return Merge(git.run("write-tree", extra=place).decode().strip(), unmerged)


def _parse_merge(rows: Iterator[str]) -> Merge:
    """Take one merge from the output of `merge-tree`: a tree, unmerged files, then messages."""
    tree, unmerged = next(rows), _parse_stages(takewhile(bool, rows))
    for count in takewhile(str.isdecimal, rows):
        *paths, kind, _ = islice(rows, int(count) + 2)
        # A folder that was split by renames conflicts without leaving any file unmerged.
        if kind.startswith("CONFLICT") and "dir" in kind and unmerged.keys().isdisjoint(paths):
            unmerged[paths[0]] = {}
    return Merge(tree, unmerged)


def _parse_stages(rows: Iterable[str]) -> dict[str, dict[int, TreeItem]]:
    unmerged: dict[str, dict[int, TreeItem]] = {}
    for row in rows:
        details, _, path = row.partition("\t")
        mode, object_id, stage = details.split(" ")
        unmerged.setdefault(path, {})[int(stage)] = TreeItem(int(mode, 8), object_id)
    return unmerged


class ScratchStore:
    """The scratch folder of one clone's worktrees. It borrows the objects of all that it opens."""

    def __init__(self, *, use_drivers: bool) -> None:
        self._use_drivers = use_drivers
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._gits: dict[GitDirs, ScratchGit] = {}
        self._holders: dict[str, list[GitDirs]] = {}  # each submodule's repositories, by prefix
        self._alternates: set[str] = set()
        self._forks: dict[tuple[str, ...], str | None] = {}  # alike in every worktree
        self._opening = threading.RLock()  # since snapshots are made in several threads

    def close(self) -> None:
        if self._scratch:
            self._scratch.cleanup()

    def open(self, git: Git, prefix: str = "") -> ScratchGit:
        with self._opening:
            if git.dirs not in self._gits:
                folder = self.borrow_objects([git.dirs])
                self._gits[git.dirs] = ScratchGit(
                    git, folder, prefix, use_drivers=self._use_drivers
                )
                self._gits[git.dirs].forks = self._forks
        return self._gits[git.dirs]

    def enter(self, git: ScratchGit, path: str, commit: str) -> ScratchGit | None:
        """A submodule's git, which reads the objects of that submodule in every worktree."""
        prefix = f"{git.prefix}{path}/"
        with self._opening:
            if prefix not in self._holders:
                name = _find_submodule_name(git, commit, path)
                self._holders[prefix] = [
                    found
                    for parent in dict.fromkeys([git.dirs, *self._holders.get(git.prefix, ())])
                    for found in directories.find_submodule_repositories(parent, name, path)
                ]
                self.borrow_objects(self._holders[prefix])
        dirs = find_submodule_checkout(git.dirs, path) or next(iter(self._holders[prefix]), None)
        return dirs and self.open(Git(dirs, git._inherited), prefix)

    def borrow_objects(self, repositories: Sequence[GitDirs]) -> str:
        """Returns the scratch folder."""
        with report_os_errors("a temporary folder"):
            if self._scratch is None:
                self._scratch = tempfile.TemporaryDirectory(prefix="kontext-")
                os.makedirs(f"{self._scratch.name}/objects/info")
            new = {f"{dirs.common_dir}/objects" for dirs in repositories} - self._alternates
            self._alternates |= new
            with open(f"{self._scratch.name}/objects/info/alternates", "ab") as file:
                file.writelines(os.fsencode(folder) + b"\n" for folder in sorted(new))
        return self._scratch.name


def _find_submodule_name(git: Git, commit: str, path: str) -> str:
    asked = ("--blob", f"{commit}:.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    for row in split_paths(git.run("config", "-z", "--no-includes", *asked, ok=(0, 1, 128))):
        key, _, value = row.partition("\n")
        if value.strip("/") == path:
            return key.removeprefix("submodule.").removesuffix(".path")
    return path
