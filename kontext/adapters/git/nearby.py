"""Finding the clones in some folders. Every hook looks, so an unchanged one costs three stamps."""

import os
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from kontext.adapters.cache.file import compute_signature
from kontext.adapters.disk.files import read_stamp
from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.git import config, directories
from kontext.adapters.git.repository import Repository
from kontext.domain.routing.remotes import remove_credentials

_MOST_FOLDERS = 5_000  # in one place, which may be as crowded as /tmp


class FoundClone(NamedTuple):
    root: str
    common_dir: str  # empty for a folder that is no clone
    urls: Sequence[str]  # of its remotes as they are written, without credentials
    stamps: list[int]  # which change with its remotes, and with most commits and fetches
    remotes: Mapping[str, str] = {}  # each of those and what it stands for, by identity


def _read_urls(common_dir: str) -> list[str]:
    return list(map(remove_credentials, config.read_remote_urls(common_dir)))


def recall_remotes(asker: Repository, common_dir: str) -> dict[str, str]:
    """The URLs of a clone's remotes, without credentials, by their identities."""
    stamp = read_stamp(f"{common_dir}/config")
    urls = asker.cache.remember(f"remotes:{common_dir}", stamp, lambda: _read_urls(common_dir))
    return _identify_urls(urls, recall_spellings(asker, urls))


def _identify_urls(
    urls: Sequence[str], spellings: Mapping[str, Mapping[str, str]]
) -> dict[str, str]:
    return {identity: it for url in urls for identity, it in spellings[url].items()}


def recall_spellings(asker: Repository, urls: Collection[str]) -> Mapping[str, Mapping[str, str]]:
    """What each URL stands for. Only the asker's settings count, so no clone rewrites its own."""
    if not urls:
        return {}
    environment, names = asker.git._inherited, ("GIT_CONFIG_", "HOME", "XDG_CONFIG_HOME")
    key = compute_signature(sorted((n, environment[n]) for n in environment if n.startswith(names)))
    known: dict[str, dict[str, str]]
    stamps: dict[str, int]  # of the files that the known ones depend on
    known, stamps = asker.cache.recall("spellings", key) or ({}, {})
    if config.stamp_settings(stamps) != list(stamps.values()):
        known, stamps = {}, {}
    if new := [url for url in urls if url not in known]:
        from kontext.adapters.git.url_aliases import expand_urls

        began = time.time_ns()
        found, files = expand_urls(asker.git, new)
        stamps = dict(zip(files, config.stamp_settings(files, began), strict=True)) | stamps
        asker.cache.keep("spellings", key, [known := known | found, stamps])
    return known


def find_clones(asker: Repository, places: Sequence[tuple[str, int]]) -> list[FoundClone]:
    """The clones in each folder, down to its number of levels.

    A hidden folder may be a clone, as `.github` often is, but is not searched for more.
    Each clone is given once, by its main checkout if that is among them.
    """
    known: dict[str, list[Any]] = asker.cache.recall("nearby", 0) or {}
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
        asker.cache.keep("nearby", 0, rows)
    chosen: dict[str, FoundClone] = {}
    for clone in found:
        if clone.common_dir not in chosen or clone.common_dir == f"{clone.root}/.git":
            chosen[clone.common_dir] = clone
    spellings = recall_spellings(asker, [url for each in chosen.values() for url in each.urls])
    return [it._replace(remotes=_identify_urls(it.urls, spellings)) for it in chosen.values()]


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
    return FoundClone(root, common_dir, _read_urls(common_dir) if dirs else [], stamps)


def _stamp_clone(root: str, common_dir: str) -> list[int]:
    if not common_dir:
        return [read_stamp(f"{root}/.git")]
    names = ("config", "refs/heads", "refs/remotes/origin")
    own = [] if common_dir == f"{root}/.git" else [read_stamp(f"{root}/.git")]
    return [read_stamp(f"{common_dir}/{name}") for name in names] + own
