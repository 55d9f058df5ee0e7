"""Which changes to a checkout are a task's.

Each turn is compared by itself. Turns are joined for a file only where one found it as the one
before had left it, so what anyone did between two turns is in no part of the task's change.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from kontext.domain.projects.conversation import ToolCall
from kontext.domain.projects.task import Authors, Span, Task, Tree
from kontext.domain.routing import paths

FILE_KINDS = ("edit", "delete", "move")  # of the tool calls that change the files which they name
_READING_KINDS = ("read", "search", "fetch")


class Difference(NamedTuple):
    path: str
    change: str  # added, deleted, modified or renamed
    added: int | None  # this and the next count lines, and are None for what is not shown as text
    removed: int | None
    old_path: str | None = None  # of a file that was renamed
    versions: tuple[str, str] = ("", "")  # the old and the new mode with its blob


class Part(NamedTuple):
    """What one turn did to a file, or several turns with no other edit of it between them."""

    span: Span
    difference: Difference


def join_turns(changes: Iterable[Part]) -> dict[tuple[str, str], list[Span]]:
    """The spans of each file's parts, by checkout and path, given each turn's changes in order."""
    spans: dict[tuple[str, str], list[Span]] = {}
    left: dict[tuple[str, str], str] = {}
    for span, difference in changes:
        own = spans.setdefault(file := (span.checkout, difference.path), [])
        is_untouched = left.get(file) == difference.versions[0]
        own.append(own.pop()._replace(after=span.after) if is_untouched else span)
        left[file] = difference.versions[1]
    return spans


def add_up(parts: Sequence[Part]) -> Difference:
    """One file's parts as one change."""
    every = [part.difference for part in parts]
    first, last = every[0], every[-1]
    if last.change == "deleted":
        change, old_path = "deleted", None
    elif first.change == "added":
        change, old_path = "added", None
    else:
        old_path = next((each.old_path for each in every if each.old_path), None)
        change = "renamed" if old_path else "modified"
    if any(each.added is None for each in every):
        return Difference(last.path, change, None, None, old_path)
    added, removed = sum(it.added or 0 for it in every), sum(it.removed or 0 for it in every)
    return Difference(last.path, change, added, removed, old_path)


def name_authors(checkout: str, calls: Collection[ToolCall]) -> Authors:
    """What an agent's own reports say of a turn. A command or a subagent may change any file."""
    edits = [call for call in calls if call.kind in FILE_KINDS and call.paths]
    named = (path for call in edits if call.status != "failed" for path in call.paths)
    return Authors(
        reported=tuple(sorted({path.removeprefix(f"{checkout}/") for path in named})),
        is_report_whole=len(edits) == sum(call.kind not in _READING_KINDS for call in calls),
    )


class Overlap(NamedTuple):
    """The time in which a turn and one of another task both ran in a checkout."""

    span: Span
    task: Task
    authors: Authors


def find_overlaps(span: Span, others: Iterable[Task]) -> Iterator[Overlap]:
    """The turns of either task have recorded the files at both ends of such a time."""
    for task in others:
        for number, turn in enumerate(task.turns, 1):
            start = next((it for it in turn.before if it.checkout == span.checkout), None)
            end = next((it for it in turn.after if it.checkout == span.checkout), None)
            is_running = task.state == "running" and number == len(task.turns)
            if start and start.time and (end or is_running or start.time > span.before.time):
                since = max(span.before, start, key=_get_time)
                until = min(span.after, end or span.after, key=_get_time)
                if since.time < until.time and since.id != until.id:
                    yield Overlap(Span(span.checkout, since, until), task, turn.authors)


def _get_time(tree: Tree) -> int:
    return tree.time


def list_doubts(task: Task, place: str, own: Authors, overlaps: Iterable[Overlap]) -> list[str]:
    """Why a file's change in a turn may not be the task's, given the overlaps that changed it."""
    name = paths.relative_path(task.checkout, place)
    doubts = []
    for _, other, theirs in overlaps:
        if paths.relative_path(other.checkout, place) in theirs.reported:
            doubts.append(f"{other.id} edited it meanwhile")
        elif not (theirs.is_report_whole or name in own.reported):
            doubts.append(f"{other.id} may have edited it meanwhile")
    if not doubts and name in own.of_other_sessions:
        doubts.append("another agent session may have edited it meanwhile")
    if not doubts and own.is_report_whole and name not in own.reported:
        doubts.append("it changed in a turn in which this task's agent reported no edit of it")
    return doubts
