"""An entry before and after a change."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.format_registry import RECORD_SUFFIXES
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.review.change import ChangedFile
from kontext.domain.review.staged import entry_files
from kontext.domain.routing.paths import name_of


class Versions(NamedTuple):
    was: Entry | None
    now: Entry | None


def versions_of(old: Catalog, new: Catalog, files: Iterable[ChangedFile]) -> list[Versions]:
    """Pair the entries whose file or status differs, matching them by file or else by id."""
    if old is new:
        return []
    renamed = {file.old_path: file.path for file in files}
    arrived = {e.id: e for e in new.entries if e.file not in old.records}
    unpaired: dict[str, Entry] = {entry.file: entry for entry in new.entries}
    found = []
    for was in old.entries:
        namesake = arrived.get(was.id)
        files_now = (was.file, namesake.file if namesake else "", renamed.get(was.file, ""))
        now = next((unpaired.pop(file) for file in files_now if file in unpaired), None)
        if now is None or not _is_same(old, was, new, now):
            found.append(Versions(was, now))
    return [*found, *(Versions(None, entry) for entry in unpaired.values())]


def needs_whole_store(now: CheckoutKnowledge, files: Sequence[ChangedFile]) -> bool:
    """Whether the base's store must be read whole, and cannot be patched from today's."""
    settings = set(map(name_of, (*layout.SETTINGS_FILES, *layout.ADR_POINTERS, *layout.SIDECARS)))
    names = {name_of(path) for file in files for path in (file.path, file.old_path)}
    gone = (file.old_path.lower() for file in files if file.status in ("deleted", "renamed"))
    edited = entry_files(now, (file.path for file in files if file.status == "modified"))
    return (
        not settings.isdisjoint(names)
        or any(path.endswith(RECORD_SUFFIXES) for path in gone)
        or any(folder.sources_of(file) != [file] for file, folder in edited.items())
    )


def has_same_text(old: Catalog, was: Entry, new: Catalog, now: Entry) -> bool:
    """Whether two versions have the same text, ignoring line ends."""
    return not set(old.records[was.file].blobs).isdisjoint(new.records[now.file].blobs)


def _is_same(old: Catalog, was: Entry, new: Catalog, now: Entry) -> bool:
    is_in_place = was.file == now.file and old.status(was) == new.status(now)
    return is_in_place and (was is now or has_same_text(old, was, new, now))
