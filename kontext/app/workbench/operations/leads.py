"""Leads as a form needs them: with paths that can be edited, and kept until they are written."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from pyrsistent import pvector
from returns.result import Failure, Result

from kontext.adapters.errors import MachineError
from kontext.adapters.state.inbox import InboxStore
from kontext.app.call import Call
from kontext.app.inbox.capture import Captured, CaptureRequest
from kontext.app.inbox.promote import promote_candidates, take_back_draft
from kontext.app.learn.closing import UsedLead
from kontext.app.learn.learn import Leads, LearnRequest
from kontext.app.reading.candidates import find_inbox
from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.capture import Destination
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.learning.listing import Lead
from kontext.domain.records.globs import anchor_path
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths


class OwnLeadsRequest(LearnRequest):
    def run(self, call: Call) -> Result[Leads, Refusal]:
        def respell(asked: str, lead: Lead) -> Lead:
            own = (paths.relative_path(lead.repo.root, paths.join(asked, it)) for it in lead.paths)
            return replace(lead, paths=pvector(map(anchor_path, own)))

        return (
            super()
            .run(call)
            .map(lambda it: replace(it, leads=pvector(respell(it.repo.root, e) for e in it.leads)))
        )


class AcceptLeadRequest(CaptureRequest):
    """`paths` are the lines of a form's field, and with none the entry gets none."""

    def run(self, call: Call) -> Result[Captured, Refusal]:
        typed = [path for line in self.paths for path in _split_line(call, line.strip())]
        # A blank path is passed over, yet keeps the lead's own from being taken.
        return CaptureRequest.run(replace(self, paths=typed or [""]), call)

    def _file(
        self, call: Call, where: Destination, draft: Draft, lead: UsedLead | None
    ) -> Result[Captured, Refusal]:
        """The form keeps what was typed, so a failure leaves nothing, and the lead stays open."""
        inbox = find_inbox(call, where.checkout)
        earlier = InboxStore(inbox.owner).find(draft)
        try:
            filed = CaptureRequest._file(self, call, where, draft, None)
        except MachineError as error:
            filed = Failure(error.refusal)
        if not is_successful(filed):
            with suppress(MachineError):  # The first failure is the one to report.
                take_back_draft(call, inbox, draft, earlier)
        elif lead:
            lead.close(call, where.checkout)
        return filed

    def _promote(
        self, call: Call, entry: InboxEntry, lead: UsedLead | None
    ) -> Result[list[ListedEntry], Refusal]:
        return promote_candidates(call, [entry])


def _split_line(call: Call, line: str) -> Iterator[str]:
    """Commas part paths, but not within braces or in the name of a file that exists."""
    [found] = call.locate([line.lstrip("!/") or "."], call.dir)
    is_one = found.exists and not found.is_glob
    return filter(None, map(str.strip, [line] if is_one else re.split(r",(?![^{]*\})", line)))
