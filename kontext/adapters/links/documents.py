"""Which sections of documents name which files. Only documents that have changed are read again."""

from collections.abc import Callable, Sequence
from itertools import filterfalse

from kontext.adapters.checkout_reader import CheckoutReader
from kontext.adapters.links.index import LinkIndex
from kontext.adapters.sqlite.cache import signature, transaction
from kontext.domain.knowledge.format_registry import DOCUMENT_SUFFIXES
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.documents import Naming, namings_in, spellings_of
from kontext.domain.links.file_kinds import is_about_the_past

_DOCUMENTS = 100  # One step reads this many.
_STEP_SECONDS = 0.5


def documents_of(reader: CheckoutReader, knowledge: CheckoutKnowledge) -> Sequence[str]:
    """The documents that search reads, without changelogs and archives."""
    settings = knowledge.settings

    def find() -> list[str]:
        from kontext.domain.search.units import documents_among

        files = (f for f in reader.tracked() if f.lower().endswith(DOCUMENT_SUFFIXES))
        current = filterfalse(is_about_the_past, files)
        return documents_among(current, settings, knowledge.catalog.records)

    key = [reader.files_stamp(), knowledge.version, [*settings.include], [*settings.exclude]]
    return reader.repository.cache.remember(f"{reader.view.mode.value}:naming", key, find)


def namings_of(
    index: LinkIndex,
    paths: Sequence[str],
    documents: Sequence[str],
    has_time_for: Callable[[float], bool],
    progress: Callable[[str, int, int], None],
) -> dict[str, list[Naming]]:
    """For each path, the sections that name it or an end of it."""
    tables, reader = index.tables, index.reader
    stamps = {file: stamp for file in documents if (stamp := reader.tree.stamp(file))}
    if index.built.get("documents") != (key := signature(stamps)):
        known = tables.starting("documents")
        stale = [f for f in sorted({*stamps, *known}) if stamps.get(f) != known.get(f, [None])[0]]
        for done in range(0, len(stale), _DOCUMENTS):
            if not has_time_for(_STEP_SECONDS):
                break
            progress("Reading documents", done, len(stale))
            batch = stale[done : done + _DOCUMENTS]
            there = (file for file in batch if file in stamps)
            _store(index, batch, {f: (stamps[f], namings_in(f, reader.text(f))) for f in there})
        else:
            with transaction(tables.db):
                tables.put("built", {"documents": key})
    return {
        path: [
            Naming(*row)
            for name in spellings_of(path)
            for row in tables.starting("namings", f"{name}\0").values()
            if row[1] in stamps
        ]
        for path in paths
    }


def _store(
    index: LinkIndex, batch: Sequence[str], read: dict[str, tuple[object, list[Naming]]]
) -> None:
    tables = index.tables
    with transaction(tables.db):
        before = tables.get("documents", batch)
        tables.delete("namings", (key for _, keys in before.values() for key in keys))
        tables.delete("documents", batch)
        for file, (stamp, namings) in read.items():
            rows = {f"{each.name}\0{file}\0{each.anchor}": each for each in namings}
            tables.put("namings", rows)
            tables.put("documents", {file: [stamp, list(rows)]})
