"""Editing, dropping and moving candidates."""

from returns.result import Failure, Result, Success

from kontext.domain.inbox import reasons
from kontext.domain.inbox.access import names_beneath
from kontext.domain.inbox.candidate import Candidate, Draft
from kontext.domain.inbox.destination import carried_over
from kontext.domain.inbox.snapshot import Inbox, InboxEntry
from kontext.domain.refusals import Noted, Refusal, as_note
from kontext.domain.routing.relations import Relations


def editable(entry: InboxEntry) -> Result[Candidate, Refusal]:
    """The candidate as it is to be stored once edited."""
    candidate = entry.candidate
    if entry.status in ("promoted", "committed"):
        file = candidate.draft.about or candidate.file
        return Failure(reasons.NOT_EDITABLE(id=candidate.id, file=file))
    is_dropped = candidate.stage == "dropped"
    return Success(candidate._replace(stage="dropped" if is_dropped else "open", file=None))


def plan_drop(entry: InboxEntry) -> Noted[Candidate]:
    """Drop a candidate. If it was already promoted, its entry stays, and a note says so."""
    file = entry.candidate.file if entry.status == "promoted" else None
    notes = [as_note(reasons.ENTRY_STAYS(file=file))] if file else []
    return Noted(entry.candidate._replace(stage="dropped"), notes)


def plan_restore(entry: InboxEntry) -> Noted[Candidate]:
    return Noted(entry.candidate._replace(stage="open"))


def plan_move(relations: Relations, entry: InboxEntry, to: Inbox) -> Result[Noted[Draft], Refusal]:
    """The draft as the other inbox should hold it."""
    here, draft = entry.inbox, entry.candidate.draft
    is_same_state = here.owner.common_dir == to.owner.common_dir
    if is_same_state and entry.candidate.address.repository == to.owner.repository:
        return Success(Noted(draft))
    if draft.about:
        return Failure(reasons.CHALLENGE_STAYS(id=entry.candidate.id))
    # A note of a submodule that is checked out nowhere is listed by the checkout that declares it.
    name = (names_beneath(entry) or ())[:1]
    declared = relations.declared_submodules(here.checkout).values()
    origin = next((each.root for each in declared if (each.name,) == name), here.checkout.root)
    paths = carried_over(relations, draft.paths, origin, to.checkout)
    named = ", ".join([*draft.supersedes, *draft.extends])
    notes = [as_note(reasons.RELATIONS_LEFT(names=named))] if named else []
    together = carried_over(relations, draft.changes_with, origin, to.checkout)
    moved = draft._replace(paths=paths, changes_with=together, supersedes=(), extends=())
    return Success(Noted(moved, notes))
