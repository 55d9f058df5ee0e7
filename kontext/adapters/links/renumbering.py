"""Asking git when a citation was written, and which record had its number then.

A warm hook loads this only where records have changed numbers.
"""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

from kontext.adapters.cache.file import detect_damage, transaction
from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.errors import MachineError
from kontext.adapters.links.tables import LinkTables
from kontext.domain import limits
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links import renumbering
from kontext.domain.links.citations import Citation, CitationTable, LinkableEntries, choose_nearest
from kontext.domain.links.renumbering import FormerRecords, Move
from kontext.domain.links.source_files import is_own_code
from kontext.domain.records.entry import Entry
from kontext.domain.records.names import get_record_folder, parse_record_number

_MOST_REWORDINGS = 5
_MOST_MENDED = 200  # So many files of a renumbering commit are searched.
_UNCOMMITTED = ""
_INDEXED_MOVES = """SELECT id, old, new FROM link_moves AS t
    CROSS JOIN link_members AS m ON m.scope = ? AND m.number = t.number
    CROSS JOIN link_commits AS c ON c.number = t.number ORDER BY position, old"""


_Owner = tuple[CheckoutReader, CheckoutKnowledge, LinkableEntries]


class CitingCheckout(NamedTuple):
    reader: CheckoutReader
    head: str | None
    tables: LinkTables
    list_former_paths: Callable[[str], list[str]]
    read_version: Callable[[str], object]  # It changes whenever a file's lines could mean another.


def read_former_records(owner: _Owner, shared: LinkTables) -> FormerRecords | None:
    """A checkout's indexed commits tell this. A source's are not indexed, so git is asked."""
    reader, knowledge, linkable = owner
    if not linkable.citable.by_number:
        return None
    if not linkable.is_inherited:
        with detect_damage():
            rows = shared.db.execute(_INDEXED_MOVES, (shared.scope,))
            moves = [Move(id, os.fsdecode(old), os.fsdecode(new)) for id, old, new in rows]
    else:
        from kontext.adapters.git import history

        git, head = reader.repository.git, knowledge.head
        ids = history.list_ordinary_ids(git, head, limits.LINKED_COMMITS) if head else []
        # Asking for the records' paths alone would make git twenty times slower in a large folder.
        commits = history.read_with_renames(git, ids)
        moves = [move for commit in commits for move in renumbering.list_moves(commit)]
    entries = {str(entry.file): entry for entry in knowledge.catalog.entries}
    moves = _trace_lost_records(reader, moves, entries)
    if all(move.old == move.new and move.old in entries for move in moves):
        return None
    # A record that was moved without `git mv` is still in the index.
    homes = set(map(get_record_folder, entries))
    unlisted = {move.old for move in moves}.difference(entries)
    missing = {f for f in unlisted if get_record_folder(f) in homes and not reader.tree.stamp(f)}
    return renumbering.find_former_records(moves, entries, set(reader.tracked()) - missing)


def _trace_lost_records(
    reader: CheckoutReader, moves: list[Move], entries: Mapping[str, Entry]
) -> list[Move]:
    """A record that came back, or went through another format, has kept its number."""
    if not (lost := renumbering.list_untitled_losses(moves, entries)):
        return moves
    from kontext.adapters.git.object_readers import read_texts

    names = {move: f"{move.commit}^:{move.old}" for move in lost}
    texts = read_texts(reader.repository.git, names.values())
    traced = {
        move: renumbering.trace_lost_record(
            move, texts.get(names[move], ""), {file: entries[file].title for file in files}
        )
        for move, files in lost.items()
    }
    return [traced.get(move, move) for move in moves]


