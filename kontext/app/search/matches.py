"""Finding the best matches for a query.

All checkouts are searched in one index, so that their matches are ranked together. What a query
names outright, such as "ADR-8" or a commit's id, comes first.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from kontext.adapters import search_feeds
from kontext.adapters.cache.search_index import Feed, SearchIndex
from kontext.adapters.cache.stemmer import stem_words
from kontext.adapters.git.file_search import list_untracked_documents
from kontext.app.call import Call
from kontext.app.knowledge.state import find_readable_state
from kontext.app.search.meaning import rerank_by_meaning
from kontext.domain import reasons
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citations import find_citations, get_citation_table
from kontext.domain.records.entry import KINDS
from kontext.domain.routing.paths import join
from kontext.domain.search import query
from kontext.domain.search.hits import Match, choose_best_matches, put_named_first, widen_shortlist
from kontext.domain.search.query import LONGEST_QUERY, classify_intent, split_query
from kontext.domain.search.reasons import PARTLY_EMBEDDED
from kontext.domain.search.targets import looks_like_a_commit_id
from kontext.domain.search.units import (
    make_commit_unit,
    make_entry_unit,
    select_searched_documents,
)

if TYPE_CHECKING:
    from kontext.adapters.semantic.vectors import Vectors
    from kontext.domain.search.ranking import ScoredText

T = TypeVar("T")

_MOST_SKIPPED_NAMED = 3
_NEAREST_ENTRIES = 20


def _find_named_matches(
    call: Call, knowledge: CheckoutKnowledge, query: str, kinds: Collection[str]
) -> Iterator[Match]:
    for file in find_citations(query[:LONGEST_QUERY], get_citation_table(knowledge.catalog)):
        if (entry := knowledge.catalog.records[file].entry) and entry.kind in kinds:
            yield Match(knowledge, "entry", file, make_entry_unit(entry, ""))
    if "commit" in kinds and knowledge.view.checkout:
        for word in filter(looks_like_a_commit_id, split_query(query)):
            yield from _find_commit_by_id(call, knowledge, word)


def _find_commit_by_id(call: Call, knowledge: CheckoutKnowledge, digits: str) -> Iterator[Match]:
    from kontext.adapters.git import history

    repository = call.repository(knowledge.view)
    if id := repository.commit_with_id(digits):
        [commit] = history.read_commits(repository.git, [id])
        unit = make_commit_unit(commit, knowledge.settings.allowed_secrets)
        yield Match(knowledge, "commit", id, unit)


def search(
    call: Call,
    checkouts: Sequence[CheckoutKnowledge],
    text: str,
    kinds: Collection[str],
    limit: int,
    vectors: Vectors | None = None,
) -> list[Match]:
    """The best matches, or none and a note if SQLite cannot search."""
    return call.notes.attempt(
        lambda: search_or_fail(call, checkouts, text, kinds, limit, vectors), []
    )


def search_or_fail(
    call: Call,
    checkouts: Sequence[CheckoutKnowledge],
    text: str,
    kinds: Collection[str],
    limit: int,
    vectors: Vectors | None = None,
) -> list[Match]:
    """The best matches. The index is the one in the first checkout's cache."""
    words = query.split_query(text)
    if not words or not limit:
        return []
    owners: list[CheckoutKnowledge] = []  # for each feed
    feeds: list[Feed] = []
    candidates = {}
    for knowledge in checkouts:
        own = _gather_feeds(call, knowledge, kinds)
        if "inbox" in kinds and find_readable_state(call, knowledge.view):
            from kontext.app.reading.candidates import read_open_candidates

            entries = read_open_candidates(call, knowledge.view)

            candidates[knowledge.view.root] = {e.candidate.id: e for e in entries}
            drafts = {entry.candidate.id: entry.candidate.draft for entry in entries}
            own.append(search_feeds.make_inbox_feed(knowledge.view.root, drafts))
        owners += [knowledge] * len(own)
        feeds += own
    clauses = query.build_clauses(words, stem_words(query.list_words_to_stem(words)))
    named = []
    if query.may_name_something(text):
        named = [
            match for each in checkouts for match in _find_named_matches(call, each, text, kinds)
        ]

    def opened(index: SearchIndex, best: Sequence[ScoredText]) -> Iterator[Match]:
        units = index.units({each.unit: each.section for each in best})
        for each in (each for each in best if each.unit in units):
            n, name, unit = units[each.unit]
            entry = candidates[feeds[n].root].get(name) if feeds[n].category == "inbox" else None
            ref = entry.ref if entry else ""
            yield Match(owners[n], feeds[n].category, name, unit, each.score, ref)

    def look_up(index: SearchIndex) -> list[Match]:
        ranked = index.ranked(clauses, kinds, classify_intent(text))
        if vectors:
            ranked = rerank_by_meaning(index, vectors, ranked, text, kinds, limit)
        for best in widen_shortlist(ranked, limit):
            matches = choose_best_matches(put_named_first(named, opened(index, best)), kinds, limit)
            if len(matches) == limit:
                break
        skipped = (
            reasons.NOT_SEARCHED(what=join(owners[n].view.relative_path, each))
            for n, section in index.synced.items()
            for each in section.skipped[:_MOST_SKIPPED_NAMED]
        )
        call.notes.add(*index.failures, *skipped)
        return matches

    cache = call.repository(checkouts[0].view).cache
    matches = cache.use(lambda db: look_up(SearchIndex(db, feeds, call.session.progress)))
    if vectors and vectors.lacking:
        call.notes.add(PARTLY_EMBEDDED(lacking=vectors.lacking, texts=vectors.texts))
    return matches


