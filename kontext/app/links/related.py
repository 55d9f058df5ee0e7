"""Links as commands list them: the entries for some paths, and the paths for an entry."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from kontext.adapters.links.index import LinkIndex
from kontext.app.call import Call
from kontext.app.knowledge.freshness import list_entries
from kontext.app.links.gathering import (
    find_links,
    make_time_limit,
    open_link_index,
    open_owner,
    use_link_index,
)
from kontext.app.links.renames import find_governing_entries
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.brief.focus import Source
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citations import LinkableEntries
from kontext.domain.links.commit_entries import (
    find_entries_behind_commit,
    link_commits,
    may_cite_a_number,
)
from kontext.domain.links.listing import RelatedEntry, attach_link_reasons
from kontext.domain.links.ranking import (
    choose_links_for_brief,
    list_linked_entries,
)
from kontext.domain.links.signals.protocol import CheckoutFacts
from kontext.domain.links.signals.registry import SIGNALS
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import Focus
from kontext.domain.sharing.inheritance import Inheritance

if TYPE_CHECKING:
    from kontext.domain.links.proposals import ProposalGrounds


def list_related_entries(
    call: Call, source: Source, governing: Iterable[Entry]
) -> list[RelatedEntry]:
    """The related entries that a brief on the source's paths would give."""
    knowledge = source.knowledge
    catalog, shown = knowledge.catalog, {entry.file for entry in governing}
    links = choose_links_for_brief(
        find_links(call, source), shown, {e.file for e in catalog.everywhere}
    )
    entries = list_entries(call, knowledge, list_linked_entries(links, catalog))
    return attach_link_reasons(entries, links)


def list_entries_behind_commits(
    call: Call, knowledge: CheckoutKnowledge, messages: Mapping[str, str]
) -> list[RelatedEntry]:
    """The own and inherited entries that a checkout's commits, by id, are about."""
    found = []
    for source in (None, *read_inheritance(call, knowledge).sources) if messages else ():
        cited = _read_messages(call, knowledge, source, messages)
        owner = source or knowledge
        links = link_commits(cited, () if source else owner.catalog.entries)
        entries = list_linked_entries(links, owner.catalog)
        shown = [entry for entry in entries if not source or source.catalog.shows(entry)]
        found += attach_link_reasons(list_entries(call, owner, shown), links)
    return found


def _read_messages(
    call: Call,
    knowledge: CheckoutKnowledge,
    source: CheckoutKnowledge | None,
    messages: Mapping[str, str],
) -> dict[str, list[str]]:
    """The entries behind each commit. History is asked only what a number meant."""
    owner = open_owner(call, knowledge, source)

    def read(link_commit: Callable[[str], LinkableEntries]) -> dict[str, list[str]]:
        return {
            id: find_entries_behind_commit(link_commit(id), knowledge, message)
            for id, message in messages.items()
        }

    def read_as_meant(index: LinkIndex) -> dict[str, list[str]]:
        if not (source or index.has_history):
            from kontext.adapters.links.building import build_history

            build_history(index, make_time_limit(call, index.reader), call.session.progress)
        return read(index.get_linkable)

    if any(may_cite_a_number(owner.linkable.citable, each) for each in messages.values()):
        return open_link_index(call, knowledge, owner, read_as_meant)
    return read(lambda _: owner.linkable)


def gather_grounds(call: Call, knowledge: CheckoutKnowledge) -> ProposalGrounds:
    from kontext.domain.links.proposals import make_grounds

    def read(index: LinkIndex) -> ProposalGrounds:
        facts = CheckoutFacts(index.citers, [each for each in index.history(None) if each.cites])
        asking = (signal for signal in SIGNALS if signal.table and signal.find_places)
        tables = {signal.kind: index.read_rows(signal, (), "") for signal in asking}
        return make_grounds(set(index.reader.tracked()), index.commits.renames(), facts, tables)

    return use_link_index(call, knowledge, read)


def list_entries_for_change(
    call: Call, inheritance: Inheritance, files: Sequence[str]
) -> tuple[list[ListedEntry], list[RelatedEntry]]:
    """What governs the files of a change, and what is related to them."""
    heir, foci = inheritance.heir, list(map(Focus, files))
    call.notes.add(*inheritance.refusals)
    inherited = ((each, inheritance.governing_files(each, files)) for each in inheritance.sources)
    governing, related = [], []
    for knowledge, entries in ((heir, find_governing_entries(call, heir, files)), *inherited):
        source = Source(knowledge, foci, inheritance=inheritance)
        governing += list_entries(call, knowledge, entries)
        related += list_related_entries(call, source, entries)
    return (governing, related)
