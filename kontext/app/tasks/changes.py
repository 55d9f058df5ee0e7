"""task changes: what a task's turns did to the files of its checkout."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from itertools import product

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.git import snapshots
from kontext.adapters.git.program import Git
from kontext.adapters.state.project_store import ProjectStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.pins import find_checkout_at
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.app.tasks.recording import record_authors, record_trees
from kontext.domain import reasons as core_reasons
from kontext.domain.projects import reasons
from kontext.domain.projects.changes import (
    Difference,
    Part,
    add_up,
    find_overlaps,
    join_turns,
    list_doubts,
)
from kontext.domain.projects.task import (
    Span,
    Task,
    is_open_ended,
    list_spans,
)
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.secrets.redaction import redact_diff
from kontext.domain.text import fit_line, split_lines

_LONGEST_DIFF = 200_000


class TaskHistory:
    """What a task's turns did to each file, in all of them or `only` in one."""

    def __init__(
        self, call: Call, store: ProjectStore, task: Task, only: int | None = None
    ) -> None:
        self._call, self._store, self._task = call, store, task
        self._known: dict[Span, dict[str, Difference]] = {}
        is_lost = store.has_lost_worktree(task)
        is_open = is_open_ended(task.turns) and not is_lost
        self._now = record_trees(call, task.checkout) if is_open else ()
        numbers = [only] if only else range(1, len(task.turns) + 1)
        spans = {span: n for n in numbers for span in list_spans(task.turns, self._now, n)}
        self.gits: dict[str, Git] = {}
        for root, last in {span.checkout: span for span in spans}.items():
            if not is_lost and (checkout := find_checkout_at(call, root)):
                self.gits[root] = call.repository(checkout).git
            elif kept := self._find_keeper(last):
                self.gits[root] = kept
            else:
                call.notes.add(reasons.CHANGES_GONE(checkout=root))
        self._turns = {span: number for span, number in spans.items() if span.checkout in self.gits}

    def _find_keeper(self, span: Span) -> Git | None:
        """The repository that still has the snapshots of a checkout that is gone."""
        kept = self._store.list_kept_repositories(self._task)
        gits = (self._call.repositories.get(dirs).git for dirs in kept)
        return next((git for git in gits if snapshots.has_snapshots(git, span)), None)

    def _compare(self, span: Span) -> dict[str, Difference]:
        if span not in self._known:
            found = snapshots.compare_snapshots(self.gits[span.checkout], span)
            self._known[span] = self._call.notes.attempt(lambda: {it.path: it for it in found}, {})
        return self._known[span]

    @cached_property
    def files(self) -> list[list[Part]]:
        """The parts of each file's change, in order."""
        changes = (Part(span, it) for span in self._turns for it in self._compare(span).values())
        files = {
            (root, path): parts
            for (root, path), spans in join_turns(changes).items()
            if (
                parts := [
                    Part(s, self._compare(s)[path]) for s in spans if path in self._compare(s)
                ]
            )
        }
        self._call.notes.attempt(lambda: self._join_renames(files), None)
        return list(files.values())

    def _join_renames(self, files: dict[tuple[str, str], list[Part]]) -> None:
        """Make one part of a deletion and an addition that git takes for a rename."""
        firsts = {file: parts[0] for file, parts in files.items()}
        lasts = {file: parts[-1] for file, parts in files.items()}
        starts = {f: it.span.before for f, it in lasts.items() if it.difference.change == "deleted"}
        ends = {f: it.span.after for f, it in firsts.items() if it.difference.change == "added"}
        for before, after in product(dict.fromkeys(starts.values()), dict.fromkeys(ends.values())):
            if (root := before.checkout) != after.checkout:
                continue
            for rename in snapshots.find_renames(
                self.gits[root], span := Span(root, before, after)
            ):
                old, new = (root, rename.old_path or ""), (root, rename.path)
                if (starts.get(old), ends.get(new)) == (before, after) and new in files:
                    del starts[old], ends[new]
                    files[new] = [*files.pop(old)[:-1], Part(span, rename), *files[new][1:]]

    def find_doubts(self) -> dict[str, list[str]]:
        """Why a change may be another's, by the file's absolute path."""
        task = self._task
        doubts: dict[str, list[str]] = defaultdict(list)
        times = [tree.time for span in self._turns for tree in (span.before, span.after)]
        others = self._store.list_tasks_between(min(times), max(times)) if times else []
        for span, number in self._turns.items():
            authors = (turn := task.turns[number - 1]).authors
            if turn.state == "running":
                authors = replace(
                    record_authors(self._call, task, self._now, ()), is_report_whole=False
                )
            overlaps = list(find_overlaps(span, (it for it in others if it.id != task.id)))
            for path in self._compare(span):
                place = paths.join(span.checkout, path)
                shared = (each for each in overlaps if path in self._compare(each.span))
                doubts[place] += list_doubts(task, place, authors, shared)
                if turn.state != "running" and not turn.after:
                    doubts[place].append(f"the end of turn {number} was not recorded")
        return doubts


