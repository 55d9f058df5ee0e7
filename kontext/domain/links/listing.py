"""Related entries as callers see them."""

from collections.abc import Iterable
from dataclasses import dataclass, fields

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.knowledge.listing import ListedEntry, headline, with_summary
from kontext.domain.links.evidence import Because, spoken_reasons
from kontext.domain.links.ranking import Link


@dataclass(frozen=True, slots=True)
class RelatedEntry(ListedEntry):
    """An entry that concerns some paths without governing them."""

    because: PVector[Because]


def with_links(entries: Iterable[ListedEntry], links: Iterable[Link]) -> list[RelatedEntry]:
    because = {link.entry: pvector(link.because) for link in links}
    return [
        RelatedEntry(**{f.name: getattr(e, f.name) for f in fields(e)}, because=because[e.file])
        for e in entries
    ]


def with_reasons(entry: RelatedEntry, *, summary: bool = True) -> str:
    return (
        f"{with_summary(entry) if summary else headline(entry)} ({spoken_reasons(entry.because)})"
    )