def embed_all(call: Call, checkouts: Sequence[CheckoutKnowledge], vectors: Vectors) -> None:
    """Give entries and documents their vectors, as far as `vectors` may make new ones."""
    feeds = [f for each in checkouts for f in _gather_feeds(call, each, [*KINDS, "doc"])]
    cache = call.repository(checkouts[0].view).cache
    cache.use(lambda db: vectors.of_sections(SearchIndex(db, feeds, call.session.progress)))


def find_nearest_entries(
    call: Call, knowledge: CheckoutKnowledge, text: str, vectors: Vectors
) -> dict[str, float]:
    """By file, how close in meaning the nearest entries are. Empty while some lack a vector."""

    def look_up(index: SearchIndex) -> dict[str, float]:
        asked = vectors.model.embed_query(text)
        nearest = vectors.nearest(index, asked, KINDS, _NEAREST_ENTRIES, ())
        units = index.units({each.unit: each.section for each in nearest})
        return {units[it.unit][1]: it.similarity for it in nearest if it.unit in units}

    found = _use_entry_index(call, knowledge, look_up)
    return {} if vectors.lacking else found


def embed_entries(call: Call, knowledge: CheckoutKnowledge, vectors: Vectors) -> None:
    """Make ahead of time what `find_nearest_entries` needs."""
    _use_entry_index(call, knowledge, vectors.of_sections)


def _use_entry_index(
    call: Call, knowledge: CheckoutKnowledge, read: Callable[[SearchIndex], T]
) -> T:
    feeds = _gather_feeds(call, knowledge, KINDS)
    cache = call.repository(call.home or knowledge.view).cache
    return cache.use(lambda db: read(SearchIndex(db, feeds, call.session.progress)))


def _gather_feeds(call: Call, knowledge: CheckoutKnowledge, kinds: Collection[str]) -> list[Feed]:
    view, reader, feeds = knowledge.view, call.reader(knowledge.view), []
    allowed = knowledge.settings.allowed_secrets
    if any(kind in kinds for kind in KINDS):
        feeds.append(search_feeds.make_entry_feed(reader, knowledge))
    if "doc" in kinds and view.checkout:
        files = [
            *call.notes.attempt(lambda: search_feeds.list_tracked_documents(reader, knowledge), ())
        ]
        if view.in_workspace:
            new = call.notes.attempt(lambda: list_untracked_documents(reader.repository), ())
            files += select_searched_documents(new, knowledge.settings, knowledge.catalog.files)
        feeds.append(search_feeds.make_document_feed(reader, files, allowed))
    if "commit" in kinds and view.checkout:
        feeds.append(search_feeds.make_commit_feed(reader, knowledge.head, allowed))
    return feeds


def redact_quotes(call: Call, match: Match) -> Match:
    """Only the quoted file can show that a line is a secret, so the index cannot know it."""
    if not (match.entry and match.entry.quotes_code):
        return match
    from kontext.app.knowledge.quotes import QuoteRedactor

    body = QuoteRedactor(call, match.knowledge).redact(match.unit.body)
    return match._replace(unit=match.unit._replace(body=body))
