"""The links of any source: a checkout's own, and citations of what it inherits."""

from collections.abc import Iterable, Sequence

from kontext.adapters.links.index import LinkIndex
from kontext.app.call import Call
from kontext.app.knowledge.freshness import listed
from kontext.app.links.evidence import citations_of, links_for, with_index
from kontext.app.links.renames import governing_files
from kontext.app.notes import Notes
from kontext.domain.brief.sources import Source
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import Focus
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.evidence import Clue, Clues, Evidence
from kontext.domain.links.listing import RelatedEntry, with_links
from kontext.domain.links.proposals import Grounds
from kontext.domain.links.ranking import Link, entries_of, for_brief, merged, rank
from kontext.domain.links.renames import present_paths
from kontext.domain.links.tree import tree_of
from kontext.domain.refusals import Noted
from kontext.domain.sharing.inheritance import Inheritance


def links_of(call: Call, source: Source) -> list[Link]:
    own = links_for(call, source.knowledge, source.linkable) if source.linkable else []
    inheritance, root = source.inheritance, source.view.root
    if inheritance is None or not inheritance.sources or not source.own:
        return own
    overrides = [each for each in inheritance.overrides if each.new.root == root]
    overridden = {each.old.root for each in overrides}
    clues: dict[str, dict[str, Clue]] = {}
    for other in inheritance.sources:
        if other.view.root != root and other.view.root not in overridden:
            continue
        for path, cited in citations_of(call, inheritance.heir, other, source.own).items():
            found = clues.setdefault(path, {})
            found |= cited if other.view.root == root else {}
            for old, new in overrides:  # a citation passes to what stands in its place here
                if old.root == other.view.root and (clue := cited.get(old.entry.file)):
                    detail = f"supersedes {inheritance.name_of(other, old.entry)}, which is"
                    found[new.entry.file] = clue._replace(detail=f"{detail} {clue.detail}")
    return joined(_ranked(source.knowledge, clues), own)


def _ranked(knowledge: CheckoutKnowledge, by_path: dict[str, dict[str, Clue]]) -> list[Link]:
    def links(cited: Clues) -> list[Link]:
        return rank(Evidence(cited), knowledge.catalog)

    return merged({path: links(cited) for path, cited in by_path.items()})


def joined(first: Sequence[Link], then: Sequence[Link]) -> list[Link]:
    named = {link.entry for link in first}
    return [*first, *(link for link in then if link.entry not in named)]


# MERGED: Links as commands list them: the entries for some paths, and the paths for an entry.


def linked_entries(
    call: Call, source: Source, governing: Iterable[Entry]
) -> Noted[list[RelatedEntry]]:
    """The same that a brief on the source's paths gives."""
    knowledge = source.knowledge
    catalog, shown = knowledge.catalog, {entry.file for entry in governing}
    links = for_brief(links_of(call, source), shown, {e.file for e in catalog.everywhere})
    entries, notes = listed(call, knowledge, entries_of(links, catalog))
    return Noted(with_links(entries, links), notes)


def grounds_in(call: Call, knowledge: CheckoutKnowledge) -> Grounds:
    def read(index: LinkIndex) -> Grounds:
        citing = [commit for commit in index.history(None) if commit.cites]
        tracked, mentions = set(index.reader.tracked()), index.mentions((), "")
        for old, new in present_paths(index.commits.renames(), tracked).items():
            if old in mentions and old not in tracked:
                mentions[new] = [*mentions.get(new, ()), *mentions[old]]
        return Grounds(tree_of(sorted(tracked)), index.citers, mentions, citing)

    return with_index(call, knowledge, read)


# MERGED: The entries, local and inherited, that concern the files of a change.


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
