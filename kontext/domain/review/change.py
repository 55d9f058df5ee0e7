"""A change under review: its files, their added lines, and the entries before and after it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Literal, NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.membership import select_records
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View
from kontext.domain.records.entry import Entry
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.records.names import get_source_file, split_section
from kontext.domain.refusals import Refusal
from kontext.domain.routing.paths import basename, join
from kontext.domain.text import decode, split_lines

FileStatus = Literal["added", "modified", "renamed", "deleted"]
FileContent = Literal["text", "binary", "link", "gitlink"]


class AddedLines(NamedTuple):
    """Adjacent added lines, each ending in a newline."""

    first_line: int
    text: str


class FileOrigin(NamedTuple):
    """Where the two versions of a changed file are, which may be in a submodule."""

    view: View
    base: str | None
    path: str
    old_path: str
    is_on_disk: bool  # the new version, that is; otherwise git has it


class ChangedFile(NamedTuple):
    path: str
    status: FileStatus
    old_path: str  # differs only after a rename
    content: FileContent = "text"
    added: Sequence[AddedLines] = ()
    old_id: str | None = None  # a blob, or a gitlink's commit; None if git did not have to look
    new_id: str | None = None
    removed: bytes = b""  # its lines, which are decoded only if a rule is broken
    whole: str | None = None  # the new text, if a rule needs that
    unread: Refusal | None = None  # why its lines, or a submodule's files, are not known
    origin: FileOrigin | None = None  # if it lies in a submodule
    only_replaces: bool = False  # no line is put between two old ones that were neighbours

    @property
    def is_in_submodule(self) -> bool:
        return self.origin is not None

    @property
    def added_text(self) -> str:
        return "".join(run.text for run in self.added)

    def added_lines(self) -> Iterator[tuple[int, str]]:
        for run in self.added:
            yield from enumerate(split_lines(run.text), run.first_line)

    def as_new(self) -> "ChangedFile":
        """Treat a renamed file as added, for a rule that did not govern its former name."""
        return self._replace(status="added", added=[AddedLines(1, self.whole or "")])

    def seen_from(self, submodule: str, origin: FileOrigin) -> "ChangedFile":
        """The same file, as the superproject spells it."""
        path, old_path = join(submodule, self.path), join(submodule, self.old_path)
        return self._replace(path=path, old_path=old_path, origin=origin)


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
    inherited_by_target: Sequence[InheritedSides] = ()  # before and after that branch moved on
    superprojects: Sequence["CheckoutChange"] = ()  # with no files, for the sake of their rules
    gaps: Mapping[str, Refusal] = MappingProxyType({})  # why rules may be missing, by place
    is_staged: bool = False

    @property
    def paths(self) -> set[str]:
        """Renamed files are there under both names."""
        return {path for file in self.files for path in (file.path, file.old_path)}

    def get_origin(self, file: ChangedFile) -> FileOrigin:
        view = self.after.view
        is_on_disk = view.commit is None and not self.is_staged
        return file.origin or FileOrigin(view, self.base, file.path, file.old_path, is_on_disk)

    def replace_files(self, files: Iterable[ChangedFile]) -> "CheckoutChange":
        new = {file.path: file for file in files}
        return self._replace(files=[new.get(file.path, file) for file in self.files])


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
        if not folder.is_guess or folder.form or any(map(folder.holds, knowledge.catalog.records))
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
    from kontext.domain.knowledge.forms import read_records
    from kontext.domain.knowledge.record_reader import make_unreadable_record, redact_records
    from kontext.domain.records.logs import read_section

    by_folder: dict[EntryFolder, list[Record]] = {folder: [] for folder in knowledge.entry_folders}
    loose: list[Record] = []  # such as a folder that cannot be entered
    for file, record in knowledge.catalog.records.items():
        if get_source_file(file) not in folders:
            holder = layout.find_entry_folder(file, knowledge.entry_folders)
            (by_folder[holder] if holder else loose).append(record)
    for file, data in read.items():
        if folder := folders.get(file):
            by_folder[folder] += (
                redact_records(read_records(file, data, folder), knowledge.settings.allowed_secrets)
                if isinstance(data, bytes)
                else [make_unreadable_record(file, data)]
            )
    # Whether a file is a record depends on its neighbours, so they are all judged together.
    catalog = Catalog([*select_records(by_folder), *loose])
    contents = {
        file: data if isinstance(data, bytes) else b""
        for file, data in read.items()
        if file in catalog.records or file not in folders
    }
    for file in catalog.records:
        log, section = split_section(file)
        if section and isinstance(whole := read.get(log), bytes):
            contents[file] = read_section(decode(whole) or "", section).encode(errors="replace")
    return StagedCommit(files, catalog, contents, removed)


class EntryVersions(NamedTuple):
    was: Entry | None
    now: Entry | None


def has_made_breach(kind: str, line: str, versions: Sequence[ChangedFile]) -> bool:
    """Whether one of these changes to a file made its breach of that kind of rule."""
    if kind != "forbid":
        is_new = any(file.status in ("added", "renamed") for file in versions)
        return is_new if kind == "require" else bool(versions)
    # A patch does not show the line if git takes the file for binary, or only its waiver went.
    return any(
        file.status == "renamed"
        or file.content == "binary"
        or b"kontext:" in file.removed
        or any(added.strip() == line.strip() for _, added in file.added_lines())
        for file in versions
    )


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
    added = [file.path for file in files if file.status in ("added", "renamed")]
    read = {folder.path for folder in now.entry_folders}
    return (
        not settings.isdisjoint(names)
        or any(folder.path not in read for folder in layout.guess_adr_folders(added))
        or any(path.endswith(RECORD_SUFFIXES) for path in gone)
        or any(folder.sources_of(file) != [file] for file, folder in edited.items())
    )


def changes_sources(files: Sequence[ChangedFile], *, has_sources: bool) -> bool:
    """Whether the two sides of these changes may inherit from other submodules, or other pins."""
    return any(
        ".gitmodules" in (file.path, file.old_path) or (has_sources and file.content == "gitlink")
        for file in files
    )


def has_same_text(old: Catalog, was: Entry, new: Catalog, now: Entry) -> bool:
    """Whether two versions have the same text, ignoring line ends."""
    return not set(old.records[was.file].blobs).isdisjoint(new.records[now.file].blobs)


def _is_same(old: Catalog, was: Entry, new: Catalog, now: Entry) -> bool:
    is_in_place = was.file == now.file and old.status(was) == new.status(now)
    return is_in_place and (was is now or has_same_text(old, was, new, now))
