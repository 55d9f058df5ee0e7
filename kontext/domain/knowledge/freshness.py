"""Which commits changed what an entry governs after it was last looked at."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.confirmations import WITH_CHANGES, Confirmation, parse_confirmations
from kontext.domain.knowledge.snapshot import Freshness
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import FileIndex, attach_exclusions
from kontext.domain.records.names import get_source_file


class WatchedEntry(NamedTuple):
    entry: Entry
    confirmations: Sequence[Confirmation] = ()
    carriers: Collection[str] = ()  # the commits that brought those confirmations' lines


def list_watched_entries(freshness: Freshness, entries: Iterable[Entry]) -> list[WatchedEntry]:
    """The entries that later commits can make stale. An uncommitted edit counts as a review."""
    is_active = freshness.knowledge.catalog.is_active
    return [
        WatchedEntry(entry, freshness.confirmations_of(entry))
        for entry in entries
        if entry.paths and is_active(entry) and freshness.is_committed(entry)
    ]


def attach_carriers(
    watches: Iterable[WatchedEntry], added: Mapping[str, str]
) -> list[WatchedEntry]:
    """`added` has the lines that each commit added to the log, oldest commit first."""
    carrier: dict[Confirmation, str] = {}
    for commit, text in added.items():
        for confirmation in (c for each in parse_confirmations(text).values() for c in each):
            carrier.setdefault(confirmation, commit)
    return [
        watch._replace(
            carriers=frozenset(carrier[c] for c in watch.confirmations if c.holds and c in carrier)
        )
        for watch in watches
    ]


def find_unseen_changes(
    history: Sequence[Commit], watches: Sequence[WatchedEntry]
) -> list[list[Commit]]:
    """For each entry, the commits on its paths that precede no edit or confirmation of it.

    `history` has each commit before its parents. All entries share one pass, a bit each.
    """
    position = {change.id: index for index, change in enumerate(history)}
    touching: dict[str, list[int]] = {}
    for index, change in enumerate(history):
        for file in change.files:
            touching.setdefault(file, []).append(index)

    on_paths = _find_commits_on_paths(touching, watches)
    seen = [0] * len(history)
    seen_until = []
    for bit, (entry, confirmations, _) in enumerate(watches):
        looked_at = list(touching.get(get_source_file(entry.file), ()))
        times = [f"{entry.checked}T24" if entry.checked else ""]
        for confirmation in filter(lambda each: each.holds, confirmations):
            at = _find_position(position, confirmation.commit.removesuffix(WITH_CHANGES))
            if at is None:  # the commit was rewritten or squashed away, so the time has to do
                times.append(confirmation.time)
                continue
            looked_at.append(at)
            if confirmation.commit.endswith(WITH_CHANGES):  # The next commit took them in.
                looked_at += [later for later in on_paths[bit] if later < at][-1:]
        for index in looked_at:
            seen[index] |= 1 << bit
        seen_until.append(max(times))
    for index, change in enumerate(history):
        for parent in change.parents:
            if (at := position.get(parent)) is not None:
                seen[at] = (seen[at] | seen[index]) if seen[at] else seen[index]

    unseen = []
    for bit, touched in enumerate(on_paths):
        mask = 1 << bit
        later = (history[at] for at in touched if not seen[at] & mask)
        # A squash merge is covered, but not its ancestors: whoever confirmed may not have had them.
        later = (change for change in later if change.id not in watches[bit].carriers)
        unseen.append([change for change in later if change.time > seen_until[bit]])
    return unseen


def _find_commits_on_paths(
    touching: dict[str, list[int]], watches: Sequence[WatchedEntry]
) -> list[list[int]]:
    """For each entry, the positions of the commits that changed what it governs."""
    files = FileIndex(touching)
    patterns = [attach_exclusions(watch.entry.paths) for watch in watches]
    on_pattern = {
        pattern: {at for file in files.select(pattern) for at in touching[file]}
        for pattern in set[str]().union(*patterns)
    }
    return [sorted(set().union(*map(on_pattern.__getitem__, each))) for each in patterns]


def _find_position(position: dict[str, int], commit: str) -> int | None:
    if commit in position or not 7 <= len(commit) < 40:
        return position.get(commit)
    return next((at for full, at in position.items() if full.startswith(commit)), None)
