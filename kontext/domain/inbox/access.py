"""Who may see a candidate, and who may act on it."""

from collections.abc import Sequence

from returns.result import Failure, Result, Success

from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import CHALLENGE, Candidate
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect, may_change
from kontext.domain.routing.relations import Relations


def check_access(
    relations: Relations, effect: Effect, entry: InboxEntry
) -> Result[InboxEntry, Refusal]:
    """Check that a call with this effect may use a candidate that it named by id."""
    inbox, candidate, holder = entry.inbox, entry.candidate, entry.holder
    id, root = candidate.id, (holder or inbox.checkout).root
    if holder is None and names_beneath(entry) is None:
        return Failure(reasons.UNKNOWN_CANDIDATE(id=id, root=root))
    if effect is not Effect.READ and not entry.is_here:
        return Failure(reasons.ANOTHER_INBOX(id=id, root=root, ref=entry.ref))
    is_private = candidate.draft.visibility == "private"
    if (
        effect is Effect.READ
        and is_private
        and not relations.in_workspace(holder or inbox.checkout)
    ):
        return Failure(reasons.PRIVATE_OUTSIDE(id=id, root=root))
    return Success(entry)


def names_beneath(entry: InboxEntry) -> tuple[str, ...] | None:
    """The submodule names from the inbox's repository to the candidate's; None if it lies above."""
    own, names = entry.inbox.owner.repository, entry.candidate.address.repository
    return names[len(own) :] if names[: len(own)] == own else None


def is_listed(relations: Relations, entry: InboxEntry, *, whole_workspace: bool) -> bool:
    if not whole_workspace:
        return entry.is_here
    return entry.holder is None or may_change(relations, entry.holder)


def is_offered_for_commit(entry: InboxEntry) -> bool:
    """Whether `prepare-commit` lists it: this worktree's team notes, and anyone's challenges."""
    draft = entry.candidate.draft
    return draft.visibility == "team" and (entry.is_here or draft.kind == CHALLENGE)


def check_still_here(entry: InboxEntry, stored: Candidate | None) -> Result[Candidate, Refusal]:
    """Check that a call may go on with a candidate that another call has changed meanwhile."""
    if stored is None or stored.address.repository != entry.candidate.address.repository:
        return Failure(reasons.MOVED_MEANWHILE(id=entry.candidate.id))
    if entry.must_be_unchanged:
        return Failure(reasons.CHANGED_MEANWHILE(id=entry.candidate.id))
    return Success(stored)


def check_distinct(
    promoted: Sequence[InboxEntry], dropped: Sequence[InboxEntry]
) -> Result[None, Refusal]:
    both = {each.candidate.id for each in promoted} & {each.candidate.id for each in dropped}
    return Failure(reasons.PROMOTED_AND_DROPPED(id=min(both))) if both else Success(None)
