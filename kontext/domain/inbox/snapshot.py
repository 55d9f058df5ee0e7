"""One checkout's inbox: what became of each candidate, and who may see it or act on it.

The inbox holds the checkout's own candidates, its other worktrees', and those left ownerless. A
promoted one is recognised by its text, since another entry may have taken its file's name.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import CHALLENGE, Address, Candidate, CandidateStatus, Draft
from kontext.domain.inbox.state_owner import StateOwner
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect, may_change
from kontext.domain.routing.references import format_reference
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.topology import Checkout

_DISTINCTIVE_LENGTH = 16  # a shorter line could be in any text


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
        return format_reference("inbox", self.relative_path, self.candidate.id)


class InboxFacts(NamedTuple):
    catalog: Catalog
    holders: Mapping[Address, Checkout | None]
    written: Collection[str]  # ids of the candidates whose entry is in their holder's working tree
    committed: Collection[str]  # ids of those whose entry some commit has, or had
    elsewhere: Mapping[Address, Catalog]  # of the other worktrees that hold a challenge


def assess_candidates(
    relations: Relations, inbox: Inbox, candidates: Iterable[Candidate], facts: InboxFacts
) -> list[InboxEntry]:
    paths = {
        address: relations.relative_path((holder or inbox.checkout).root)
        for address, holder in facts.holders.items()
    }
    return [
        InboxEntry(
            inbox, c, _decide_status(inbox, c, facts), facts.holders[c.address], paths[c.address]
        )
        for c in candidates
    ]


def _decide_status(inbox: Inbox, candidate: Candidate, facts: InboxFacts) -> CandidateStatus:
    """A candidate is closed while the checkout or a commit has its entry, and otherwise open."""
    if candidate.stage == "dropped":
        return "dropped"
    if candidate.draft.about and _is_answered(inbox, candidate, facts):
        return "promoted"
    if candidate.id in facts.committed:
        return "committed"
    # An interrupted promotion stays open, since it still needs its retry.
    return "promoted" if candidate.stage == "promoted" and candidate.id in facts.written else "open"


def _is_answered(inbox: Inbox, challenge: Candidate, facts: InboxFacts) -> bool:
    """A challenge is answered for as long as its entry is retired, replaced or deleted.

    It may also be retired or replaced in the worktree that holds the challenge.
    """
    if challenge.address.repository != inbox.owner.repository:
        return False
    file, theirs = challenge.draft.about or "", facts.elsewhere.get(challenge.address)
    if theirs is not None and file in theirs.records and _is_inactive(theirs, file):
        return True
    if file not in facts.catalog.records:
        return facts.holders[challenge.address] == inbox.checkout
    return _is_inactive(facts.catalog, file)


def _is_inactive(catalog: Catalog, file: str) -> bool:
    entry = catalog.records[file].entry
    return entry is not None and not catalog.is_active(entry)


def list_files_to_compare(catalog: Catalog, promoted: Sequence[Candidate]) -> set[str]:
    """The files whose texts `find_written` needs."""
    by_title = {entry.title: entry.file for entry in catalog.entries} if promoted else {}
    pairs = ((c.file, by_title.get(c.draft.title)) for c in promoted)
    return {file for pair in pairs if pair[0] != pair[1] for file in pair if file}


def find_written(
    catalog: Catalog, promoted: Sequence[Candidate], texts: Mapping[str, str]
) -> set[str]:
    """The ids of the candidates whose entry is in the working tree, even under another name."""
    by_title = {entry.title: entry.file for entry in catalog.entries} if promoted else {}
    return {
        c.id
        for c in promoted
        for namesake in [by_title.get(c.draft.title)]
        if namesake == (c.file or "")
        or is_its_entry(c.draft, texts.get(c.file or "", ""))
        or (namesake and has_its_reason(c.draft, texts[namesake]))
    }


def has_its_reason(draft: Draft, text: str) -> bool:
    """Whether a text still has a line of the draft's body, or with no body, its title."""
    lines = {line.strip() for line in draft.body.split("\n") if not line.startswith("#")} - {""}
    distinctive = {line for line in lines if len(line) >= _DISTINCTIVE_LENGTH}
    if not lines:
        return draft.title in text
    return any(line in text for line in distinctive) or (
        not distinctive and not lines.isdisjoint(map(str.strip, text.split("\n")))
    )


def is_its_entry(draft: Draft, text: str) -> bool:
    """Whether a text is still the entry that promotion wrote, though it may have been edited."""
    return has_its_reason(draft, text) or any(
        line.rstrip("\"' ").endswith(draft.title) for line in text.split("\n", 20)[:20]
    )


def select_unsure(
    promoted: Sequence[Candidate], written: Collection[str], *, exactly: bool
) -> list[Candidate]:
    """Select those to look for in history. Unless `exactly`, an entry on disk is proof enough."""
    return [c for c in promoted if exactly or c.stage == "promoting" or c.id not in written]


def check_access(
    relations: Relations, effect: Effect, entry: InboxEntry
) -> Result[InboxEntry, Refusal]:
    """Check that a call with this effect may use a candidate that it named by id."""
    inbox, candidate, holder = entry.inbox, entry.candidate, entry.holder
    id, root = candidate.id, (holder or inbox.checkout).root
    if holder is None and find_submodule_names(entry) is None:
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


def find_submodule_names(entry: InboxEntry) -> tuple[str, ...] | None:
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
