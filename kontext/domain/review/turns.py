"""Which of the breaches in a checkout an agent's turn answers for.

A turn is reviewed like a branch, from the commit at which it began to the working tree. Three kinds
of breach are then taken out: those that were there at the start, those that a pull, a merge or a
checkout brought in, and those that the log of activity traces to another session. A branch that the
turn committed to and then left is reviewed in the same way. Only an edit that names its file shows
who made a breach: while a command runs, the user may be typing too.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from kontext.domain.hosts.actors import Actor
from kontext.domain.records.globs import any_covers
from kontext.domain.review.change import ChangedFile, CheckoutChange, has_made_breach
from kontext.domain.review.rules import Breach, Rule, find_breaches, find_rule_scopes
from kontext.domain.routing import paths

CLOCK_SLACK = 10_000_000  # in nanoseconds; the clock that stamps files lags by a few milliseconds
LONGEST_COMMAND = 3600 * 10**9  # one that has not ended by then belongs to a session that died


class LocatedBreach(NamedTuple):
    breach: Breach
    root: str  # of the outermost checkout
    part: str  # the submodule whose rule it breaks, from there; empty for the checkout's own
    branch: str = ""  # that the turn committed it to, and then left

    @property
    def file(self) -> str:
        return paths.join(self.part, self.breach.file)

    @property
    def signature(self) -> int:
        """The file and the line are left out, since a rename or an edit above changes them."""
        it = self.breach
        return zlib.crc32(
            json.dumps([it.rule.entry.id, it.kind, it.pattern, it.text.strip()]).encode()
        )

    @property
    def trace(self) -> "Trace":
        file = "" if self.breach.kind == "changes_with" else self.file  # it names any one of many
        return Trace(file, self.breach.line, self.signature)


class Trace(NamedTuple):
    """What is kept of a breach, to know it again."""

    file: str
    line: int
    signature: int


class TurnStart(NamedTuple):
    """A checkout as a turn found it. Without a look at it, HEAD is all that is known."""

    base: str | None
    positions: Mapping[str, str]  # in the reflogs of the checkout and its submodules, by path
    breaches: Sequence[Trace] = ()
    changed: Sequence[str] | None = None  # the files that differed from the base, if it was seen
    stash: str | None = None  # the newest one, which has no name any more once it is popped
    tips: Sequence[str] | None = None  # the commits of the local branches, if it was seen


def parse_start(text: str) -> TurnStart:
    start = TurnStart(*json.loads(text))
    return start._replace(breaches=[Trace(*each) for each in start.breaches])


def drop_earlier_breaches(
    found: Sequence[LocatedBreach], earlier: Sequence[Trace], gone: Collection[str]
) -> list[LocatedBreach]:
    """Each earlier breach excuses one that is like it, so a copy of a bad line is still new.

    The line may have moved within its file, or to another one if its file is among those `gone`.
    """
    staying = {trace.file for trace in earlier}.difference(gone)
    likenesses: list[Callable[[Trace], object]] = [
        lambda trace: trace,
        lambda trace: (trace.file, trace.signature),
        lambda trace: (trace.file if trace.file in staying else None, trace.signature),
    ]
    for describe in likenesses:
        unused = defaultdict(list)
        for trace in earlier:
            unused[describe(trace)].append(trace)
        new = []
        for each in found:
            if alike := unused[describe(each.trace)]:
                alike.pop()
            else:
                new.append(each)
        found, earlier = new, [trace for alike in unused.values() for trace in alike]
    return list(found)


Written = Mapping[str, Sequence[ChangedFile] | None]
"""The turn's own changes in each checkout, by its path. None if they are all of its changes."""


def list_versions(file: str, written: Written) -> list[ChangedFile] | None:
    """The turn's own changes to a file. None if no one else's are mixed with them."""
    holder = max((path for path in written if _holds_file(path, file)), key=len)
    name, files = paths.strip_folder(holder, file), written[holder]
    return None if files is None else [each for each in files if each.path == name]


def replace_missing_changes(
    found: Sequence[LocatedBreach],
    root: str,
    change: CheckoutChange,
    rules: Sequence[Rule],
    written: Written,
) -> list[LocatedBreach]:
    """Judge one checkout's `changes_with` again, by only the files that the turn changed itself."""
    files = [
        f for f in change.files if list_versions(paths.join(change.path, f.path), written) != []
    ]
    own = change._replace(files=files)
    breaches = find_breaches(own, find_rule_scopes(own, [r for r in rules if r.entry.changes_with]))
    missing = (each for each in breaches if each.kind == "changes_with" and each.is_binding)
    kept = (it for it in found if (it.part, it.breach.kind) != (change.path, "changes_with"))
    return [*kept, *(LocatedBreach(each, root, change.path) for each in missing)]


def _holds_file(part: str, file: str) -> bool:
    return not part or paths.is_within(file, part)


def select_causes(
    found: Iterable[LocatedBreach], changed: Sequence[str], accept: Callable[[LocatedBreach], bool]
) -> list[LocatedBreach]:
    """Each breach at the first of the files that cause it which is accepted, if there is one."""
    causes = (next(filter(accept, _list_causes(each, changed)), None) for each in found)
    return list(filter(None, causes))


