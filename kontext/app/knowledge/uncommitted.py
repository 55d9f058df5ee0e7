"""Which of a working tree's entries differ from HEAD's."""

from collections.abc import Collection, Iterator

from kontext.adapters.checkout.reader import CheckoutReader
from kontext.domain.knowledge.layout import SIDECARS
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.routing import paths


def find_blobs_to_restore(reader: CheckoutReader, knowledge: CheckoutKnowledge) -> dict[str, str]:
    """HEAD's blob for each file of entries that differs, and an empty id for each new one.

    It is empty while new entries are all that differs, unless one of them supersedes another.
    """
    head, catalog, repository = knowledge.head, knowledge.catalog, reader.repository
    assert head is not None
    folders = [folder.path for folder in knowledge.entry_folders]
    committed = repository.committed_blobs(head, folders)
    sources = set(_list_sources(knowledge, {*committed, *catalog.files}))
    changed = [
        f for f in sources if f in committed and _differs(reader, knowledge, f, committed[f])
    ]
    items = repository.objects.files(head, *folders) if changed else {}
    restored = {file: items[file].id for file in changed if items[file].is_file}
    # A disk may spell a committed file's name in another case or Unicode form.
    kept = {paths.fold_name(file) for file in committed if file not in restored}
    new = {
        file: ""
        for file in sources.difference(committed)
        if paths.fold_name(file) not in kept and reader.tree.is_file(file)
    }
    supersedes = any(entry.supersedes for entry in catalog.entries if entry.file in new)
    has_new_sidecar = any(paths.basename(file) in SIDECARS for file in new)
    return new | restored if restored or supersedes or has_new_sidecar else {}


def _list_sources(knowledge: CheckoutKnowledge, files: Collection[str]) -> Iterator[str]:
    """Those of the files that may be records, each followed by its possible sidecars."""
    checkout = knowledge.view.checkout
    for folder in knowledge.entry_folders:
        # Where the whole store is gone, the branch that has it answers.
        if folder.holds_adrs or folder.form or (checkout and checkout.has_store):
            for file in files:
                if folder.holds(file) and folder.takes(file):
                    yield from folder.sources_of(file)


def _differs(reader: CheckoutReader, knowledge: CheckoutKnowledge, file: str, blob: str) -> bool:
    if (record := knowledge.catalog.records.get(file)) and record.blobs:
        return blob not in record.blobs
    from kontext.domain.knowledge.record_reader import compute_blob_ids

    return blob not in reader.tree.read(file).map(compute_blob_ids).value_or(())
