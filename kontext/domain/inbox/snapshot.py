"""One checkout's inbox: its own candidates, its other worktrees', and those left ownerless."""

from collections.abc import Sequence
from typing import NamedTuple

from kontext.domain.inbox.candidate import Candidate, CandidateStatus
from kontext.domain.inbox.state_owner import StateOwner
from kontext.domain.refusals import Note
from kontext.domain.routing.references import reference
from kontext.domain.routing.topology import Checkout


class Inbox(NamedTuple):
    checkout: Checkout
    owner: StateOwner


class InboxEntry(NamedTuple):
    """A candidate, as one inbox sees it."""

    inbox: Inbox
    candidate: Candidate
    status: CandidateStatus
    holder: Checkout | None  # the worktree that it was captured in; None once that is gone
    relative_path: str  # from home to the checkout that may act on it
    must_be_unchanged: bool = False  # a person has read this version, and acts on no other
    quoted: str = ""  # its evidence as it may be shown; left out where only its title is wanted

    @property
    def is_here(self) -> bool:
        """Whether this inbox's checkout may act on it."""
        return self.holder is None or self.holder.root == self.inbox.checkout.root

    @property
    def ref(self) -> str:
        return reference("inbox", self.relative_path, self.candidate.id)


class InboxSnapshot(NamedTuple):
    entries: Sequence[InboxEntry] = ()  # oldest first
    notes: Sequence[Note] = ()
