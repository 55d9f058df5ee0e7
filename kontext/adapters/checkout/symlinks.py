"""Where a symlink leads, in a working tree or in a commit."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from kontext.adapters.disk.files import WorkingTree
from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.routing import paths

if TYPE_CHECKING:
    from kontext.adapters.git.trees import CommitTree

_MOST_LINKS = 16  # on one path


def resolve_symlinks(tree: WorkingTree | CommitTree, path: str, known: str = "") -> str | None:
    """The path without symlinks, unless it leaves the checkout. `known` is a start with none."""
    reached = known.split("/") if known else []
    ahead, followed = paths.strip_folder(known, path).split("/")[::-1], 0
    while ahead:
        name = ahead.pop()
        if name == "..":
            if not reached:
                return None
            reached.pop()
        elif name not in ("", "."):
            target = _read_link(tree, "/".join([*reached, name]))
            if target is None:
                reached.append(name)
            elif target.startswith("/") or (followed := followed + 1) > _MOST_LINKS:
                return None
            else:
                ahead += target.split("/")[::-1]
    real = "/".join(reached)
    return None if check_off_limits(real) else real


def _read_link(tree: WorkingTree | CommitTree, path: str) -> str | None:
    if not isinstance(tree, WorkingTree):
        return tree.link_target(path)
    try:
        return os.readlink(f"{tree.root}/{path}")
    except (OSError, ValueError):
        return None
