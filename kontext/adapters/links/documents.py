"""Which sections of documents name which files. Only documents that have changed are read again."""

from collections.abc import Callable, Mapping, Sequence
from itertools import filterfalse

from kontext.adapters.cache.file import compute_signature, transaction
from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.links.index import LinkIndex
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.documents import (
    DocumentMention,
    find_mentions_in_document,
    list_path_endings,
)
from kontext.domain.links.source_files import is_about_the_past
from kontext.domain.records.format_registry import DOCUMENT_SUFFIXES

_DOCUMENTS = 100  # One step reads this many.
_STEP_SECONDS = 0.5


def list_current_documents(reader: CheckoutReader, knowledge: CheckoutKnowledge) -> Sequence[str]:
    """The documents that search reads, without changelogs and archives."""
    settings = knowledge.settings

    def find() -> list[str]:
        from kontext.domain.search.units import select_searched_documents

        files = (f for f in reader.tracked() if f.lower().endswith(DOCUMENT_SUFFIXES))
        current = filterfalse(is_about_the_past, files)
        return select_searched_documents(current, settings, knowledge.catalog.files)

    key = [reader.files_stamp(), knowledge.version, [*settings.include], [*settings.exclude]]
    return reader.repository.cache.remember(f"{reader.view.mode.value}:naming", key, find)


def find_document_mentions(
    index: LinkIndex,
    paths: Sequence[str],
    documents: Sequence[str],
    has_time_for: Callable[[float], bool],
    progress: Callable[[str, int, int], None],
) -> dict[str, list[DocumentMention]]:
    """For each path, the sections that name it or an end of it."""
    tables, reader = index.tables, index.reader
    allowed = [*index.knowledge.settings.allowed_secrets]
    stamps = {file: [stamp, *allowed] for file in documents if (stamp := reader.tree.stamp(file))}
    if index.built.get("documents") != (key := compute_signature(stamps)):
        known = tables.starting("documents")
        stale = [f for f in sorted({*stamps, *known}) if stamps.get(f) != known.get(f, [None])[0]]
        for done in range(0, len(stale), _DOCUMENTS):
            if not has_time_for(_STEP_SECONDS):
                break
            progress("Reading documents", done, len(stale))
            batch = stale[done : done + _DOCUMENTS]
            read = {
                file: (stamps[file], find_mentions_in_document(file, reader.text(file), allowed))
                for file in batch
                if file in stamps
            }
            _store_mentions(index, batch, read)
        else:
            with transaction(tables.db):
                tables.put("built", {"documents": key})
    return {
        path: [
            DocumentMention(*row)
            for name in list_path_endings(path)
            for row in tables.starting("namings", f"{name}\0").values()
            if row[1] in stamps
        ]
        for path in paths
    }


def _store_mentions(
    index: LinkIndex, batch: Sequence[str], read: Mapping[str, tuple[object, list[DocumentMention]]]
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
