"""Routes as callers see them, for one path or a hundred thousand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain import limits
from kontext.domain.refusals import as_note
from kontext.domain.routing import paths
from kontext.domain.routing.atlas import Relation
from kontext.domain.routing.router import Basis, Location, Router
from kontext.domain.routing.spelling import Lines, is_plain
from kontext.domain.routing.topology import Listing, Node

_SURELY_WITHIN_LIMIT = limits.PATH_BYTES // 4


@dataclass(frozen=True, slots=True)
class Route:
    """Which checkout owns an argument, and why."""

    input: str
    owner: str | None
    relation: Relation | None
    path: str | None
    lines: Lines | None
    exists: bool | None
    basis: Basis
    has_store: bool
    in_workspace: bool
    candidates: PVector[str]
    note: str | None


def describe(router: Router, found: Location) -> Route:
    owner = found.checkout
    return Route(
        input=found.argument,
        owner=owner.root if owner else None,
        relation=router.atlas.relation(owner) if owner else None,
        path=found.path if owner else None,
        lines=found.lines,
        exists=found.exists,
        basis=found.basis,
        has_store=owner is not None and owner.has_store,
        in_workspace=router.atlas.in_workspace(owner),
        candidates=pvector(found.candidates),
        note=as_note(found.remark).message if found.remark else None,
    )


def route_all(router: Router, arguments: Iterable[str]) -> PVector[Route]:
    """One route for each argument, in order."""
    return pvector(
        like
        if path is None
        else Route(
            argument,
            like.owner,
            like.relation,
            path,
            None,
            like.exists,
            like.basis,
            like.has_store,
            like.in_workspace,
            like.candidates,
            None,
        )
        for argument, like, path in route_by_likeness(router, arguments)
    )


def route_by_likeness(
    router: Router, arguments: Iterable[str]
) -> Iterator[tuple[str, Route, str | None]]:
    """Each argument with its route, or with a neighbour's route and its own path.

    Plain files of one folder differ only in their names, so one of them is routed for all.
    """
    neighbourhoods: dict[str, _Neighbourhood] = {}
    for argument in arguments:
        folder, slash, name = argument.rpartition("/")
        near = neighbourhoods.get(folder + slash)
        if near is None:
            # A folder's first path is routed in full: most calls have no second.
            neighbourhoods[folder + slash] = _Neighbourhood(folder + slash)
        elif is_plain(argument) and len(argument) < _SURELY_WITHIN_LIMIT and "\0" not in argument:
            yield near.route(router, argument, name)
            continue
        yield argument, describe(router, router.locate(argument)), None


class _Neighbourhood:
    """The arguments that are spelt with one folder."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._listings: list[Listing] | None = None
        self._special = {"", ".", ".."}
        self._known: dict[tuple[Node, ...], tuple[Route, str]] = {}

    def route(self, router: Router, argument: str, name: str) -> tuple[str, Route, str | None]:
        if self._listings is None:
            self._listings = self._survey(router)
        if name in self._special:
            return argument, describe(router, router.locate(argument)), None
        nodes = tuple([listing.node(name) for listing in self._listings])
        if known := self._known.get(nodes):
            return argument, known[0], known[1] + name
        route = describe(router, router.locate(argument))
        # When only a submodule has the name, it matters whether home has just deleted that name.
        is_typical = route.basis == "contained" or (
            route.basis == "missing" and "file" not in nodes
        )
        if is_typical and route.path and set(nodes) <= {"file", "absent"}:
            self._known[nodes] = route, route.path.removesuffix(name)
        return argument, route, None

    def _survey(self, router: Router) -> list[Listing]:
        """The folders that a name here could be in."""
        anchored = router.anchored(self._folder)
        owners = [owner for place in anchored if (owner := router.walker.owner(place))]
        for owner in owners:
            self._special.update(map(paths.name_of, router.atlas.mounts(owner)))
        if router.base:
            self._special.add(paths.name_of(router.base.root))
        is_at_base = router.base in owners
        places = [*anchored, *(router.in_submodules(self._folder) if is_at_base else ())]
        facts = router.atlas.facts
        return [facts._listing(p.path) for p in places if p.node in ("folder", "unknown")]
