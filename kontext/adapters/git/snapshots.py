"""A working tree's state as a git tree, and what differs between two.

The index and the repository's own objects are left alone. New objects go to `kontext/objects`.
"""

import os
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from kontext.adapters.disk.spelling import list_names
from kontext.adapters.disk.writing import lock_clone, write_file
from kontext.adapters.errors import report_os_errors
from kontext.adapters.git import diffs, directories, index
from kontext.adapters.git.object_readers import read_texts
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain import limits
from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.projects.changes import Difference, Part
from kontext.domain.projects.task import Span
from kontext.domain.review.change import ChangedFile
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.text import decode

_OBJECTS = "kontext/objects"
_DIFF = ("diff-tree", "-r", "--no-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules")
_SETTINGS = ("core.sparseCheckout=false", "core.splitIndex=false", f"core.hooksPath={os.devnull}")
_CHANGES = {"A": "added", "D": "deleted"}


class _GitWithSnapshots(Git):
    """Reads the repository's objects and the snapshots', and writes only the latter."""

    def __init__(self, git: Git, index_file: str | None = None) -> None:
        super().__init__(git.dirs, git._inherited)
        self._index_file = index_file or git.index_file
        if not os.path.exists(f"{git.dirs.common_dir}/{_OBJECTS}/info/alternates"):
            with lock_clone(git.dirs.common_dir, "objects"):
                write_file(git.dirs.common_dir, f"{_OBJECTS}/info/alternates", b"../../objects\n")

    @property
    def index_file(self) -> str:
        return self._index_file

    def run(self, *arguments: str, settings: Sequence[str] = (), **options: Any) -> bytes:
        return super().run(*arguments, settings=[*_SETTINGS, *settings], **options)

    def _environment(self) -> dict[str, str]:
        return super()._environment() | {
            "GIT_OBJECT_DIRECTORY": f"{self.dirs.common_dir}/{_OBJECTS}"
        }


def take_snapshot(repository: Repository) -> str:
    """The id of a tree, or of a commit, with every file that git does not ignore."""
    head, changed = repository.head().commit, index.list_changed_files(repository.git)
    if head and not changed:
        return head
    with (
        report_os_errors(tempfile.gettempdir()),
        tempfile.TemporaryDirectory(prefix="kontext-") as folder,
    ):
        git = _GitWithSnapshots(repository.git, f"{folder}/index")
        git.run("read-tree", head or "--empty")
        copied, marks = [], b""
        for path in changed:
            if (mark := _make_placeholder(git.dirs.root, path)) is None:
                copied.append(os.fsencode(path) + b"\0")
            elif mark:
                blob = git.run("hash-object", "-w", "--stdin", stdin=mark).strip()
                marks += b"100644 %b\t%b\0" % (blob, os.fsencode(path))
        update = ("update-index", "--add", "--remove", "--replace", "-z")
        git.run_on_files(*update, "--stdin", stdin=b"".join(copied))
        if marks:
            git.run_on_files(*update, "--index-info", stdin=marks)
        return git.run_on_files("write-tree", "--missing-ok").decode().strip()


def _make_placeholder(root: str, path: str) -> bytes | None:
    """A binary stand-in for a file that is large or holds credentials, so must not be copied.

    It is empty for what a snapshot leaves out, such as a submodule, and None for an ordinary file.
    """
    with suppress(OSError):
        seen = os.lstat(f"{root}/{path}")
        if not (stat.S_ISREG(seen.st_mode) or stat.S_ISLNK(seen.st_mode)):
            return b""
        is_unreadable = stat.S_ISREG(seen.st_mode) and not os.access(f"{root}/{path}", os.R_OK)
        if seen.st_size > limits.DOCUMENT_BYTES or check_off_limits(path) or is_unreadable:
            return b"\0%d %d" % (seen.st_size, seen.st_mtime_ns)
    return None


def list_kept_repositories(common_dir: str, token: str) -> Iterator[GitDirs]:
    """A clone, and the repositories in which the worktree with this token had its submodules."""
    yield GitDirs(common_dir, common_dir, common_dir)
    for name in list_names(f"{common_dir}/kontext"):
        if name.startswith(directories.SHELTER_PREFIX) and name.endswith(f"-{token}"):
            for folder, inner, _ in os.walk(f"{common_dir}/kontext/{name}/modules"):
                if dirs := directories.find_repository_at(folder):
                    inner[:] = [each for each in inner if each == "modules"]
                    yield dirs


def _name_trees(span: Span) -> tuple[str, str]:
    return span.before.id, span.after.id


def has_snapshots(git: Git, span: Span) -> bool:
    asked = "".join(f"{tree}\n" for tree in _name_trees(span)).encode()
    return b"missing" not in _GitWithSnapshots(git).run("cat-file", "--batch-check", stdin=asked)


def compare_snapshots(git: Git, span: Span) -> Iterator[Difference]:
    rows = split_paths(
        _GitWithSnapshots(git).run(*_DIFF, "-z", "--raw", "--numstat", *_name_trees(span))
    )
    count = len(rows) // 3  # two rows of `--raw` for each file, then one of `--numstat` for each
    for details, numbers in zip(rows[: 2 * count : 2], rows[2 * count :], strict=True):
        added, removed, path = numbers.split("\t", 2)
        old_mode, new_mode, old, new, letter = details.removeprefix(":").split(" ")
        change, versions = _CHANGES.get(letter, "modified"), (old_mode + old, new_mode + new)
        yield Difference(path, change, *_count_lines(added, removed, path), versions=versions)


def find_renames(git: Git, span: Span) -> Iterator[Difference]:
    asked = ("--find-renames", "--diff-filter=R", "-z", "--numstat", *_name_trees(span))
    rows = split_paths(_GitWithSnapshots(git).run(*_DIFF, *asked))
    for numbers, old, new in zip(rows[::3], rows[1::3], rows[2::3], strict=True):
        added, removed, _ = numbers.split("\t")
        yield Difference(new, "renamed", *_count_lines(added, removed, old, new), old)


def _count_lines(added: str, removed: str, *paths: str) -> tuple[int | None, int | None]:
    is_text = added != "-" and not any(map(check_off_limits, paths))
    return (int(added), int(removed)) if is_text else (None, None)


def read_file_versions(git: Git, part: Part) -> list[str]:
    """A file in both snapshots; empty where it is absent or cannot be read."""
    (before, after), file = _name_trees(part.span), part.difference
    names = [f"{before}:{file.old_path or file.path}", f"{after}:{file.path}"]
    texts = read_texts(_GitWithSnapshots(git), names)
    return [texts.get(name, "") for name in names]


def read_changed_lines(git: Git, span: Span) -> list[ChangedFile]:
    return diffs.diff_commits(_GitWithSnapshots(git), *_name_trees(span))


def read_hunks(git: Git, part: Part) -> str:
    """One file's unified diff, without its header."""
    files = part.difference.old_path or part.difference.path, part.difference.path
    asked = ("--find-renames", "--patch", *_name_trees(part.span), "--", *files)
    _, start, rest = _GitWithSnapshots(git).run(*_DIFF, *asked).partition(b"\n@@ ")
    return decode(start[1:] + rest) or ""
