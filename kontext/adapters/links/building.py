"""Bringing the link index up to date, in short steps that a later call can go on from."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import closing

from kontext.adapters.cache.file import compute_signature, transaction
from kontext.adapters.cache.stemmer import stem_words
from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.errors import MachineError
from kontext.adapters.git import file_search, history
from kontext.adapters.links.index import LinkIndex
from kontext.domain import limits
from kontext.domain.links.signals.protocol import Table
from kontext.domain.links.signals.registry import SIGNALS
from kontext.domain.links.source_files import is_own_code
from kontext.domain.records.entry import Entry
from kontext.domain.routing.paths import dirname
from kontext.domain.search import subjects

_ENTRIES, _COMMITS, _FILES = 20, 250, 400  # One step reads this many.
_STEP_SECONDS = 0.2
_SECONDS_PER_FILE = 0.00003  # It estimates the steps that go over every tracked file at once.
_SUBJECTS = Table(
    covers=lambda _: True,
    read_entry=subjects.read_entry_terms,
    build=subjects.build_subject_rows,
    ask=lambda _file, _stem: {},  # Only a prompt asks for its rows.
    seconds_per_entry=0.0008,
)
_Steps = Generator[tuple[float, int, int], None, None]
"""Before each step: the seconds that it may take, the work done, and the work in all."""


def build_link_index(
    index: LinkIndex,
    has_time_for: Callable[[float], bool],
    progress: Callable[[str, int, int], None],
    *,
    with_tables: bool = True,
) -> None:
    """A part for which there is no time, or that git cannot give, stays as it was."""
    moment = index.moment
    built = [_take_steps(part, has_time_for, progress) for part in _list_parts(index, with_tables)]
    if with_tables and all(built):
        with transaction(index.tables.db):
            _mark_built(index, {"all": moment, "names": [index.versions, index.names]})


def build_subject_table(
    index: LinkIndex,
    has_time_for: Callable[[float], bool],
    progress: Callable[[str, int, int], None],
) -> None:
    """Build the one part that a prompt needs."""
    _take_steps(_index_subjects(index), has_time_for, progress)


def build_history(
    index: LinkIndex,
    has_time_for: Callable[[float], bool],
    progress: Callable[[str, int, int], None],
) -> None:
    """Build the one part that tells which numbers have changed hands."""
    _take_steps(_index_commits(index), has_time_for, progress)


def _take_steps(
    part: _Steps, has_time_for: Callable[[float], bool], progress: Callable[[str, int, int], None]
) -> bool:
    """Whether the part was finished."""
    try:
        with closing(part) as steps:
            for seconds, done, total in steps:
                if not has_time_for(seconds):
                    return False
                progress("Linking entries to code", done, total)
    except MachineError:
        return False
    return True


def _list_parts(index: LinkIndex, with_tables: bool) -> Iterator[_Steps]:
    """The parts that direct signals need come first, since a hook may have time for only some."""
    tables = [(signal, signal.table) for signal in SIGNALS if signal.table and with_tables]
    yield _index_commits(index)
    yield from (_build_table(index, s.kind, table) for s, table in tables if s.is_direct)
    yield _index_folder_sizes(index)
    yield _index_citing_files(index)
    yield from (_build_table(index, s.kind, table) for s, table in tables if not s.is_direct)
    yield from [_index_messages(index)] if with_tables else []
    yield from [_index_subjects(index)] if with_tables and index.owner.linkable.is_inherited else []


def _mark_built(index: LinkIndex, parts: Mapping[str, object], *, shared: bool = False) -> None:
    (index.shared if shared else index.tables).put("built", parts)
    index.built.update(parts)


def _index_commits(index: LinkIndex) -> _Steps:
    git, head = index.reader.repository.git, index.knowledge.head
    if index.built.get("commits") == (key := index.history_key):
        return
    yield _STEP_SECONDS, 0, 1
    ids = history.list_ordinary_ids(git, head, limits.LINKED_COMMITS) if head else []
    known = index.commits.numbers()
    new = [id for id in ids if id not in known]
    for done in range(0, len(new), _COMMITS):
        yield _STEP_SECONDS, done, len(new)
        index.commits.add(history.read_with_renames(git, new[done : done + _COMMITS]))
    with transaction(index.tables.db):
        known = index.commits.numbers()
        index.commits.set_members([known[id] for id in ids if id in known])
        _mark_built(index, {"commits": key}, shared=True)


def _index_messages(index: LinkIndex) -> _Steps:
    """A query reads the messages that it lacks, so this only saves later queries the time."""
    unread = index.commits.list_unread()
    for done in range(0, len(unread), _COMMITS):
        yield _STEP_SECONDS, done, len(unread)
        index.commits.read(unread[done : done + _COMMITS])


def _index_subjects(index: LinkIndex) -> _Steps:
    if not index.has_subjects:
        yield from _build_table(index, "subjects", _SUBJECTS)
        with transaction(index.tables.db):
            _mark_built(index, {"subjects": index.owner.knowledge.version})


def _index_citing_files(index: LinkIndex) -> _Steps:
    """Only the files that changed since the last searched commit are searched for citations."""
    git, head, tables = index.reader.repository.git, index.knowledge.head, index.tables
    key = [head, meanings := index.meanings, index.built.get("commits")]
    if head is None or index.built.get("citers") == key:
        return
    yield _STEP_SECONDS, 0, 1
    cited: dict[str, list[str]]
    commit, names, pending, cited = tables.one("citers", "search") or ("", None, [], {})
    changed = file_search.list_files_changed(git, commit, head) if names == meanings else None
    if changed is None:
        changed, pending, cited = list(index.reader.repository.objects.files(head)), [], {}
    pending = sorted({*pending, *filter(is_own_code, changed)})
    linkable, done = index.get_linkable(), 0
    pattern = linkable.citable.make_grep_pattern()
    try:
        while files := pending[done : done + _FILES]:
            yield _STEP_SECONDS, done, len(pending)
            lines = file_search.find_matching_lines(git, head, pattern, files)
            for file in files:
                if file in lines and index.renumbering:  # Dating its lines takes a blame.
                    yield _STEP_SECONDS, done, len(pending)
                cited.pop(file, None)
                if file in lines and (entries := linkable.find_cited(lines[file], file)):
                    cited[file] = list(entries)
                done += 1
    finally:  # This runs when time is out too, so that the next call goes on from here.
        with transaction(tables.db):
            tables.put("citers", {"search": [head, meanings, pending[done:], cited]})
    with transaction(tables.db):
        counted = {file: [entries, index.commits.count(file)] for file, entries in cited.items()}
        tables.put("citers", {"": counted})
        _mark_built(index, {"citers": key})


def _index_folder_sizes(index: LinkIndex) -> _Steps:
    if index.built.get("sizes") == index.files_signature:
        return
    files = index.reader.tracked()
    yield len(files) * _SECONDS_PER_FILE, 0, 1
    with transaction(index.tables.db):
        index.shared.replace("sizes", Counter(map(dirname, files)))
        _mark_built(index, {"sizes": index.files_signature}, shared=True)


def _build_table(index: LinkIndex, kind: str, table: Table) -> _Steps:
    """Build a signal's table anew, from what is kept of each entry that it covers."""
    catalog, tables = index.owner.knowledge.catalog, index.tables
    entries = {
        f"{catalog.records[entry.file].blobs[0]} {entry.id} {entry.file}": entry
        for entry in filter(table.covers, catalog.active)
    }
    key = [compute_signature(list(entries)), index.files_signature if table.uses_files else None]
    if index.built.get(f"table {kind}") == key:
        return
    yield from _read_entries(index, f"entries {kind}", table, entries)
    files = index.reader.tracked() if table.uses_files else ()
    yield len(entries) * table.seconds_per_entry + len(files) * _SECONDS_PER_FILE, 0, 1
    kept = tables.get(f"entries {kind}", entries)
    rows = table.build({entries[version].file: each for version, each in kept.items()}, files)
    with transaction(tables.db):
        tables.replace(f"table {kind}", rows)
        _mark_built(index, {f"table {kind}": key, f"entries {kind}": len(entries)})


def _read_entries(
    index: LinkIndex, part: str, table: Table, entries: Mapping[str, Entry]
) -> _Steps:
    """Keep what the table needs of these versions of the entries, and forget other versions."""
    from kontext.domain.records.markdown_blocks import strip_front_matter

    tables, reader = index.tables, index.owner.reader
    known = tables.keys(part)
    new = [(version, entry) for version, entry in entries.items() if version not in known]
    for done in range(0, len(new), _ENTRIES):
        yield _STEP_SECONDS, done, len(new)
        batch = new[done : done + _ENTRIES]
        if not isinstance(reader.tree, WorkingTree):
            reader.tree.prefetch([entry.file for _, entry in batch])
        read = {
            version: table.read_entry(
                entry, strip_front_matter(reader.text(entry.file)), stem_words
            )
            for version, entry in batch
        }
        with transaction(tables.db):
            tables.put(part, read)
    if old := known - entries.keys():
        with transaction(tables.db):
            tables.delete(part, old)
