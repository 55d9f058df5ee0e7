"""Which entries a range of commits left behind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.freshness import Change, Watch, unseen_changes
from kontext.domain.knowledge.globs import any_covers
from kontext.domain.routing.paths import join


class Span(NamedTuple):
    """A range, and the history around it. Each list has a commit before its parents."""

    tip: str
    ancestry: Mapping[str, Sequence[str]]  # parents, from the newest commit whose edits count
    inside: Sequence[Change]
    later: Sequence[Change]
    undone: Sequence[Change]  # what a gitlink that moved backwards took away

    def changes(self, now: str) -> list[Change]:
        """What the range changed. What it undid is as much a change, and the tip is its mark."""
        reverted = sorted({file for change in self.undone for file in change.files})
        if not reverted:
            return list(self.inside)
        own = [file for change in self.inside[:1] for file in change.files]
        return [Change(self.tip, self.ancestry[self.tip], now, [*own, *reverted]), *self.inside[1:]]


class Drifted(NamedTuple):
    entry: Entry
    commits: int
    files: list[str]


def through_gitlinks(changes: Sequence[Change], moved: Mapping[str, Sequence[str]]) -> list[Change]:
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


def drifted(span: Span, changes: Sequence[Change], watches: Sequence[Watch]) -> list[Drifted]:
    """The entries whose paths the changes touched, with no edit or confirmation afterwards."""
    counted = {change.commit for change in changes}
    known = {change.commit: change for change in [*span.later, *changes]}
    history = [
        known.get(commit) or Change(commit, parents, "", ())
        for commit, parents in span.ancestry.items()
    ]
    found = []
    for (entry, _), unseen in zip(watches, unseen_changes(history, watches), strict=True):
        if guilty := [change for change in unseen if change.commit in counted]:
            files = {f for change in guilty for f in change.files if any_covers(entry.paths, f)}
            found.append(Drifted(entry, len(guilty), sorted(files)))
    return found
