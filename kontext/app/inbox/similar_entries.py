"""The entries and pending candidates that a capture may repeat or contradict."""

from kontext.adapters.cache.stemmer import stem_words
from kontext.app.call import Call
from kontext.app.knowledge.freshness import list_entries
from kontext.app.reading.candidates import read_open_candidates
from kontext.app.search.matches import search
from kontext.app.search.meaning import choose_vectors
from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.similarity import as_related, choose_similar, join_claim, list_claims
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import KINDS, Entry

_MOST_SEARCHED = 8


def find_similar_entries(
    call: Call, knowledge: CheckoutKnowledge, draft: Draft
) -> list[ListedEntry]:
    """A capture is filed all the same if SQLite cannot search, and then a note says so."""
    return call.notes.attempt(lambda: _find_similar(call, knowledge, draft), [])


def _find_similar(call: Call, knowledge: CheckoutKnowledge, draft: Draft) -> list[ListedEntry]:
    vectors = call.notes.attempt(
        lambda: choose_vectors(call, knowledge.view.checkout, draft.title), None
    )
    matches = search(call, [knowledge], draft.title, KINDS, _MOST_SEARCHED, vectors)
    found = [entry for match in matches if (entry := match.entry)]
    pending = read_open_candidates(call, knowledge.view)

    claims = list_claims(draft, knowledge.catalog, found, pending, stem_words)
    cosines = []
    if vectors:
        own = vectors.model.embed(join_claim(draft.title, draft.body))
        cosines = vectors.similarities(own, [claim.text for claim in claims])
    related = []
    for each in choose_similar(draft, claims, stem_words, cosines):
        if isinstance(each, Entry):
            related += list_entries(call, knowledge, [each])
        else:
            related.append(as_related(each))
    return related
