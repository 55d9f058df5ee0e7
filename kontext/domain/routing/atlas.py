"""How the checkouts of a topology relate to home and to each other."""

from __future__ import annotations

from typing import Literal, NamedTuple

from kontext.domain import limits
from kontext.domain.routing import paths
from kontext.domain.routing.paths import RepoPath
from kontext.domain.routing.topology import Checkout, Declaration, Facts

Relation = Literal["home", "worktree", "submodule", "superproject", "nested", "sibling"]


class Mount(NamedTuple):
    """A valid declaration: where a submodule sits in the checkout that declares it."""

    parent: Checkout
    name: str
    path: RepoPath

    @property
    def root(self) -> str:
        return paths.join(self.parent.root, self.path)


def objection(declaration: Declaration) -> str | None:
    """Why a declaration is invalid, or None if it is valid."""
    path = paths.parse_repo_path(declaration.path)
    if declaration.path.startswith("/"):
        return "its path is absolute"
    if path is None or ".git" in path.lower().split("/"):
        return "its path does not stay inside the checkout"
    if declaration.crosses_link:
        return "it is reached through a symlink"
    if not declaration.is_gitlink:
        return "its path is not a gitlink in the index or HEAD"
    return None


class Atlas:
    """Pure questions about one topology, with the answers remembered."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._owners: dict[str, Checkout | None] = {}
        self._mounts: dict[str, dict[str, Mount]] = {}
        self._relations: dict[str, Relation] = {}
        self.home = self.owner(facts.start)

    def owner(self, place: str) -> Checkout | None:
        """The innermost checkout that contains a real path."""
        unknown = []
        found = None
        for folder in paths.ancestors(place):
            if folder in self._owners:
                found = self._owners[folder]
                break
            unknown.append(folder)
            if found := self.facts._checkout_at(folder):
                break
        self._owners.update(dict.fromkeys(unknown, found))
        return found

    def enclosing(self, checkout: Checkout) -> list[Checkout]:
        """The checkouts that this one lies in, innermost first."""
        chain = []
        while checkout.root != "/" and (outer := self.owner(paths.parent(checkout.root))):
            chain.append(checkout := outer)
        return chain

    def mounts(self, checkout: Checkout) -> dict[str, Mount]:
        """A checkout's valid declarations, by path, in order."""
        if checkout.root not in self._mounts:
            valid = {
                str(path): Mount(checkout, declared.name, path)
                for declared in checkout.declarations
                if objection(declared) is None and (path := paths.parse_repo_path(declared.path))
            }
            self._mounts[checkout.root] = dict(sorted(valid.items()))
        return self._mounts[checkout.root]

    def mount_covering(self, checkout: Checkout, path: str) -> Mount | None:
        """The submodule that a path lies under. For a path that `checkout` owns, it is dormant."""
        mounts = self.mounts(checkout)
        if not mounts:
            return None
        return next((mounts[p] for p in (path, *paths.folders_above(path)) if p in mounts), None)

    def mounted(self, mount: Mount) -> Checkout | None:
        """The submodule's checkout, unless it is not checked out."""
        checkout = self.facts._checkout_at(mount.root)
        return checkout if checkout and self.mount_of(checkout) == mount else None

    def mount_of(self, checkout: Checkout) -> Mount | None:
        """The declaration that makes a checkout a submodule. A worktree of its host never is."""
        for outer in self.enclosing(checkout):
            if outer.common_dir == checkout.common_dir:
                return None
            if mount := self.mounts(outer).get(paths.beneath(outer.root, checkout.root)):
                return mount
        return None

    def lineage(self, checkout: Checkout) -> list[Mount]:
        """The declarations from a checkout up to its outermost superproject, innermost first."""
        chain = []
        while mount := self.mount_of(checkout):
            chain.append(mount)
            checkout = mount.parent
        return chain

    def outermost(self, checkout: Checkout) -> Checkout:
        """The superproject that holds all of a checkout's others, or the checkout itself."""
        return next((mount.parent for mount in reversed(self.lineage(checkout))), checkout)

    def submodules(self, checkout: Checkout, depth: int = limits.SUBMODULE_DEPTH) -> list[Checkout]:
        """The checked-out submodules at any depth, each before its own."""
        found: list[Checkout] = []
        for mount in self.mounts(checkout).values() if depth else ():
            if submodule := self.mounted(mount):
                found += [submodule, *self.submodules(submodule, depth - 1)]
        return found

    def relation(self, checkout: Checkout) -> Relation:
        if checkout.root not in self._relations:
            self._relations[checkout.root] = self._relate(checkout)
        return self._relations[checkout.root]

    def _relate(self, checkout: Checkout) -> Relation:
        home = self.home
        if home is None:
            return "sibling"
        if checkout.root == home.root:
            return "home"
        if checkout.common_dir == home.common_dir:
            return "worktree"
        for mount in self.lineage(checkout)[: limits.SUBMODULE_DEPTH]:
            if mount.parent.common_dir == home.common_dir or self._is_allowed(mount.parent):
                return "submodule"
        if any(mount.parent.root == checkout.root for mount in self.lineage(home)):
            return "superproject"
        return "nested" if any(map(self.in_workspace, self.enclosing(checkout))) else "sibling"

    def in_workspace(self, checkout: Checkout | None) -> bool:
        return checkout is not None and (
            self.relation(checkout) in ("home", "worktree", "submodule")
            or self._is_allowed(checkout)
        )

    def _is_allowed(self, checkout: Checkout) -> bool:
        return any(paths.is_within(checkout.root, folder) for folder in self.facts.allowed)

    def way(self, root: str) -> str:
        """How references reach a checkout: from home's root, or absolutely with no home."""
        if self.home is None:
            return root
        return "" if root == self.home.root else paths.way(self.home.root, root)

    def dir_value(self, root: str) -> str:
        """The `dir` that reaches a checkout. From a subfolder, a relative one could miss it."""
        if self.home is None or self.facts.start != self.home.root:
            return root
        return paths.way(self.home.root, root)
