"""Paths grouped by owner, in the order to commit them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.routing.relations import Relations
from kontext.domain.routing.routes import Route


@dataclass(frozen=True, slots=True)
class Group:
    """One commit: an owner's paths, and the gitlinks that earlier groups will have moved."""

    owner: str
    paths: PVector[str]
    gitlinks: PVector[str]


def by_owner(routes: Iterable[Route]) -> Mapping[str, Iterable[str]]:
    """Each owner's paths, once each. A path with no owner is in no group."""
    owned: dict[str, dict[str, None]] = {}
    for route in routes:
        if route.owner is not None and route.path is not None:
            owned.setdefault(route.owner, {})[route.path] = None
    return owned


def commit_order(relations: Relations, owned: Mapping[str, Iterable[str]]) -> PVector[Group]:
    """Order the owners so that submodules come before the checkouts that declare them."""
    gitlinks: dict[str, set[str]] = {}
    depths: dict[str, int] = {}
    for root in owned:
        checkout = relations.owner(root)
        lineage = relations.lineage(checkout) if checkout else []
        depths[root] = len(lineage)
        for height, submodule in enumerate(lineage, 1):
            gitlinks.setdefault(submodule.parent.root, set()).add(submodule.path)
            depths[submodule.parent.root] = len(lineage) - height
    return pvector(
        Group(root, pvector(owned.get(root, ())), pvector(sorted(gitlinks.get(root, ()))))
        for root in sorted(depths, key=lambda root: (-depths[root], root))
    )
