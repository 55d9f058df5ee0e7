"""The library's pure half: take a snapshot once, and route from it anywhere."""

import os
from collections import deque
from collections.abc import Iterable, Mapping

from pyrsistent.typing import PVector
from returns.result import Result

from kontext.app.call import Call
from kontext.app.session import Session, StrPath, open_session
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Router
from kontext.domain.routing.routes import (
    Group,
    Route,
    plan_routes,
    route_all,
    route_by_folder,
)
from kontext.domain.routing.topology import Topology
from kontext.domain.worktrees.claims import ClaimOverlap, find_claim_overlaps


def snapshot(
    start: StrPath = ".", paths: Iterable[StrPath] = (), *, allow: Iterable[StrPath] = ()
) -> Result[Topology, Refusal]:
    """Look at the workspace around `start`, and at `paths`. The only step that touches the disk."""
    opened = open_session(start, os.environ, _convert_paths(allow))
    return opened.map(lambda session: _take_snapshot(session, _convert_paths(paths)))


def route(topology: Topology, paths: Iterable[StrPath], *, exact: bool = False) -> PVector[Route]:
    """One route for each path, in order. `exact` takes them literally and infers no submodule."""
    return route_all(Router(Relations(topology), exact=exact), _convert_paths(paths))


def plan(topology: Topology, paths: Iterable[StrPath]) -> PVector[Group]:
    """The paths, routed exactly and grouped by owner, in the order to commit them."""
    return plan_routes(Relations(topology), route(topology, paths, exact=True))


def overlaps(topology: Topology, claims: Mapping[str, Iterable[StrPath]]) -> PVector[ClaimOverlap]:
    """The pairs of claims that could touch one file. A claim's paths may be folders or globs."""
    converted = {name: _convert_paths(paths) for name, paths in claims.items()}
    return find_claim_overlaps(Relations(topology), list(topology.checkouts.values()), converted)


def _take_snapshot(session: Session, paths: list[str]) -> Topology:
    with Call(session, Effect.READ) as call:
        worktrees = call.probe.worktrees(call.home) if call.home else ()

        def explore(relations: Relations) -> None:
            for checkout in filter(None, (relations.owner(each.root) for each in worktrees)):
                relations.submodule_checkouts(checkout)
            deque(route_by_folder(Router(relations), paths), 0)

        topology = call.relations_for(explore).facts
    assert isinstance(topology, Topology)
    return topology


def _convert_paths(paths: Iterable[StrPath]) -> list[str]:
    if isinstance(paths, str | os.PathLike):
        return [os.fspath(paths)]
    return [os.fspath(path) for path in paths]
