"""Changing candidates, so that no change is decided from a version that another has replaced."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from returns.result import Result, Success

from kontext.adapters.state.inbox import InboxStore, lock_inboxes
from kontext.app.call import Call
from kontext.app.reading.candidates import read_candidate
from kontext.domain.inbox.snapshot import Inbox, InboxEntry, check_access, check_still_here
from kontext.domain.refusals import Refusal, collect

T = TypeVar("T")


def change_candidates(
    call: Call,
    found: Sequence[InboxEntry],
    change: Callable[[Sequence[InboxEntry]], Result[T, Refusal]],
    *others: Inbox,
) -> Result[T, Refusal]:
    """Run `change` on the candidates as they are now, with their inboxes and `others` locked."""
    with lock_inboxes(*(inbox.owner for inbox in (*(entry.inbox for entry in found), *others))):
        return collect(_reload_candidate(call, entry) for entry in found).bind(change)


def _reload_candidate(call: Call, entry: InboxEntry) -> Result[InboxEntry, Refusal]:
    stored = InboxStore(entry.inbox.owner).get(entry.candidate.id)
    if stored == entry.candidate:
        return Success(entry)
    call.knowledge.clear()  # it may have been promoted
    latest = check_still_here(entry, stored).map(lambda it: read_candidate(call, entry.inbox, it))
    return latest.bind(lambda it: check_access(call.relations(), call.effect, it))
