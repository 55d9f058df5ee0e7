"""Gathering the facts from which signals link entries to files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from kontext.adapters import clock
from kontext.adapters.cache.stemmer import stem_words
from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.links.index import LinkIndex
from kontext.app.call import Call
from kontext.app.knowledge.served_files import explain_not_served
from kontext.app.notes import attempt_quietly
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citations import find_citations
from kontext.domain.links.ranking import Link, rank_paths
from kontext.domain.links.renames import find_entries_left_behind
from kontext.domain.links.scope import (
    MOST_INFERRED_FOR,
    MOST_READ,
    choose_linkable_foci,
    find_place,
    make_linkable,
)
from kontext.domain.links.scores import SignalScores
from kontext.domain.links.signals.protocol import FileFacts, FolderFacts, LinkableEntries, Lookup
from kontext.domain.links.signals.registry import SIGNALS, score_file, score_folder
from kontext.domain.links.source_files import decode_source, is_own_code
from kontext.domain.records.globs import Focus
from kontext.domain.routing import paths

if TYPE_CHECKING:
    from kontext.domain.links.documents import DocumentMention

T = TypeVar("T")
_SECONDS_WITHOUT_A_CACHE = 2.0


def use_link_index(call: Call, knowledge: CheckoutKnowledge, read: Callable[[LinkIndex], T]) -> T:
    """Bring the index up to date as far as the call has time, and read from it."""
    reader = call.reader(knowledge.view)

    def work(index: LinkIndex) -> T:
        if not index.is_current:
            from kontext.adapters.links.building import build_link_index

            build_link_index(index, _make_time_limit(call, reader), call.session.progress)
        return read(index)

    return reader.repository.cache.use(lambda db: work(LinkIndex(db, reader, knowledge)))


def _make_time_limit(call: Call, reader: CheckoutReader) -> Callable[[float], bool]:
    """Says whether a step of so many seconds may begin."""
    limit = call.session.indexing_seconds
    if reader.repository.cache.is_in_memory:  # The next process has to do it all again.
        limit = min(limit or _SECONDS_WITHOUT_A_CACHE, _SECONDS_WITHOUT_A_CACHE)
    return lambda seconds: limit is None or clock.read_ticks() + seconds <= call.began + limit


def prepare_links(call: Call, knowledge: CheckoutKnowledge) -> None:
    """Build the index ahead of the calls that will have no time to."""
    if knowledge.catalog.entries:
        attempt_quietly(lambda: use_link_index(call, knowledge, lambda _: None), None)


def find_own_links(call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]) -> list[Link]:
    """The links to a checkout's own entries. What git cannot tell only makes them fewer."""
    if not knowledge.catalog.entries or not (foci := choose_linkable_foci(foci)):
        return []

    def read(index: LinkIndex) -> list[Link]:
        entries = make_linkable(knowledge, knowledge)
        by_path = _score_foci(call, knowledge, foci, entries, index)
        named = {focus.path for focus in foci}
        return [link for link in rank_paths(by_path, knowledge.catalog) if link.entry not in named]

    return attempt_quietly(lambda: use_link_index(call, knowledge, read), [])


def score_inherited(
    call: Call, heir: CheckoutKnowledge, source: CheckoutKnowledge, foci: Sequence[Focus]
) -> dict[str, SignalScores]:
    """By path, what ties the heir's files to a source's entries. No index is kept of those."""
    entries, foci = make_linkable(source, heir), choose_linkable_foci(foci)
    found = attempt_quietly(lambda: _score_foci(call, heir, foci, entries, None), {})
    return {focus.path: found.get(focus.path, {}) for focus in foci}


def _score_foci(
    call: Call,
    files_in: CheckoutKnowledge,
    foci: Sequence[Focus],
    entries: LinkableEntries,
    index: LinkIndex | None,
) -> dict[str, SignalScores]:
    """The `index` is that of these files and these entries. Without one, only files are read."""
    reader, by_path = call.reader(files_in.view), {}
    for n, focus in enumerate(foci):
        if focus.is_folder or focus.is_glob:
            by_path[focus.path] = _score_folder(reader, focus, entries, index)
        elif _is_served(call, files_in, focus.path):
            used = index if n < MOST_INFERRED_FOR else None
            by_path[focus.path] = _score_file(reader, focus.path, entries, used)
    return by_path


