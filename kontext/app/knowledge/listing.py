"""Entries with their references and marks."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyrsistent import pvector

from kontext.adapters import clock
from kontext.adapters.git import directories
from kontext.app.knowledge.view import View
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.freshness import Watch, unseen_changes
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.marks import marks


def is_settled(view: View, entry: Entry) -> bool:
    """Accepted and committed: fit to put before an agent that did not ask."""
    return view.catalog.status(entry) == "accepted" and view.is_committed(entry)


def listed(view: View, entries: Sequence[Entry]) -> list[ListedEntry]:
    if not entries:
        return []
    catalog, today = view.catalog, clock.today()
    threshold = view.store.settings.threshold_commits
    since: Mapping[str, int] = view.call.attempt(lambda: _commits_since(view, entries), {})
    challenged = view.inbox.challenged_files if view.inbox else set()

    def describe(entry: Entry) -> ListedEntry:
        status, is_committed = catalog.status(entry), view.is_committed(entry)
        shortfalls = marks(
            entry,
            status=status,
            is_committed=is_committed,
            is_challenged=entry.file in challenged,
            confirmations=view.confirmations.get(catalog.label(entry), ()),
            commits_since=since.get(entry.file, 0) if is_committed else 0,
            threshold=threshold,
            today=today,
        )
        return ListedEntry(
            ref=view.ref(entry),
            id=entry.id,
            root=view.root,
            file=entry.file,
            kind=entry.kind,
            title=entry.title,
            status=status,
            date=entry.date,
            paths=entry.paths,
            marks=pvector(shortfalls),
            summary=entry.summary,
            raw_status=entry.raw_status,
            supersedes=pvector(map(view.ref, catalog.predecessors(entry))),
            superseded_by=pvector(map(view.ref, catalog.successors(entry))),
        )

    return [describe(entry) for entry in entries]


def watches(view: View) -> list[Watch]:
    """The entries that history can leave behind. An uncommitted edit is a fresh look."""
    catalog = view.catalog
    return [
        Watch(entry, view.confirmations.get(catalog.label(entry), ()))
        for entry in catalog.entries
        if _is_watched(view, entry)
    ]


def _is_watched(view: View, entry: Entry) -> bool:
    return bool(entry.paths) and view.catalog.is_active(entry) and view.is_committed(entry)


def _commits_since(view: View, wanted: Sequence[Entry]) -> Mapping[str, int]:
    """Counts for committed entries, which HEAD fixes: one pass serves until HEAD moves."""
    files_wanted = [entry.file for entry in wanted if _is_watched(view, entry)]
    if view.head is None or not files_wanted:
        return {}
    repository, name, settings = view.repository, f"{view.slot}:since", view.store.settings
    log = layout.confirmations_file(settings)
    depth = directories.depth_stamp(view.dirs)
    key = [view.head, view.tree.stamp(log), depth, settings.threshold_commits]
    counts: dict[str, int] = repository.cache.recall(name, key) or {}
    if all(file in counts for file in files_wanted):
        return counts

    from kontext.adapters.git import history

    watched = watches(view)
    counts = dict.fromkeys((watch.entry.file for watch in watched), 0)
    parents = history.ancestry(repository.git, view.head)
    if len(parents) > settings.threshold_commits:
        changes = history.changes(repository, parents, view.call.session.progress)
        counts = dict(zip(counts, map(len, unseen_changes(changes, watched)), strict=True))
    return repository.cache.keep(name, key, counts)
