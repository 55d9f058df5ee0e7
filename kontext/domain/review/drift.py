"""Which entries a range of commits left behind."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.freshness import WatchedEntry, find_unseen_changes
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import FileIndex
from kontext.domain.routing.paths import join


class CommitRange(NamedTuple):
    """A range, and the history around it. Each list has a commit before its parents."""

    tip: str
    ancestry: Mapping[str, Sequence[str]]  # parents, from the newest commit whose edits count
    inside: Sequence[Commit]
    later: Sequence[Commit]
    undone: Sequence[Commit]  # what a gitlink that moved backwards took away

    def changes(self, now: str) -> list[Commit]:
        """What the range changed. Files that it undid count as changed by its tip."""
        reverted = sorted({file for change in self.undone for file in change.files})
        if not reverted:
            return list(self.inside)
        own = [file for change in self.inside[:1] for file in change.files]
        return [
            Commit(self.tip, parents=self.ancestry[self.tip], time=now, files=[*own, *reverted]),
            *self.inside[1:],
        ]


class DriftedEntry(NamedTuple):
    entry: Entry
    commits: int
    files: list[str]


def add_submodule_files(
    changes: Sequence[Commit], moved: Mapping[str, Sequence[str]]
) -> list[Commit]:
    """A commit that moves a submodule also changes the files that changed in it."""
    return [
        change._replace(
            files=[
                *change.files,
                *(join(link, f) for link in change.files for f in moved.get(link, ())),
            ]
        )
        for change in changes
    ]


def find_drifted_entries(
    span: CommitRange, changes: Sequence[Commit], watches: Sequence[WatchedEntry]
) -> list[DriftedEntry]:
    """The entries whose paths the changes touched, with no edit or confirmation afterwards."""
    counted = {change.id for change in changes}
    known = {change.id: change for change in [*span.later, *changes]}
    history = [
        known.get(commit) or Commit(commit, parents=parents)
        for commit, parents in span.ancestry.items()
    ]
    commits_of: dict[str, set[str]] = {}
    for change in changes:
        for file in change.files:
            commits_of.setdefault(file, set()).add(change.id)
    found, changed = [], FileIndex(commits_of)
    for (entry, *_), unseen in zip(watches, find_unseen_changes(history, watches), strict=True):
        if unseen_commits := {change.id for change in unseen} & counted:
            files = [f for f in changed.covered_by(entry.paths) if commits_of[f] & unseen_commits]
            found.append(DriftedEntry(entry, len(unseen_commits), sorted(files)))
    return found
