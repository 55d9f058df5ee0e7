"""Recording a checkout's files around a turn, and who is known to have edited them."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial

from kontext.adapters import clock
from kontext.adapters.cache import activity_log
from kontext.adapters.disk.files import read_change_time
from kontext.adapters.git.snapshots import compare_snapshots, take_snapshot
from kontext.app.call import Call
from kontext.app.notes import attempt_quietly
from kontext.app.projects.pins import find_checkout_at
from kontext.domain.projects.changes import name_authors
from kontext.domain.projects.conversation import ToolCall
from kontext.domain.projects.task import Authors, Task, Tree, list_spans
from kontext.domain.review.turns import LONGEST_COMMAND, find_busy_actors, parse_activity
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout


def record_trees(call: Call, root: str) -> tuple[Tree, ...]:
    """Record the files of a checkout and its submodules, skipping any that git cannot read."""

    def record_tree(checkout: Checkout) -> Tree:
        repository = call.repository(checkout)
        id, head = take_snapshot(repository), repository.head().commit or ""
        return Tree(checkout.root, id, head, clock.read_nanoseconds())

    top = find_checkout_at(call, root)
    checkouts = [top, *call.submodule_checkouts(top)] if top else []
    trees = (call.notes.attempt(partial(record_tree, each), None) for each in checkouts)
    return tuple(filter(None, trees))


def record_authors(
    call: Call, task: Task, now: tuple[Tree, ...], calls: Collection[ToolCall]
) -> Authors:
    """Of the task's last turn. The hooks' log and the files' times will not tell this later."""
    own = name_authors(task.checkout, calls)
    traced = attempt_quietly(lambda: sorted(_trace_other_sessions(call, task, now, own)), [])
    return replace(own, of_other_sessions=tuple(traced))


def _trace_other_sessions(
    call: Call, task: Task, now: tuple[Tree, ...], own: Authors
) -> Iterable[str]:
    for span in list_spans(task.turns, now, len(task.turns)):
        if (checkout := find_checkout_at(call, span.checkout)) is None:
            continue
        top, began = call.relations().outermost(checkout), span.before.time
        log = activity_log.locate_log(call.repository(top).dirs.git_dir)
        rows = map(parse_activity, activity_log.read_rows(log, max(began - LONGEST_COMMAND, 0)))
        if not (theirs := [row for row in rows if row and row.session != task.session]):
            continue
        edited = {file for row in theirs if row.time >= began for file in row.edited}
        for changed in compare_snapshots(call.repository(checkout).git, span):
            place = paths.join(span.checkout, changed.path)
            name = paths.relative_path(task.checkout, place)
            if paths.strip_folder(top.root, place) in edited or (
                name not in own.reported and find_busy_actors(read_change_time(place), theirs)
            ):
                yield name
