"""The paths that `link` proposes, for a person to accept or dismiss one entry at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from returns.result import Failure, Result, Success

from kontext.adapters.state.dismissed_links import set_dismissal
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.links.link import LinkRequest, Proposed, make_proposals, split_dismissed
from kontext.app.requests import Request, argument
from kontext.app.workbench import reasons
from kontext.domain.records.names import format_record_number
from kontext.domain.refusals import Refusal
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.topology import Checkout


@dataclass(frozen=True, slots=True)
class ProposedPath:
    path: str
    because: list[str]  # empty for one that the entry has already


@dataclass(frozen=True, slots=True)
class ProposalRow:
    ref: str
    title: str
    number: str
    paths: list[ProposedPath]


@dataclass(frozen=True)
class Proposals(Answer):
    links: list[ProposalRow]
    dismissed: list[ProposalRow]


class ProposalsRequest(Request[Proposals]):
    def run(self, call: Call) -> Result[Proposals, Refusal]:
        def propose(checkout: Checkout) -> Proposals:
            links, dismissed = split_dismissed(checkout, make_proposals(call, checkout))
            return Proposals(_list_rows(links), _list_rows(dismissed))

        return call.target().map(propose)


def _list_rows(proposed: Proposed) -> list[ProposalRow]:
    return [
        ProposalRow(
            found.ref,
            found.entry.title,
            format_record_number(found.entry.file),
            [ProposedPath(path, [it.detail for it in why]) for path, why in proposal.items()],
        )
        for found, proposal in proposed
    ]


class DecideLinkRequest(Request[Answer]):
    ref: str = argument("The entry's reference.")
    verdict: str = argument("What to do.", choices=("accept", "dismiss", "restore"))
    paths: Sequence[str] = argument("The paths that were shown.", default=())
    without: Sequence[str] = argument("Those of them to leave out.", default=())

    def run(self, call: Call) -> Result[Answer, Refusal]:
        if self.verdict != "accept":
            return call.target().map(self._record)
        return Result.do(
            written
            for now in LinkRequest([self.ref]).run(call)
            for _ in self._require_as_shown([list(link.paths) for link in now.links])
            for written in LinkRequest([self.ref], write=True, without=self.without).run(call)
        )

    def _require_as_shown(self, now: list[list[str]]) -> Result[None, Refusal]:
        is_same = now == [list(self.paths)]
        return Success(None) if is_same else Failure(reasons.CHANGED(what="proposal"))

    def _record(self, checkout: Checkout) -> Answer:
        label = parse_reference(self.ref, "kx").name
        set_dismissal(checkout.common_dir, label, self.paths if self.verdict == "dismiss" else ())
        return Answer()
