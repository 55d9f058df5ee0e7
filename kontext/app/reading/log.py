"""log: one checkout's entries, with their supersession chains."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.knowledge.finding import locate_at, view_at
from kontext.app.knowledge.governing import who_has_a_say
from kontext.app.knowledge.listing import listed
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, at_argument, dir_argument
from kontext.domain import reasons
from kontext.domain.brief.focus import answering
from kontext.domain.knowledge.catalog import newest_first
from kontext.domain.knowledge.entry import KINDS, Entry, parse_kind
from kontext.domain.knowledge.listing import ListedEntry, headline
from kontext.domain.refusals import Refusal
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted

_Found = tuple[Checkout, list[tuple[View, list[Entry]]]]


@dataclass(frozen=True)
class Log(Answer):
    repo: Repo
    entries: PVector[ListedEntry]

    def _lines(self) -> Iterator[str]:
        for entry in self.entries:
            yield f"- {headline(entry)}" + (f" ({entry.date})" if entry.date else "")
            yield from (f"    supersedes {ref}" for ref in entry.supersedes)
            yield from (f"    superseded by {ref}" for ref in entry.superseded_by)
        if not self.entries:
            yield "No entries."


@dataclass(frozen=True)
class LogRequest(Request[Log]):
    """List a checkout's active decisions, newest first, or everything that governs `paths`."""

    kind: str | None = argument(
        "A kind of entry, or `all`. By default decisions, or with --path every kind.",
        None,
        tool_help="a kind, or all",
    )
    all: bool = argument("Add the inactive entries.", False, tool_help="add inactive")
    paths: Sequence[str] = argument("List what governs this path.", (), flag="--path")
    limit: int | None = argument("List at most this many.", None)
    at: str | None = at_argument()
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Log, Refusal]:
        return Result.do(
            Log(call.repo(checkout), pvector(self._list(call, found, kinds)))
            for kinds in self._kinds()
            for dir in call.place_of(self.dir)
            for checkout, found in (self._governing if self.paths else self._everything)(call, dir)
        )

    def _kinds(self) -> Result[Sequence[str], Refusal]:
        asked = self.kind or ("all" if self.paths else "decision")
        if asked == "all":
            return Success(KINDS)
        kind = parse_kind(asked)
        return Success([kind]) if kind else Failure(reasons.UNKNOWN_KIND(kind=asked))

    def _everything(self, call: Call, dir: Location | None) -> Result[_Found, Refusal]:
        def of(checkout: Checkout, view: View) -> _Found:
            catalog = view.catalog
            if view.commit is None and not checkout.has_store:
                from kontext.app.knowledge.revisions import borrowed

                call.attempt(lambda: borrowed(call, checkout), None)  # for its note
            if catalog.unreadable:
                count = counted(len(catalog.unreadable), "file")
                call.note(reasons.SOME_UNREADABLE(count=count))
            return checkout, [(view, newest_first(catalog.entries) if self.all else catalog.active)]

        return view_at(call, dir, self.at).map(lambda found: of(*found))

    def _governing(self, call: Call, dir: Location | None) -> Result[_Found, Refusal]:
        located = locate_at(call, self.paths, dir, self.at)
        base = call.base(dir)
        for found in located:
            if found.checkout is None and found.remark:
                return Failure(found.remark)
        checkout = answering(base, located)
        assert checkout is not None
        return who_has_a_say(call, located, base, self.at).map(
            lambda says: (checkout, [(s.view, s.governing(inactive_too=self.all)) for s in says])
        )

    def _list(
        self, call: Call, found: list[tuple[View, list[Entry]]], kinds: Sequence[str]
    ) -> list[ListedEntry]:
        entries = [
            entry
            for view, held in found
            for entry in listed(view, [entry for entry in held if entry.kind in kinds])
        ]
        if self.limit is not None and len(entries) > self.limit:
            call.note(reasons.MORE_MATCH(count=len(entries) - self.limit))
        return entries[: self.limit]
