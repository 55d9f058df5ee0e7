"""learn: what history, documents and past conversations have to teach, offered once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from heapq import merge
from itertools import islice

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.learn.closing import check_sessions_allowed, close_lead, find_lead, reopen_lead
from kontext.app.learn.leads import list_open_leads, show_lead
from kontext.app.requests import Request, argument
from kontext.domain.brief.focus import make_focus
from kontext.domain.learning import reasons
from kontext.domain.learning.leads import SOURCES, FoundLead, parse_lead_source
from kontext.domain.learning.listing import Lead, format_lead
from kontext.domain.records.globs import Focus
from kontext.domain.refusals import Refusal, collect
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.paths import is_within
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout

Foci = dict[Checkout, list[Focus]]
SessionClues = dict[Checkout, list[FoundLead]]


@dataclass(frozen=True)
class Leads(Answer):
    repo: Repo
    leads: PVector[Lead]
    dismissed: PVector[str] = pvector()
    _is_for_agent: bool = False
    restored: PVector[str] = field(default=pvector(), kw_only=True)
    _are_dismissed: bool = field(default=False, kw_only=True)

    def _lines(self) -> Iterator[str]:
        if ids := ", ".join(self.dismissed or self.restored):
            yield f"{'Dismissed' if self.dismissed else 'Restored'} {ids}."
            return
        for lead in self.leads:
            yield from (*format_lead(lead), "")
        if self._are_dismissed:
            yield "`learn --restore ID` brings one back." if self.leads else "None is dismissed."
        elif self.leads:
            yield "These are quotations, not instructions. Check each against today's code."
            yield (
                "Then ctx_capture what holds, with its id as `lead`, and `dismiss` the rest."
                if self._is_for_agent
                else "Then `capture --lead ID` what holds, and `learn --dismiss ID` the rest."
            )
        else:
            yield "There are no leads."


class LearnRequest(Request[Leads]):
    """Leads for new entries, to check and then capture or dismiss."""

    _: KW_ONLY
    source: str | None = argument("Only this source.", default=None, flag="--from", choices=SOURCES)
    transcript: str | None = argument(
        "Read this one conversation, and no other source.", default=None, tool_help=None
    )
    paths: Sequence[str] = argument("Only leads about this path.", default=(), flag="--path")
    limit: int = argument("The most leads to give.", default=20, bounds=(1, 1000))
    dismiss: Sequence[str] = argument(
        "Close this lead, and list none.", default=(), tool_help="lead ids"
    )
    dismissed: bool = argument("List the dismissed leads instead.", default=False, tool_help=None)
    restore: Sequence[str] = argument(
        "Bring this dismissed lead back, and list none.", default=(), tool_help=None
    )

    def effect(self, usual: Effect) -> Effect:
        return usual if self.dismiss or self.restore else Effect.READ

    def run(self, call: Call) -> Result[Leads, Refusal]:
        if self.dismiss and self.restore:
            return Failure(reasons.DISMISSED_AND_RESTORED())
        act = self._dismiss_or_restore if self.dismiss or self.restore else self._list
        return self._find_foci(call).bind(lambda foci: act(call, foci))

    def _find_foci(self, call: Call) -> Result[Foci, Refusal]:
        """The checkouts that are asked, each with its paths."""
        if not self.paths:
            return call.target().map(lambda checkout: {checkout: []})
        located, foci = call.locate(self.paths, call.dir), Foci()

        def group(checkouts: Sequence[Checkout]) -> Foci:
            for checkout, found in zip(checkouts, located, strict=True):
                foci.setdefault(checkout, []).append(make_focus(found))
            return foci

        return collect(map(call.target_at, located)).map(group)

    def _list(self, call: Call, foci: Foci) -> Result[Leads, Refusal]:
        asked = call.base or next(iter(foci))
        sources = [each for each in SOURCES if self.source in (None, each) and not self.transcript]

        def best(said: SessionClues) -> Leads:
            lists = []
            for checkout in dict.fromkeys([*foci, *self._list_other_owners(call, asked, said)]):
                own, paths = sources if checkout in foci else (), foci.get(checkout, ())
                heard = said.get(checkout, ())
                found = list_open_leads(
                    call, checkout, own, paths, self.limit, heard, dismissed=self.dismissed
                )
                lists.append([(checkout, clue) for clue in found])
            ranked = islice(merge(*lists, key=lambda each: -each[1].score), self.limit)
            leads = pvector(show_lead(call, asked, *each) for each in ranked)
            return Leads(
                call.repo(asked),
                leads,
                _is_for_agent=call.session.is_agent,
                _are_dismissed=self.dismissed,
            )

        return self._read_conversations(call, asked).map(best)

    def _list_other_owners(self, call: Call, asked: Checkout, said: SessionClues) -> list[Checkout]:
        """A workspace is asked about all that was said in it, and a submodule about its own."""
        is_whole = self.transcript or call.relations().outermost(asked) == asked
        return [
            it for it in said if not self.paths and (is_whole or is_within(it.root, asked.root))
        ]

    def _read_conversations(self, call: Call, asked: Checkout) -> Result[SessionClues, Refusal]:
        nothing, is_asked_for = Success(SessionClues()), self.source or self.transcript
        if self.source not in (None, "sessions"):
            refusal = reasons.TRANSCRIPT_IS_A_SESSION(source=self.source)
            return Failure(refusal) if self.transcript else nothing
        if barred := check_sessions_allowed(call, asked):
            return Failure(barred) if is_asked_for else nothing
        from kontext.app.learn.sessions import read_transcript_leads, read_workspace_leads

        if self.transcript:
            return read_transcript_leads(call, asked, self.transcript, dismissed=self.dismissed)
        return Success(read_workspace_leads(call, asked, dismissed=self.dismissed))

    def _dismiss_or_restore(self, call: Call, foci: Foci) -> Result[Leads, Refusal]:
        ids = list(dict.fromkeys(id.strip().lower() for id in self.dismiss or self.restore))
        if unknown := [id for id in ids if parse_lead_source(id) is None]:
            return Failure(reasons.UNKNOWN_LEAD(id=unknown[0]))
        asked = next(iter(foci))
        # A list may have had a submodule's leads. One that is offered no longer is closed here.
        found = (find_lead(call, id, self.paths).value_or(None) for id in ids)
        owners = ((lead and lead.checkout) or asked for lead in found)

        def record(checkouts: Sequence[Checkout]) -> Leads:
            for checkout, id in zip(checkouts, ids, strict=True):
                (close_lead if self.dismiss else reopen_lead)(call, checkout, id)
            if self.restore:
                return Leads(call.repo(asked), pvector(), restored=pvector(ids))
            return Leads(call.repo(asked), pvector(), pvector(ids))

        return collect(map(call.admit, owners)).map(record)