def _score_file(
    reader: CheckoutReader, path: str, entries: LinkableEntries, index: LinkIndex | None
) -> SignalScores:
    """First the facts are gathered, and then the rows that each signal asks for on seeing them."""
    file = FileFacts(path, _read_text(reader, path))
    if index is None:
        return score_file(file, entries)
    former = index.former_paths(path)
    left = find_entries_left_behind(entries.catalog, path, former) if former else []
    file = file._replace(
        former_paths=former,
        # Whoever has changed an entry since the file left its paths may have meant it so.
        left_behind={
            e.file: old for e, old in left if index.commits.was_renamed_since(old, e.file)
        },
        commits=index.history([path, *former]),
        citing_files=index.citers,
        folder_size=index.folder_size(paths.dirname(path)),
    )
    lookups = {}
    for signal in SIGNALS:
        if signal.table and (entry_count := index.count_entries(signal)):
            asked = signal.table.ask(file, stem_words)
            lookups[signal.kind] = Lookup(asked, index.read_rows(signal, asked), entry_count)
    return score_file(file, entries, lookups)


def _score_folder(
    reader: CheckoutReader, focus: Focus, entries: LinkableEntries, index: LinkIndex | None
) -> SignalScores:
    folder = find_place(focus)
    files = focus.contents if focus.is_glob else paths.select_files_within(reader.tracked(), folder)
    cited: dict[str, Iterable[str]] = {}
    if len(files) <= MOST_READ:
        for file in filter(is_own_code, files):
            cited[file] = find_citations(
                _read_text(reader, file), entries.citable, file, entries.nearer
            )
    elif index:
        cited = {file: index.citers[file].entries for file in files if file in index.citers}
    if index is None:
        return score_folder(FolderFacts(folder, cited))
    above = [f"{each}/" for each in paths.list_parent_folders(folder)]
    asking = (signal for signal in SIGNALS if signal.table and signal.score_folder)
    rows = {signal.kind: index.read_rows(signal, above, f"{folder}/") for signal in asking}
    return score_folder(FolderFacts(folder, cited, index.history([f"{folder}/"])), rows)


def _is_served(call: Call, knowledge: CheckoutKnowledge, file: str) -> bool:
    """A file that is yet to be written has nothing to withhold."""
    exists = call.reader(knowledge.view).tree.stamp(file)
    with call.notes.apart():
        return not (exists and explain_not_served(call, knowledge, file))


def _read_text(reader: CheckoutReader, file: str) -> str:
    """It is empty for a file that is missing, binary or too large."""
    return decode_source(reader.tree.read(file).value_or(b""))


def find_document_sections(
    call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]
) -> list[DocumentMention]:
    """The sections of documents that are about the files and folders in focus, best first."""
    from kontext.adapters.links.documents import find_document_mentions, list_current_documents
    from kontext.domain.links.documents import choose_best_sections

    reader = call.reader(knowledge.view)
    asked = [focus for focus in choose_linkable_foci(foci) if not focus.is_glob][:MOST_INFERRED_FOR]
    places = [
        f"{focus.path}/" if focus.is_folder else focus.path
        for focus in asked
        if focus.is_folder or _is_served(call, knowledge, focus.path)
    ]

    def gather() -> list[DocumentMention]:
        if not places or not (documents := list_current_documents(reader, knowledge)):
            return []
        namings = reader.repository.cache.use(
            lambda db: find_document_mentions(
                LinkIndex(db, reader, knowledge),
                places,
                documents,
                _make_time_limit(call, reader),
                call.session.progress,
            )
        )
        return choose_best_sections(namings, reader.tracked()) if any(namings.values()) else []

    return attempt_quietly(gather, [])
