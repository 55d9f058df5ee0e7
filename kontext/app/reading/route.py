"""route: which checkout owns each path."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result, Success

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.refusals import refuse_bare_start
from kontext.app.requests import Request, argument
from kontext.domain.refusals import Note, Refusal, make_note
from kontext.domain.routing.router import Router
from kontext.domain.routing.routes import (
    Group,
    Route,
    plan_routes,
    route_all,
    route_by_folder,
)
from kontext.domain.text import fit_line


@dataclass(frozen=True)
class Routing(Answer):
    home: str | None
    routes: PVector[Route]
    groups: PVector[Group]

    def _lines(self) -> Iterator[str]:
        for route in self.routes:
            owner = f"{route.owner} ({route.relation}): {route.path}" if route.owner else "no owner"
            yield fit_line(f"{route.input} -> {owner} [{route.basis}] {route.note or ''}".rstrip())
        if not self.routes:
            yield fit_line(f"Home is {self.home}." if self.home else "There is no home checkout.")
        for number, group in enumerate(self.groups, 1):
            staged = [*group.paths, *(f"{gitlink} (gitlink)" for gitlink in group.gitlinks)]
            yield fit_line(f"Commit {number}, in {group.owner}: {', '.join(staged)}")
            yield from (fit_line(f"  {note}") for note in group.notes)


class RouteRequest(Request[Routing]):
    """Which checkout owns each path."""

    paths: Sequence[str] = argument(
        "Paths, as people and agents write them.", default=(), positional=True
    )
    _: KW_ONLY
    exact: bool = argument("Take paths literally, and infer no submodule.", default=False)
    plan: bool = argument(
        "Route exactly, and group the paths in the order to commit them.",
        default=False,
        tool_help="in commit order",
    )

    def run(self, call: Call) -> Result[Routing, Refusal]:
        exact = self.exact or self.plan
        router = partial(Router, exact=exact, dir=call.dir)
        relations = call.relations_for(
            lambda probing: deque(route_by_folder(router(probing), self.paths), 0)
        )
        routes = route_all(router(relations), self.paths)
        groups = plan_routes(relations, routes) if self.plan else pvector()
        call.notes.add(None if call.dir else refuse_bare_start(call))
        return Success(Routing(call.home.root if call.home else None, routes, groups))

    def select_notes(self, call: Call) -> PVector[Note]:
        """Each route has its own note on `dir`."""
        of_dir = make_note(call.dir.refusal) if call.dir and call.dir.refusal else None
        return pvector(note for note in call.notes.all() if note != of_dir)
