"""Refs, trees and blobs: what can be asked about them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Protocol

from kontext.domain.knowledge.file_gate import FileError

GITLINK = 0o160000
SYMLINK = 0o120000
FOLDER = 0o040000


class TreeItem(NamedTuple):
    """One name in a tree."""

    mode: int
    id: str

    @property
    def is_file(self) -> bool:
        return self.mode not in (GITLINK, SYMLINK, FOLDER)


class Objects(Protocol):
    def commit(self, revision: str) -> str | None:
        """The commit that a revision names."""

    def list_branches(self) -> dict[str, str]:
        """Local and remote branches by full name; a remote's HEAD holds its target's name."""

    def items(self, commit: str, paths: Iterable[str]) -> dict[str, TreeItem]:
        """Those of the paths that the commit has."""

    def files(self, commit: str, *folders: str) -> dict[str, TreeItem]:
        """Everything but folders beneath some folders, or else in the whole tree."""

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        """Contents by id. None stands for one past the size limit; a missing one is left out."""


def get_content(blobs: Mapping[str, bytes | None], name: str) -> bytes | FileError:
    """One of the blobs that were read, or why it is not among them."""
    data = blobs.get(name, FileError.NOT_FETCHED)
    return FileError.TOO_LARGE if data is None else data
