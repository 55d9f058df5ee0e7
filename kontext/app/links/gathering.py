"""Gathering the facts from which signals link entries to files."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from kontext.adapters import clock
from kontext.adapters.cache.stemmer import stem_words
from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.git.nearby import recall_remotes
from kontext.adapters.links.index import EntryOwner, LinkIndex
from kontext.app.call import Call
from kontext.app.knowledge.served_files import explain_not_served
from kontext.app.notes import attempt_quietly
from kontext.domain.brief.focus import Source
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citations import LinkableEntries
from kontext.domain.links.packages import link_packages
from kontext.domain.links.ranking import Link, join_links, rank_paths
from kontext.domain.links.renames import find_entries_left_behind
from kontext.domain.links.scope import (
    MOST_INFERRED_FOR,
    MOST_READ,
    choose_linkable_foci,
    drop_left_out,
    find_place,
    list_sources_to_score,
    make_linkable,
    rank_inherited,
)
from kontext.domain.links.scores import SignalScores
from kontext.domain.links.signals.protocol import FileFacts, FolderFacts, Lookup
from kontext.domain.links.signals.registry import SIGNALS, score_file, score_folder
from kontext.domain.links.source_files import decode_source, is_own_code
from kontext.domain.records.format_registry import DOCUMENT_SUFFIXES
from kontext.domain.records.globs import Focus
from kontext.domain.records.names import get_source_file
from kontext.domain.routing import paths

if TYPE_CHECKING:
    from kontext.domain.links.documents import DocumentMention

T = TypeVar("T")
_SECONDS_WITHOUT_A_CACHE = 2.0


def use_link_index(
    call: Call,
    knowledge: CheckoutKnowledge,
    read: Callable[[LinkIndex], T],
    source: CheckoutKnowledge | None = None,
    *,
    with_tables: bool = True,
) -> T:
    """Bring the index up to date as far as the call has time, and read from it.

    It links the checkout's files to its own entries, or to those of an inherited `source`.
    Citations can be read without the signals' tables, which take the longest to build.
    """
    reader, owner = call.reader(knowledge.view), open_owner(call, knowledge, source)

    def work(index: LinkIndex) -> T:
        if not index.is_current:
            from kontext.adapters.links.building import build_link_index

            has_time_for = make_time_limit(call, reader)
            build_link_index(index, has_time_for, call.session.progress, with_tables=with_tables)
        return read(index)

    return open_link_index(call, knowledge, owner, work)


def open_link_index(
    call: Call, knowledge: CheckoutKnowledge, owner: EntryOwner, use: Callable[[LinkIndex], T]
) -> T:
    """Use the index as it stands, without bringing it up to date."""
    reader = call.reader(knowledge.view)
    return reader.repository.cache.use(lambda db: use(LinkIndex(db, reader, knowledge, owner)))


def open_owner(
    call: Call, knowledge: CheckoutKnowledge, source: CheckoutKnowledge | None = None
) -> EntryOwner:
    if source is None:
        return EntryOwner(
            call.reader(knowledge.view), knowledge, make_linkable(knowledge, knowledge)
        )
    return EntryOwner(call.reader(source.view), source, read_linkable(call, source, knowledge))


def read_linkable(
    call: Call, source: CheckoutKnowledge, heir: CheckoutKnowledge
) -> LinkableEntries:
    """A source's entries with all the names that the heir's files may have for them."""
    remotes = recall_remotes(call.repository(heir.view), source.view.dirs.common_dir)
    return make_linkable(source, heir, remotes)


def make_time_limit(call: Call, reader: CheckoutReader) -> Callable[[float], bool]:
    """Says whether a step of so many seconds may begin."""
    limit = call.session.indexing_seconds
    if reader.repository.cache.is_in_memory:  # The next process has to do it all again.
        limit = min(limit or _SECONDS_WITHOUT_A_CACHE, _SECONDS_WITHOUT_A_CACHE)

    def has_time_for(seconds: float) -> bool:
        has_time = limit is None or clock.read_ticks() + seconds <= call.began + limit
        call.is_cut_short |= not has_time
        return has_time

    return has_time_for


def find_links(call: Call, source: Source) -> list[Link]:
    own = find_own_links(call, source.knowledge, source.linkable) if source.linkable else []
    if (inheritance := source.inheritance) is None or not source.own:
        return own
    scored = (
        (other, score_inherited(call, inheritance.heir, other, source.own))
        for other in list_sources_to_score(inheritance, source.view.root)
    )
    return join_links(rank_inherited(inheritance, source.knowledge, scored), own)


def find_own_links(call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]) -> list[Link]:
    """The links to a checkout's own entries. What git cannot tell only makes them fewer."""
    if not knowledge.catalog.entries or not (foci := choose_linkable_foci(foci)):
        return []

    def read(index: LinkIndex) -> list[Link]:
        if call.is_cut_short and index.awaits_history:
            return []  # A later hook tells them.
        by_path = _score_foci(call, foci, index)
        named = {focus.path for focus in foci}
        links = join_links(rank_paths(by_path, knowledge.catalog), link_packages(knowledge, foci))
        return [link for link in links if get_source_file(link.entry) not in named]

    return attempt_quietly(lambda: use_link_index(call, knowledge, read), [])


