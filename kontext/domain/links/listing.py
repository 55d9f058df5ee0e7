"""Related entries as callers see them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.knowledge.listing import ListedEntry, render_headline, render_with_summary
from kontext.domain.links.ranking import Link
from kontext.domain.links.scores import LinkReason, format_link_reasons


@dataclass(frozen=True, slots=True)
class RelatedEntry(ListedEntry):
    """An entry that concerns some paths without governing them."""

    because: PVector[LinkReason]


def attach_link_reasons(
    entries: Iterable[ListedEntry], links: Iterable[Link]
) -> list[RelatedEntry]:
    because = {link.entry: pvector(link.because) for link in links}
    return [
        RelatedEntry(**{f.name: getattr(e, f.name) for f in fields(e)}, because=because[e._record])
        for e in entries
    ]


def drop_link_reasons(entry: RelatedEntry) -> ListedEntry:
    return ListedEntry(**{each.name: getattr(entry, each.name) for each in fields(ListedEntry)})


def format_related_entry(entry: RelatedEntry, *, summary: bool = True) -> str:
    line = render_with_summary(entry) if summary else render_headline(entry)
    return f"{line} ({format_link_reasons(entry.because)})"
