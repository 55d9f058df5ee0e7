"""Looking beneath a folder for working copies, through symlinks too."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.git.directories import find_working_copy_at
from kontext.domain.routing.folders import may_enter
from kontext.domain.routing.paths import join


class FoundCopy(NamedTuple):
    way: str  # from the folder that the search is for
    root: str  # its real path
    entrance: str  # the way as far as its first symlink, past which git answers nothing
    is_damaged: bool  # it has a `.git` folder that git does not take for one


def find_working_copies(top: str, beneath: str, levels: int) -> Iterator[FoundCopy]:
    """Search the folder `beneath` in `top`, but not inside the working copies that it finds."""
    try:
        with os.scandir(join(top, beneath)) as listing:
            items = [item for item in listing if may_enter(item.name)]
    except OSError:
        return
    for item in items:
        way = join(beneath, item.name)
        if item.is_file(follow_symlinks=False):
            continue
        if copy := _examine_folder(item.path, way):
            yield copy
        elif levels > 1:
            inner = find_working_copies(top, way, levels - 1)
            yield from (
                each._replace(entrance=way) if item.is_symlink() else each for each in inner
            )


def _examine_folder(place: str, way: str) -> FoundCopy | None:
    """A folder that stands for a bare repository is no working copy, but may hold worktrees."""
    if not os.path.lexists(f"{place}/.git"):
        return None
    dirs = find_working_copy_at(root := resolve_real_path(place))
    is_bare = dirs and dirs.defect and dirs.defect.kind == "bare"
    return None if is_bare else FoundCopy(way, root, way, dirs is None)
