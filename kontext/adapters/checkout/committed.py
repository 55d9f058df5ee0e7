"""A working tree read as if its entries had no uncommitted changes. Its code is read from disk."""

from collections.abc import Callable, Mapping, Sequence

from returns.result import Failure, Result, Success

from kontext.adapters.checkout.reader import CheckoutReader
from kontext.adapters.checkout.store import Store, read_store
from kontext.adapters.disk.files import Stamp, WorkingTree
from kontext.adapters.git.objects import get_content
from kontext.adapters.git.repository import Repository
from kontext.domain import limits
from kontext.domain.knowledge.file_gate import FileError, check_off_limits
from kontext.domain.knowledge.layout import EntryFolder, guess_adr_folders
from kontext.domain.knowledge.well_known_files import WellKnownFiles
from kontext.domain.routing import paths


class RestoredTree(WorkingTree):
    """`blobs` holds the id to read in place of each file. A file with an empty id is absent."""

    def __init__(self, disk: WorkingTree, repository: Repository, blobs: Mapping[str, str]) -> None:
        super().__init__(disk.root)
        self._disk, self._repository, self._blobs = disk, repository, blobs
        self._files = sorted(file for file, blob in blobs.items() if blob)
        self._contents: Mapping[str, bytes | None] = {}

    def stamp(self, path: str) -> Stamp:
        return (self._blobs[path] or 0) if path in self._blobs else self._disk.stamp(path)

    def is_file(self, path: str) -> bool:
        return bool(self._blobs[path]) if path in self._blobs else self._disk.is_file(path)

    def names(self, folder: str) -> list[str]:
        names = {*self._disk.names(folder), *paths.list_folder(self._files, folder)}
        return sorted(name for name in names if self._blobs.get(paths.join(folder, name)) != "")

    def scan(self, folder: str, *, deep: bool = True) -> dict[str, Stamp]:
        found = self._disk.scan(folder, deep=deep)
        for file in paths.select_files_within(self._files, folder):
            if deep or paths.parent(file) == folder:
                found[file] = self._blobs[file]
        return {file: stamp for file, stamp in found.items() if self._blobs.get(file) != ""}

    def read(self, path: str, limit: int = limits.DOCUMENT_BYTES) -> Result[bytes, FileError]:
        if (blob := self._blobs.get(path)) is None:
            return self._disk.read(path, limit)
        if not blob or check_off_limits(path):
            return Failure(FileError.ABSENT)
        wanted = [self._blobs[file] for file in self._files]
        self._contents = self._contents or self._repository.objects.blobs(wanted)
        data = get_content(self._contents, blob)
        return Success(data) if isinstance(data, bytes) else Failure(data)


class RestoredReader(CheckoutReader):
    """Its store is cached beside the working tree's, so that neither displaces the other."""

    def __init__(self, plain: CheckoutReader, blobs: Mapping[str, str]) -> None:
        super().__init__(plain.repository, plain.view)
        assert isinstance(plain.tree, WorkingTree)
        self.tree = RestoredTree(plain.tree, plain.repository, blobs)
        self._restored = [file for file, blob in blobs.items() if blob]

    def well_known(self) -> WellKnownFiles:
        indexed = super().well_known()
        places = {folder.path for folder in indexed.adr_folders}
        lost = [f for f in guess_adr_folders(self._restored) if f.path not in places]
        return indexed._replace(adr_folders=(*indexed.adr_folders, *lost))

    def store(
        self,
        well_known: WellKnownFiles,
        submodules: Sequence[str],
        given: Sequence[EntryFolder],
        has_time: Callable[[], bool],
    ) -> Store:
        return read_store(
            self.tree, well_known, self._cache, "restored", submodules, given, has_time, self._slot
        )
