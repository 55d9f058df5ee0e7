"""Searching for what git does not list: unusable working copies, and bare repositories."""

import os
from collections import deque
from collections.abc import Iterator
from itertools import islice

from kontext.adapters.git import config, directories
from kontext.adapters.git.program import Git, split_paths
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import basename, is_within, join, list_ancestors

_MOST_FOLDERS = 200  # in each untracked folder, nearest first
_GENERATED = frozenset({"node_modules", "__pycache__", ".venv", ".tox", ".git"})
_MOST_UNTRACKED = 500
_MOST_NAMES = 2000  # in each folder


def find_unusable_copies(git: Git) -> Iterator[GitDirs]:
    """The broken working copies among the clone's worktrees and in its untracked folders."""
    recorded = map(
        directories.read_recorded_root, directories.list_linked_git_dirs(git.dirs.common_dir)
    )
    for dirs in map(directories.find_working_copy_at, filter(None, recorded)):
        if dirs and dirs.defect:
            yield dirs
    others = split_paths(git.run("ls-files", "-z", "--others", "--directory"))
    tops = [path.rstrip("/") for path in others if path.endswith("/")]
    for top in sorted(tops, key=lambda path: path.count("/"))[:_MOST_UNTRACKED]:
        yield from _find_unusable_beneath(join(git.dirs.root, top))


def _find_unusable_beneath(top: str) -> Iterator[GitDirs]:
    pending = deque([top])
    for _ in range(_MOST_FOLDERS):
        if not pending:
            return
        if basename(folder := pending.popleft()) in _GENERATED:
            continue
        dirs = directories.find_working_copy_at(folder)
        if dirs is None and len(pending) < _MOST_FOLDERS:
            pending += _list_folders(folder)
        elif dirs and dirs.defect and dirs.defect.kind != "bare":
            yield dirs


def find_bare_repository_near(place: str) -> GitDirs | None:
    """The bare repository that a folder lies in, stands for with its `.git`, or directly holds."""
    candidates = []
    for folder in list_ancestors(place):
        dirs = directories.find_working_copy_at(folder)
        candidates.append(dirs.defect.place if dirs and dirs.defect else folder)
    held = [each for each in _list_folders(place) if _may_be_held(each, place)]
    if len(held) == 1:  # a folder that holds several belongs to none of them
        candidates += held
    found = filter(None, map(directories.find_repository_at, filter(None, candidates)))
    return next((dirs for dirs in found if config.read_layout(dirs).is_bare), None)


def _may_be_held(git_dir: str, container: str) -> bool:
    """Whether a folder is named like a bare repository, or has a worktree in the container."""
    roots = map(directories.read_recorded_root, directories.list_linked_git_dirs(git_dir))
    is_named = git_dir.endswith((".git", ".bare"))
    return is_named or any(root and is_within(root, container) for root in roots)


def _list_folders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as listing:
            first = islice(listing, _MOST_NAMES)
            return sorted(each.path for each in first if each.is_dir(follow_symlinks=False))
    except OSError:
        return []
