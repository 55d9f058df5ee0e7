"""A sparse checkout's working tree, with the documents outside its cone read from git."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.adapters.files import Stamp, WorkingTree
from kontext.adapters.git.objects import get_content
from kontext.adapters.git.program import split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain import limits
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.knowledge.well_known_files import holds_knowledge
from kontext.domain.results import is_successful
from kontext.domain.routing import paths


class SparseTree(WorkingTree):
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
        outside = paths.names_within(self._files, folder)
        return list(dict.fromkeys([*super().names(folder), *outside]))

    def scan(self, folder: str, *, deep: bool = True) -> dict[str, Stamp]:
        inside = paths.files_within(self._files, folder)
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
