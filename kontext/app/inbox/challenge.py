"""challenge: note that an entry no longer holds."""

from __future__ import annotations

from returns.result import Failure, Result, Success

from kontext.app.call import Call
from kontext.app.inbox.capture import Captured, file_draft
from kontext.app.inbox.drafts import check_draft
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.reading.references import FoundEntry, find_entry_quietly
from kontext.app.requests import Request, argument
from kontext.app.sharing.inheritance import find_inherited_entry, find_source_checkout
from kontext.domain import reasons
from kontext.domain.inbox.capture import plan_challenge
from kontext.domain.refusals import Refusal


class ChallengeRequest(Request[Captured]):
    """Note that an entry no longer holds."""

    id: str = argument("The entry's id or reference.", positional=True)
    why: str = argument("What shows that it no longer holds.", positional=True)

    def run(self, call: Call) -> Result[Captured, Refusal]:
        if not self.why.strip():
            return Failure(reasons.MISSING_ARGUMENT(name="why"))
        return Result.do(
            Captured(
                call.repo(checkout),
                filed.candidate.id,
                filed.ref,
                entry.paths,
            )
            for checkout, knowledge, entry, *_ in _find_challenged_entry(call, self.id)
            for draft in plan_challenge(knowledge, entry, self.why)
            for tidied in check_draft(call, checkout, draft)
            for filed in Success(file_draft(call, checkout, tidied))
        )


def _find_challenged_entry(call: Call, text: str) -> Result[FoundEntry, Refusal]:
    """An inherited entry is challenged at its source, also where that is not checked out."""
    heir = call.base
    found = heir and find_inherited_entry(call, heir, text)
    if not heir or not found or not (source := find_source_checkout(call, heir, found.source)):
        return find_entry_quietly(call, text, call.dir)
    own = read_knowledge(call, found.source.view)
    return call.admit(source).map(lambda checkout: FoundEntry(checkout, own, found.entry))
