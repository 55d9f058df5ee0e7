"""A checkout's leads from every source, without those that were used or dismissed."""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from kontext.adapters.checkout_reader import CheckoutReader
from kontext.adapters.owned_state import OwnedState
from kontext.adapters.sqlite.closed_leads import closed_in
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.knowledge.state import state_owner_of
from kontext.app.learn.history import history_clues, standing
from kontext.app.notes import Notes
from kontext.domain.knowledge.globs import Focus
from kontext.domain.learning import choosing, documents
from kontext.domain.learning.leads import (
    MOST_PATHS,
    LeadClue,
    LeadSource,
    best_first,
    is_closed,
    source_of,
)
from kontext.domain.learning.wording import Lead, listed_lead
from kontext.domain.links.tree import tree_of
from kontext.domain.refusals import Noted
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout

_COMPARED_AT_ONCE = 50


class OwnedClue(NamedTuple):
    checkout: Checkout
    clue: LeadClue


def closed_leads_of(call: Call, checkout: Checkout) -> dict[str, bool]:
    owner = state_owner_of(call, checkout)
    return closed_in(OwnedState(owner), owner.repository)


def open_clues(
    call: Call,
    checkout: Checkout,
    sources: Collection[LeadSource],
    foci: Sequence[Focus],
    limit: int,
    said: Iterable[LeadClue] = (),
) -> Noted[list[LeadClue]]:
    """The best that are neither closed nor recorded. `said` are this checkout's from sessions."""
    knowledge, notes = knowledge_of(call, checkout), Notes()
    reader, clues = call.reader(knowledge.view), list(said)
    if "history" in sources:
        past = notes.attempt(lambda: history_clues(reader, knowledge), ())
        clues += past if foci else choosing.without_padding(past)
    if "documents" in sources:
        clues += _find_document_leads(reader)
    closed = closed_leads_of(call, checkout)
    foci = [focus.with_contents(reader.tracked()) for focus in foci]
    wanted = (
        choosing.about(clue, foci, most=None)
        for clue in choosing.unrecorded(clues, knowledge.catalog.entries)
        if not is_closed(clue.id, closed)
    )
    ranked, found = best_first(filter(None, wanted)), list[LeadClue]()
    # Comparing a change with today's code is slow, so it is done only as far as the list goes.
    while len(found) < limit and (batch := list(islice(ranked, _COMPARED_AT_ONCE))):
        checked = (choosing.about(clue, foci) for clue in standing(reader, batch))
        found += best_first(filter(None, checked))
    return notes.on(found[:limit])


def find_clue(call: Call, id: str, checkouts: Iterable[Checkout]) -> OwnedClue | None:
    """A lead of history or of a document, open or not, in the first checkout that has it."""
    for checkout in dict.fromkeys(checkouts):
        knowledge, reader = knowledge_of(call, checkout), call.reader(call.view(checkout))
        is_a_rule = source_of(id) == "documents"
        clues = _find_document_leads(reader) if is_a_rule else history_clues(reader, knowledge)
        for clue in (each for each in clues if each.id == id):
            [checked] = standing(reader, [clue]) or [clue]
            return OwnedClue(checkout, checked._replace(paths=checked.paths[:MOST_PATHS]))
    return None


def shown(call: Call, asked: Checkout, checkout: Checkout, clue: LeadClue) -> Lead:
    view, ref = call.view(checkout), None
    if clue.passage:
        ref = view.file_ref(clue.passage[0])
    elif clue.commits:
        ref = view.commit_ref(clue.commits[0])
    folder = paths.relative_path(asked.root, checkout.root)
    return listed_lead(clue, call.repo(checkout), folder, ref)


def _find_document_leads(reader: CheckoutReader) -> list[LeadClue]:
    files = documents.documents_among(reader.tracked())
    tree = tree_of(reader.tracked() if files else ())
    return [clue for file in files for clue in documents.rule_clues(file, reader.text(file), tree)]
