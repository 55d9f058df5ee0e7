"""Where the git directories of checkouts and submodules are, and the one-line files in them.

These are read by hand because they locate the cache that lets a warm call skip git altogether.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from kontext.adapters.disk.files import read_small, read_stamp
from kontext.adapters.disk.spelling import list_names, resolve_real_path
from kontext.adapters.git import config
from kontext.domain.routing.git_dirs import Defect, GitDirs, make_unusable_dirs
from kontext.domain.routing.paths import basename, join, list_ancestors, parent, parse_repo_path

_OBJECT_ID = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
ROOT_NOTE = "kontext-root"  # git keeps no record of the checkout of a `--separate-git-dir`

_REFTABLE_STUB = "refs/heads/.invalid"
SHELTER_PREFIX = "worktree-"  # of the folders that keep submodules after their worktree is gone


class Head(NamedTuple):
    branch: str | None
    commit: str | None


def find_checkout_at(root: str) -> GitDirs | None:
    """The directories of the working tree at `root`, if there is one that git can use."""
    dirs = find_working_copy_at(root)
    return None if dirs is None or dirs.defect else dirs


def find_working_copy_at(root: str) -> GitDirs | None:
    """The directories of the working tree at `root`, with its defect if git cannot use it."""
    marker = join(root, ".git")
    git_dir = _resolve_marker(marker)
    if dirs := find_repository_at(git_dir) if git_dir else None:
        defect = _find_defect(dirs._replace(root=root))
        return make_unusable_dirs(root, defect) if defect else dirs._replace(root=root)
    if git_dir is not None and not os.path.isdir(marker):  # git passes over a mere folder
        was_linked = basename(parent(git_dir)) == "worktrees"
        return make_unusable_dirs(root, Defect("orphaned" if was_linked else "dangling"))
    return (
        make_unusable_dirs(root, Defect("jj")) if os.access(f"{root}/.jj/repo", os.F_OK) else None
    )


def _resolve_marker(marker: str) -> str | None:
    """The git directory that a `.git` stands for: empty if it names none, None if it is absent."""
    if not os.access(marker, os.F_OK, follow_symlinks=False):
        return None
    if os.path.isdir(marker):
        return resolve_real_path(marker) if os.path.islink(marker) else marker
    if (pointer := _read_line(marker)).startswith("gitdir: "):
        return resolve_real_path(os.path.join(parent(marker), pointer.removeprefix("gitdir: ")))
    return ""


def _find_defect(dirs: GitDirs) -> Defect | None:
    """A git directory is a folder's only if what git has on record points back at that folder."""
    layout = config.read_layout(dirs)
    if layout.is_bare:
        return Defect("bare", dirs.git_dir)
    recorded = _locate_root(dirs, layout)
    if recorded is None or is_same_folder(recorded, dirs.root):
        return None
    if _resolve_marker(join(recorded, ".git")) == dirs.git_dir:
        return Defect("copied", recorded)
    return Defect("displaced", layout.file) if layout.worktree else Defect("moved")


def read_recorded_root(git_dir: str) -> str | None:
    """Where git takes a git directory's working tree to be, whether or not it is still there."""
    dirs = find_repository_at(git_dir)
    return dirs and _locate_root(dirs, config.read_layout(dirs))


def _locate_root(dirs: GitDirs, layout: config.Layout) -> str | None:
    """None for a `--separate-git-dir`, which records no root. A lone `.git` in a folder is one."""
    if layout.worktree:
        return resolve_real_path(os.path.join(dirs.git_dir, layout.worktree))
    if dirs.is_linked:
        return resolve_real_path(
            parent(os.path.join(dirs.git_dir, _read_line(f"{dirs.git_dir}/gitdir")))
        )
    holder = parent(dirs.git_dir)
    if basename(dirs.git_dir) != ".git" or (holder != dirs.root and list_names(holder) == [".git"]):
        return None
    return holder


def is_same_folder(folder: str, other: str) -> bool:
    """Whether two paths are one folder, as they can be through a bind mount."""
    try:
        return folder == other or os.path.samefile(folder, other)
    except OSError:
        return False


def find_repository_at(git_dir: str) -> GitDirs | None:
    """A git directory without its working tree, if the folder passes git's own test for one."""
    common = _read_line(f"{git_dir}/commondir")
    common_dir = resolve_real_path(os.path.join(git_dir, common)) if common else git_dir
    needed = (f"{git_dir}/HEAD", f"{common_dir}/objects", f"{common_dir}/refs")
    if all(os.access(place, os.F_OK) for place in needed):
        return GitDirs(git_dir, git_dir, common_dir)
    return None


