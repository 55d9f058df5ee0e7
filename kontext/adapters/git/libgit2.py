"""Everything that pygit2 reads. Importing it is slow, so this module is loaded on demand."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import cast

import pygit2

from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git.objects import FOLDER, TreeItem
from kontext.domain import limits, reasons

_ERRORS = (pygit2.GitError, KeyError, ValueError, OSError)
_NOT_AN_INCLUDE = "[kontext-skipped-"


def open_library(git_dir: str) -> LibraryObjects | None:
    try:
        flags = pygit2.enums.RepositoryOpenFlag
        return LibraryObjects(pygit2.Repository(git_dir, flags.NO_SEARCH | flags.BARE), git_dir)
    except _ERRORS:
        return None


class LibraryObjects:
    def __init__(self, repository: pygit2.Repository, git_dir: str) -> None:
        self._repository = repository
        self._git_dir = git_dir

    @contextmanager
    def _report_damage(self) -> Iterator[None]:
        try:
            yield
        except _ERRORS as error:
            cause = f"an object is missing or damaged ({error})"
            raise MachineError(
                reasons.GIT_FAILED(command="ls-tree", root=self._git_dir, cause=cause)
            ) from None

    def commit(self, revision: str) -> str | None:
        try:
            # As bytes, since a branch's name need not be UTF-8.
            named = self._repository.revparse_single(cast("str", os.fsencode(revision)))
            return None if "\0" in revision else str(named.peel(pygit2.Commit).id)
        except _ERRORS:
            return None

    def list_branches(self) -> dict[str, str]:
        found = {}
        with self._report_damage():
            for ref in self._repository.references.iterator():
                name = os.fsdecode(ref.raw_name)
                if name.startswith(("refs/heads/", "refs/remotes/")):
                    target = ref.raw_target
                    found[name] = os.fsdecode(target) if isinstance(target, bytes) else str(target)
        return found

    def _find(self, commit: str, path: str) -> pygit2.Object | None:
        tree = self._repository[commit].peel(pygit2.Tree)
        with suppress(KeyError):
            return tree[path] if path else tree
        return None

    def items(self, commit: str, paths: Iterable[str]) -> dict[str, TreeItem]:
        with self._report_damage():
            found = {path: self._find(commit, path) for path in paths}
            return {path: _to_tree_item(item) for path, item in found.items() if item is not None}

    def files(self, commit: str, *folders: str) -> dict[str, TreeItem]:
        found = {}
        with self._report_damage():
            pending = [(top and f"{top}/", self._find(commit, top)) for top in folders or [""]]
            while pending:
                prefix, tree = pending.pop()
                if isinstance(tree, pygit2.Blob):
                    found[prefix[:-1]] = _to_tree_item(tree)
                for item in tree if isinstance(tree, pygit2.Tree) else ():
                    path = prefix + os.fsdecode(item.raw_name or b"")
                    if item.filemode == FOLDER:
                        pending.append((f"{path}/", item))
                    else:
                        found[path] = _to_tree_item(item)
        return found

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        found: dict[str, bytes | None] = {}
        odb = self._repository.odb
        for object_id in ids:
            with suppress(*_ERRORS):
                _, size = odb.read_header(object_id)
                found[object_id] = odb.read(object_id)[1] if size <= limits.DOCUMENT_BYTES else None
        return found

    def close(self) -> None:
        self._repository.free()


def _to_tree_item(item: pygit2.Object) -> TreeItem:
    return TreeItem(int(item.filemode or 0), str(item.id))


class _Index(pygit2.Index):
    def __del__(self) -> None:
        with suppress(AttributeError):  # pygit2 prints a traceback for one that failed to open
            super().__del__()


def read_index(index_file: str) -> dict[str, TreeItem] | None:
    """An index's entries, or None for a split or sparse one."""
    try:
        return {e.path: TreeItem(int(e.mode), str(e.id)) for e in _Index(index_file)}
    except _ERRORS:
        return None


def parse_gitmodules(gitmodules: bytes) -> dict[str, str]:
    """Each submodule's `path` by its name. Raises ValueError if git could not read them either."""
    return {
        name[1]: value
        for key, value in parse_settings(gitmodules, ".gitmodules")
        if value and (name := re.fullmatch(r"submodule\.(.*)\.path", key, re.DOTALL))
    }


def parse_settings(text: bytes, file_name: str = "config") -> list[tuple[str, str | None]]:
    """The keys and values of one file in git's format, without those that it includes."""
    import tempfile

    # libgit2 follows `include` sections and has no switch for that, so they are renamed.
    harmless = re.sub(rb"(?i)\[(?=\s*include)", _NOT_AN_INCLUDE.encode(), text)
    with report_os_errors("a temporary file"), tempfile.NamedTemporaryFile() as copy:
        copy.write(harmless)
        copy.flush()
        try:
            rows = [(e.raw_name, e.raw_value) for e in pygit2.Config(copy.name)]
        except (pygit2.GitError, OSError, RuntimeError) as error:
            raise ValueError(str(error).replace(copy.name, file_name)) from None
    return [
        (os.fsdecode(key), None if raw is None else os.fsdecode(raw).replace(_NOT_AN_INCLUDE, "["))
        for key, raw in rows
    ]