class Renumbering:
    """Reads the citations of a checkout's files and commits as they were meant."""

    def __init__(self, citing: CitingCheckout, owner: _Owner, stored: Sequence[Any]) -> None:
        former = FormerRecords(*stored)
        reader, knowledge, plain = owner
        self._citing, self._former, self._repository = citing, former, citing.reader.repository
        self._owner, self._owners_head = reader.repository, knowledge.head or ""
        self._entries = {str(each.file): each for each in knowledge.catalog.entries}
        self._moves = [Move(*row) for row in former.moves]
        self._origins: dict[tuple[str, str], str] = {}
        stand_ins = list(map(renumbering.make_stand_in, former.heirs))
        every, table = [*self._entries.values(), *stand_ins], plain.citable
        table = CitationTable(every, table.source, table.stated)
        self.for_files = plain._replace(citable=table, settle=self._settle_file)

    def for_commit(self, commit: str) -> LinkableEntries:
        return self.for_files._replace(settle=partial(self._settle_message, commit))

    def _settle_message(self, commit: str, citations: list[Citation], *_: str) -> list[Citation]:
        def settle(citation: Citation) -> Iterable[str]:
            if not self._depends_on_time(citation):
                return self._list_heirs(citation)
            try:
                return self._find_meant(citation, commit, "")
            except MachineError:  # A partial clone may lack the old trees.
                return ()
            finally:
                self._release_objects()

        return [self._redirect(each, settle(each)) for each in citations]

    def _settle_file(self, citations: list[Citation], text: str, path: str) -> list[Citation]:
        """What a line meant is kept until a commit changes its file."""
        tables, unsure = self._citing.tables, list(filter(self._depends_on_time, citations))
        keys = {each: f"{_name_files(each)} {each.words.strip()}" for each in unsure}
        meant: dict[str, list[str]] = {}
        if unsure:
            version = self._citing.read_version(path)
            kept_version, kept = tables.one("meant", path) or (None, {})
            meant = kept if kept_version == version else {}
            if new := [each for each in unsure if keys[each] not in meant]:
                try:
                    for citation, commit in self._date_lines(new, text, path):
                        files = self._find_meant(citation, commit, path)
                        meant.setdefault(keys[citation], []).extend(files)
                except MachineError:  # A partial clone may lack the file's old contents.
                    with suppress(MachineError):  # What cannot be told is not given as cited.
                        meant = {keys[it]: self._find_always_meant(it, path) for it in new} | meant
                else:
                    with transaction(tables.db):
                        tables.put("meant", {path: [version, meant]})
                self._release_objects()
        return [
            self._redirect(it, meant.get(keys[it], ()) if it in keys else self._list_heirs(it))
            for it in citations
        ]

    def _release_objects(self) -> None:
        """Reading all over a history would otherwise hold most of its packs in memory."""
        self._owner.release_objects()
        self._repository.release_objects()

    def _depends_on_time(self, citation: Citation) -> bool:
        files, heirs = [entry.file for entry in citation.candidates], self._former.heirs
        is_unsure = bool(self._former.reused) or len(self._list_heirs(citation)) > 1
        return any(file in self._former.reused or (is_unsure and file in heirs) for file in files)

    def _list_heirs(self, citation: Citation) -> list[str]:
        files = (entry.file for entry in citation.candidates)
        return list(dict.fromkeys(self._former.heirs.get(file, file) for file in files))

    def _redirect(self, citation: Citation, files: Iterable[str]) -> Citation:
        known = (file for file in dict.fromkeys(files) if file in self._entries)
        return citation._replace(candidates=tuple(self._entries[file] for file in known))

    def _find_meant(self, citation: Citation, commit: str, path: str) -> list[str]:
        """Today's files of the records that a citation meant when this commit wrote it."""
        if commit == _UNCOMMITTED:
            return [entry.file for entry in citation.candidates if entry.file in self._entries]
        if not (then := self._find_owners_commit(commit)):
            return []
        there = self._owner.objects.items(then, (entry.file for entry in citation.candidates))
        holders = choose_nearest([e for e in citation.candidates if e.file in there], path)
        heirs = {str(entry.file): self._follow(entry, then) for entry in holders}
        if len(set(heirs.values())) < 2 or all(file == heir for file, heir in heirs.items()):
            return list(heirs.values())
        from kontext.adapters.git import history

        [written] = history.read_commits(self._repository.git, [commit], with_files=True)
        is_own = not self.for_files.is_inherited
        changed = written.files if is_own else ()
        mended = [f for f in heirs if is_own and path and self._was_passed_over(citation, path, f)]
        clues = citation.words, path, written.subject
        return [renumbering.choose_among_holders(heirs, changed, mended, *clues)]

    def _find_always_meant(self, citation: Citation, path: str) -> list[str]:
        """What a citation means today, if it would have meant the same when its file was added."""
        from kontext.adapters.git.history import find_adding_commit

        head, first_path = (
            self._citing.head or "",
            [path, *self._citing.list_former_paths(path)][-1],
        )
        added = find_adding_commit(self._repository.git, head, first_path)
        then, now = (self._find_meant(citation, commit, path) for commit in (added, head))
        return now if added and then == now else []

    def _was_passed_over(self, citation: Citation, path: str, record: str) -> bool:
        """Whether the commit that moved a record mended citations of it, and left this one."""
        from kontext.adapters.git import history
        from kontext.adapters.git.file_search import find_matching_lines

        git, pattern = self._repository.git, f"(^|[^0-9])0*{parse_record_number(record)}([^0-9]|$)"
        moves = [move.commit for move in self._moves if move.old == record and move.commit]
        for moved in history.read_commits(git, moves[:1], with_files=True):
            code = [path, *filter(is_own_code, moved.files[:_MOST_MENDED])]
            before, after = (
                find_matching_lines(git, at, pattern, code) for at in (f"{moved.id}^", moved.id)
            )
            cite = self.for_files._replace(settle=None).find_cited
            counts = [
                sum(record in cite(line, file) for file in it for line in it[file].split("\n"))
                for it in (before, after)
            ]
            return counts[1] < counts[0] and citation.words.strip() in after.get(path, "")
        return False

    def _follow(self, entry: Entry, commit: str) -> str:
        if not self._former.reused:
            return self._former.heirs.get(entry.file, entry.file)
        return renumbering.follow_record(
            entry.file, commit, self._moves, self._entries, self._find_origin
        )

    def _find_origin(self, revision: str, file: str) -> str:
        from kontext.adapters.git.history import find_adding_commit

        if (revision, file) not in self._origins:
            self._origins[revision, file] = find_adding_commit(self._owner.git, revision, file)
        return self._origins[revision, file]

    def _find_owners_commit(self, commit: str) -> str:
        """For a source, it is where the source's branch stood when the commit was written."""
        if not self.for_files.is_inherited:
            return commit
        from kontext.adapters.git import history

        [written] = history.read_commits(self._repository.git, [commit])
        return next((id for id, landed in self._owners_line if landed <= written.written), "")

    @cached_property
    def _owners_line(self) -> list[tuple[str, int]]:
        from kontext.adapters.git.history import list_first_parents

        return list_first_parents(self._owner.git, self._owners_head, limits.LINKED_COMMITS)

    def _date_lines(
        self, citations: Sequence[Citation], text: str, path: str
    ) -> Iterable[tuple[Citation, str]]:
        """The commit that wrote each, past those that only moved, wrapped or reworded its line."""
        from kontext.adapters.git.history import find_line_origins

        head, lines = self._citing.head or "", text.split("\n")
        names = (path, *self._citing.list_former_paths(path)) if head else ()
        name, committed = next(((n, t) for n in names if (t := self._read(head, n))), (path, []))
        pending: list[tuple[str, str, dict[int, list[Citation]]]] = [(head, name, {})]
        for each in citations:
            same = [n for n, line in enumerate(committed) if line.strip() == each.words.strip()]
            same = same or _look_back(each, each.line - 1, lines, committed)
            for line in same:
                pending[0][2].setdefault(line, []).append(each)
            if not same:
                yield each, _UNCOMMITTED
        for rewordings in reversed(range(_MOST_REWORDINGS)):
            older: dict[tuple[str, str], dict[int, list[Citation]]] = {}
            for revision, file, asked in pending:
                for line, it in find_line_origins(self._repository.git, revision, file, asked):
                    after = self._read(it.commit, it.file) if it.parent and rewordings else []
                    before = self._read(it.parent, it.parents_file) if after else []
                    for each in asked[line]:
                        if not (earlier := _look_back(each, it.line, after, before)):
                            yield each, it.commit
                            continue
                        place = older.setdefault((it.parent, it.parents_file), {})
                        place.setdefault(earlier[0], []).append(each)
            pending = [(*place, asked) for place, asked in older.items()]

    def _read(self, commit: str, file: str) -> list[str]:
        objects = self._repository.objects
        blobs = objects.blobs(item.id for item in objects.items(commit, [file]).values())
        return [line for data in blobs.values() for line in os.fsdecode(data or b"").split("\n")]


def _look_back(citation: Citation, line: int, after: list[str], before: list[str]) -> list[int]:
    number = parse_record_number(citation.candidates[-1].file) or 0
    found = renumbering.find_earlier_line(line, after, before, number)
    return [] if found is None else [found]


def _name_files(citation: Citation) -> str:
    return " ".join(entry.file for entry in citation.candidates)
