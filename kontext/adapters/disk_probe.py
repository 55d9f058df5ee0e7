"""Gathering a topology: the disk is asked each question once, and the answers are frozen."""

import os
import stat
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pyrsistent import pmap, pset, pvector
from pyrsistent.typing import PVector

from kontext.adapters.disk import files, spelling
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories
from kontext.adapters.git.repository import OpenRepositories
from kontext.domain import reasons
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.settings import DEFAULT_STORE
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.git_dirs import Defect, GitDirs, make_unusable_dirs
from kontext.domain.routing.paths import find_listed_spelling, fold_name
from kontext.domain.routing.topology import (
    Checkout,
    Declaration,
    Folder,
    Node,
    ProbedPaths,
    Topology,
)

_MOST_SINGLE_PROBES = 16


class Origin(NamedTuple):
    """Where a session stands. All are real paths."""

    start: str
    user_home: str | None
    allowed: PVector[str] = pvector()


class DiskListing:
    """One folder on disk, and the names that routing has asked of it."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._seen: dict[str, Node] = {}
        self._spellings: dict[str, str] = {}
        self._names_by_folded: dict[str, list[str]] | None = None
        self._frozen = 0, Folder()

    def __len__(self) -> int:
        return len(self._seen)

    def node(self, name: str) -> Node:
        if name not in self._seen:
            self._seen[name] = self._probe_name(name)
        return self._seen[name]

    def nodes(self, names: Sequence[str]) -> list[Node]:
        """For many names, listing the folder whole is cheaper than looking up each."""
        whole = self._list_folder() if len(names) > _MOST_SINGLE_PROBES else None
        if whole is None:
            return list(map(self.node, names))
        new: dict[str, Node] = dict.fromkeys(names, "absent")
        if spelling.may_have_other_spellings(self._folder, whole):
            new |= {name: self.node(name) for name in new if self._find_other_spellings(name)}
            whole = {}
        self._seen = new | {name: whole[name] for name in whole.keys() & new.keys()} | self._seen
        return list(map(self._seen.__getitem__, names))

    def spelling(self, name: str) -> str:
        return self._spellings[name]

    def frozen(self) -> Folder:
        if self._frozen[0] != len(self._seen):
            named: dict[Node, list[str]] = {"file": [], "folder": [], "link": [], "absent": []}
            for name, node in self._seen.items():
                if node != "respelt":
                    named[node].append(name)
            files, folders, links, absent = map(frozenset, named.values())
            folder = Folder(files, folders, links, absent)
            if self._spellings:
                folder = folder._replace(spellings=pmap(self._spellings))
            self._frozen = len(self._seen), folder
        return self._frozen[1]

    def _probe_name(self, name: str) -> Node:
        try:
            mode = os.lstat(f"{self._folder}/{name}").st_mode
        except (OSError, ValueError):
            return "absent"
        if spelling.may_be_respelt(self._folder, name):
            spelt = find_listed_spelling(name, self._find_other_spellings(name))
            if spelt != name:
                self._spellings[name] = spelt
                return "respelt"
        return "link" if stat.S_ISLNK(mode) else "folder" if stat.S_ISDIR(mode) else "file"

    def _find_other_spellings(self, name: str) -> Sequence[str]:
        if self._names_by_folded is None:
            self._names_by_folded = {}
            for listed in spelling.list_names(self._folder):
                self._names_by_folded.setdefault(fold_name(listed), []).append(listed)
        return self._names_by_folded.get(fold_name(name), ())

    def _list_folder(self) -> dict[str, Node] | None:
        try:
            with os.scandir(self._folder) as items:
                return {item.name: _classify_item(item) for item in items}
        except OSError:
            return None


class DiskProbe:
    """Answers routing's questions from the disk. Run a question against it, then `freeze`."""

    def __init__(self, origin: Origin, repositories: OpenRepositories) -> None:
        self.start, self.user_home, self.allowed = origin
        self.dirs: dict[str, GitDirs] = {}
        self.failures: dict[str, Refusal] = {}  # by root: what git could not tell
        self._repositories = repositories
        self._listings: dict[str, DiskListing] = {}
        self._link_targets: dict[str, str] = {}
        self._checkouts: dict[str, Checkout | None] = {}
        self._first_users: dict[str, str] = {}  # roots, by git directory
        self._deleted: set[str] = set()
        self._known_to_git: dict[str, list[list[str]]] = {}

    @property
    def size(self) -> int:
        """Grows with every new fact."""
        looks = sum(len(listing) for listing in self._listings.values())
        looks += len(self._link_targets)
        return looks + len(self.dirs) + len(self._checkouts) + len(self._deleted)

    def checkouts(self) -> list[Checkout]:
        return list(filter(None, self._checkouts.values()))

    def freeze(self) -> Topology:
        folders = pmap({folder: listing.frozen() for folder, listing in self._listings.items()})
        return Topology(
            self.start,
            self.checkouts(),
            user_home=self.user_home,
            allowed=self.allowed,
            _seen=ProbedPaths(folders, pmap(self._link_targets), pset(self._deleted)),
        )

    def worktrees(self, checkout: Checkout) -> list[Checkout]:
        """Every checkout of this one's clone, the main one first, without their declarations."""
        return [] if checkout._defect else self.worktrees_of(self.dirs[checkout.root])

    def worktrees_of(self, clone: GitDirs) -> list[Checkout]:
        found = directories.list_worktrees(clone)
        return [self._make_checkout(dirs) for dirs in found if dirs.root != dirs.git_dir]

    def _listing(self, folder: str) -> DiskListing:
        if folder not in self._listings:
            self._listings[folder] = DiskListing(folder)
        return self._listings[folder]

    def _link_target(self, place: str) -> str:
        if place not in self._link_targets:
            try:
                self._link_targets[place] = os.readlink(place)
            except OSError:
                self._link_targets[place] = place  # it has just gone; a loop owns nothing
        return self._link_targets[place]

    def _checkout_at(self, root: str) -> Checkout | None:
        if root not in self._checkouts:
            dirs = directories.find_working_copy_at(root)
            self._checkouts[root] = self._describe(dirs) if dirs else None
        return self._checkouts[root]

    def _still_tracks(self, root: str, path: str) -> bool:
        if root not in self._known_to_git:
            repository = self._repositories.get(self.dirs[root])
            try:
                known = [list(repository.tracked()), list(repository.unstaged_from_head())]
            except MachineError as error:
                self.failures[root], known = error.refusal, []
            self._known_to_git[root] = known
        if any(paths.select_files_within(known, path) for known in self._known_to_git[root]):
            self._deleted.add(f"{root}/{path}")
            return True
        return False

    def _make_checkout(self, dirs: GitDirs, declarations: Iterable[Declaration] = ()) -> Checkout:
        self.dirs[dirs.root] = dirs
        try:
            branch = (
                directories.read_loose_head(dirs) or self._repositories.get(dirs).head()
            ).branch
        except MachineError as error:
            self.failures[dirs.root], branch = error.refusal, None
        return Checkout(dirs.root, dirs.common_dir, branch, has_store(dirs.root), declarations)

    def _describe(self, dirs: GitDirs) -> Checkout:
        # Git does not record who owns a `--separate-git-dir`, so the first checkout seen does.
        first = self._first_users.setdefault(dirs.git_dir, dirs.root)
        if not dirs.defect and not directories.is_same_folder(first, dirs.root):
            dirs = make_unusable_dirs(dirs.root, Defect("copied", first))
        if dirs.defect:
            self.dirs[dirs.root] = dirs
            return Checkout(dirs.root, dirs.root, None, has_store(dirs.root), _defect=dirs.defect)
        try:
            return self._make_checkout(dirs, self._read_declarations(dirs))
        except MachineError as error:
            self.failures[dirs.root] = error.refusal
            return self._make_checkout(dirs)

    def _read_declarations(self, dirs: GitDirs) -> list[Declaration]:
        read = files.WorkingTree(dirs.root).read(".gitmodules")
        if not is_successful(read):
            if read.failure() is FileError.ABSENT:
                return []
            raise MachineError(reasons.BAD_GITMODULES(root=dirs.root, cause=read.failure()))
        repository = self._repositories.get(dirs)
        try:
            declared = repository.declared_paths(read.unwrap())
        except ValueError as error:
            raise MachineError(reasons.BAD_GITMODULES(root=dirs.root, cause=error)) from None
        gitlinks = repository.gitlinks(declared.values())
        found = []
        for name, text in declared.items():
            path = paths.parse_repo_path(text)
            crosses = path is not None and self._crosses_link(dirs.root, path.split("/"))
            found.append(Declaration(name, text, path in gitlinks, crosses))
        return found

    def _crosses_link(self, folder: str, names: Iterable[str]) -> bool:
        for name in names:
            node = self._listing(folder).node(name)
            if node == "link":
                self._link_target(paths.join(folder, name))  # so that it can be routed
            if node != "folder":
                return node == "link"
            folder = paths.join(folder, name)
        return False


def has_store(root: str) -> bool:
    tree = files.WorkingTree(root)
    at_root = [layout.ROOT_SETTINGS] if tree.is_file(layout.ROOT_SETTINGS) else []
    return layout.is_store(at_root, tree.names(DEFAULT_STORE))


def _classify_item(item: os.DirEntry[str]) -> Node:
    return "link" if item.is_symlink() else "folder" if item.is_dir() else "file"
