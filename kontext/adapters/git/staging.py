"""Staging contents that the working tree does not hold yet."""

import os
from collections.abc import Collection, Iterable

from kontext.adapters.git.index import _update_index
from kontext.adapters.git.objects import TreeItem
from kontext.adapters.git.program import Git, split_paths


def read_items(git: Git, files: Collection[str]) -> dict[str, TreeItem]:
    """What the index holds of these files, unless they are in conflict."""
    rows = (row.split("\t", 1) for row in split_paths(git.run("ls-files", "--stage", "-z")))
    found = ((path, *details.split()) for details, path in rows if path in files)
    return {path: TreeItem(int(mode, 8), id) for path, mode, id, stage in found if stage == "0"}


def stage_contents(git: Git, contents: Iterable[tuple[str, int, bytes]]) -> None:
    """Stage each file with this mode and these bytes, whatever the working tree holds."""
    listed = b""
    for file, mode, data in contents:
        blob = git.run("hash-object", "-w", "--stdin", stdin=data).strip()
        listed += b"%o %b\t%b\0" % (mode, blob, os.fsencode(file))
    _update_index(git, listed, "--index-info")


def wait_for_lock(git: Git) -> None:
    """Fail as staging would if the index stays locked, but before any file has been written."""
    if os.path.lexists(f"{git.index_file}.lock"):
        _update_index(git, b"", "--force-write-index")
