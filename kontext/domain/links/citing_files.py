"""The other side of a source: the files next door that cite its records."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.knowledge.layout import is_foreign
from kontext.domain.links.citations import LinkableEntries
from kontext.domain.routing.paths import join
from kontext.domain.routing.remotes import have_same_owner


@dataclass(frozen=True, slots=True)
class CitingFile:
    ref: str  # of the record
    title: str
    clone: str  # the way to it, as references spell it
    path: str  # from that clone's root

    @property
    def place(self) -> str:
        return join(self.clone, self.path)


def may_look_into(
    remotes: Collection[str], approved: Collection[str], source_remotes: Collection[str]
) -> bool:
    """Whether a clone lets a source in, and so lets that source see which of its files cite it.

    Otherwise any repository could list a private neighbour's files by numbering a record ADR-1.
    """
    return any(
        each in approved or any(have_same_owner(each, own) for own in remotes)
        for each in source_remotes
    )


def select_citing_files(
    lines: dict[str, str], entries: LinkableEntries, wanted: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Pair each wanted record's file with those that cite it. `lines` may hold citations."""
    for file, text in sorted(lines.items()):
        if not is_foreign(file) and check_off_limits(file) is None:
            cited = entries.find_cited(text, file)
            yield from ((record, file) for record in wanted if record in cited)
