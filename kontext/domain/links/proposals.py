"""Narrow `paths` for an entry that has none. They will govern, so only firm evidence counts."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.links.renames import (
    MovedPatterns,
    Rename,
    drop_needless_anchor,
    mend_patterns,
    trace_renames,
)
from kontext.domain.links.scores import LinkReason
from kontext.domain.links.signals.protocol import CheckoutFacts, Rows
from kontext.domain.links.signals.registry import SIGNALS
from kontext.domain.links.source_files import is_own_code, is_test
from kontext.domain.links.written_paths import NARROW_FOLDER, FileTree, build_file_tree, is_in_tree
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import anchor_path, is_exclusion
from kontext.domain.records.names import get_source_file
from kontext.domain.routing.paths import dirname

_MOST_PATTERNS = 5
_FIRM = 0.5  # A file that cites this entry and one other has that much support.
_FILES_FOR_A_FOLDER = 3

_Support = dict[str, list[tuple[float, LinkReason]]]


class ProposalGrounds(NamedTuple):
    """Everything in one checkout on which a proposal can rest."""

    tree: FileTree
    checkout: CheckoutFacts
    tables: Mapping[str, Rows]  # These are the whole tables, by the kind of signal.


Proposal = Mapping[str, Sequence[LinkReason]]
"""The `paths` that an entry should have, in order, each with its reasons."""


def make_grounds(
    tracked: Collection[str],
    renames: Iterable[Rename],
    checkout: CheckoutFacts,
    tables: Mapping[str, Rows],
) -> ProposalGrounds:
    """What a table says of a file's former path holds for the path that the file has now."""
    followed = {kind: dict(rows) for kind, rows in tables.items()}
    for old, new in trace_renames(renames, tracked).items():
        for rows in followed.values():
            if old in rows and old not in tracked:
                rows[new] = [*rows.get(new, ()), *rows[old]]
    return ProposalGrounds(build_file_tree(sorted(tracked)), checkout, followed)


def list_entries_lacking_paths(catalog: Catalog, moved: MovedPatterns) -> list[Entry]:
    """The entries that need a proposal. A convention without paths holds everywhere as it is.

    A log's section is left out: it cannot be edited, and so would stop all the others.
    """
    return [
        entry
        for entry in filter(catalog.is_active, catalog.entries)
        if get_source_file(entry.file) == entry.file
        if (not entry.paths and entry.kind != "convention")
        or not moved.keys().isdisjoint(entry.paths)
    ]


def propose_paths(entry: Entry, moved: MovedPatterns, grounds: ProposalGrounds) -> Proposal | None:
    """For an entry that states its paths, the only proposal is to follow its renamed files."""
    if not entry.paths:
        return _propose_first_paths(entry, grounds)
    was = {new: old for old in entry.paths for new in moved.get(old, ())}
    because = {
        new: [LinkReason("history", f"`{was[new]}` was renamed to `{new}`")] if new in was else []
        for new in mend_patterns(entry.paths, moved)
    }
    return because if was else None


def is_dismissed(entry: Entry, proposal: Proposal, dismissed: Collection[str]) -> bool:
    """A dismissal holds whatever paths the proposal gains.

    It does not hold for files that are renamed later, which the entry would otherwise lose.
    """
    if not entry.paths:
        return bool(dismissed)
    return any(path in dismissed for path in proposal if path not in entry.paths)


def leave_out(entry: Entry, proposal: Proposal, unwanted: Collection[str]) -> Proposal | None:
    """The proposal without some of its new paths; None if the entry would then govern nothing."""
    kept = {p: because for p, because in proposal.items() if p in entry.paths or p not in unwanted}
    return None if all(map(is_exclusion, kept)) else kept


def find_linked_places(entry: Entry, grounds: ProposalGrounds) -> Proposal:
    """Every file and folder that direct evidence ties to an entry, the firmest first."""
    support = _collect_support(entry.file, grounds)
    living = (place for place in support if is_in_tree(place, grounds.tree))
    best = sorted(living, key=lambda place: (-_sum_weights(support[place]), place))
    return {place: _keep_one_of_each_kind(support[place]) for place in best}


def _propose_first_paths(entry: Entry, grounds: ProposalGrounds) -> Proposal | None:
    """At most five patterns, the firmest first. Each matches something that exists."""
    tree = grounds.tree
    firm = {
        place: reasons
        for place, reasons in _collect_support(entry.file, grounds).items()
        if _sum_weights(reasons) >= _FIRM and is_in_tree(place, tree) and _can_be_named(place)
    }
    # Tests follow the code, unless tests are all that the entry is about.
    firm = {place: reasons for place, reasons in firm.items() if not is_test(place)} or firm
    merged = _merge_into_folders(firm, tree)
    best = sorted(merged, key=lambda place: (-_sum_weights(merged[place]), place))[:_MOST_PATTERNS]
    because = {_make_pattern(place, tree): _keep_one_of_each_kind(merged[place]) for place in best}
    return because if best else None


def _collect_support(entry: str, grounds: ProposalGrounds) -> _Support:
    support: _Support = {}
    for signal in SIGNALS:
        if signal.find_places:
            rows = grounds.tables.get(signal.kind, {})
            for place, weight, detail in signal.find_places(entry, grounds.checkout, rows):
                support.setdefault(place, []).append((weight, LinkReason(signal.kind, detail)))
    return support


def _merge_into_folders(firm: _Support, tree: FileTree) -> _Support:
    """A narrow folder stands for its files when it is named, or when most of them are firm."""
    counts = Counter(f"{dirname(place)}/" for place in firm if not place.endswith("/"))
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


def _sum_weights(reasons: list[tuple[float, LinkReason]]) -> float:
    return sum(weight for weight, _ in reasons)


def _keep_one_of_each_kind(reasons: list[tuple[float, LinkReason]]) -> tuple[LinkReason, ...]:
    return tuple({reason.kind: reason for _, reason in reasons}.values())


def _can_be_named(place: str) -> bool:
    """A wildcard in a file's name would govern its neighbours too."""
    return is_own_code(place) and place.isprintable() and set(place).isdisjoint("*?\\`")


def _make_pattern(place: str, tree: FileTree) -> str:
    pattern = anchor_path(f"{place}**" if place.endswith("/") else place)
    return drop_needless_anchor(pattern, tree.by_name.get(place, ()))
