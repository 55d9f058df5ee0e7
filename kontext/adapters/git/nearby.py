"""Finding the clones in some folders. Every hook looks, so an unchanged one costs three stamps."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kontext.adapters.cache.file import Cache
from kontext.adapters.disk.files import read_stamp
from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.git import config, directories
from kontext.domain.routing.remotes import identify_remote, remove_credentials

_MOST_FOLDERS = 5_000  # in one place, which may be as crowded as /tmp


class FoundClone(NamedTuple):
    root: str
    common_dir: str  # empty for a folder that is no clone
    remotes: Mapping[str, str]  # each URL by its identity
    stamps: list[int]  # which change with its remotes, and with most commits and fetches


def read_remotes(common_dir: str) -> dict[str, str]:
    """Each remote's URL, without credentials, by its identity."""
    urls = map(remove_credentials, config.read_remote_urls(common_dir))
    return {identity: url for url in urls if (identity := identify_remote(url))}


def recall_remotes(cache: Cache, common_dir: str) -> dict[str, str]:
    stamp = read_stamp(f"{common_dir}/config")
    return cache.remember(f"remotes:{common_dir}", stamp, lambda: read_remotes(common_dir))


def find_clones(cache: Cache, places: Sequence[tuple[str, int]]) -> list[FoundClone]:
    """The clones in each folder, down to its number of levels.

    A hidden folder may be a clone, as `.github` often is, but is not searched for more.
    Each clone is given once, by its main checkout if that is among them.
    """
    known: dict[str, list[Any]] = cache.recall("nearby", 0) or {}
    seen: dict[str, FoundClone] = {}

    def look_in(folder: str, levels: int) -> Iterator[FoundClone]:
        for root in _list_subfolders(folder):
            if root not in seen:
                seen[root] = _examine_folder(root, known.get(root))
            if seen[root].common_dir:
                yield seen[root]
            elif levels > 1 and len(seen) < _MOST_FOLDERS and "/." not in root[len(folder) :]:
                yield from look_in(root, levels - 1)

    found = [clone for place in places for clone in look_in(*place)]
    if (rows := {root: list(each) for root, each in seen.items()}) != known:
        cache.keep("nearby", 0, rows)
    chosen: dict[str, FoundClone] = {}
    for clone in found:
        if clone.common_dir not in chosen or clone.common_dir == f"{clone.root}/.git":
            chosen[clone.common_dir] = clone
    return list(chosen.values())


def measure_clone(clone: FoundClone) -> int:
    """The size of its index, which grows with the number of its files."""
    try:
        return os.path.getsize(f"{clone.common_dir}/index")
    except OSError:
        return 0


def _list_subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as listing:
            items = [item for item in listing if item.name != ".git"]
    except (OSError, ValueError):
        return []
    links = (resolve_real_path(item.path) for item in items if item.is_symlink())
    plain = (item.path for item in items if item.is_dir(follow_symlinks=False))
    return sorted({*plain, *links})[:_MOST_FOLDERS]


def _examine_folder(root: str, row: Sequence[Any] | None) -> FoundClone:
    before = FoundClone._make(row) if row else None
    if before and before.stamps == _stamp_clone(root, before.common_dir):
        return before
    dirs = directories.find_checkout_at(root)
    common_dir = dirs.common_dir if dirs else ""
    stamps = _stamp_clone(root, common_dir)
    return FoundClone(root, common_dir, read_remotes(common_dir) if dirs else {}, stamps)


def _stamp_clone(root: str, common_dir: str) -> list[int]:
    if not common_dir:
        return [read_stamp(f"{root}/.git")]
    names = ("config", "refs/heads", "refs/remotes/origin")
    own = [] if common_dir == f"{root}/.git" else [read_stamp(f"{root}/.git")]
    return [read_stamp(f"{common_dir}/{name}") for name in names] + own
