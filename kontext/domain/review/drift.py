"""Which entries a range of commits left behind."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.file_index import FileIndex
from kontext.domain.knowledge.freshness import CommitChange, Watch, unseen_changes
from kontext.domain.routing.paths import join


class Span(NamedTuple):
    """A range, and the history around it. Each list has a commit before its parents."""

    tip: str
    ancestry: Mapping[str, Sequence[str]]  # parents, from the newest commit whose edits count
    inside: Sequence[CommitChange]
    later: Sequence[CommitChange]
    undone: Sequence[CommitChange]  # what a gitlink that moved backwards took away

    def changes(self, now: str) -> list[CommitChange]:
        """What the range changed. Files that it undid count as changed by its tip."""
        reverted = sorted({file for change in self.undone for file in change.files})
        if not reverted:
            return list(self.inside)
        own = [file for change in self.inside[:1] for file in change.files]
        return [
            CommitChange(self.tip, self.ancestry[self.tip], now, [*own, *reverted]),
            *self.inside[1:],
        ]


class Drifted(NamedTuple):
    entry: Entry
    commits: int
    files: list[str]


def default_base(head: str | None, fork_point: str | None, parent: str | None) -> str | None:
    """Where HEAD left the default branch; on that branch, the last commit's parent."""
    return fork_point if fork_point not in (None, head) else parent


def through_gitlinks(
    changes: Sequence[CommitChange], moved: Mapping[str, Sequence[str]]
) -> list[CommitChange]:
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


def drifted(span: Span, changes: Sequence[CommitChange], watches: Sequence[Watch]) -> list[Drifted]:
    """The entries whose paths the changes touched, with no edit or confirmation afterwards."""
    counted = {change.commit for change in changes}
    known = {change.commit: change for change in [*span.later, *changes]}
    history = [
        known.get(commit) or CommitChange(commit, parents, "", ())
        for commit, parents in span.ancestry.items()
    ]
    commits_of: dict[str, set[str]] = {}
    for change in changes:
        for file in change.files:
            commits_of.setdefault(file, set()).add(change.commit)
    found, changed = [], FileIndex(commits_of)
    for (entry, *_), unseen in zip(watches, unseen_changes(history, watches), strict=True):
        if unseen_commits := {change.commit for change in unseen} & counted:
            files = [f for f in changed.covered_by(entry.paths) if commits_of[f] & unseen_commits]
            found.append(Drifted(entry, len(unseen_commits), sorted(files)))
    return found
