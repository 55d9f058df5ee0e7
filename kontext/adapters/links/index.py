"""Answering from the link index: the few rows that one file needs, and where files have moved."""

import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from kontext.adapters.cache.file import compute_signature, transaction
from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories
from kontext.adapters.links.commits import IndexedCommits
from kontext.adapters.links.tables import LinkTables
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.citations import LinkableEntries, find_cited_by_commit
from kontext.domain.links.renames import (
    MovedPatterns,
    Rename,
    find_idle_exclusions,
    find_idle_patterns,
    find_moved_patterns,
)
from kontext.domain.links.signals.history import make_link_commit
from kontext.domain.links.signals.protocol import CitingFile, LinkCommit, Rows, Signal
from kontext.domain.records.globs import FileIndex

if TYPE_CHECKING:
    from kontext.adapters.links.renumbering import Renumbering

_COMMITS_OF_A_FILE = 100  # A query needs no more than the newest.


class EntryOwner(NamedTuple):
    """The checkout whose entries are linked: the one that has the files, or a source of it."""

    reader: CheckoutReader
    knowledge: CheckoutKnowledge
    linkable: LinkableEntries


class LinkIndex:
    """One checkout's files and commits, linked to one owner's entries.

    It is valid within one `Cache.use`. What has not been indexed yet is simply absent.
    """

    def __init__(
        self,
        db: sqlite3.Connection,
        reader: CheckoutReader,
        knowledge: CheckoutKnowledge,
        owner: EntryOwner,
    ) -> None:
        self.reader, self.knowledge, self.owner = reader, knowledge, owner
        root, mode = knowledge.view.root, knowledge.view.mode.value
        self._source = owner.knowledge.view.root if owner.linkable.is_inherited else ""
        self.shared = LinkTables(db, root, mode)  # These parts are the same for every owner.
        self.tables = LinkTables(db, root, f"{mode}:{self._source}")
        # It says what each part was built from.
        self.built = self.shared.starting("built") | self.tables.starting("built")

    @cached_property
    def versions(self) -> str:
        """Changes whenever the entries do, or the ways in which they can be cited."""
        names = self.owner.linkable.citable.source
        return f"{self.knowledge.version} {self.owner.knowledge.version} {names}"

    @cached_property
    def history_key(self) -> str:
        return f"{self.knowledge.head} {directories.stamp_depth(self.knowledge.view.dirs)}"

    @cached_property
    def moment(self) -> str:
        """Changes whenever anything that the index is built from may have."""
        return f"{self.versions} {self.history_key} {self.reader.files_stamp()}"

    @cached_property
    def files_signature(self) -> str:
        return compute_signature(self.reader.tracked())

    @property
    def is_current(self) -> bool:
        return bool(self.built.get("all") == self.moment)

    @property
    def has_history(self) -> bool:
        return bool(self.built.get("commits") == self.history_key)

    @property
    def awaits_history(self) -> bool:
        """Until the commits are first indexed, nothing shows which numbers have changed hands."""
        is_kept = not self.reader.repository.cache.is_in_memory
        return (
            is_kept and "commits" not in self.built and bool(self.owner.linkable.citable.by_number)
        )

    @cached_property
    def names(self) -> str:
        """Changes whenever a citation could mean another entry."""
        version, names = self.built.get("names", ("", ""))
        if version == self.versions:
            return str(names)
        catalogs = self.knowledge.catalog, self.owner.knowledge.catalog
        entries = [[(entry.file, entry.id) for entry in each.entries] for each in catalogs]
        return compute_signature([entries, self.owner.linkable.citable.source])

    @property
    def commits(self) -> IndexedCommits:
        return IndexedCommits(
            self.shared,
            self._source,
            lambda: self.meanings,
            lambda id, text: find_cited_by_commit(self.get_linkable(id), self.knowledge, text),
        )

    @cached_property
    def meanings(self) -> str:
        """It is `names`, with more added if some of the entries' numbers have changed hands."""
        owner = self.owner.knowledge
        key = [owner.head, directories.stamp_depth(owner.view.dirs), self.names]
        key += [] if self._source else [self.built.get("commits")]
        if (kept := self.built.get("former", [None]))[0] != key:
            from kontext.adapters.links.renumbering import read_former_records

            try:
                former = read_former_records(self.owner, self.shared)
            except MachineError:  # Without a source's history, its numbers are read as they stand.
                return self.names
            kept = [key, compute_signature(former) if former else ""]
            with transaction(self.tables.db):
                self.tables.put("former", {"": former})
                self.tables.put("built", {"former": kept})
        return f"{self.names}{kept[1]}"

    @cached_property
    def renumbering(self) -> "Renumbering | None":
        if self.meanings == self.names:
            return None
        from kontext.adapters.links.renumbering import CitingCheckout, Renumbering

        citing = CitingCheckout(
            self.reader,
            self.knowledge.head,
            self.tables,
            self.former_paths,
            lambda path: [
                self.meanings.removeprefix(self.names),  # A new entry changes no old line.
                self.commits.count(path) if self.has_history else self.history_key,
            ],
        )
        return Renumbering(citing, self.owner, self.tables.one("former", ""))

    def get_linkable(self, commit: str = "") -> LinkableEntries:
        """The owner's entries as a commit's message cites them, or else as the files do."""
        if self.renumbering is None:
            return self.owner.linkable
        return self.renumbering.for_commit(commit) if commit else self.renumbering.for_files

    @cached_property
    def citers(self) -> Mapping[str, CitingFile]:
        """The files that cite entries, as last committed."""
        return {
            file: CitingFile(*row) for file, row in (self.tables.one("citers", "") or {}).items()
        }

    def folder_size(self, folder: str) -> int:
        return int(self.shared.one("sizes", folder) or 0)

    def count_entries(self, signal: Signal) -> int:
        """How many entries the signal's table was built from, which is 0 until it is built."""
        return int(self.built.get(f"entries {signal.kind}", 0))

    def read_rows(self, signal: Signal, keys: Iterable[str], prefix: str | None = None) -> Rows:
        """The rows of the signal's table that have one of these keys, or a key with this prefix."""
        rows = self.tables.get(part := f"table {signal.kind}", keys)
        return rows if prefix is None else rows | self.tables.starting(part, prefix)

    @property
    def has_subjects(self) -> bool:
        return bool(self.built.get("subjects") == self.owner.knowledge.version)

    def read_subjects(self, terms: Iterable[str]) -> tuple[Rows, int]:
        """These rows of the table of subjects, and how many entries it was built from."""
        return self.tables.get("table subjects", terms), int(self.built.get("entries subjects", 0))

    def history(self, paths: Sequence[str] | None) -> list[LinkCommit]:
        """The newest commits that touched any of the paths; for None, every commit."""
        found = (
            self.commits.every()
            if paths is None
            else self.commits.touching(paths, _COMMITS_OF_A_FILE)
        )
        # A commit here cannot change a source's entry, whatever its file is called.
        entries = () if self._source else self.knowledge.catalog.records
        return [make_link_commit(files, cites, entries) for files, cites in found]

    def former_paths(self, path: str) -> list[str]:
        is_new = self.knowledge.view.commit is None and not self.commits.count(path)
        staged = (
            [old for old, new in read_staged_renames(self.reader) if new == path] if is_new else []
        )
        return [*staged, *self.commits.former_paths(staged[0] if staged else path)]


