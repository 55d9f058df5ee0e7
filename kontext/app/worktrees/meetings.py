"""For the hook: which other worktrees have changed a file, and whether they conflict with it.

Gathering has three stages, each for fewer worktrees than the last. A cached stamp of each one's
file rules out most. A hash of the file rules out nearly all of the rest. Only then does git run in
a worktree, so those modules are imported late.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from kontext.adapters import clock
from kontext.adapters.disk.files import read_stamp
from kontext.adapters.git.config import stamp_merge_settings
from kontext.adapters.git.standings import Standing, list_standings
from kontext.app.call import Call
from kontext.app.notes import attempt_quietly
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.worktrees import telling
from kontext.domain.worktrees.telling import Edit, Meeting

if TYPE_CHECKING:
    from kontext.adapters.git.prediction import Predictor
    from kontext.adapters.git.work import Work

_MOST_SECONDS = 5.0  # what is known by then is told, and the next hook continues

_Sighting = tuple[Any, ...]  # an `Edit` and when its worktree was last active, or else empty


class Neighbours(ExitStack):
    """The other worktrees of `top`'s clone. `known` is what the session has been told."""

    def __init__(self, call: Call, top: Checkout, known: Mapping[str, str]) -> None:
        super().__init__()
        self._call, self._top, self._known = call, top, known
        self._deadline = clock.read_ticks() + _MOST_SECONDS
        self._works: dict[tuple[str, str], Work] = {}
        self.found_idle: dict[str, str] = {}  # for the session to remember

    def find_meetings(self, found: Location, *, is_edited: bool) -> Iterator[Meeting]:
        file = paths.strip_folder(self._top.root, found.place)
        for other, (edit, last_active) in self._find_sightings(found, file):
            key = telling.make_key(file, other.root)
            is_news = telling.can_be_news(self._known, key, is_edited=is_edited)
            if is_news and not self._is_idle(other, last_active):
                meeting = Meeting(file, other.root, other.branch, Edit(*edit))
                judge = partial(self._predict_conflict, other, meeting, found.checkout or self._top)
                conflicts = is_edited and self._has_time() and attempt_quietly(judge, False)
                yield meeting._replace(conflicts=conflicts)

    @cached_property
    def _standings(self) -> dict[str, Standing]:
        dirs = self._call.probe.dirs[self._top.root]
        return {each.root: each for each in list_standings(self._call.repositories, dirs)}

    @cached_property
    def _predictor(self) -> Predictor:
        from kontext.adapters.git.prediction import Predictor

        return self.enter_context(Predictor())

    @property
    def _mine(self) -> Standing:
        return self._standings[self._top.root]

    def _has_time(self) -> bool:
        return clock.read_ticks() < self._deadline

    def _get_base(self, other: Standing) -> str | None:
        return self._mine.fork if other.is_target_of(self._mine) else other.fork

    def _make_stamp(self, other: Standing, file: str) -> str:
        place = f"{other.root}/{file}"
        seen = read_stamp(place) or os.path.isdir(paths.parent(place))
        return f"{other.root} {seen} {other.head} {self._get_base(other)}"

    def _find_sightings(self, found: Location, file: str) -> list[tuple[Standing, _Sighting]]:
        if self._top.root not in self._standings or not self._mine.head:
            return []
        others = {
            self._make_stamp(other, file): other
            for other in self._standings.values()
            if other.root != self._top.root and self._get_base(other)
        }
        cache, name, key = self._call.repository(self._top).cache, f"met:{file!a}", self._mine.head
        kept: dict[str, _Sighting] = cache.recall(name, key) or {}
        # The target's moving matters only to those that have changed the file: it may have landed.
        seen = {
            stamp: kept[stamp]
            for stamp, other in others.items()
            if stamp in kept and (not kept[stamp] or list(kept[stamp][2]) == list(other.tips))
        }
        if new := {stamp: other for stamp, other in others.items() if stamp not in seen}:
            suspects = self._select_suspects(found, list(new.values()))
            for stamp, other in new.items():
                if other not in suspects:
                    seen[stamp] = ()
                elif self._has_time():
                    sighting = attempt_quietly(partial(self._inspect, other, file), None)
                    seen |= {} if sighting is None else {stamp: sighting}
            cache.keep(name, key, seen)
        return [(other, seen[stamp][:2]) for stamp, other in others.items() if seen.get(stamp)]

    def _select_suspects(self, found: Location, others: Sequence[Standing]) -> list[Standing]:
        from kontext.adapters.git.file_edits import select_suspects

        assert found.checkout is not None
        above = [each.parent for each in self._call.relations().lineage(found.checkout)]
        lineage = [
            each
            for each in [*reversed(above), found.checkout]
            if paths.is_within(each.root, self._top.root)
        ]
        present = (each for each in others if os.path.exists(f"{each.root}/.git"))
        bases = [(each, self._get_base(each) or "") for each in present]
        return select_suspects(list(map(self._call.repository, lineage)), found.path, bases)

    def _read_work(self, standing: Standing, file: str = ".") -> Work:
        """Only that file is looked at, unless it is gone and so may have been moved."""
        from kontext.adapters.git.work import read_work

        key = standing.root, file if os.path.lexists(f"{standing.root}/{file}") else "."
        if key not in self._works:
            dirs = standing.locate(self._top.common_dir)
            self._works[key] = read_work(self._call.repositories, dirs, key[1])
        return self._works[key]

    def _list_shared_ends(self, other: Standing) -> list[str]:
        """What these commits have is not the other's own work."""
        return [self._mine.head or "", *(() if other.is_target_of(self._mine) else other.tips)]

    def _inspect(self, other: Standing, file: str) -> _Sighting:
        predictor, work = self._predictor, self._read_work(other, file)
        commit = predictor.snapshot(work)
        edit = predictor.describe_edit(work.git, file, commit, *self._list_shared_ends(other))
        tips = () if other.is_target_of(self._mine) else other.tips
        if edit is None or any(predictor.has_landed(work.git, commit, tip) for tip in tips):
            return ()
        return edit, self._find_last_activity(other, work, [file]), other.tips

    def _find_last_activity(self, other: Standing, work: Work, files: Sequence[str]) -> float:
        from kontext.adapters.git.work import find_last_activity

        return find_last_activity(work, files, has_commits=other.head != self._get_base(other))

    def _is_idle(self, other: Standing, last_active: float) -> bool:
        """If the file itself is old, the whole worktree is looked at, once for a session."""
        if not telling.is_idle(last_active, clock.read_seconds()):
            return False
        key, version = telling.make_key("", other.root), other.head or ""
        if version in (self._known.get(key), self.found_idle.get(key)) or not self._has_time():
            return True
        work = self._read_work(other)
        commit = self._predictor.snapshot(work)
        changed = self._predictor.list_changes(work.git, commit, *self._list_shared_ends(other))
        last_active = self._find_last_activity(other, work, list(changed))
        if is_idle := telling.is_idle(last_active, clock.read_seconds()):
            self.found_idle[key] = version
        return is_idle

    def _predict_conflict(self, other: Standing, meeting: Meeting, owner: Checkout) -> bool:
        def predict() -> bool:
            mine, theirs = (self._read_work(each, meeting.file) for each in (self._mine, other))
            places = [(mine, theirs)] if self._mine.may_merge(other) else []
            places += [(theirs, mine)] if other.may_merge(self._mine) else []
            return all(conflicts_in(*each) for each in places)

        def conflicts_in(here: Work, there: Work) -> bool:
            commits = map(self._predictor.snapshot, (here, there))
            files = self._predictor.find_conflicts(here.git, *commits)
            return meeting.file in files or meeting.edit.moved_to in files

        both, folders = (self._mine, other), paths.list_parent_folders(meeting.file)
        owners = [self._call.probe.dirs[each.root] for each in (self._top, owner)]
        key = [
            *stamp_merge_settings(owners, self._call.session.environment),
            *(read_stamp(f"{each.root}/{it}/.gitattributes") for each in both for it in folders),
            *(self._make_stamp(each, meeting.file) for each in both),
        ]
        cache = self._call.repository(self._top).cache
        return cache.remember(f"conflicts:{other.root!a}", [meeting.file, *key], predict)