def is_enclosed(root: str) -> bool:
    """Whether some folder above a checkout may be one too."""
    return any(os.access(f"{folder}/.git", os.F_OK) for folder in list_ancestors(parent(root)))


def list_linked_git_dirs(common_dir: str) -> list[str]:
    try:
        names = os.listdir(f"{common_dir}/worktrees")
    except OSError:
        return []
    return [f"{common_dir}/worktrees/{name}" for name in sorted(names)]


def find_checkout_using(git_dir: str) -> GitDirs | None:
    """The working tree that uses a git directory, if it is still there and points back."""
    root = read_recorded_root(git_dir) or resolve_real_path(
        _read_line(f"{git_dir}/{ROOT_NOTE}") or parent(git_dir)
    )
    dirs = find_checkout_at(root)
    return dirs if dirs and dirs.git_dir == git_dir else None


def list_worktrees(dirs: GitDirs) -> list[GitDirs]:
    """Every checkout of a clone, the main one first."""
    git_dirs = [dirs.common_dir, *list_linked_git_dirs(dirs.common_dir)]
    found = (
        dirs if git_dir == dirs.git_dir else find_checkout_using(git_dir) for git_dir in git_dirs
    )
    return [checkout for checkout in found if checkout]


def read_loose_head(dirs: GitDirs) -> Head | None:
    """HEAD from plain files: no commit if its ref is packed or unborn, None for a reftable."""
    head = _read_line(f"{dirs.git_dir}/HEAD")
    if not head.startswith("ref: "):
        return Head(None, head if _OBJECT_ID.fullmatch(head) else None)
    ref = head.removeprefix("ref: ")
    if ref == _REFTABLE_STUB:
        return None
    commit = _read_line(f"{dirs.common_dir}/{ref}")
    return Head(ref.removeprefix("refs/heads/"), commit if _OBJECT_ID.fullmatch(commit) else None)


def stamp_packed_refs(dirs: GitDirs) -> list[object]:
    tables = [
        _read_line(f"{d}/reftable/tables.list") for d in {dirs.git_dir: 0, dirs.common_dir: 0}
    ]
    return [
        _read_line(f"{dirs.git_dir}/HEAD"),
        read_stamp(f"{dirs.common_dir}/packed-refs"),
        *tables,
    ]


def stamp_refs(dirs: GitDirs) -> list[object]:
    """Changes whenever a branch or tag does: git renames each new value into its folder."""
    folders = [read_stamp(folder) for folder, _, _ in os.walk(f"{dirs.common_dir}/refs")]
    return [*stamp_packed_refs(dirs), hash(tuple(folders))]


def stamp_depth(dirs: GitDirs) -> int:
    """Changes when a shallow clone is deepened."""
    return read_stamp(f"{dirs.common_dir}/shallow")


def is_shallow(dirs: GitDirs) -> bool:
    return os.access(f"{dirs.common_dir}/shallow", os.F_OK)


def _read_line(place: str) -> str:
    return os.fsdecode(read_small(place) or b"").replace("\0", "").rstrip("\r\n")


def locate_modules_folder(dirs: GitDirs) -> str:
    """Where a checkout's submodules really have their git directories."""
    folder = f"{dirs.git_dir}/modules"
    return resolve_real_path(folder) if dirs.is_linked else folder


def _list_shelters(common_dir: str) -> list[str]:
    folder = f"{common_dir}/kontext"
    return [f"{folder}/{n}" for n in sorted(list_names(folder)) if n.startswith(SHELTER_PREFIX)]


def find_submodule_repositories(parent: GitDirs, name: str | None, path: str) -> Iterator[GitDirs]:
    """The repositories in which any worktree of the parent's clone keeps or kept this submodule."""
    if name and (safe := parse_repo_path(name)):
        linked = list_linked_git_dirs(parent.common_dir)
        holders = [parent.git_dir, parent.common_dir, *linked, *_list_shelters(parent.common_dir)]
        for folder in dict.fromkeys(resolve_real_path(f"{holder}/modules") for holder in holders):
            if found := find_repository_at(f"{folder}/{safe}"):
                yield found
    for worktree in list_worktrees(parent):  # one that was added with its own `.git` folder
        root = f"{worktree.root}/{path}"
        if os.path.realpath(root) == root and (found := find_checkout_at(root)):
            yield found
