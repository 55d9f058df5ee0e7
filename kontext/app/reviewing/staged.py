"""The entries in the commit that is being made, read from its index and not from the disk."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from kontext.adapters import files
from kontext.adapters.git import index
from kontext.adapters.git.commit_tree import NOT_FETCHED
from kontext.adapters.git.objects import Item, ProgramObjects
from kontext.app.call import Call
from kontext.app.knowledge.view import View
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog, Record, belongs
from kontext.domain.knowledge.trailers import trailers_for
from kontext.domain.routing.topology import Checkout


class Staged(NamedTuple):
    catalog: Catalog  # as the commit would leave it
    contents: Mapping[str, bytes]  # of the entries and settings that it adds or changes
    removed: list[str]


def staged_knowledge(view: View, changes: Mapping[str, Item | None]) -> Staged:
    removed = [file for file, item in changes.items() if item is None]
    believed = [
        s
        for s in view.store.shelves
        if not s.is_guess or any(f.startswith(f"{s.folder}/") for f in view.catalog.records)
    ]
    shelved = {file: shelf for file in changes if (shelf := layout.shelf_of(file, believed))}
    wanted = {f: item for f in (*shelved, *layout.SETTINGS_FILES) if (item := changes.get(f))}
    if not shelved and not wanted:
        return Staged(view.catalog, {}, removed)
    from kontext.domain.knowledge.records import read_record, unreadable

    blobs = ProgramObjects(view.repository.git).blobs(i.id for i in wanted.values() if i.is_file)
    records: dict[str, Record] = {f: r for f, r in view.catalog.records.items() if f not in shelved}
    contents = {file: blobs.get(item.id) or b"" for file, item in wanted.items()}
    for file, item in wanted.items():
        if file not in shelved:
            continue
        if (data := blobs.get(item.id)) is not None:
            records[file] = read_record(file, data, shelved[file])
        else:
            cause = (
                files.TOO_LARGE
                if item.id in blobs
                else NOT_FETCHED
                if item.is_file
                else files.IS_LINK
            )
            records[file] = unreadable(file, cause)
        if not belongs(records[file], shelved[file]):
            del records[file], contents[file]
    return Staged(Catalog(records.values()), contents, removed)


def staged_trailers(call: Call, checkout: Checkout) -> list[str]:
    """`Decision: <id>` and the like, for the entries that the next commit adds or changes."""
    view = View.of(call, checkout)
    catalog, contents, _ = staged_knowledge(view, index.staged(view.repository.git))
    return trailers_for(catalog, contents, view.store.settings)
