"""Narrow `paths` for an entry that has none. They will govern, so only firm evidence counts."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import anchored
from kontext.domain.links.evidence import Because
from kontext.domain.links.file_kinds import is_own_code, is_test
from kontext.domain.links.renames import MovedPatterns, Rename, mended, plainly, present_paths
from kontext.domain.links.signals.protocol import (
    CheckoutFacts,
    Rows,
)
from kontext.domain.links.signals.registry import SIGNALS
from kontext.domain.links.tree import NARROW_FOLDER, FileTree, exists, tree_of
from kontext.domain.routing.paths import folder_above

_MOST_PATTERNS = 5
_FIRM = 0.5  # A file that cites this entry and one other has that much support.
_FILES_FOR_A_FOLDER = 3

_Support = dict[str, list[tuple[float, Because]]]


class Grounds(NamedTuple):
    """Everything in one checkout on which a proposal can rest."""

    tree: FileTree
    checkout: CheckoutFacts
    tables: Mapping[str, Rows]  # These are the whole tables, by the kind of signal.


Proposal = Mapping[str, Sequence[Because]]
"""The `paths` that an entry should have, in order, each with its reasons."""


def make_grounds(
    tracked: Collection[str],
    renames: Iterable[Rename],
    checkout: CheckoutFacts,
    tables: Mapping[str, Rows],
) -> Grounds:
    """What a table says of a file's former path holds for the path that the file has now."""
    followed = {kind: dict(rows) for kind, rows in tables.items()}
    for old, new in present_paths(renames, tracked).items():
        for rows in followed.values():
            if old in rows and old not in tracked:
                rows[new] = [*rows.get(new, ()), *rows[old]]
    return Grounds(tree_of(sorted(tracked)), checkout, followed)


def lacking_paths(catalog: Catalog, moved: MovedPatterns) -> list[Entry]:
    """The entries that need a proposal. A convention without paths holds everywhere as it is."""
    return [
        entry
        for entry in filter(catalog.is_active, catalog.entries)
        if (not entry.paths and entry.kind != "convention")
        or not moved.keys().isdisjoint(entry.paths)
    ]


def propose(entry: Entry, moved: MovedPatterns, grounds: Grounds) -> Proposal | None:
    """For an entry that states its paths, the only proposal is to follow its renamed files."""
    if not entry.paths:
        return _propose_first_paths(entry, grounds)
    was = {new: old for old in entry.paths for new in moved.get(old, ())}
    because = {
        new: [Because("history", f"`{was[new]}` was renamed to `{new}`")] if new in was else []
        for new in mended(entry.paths, moved)
    }
    return because if was else None


def linked_places(entry: Entry, grounds: Grounds) -> Proposal:
    """Every file and folder that direct evidence ties to an entry, the firmest first."""
    support = _collect_support(entry.file, grounds)
    living = (place for place in support if exists(place, grounds.tree))
    best = sorted(living, key=lambda place: (-_sum_weights(support[place]), place))
    return {place: _keep_one_of_each_kind(support[place]) for place in best}


def _propose_first_paths(entry: Entry, grounds: Grounds) -> Proposal | None:
    """At most five patterns, the firmest first. Each matches something that exists."""
    tree = grounds.tree
    firm = {
        place: reasons
        for place, reasons in _collect_support(entry.file, grounds).items()
        if _sum_weights(reasons) >= _FIRM and exists(place, tree) and _can_be_named(place)
    }
    # Tests follow the code, unless tests are all that the entry is about.
    firm = {place: reasons for place, reasons in firm.items() if not is_test(place)} or firm
    merged = _merge_into_folders(firm, tree)
    best = sorted(merged, key=lambda place: (-_sum_weights(merged[place]), place))[:_MOST_PATTERNS]
    because = {_make_pattern(place, tree): _keep_one_of_each_kind(merged[place]) for place in best}
    return because if best else None


def _collect_support(entry: str, grounds: Grounds) -> _Support:
    support: _Support = {}
    for signal in SIGNALS:
        if signal.find_places:
            rows = grounds.tables.get(signal.kind, {})
            for place, weight, detail in signal.find_places(entry, grounds.checkout, rows):
                support.setdefault(place, []).append((weight, Because(signal.kind, detail)))
    return support


def _merge_into_folders(firm: _Support, tree: FileTree) -> _Support:
    """A narrow folder stands for its files when it is named, or when most of them are firm."""
    counts = Counter(f"{folder_above(place)}/" for place in firm if not place.endswith("/"))
    folders = {place for place in firm if place.endswith("/")} | {
        folder
        for folder, count in counts.items()
        if count >= _FILES_FOR_A_FOLDER
        and 0 < tree.folder_sizes.get(folder, 0) <= min(2 * count, NARROW_FOLDER)
    }
    merged: _Support = {}
    for place in sorted(firm):
        widest = min((f for f in folders if place.startswith(f)), key=len, default=place)
        merged.setdefault(widest, []).extend(firm[place])
    return merged


def _sum_weights(reasons: list[tuple[float, Because]]) -> float:
    return sum(weight for weight, _ in reasons)


def _keep_one_of_each_kind(reasons: list[tuple[float, Because]]) -> tuple[Because, ...]:
    return tuple({reason.kind: reason for _, reason in reasons}.values())


def _can_be_named(place: str) -> bool:
    """A wildcard in a file's name would govern its neighbours too."""
    return is_own_code(place) and place.isprintable() and set(place).isdisjoint("*?\\`")


def _make_pattern(place: str, tree: FileTree) -> str:
    pattern = anchored(f"{place}**" if place.endswith("/") else place)
    return plainly(pattern, tree.by_name.get(place, ()))
