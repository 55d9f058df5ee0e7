"""Changing candidates, so that no change is decided from a version that another has replaced."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from returns.result import Result, Success

from kontext.adapters.inbox_store import InboxStore, inbox_lock
from kontext.app.call import Call
from kontext.app.reading.candidates import entry_for
from kontext.domain.inbox.access import check_access, check_still_here
from kontext.domain.inbox.snapshot import Inbox, InboxEntry
from kontext.domain.refusals import Refusal
from kontext.domain.results import collect

T = TypeVar("T")


def with_latest(
    call: Call,
    found: Sequence[InboxEntry],
    change: Callable[[Sequence[InboxEntry]], Result[T, Refusal]],
    *others: Inbox,
) -> Result[T, Refusal]:
    """Run `change` on the candidates as they are now, with their inboxes and `others` locked."""
    with inbox_lock(*(inbox.owner for inbox in (*(entry.inbox for entry in found), *others))):
        return collect(_latest(call, entry) for entry in found).bind(change)


def _latest(call: Call, entry: InboxEntry) -> Result[InboxEntry, Refusal]:
    stored = InboxStore(entry.inbox.owner).get(entry.candidate.id)
    if stored == entry.candidate:
        return Success(entry)
    call.knowledge.clear()  # it may have been promoted
    latest = check_still_here(entry, stored).map(lambda it: entry_for(call, entry.inbox, it))
    return latest.bind(lambda it: check_access(call.relations(), call.effect, it))
