"""A commit's files, read through the same methods as a working tree's."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from returns.result import Failure, Result, Success

from kontext.adapters import files
from kontext.adapters.git.objects import GITLINK, SYMLINK, TreeItem, get_content
from kontext.adapters.git.repository import Repository
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.knowledge.file_gate import why_off_limits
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
        return paths.names_within(self.paths, folder)

    def scan(self, folder: str, *, deep: bool = True) -> dict[str, files.Stamp]:
        inside = paths.files_within(self.paths, folder)
        return {path: self._items[path] for path in inside if deep or paths.parent(path) == folder}

    def prefetch(self, wanted: Iterable[str]) -> None:
        """Get many files at once; where the git program reads them, that saves a process each."""
        ids = [item.id for path in wanted if (item := self.item(path)) and item.is_file]
        self._fetched = self.repository.objects.blobs(ids) if ids else {}

    def read(self, path: str) -> Result[bytes, FileError]:
        if cause := why_off_limits(path):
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
