"""The disk's own spelling of a path, where it ignores case or Unicode form, as on macOS."""

import os
import sys
from collections.abc import Collection, Iterable

from kontext.domain.routing.paths import compose_name, find_listed_spelling, join

COMPOSES = sys.platform == "darwin"
"""On macOS, git lists names in composed Unicode form, and the disk opens either form."""


def spell_like_git(names: Iterable[str]) -> list[str]:
    return list(map(compose_name, names) if COMPOSES else names)


def list_names(folder: str) -> list[str]:
    try:
        return spell_like_git(os.listdir(folder))
    except OSError:
        return []


def may_be_respelt(folder: str, name: str) -> bool:
    """Whether an existing name may be stored in another spelling. Swapping its case tells."""
    if not name.isascii():
        return True
    other = name.swapcase()
    return other != name and os.access(f"{folder}/{other}", os.F_OK, follow_symlinks=False)


def may_have_other_spellings(folder: str, listed: Collection[str]) -> bool:
    """Whether the disk may find a name in a folder although its listing lacks it."""
    lettered = next((name for name in listed if name.swapcase() != name), "")
    return not "".join(listed).isascii() or may_be_respelt(folder, lettered)


def resolve_real_path(path: str | os.PathLike[str]) -> str:
    """Absolute, through every link, and spelt as the disk spells it."""
    place = "/"
    for name in filter(None, os.path.realpath(path).split("/")):
        if may_be_respelt(place, name) and os.path.lexists(join(place, name)):
            place = join(place, find_listed_spelling(name, list_names(place)))
        else:
            place = join(place, name)
    return place