def read_staged_renames(reader: CheckoutReader) -> Sequence[Rename]:
    repository = reader.repository

    def ask_git() -> Sequence[Rename]:
        from kontext.adapters.git import file_search

        try:
            return file_search.list_staged_renames(repository.git)
        except MachineError:  # A partial clone may lack the old contents.
            return []

    return repository.cache.remember(
        "renamed", [repository.head().commit, repository.index_stamp()], ask_git
    )


def recall_idle_patterns(
    reader: CheckoutReader, knowledge: CheckoutKnowledge, submodules: Sequence[str]
) -> Sequence[str]:
    """The patterns of entries that match no tracked file. They are cached for warm calls."""

    def find() -> list[str]:
        patterns = sorted(
            {pattern for entry in knowledge.catalog.active for pattern in entry.paths}
        )
        tracked = FileIndex(reader.tracked() if patterns else ())
        idle = find_idle_patterns(patterns, tracked, submodules)
        return idle + find_idle_exclusions(patterns, tracked)

    key = [knowledge.version, reader.files_stamp(), submodules]
    return reader.repository.cache.remember(f"{reader.view.mode.value}:idle", key, find)


def recall_moved_patterns(index: LinkIndex, idle: Sequence[str]) -> MovedPatterns:
    """Where the files of the `idle` patterns went, by committed and staged renames."""
    reader = index.reader

    def find() -> MovedPatterns:
        staged = () if reader.view.commit else read_staged_renames(reader)
        return find_moved_patterns(idle, [*index.commits.renames(), *staged], set(reader.tracked()))

    name, key = f"{reader.view.mode.value}:moved", [index.moment, index.has_history, idle]
    return reader.repository.cache.remember(name, key, find)
