"""What each section of the search index should hold."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence

from returns.pipeline import is_successful

from kontext.adapters import files
from kontext.adapters.git import directories
from kontext.adapters.sqlite import codecs
from kontext.adapters.sqlite.cache import signature
from kontext.adapters.sqlite.search_index import Feed, Loaded
from kontext.app.knowledge.view import View
from kontext.domain.inbox.candidate import Draft
from kontext.domain.knowledge.layout import MARKDOWN
from kontext.domain.search import units
from kontext.domain.text import decode


def entry_feed(view: View) -> Feed:
    store = view.store

    def sources() -> dict[str, str]:
        shelved = signature(store.shelves)  # the shelf decides how a file is read
        return {
            f"{view.root}\0{e.file}\0{store.stamp(e.file)}\0{shelved}": e.file
            for e in store.catalog.entries
        }

    def load(names: Sequence[str]) -> Iterable[Loaded]:
        from kontext.domain.documents.markdown import body_of

        for entry in (store.catalog.records[name].entry for name in names):
            assert entry is not None
            yield [units.entry_unit(entry, body_of(view.text(entry.file) or ""))]

    return Feed(view.root, "entry", store.signature, sources, load, view.slot)


def document_feed(view: View) -> Feed:
    from kontext.adapters.git.untracked import untracked_markdown

    call, repository = view.call, view.repository

    def tracked() -> list[str]:
        markdown = (file for file in repository.tracked() if file.lower().endswith(MARKDOWN))
        return units.documents_among(markdown, view.store.settings, view.catalog.records)

    depends_on = [view.store.signature, signature(codecs.dump_settings(view.store.settings)[2:])]
    key = [repository.index_stamp(), *depends_on]
    found = call.attempt(lambda: repository.cache.remember("documents", key, tracked), ())
    if call.atlas.in_workspace(view.checkout):
        new = call.attempt(lambda: untracked_markdown(repository), ())
        found = [*found, *units.documents_among(new, view.store.settings, view.catalog.records)]
    stamps = {file: stamp for file in found if (stamp := view.tree.stamp(file))}

    def load(names: Sequence[str]) -> Iterable[Loaded]:
        for name in names:
            read = view.tree.read(name)
            if is_successful(read):
                yield units.document_units(name, decode(read.unwrap()) or "")
            else:
                yield read.failure() if read.failure() == files.TOO_LARGE else []

    def sources() -> dict[str, str]:
        return {f"{view.root}\0{file}\0{stamp}": file for file, stamp in stamps.items()}

    return Feed(view.root, "doc", signature(stamps), sources, load)


def commit_feed(view: View) -> Feed:
    head = view.head

    def sources() -> dict[str, str]:
        from kontext.adapters.git import history

        return (
            {commit: commit for commit in history.ancestry(view.repository.git, head)}
            if head
            else {}
        )

    def load(names: Sequence[str]) -> Iterable[Loaded]:
        from kontext.adapters.git import history

        return ([units.commit_unit(c.message)] for c in history.commits(view.repository.git, names))

    depth = directories.depth_stamp(view.dirs)
    return Feed(view.root, "commit", f"{head} {depth}", sources, load)


def _checksum(draft: Draft) -> int:
    indexed = [draft.title, draft.body, draft.summary, *draft.tags, *draft.paths]
    return zlib.crc32("\0".join(indexed).encode(errors="replace"))


def inbox_feed(view: View) -> Feed:
    notes = view.inbox.open_notes if view.inbox else {}
    drafts = {id: held.candidate.draft for id, held in notes.items()}
    keys = {f"{id}\0{_checksum(draft)}": id for id, draft in drafts.items()}

    def load(names: Sequence[str]) -> Iterable[Loaded]:
        for draft in map(drafts.__getitem__, names):
            labels = " ".join([*draft.tags, *draft.paths, draft.summary])
            yield [units.Unit("inbox", draft.title, labels, draft.body)]

    return Feed(view.root, "inbox", signature(list(keys)), keys.copy, load)
