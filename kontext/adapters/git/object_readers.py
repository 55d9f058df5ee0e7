"""Reading refs, trees and blobs: the interface, git's answers, and when to use pygit2."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol, TypeVar

from kontext.adapters.errors import MachineError
from kontext.adapters.git.objects import TreeItem
from kontext.adapters.git.program import Git, split_paths
from kontext.domain import limits
from kontext.domain.text import decode

if TYPE_CHECKING:
    from kontext.adapters.git.libgit2 import LibraryObjects

T = TypeVar("T")

# Git exits with 128 at a revision such as `HEAD@{99}`. Older versions also do so at an object
# that a partial clone lacks, after answering for the earlier ones.
_OK_OR_DIED = (0, 128)


class Objects(Protocol):
    def commit(self, revision: str) -> str | None:
        """The commit that a revision names."""

    def list_branches(self) -> dict[str, str]:
        """Local and remote branches by full name; a remote's HEAD holds its target's name."""

    def items(self, commit: str, paths: Iterable[str]) -> dict[str, TreeItem]:
        """Those of the paths that the commit has."""

    def files(self, commit: str, *folders: str) -> dict[str, TreeItem]:
        """Everything but folders at or beneath some paths, or else in the whole tree."""

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        """Contents by id. None stands for one past the size limit; a missing one is left out."""


class QuickestObjects:
    """Answers from the git program or from pygit2, whichever costs less.

    Importing pygit2 takes as long as a dozen or two runs of git, and then its answers are almost
    free. So a process puts its first few questions to the program, and a short call never imports
    pygit2. Each also covers for the other: git refuses another user's repository, and pygit2 cannot
    open one with SHA-256 ids or a reftable.
    """

    questions_before_import = 10  # counted for the whole process, as the import is

    def __init__(self, git: Git) -> None:
        self._git = git
        self._library: LibraryObjects | None = None

    def _ask(self, question: Callable[[Objects], T], *, is_bulk: bool = False) -> T:
        self._git.require_repository()
        if is_bulk or QuickestObjects.questions_before_import > 0:
            QuickestObjects.questions_before_import -= 1
            with suppress(MachineError):
                return question(ProgramObjects(self._git, has_fallback=True))
        from kontext.adapters.git.libgit2 import open_library

        self._library = self._library or open_library(self._git.dirs.git_dir)
        return question(self._library or ProgramObjects(self._git, has_fallback=False))

    def commit(self, revision: str) -> str | None:
        return self._ask(lambda objects: objects.commit(revision))

    def list_branches(self) -> dict[str, str]:
        return self._ask(lambda objects: objects.list_branches())

    def items(self, commit: str, paths: Iterable[str]) -> dict[str, TreeItem]:
        wanted = list(paths)
        return self._ask(lambda objects: objects.items(commit, wanted)) if wanted else {}

    def files(self, commit: str, *folders: str) -> dict[str, TreeItem]:
        # The program lists a whole tree faster than Python can walk it.
        return self._ask(lambda objects: objects.files(commit, *folders), is_bulk=not folders)

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        wanted = list(ids)
        return self._ask(lambda objects: objects.blobs(wanted)) if wanted else {}

    def close(self) -> None:
        if self._library is not None:
            self._library.close()
            self._library = None


class ProgramObjects:
    def __init__(self, git: Git, *, has_fallback: bool) -> None:
        """With a fallback, git's dying is an error. Without one, it means that nothing is there."""
        self._git = git
        self._ok = (0,) if has_fallback else _OK_OR_DIED

    def commit(self, revision: str) -> str | None:
        if "\0" in revision:
            return None
        asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        found = self._git.run(*asked, ok=(1, *self._ok)).decode().strip()
        return found if found.isalnum() else None

    def list_branches(self) -> dict[str, str]:
        listed = "--format=%(refname) %(if)%(symref)%(then)%(symref)%(else)%(objectname)%(end)"
        lines = os.fsdecode(self._git.run("for-each-ref", listed, "refs/heads", "refs/remotes"))
        return {line.split(" ")[0]: line.split(" ")[1] for line in lines.split("\n") if line}

    def items(self, commit: str, paths: Iterable[str]) -> dict[str, TreeItem]:
        wanted = set(paths)
        listed = self._list("-t", commit, "--", *wanted) if wanted else {}
        return {path: item for path, item in listed.items() if path in wanted}

    def files(self, commit: str, *folders: str) -> dict[str, TreeItem]:
        beneath = folders if all(folders) else ()
        return self._list("-r", commit, "--", *beneath)

    def _list(self, *arguments: str) -> dict[str, TreeItem]:
        found = {}
        output = self._git.run("ls-tree", "-z", "--full-tree", *arguments)
        for row in split_paths(output):
            details, _, path = row.partition("\t")
            mode, _, object_id = details.split(" ")
            found[path] = TreeItem(int(mode, 8), object_id)
        return found

    def blobs(self, ids: Iterable[str]) -> dict[str, bytes | None]:
        return read_blobs(self._git, ids, ok=self._ok)


def read_blobs(
    git: Git,
    names: Iterable[str],
    largest: float = limits.DOCUMENT_BYTES,
    ok: Collection[int] = _OK_OR_DIED,
) -> dict[str, bytes | None]:
    """Contents by name: an id, a ref, `REVISION:PATH`, or `:0:PATH` for the index.

    None stands for a blob past the size limit. One that is missing or damaged is left out.
    """

    def run_batch(mode: str, asked: Iterable[str]) -> io.BytesIO:
        stdin = b"".join(os.fsencode(name) + b"\n" for name in asked)
        output = stdin and git.run("cat-file", mode, stdin=stdin, ok=ok)
        return io.BytesIO(output)

    lines = {name: line for name in names if (line := _spell_on_one_line(git, name))}
    headers = zip(
        lines, map(_parse_header, run_batch("--batch-check", lines.values())), strict=False
    )
    blobs = {name: header for name, header in headers if header}
    contents: dict[str, bytes | None] = {id: None for id, size in blobs.values() if size > largest}
    small = {id: None for id, size in blobs.values() if size <= largest}
    output = run_batch("--batch", small)
    while row := output.readline():
        if header := _parse_header(row):
            content = output.read(header[1])
            if output.read(1):  # the closing newline is absent if git died at a damaged object
                contents[header[0]] = content
    return {name: contents[id] for name, (id, _) in blobs.items() if id in contents}


def read_texts(git: Git, names: Iterable[str]) -> dict[str, str]:
    """Like `read_blobs`, but decoded. What is too large or is not text is left out."""
    blobs = read_blobs(git, names).items()
    texts = ((name, decode(data)) for name, data in blobs if data is not None)
    return {name: text for name, text in texts if text is not None}


def _spell_on_one_line(git: Git, name: str) -> str | None:
    """`cat-file` reads a name from each line, so a path with a line break is given by its id."""
    if "\0" in name:
        return None
    if "\n" not in name and "\r" not in name:
        return name
    asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", name)
    return git.run(*asked, ok=(1, *_OK_OR_DIED)).decode().strip()


def _parse_header(line: bytes) -> tuple[str, int] | None:
    """The id and size in a header of `cat-file`, if it is a blob's."""
    match line.split():
        case [id, b"blob", size] if size.isdigit():
            return id.decode(), int(size)
        case _:
            return None