def _list_causes(each: LocatedBreach, changed: Iterable[str]) -> list[LocatedBreach]:
    """A missing change is reported at one file, but any changed file of its rule calls for it."""
    if each.breach.kind != "changes_with":
        return [each]
    within = (paths.strip_folder(each.part, f) for f in changed if _holds_file(each.part, f))
    governed = (f for f in within if any_covers(each.breach.rule.entry.paths or ["**"], f))
    others = (each.breach._replace(file=f, line=1) for f in governed if f != each.breach.file)
    return [each, *(each._replace(breach=breach) for breach in others)]


def is_written_in(each: LocatedBreach, versions: Sequence[ChangedFile]) -> bool:
    """Whether one of these changes to the breach's file made it."""
    return has_made_breach(each.breach.kind, each.breach.text, versions)


class Activity(NamedTuple):
    """One row of the log."""

    time: int
    session: str | None
    agent: str | None
    # `turn` as one starts, `before` and `after` a command, `edit` after one, or `traced` for a
    # breach that a command is found to have made, and which is logged in its actor's name. A breach
    # that was there before an edit, and that no one command is known to have made, is `untraced`.
    kind: str
    edited: Mapping[str, Sequence[int]] = {}  # the signatures of the breaches in each file
    copied: Sequence[str] = ()  # the revisions that a command copies from, as `merge --squash` does

    @property
    def actor(self) -> Actor:
        return Actor(self.session, self.agent)


def parse_activity(row: Sequence[object]) -> Activity | None:
    """None for a damaged row."""
    match [*row, *[{}, []][len(row) - 4 :]]:
        case [
            int(time),
            str() | None as session,
            str() | None as agent,
            str(kind),
            dict(edited),
            list(copied),
        ] if all(isinstance(each, list) for each in edited.values()):
            return Activity(time, session, agent, kind, edited, list(map(str, copied)))
        case _:
            return None


def find_authors(each: LocatedBreach, changed_at: int, log: Sequence[Activity]) -> set[Actor]:
    """Who may have made a breach, whose file last changed at that time. Empty if nobody is known.

    It is the first whose edit left it there, or else whoever was at work on the file just then.
    """
    if (first := _find_first_row(each, changed_at, log)) is None:
        return find_busy_actors(changed_at, log)
    return set() if first.kind == "untraced" else {first.actor}


def is_made_by_edit(each: LocatedBreach, changed_at: int, log: Sequence[Activity]) -> bool:
    first = _find_first_row(each, changed_at, log)
    return first is not None and first.kind == "edit"


def _find_first_row(
    each: LocatedBreach, changed_at: int, log: Sequence[Activity]
) -> Activity | None:
    """An edit's row lists only uncommitted breaches, so a committed one may be in none of them."""
    edits = [row for row in log if each.file in row.edited]
    first = None
    for row in edits:
        if each.signature in row.edited[each.file]:
            first = first or row
        elif row.kind == "edit":
            first = None
    later = next((row for row in edits if row.kind == "edit" and row.time >= changed_at), None)
    if first or later is None:
        return first
    return next((row for row in edits if each.signature in row.edited[each.file]), later)


def find_busy_actors(time: int, log: Sequence[Activity]) -> set[Actor]:
    """Who was running a command at that time."""
    return {actor for actor in {row.actor for row in log} if _was_busy(actor, time, log)}


def _was_busy(actor: Actor, time: int, log: Sequence[Activity]) -> bool:
    """Some hosts report only a command's end. It then began after the actor's previous row."""
    if not (rows := [r for r in log if r.actor == actor and r.kind not in ("traced", "untraced")]):
        return False
    still_to_come = rows[-1]._replace(time=rows[-1].time + LONGEST_COMMAND, kind="")
    return any(
        one.time - CLOCK_SLACK <= time <= following.time
        for one, following in pairwise([*rows, still_to_come])
        if one.kind == "before" or following.kind == "after"
    )


def list_copied_revisions(log: Iterable[Activity], since: int, start: TurnStart) -> set[str]:
    named = {name for row in log if row.time >= since for name in row.copied}
    return {(start.stash or "") if name == "stash" else name for name in named} - {""}


def is_to_blame(actor: Actor, authors: Collection[Actor]) -> bool:
    """A change that nobody is known to have made is the turn's, but not a subagent's."""
    return any(map(actor.answers_for, authors)) if authors else actor.agent is None


def select_untold(
    prefix: str,
    found: Sequence[LocatedBreach],
    checked: Collection[str],
    known: Mapping[str, str],
) -> tuple[list[LocatedBreach], dict[str, str]]:
    """The breaches not yet told, and what to remember under keys that begin with `prefix`.

    One that has left a file which was `checked`, given by its whole path, is news if it returns.
    """

    def make_key(each: LocatedBreach) -> str:
        return f"{prefix}{each.signature} {paths.join(each.root, each.trace.file)}"

    told = (key for key in known if key.startswith(prefix))
    gone = (key for key in told if key.removeprefix(prefix).partition(" ")[2] in checked)
    new = [each for each in found if not known.get(make_key(each))]
    return new, dict.fromkeys(gone, "") | dict.fromkeys(map(make_key, found), "told")
