"""log: one checkout's entries, with their supersession chains."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer
from kontext.app.brief.sources import gather_sources
from kontext.app.call import Call
from kontext.app.knowledge.freshness import list_entries
from kontext.app.knowledge.snapshot import find_fallback_view, locate_at, read_knowledge
from kontext.app.reading.references import FoundView, find_view
from kontext.app.requests import Request, argument, declare_at_argument
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain import reasons
from kontext.domain.brief.focus import choose_answering_checkout
from kontext.domain.brief.text import explain_page
from kontext.domain.knowledge.catalog import sort_newest_first
from kontext.domain.knowledge.excerpts import count_on_page
from kontext.domain.knowledge.listing import ListedEntry, render_headline
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import KINDS, Entry, parse_kind
from kontext.domain.refusals import Refusal
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import format_count

_Chosen = tuple[Checkout, Sequence[tuple[CheckoutKnowledge, Sequence[Entry]]]]


@dataclass(frozen=True)
class Log(Answer):
    repo: Repo
    entries: PVector[ListedEntry]
    _if_empty: str = field(default="No entries.", repr=False, compare=False, kw_only=True)

    def _lines(self) -> Iterator[str]:
        yield from map(_format_item, self.entries)
        if not self.entries:
            yield self._if_empty


def _format_item(entry: ListedEntry) -> str:
    lines = [f"- {render_headline(entry)}" + (f" ({entry.date})" if entry.date else "")]
    lines += [f"    supersedes {ref}" for ref in entry.supersedes]
    lines += [f"    superseded by {ref}" for ref in entry.superseded_by]
    return "\n".join(lines)


class LogRequest(Request[Log]):
    """List decisions, or all that governs `paths`."""

    _: KW_ONLY
    kind: str | None = argument(
        "A kind of entry, or `all`. By default decisions, or with --path every kind.",
        default=None,
        tool_help="a kind, or all",
    )
    all: bool = argument("Add the inactive entries.", default=False, tool_help="add inactive")
    paths: Sequence[str] = argument("List what governs this path.", default=(), flag="--path")
    limit: int | None = argument("List at most this many.", default=None)
    at: str | None = declare_at_argument()
    offset: int = argument("Skip this many.", default=0)

    def run(self, call: Call) -> Result[Log, Refusal]:
        return Result.do(
            self._list(call, chosen, kinds)
            for kinds in self._parse_kinds()
            for chosen in self._choose(call)
        )

    def _choose(self, call: Call) -> Result[_Chosen, Refusal]:
        return self._choose_governing(call) if self.paths else self._choose_all(call)

    def _parse_kinds(self) -> Result[Sequence[str], Refusal]:
        asked = self.kind or ("all" if self.paths else "decision")
        if asked == "all":
            return Success(KINDS)
        kind = parse_kind(asked)
        return Success([kind]) if kind else Failure(reasons.UNKNOWN_KIND(kind=asked))

    def _choose_all(self, call: Call) -> Result[_Chosen, Refusal]:
        def choose(found: FoundView) -> _Chosen:
            inheritance = read_inheritance(call, read_knowledge(call, found.view))
            knowledge = inheritance.heir
            catalog = knowledge.catalog
            call.notes.add(*inheritance.refusals)
            find_fallback_view(call, found.view)  # for its note
            if catalog.unreadable:
                call.notes.add(
                    reasons.SOME_UNREADABLE(count=format_count(len(catalog.unreadable), "file"))
                )
            sections = [
                (each, sort_newest_first(each.catalog.entries) if self.all else each.catalog.active)
                for each in (knowledge, *inheritance.sources)
            ]
            return found.checkout, sections

        return find_view(call, call.dir, self.at).map(choose)

    def _choose_governing(self, call: Call) -> Result[_Chosen, Refusal]:
        located = locate_at(call, self.paths, call.dir, self.at)
        for found in located:
            if found.checkout is None and found.refusal:
                return Failure(found.refusal)
        checkout = choose_answering_checkout(call.base, located)
        assert checkout is not None
        return Result.do(
            (checkout, [(s.knowledge, s.governing(inactive_too=self.all)) for s in sources])
            for sources in gather_sources(call, located, call.base, self.at)
        )

    def _list(self, call: Call, chosen: _Chosen, kinds: Sequence[str]) -> Log:
        checkout, sections = chosen
        entries = [
            entry
            for knowledge, every in sections
            for entry in list_entries(call, knowledge, [e for e in every if e.kind in kinds])
        ]
        asked = entries[self.offset :][: self.limit]
        shown = asked[: count_on_page(map(_format_item, asked))] if call.session.is_agent else asked
        call.notes.add(explain_page(len(entries), self.offset, len(asked), len(shown)))
        empty = "No more entries." if entries else self._explain_empty(call, chosen, kinds)
        return Log(call.repo(checkout), pvector(shown), _if_empty=empty)

    def _explain_empty(self, call: Call, chosen: _Chosen, kinds: Sequence[str]) -> str:
        """Say what the arguments left out, and how to list it."""
        with call.notes.apart():
            _, sections = replace(self, all=True)._choose(call).value_or(chosen)
        every = [entry for _, entries in sections for entry in entries]
        inactive = sum(entry.kind in kinds for entry in every)
        others = sum(len(entries) for _, entries in chosen[1])
        rest = 0 if others or inactive else len(every)
        what = "entries" if len(kinds) > 1 else f"{kinds[0]} entries"
        said = [f"No active {what}." if inactive else f"No {what}."]
        for count, which, flags, fields in (
            (others, "of another kind", "--kind all", 'kind: "all"'),
            (inactive, "inactive", "--all", "all: true"),
            (rest, "inactive of another kind", "--kind all --all", 'kind: "all", all: true'),
        ):
            how = f"pass `{fields}`" if call.session.is_agent else f"add `{flags}`"
            said += [f"To list {count} {which}, {how}."] if count else []
        return " ".join(said)
