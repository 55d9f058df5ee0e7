"""The entries and pending candidates that a capture may repeat or contradict."""

from kontext.app.call import Call
from kontext.app.knowledge.freshness import listed
from kontext.app.notes import Notes
from kontext.app.reading.candidates import open_candidates
from kontext.app.search.matches import search
from kontext.app.search.meaning import vectors_for
from kontext.domain.inbox import likeness
from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.likeness import MOST_COMPARED, MOST_RELATED, Claim
from kontext.domain.knowledge.entry import KINDS
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Noted

_MOST_SEARCHED = 8


def alike(call: Call, knowledge: CheckoutKnowledge, draft: Draft) -> Noted[list[ListedEntry]]:
    notes, catalog, foci = Notes(), knowledge.catalog, likeness.foci_of(draft)
    vectors = notes.attempt(lambda: vectors_for(call, knowledge.view.checkout, draft.title), None)
    matches = notes.take(search(call, [knowledge], draft.title, KINDS, _MOST_SEARCHED, vectors))
    nearby = {entry.file: entry for entry in catalog.governing(foci)}
    found = {entry.file: entry for match in matches if (entry := match.entry)}
    pool = found | dict(list(nearby.items())[:MOST_COMPARED])
    entries = list(filter(catalog.is_active, pool.values()))
    candidates, more = open_candidates(call, knowledge.view)
    notes.add(*more)
    pending = likeness.pending_nearby(draft, candidates)[:MOST_COMPARED]
    claims = [
        Claim(e.title, e.summary, e.file in nearby or not (foci and e.paths)) for e in entries
    ]
    claims += [Claim(each.candidate.draft.title, each.candidate.draft.body) for each in pending]
    cosines = []
    if vectors:
        own = vectors.model.embed(Claim(draft.title, draft.body).text)
        cosines = vectors.similarities(own, [claim.text for claim in claims])
    related = []
    for n in likeness.most_alike(draft, claims, cosines)[:MOST_RELATED]:
        if n < len(entries):
            related += notes.take(listed(call, knowledge, [entries[n]]))
        else:
            related.append(likeness.as_related(pending[n - len(entries)]))
    return notes.on(related)
