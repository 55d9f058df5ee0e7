"""Deciding a capture: where it finally goes, and when it is a duplicate."""

from collections.abc import Mapping, Sequence

from returns.result import Failure, Result, Success

from kontext.domain import reasons as core_reasons
from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import CHALLENGE, Candidate, Draft
from kontext.domain.inbox.destination import Destination, destination, spelt_for
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Refusal
from kontext.domain.routing.defects import unusable_refusal
from kontext.domain.routing.references import has_scheme
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import one_line

EntryOwners = Mapping[str, Mapping[Checkout, Checkout]]
"""For each name in `supersedes` and `extends`: who owns that entry, by the checkout asked."""


def plan_capture(
    relations: Relations,
    located: Sequence[Location],
    dir: Checkout | None,
    named: EntryOwners,
    *,
    promotes: bool,
) -> Result[Destination, Refusal]:
    for found in located:
        if found.refusal and found.refusal.code == "bad_path":
            return Failure(found.refusal)
        if found.basis == "link" and promotes:
            return Failure(core_reasons.LINK_OUT_OF_WORKSPACE(path=found.argument))
        if promotes and found.checkout and found.checkout._defect:
            return Failure(unusable_refusal(found.checkout.root, found.checkout._defect))
    by_paths = destination(relations, located, dir)
    return by_paths.bind(lambda where: _beside_named_entries(relations, located, where, named))


def _beside_named_entries(
    relations: Relations, located: Sequence[Location], where: Destination, named: EntryOwners
) -> Result[Destination, Refusal]:
    """Keep a capture at home if it supersedes or extends one of home's entries.

    An entry can only name entries of its own repository.
    """
    home = relations.home
    for name, owners in named.items():
        # A reference means what it means from home; a bare id is first the destination's.
        asked = [home, where.checkout] if has_scheme(name) else [where.checkout, home]
        asked += [found.checkout for found in located]
        owner = next((owners[each] for each in asked if each and each in owners), where.checkout)
        if owner.common_dir == where.checkout.common_dir:
            continue
        if owner != home:
            return Failure(reasons.ELSEWHERE(name=name, dir=relations.dir_value(owner.root)))
        cause, advice = f"`{name}` is an entry here", "Pass `dir` to mean another's."
        stayed = reasons.STAYED(root=owner.root, cause=cause, advice=advice)
        return Success(Destination(owner, spelt_for(relations, owner, located), False, stayed))
    return Success(where)


def plan_challenge(knowledge: CheckoutKnowledge, entry: Entry, why: str) -> Result[Draft, Refusal]:
    catalog = knowledge.catalog
    if not catalog.is_active(entry):
        status = catalog.status(entry)
        return Failure(reasons.ALREADY_INACTIVE(ref=knowledge.ref(entry), status=status))
    title = one_line(f"{catalog.label(entry)} no longer holds: {why}")
    return Success(Draft(CHALLENGE, title, why, tuple(entry.paths), about=entry.file))


def when_repeated(earlier: Candidate) -> Candidate:
    """The same capture sent twice is one candidate; sent after a drop, it is open again."""
    return earlier._replace(stage="open") if earlier.stage == "dropped" else earlier


def duplicate_of(earlier: InboxEntry) -> Refusal:
    file = earlier.candidate.file or earlier.candidate.draft.about
    return reasons.DUPLICATE(
        where="in the inbox" if earlier.status == "open" else f"written to {file}"
    )


def kept_unpromoted(refusal: Refusal, entry: InboxEntry) -> Refusal:
    reason = reasons.KEPT_UNPROMOTED._replace(code=refusal.code)
    return reason(ref=entry.ref, cause=refusal.message, advice=refusal.hint)
