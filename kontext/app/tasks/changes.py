"""task changes: the files that changed in a task's checkout while its turns ran."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.git import snapshots
from kontext.adapters.git.program import Git
from kontext.adapters.git.snapshots import take_snapshot
from kontext.adapters.state.project_store import ProjectStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.pins import find_checkout_at
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.domain import reasons as core_reasons
from kontext.domain.projects import reasons
from kontext.domain.projects.task import (
    Span,
    Task,
    Tree,
    group_files_by_span,
    is_open_ended,
    list_spans,
)
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets.redaction import redact_diff
from kontext.domain.text import fit_line, split_lines

_LONGEST_DIFF = 200_000


def record_trees(call: Call, root: str) -> tuple[Tree, ...]:
    """Record the files of a checkout and its submodules, skipping any that git cannot read."""

    def record_tree(checkout: Checkout) -> Tree | None:
        repository = call.repository(checkout)
        return call.notes.attempt(
            lambda: Tree(checkout.root, take_snapshot(repository), repository.head().commit or ""),
            None,
        )

    top = find_checkout_at(call, root)
    checkouts = [top, *call.submodule_checkouts(top)] if top else []
    return tuple(filter(None, map(record_tree, checkouts)))


def _find_keeper(call: Call, store: ProjectStore, task: Task, span: Span) -> Git | None:
    """The repository that still has the snapshots of a checkout that is gone."""
    gits = (call.repositories.get(dirs).git for dirs in store.list_kept_repositories(task))
    return next((git for git in gits if snapshots.has_snapshots(git, span[1:])), None)


def _join_renames(
    gits: Mapping[str, Git], found: Sequence[tuple[Span, snapshots.Difference]]
) -> list[tuple[Span, snapshots.Difference]]:
    """Make one change of a deletion and an addition that git takes for a rename.

    They are compared from the first turn that changed one to the last that changed the other.
    """
    files = {(span.checkout, each.path): (span, each) for span, each in found}
    starts = {key: span.before for key, (span, each) in files.items() if each.change == "deleted"}
    ends = {key: span.after for key, (span, each) in files.items() if each.change == "added"}
    firsts, lasts = ({(root, tree) for (root, _), tree in it.items()} for it in (starts, ends))
    spans = sorted(Span(root, a, b) for root, a in firsts for other, b in lasts if other == root)
    for span in spans:
        for rename in snapshots.find_renames(gits[span.checkout], span.before, span.after):
            old, new = (span.checkout, rename.old_path or ""), (span.checkout, rename.path)
            if (starts.get(old), ends.get(new)) == (span.before, span.after):
                del starts[old], ends[new], files[old]
                files[new] = span, rename
    return list(files.values())


@dataclass(frozen=True, slots=True)
class ChangedFile:
    path: str  # from the task's checkout
    change: str  # added, deleted, modified or renamed
    added: int | None  # this and the next count lines; None for a binary, large or secret file
    removed: int | None
    diff: str | None  # only for a path that was asked for
    old_path: str | None = None  # of a file that was renamed


@dataclass(frozen=True)
class TaskChanges(Answer):
    files: PVector[ChangedFile]
    base: str | None  # the checkout's commit when the first turn began

    def _lines(self) -> Iterator[str]:
        for file in self.files:
            lines = "" if file.added is None else f" (+{file.added} -{file.removed})"
            source = f"{file.old_path} to " if file.old_path else ""
            yield fit_line(f"{file.change} {source}{file.path}{lines}")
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
            self._list_changes(call, store, task)
            for store in open_projects(call)
            for task in store.task(self.id).bind(self._require_turn)
        )

    def _require_turn(self, task: Task) -> Result[Task, Refusal]:
        if (self.turn or 0) > len(task.turns):
            wanted = f"one of the task's turns, of which it has had {len(task.turns)}"
            return Failure(core_reasons.BAD_ARGUMENT(name="turn", value=self.turn, wanted=wanted))
        return Success(task)

    def _list_changes(self, call: Call, store: ProjectStore, task: Task) -> TaskChanges:
        is_lost = store.has_lost_worktree(task)
        now = record_trees(call, task.checkout) if is_open_ended(task.turns) and not is_lost else ()
        spans = list(list_spans(task.turns, now, self.turn))
        gits = {}
        for root, last in {span.checkout: span for span in spans}.items():
            if not is_lost and (checkout := find_checkout_at(call, root)):
                gits[root] = call.repository(checkout).git
            elif kept := _find_keeper(call, store, task, last):
                gits[root] = kept
            else:
                call.notes.add(reasons.CHANGES_GONE(checkout=root))
        if task.opened_with and not any(turn.before for turn in task.turns):
            call.notes.add(reasons.CHANGES_UNRECORDED())
        known: dict[Span, list[snapshots.Difference]] = {}

        def differences(span: Span) -> list[snapshots.Difference]:
            if span not in known:
                found = snapshots.compare_snapshots(gits[span.checkout], span.before, span.after)
                known[span] = call.notes.attempt(lambda: list(found), [])
            return known[span]

        changed = ((s, [each.path for each in differences(s)]) for s in spans if s.checkout in gits)
        grouped = group_files_by_span(changed).items()
        found = [(span, it) for span, own in grouped for it in differences(span) if it.path in own]
        files = [
            file
            for span, each in call.notes.attempt(lambda: _join_renames(gits, found), found)
            if (file := self._show_file(gits[span.checkout], task, span, each))
        ]
        starts = (tree for turn in task.turns for tree in turn.before)
        base = next((tree.head for tree in starts if tree.checkout == task.checkout), "")
        in_order = pvector(sorted(files, key=lambda file: file.path))
        return TaskChanges(in_order, base or None)

    def _show_file(
        self, git: Git, task: Task, span: Span, found: snapshots.Difference
    ) -> ChangedFile | None:
        places = [paths.join(span.checkout, it) for it in (found.path, found.old_path) if it]
        names, diff = [paths.relative_path(task.checkout, place) for place in places], None
        if self.paths and set(self.paths).isdisjoint([*names, *places]):
            return None
        if self.paths and found.added is not None:
            diff = snapshots.read_hunks(git, span.before, span.after, found)
            old, new = snapshots.read_file_versions(git, span.before, span.after, found)
            diff = redact_diff(diff, old, new)
            if len(diff) > _LONGEST_DIFF:
                diff = f"{diff[:_LONGEST_DIFF]}\n[Cut at {_LONGEST_DIFF:,} characters.]"
        return ChangedFile(names[0], found.change, found.added, found.removed, diff, *names[1:])
