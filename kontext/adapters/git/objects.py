"""The items of git trees, and the contents of blobs, as every reader returns them."""

from collections.abc import Mapping
from typing import NamedTuple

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


def get_content(blobs: Mapping[str, bytes | None], name: str) -> bytes | FileError:
    """One of the blobs that were read, or why it is not among them."""
    data = blobs.get(name, FileError.NOT_FETCHED)
    return FileError.TOO_LARGE if data is None else data
