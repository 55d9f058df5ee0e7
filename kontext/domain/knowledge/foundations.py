"""The entries that an entry rests on: those that it extends, or names as `[[id]]`."""

import re
from collections.abc import Iterator

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.entry import Entry

_MOST_LINKS = 100


def linked_names(prose: str) -> tuple[str, ...]:
    """From `[[id]]`, `[[id#section]]` and `[[id|label]]`, outside code spans."""
    found = re.findall(
        r"`[^`\n]*+`|\[\[(\w[\w.:~/-]{0,200}+)(?:[#|][^\[\]\n]{0,200}+)?\]\](?!\()", prose
    )
    return tuple(dict.fromkeys(filter(None, found)))[:_MOST_LINKS]


def inactive_foundations(catalog: Catalog, entry: Entry) -> Iterator[Entry]:
    """The retired entries that an active one extends or links to, except those that it replaced."""
    names = (*entry.extends, *catalog.records[entry.file].links)
    for other in dict.fromkeys(filter(None, (catalog.referent(name, entry) for name in names))):
        if not catalog.is_active(other) and catalog.is_active(entry):
            is_heir = entry in (*catalog.successors(other), *catalog.replacements(other))
            yield from () if is_heir else [other]


def dangling_links(catalog: Catalog, entry: Entry) -> list[str]:
    """A name with a path is another checkout's, and is not looked up."""
    names = catalog.records[entry.file].links
    return [n for n in names if "/" not in n and not catalog.namesakes(n.removeprefix("kx:"))]
