"""The workspace's open candidates, of which a page needs the first few and the numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from returns.result import Result

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.inbox.inbox import list_inboxes
from kontext.app.requests import Request, argument
from kontext.domain.inbox.listing import ListedCandidate, list_candidate
from kontext.domain.refusals import Refusal
from kontext.domain.routing.topology import Checkout


@dataclass(frozen=True)
class Waiting(Answer):
    items: list[ListedCandidate]
    total: int
    counts: Mapping[str, int]  # by the root of the checkout that holds them


class WaitingRequest(Request[Waiting]):
    limit: int | None = argument("List no more than this many.", default=None)

    def run(self, call: Call) -> Result[Waiting, Refusal]:
        def count(home: Checkout) -> Waiting:
            entries = list_inboxes(call, home, whole_workspace=True)
            counts = Counter(entry.holder.root for entry in entries if entry.holder)
            return Waiting(list(map(list_candidate, entries[: self.limit])), len(entries), counts)

        return call.target().map(count)
