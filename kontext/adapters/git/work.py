"""Reading what a checkout and its submodules hold beyond their commits. Nothing is written."""

from __future__ import annotations

import contextvars
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from kontext.adapters.cache.file import compute_signature
from kontext.adapters.disk.files import read_stamp
from kontext.adapters.disk.spelling import list_names
from kontext.adapters.errors import report_os_errors
from kontext.adapters.git import config, directories, index
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import OpenRepositories
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import is_within, list_ancestors, strip_folder

_GITLINK_ROW = re.compile(rb"\x00160000 [^\t]*\t([^\x00]*)")


class Work(NamedTuple):
    """One checkout as it stands."""

    git: Git
    head: str | None
    edited: dict[str, int]  # the stamp of each path that differs from HEAD or is untracked
    submodules: dict[str, Work]  # those that are checked out
    strays: list[str]  # folders whose files no commit here can take: clones, and empty submodules

    @property
    def is_dirty(self) -> bool:
        return any(each.edited or each.strays for each in self.walk())

    def list_strays(self) -> list[str]:
        inner = (
            f"{path}/{it}" for path, sub in self.submodules.items() for it in sub.list_strays()
        )
        return sorted([*self.strays, *inner])

    def walk(self) -> Iterator[Work]:
        yield self
        for submodule in self.submodules.values():
            yield from submodule.walk()

    def compute_signature(self) -> str:
        """A cache key, which changes whenever the work does."""
        return compute_signature([(it.git.dirs.root, it.head, it.edited) for it in self.walk()])


def read_work(repositories: OpenRepositories, dirs: GitDirs, only: str = ".") -> Work:
    """With `only`, a path from the checkout's root, edits to other files are left out."""
    return read_works(repositories, [dirs], only)[0]


def read_works(
    repositories: OpenRepositories, checkouts: Sequence[GitDirs], only: str = "."
) -> list[Work]:
    """Nearly all of the time goes to `git status`, so several run at once."""
    with open_pool() as pool:
        running, users_filters = [], _UsersFilters()

        def start(dirs: GitDirs, wanted: str) -> Work:
            repository = repositories.get(dirs)
            git, head = repository.git, repository.head().commit
            pins = repository.cache.remember(
                "pins", repository.index_stamp(), partial(_list_gitlinks, git)
            )
            inner = {
                p: strip_folder(p, wanted) for p in pins if wanted == "." or is_within(wanted, p)
            }
            place = "." if wanted == "." else next(iter(inner), wanted)
            work = Work(git, head, {}, {}, [])
            read = partial(_read_edits, work, place, users_filters.find(git))
            running.append(pool.submit(contextvars.copy_context().run, read))
            for path, rest in inner.items():
                if found := find_submodule_checkout(dirs, path):
                    work.submodules[path] = start(found, "." if wanted == "." else rest)
                elif not os.path.islink(folder := f"{dirs.root}/{path}") and list_names(folder):
                    work.strays.append(path)
            return work

        works = [start(dirs, only) for dirs in checkouts]
        for each in running:
            each.result()
    return works


class _UsersFilters:
    """The filters that are set outside any repository, so that git is asked for them only once."""

    _names: list[str] | None = None

    def find(self, git: Git) -> list[str] | None:
        """None if this checkout may have others."""
        if config.may_have_filters(git.dirs):
            return None
        if self._names is None:
            self._names = git.list_settings(r"^filter\.|^includeif\.")
        return self._names if all(name.startswith("filter.") for name in self._names) else None


def open_pool() -> ThreadPoolExecutor:
    """Threads that each wait for a git process."""
    return ThreadPoolExecutor(min(8, (os.cpu_count() or 1) + 1))


def _list_gitlinks(git: Git) -> list[str]:
    """Parsing every row of a large index would take longer than its `git status`."""
    rows = b"\0" + git.run("ls-files", "-z", "--stage")
    return list(dict.fromkeys(map(os.fsdecode, _GITLINK_ROW.findall(rows))))


def find_last_activity(work: Work, files: Iterable[str], *, has_commits: bool) -> float:
    """When one of the files was last written, or the latest commit of its own was made."""
    times = [0.0]
    for file in files:
        with suppress(OSError):
            times.append(os.lstat(f"{work.git.dirs.root}/{file}").st_mtime)
    for each in work.walk():
        # A deletion shows only in the time of the nearest folder that is left.
        for path in (path for path, stamp in each.edited.items() if not stamp):
            folder = next(filter(os.path.isdir, list_ancestors(f"{each.git.dirs.root}/{path}")))
            times.append(os.stat(folder).st_mtime)
    moved = [sub for it in work.walk() for path, sub in it.submodules.items() if path in it.edited]
    for each in [work, *moved] if has_commits else moved:
        if each.head:
            times.append(int(each.git.line("log", "-1", "--format=%ct", each.head, "--") or 0))
    return max(times)


def find_submodule_checkout(parent: GitDirs, path: str) -> GitDirs | None:
    root = f"{parent.root}/{path}"
    return directories.find_checkout_at(root) if os.path.realpath(root) == root else None


def _read_edits(work: Work, place: str, filters: Sequence[str] | None) -> None:
    git, root = work.git, work.git.dirs.root
    changed, nested = index.read_status(git, *([] if place == "." else [place]), filters=filters)
    unchanged = _list_false_edits(git, changed)
    work.edited.update({it: read_stamp(f"{root}/{it}") for it in changed if it not in unchanged})
    for path in nested:
        # A worktree that lies in another is listed, landed and removed by itself.
        if not ((dirs := directories.find_checkout_at(f"{root}/{path}")) and dirs.is_linked):
            work.strays.append(path)


def _list_false_edits(git: Git, changed: Sequence[str]) -> set[str]:
    """The files that seem edited only because their filter, such as that of LFS, is switched off.

    Git reads a file that is as recent as the index, as the last ones of a new worktree are. It is
    asked again with a newer copy of the index, so that it goes by their sizes and times.
    """
    recent = []
    for path in changed:
        with suppress(OSError):
            seen, written = os.lstat(f"{git.dirs.root}/{path}"), os.stat(git.index_file).st_mtime
            recent += [path] if int(written) <= seen.st_mtime <= written else []
    if not recent:
        return set()
    listed = b"".join(os.fsencode(path) + b"\0" for path in recent)
    rows = split_paths(git.run("check-attr", "-z", "--stdin", "filter", stdin=listed))
    values = zip(rows[::3], rows[2::3], strict=True)
    if not (filtered := {path for path, value in values if value not in ("unspecified", "unset")}):
        return set()
    with report_os_errors("a temporary file"), tempfile.NamedTemporaryFile() as copy:
        shutil.copyfile(git.index_file, copy.name)
        os.utime(copy.name, (written + 2, written + 2))
        return filtered.difference(index.list_changed_files(git, index_file=copy.name))
