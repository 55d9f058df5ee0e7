"""Which of a working tree's entries differ from HEAD's."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.git.repository import Repository
from kontext.domain.knowledge.layout import SIDECARS, EntryFolder
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.routing import paths


def find_blobs_to_restore(reader: CheckoutReader, knowledge: CheckoutKnowledge) -> dict[str, str]:
    """HEAD's blob for each file of entries that differs, and an empty id for each new one.

    It is empty while new entries are all that differs, unless one of them supersedes another.
    """
    head, catalog, repository = knowledge.head, knowledge.catalog, reader.repository
    assert head is not None
    if not (folders := _list_folders(repository, knowledge)):
        return {}
    places = [*dict.fromkeys(folder.path for folder in (*knowledge.entry_folders, *folders))]
    committed = repository.committed_blobs(head, places)
    sources = set(_list_sources(folders, {*committed, *catalog.files}))
    changed = [
        f for f in sources if f in committed and _differs(reader, knowledge, f, committed[f])
    ]
    items = repository.objects.files(head, *places) if changed else {}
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


def _list_folders(repository: Repository, knowledge: CheckoutKnowledge) -> list[EntryFolder]:
    """Folders of records are found in git's index, so one that `git rm` has emptied is recalled.

    Where the whole store is gone, the branch that has it answers.
    """
    checkout, head = knowledge.view.checkout, knowledge.head
    assert checkout and head
    found = [f for f in knowledge.entry_folders if f.holds_adrs or f.form or checkout.has_store]
    rows: list[list[Any]] = repository.cache.recall("guessed", 0) or []
    before = [EntryFolder(*row) for row in rows]
    places = {folder.path for folder in found}
    found += (f for f in before if f.path not in places and repository.objects.files(head, f.path))
    if (guessed := [folder for folder in found if folder.is_guess]) != before:
        repository.cache.keep("guessed", 0, list(map(list, guessed)))
    return found


def _list_sources(folders: Sequence[EntryFolder], files: Collection[str]) -> Iterator[str]:
    """Those of the files that may be records, each followed by its possible sidecars."""
    for folder in folders:
        for file in files:
            if folder.holds(file) and folder.takes(file):
                yield from folder.sources_of(file)


def _differs(reader: CheckoutReader, knowledge: CheckoutKnowledge, file: str, blob: str) -> bool:
    if (record := knowledge.catalog.records.get(file)) and record.blobs:
        return blob not in record.blobs
    from kontext.domain.knowledge.record_reader import compute_blob_ids

    return blob not in reader.tree.read(file).map(compute_blob_ids).value_or(())
