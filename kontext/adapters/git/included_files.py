"""Copying the ignored files that `.worktreeinclude` names, such as `.env`, into a worktree.

That file has the syntax of `.gitignore`, and its patterns reach into submodules. Git's own matching
stops at a submodule, so it is asked in a scratch folder that has the patterns and nothing else.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator

from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.errors import report_os_errors
from kontext.adapters.git.checkouts import join_paths
from kontext.adapters.git.program import split_paths
from kontext.adapters.git.submodules import list_pinned, open_submodule
from kontext.adapters.git.worktrees import PlainGit
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import join

_INCLUDE_FILE = ".worktreeinclude"


def copy_included_files(original: PlainGit, new: PlainGit) -> None:
    """No file that is there is replaced, and none is written through a symlink."""
    originals = dict(_pair_checkouts(original, new, ""))
    lists = {
        path: file
        for top in (new, original)
        for path in originals
        if os.path.isfile(file := f"{join(top.dirs.root, path)}/{_INCLUDE_FILE}")
    }
    if not lists:
        return
    ignored = [
        f"./{join(path, file)}"  # a leading colon would be magic
        for path, git in originals.items()
        for file in split_paths(git.run("ls-files", "-z", "-o", "-i", "--exclude-standard"))
        if not file.endswith("/")  # such a row is a nested clone
    ]
    with report_os_errors(new.dirs.root), tempfile.TemporaryDirectory(prefix="kontext-") as folder:
        scratch = new.open(GitDirs(folder, f"{folder}/.git", f"{folder}/.git"))
        scratch.run("init", "--quiet", "--template=")
        for path, file in lists.items():
            os.makedirs(join(folder, path), exist_ok=True)
            shutil.copyfile(file, f"{join(folder, path)}/.gitignore")
        asked, alone = ("check-ignore", "-z", "--stdin"), [f"core.excludesFile={os.devnull}"]
        matched = scratch.run(*asked, stdin=join_paths(ignored), ok=(0, 1), settings=alone)
        for path in split_paths(matched):
            place = os.path.normpath(f"{new.dirs.root}/{path}")
            if resolve_real_path(place) == place and not os.path.lexists(place):
                os.makedirs(os.path.dirname(place), exist_ok=True)
                shutil.copy2(f"{original.dirs.root}/{path}", place, follow_symlinks=False)


def _pair_checkouts(original: PlainGit, new: PlainGit, path: str) -> Iterator[tuple[str, PlainGit]]:
    """The path and the original of each checkout that both have."""
    yield path, original
    for pinned in list_pinned(new):
        if (old := open_submodule(original, pinned)) and (inner := open_submodule(new, pinned)):
            yield from _pair_checkouts(old, inner, join(path, pinned.path))
