"""Entries that compete: two successors of one entry, or two with one title."""

from collections.abc import Iterator
from functools import cached_property

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.record_names import folder_of
from kontext.domain.text import folded


class Rivals:
    """Finds entries that compete: two successors of one entry, or two with one title."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    @cached_property
    def _by_title(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self._catalog.active:
            found.setdefault(_title_of(entry), []).append(entry)
        return found

    def find_conflicts(self, entry: Entry) -> Iterator[tuple[str, str]]:
        """Yield warnings, each after a piece of text by which its line can be found."""
        catalog = self._catalog
        if not catalog.is_active(entry):
            return
        for old in catalog.predecessors(entry):
            others = (e for e in catalog.successors(old) if e is not entry and catalog.is_active(e))
            if other := next(others, None):
                name, rival = catalog.label(old), catalog.label(other)
                yield name, f"it supersedes `{name}`, and so does `{rival}`; both are active"
        twins = (e for e in self._by_title.get(_title_of(entry), ()) if e.file != entry.file)
        if twin := next((e for e in twins if _are_of_one_set(entry, e)), None):
            yield entry.title, f"its title is also that of {twin.file}"


def _title_of(entry: Entry) -> str:
    return " ".join(folded(entry.title).rstrip(".").split())


def _are_of_one_set(one: Entry, other: Entry) -> bool:
    """Whether equal titles are suspect.

    ADR folders may each have their own first record, such as "Record architecture decisions".
    """
    are_adrs = "frontmatter" not in (one.style, other.style)
    return not are_adrs or folder_of(one.file) == folder_of(other.file)