def score_inherited(
    call: Call, heir: CheckoutKnowledge, source: CheckoutKnowledge, foci: Sequence[Focus]
) -> dict[str, SignalScores]:
    """By path, what ties the heir's files to a source's entries."""
    if not source.catalog.entries or not (foci := choose_linkable_foci(foci)):
        return {}

    def score(index: LinkIndex) -> dict[str, SignalScores]:
        scored = _score_foci(call, foci, index).items()
        return {path: drop_left_out(each, source.catalog, index.citers) for path, each in scored}

    found = attempt_quietly(lambda: use_link_index(call, heir, score, source), {})
    return {focus.path: found.get(focus.path, {}) for focus in foci}


def _score_foci(call: Call, foci: Sequence[Focus], index: LinkIndex) -> dict[str, SignalScores]:
    by_path = {}
    for n, focus in enumerate(foci):
        if focus.is_folder or focus.is_glob:
            by_path[focus.path] = _score_folder(focus, index)
        elif is_served(call, index.knowledge, focus.path):
            by_path[focus.path] = _score_file(focus.path, index, infers=n < MOST_INFERRED_FOR)
    return by_path


def _score_file(path: str, index: LinkIndex, *, infers: bool) -> SignalScores:
    """First the facts are gathered, and then the rows that each signal asks for on seeing them."""
    file, entries = FileFacts(path, _read_text(index.reader, path)), index.get_linkable()
    if not infers:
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


def _score_folder(focus: Focus, index: LinkIndex) -> SignalScores:
    reader, folder = index.reader, find_place(focus)
    files = focus.contents if focus.is_glob else paths.select_files_within(reader.tracked(), folder)
    cited: dict[str, Iterable[str]] = {}
    if len(files) <= MOST_READ:
        for file in filter(is_own_code, files):
            cited[file] = index.get_linkable().find_cited(_read_text(reader, file), file)
    else:
        cited = {file: index.citers[file].entries for file in files if file in index.citers}
    above = [f"{each}/" for each in paths.list_parent_folders(folder)]
    asking = (signal for signal in SIGNALS if signal.table and signal.score_folder)
    rows = {signal.kind: index.read_rows(signal, above, f"{folder}/") for signal in asking}
    return score_folder(FolderFacts(folder, cited, index.history([f"{folder}/"])), rows)


def is_served(call: Call, knowledge: CheckoutKnowledge, file: str) -> bool:
    """A file that is yet to be written has nothing to withhold."""
    exists = call.reader(knowledge.view).tree.stamp(file)
    with call.notes.apart():
        return not (exists and explain_not_served(call, knowledge, file))


def _read_text(reader: CheckoutReader, file: str) -> str:
    """It is empty for a file that is missing, binary or too large."""
    return decode_source(reader.tree.read(file).value_or(b""))


def list_named_documents(
    call: Call, knowledge: CheckoutKnowledge, foci: Sequence[Focus]
) -> list[DocumentMention]:
    """The documents that the files in focus name by their path."""
    reader, named = call.reader(knowledge.view), []
    for focus in choose_linkable_foci(foci)[:MOST_INFERRED_FOR]:
        file, is_file = focus.path, not (focus.is_folder or focus.is_glob)
        text = _read_text(reader, file) if is_file and is_own_code(file) else ""
        if any(each in text for each in DOCUMENT_SUFFIXES) and is_served(call, knowledge, file):
            from kontext.adapters.links.documents import list_current_documents
            from kontext.domain.links.documents import find_named_documents

            named += find_named_documents(file, text, list_current_documents(reader, knowledge))
    return named
