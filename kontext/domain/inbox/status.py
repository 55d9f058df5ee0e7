"""What became of a candidate. A file's name proves nothing: another entry may have taken it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.inbox.candidate import Address, Candidate, CandidateStatus, Draft
from kontext.domain.inbox.snapshot import Inbox, InboxEntry
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.topology import Checkout

_DISTINCTIVE_LENGTH = 16  # a shorter line could be in any text


class InboxFacts(NamedTuple):
    catalog: Catalog
    holders: Mapping[Address, Checkout | None]
    written: Collection[str]  # ids of the candidates whose entry is in their holder's working tree
    committed: Collection[str]  # ids of those whose entry some commit has, or had


def assess(
    relations: Relations, inbox: Inbox, candidates: Iterable[Candidate], facts: InboxFacts
) -> list[InboxEntry]:
    paths = {
        address: relations.relative_path((holder or inbox.checkout).root)
        for address, holder in facts.holders.items()
    }
    return [
        InboxEntry(inbox, c, _status(inbox, c, facts), facts.holders[c.address], paths[c.address])
        for c in candidates
    ]


def _status(inbox: Inbox, candidate: Candidate, facts: InboxFacts) -> CandidateStatus:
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
    """A challenge is answered for as long as its entry is retired, replaced or deleted."""
    if challenge.address.repository != inbox.owner.repository:
        return False
    if (record := facts.catalog.records.get(challenge.draft.about or "")) is None:
        return facts.holders[challenge.address] == inbox.checkout
    return record.entry is not None and not facts.catalog.is_active(record.entry)


def files_to_compare(catalog: Catalog, promoted: Sequence[Candidate]) -> set[str]:
    """The files whose texts `written_here` needs."""
    by_title = {entry.title: entry.file for entry in catalog.entries} if promoted else {}
    pairs = ((c.file, by_title.get(c.draft.title)) for c in promoted)
    return {file for pair in pairs if pair[0] != pair[1] for file in pair if file}


def written_here(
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
