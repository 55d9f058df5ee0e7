"""Refs, trees and blobs: the questions, and the git program's answers to them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from kontext.adapters.git.program import Git, split_paths
from kontext.domain import limits

GITLINK = 0o160000
SYMLINK = 0o120000
FOLDER = 0o040000


class Item(NamedTuple):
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

    def items(self, commit: str, paths: Iterable[str]) -> dict[str, Item]:
        """Those of the paths that the commit has."""

    def files(self, commit: str, folder: str = "") -> dict[str, Item]:
        """Everything but folders beneath a folder."""

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        """Contents by id. None stands for one past the size limit; a missing one is left out."""

    def close(self) -> None: ...


def open_objects(git: Git) -> Objects:
    """pygit2 where it can go, and the program for SHA-256 and reftable repositories."""
    from kontext.adapters.git.libgit2 import open_library

    return open_library(git.dirs.git_dir) or ProgramObjects(git)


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

    def items(self, commit: str, paths: Iterable[str]) -> dict[str, Item]:
        wanted = set(paths)
        listed = self._list("-t", commit, "--", *wanted) if wanted else {}
        return {path: item for path, item in listed.items() if path in wanted}

    def files(self, commit: str, folder: str = "") -> dict[str, Item]:
        return self._list("-r", commit, "--", *([f"{folder}/"] if folder else []))

    def _list(self, *arguments: str) -> dict[str, Item]:
        found = {}
        for row in split_paths(self._git.run("ls-tree", "-z", "--full-tree", *arguments)):
            details, _, path = row.partition("\t")
            mode, _, object_id = details.split(" ")
            found[path] = Item(int(mode, 8), object_id)
        return found

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        sizes = {
            row[0]: int(row[2])
            for line in self._batch("--batch-check", ids).decode().splitlines()
            if len(row := line.split(" ")) == 3
        }
        small = [object_id for object_id, size in sizes.items() if size <= limits.DOCUMENT_BYTES]
        found: dict[str, bytes | None] = dict.fromkeys(sizes)
        output, at = self._batch("--batch", small), 0
        for object_id in small:
            at = output.index(b"\n", at) + 1
            found[object_id] = output[at : at + sizes[object_id]]
            at += sizes[object_id] + 1
        return found

    def _batch(self, mode: str, ids: Iterable[str]) -> bytes:
        asked = "".join(f"{object_id}\n" for object_id in ids).encode()
        # Older git dies at an object that a partial clone lacks, having answered the earlier ones.
        return self._git.run("cat-file", mode, stdin=asked, ok=(0, 128)) if asked else b""

    def close(self) -> None:
        """Nothing is held between commands."""
