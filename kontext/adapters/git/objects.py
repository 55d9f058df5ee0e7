"""Refs, trees and blobs: the questions, and the git program's answers to them."""

import io
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from kontext.adapters.git.program import Git, split_paths
from kontext.domain import limits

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

    def branches(self) -> dict[str, str]:
        """Local and remote branches by full name; a remote's HEAD holds its target's name."""

    def items(self, commit: str, paths: Iterable[str]) -> dict[str, TreeItem]:
        """Those of the paths that the commit has."""

    def files(self, commit: str, *folders: str) -> dict[str, TreeItem]:
        """Everything but folders beneath some folders, or else in the whole tree."""

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        """Contents by id. None stands for one past the size limit; a missing one is left out."""

    def close(self) -> None: ...


class ProgramObjects:
    def __init__(self, git: Git) -> None:
        self._git = git

    def commit(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        found = self._git.run(*asked, ok=(0, 1, 128)).decode().strip()
        return found if found.isalnum() else None

    def branches(self) -> dict[str, str]:
        listed = "--format=%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)"
        lines = os.fsdecode(self._git.run("for-each-ref", listed, "refs/heads", "refs/remotes"))
        return {line.split(" ")[0]: line.split(" ")[1] for line in lines.split("\n") if line}

    def items(self, commit: str, paths: Iterable[str]) -> dict[str, TreeItem]:
        wanted = set(paths)
        listed = self._list("-t", commit, "--", *wanted) if wanted else {}
        return {path: item for path, item in listed.items() if path in wanted}

    def files(self, commit: str, *folders: str) -> dict[str, TreeItem]:
        beneath = [f"{folder}/" for folder in folders] if all(folders) else []
        return self._list("-r", commit, "--", *beneath)

    def _list(self, *arguments: str) -> dict[str, TreeItem]:
        found = {}
        for row in split_paths(self._git.run("ls-tree", "-z", "--full-tree", *arguments)):
            details, _, path = row.partition("\t")
            mode, _, object_id = details.split(" ")
            found[path] = TreeItem(int(mode, 8), object_id)
        return found

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        rows = map(bytes.split, _cat_file(self._git, "--batch-check", ids).splitlines())
        sizes = {row[0].decode(): int(row[2]) for row in rows if len(row) == 3}
        small = [object_id for object_id, size in sizes.items() if size <= limits.DOCUMENT_BYTES]
        return dict.fromkeys(sizes.keys() - small) | read_objects(self._git, small)

    def close(self) -> None:
        """Nothing is held between commands."""


def read_objects(git: Git, names: Sequence[str], **environment: str) -> dict[str, bytes]:
    """Contents by id or ref. A missing or damaged object is left out."""
    output, found = io.BytesIO(_cat_file(git, "--batch", names, **environment)), {}
    for name in names:
        if (size := output.readline().rpartition(b" ")[2].strip()).isdigit():
            content = output.read(int(size))
            if output.read(1):  # the closing newline: git stops part way at a damaged object
                found[name] = content
    return found


def _cat_file(git: Git, mode: str, names: Iterable[str], **environment: str) -> bytes:
    asked = "".join(f"{name}\n" for name in names).encode()
    # Older git dies at an object that a partial clone lacks, having answered the earlier ones.
    return git.run("cat-file", mode, stdin=asked, ok=(0, 128), extra=environment) if asked else b""
