"""Links as commands list them: the entries for some paths, and the paths for an entry."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kontext.adapters.links.index import LinkIndex
from kontext.app.call import Call
from kontext.app.knowledge.freshness import listed
from kontext.app.links.evidence import links_for, score_inherited, with_index
from kontext.app.links.renames import governing_files
from kontext.app.notes import Notes
from kontext.domain.brief.sources import Source
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import Focus
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.listing import RelatedEntry, with_links
from kontext.domain.links.ranking import Link, entries_of, for_brief, join_links
from kontext.domain.links.scope import list_sources_to_score, rank_inherited
from kontext.domain.links.signals.protocol import CheckoutFacts
from kontext.domain.links.signals.registry import SIGNALS
from kontext.domain.refusals import Noted
from kontext.domain.sharing.inheritance import Inheritance

if TYPE_CHECKING:
    from kontext.domain.links.proposals import Grounds


def links_of(call: Call, source: Source) -> list[Link]:
    own = links_for(call, source.knowledge, source.linkable) if source.linkable else []
    if (inheritance := source.inheritance) is None or not source.own:
        return own
    scored = (
        (other, score_inherited(call, inheritance.heir, other, source.own))
        for other in list_sources_to_score(inheritance, source.view.root)
    )
    return join_links(rank_inherited(inheritance, source.knowledge, scored), own)


def linked_entries(
    call: Call, source: Source, governing: Iterable[Entry]
) -> Noted[list[RelatedEntry]]:
    """The related entries that a brief on the source's paths would give."""
    knowledge = source.knowledge
    catalog, shown = knowledge.catalog, {entry.file for entry in governing}
    links = for_brief(links_of(call, source), shown, {e.file for e in catalog.everywhere})
    entries, notes = listed(call, knowledge, entries_of(links, catalog))
    return Noted(with_links(entries, links), notes)


def grounds_in(call: Call, knowledge: CheckoutKnowledge) -> Grounds:
    from kontext.domain.links.proposals import make_grounds

    def read(index: LinkIndex) -> Grounds:
        facts = CheckoutFacts(index.citers, [each for each in index.history(None) if each.cites])
        asking = (signal for signal in SIGNALS if signal.table and signal.find_places)
        tables = {signal.kind: index.read_rows(signal, (), "") for signal in asking}
        return make_grounds(set(index.reader.tracked()), index.commits.renames(), facts, tables)

    return with_index(call, knowledge, read)


def concerning_files(
    call: Call, inheritance: Inheritance, files: Sequence[str]
) -> Noted[tuple[list[ListedEntry], list[RelatedEntry]]]:
    """What governs the files of a change, and what is related to them."""
    heir, notes, foci = inheritance.heir, Notes(*inheritance.refusals), list(map(Focus, files))
    inherited = ((each, inheritance.governing_files(each, files)) for each in inheritance.sources)
    governing, related = [], []
    for knowledge, entries in ((heir, governing_files(call, heir, files)), *inherited):
        source = Source(knowledge, foci, inheritance=inheritance)
        governing += notes.take(listed(call, knowledge, entries))
        related += notes.take(linked_entries(call, source, entries))
    return notes.on((governing, related))