@dataclass(frozen=True, slots=True)
class ChangedFile:
    path: str  # from the task's checkout
    change: str  # added, deleted, modified or renamed
    added: int | None  # this and the next count lines; None for a binary, large or secret file
    removed: int | None
    diff: str | None  # only for a path that was asked for
    old_path: str | None = None  # of a file that was renamed
    doubt: str | None = None  # why some or all of the change may be another's


@dataclass(frozen=True)
class TaskChanges(Answer):
    files: PVector[ChangedFile]
    base: str | None  # the checkout's commit when the first turn began

    def _lines(self) -> Iterator[str]:
        for file in self.files:
            lines = "" if file.added is None else f" (+{file.added} -{file.removed})"
            source = f"{file.old_path} to " if file.old_path else ""
            yield fit_line(f"{file.change} {source}{file.path}{lines}")
            if file.doubt:
                yield f"  Perhaps not this task's: {file.doubt}."
            yield from split_lines(file.diff or "")
        if not self.files:
            yield "No changes."


class ChangesRequest(Request[TaskChanges]):
    id: str = argument("The task's id.", positional=True)
    _: KW_ONLY
    paths: Sequence[str] = argument("Only this file, with its diff.", default=(), flag="--path")
    turn: int | None = argument(
        "Only this turn's, counted from 1.", default=None, bounds=(1, 2**31)
    )

    def run(self, call: Call) -> Result[TaskChanges, Refusal]:
        return Result.do(
            self.show(call, task, TaskHistory(call, store, task, self.turn))
            for store in open_projects(call)
            for task in store.task(self.id).bind(self._require_turn)
        )

    def _require_turn(self, task: Task) -> Result[Task, Refusal]:
        if (self.turn or 0) > len(task.turns):
            wanted = f"one of the task's turns, of which it has had {len(task.turns)}"
            return Failure(core_reasons.BAD_ARGUMENT(name="turn", value=self.turn, wanted=wanted))
        return Success(task)

    def show(self, call: Call, task: Task, history: TaskHistory) -> TaskChanges:
        if task.opened_with and not any(turn.before for turn in task.turns):
            call.notes.add(reasons.CHANGES_UNRECORDED())
        doubts = history.find_doubts()
        files = [
            file
            for parts in history.files
            if (file := self._show_file(history.gits, task, parts, doubts))
        ]
        starts = (tree for turn in task.turns for tree in turn.before)
        base = next((tree.head for tree in starts if tree.checkout == task.checkout), "")
        in_order = pvector(sorted(files, key=lambda file: file.path))
        return TaskChanges(in_order, base or None)

    def _show_file(
        self,
        gits: Mapping[str, Git],
        task: Task,
        parts: Sequence[Part],
        doubts: Mapping[str, Sequence[str]],
    ) -> ChangedFile | None:
        root, found = parts[0].span.checkout, add_up(parts)
        places = [paths.join(root, it) for it in (found.path, found.old_path) if it]
        name, *former = (paths.relative_path(task.checkout, place) for place in places)
        if self.paths and set(self.paths).isdisjoint([name, *former, *places]):
            return None
        diff = None
        if self.paths and found.added is not None:
            diff = "".join(_read_diff(gits[root], part) for part in parts)
            if len(diff) > _LONGEST_DIFF:
                diff = f"{diff[:_LONGEST_DIFF]}\n[Cut at {_LONGEST_DIFF:,} characters.]"
        doubt = "; ".join(dict.fromkeys(it for place in places for it in doubts.get(place, ())))
        old_path = former[0] if former else None
        counts = found.added, found.removed
        return ChangedFile(name, found.change, *counts, diff, old_path, doubt or None)


def _read_diff(git: Git, part: Part) -> str:
    return redact_diff(snapshots.read_hunks(git, part), *snapshots.read_file_versions(git, part))
