"""Paths grouped by owner, in the order to commit them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.routing.atlas import Atlas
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


def commit_order(atlas: Atlas, owned: Mapping[str, Iterable[str]]) -> PVector[Group]:
    """Submodules come before the checkouts that declare them."""
    gitlinks: dict[str, set[str]] = {}
    depths: dict[str, int] = {}
    for root in owned:
        checkout = atlas.owner(root)
        lineage = atlas.lineage(checkout) if checkout else []
        depths[root] = len(lineage)
        for height, mount in enumerate(lineage, 1):
            gitlinks.setdefault(mount.parent.root, set()).add(mount.path)
            depths[mount.parent.root] = len(lineage) - height
    return pvector(
        Group(root, pvector(owned.get(root, ())), pvector(sorted(gitlinks.get(root, ()))))
        for root in sorted(depths, key=lambda root: (-depths[root], root))
    )
