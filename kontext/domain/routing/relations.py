"""How the checkouts of a topology relate to home and to each other."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from kontext.domain import limits
from kontext.domain.routing import paths
from kontext.domain.routing.paths import RepoPath
from kontext.domain.routing.topology import Checkout, Declaration, Facts
from kontext.domain.text import fit_line

Relation = Literal["home", "worktree", "submodule", "superproject", "nested", "sibling", "folder"]


@dataclass(frozen=True, slots=True)
class Repo:
    """The checkout that answered, and the `dir` that reaches it."""

    root: str
    relation: Relation
    branch: str | None
    dir: str
    _is_usable: bool = field(default=True, repr=False)

    def __str__(self) -> str:
        name = paths.basename(self.root)
        branch = f"branch {self.branch}" if self.branch else "detached HEAD"
        branch = branch if self._is_usable else "unusable by git"
        if self.relation == "folder":
            return fit_line(f"the clones in {self.root}")
        if self.relation == "home":
            return fit_line(f"{name} ({branch})")
        return fit_line(f"{self.relation} {name} ({branch}), dir: {self.dir}")


def describe_folder_of_clones(folder: str) -> Repo:
    """Stands for the clones directly beneath a folder, when they answer together."""
    return Repo(folder, "folder", None, folder)


class Submodule(NamedTuple):
    """A valid declaration: where a submodule sits in the checkout that declares it."""

    parent: Checkout
    name: str
    path: RepoPath

    @property
    def root(self) -> str:
        return paths.join(self.parent.root, self.path)


def explain_invalid_declaration(declaration: Declaration) -> str | None:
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


class Relations:
    """Pure questions about one topology, with the answers remembered."""

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self._owners: dict[str, Checkout | None] = {}
        self._declared: dict[str, dict[str, Submodule]] = {}
        self._by_root: dict[str, Relation] = {}
        self.home = self.owner(facts.start)

    def owner(self, place: str) -> Checkout | None:
        """The innermost checkout that contains a real path."""
        unknown = []
        found = None
        for folder in paths.list_ancestors(place):
            if folder in self._owners:
                found = self._owners[folder]
                break
            unknown.append(folder)
            if found := self.facts._checkout_at(folder):
                if found._defect and found._defect.kind == "bare":
                    found = None  # it has no files of its own, and git looks no further up
                break
        self._owners.update(dict.fromkeys(unknown, found))
        return found

    def enclosing(self, checkout: Checkout) -> list[Checkout]:
        """The checkouts that this one lies in, innermost first."""
        chain = []
        while checkout.root != "/" and (outer := self.owner(paths.parent(checkout.root))):
            chain.append(checkout := outer)
        return chain

    def declared_submodules(self, checkout: Checkout) -> dict[str, Submodule]:
        """A checkout's valid declarations, by path, in order."""
        if checkout.root not in self._declared:
            valid = {
                str(path): Submodule(checkout, declared.name, path)
                for declared in checkout.declarations
                if explain_invalid_declaration(declared) is None
                and (path := paths.parse_repo_path(declared.path))
            }
            self._declared[checkout.root] = dict(sorted(valid.items()))
        return self._declared[checkout.root]

    def submodule_covering(self, checkout: Checkout, path: str) -> Submodule | None:
        """The submodule around a path. If `checkout` owns the path, it is uninitialized."""
        submodules = self.declared_submodules(checkout)
        if not submodules:
            return None
        return next(
            (submodules[p] for p in (path, *paths.list_parent_folders(path)) if p in submodules),
            None,
        )

    def checkout_of(self, submodule: Submodule) -> Checkout | None:
        """The submodule's checkout, unless it is not checked out."""
        checkout = self.facts._checkout_at(submodule.root)
        return checkout if checkout and self.as_submodule(checkout) == submodule else None

    def as_submodule(self, checkout: Checkout) -> Submodule | None:
        """The declaration that makes a checkout a submodule.

        A worktree that lies inside its own clone is never one.
        """
        for outer in () if checkout._defect else self.enclosing(checkout):
            if outer.common_dir == checkout.common_dir:
                return None
            if submodule := self.declared_submodules(outer).get(
                paths.strip_folder(outer.root, checkout.root)
            ):
                return submodule
        return None

    def lineage(self, checkout: Checkout) -> list[Submodule]:
        """The declarations from a checkout up to its outermost superproject, innermost first."""
        chain = []
        while submodule := self.as_submodule(checkout):
            chain.append(submodule)
            checkout = submodule.parent
        return chain

    def outermost(self, checkout: Checkout) -> Checkout:
        """The superproject that holds all of a checkout's others, or the checkout itself."""
        return next((submodule.parent for submodule in reversed(self.lineage(checkout))), checkout)

    def submodule_checkouts(
        self, checkout: Checkout, depth: int = limits.SUBMODULE_DEPTH
    ) -> list[Checkout]:
        """The checked-out submodules at any depth, each before its own."""
        found: list[Checkout] = []
        for submodule in self.declared_submodules(checkout).values() if depth else ():
            if inner := self.checkout_of(submodule):
                found += [inner, *self.submodule_checkouts(inner, depth - 1)]
        return found

    def relation(self, checkout: Checkout) -> Relation:
        if checkout.root not in self._by_root:
            self._by_root[checkout.root] = self._relate(checkout)
        return self._by_root[checkout.root]

    def _relate(self, checkout: Checkout) -> Relation:
        home = self.home
        if home is None:
            return "sibling"
        if checkout.root == home.root:
            return "home"
        if checkout.common_dir == home.common_dir:
            return "worktree"
        for submodule in self.lineage(checkout)[: limits.SUBMODULE_DEPTH]:
            if submodule.parent.common_dir == home.common_dir or self._is_allowed(submodule.parent):
                return "submodule"
        if any(submodule.parent.root == checkout.root for submodule in self.lineage(home)):
            return "superproject"
        return "nested" if any(map(self.in_workspace, self.enclosing(checkout))) else "sibling"

    def in_workspace(self, checkout: Checkout | None) -> bool:
        if checkout is None or checkout._defect:
            return False
        is_own = self.relation(checkout) in ("home", "worktree", "submodule")
        return is_own or self._is_allowed(checkout)

    def _is_allowed(self, checkout: Checkout) -> bool:
        return any(paths.is_within(checkout.root, folder) for folder in self.facts.allowed)

    def relative_path(self, root: str) -> str:
        """How references reach a checkout: from home's root, or absolutely with no home."""
        if self.home is None:
            return root
        return "" if root == self.home.root else paths.relative_path(self.home.root, root)

    def dir_value(self, root: str) -> str:
        """The `dir` that reaches a checkout.

        It is absolute unless kontext started at home's root, because a relative one could miss from
        a subfolder.
        """
        if self.home is None or self.facts.start != self.home.root:
            return root
        return paths.relative_path(self.home.root, root)

    def repo(self, checkout: Checkout) -> Repo:
        root, relation = checkout.root, self.relation(checkout)
        return Repo(root, relation, checkout.branch, self.dir_value(root), not checkout._defect)
