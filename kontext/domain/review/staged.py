"""The entries in the commit that is being made, as its index has them."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.membership import is_record
from kontext.domain.knowledge.snapshot import CheckoutKnowledge


class Staged(NamedTuple):
    files: Collection[str]  # all that the commit changes
    catalog: Catalog  # as the commit would leave it
    contents: Mapping[str, bytes]  # of the entries and settings that it adds or changes
    removed: list[str]


def entry_files(knowledge: CheckoutKnowledge, files: Iterable[str]) -> dict[str, EntryFolder]:
    """Those of the files that lie in a folder of entries, each with that folder."""
    folders = [
        folder
        for folder in knowledge.entry_folders
        if not folder.is_guess or any(map(folder.holds, knowledge.catalog.records))
    ]
    wanted = (file for file in files if not layout.is_excluded(knowledge.settings, file))
    return {file: folder for file in wanted if (folder := layout.entry_folder_of(file, folders))}


def staged_knowledge(
    knowledge: CheckoutKnowledge,
    files: Collection[str],
    removed: list[str],
    read: Mapping[str, bytes | FileError],
) -> Staged:
    """Build the catalog that the commit would leave. `read` has its entries and settings."""
    folders = entry_files(knowledge, files)
    if not folders and not read:
        return Staged(files, knowledge.catalog, {}, removed)
    from kontext.domain.documents.records import read_record, unreadable

    records = {f: record for f, record in knowledge.catalog.records.items() if f not in folders}
    contents = {file: data if isinstance(data, bytes) else b"" for file, data in read.items()}
    for file, data in read.items():
        if folder := folders.get(file):
            record = (
                read_record(file, data, folder)
                if isinstance(data, bytes)
                else unreadable(file, data)
            )
            if is_record(record, folder):
                records[file] = record
            else:
                del contents[file]
    return Staged(files, Catalog(records.values()), contents, removed)
