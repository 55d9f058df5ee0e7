"""Retiring an entry that no longer holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from returns.iterables import Fold
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.adapters.git import index
from kontext.adapters.writing import exclusively, write_file
from kontext.app.inbox.box import Inbox
from kontext.app.inbox.items import find_candidate, inbox_of
from kontext.app.inbox.promote import existing, listed_now
from kontext.app.knowledge.finding import find_entry
from kontext.domain.inbox import reasons
from kontext.domain.inbox.promotion import plan_retirement
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.refusals import Refusal
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.router import Location


class Retirement(NamedTuple):
    inbox: Inbox
    entry: Entry


def find_retirements(
    inbox: Inbox, texts: Sequence[str], dir: Location | None
) -> Result[Sequence[Retirement], Refusal]:
    """Each entry is named by itself, or by a challenge to it."""
    return Fold.collect((_find(inbox, text, dir) for text in texts), Success(()))


def _find(inbox: Inbox, text: str, dir: Location | None) -> Result[Retirement, Refusal]:
    call, ref = inbox.view.call, parse_reference(text, "inbox")
    challenge = inbox.table.get(ref.name) if ref.scheme == "inbox" else None
    # Whichever worktree made the challenge, it is this checkout's commit that answers it.
    if challenge and challenge.address.repository == inbox.repository:
        return _challenged(inbox, challenge.draft.about, text)
    if challenge or text.strip().startswith("inbox:"):
        found = find_candidate(call, text, dir)
        return found.bind(lambda held: _challenged(held.inbox, held.candidate.draft.about, text))
    return find_entry(call, text, dir).map(lambda it: Retirement(inbox_of(call, it[0]), it[2]))


def _challenged(inbox: Inbox, file: str | None, text: str) -> Result[Retirement, Refusal]:
    record = inbox.view.catalog.records.get(file or "")
    if record is None or record.entry is None:
        return Failure(reasons.NOTHING_TO_RETIRE(id=text))
    return Success(Retirement(inbox, record.entry))


def retire(retirements: Sequence[Retirement]) -> Result[list[ListedEntry], Refusal]:
    """Mark each as deprecated, for the reasons that its open challenges give, and stage it."""
    written = []
    for inbox, entry in retirements:
        drafts = (challenge.draft for challenge in inbox.table.challenges(inbox.repository))
        why = "; ".join(draft.body for draft in drafts if draft.about == entry.file)
        with exclusively(inbox.top.common_dir, "promotion"):
            planned = _plan(inbox, entry, why)
            if not is_successful(planned):
                return Failure(planned.failure())
            write_file(inbox.checkout.root, entry.file, planned.unwrap())
            index.stage(inbox.view.repository.git, [entry.file])
        written += listed_now(inbox, entry.file)
    return Success(written)


def _plan(inbox: Inbox, entry: Entry, why: str) -> Result[bytes, Refusal]:
    return existing(inbox.view, entry).bind(lambda old: plan_retirement(old, clock.today(), why))
