"""Gathering a topology: the disk is asked each question once, and the answers are frozen."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from pyrsistent import pmap, pset, pvector
from pyrsistent.typing import PVector

from kontext.adapters import files
from kontext.adapters.disk_listing import DiskListing
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories
from kontext.adapters.git.pool import OpenRepositories
from kontext.domain import reasons
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.knowledge.settings import DEFAULT_STORE
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.defects import Defect
from kontext.domain.routing.git_dirs import GitDirs, unusable_dirs
from kontext.domain.routing.probed_paths import ProbedPaths
from kontext.domain.routing.topology import Checkout, Declaration, Topology


class Origin(NamedTuple):
    """Where a session stands. All are real paths."""

    start: str
    user_home: str | None
    allowed: PVector[str] = pvector()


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
        found = directories.worktrees(clone)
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
            dirs = directories.working_copy_at(root)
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
        if any(paths.files_within(known, path) for known in self._known_to_git[root]):
            self._deleted.add(f"{root}/{path}")
            return True
        return False

    def _make_checkout(self, dirs: GitDirs, declarations: Iterable[Declaration] = ()) -> Checkout:
        self.dirs[dirs.root] = dirs
        try:
            branch = (directories.loose_head(dirs) or self._repositories.get(dirs).head()).branch
        except MachineError as error:
            self.failures[dirs.root], branch = error.refusal, None
        return Checkout(dirs.root, dirs.common_dir, branch, has_store(dirs.root), declarations)

    def _describe(self, dirs: GitDirs) -> Checkout:
        # Git does not record who owns a `--separate-git-dir`, so the first checkout seen does.
        first = self._first_users.setdefault(dirs.git_dir, dirs.root)
        if not dirs.defect and not directories.is_same(first, dirs.root):
            dirs = unusable_dirs(dirs.root, Defect("copied", first))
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
