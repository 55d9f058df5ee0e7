"""What merging two states of a superproject would do, found without touching either.

Uncommitted work first becomes a commit in a scratch object store, which pins such commits of its
submodules. Git's own merge then runs on commits alone. Where both sides moved a gitlink, git's
verdict depends on where it runs, so the two pins are merged inside the submodule instead.

    with Predictor() as predictor:
        mine = predictor.snapshot(read_work(repositories, dirs))
        files = predictor.find_conflicts(git, mine, target_commit)
        is_landed = predictor.has_landed(git, mine, target_commit)
"""

from __future__ import annotations

import contextvars
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import islice, takewhile
from typing import Any, NamedTuple

from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git import directories
from kontext.adapters.git.index import parse_raw
from kontext.adapters.git.objects import GITLINK, TreeItem
from kontext.adapters.git.program import Git, parse_name_status, read_version, split_paths
from kontext.adapters.git.quick_snapshots import import_works
from kontext.adapters.git.repository import list_fork_points
from kontext.adapters.git.work import Work, find_submodule_checkout, open_pool
from kontext.domain import reasons
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.path_arguments import Lines
from kontext.domain.routing.paths import is_within, strip_folder
from kontext.domain.worktrees.telling import Edit

Pair = tuple[str, str]

_HAS_MERGE_TREE, _HAS_BATCHES = (2, 38), (2, 39)
_MERGE_TREE = ("merge-tree", "--write-tree", "--messages", "-z")
_MOST_EARLIER_TARGETS = 30
_HUNK = re.compile(rb"\n@@ -(\d+)(?:,(\d+))? ")
_SETTINGS = ("core.splitIndex=false", "core.safecrlf=false", "core.looseCompression=0")
_TEXT_MERGE = "git merge-file --quiet %A %O %B || exit 1"
_MOST_QUICK_FILES = 200
_NAME, _DATE, _MESSAGE = "kontext", "4000000000 +0000", "Work"
# With a fixed author and date, the same work always becomes the same commit.
_AUTHOR = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", _NAME), ("EMAIL", _NAME), ("DATE", f"@{_DATE}"))
}


class _Merge(NamedTuple):
    tree: str
    unmerged: Mapping[str, Mapping[int, TreeItem]]  # by path and stage: 1 base, 2 ours, 3 theirs

    def list_moved_pins(self) -> dict[str, Pair]:
        return {
            path: (stages[2].id, stages[3].id)
            for path, stages in self.unmerged.items()
            if all(side in stages and stages[side].mode == GITLINK for side in (2, 3))
        }


class _ScratchGit(Git):
    """Writes its objects and its index to a scratch folder, and runs no hook."""

    def __init__(self, git: Git, folder: str, prefix: str, *, use_drivers: bool) -> None:
        super().__init__(git.dirs, git._inherited)
        self.prefix = prefix  # the path from the outermost root, with a slash if it is not empty
        self._folder, self._use_drivers = folder, use_drivers
        self.merges: dict[Pair, _Merge] = {}  # each of commits that share history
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
    def driver_overrides(self) -> dict[str, str]:
        if self._use_drivers:
            return {}
        names = self.list_settings(r"^filter\.|^merge\..*\.driver$")
        return self.override_settings(
            {name: _TEXT_MERGE if name.startswith("merge.") else "" for name in names}
        )

    def write_commit(self, tree: str, *parents: str) -> str:
        options = [word for parent in parents for word in ("-p", parent)]
        return self.line("commit-tree", "--no-gpg-sign", "-m", _MESSAGE, *options, tree) or ""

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

    def merge(self, ours: str, theirs: str) -> _Merge:
        if merged := self.merges.get((ours, theirs)):
            return merged
        if read_version(self.dirs.root, self._environment()) < _HAS_MERGE_TREE:
            return self._merge_in_scratch_tree(ours, theirs)
        asked = (*_MERGE_TREE, "--allow-unrelated-histories", ours, theirs)
        output = self.run(*asked, ok=(0, 1), extra=self.driver_overrides)
        if not output:  # exit status 1 also stands for a commit that is not here
            cause = f"{ours} or {theirs} is not a commit here"
            raise MachineError(
                reasons.GIT_FAILED(command="merge-tree", root=self.dirs.root, cause=cause)
            )
        return _parse_merge(iter(split_paths(output)))

    def merge_ahead(self, pairs: Sequence[Pair]) -> list[_Merge]:
        """Merge in one process, where git can. If it fails, `merge` takes them one by one."""
        if len(pairs) < 2 or read_version(self.dirs.root, self._environment()) < _HAS_BATCHES:
            return []
        listed = "".join(f"{ours} {theirs}\n" for ours, theirs in pairs).encode()
        with suppress(MachineError):
            output = self.run(*_MERGE_TREE, "--stdin", stdin=listed, extra=self.driver_overrides)
            rows = iter(split_paths(output))
            merged = [_parse_merge(rows) for _status in rows]
            self.merges.update(zip(pairs, merged, strict=True))
            return merged
        return []

    def _merge_in_scratch_tree(self, ours: str, theirs: str) -> _Merge:
        """An older git merges only in a working tree. An empty one will do."""
        bases = list_fork_points(self, ours, theirs) or [self.write_empty_tree()]
        with tempfile.TemporaryDirectory(dir=self._folder) as root:
            place = {"GIT_DIR": self.dirs.git_dir, "GIT_WORK_TREE": root} | self.driver_overrides
            git = _ScratchGit(self, self._folder, self.prefix, use_drivers=True)
            git.dirs = self.dirs._replace(root=root)
            whole = ["core.sparseCheckout=false"]
            git.run("read-tree", ours, extra=place, settings=whole)
            merging = ("merge-recursive", *bases, "--", ours, theirs)
            git.run(*merging, ok=(0, 1), extra=place, settings=whole)
            rows = split_paths(git.run("ls-files", "-z", "--unmerged", extra=place))
            unmerged = _parse_stages(rows)
            git.run("update-index", "--force-remove", "--", *unmerged, extra=place)
            return _Merge(git.run("write-tree", extra=place).decode().strip(), unmerged)


