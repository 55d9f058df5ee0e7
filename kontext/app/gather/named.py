"""The entries and commits that a query names outright, as in "ADR-8" or by a commit's id."""

from collections.abc import Collection, Iterator

from kontext.app.gather.topology import Call
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citations import citation_table, citations
from kontext.domain.search.hits import Match
from kontext.domain.search.query import LONGEST_QUERY, query_words
from kontext.domain.search.targets import looks_like_a_commit_id
from kontext.domain.search.units import commit_unit, entry_unit


def named_by(
    call: Call, knowledge: CheckoutKnowledge, query: str, kinds: Collection[str]
) -> Iterator[Match]:
    for file in citations(query[:LONGEST_QUERY], citation_table(knowledge.catalog)):
        if (entry := knowledge.catalog.records[file].entry) and entry.kind in kinds:
            yield Match(knowledge, "entry", file, entry_unit(entry, ""))
    if "commit" in kinds and knowledge.view.checkout:
        for word in filter(looks_like_a_commit_id, query_words(query)):
            yield from _commit_starting(call, knowledge, word)


def _commit_starting(call: Call, knowledge: CheckoutKnowledge, digits: str) -> Iterator[Match]:
    from kontext.adapters.git import history

    repository = call.repository(knowledge.view)
    if id := repository.commit_with_id(digits):
        [commit] = history.commits(repository.git, [id])
        yield Match(knowledge, "commit", id, commit_unit(commit))
