"""Looking beneath a folder for working copies, through symlinks too."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from kontext.adapters.disk.spelling import resolve_real_path
from kontext.domain.routing.folders import may_enter
from kontext.domain.routing.paths import join


class FoundCopy(NamedTuple):
    way: str  # from the folder that the search is for
    root: str  # its real path
    entrance: str  # the way as far as its first symlink, past which git answers nothing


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
        if os.path.lexists(f"{item.path}/.git"):
            yield FoundCopy(way, resolve_real_path(item.path), way)
        elif levels > 1:
            inner = find_working_copies(top, way, levels - 1)
            yield from (
                each._replace(entrance=way) if item.is_symlink() else each for each in inner
            )
