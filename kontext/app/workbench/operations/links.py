"""The paths that `link` proposes, for a person to accept or dismiss one entry at a time."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass

from returns.result import Failure, Result, Success

from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.writing import lock_clone, write_file
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.links.link import LinkRequest, Links, ProposedLink
from kontext.app.requests import Request, argument
from kontext.app.table import perform
from kontext.app.workbench import reasons
from kontext.domain import limits
from kontext.domain.refusals import Refusal
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.topology import Checkout

_DISMISSED = "kontext/dismissed-links"  # in the clone's git directory, one on each line


def _format_dismissal(ref: str, paths: Sequence[str]) -> bytes:
    """The paths are included, so that the same entry may be proposed again with others."""
    return json.dumps([parse_reference(ref, "kx").name, *sorted(paths)]).encode()


def _read_dismissals(checkout: Checkout) -> set[bytes]:
    stored = read_small(f"{checkout.common_dir}/{_DISMISSED}", limits.DOCUMENT_BYTES)
    return set((stored or b"").splitlines())


@dataclass(frozen=True)
class Proposals(Answer):
    links: list[ProposedLink]
    dismissed: list[ProposedLink]


class ProposalsRequest(Request[Proposals]):
    def run(self, call: Call) -> Result[Proposals, Refusal]:
        def split_dismissed(proposed: Links, dismissed: set[bytes]) -> Proposals:
            call.notes.add(*proposed.notes)
            answer = Proposals([], [])
            for link in proposed.links:
                is_dismissed = _format_dismissal(link.ref, link.paths) in dismissed
                (answer.dismissed if is_dismissed else answer.links).append(link)
            return answer

        return Result.do(
            split_dismissed(proposed, _read_dismissals(checkout))
            for checkout in call.target()
            for proposed in perform(call.session, LinkRequest(dir=self.dir))
        )


class DecideLinkRequest(Request[Answer]):
    ref: str = argument("The entry's reference.")
    paths: Sequence[str] = argument("The paths that were shown.")
    verdict: str = argument("What to do.", choices=("accept", "dismiss", "restore"))

    def run(self, call: Call) -> Result[Answer, Refusal]:
        if self.verdict != "accept":
            return call.target().map(self._record)
        return Result.do(
            written
            for now in perform(call.session, LinkRequest([self.ref], dir=self.dir))
            for _ in self._require_as_shown(now)
            for written in perform(call.session, LinkRequest([self.ref], write=True, dir=self.dir))
        )

    def _require_as_shown(self, now: Links) -> Result[None, Refusal]:
        is_same = [list(link.paths) for link in now.links] == [list(self.paths)]
        return Success(None) if is_same else Failure(reasons.CHANGED(what="proposal"))

    def _record(self, checkout: Checkout) -> Answer:
        with lock_clone(checkout.common_dir, "links"):
            lines, own = _read_dismissals(checkout), {_format_dismissal(self.ref, self.paths)}
            lines = lines | own if self.verdict == "dismiss" else lines - own
            write_file(checkout.common_dir, _DISMISSED, b"\n".join(sorted(lines)))
        return Answer()
