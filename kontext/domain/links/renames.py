"""Following an entry's `paths` to where its files have moved."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from types import MappingProxyType

from pyrsistent import pvector

from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import (
    FileIndex,
    anchor_path,
    any_covers,
    compile_glob,
    is_exclusion,
)
from kontext.domain.routing import paths
from kontext.domain.routing.path_arguments import split_glob

Rename = tuple[str, str]
MovedPatterns = Mapping[str, Sequence[str]]
"""For each pattern whose files have all moved: the patterns that name them now."""
NO_MOVES: MovedPatterns = MappingProxyType({})
_MOST_SPOKEN = 3
_MOST_RENAMES = 500  # No more of one commit's renames are looked at.


def find_idle_patterns(
    patterns: Iterable[str], tracked: FileIndex, submodules: Collection[str]
) -> list[str]:
    """The patterns that match no tracked file. Files in submodules are not known here."""
    return [
        pattern
        for pattern in filterfalse(is_exclusion, patterns)
        if not any(paths.is_within(pattern.lstrip("/"), submodule) for submodule in submodules)
        if not tracked.has_match(pattern)
    ]


def find_idle_exclusions(patterns: Iterable[str], tracked: FileIndex) -> list[str]:
    """The exclusions that match nothing. They must follow a renamed folder like any pattern."""
    return [each for each in filter(is_exclusion, patterns) if not tracked.has_match(each[1:])]


def trace_renames(renames: Iterable[Rename], tracked: Collection[str]) -> dict[str, str]:
    """Where each former path is now. `renames` has the oldest first."""
    former: dict[str, list[str]] = {}
    for old, new in renames:
        former[new] = [*former.pop(old, ()), old]
    return {old: new for new, olds in former.items() if new in tracked for old in olds}


def find_moved_patterns(
    idle: Iterable[str], renames: Iterable[Rename], tracked: Collection[str]
) -> dict[str, list[str]]:
    """New patterns for the `idle` ones. A pattern that still matches a file stays as it is."""
    now = trace_renames(renames, tracked)
    gone = sorted(now)
    found: dict[str, list[str]] = {}
    for stated in idle:
        sign, pattern = ("!", stated[1:]) if is_exclusion(stated) else ("", stated)
        if moved := {old: now[old] for old in sorted(compile_glob(pattern).select(gone))}:
            new = _follow_pattern(pattern, moved, tracked)
            kept = [it for it in new if not sign or _may_exclude(it, pattern, moved, tracked)]
            found |= {stated: [sign + each for each in kept]} if kept else {}
    return found


def _may_exclude(new: str, old: str, moved: Mapping[str, str], tracked: Collection[str]) -> bool:
    """An exclusion follows what was renamed, and not a file that was taken out of it.

    Following the last file of `src/legacy` to `src` would exclude everything.
    """
    (was, wild), (now, _) = (split_glob(each.removeprefix("./").strip("/")) for each in (old, new))
    if now in moved.values():
        return not wild and any(f"/{file}".endswith(f"/{was}") for file in moved)
    if paths.is_within(was, now):
        return False
    others = compile_glob(new).select(sorted(tracked)) - set(moved.values())
    return not others or paths.basename(was) == paths.basename(now)


def _follow_pattern(pattern: str, moved: Mapping[str, str], tracked: Collection[str]) -> list[str]:
    """The same pattern under its folder's new name, and the files that this leaves out."""
    fixed, wild = split_glob(pattern.removeprefix("./").strip("/"))
    tails = (
        (new, old.removeprefix(fixed)) for old, new in moved.items() if paths.is_within(old, fixed)
    )
    folders = Counter(new.removesuffix(tail) for new, tail in tails if tail and new.endswith(tail))
    found = [anchor_path(paths.join(folder, wild)) for folder, _ in folders.most_common(1)]
    rest = {
        new for new in moved.values() if not any(compile_glob(each).covers(new) for each in found)
    }
    closed = [f"{each}/" if pattern.endswith("/") else each for each in found]
    new = [*closed, *map(anchor_path, sorted(rest))]
    return new if pattern.startswith("/") else [drop_needless_anchor(each, tracked) for each in new]


def drop_needless_anchor(pattern: str, tracked: Iterable[str]) -> str:
    """Writes `/setup.py` as `setup.py`, as people do, unless that would match more files."""
    bare = pattern.removeprefix("/")
    if bare == pattern or not re.fullmatch(r"[\w.-]+/?", bare):
        return pattern
    deeper = f"/{bare.rstrip('/')}/"
    return pattern if any(deeper in f"{file}/" for file in tracked) else bare


def find_entries_left_behind(
    catalog: Catalog, path: str, former: Iterable[str]
) -> list[tuple[Entry, str]]:
    """The entries that govern a former path of a file and not its present one, with that path."""
    kept = {entry.file for entry in catalog.governing_files([path])}
    found = ((entry, old) for old in former for entry in catalog.governing_files([old]))
    return [(entry, old) for entry, old in found if entry.file not in kept]


def find_leaving_entries(
    catalog: Catalog, moved: MovedPatterns, renames: Sequence[Rename]
) -> list[tuple[Entry, Rename]]:
    """For each entry, the first rename that takes a file out of a pattern that stays in use."""
    following = mend_moved_entries(catalog, moved)
    found: dict[str, tuple[Entry, Rename]] = {}
    for old, new in reversed(renames[:_MOST_RENAMES]):
        followed = {entry.file for entry in following.governing_files([new])}
        left = (
            e for e, _ in find_entries_left_behind(catalog, new, [old]) if e.file not in followed
        )
        found |= {entry.file: (entry, (old, new)) for entry in left}
    return list(found.values())


def select_moves_to(moved: MovedPatterns, files: Collection[str]) -> MovedPatterns:
    """The moves whose new patterns cover one of the files."""
    return {old: new for old, new in moved.items() if any(any_covers(new, f) for f in files)}


def format_patterns(patterns: Sequence[str]) -> str:
    more = f" and {len(patterns) - _MOST_SPOKEN} more" if len(patterns) > _MOST_SPOKEN else ""
    return ", ".join(f"`{each}`" for each in patterns[:_MOST_SPOKEN]) + more


def mend_patterns(patterns: Iterable[str], moved: MovedPatterns) -> list[str]:
    return list(dict.fromkeys(new for old in patterns for new in moved.get(old, [old])))


def mend_moved_entries(catalog: Catalog, moved: MovedPatterns) -> Catalog:
    """The active entries that have a moved pattern, as they would be once mended."""
    entries = (e for e in catalog.entries if not moved.keys().isdisjoint(e.paths))
    return Catalog(
        Record(entry.file, replace(entry, paths=pvector(mend_patterns(entry.paths, moved))))
        for entry in filter(catalog.is_active, entries if moved else ())
    )


def add_moved_entries(
    catalog: Catalog, governing: Sequence[Entry], moved: Iterable[Entry]
) -> list[Entry]:
    """Adds entries that `mend_moved_entries` found, as their files state them."""
    stated = (catalog.records[entry.file].entry for entry in moved)
    return list({entry.file: entry for entry in (*governing, *stated) if entry}.values())