def _parse_merge(rows: Iterator[str]) -> _Merge:
    """Take one merge from the output of `merge-tree`: a tree, unmerged files, then messages."""
    tree, unmerged = next(rows), _parse_stages(takewhile(bool, rows))
    for count in takewhile(str.isdecimal, rows):
        *paths, kind, _ = islice(rows, int(count) + 2)
        # A folder that was split by renames conflicts without leaving any file unmerged.
        if kind.startswith("CONFLICT") and "dir" in kind and unmerged.keys().isdisjoint(paths):
            unmerged[paths[0]] = {}
    return _Merge(tree, unmerged)


def _parse_stages(rows: Iterable[str]) -> dict[str, dict[int, TreeItem]]:
    unmerged: dict[str, dict[int, TreeItem]] = {}
    for row in rows:
        details, _, path = row.partition("\t")
        mode, object_id, stage = details.split(" ")
        unmerged.setdefault(path, {})[int(stage)] = TreeItem(int(mode, 8), object_id)
    return unmerged


class Predictor:
    """For the worktrees of one clone. Each `git` is a checkout's, and paths are from its root.

    No merge driver or filter of the user's runs, unless `use_drivers` is given.
    """

    def __init__(self, *, use_drivers: bool = False) -> None:
        self._use_drivers = use_drivers
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._gits: dict[GitDirs, _ScratchGit] = {}
        self._holders: dict[str, list[GitDirs]] = {}  # each submodule's repositories, by prefix
        self._alternates: set[str] = set()
        self._snapshots: dict[str, str] = {}
        self._forks: dict[tuple[str, ...], str | None] = {}  # alike in every worktree
        self._opening = threading.RLock()  # since snapshots are made in several threads

    def __enter__(self) -> Predictor:
        return self

    def __exit__(self, *_: object) -> None:
        if self._scratch:
            self._scratch.cleanup()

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
        self._borrow_objects([it.git.dirs for work in works for it in work.walk()])
        assert self._scratch is not None
        folder = self._scratch.name
        with suppress(MachineError, OSError):
            # Git writes a ref, and a report if it fails, so it gets a repository of its own.
            os.makedirs(f"{folder}/refs", exist_ok=True)
            with open(f"{folder}/HEAD", "w") as head:
                head.write("ref: refs/heads/none\n")
            git = Git(GitDirs(folder, folder, folder), works[0].git._inherited)
            made = import_works(git, works, f"{_NAME} <{_NAME}> {_DATE}", _MESSAGE)
            for (work, known), commit in zip(wanted, made, strict=True):
                if commit == known:
                    self._snapshots[work.compute_signature()] = commit

    def prepare_changes(self, works: Iterable[tuple[Work, Sequence[str]]]) -> None:
        """Make `snapshot` quick for each work, and `list_changes` against the given commits."""

        def prepare(work: Work, others: Sequence[str]) -> None:
            self.list_changes(work.git, self.snapshot(work), *others)

        with open_pool() as pool:
            for work, others in works:
                pool.submit(contextvars.copy_context().run, partial(prepare, work, others))

    def find_conflicts(self, git: Git, ours: str, theirs: str) -> list[str]:
        """The files that conflict. A submodule is named itself if its pins cannot be merged."""
        return sorted(self._find_conflicts(self._open(git), ours, theirs))

    def write_merge(self, git: Git, ours: str, theirs: str) -> tuple[Git, str]:
        """A git that can read the merged tree, and that tree. Submodules are not merged."""
        scratch = self._open(git)
        return scratch, scratch.merge(ours, theirs).tree

    def prepare_merges(self, git: Git, pairs: Sequence[Pair]) -> None:
        """Make `find_conflicts` quick for these pairs of commits."""
        self._prepare_merges(self._open(git), pairs)

    def has_landed(self, git: Git, commit: str, target: str) -> bool:
        """Whether the target lacks nothing of a commit. A squash or a rebase counts."""
        return self._has_landed(self._open(git), commit, target)

    def list_changes(self, git: Git, commit: str, *others: str) -> dict[str, str]:
        """A, D or M for each file that a commit has changed since it forked from the `others`."""
        scratch = self._open(git)
        return self._list_changes(scratch, scratch.find_fork(commit, *others), commit)

    def describe_edit(self, git: Git, file: str, commit: str, *others: str) -> Edit | None:
        """What a commit has done to one file since it forked from the `others`."""
        scratch = self._open(git)
        if (fork := scratch.find_fork(commit, *others)) is None:
            return None
        return self._describe_edit(scratch, file, fork, commit)

    def _describe_edit(self, git: _ScratchGit, file: str, old: str, new: str) -> Edit | None:
        changes = git.compare(old, new)
        if file not in changes:
            for path, (before, after) in changes.items():
                if before.mode == GITLINK and is_within(file, path):
                    if after.mode != GITLINK:
                        return Edit("deleted")
                    inner = self._enter(git, path, new)
                    if inner and (fork := inner.find_fork(after.id, before.id)):
                        return self._describe_edit(inner, strip_folder(path, file), fork, after.id)
            return None
        before, after = changes[file]
        if not before.mode:
            return Edit("added")
        if after.mode:
            return Edit("changed", git.list_changed_lines(old, new, file))
        moved_to = git.list_renames(old, new).get(file)
        return Edit("moved", moved_to=git.prefix + moved_to) if moved_to else Edit("deleted")

    def _commit_work(self, work: Work, prefix: str) -> str:
        git = self._open(work.git, prefix)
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
        git.run(*update, "--stdin", stdin=listed, extra=git.driver_overrides)
        tree = git.run("write-tree", "--missing-ok", extra=git.driver_overrides).decode().strip()
        commit = git.write_commit(tree, *filter(None, [work.head]))
        if work.head:
            self._forks[prefix, commit, work.head] = work.head
        return commit

    def _is_left_behind(self, git: _ScratchGit, work: Work, path: str) -> bool:
        """A pull leaves a submodule behind its pin until it is updated, which is nobody's work."""
        pin = work.git.line("rev-parse", "--quiet", "--verify", f":0:{path}")
        head = work.submodules[path].head
        inner = pin and self._enter(git, path, work.head or "HEAD")
        return bool(pin and head and inner and inner.find_fork(head, pin) == head)

    def _prepare_merges(self, git: _ScratchGit, pairs: Sequence[Pair]) -> None:
        by_submodule: dict[_ScratchGit, dict[Pair, None]] = {}
        for (ours, _), merged in zip(pairs, git.merge_ahead(pairs), strict=False):
            for path, pins in merged.list_moved_pins().items():
                if inner := self._enter(git, path, ours):
                    by_submodule.setdefault(inner, {})[pins] = None
        for inner, moved in by_submodule.items():
            self._prepare_merges(inner, list(moved))

    def _find_conflicts(self, git: _ScratchGit, ours: str, theirs: str) -> list[str]:
        merged = git.merge(ours, theirs)
        pins = merged.list_moved_pins()
        found = [
            git.prefix + _strip_side(path, ours, theirs)
            for path in merged.unmerged
            if path not in pins
        ]
        for path, (our_pin, their_pin) in pins.items():
            inner = self._enter(git, path, ours)
            if (
                inner
                and ((our_pin, their_pin) in inner.merges or inner.find_fork(our_pin, their_pin))
                and inner.keep_the_same(merged.unmerged[path])
            ):
                found += self._find_conflicts(inner, our_pin, their_pin)
            else:
                found.append(git.prefix + path)
        return list(dict.fromkeys(found))

    def _has_landed(self, git: _ScratchGit, commit: str, target: str) -> bool:
        if (fork := git.find_fork(commit, target)) in (commit, None):
            return fork is not None
        assert fork is not None
        if not git.compare(fork, commit).keys() <= git.compare(fork, target).keys():
            return False
        merged = git.merge(target, commit)
        if not (disputed := merged.unmerged.keys() - merged.list_moved_pins().keys()):
            return self._adds_nothing(git, merged, target)
        # The target may have taken the work, and then changed the same lines again.
        asked = ("--reverse", f"{fork}..{target}", "--", *disputed)
        earlier = git.run("rev-list", *asked).decode().split()[:_MOST_EARLIER_TARGETS]
        return any(self._adds_nothing(git, git.merge(it, commit), it) for it in earlier)

    def _adds_nothing(self, git: _ScratchGit, merged: _Merge, target: str) -> bool:
        pins = merged.list_moved_pins()
        if (
            merged.unmerged.keys() - pins.keys()
            or git.compare(target, merged.tree).keys() - pins.keys()
        ):
            return False
        return all(
            (inner := self._enter(git, path, target))
            and inner.keep_the_same(merged.unmerged[path])
            and self._has_landed(inner, theirs, ours)
            for path, (ours, theirs) in pins.items()
        )

    def _list_changes(self, git: _ScratchGit, old: str | None, new: str) -> dict[str, str]:
        changes: dict[str, str] = {}
        for path, (before, after) in git.compare(old or git.write_empty_tree(), new).items():
            within: dict[str, str] = {}
            inner = self._enter(git, path, new) if before.mode == after.mode == GITLINK else None
            if inner and (fork := inner.find_fork(after.id, before.id)):
                within = self._list_changes(inner, fork, after.id)
            letter = "A" if not before.mode else "M" if after.mode else "D"
            changes |= within or {git.prefix + path: letter}
        return changes

    def _open(self, git: Git, prefix: str = "") -> _ScratchGit:
        with self._opening:
            if git.dirs not in self._gits:
                self._borrow_objects([git.dirs])
                assert self._scratch is not None
                self._gits[git.dirs] = _ScratchGit(
                    git, self._scratch.name, prefix, use_drivers=self._use_drivers
                )
                self._gits[git.dirs].forks = self._forks
        return self._gits[git.dirs]

    def _enter(self, git: _ScratchGit, path: str, commit: str) -> _ScratchGit | None:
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
                self._borrow_objects(self._holders[prefix])
        dirs = find_submodule_checkout(git.dirs, path) or next(iter(self._holders[prefix]), None)
        return dirs and self._open(Git(dirs, git._inherited), prefix)

    def _borrow_objects(self, repositories: Sequence[GitDirs]) -> None:
        with report_os_errors("a temporary folder"):
            if self._scratch is None:
                self._scratch = tempfile.TemporaryDirectory(prefix="kontext-")
                os.makedirs(f"{self._scratch.name}/objects/info")
            new = {f"{dirs.common_dir}/objects" for dirs in repositories} - self._alternates
            self._alternates |= new
            with open(f"{self._scratch.name}/objects/info/alternates", "ab") as file:
                file.writelines(os.fsencode(folder) + b"\n" for folder in sorted(new))


def _is_folder(place: str) -> bool:
    return os.path.isdir(place) and not os.path.islink(place)


def _find_submodule_name(git: Git, commit: str, path: str) -> str:
    asked = ("--blob", f"{commit}:.gitmodules", "--get-regexp", r"^submodule\..*\.path$")
    for row in split_paths(git.run("config", "-z", "--no-includes", *asked, ok=(0, 1, 128))):
        key, _, value = row.partition("\n")
        if value.strip("/") == path:
            return key.removeprefix("submodule.").removesuffix(".path")
    return path


def _strip_side(path: str, ours: str, theirs: str) -> str:
    """Git moves a file that is in a folder's way to `PATH~COMMIT`."""
    return path.removesuffix(f"~{ours}").removesuffix(f"~{theirs}")
