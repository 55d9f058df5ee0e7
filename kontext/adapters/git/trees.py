"""Files read from git as if they were on disk: a commit's, and those a sparse checkout omits."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from returns.result import Failure, Result, Success

from kontext.adapters.disk import files
from kontext.adapters.disk.files import Stamp, WorkingTree
from kontext.adapters.errors import MachineError
from kontext.adapters.git.objects import GITLINK, SYMLINK, TreeItem, get_content
from kontext.adapters.git.program import split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain import limits
from kontext.domain.knowledge.file_gate import FileError, check_off_limits
from kontext.domain.knowledge.well_known_files import holds_knowledge
from kontext.domain.refusals import is_successful
from kontext.domain.routing import paths


class CommitTree:
    def __init__(self, repository: Repository, commit: str, slot: str) -> None:
        self.repository = repository
        self.commit = commit
        self._slot = slot
        self._fetched: dict[str, bytes | None] = {}

    @cached_property
    def _items(self) -> dict[str, str]:
        """`mode id` by path, sorted: one string each keeps a large tree quick to load."""

        def ask() -> dict[str, str]:
            listed = self.repository.objects.files(self.commit)
            return {path: f"{item.mode} {item.id}" for path, item in sorted(listed.items())}

        return self.repository.cache.remember(f"{self._slot}:tree", self.commit, ask)

    @cached_property
    def paths(self) -> Sequence[str]:
        return list(self._items)

    def item(self, path: str) -> TreeItem | None:
        mode, _, object_id = self._items.get(path, "").partition(" ")
        return TreeItem(int(mode), object_id) if mode else None

    def gitlink(self, path: str) -> str | None:
        item = self.item(path)
        return item.id if item and item.mode == GITLINK else None

    def link_target(self, path: str) -> str | None:
        item = self.item(path)
        if item is None or item.mode != SYMLINK:
            return None
        target = self.repository.objects.blobs([item.id]).get(item.id)
        return target.decode(errors="surrogateescape") if target else None

    def stamp(self, path: str) -> files.Stamp:
        return self._items.get(path, 0)

    def is_file(self, path: str) -> bool:
        item = self.item(path)
        return item is not None and item.is_file

    def names(self, folder: str) -> list[str]:
        return paths.list_folder(self.paths, folder)

    def scan(self, folder: str, *, deep: bool = True) -> dict[str, files.Stamp]:
        inside = paths.select_files_within(self.paths, folder)
        return {path: self._items[path] for path in inside if deep or paths.parent(path) == folder}

    def prefetch(self, wanted: Iterable[str]) -> None:
        """Get many files at once; where the git program reads them, that saves a process each."""
        ids = [item.id for path in wanted if (item := self.item(path)) and item.is_file]
        self._fetched = self.repository.objects.blobs(ids) if ids else {}

    def read(self, path: str) -> Result[bytes, FileError]:
        if cause := check_off_limits(path):
            return Failure(cause)
        if (item := self.item(path)) is None:
            return Failure(FileError.ABSENT)
        if not item.is_file:
            return Failure(FileError.IS_LINK if item.mode == SYMLINK else FileError.NOT_REGULAR)
        blobs = (
            self._fetched if item.id in self._fetched else self.repository.objects.blobs([item.id])
        )
        data = get_content(blobs, item.id)
        return Success(data) if isinstance(data, bytes) else Failure(data)


class SparseTree(WorkingTree):
    """A sparse checkout's working tree, with the documents outside its cone read from git."""

    def __init__(self, root: str, repository: Repository) -> None:
        super().__init__(root)
        self._repository = repository

    @cached_property
    def _outside(self) -> dict[str, str]:
        """Blob ids by path, sorted. Outside the cone, the index has what HEAD has."""
        repository = self._repository

        def ask() -> dict[str, str]:
            rows = split_paths(repository.git.run("ls-files", "-z", "-t", "--stage"))
            skipped = (row.partition("\t") for row in rows if row.startswith("S 100"))
            found = {file: about.split(" ")[2] for about, _, file in skipped}
            return {file: found[file] for file in sorted(filter(holds_knowledge, found))}

        with suppress(MachineError):  # the failure is reported when the call reads the index
            return repository.cache.remember("outside-cone", repository.index_stamp(), ask)
        return {}

    @cached_property
    def _files(self) -> Sequence[str]:
        return list(self._outside)

    def stamp(self, path: str) -> Stamp:
        return super().stamp(path) or self._outside.get(path, 0)

    def is_file(self, path: str) -> bool:
        return super().is_file(path) or (path in self._outside and not super().stamp(path))

    def names(self, folder: str) -> list[str]:
        outside = paths.list_folder(self._files, folder)
        return list(dict.fromkeys([*super().names(folder), *outside]))

    def scan(self, folder: str, *, deep: bool = True) -> dict[str, Stamp]:
        inside = paths.select_files_within(self._files, folder)
        outside: dict[str, Stamp] = {
            file: self._outside[file] for file in inside if deep or paths.parent(file) == folder
        }
        return outside | self._repository.working_tree.scan(folder, deep=deep)

    def read(self, path: str, limit: int = limits.DOCUMENT_BYTES) -> Result[bytes, FileError]:
        saved, blob = super().read(path, limit), self._outside.get(path)
        if is_successful(saved) or saved.failure() is not FileError.ABSENT or blob is None:
            return saved
        data = get_content(self._repository.objects.blobs([blob]), blob)
        return Success(data) if isinstance(data, bytes) else Failure(data)
