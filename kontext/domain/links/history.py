"""The entries that commit messages name."""

from collections.abc import Mapping

from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.trailers import entries_of_commits, named_in
from kontext.domain.links.citations import CitationTable, citation_table, citations

MOST_ENTRIES = 5  # A commit that is about more entries is housekeeping.


def cited_by_commit(message: str, knowledge: CheckoutKnowledge, table: CitationTable) -> list[str]:
    """The entries that a message names, in its text or in its trailers."""
    names = named_in(message, knowledge.settings)
    by_trailer = [e.file for name in names for e in knowledge.catalog.namesakes(name)[:1]]
    return list(dict.fromkeys([*citations(message, table), *by_trailer]))


def entries_behind(knowledge: CheckoutKnowledge, messages: Mapping[str, str]) -> list[Entry]:
    """The entries that these commits cite or carry in trailers, or that name one of the commits."""
    table, records = citation_table(knowledge.catalog), knowledge.catalog.records
    cited = (list(citations(message, table)) for message in messages.values())
    named = (records[file].entry for files in cited if len(files) <= MOST_ENTRIES for file in files)
    return [*entries_of_commits(knowledge, messages), *filter(None, named)]
