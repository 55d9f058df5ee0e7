"""A change under review: its files, their added lines, and the entries before and after it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.membership import is_record
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import Entry
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.routing.paths import basename, join
from kontext.domain.text import split_lines

FileStatus = Literal["added", "modified", "renamed", "deleted"]
FileContent = Literal["text", "binary", "link", "gitlink"]


class AddedLines(NamedTuple):
    """Adjacent added lines, each ending in a newline."""

    first_line: int
    text: str


class ChangedFile(NamedTuple):
    path: str
    status: FileStatus
    old_path: str  # differs only after a rename
    content: FileContent = "text"
    added: Sequence[AddedLines] = ()
    old_id: str | None = None  # a blob, or a gitlink's commit; None if git did not have to look
    new_id: str | None = None
    whole: str | None = None  # of a renamed file, if a rule needs that
    is_in_submodule: bool = False

    @property
    def added_text(self) -> str:
        return "".join(run.text for run in self.added)

    def added_lines(self) -> Iterator[tuple[int, str]]:
        for run in self.added:
            yield from enumerate(split_lines(run.text), run.first_line)

    def as_new(self) -> "ChangedFile":
        """Treat a renamed file as added, for a rule that did not govern its former name."""
        return self._replace(status="added", added=[AddedLines(1, self.whole or "")])

    def seen_from(self, submodule: str) -> "ChangedFile":
        """The same file, as the superproject spells it."""
        path, old_path = join(submodule, self.path), join(submodule, self.old_path)
        return self._replace(path=path, old_path=old_path, is_in_submodule=True)


class InheritedSides(NamedTuple):
    """One source, as its heir sees it. It has no entries on a side that does not inherit it."""

    before: CheckoutKnowledge
    after: CheckoutKnowledge
    path: str  # from the heir


class CheckoutChange(NamedTuple):
    """One checkout's part of a change."""

    before: CheckoutKnowledge
    after: CheckoutKnowledge
    base: str | None  # None before the first commit
    files: Sequence[ChangedFile]  # with those of its submodules
    path: str = ""  # of the checkout, from the one that is reviewed
    earlier: Sequence[str] = ()  # files that the branch changed before the base
    target: Catalog | None = None  # of the branch that the change left, if that has moved on
    inherited: Sequence[InheritedSides] = ()

    @property
    def paths(self) -> set[str]:
        """Renamed files are there under both names."""
        return {path for file in self.files for path in (file.path, file.old_path)}


def diff_added_lines(old: str, new: str) -> list[AddedLines]:
    """Find the added lines of texts that git does not compare: UTF-16, or files marked `-diff`."""
    from difflib import SequenceMatcher

    lines = split_lines(new)
    return [
        AddedLines(start + 1, "".join(f"{line}\n" for line in lines[start:end]))
        for step, _, _, start, end in SequenceMatcher(None, split_lines(old), lines).get_opcodes()
        if step in ("insert", "replace")
    ]


def select_merge_changes(
    files: Sequence[ChangedFile], theirs: Sequence[ChangedFile]
) -> list[ChangedFile]:
    """During a merge: what differs from the other parent too, and so is the merge's own work."""
    others = {file.path: file for file in theirs}

    def narrowed(file: ChangedFile, other: ChangedFile) -> ChangedFile:
        numbers = {number for number, _ in other.added_lines()}
        added = [AddedLines(n, f"{line}\n") for n, line in file.added_lines() if n in numbers]
        is_theirs = file.status in ("added", "renamed") and other.status == "modified"
        file = file._replace(status="modified", old_path=file.path) if is_theirs else file
        return file._replace(added=added)

    return [narrowed(file, others[file.path]) for file in files if file.path in others]


class StagedCommit(NamedTuple):
    files: Collection[str]  # all that the commit changes
    catalog: Catalog  # as the commit would leave it
    contents: Mapping[str, bytes]  # of the entries and settings that it adds or changes
    removed: list[str]


def select_entry_files(
    knowledge: CheckoutKnowledge, files: Iterable[str]
) -> dict[str, EntryFolder]:
    """Those of the files that lie in a folder of entries, each with that folder."""
    folders = [
        folder
        for folder in knowledge.entry_folders
        if not folder.is_guess or any(map(folder.holds, knowledge.catalog.records))
    ]
    wanted = (file for file in files if not layout.is_excluded(knowledge.settings, file))
    return {file: folder for file in wanted if (folder := layout.find_entry_folder(file, folders))}


def read_staged_commit(
    knowledge: CheckoutKnowledge,
    files: Collection[str],
    removed: list[str],
    read: Mapping[str, bytes | FileError],
) -> StagedCommit:
    """Build the catalog that the commit would leave. `read` has its entries and settings."""
    folders = select_entry_files(knowledge, files)
    if not folders and not read:
        return StagedCommit(files, knowledge.catalog, {}, removed)
    from kontext.domain.knowledge.record_reader import make_unreadable_record, read_record

    records = {f: record for f, record in knowledge.catalog.records.items() if f not in folders}
    contents = {file: data if isinstance(data, bytes) else b"" for file, data in read.items()}
    for file, data in read.items():
        if folder := folders.get(file):
            record = (
                read_record(file, data, folder)
                if isinstance(data, bytes)
                else make_unreadable_record(file, data)
            )
            if is_record(record, folder):
                records[file] = record
            else:
                del contents[file]
    return StagedCommit(files, Catalog(records.values()), contents, removed)


class EntryVersions(NamedTuple):
    was: Entry | None
    now: Entry | None


def pair_versions(old: Catalog, new: Catalog, files: Iterable[ChangedFile]) -> list[EntryVersions]:
    """Pair the entries whose file or status differs, matching them by file or else by id."""
    if old is new:
        return []
    renamed = {file.old_path: file.path for file in files}
    arrived = {e.id: e for e in new.entries if e.file not in old.records}
    unpaired: dict[str, Entry] = {entry.file: entry for entry in new.entries}
    found = []
    for was in old.entries:
        namesake = arrived.get(was.id)
        files_now = (was.file, namesake.file if namesake else "", renamed.get(was.file, ""))
        now = next((unpaired.pop(file) for file in files_now if file in unpaired), None)
        if now is None or not _is_same(old, was, new, now):
            found.append(EntryVersions(was, now))
    return [*found, *(EntryVersions(None, entry) for entry in unpaired.values())]


def needs_whole_store(now: CheckoutKnowledge, files: Sequence[ChangedFile]) -> bool:
    """Whether the base's store must be read whole, and cannot be patched from today's."""
    settings = set(map(basename, (*layout.SETTINGS_FILES, *layout.ADR_POINTERS, *layout.SIDECARS)))
    names = {basename(path) for file in files for path in (file.path, file.old_path)}
    gone = (file.old_path.lower() for file in files if file.status in ("deleted", "renamed"))
    edited = select_entry_files(now, (file.path for file in files if file.status == "modified"))
    return (
        not settings.isdisjoint(names)
        or any(path.endswith(RECORD_SUFFIXES) for path in gone)
        or any(folder.sources_of(file) != [file] for file, folder in edited.items())
    )


def has_same_text(old: Catalog, was: Entry, new: Catalog, now: Entry) -> bool:
    """Whether two versions have the same text, ignoring line ends."""
    return not set(old.records[was.file].blobs).isdisjoint(new.records[now.file].blobs)


def _is_same(old: Catalog, was: Entry, new: Catalog, now: Entry) -> bool:
    is_in_place = was.file == now.file and old.status(was) == new.status(now)
    return is_in_place and (was is now or has_same_text(old, was, new, now))
