"""route: which checkout owns each path."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain.refusals import Refusal
from kontext.domain.routing.commit_order import Group, by_owner, commit_order
from kontext.domain.routing.router import Location, Router
from kontext.domain.routing.routes import Route, alike, route_all
from kontext.domain.text import one_line


@dataclass(frozen=True)
class Routing(Answer):
    home: str | None
    routes: PVector[Route]
    groups: PVector[Group]

    def _lines(self) -> Iterator[str]:
        for route in self.routes:
            owner = f"{route.owner} ({route.relation}): {route.path}" if route.owner else "no owner"
            yield one_line(f"{route.input} -> {owner} [{route.basis}] {route.note or ''}".rstrip())
        if not self.routes:
            yield one_line(f"Home is {self.home}." if self.home else "There is no home checkout.")
        for number, group in enumerate(self.groups, 1):
            staged = [*group.paths, *(f"{gitlink} (gitlink)" for gitlink in group.gitlinks)]
            yield one_line(f"Commit {number}, in {group.owner}: {', '.join(staged)}")


@dataclass(frozen=True)
class RouteRequest(Request[Routing]):
    """Which checkout (submodule, worktree, sibling clone) owns each path, and how it spells it."""

    paths: Sequence[str] = argument("Paths, as people and agents write them.", (), positional=True)
    exact: bool = argument("Take paths literally, and infer no submodule.", False)
    plan: bool = argument(
        "Route exactly, and group the paths in the order to commit them.",
        False,
        tool_help="group in commit order",
    )
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Routing, Refusal]:
        return call.place_of(self.dir).map(lambda dir: self._route(call, dir))

    def _route(self, call: Call, dir: Location | None) -> Routing:
        exact = self.exact or self.plan
        gather_routes(call, self.paths, exact=exact, dir=dir)
        atlas = call.atlas
        routes = route_all(Router(atlas, exact=exact, dir=dir), self.paths)
        groups = commit_order(atlas, by_owner(routes)) if self.plan else pvector()
        return Routing(atlas.home.root if atlas.home else None, routes, groups)


def gather_routes(call: Call, paths: Sequence[str], *, exact: bool, dir: Location | None) -> None:
    """Look at all that routing these paths depends on, without building their routes."""
    call.gather(lambda atlas: deque(alike(Router(atlas, exact=exact, dir=dir), paths), 0))
