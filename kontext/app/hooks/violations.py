"""Telling an agent of the rules that it breaks: after an edit, and at the end of its turn."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import starmap
from typing import TYPE_CHECKING

from kontext.adapters.cache import activity_log
from kontext.adapters.disk.files import read_change_time
from kontext.adapters.errors import MachineError, OutOfTime
from kontext.adapters.git.directories import list_linked_git_dirs, read_recorded_root
from kontext.app.call import Call
from kontext.app.hooks.turn_memory import TurnMemory
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.renames import gather_moved_patterns
from kontext.app.notes import attempt_quietly
from kontext.app.review.before_after import read_knowledge_at_base
from kontext.app.review.rule_presence import find_branch_with_other_rules, may_have_rules
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.hosts.actors import Actor
from kontext.domain.knowledge.snapshot import ViewMode
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.review import turns, warnings
from kontext.domain.review.rules import Rule, collect_rules, follow_moved_paths
from kontext.domain.review.turns import Activity, LocatedBreach, TurnStart
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing.reasons import STILL_READING
from kontext.domain.text import decode

if TYPE_CHECKING:
    from kontext.adapters.git.reflog import Move
    from kontext.domain.review.change import ChangedFile, CheckoutChange
    from kontext.domain.review.unchecked import Unchecked

_Governed = dict[Location, Sequence[Rule]]

_AFTER_AN_EDIT = "kontext: this edit breaks the team's rules."
_AT_THE_END = "kontext: your changes in this turn break the team's rules."
_OF_UNKNOWN_ORIGIN = (
    "kontext: these changes break the team's rules. They came during your turn, but by no edit or "
    "command that kontext saw. If one is not yours, as through another tool or a background job, "
    "it is the user's: leave it, and tell them."
)


def read_start(call: Call, turn: TurnMemory, outermost: Checkout) -> str:
    """What is already broken in a checkout, before the agent changes it."""
    start = _start_at_head(call, outermost)
    parts, found, _ = _find_breaches(call, outermost, start.base)
    _log(call, outermost, turn.actor, "turn")
    traces = [each.trace for each in found]
    stash = call.repository(outermost).objects.commit("refs/stash")
    return json.dumps(start._replace(breaches=traces, changed=_list_paths(parts), stash=stash))


def carry_start(call: Call, turn: TurnMemory, outermost: Checkout) -> str:
    """The start with which an unended turn goes on. Empty unless it is known to have broken a rule.

    The user may have interrupted it to edit by hand, so every other breach counts as an old one.
    """
    log = _read_log(call, turn, outermost) if (kept := turn.get_start(outermost)) else []
    rows = (row for row in log if row.time >= turn.began and row.kind != "turn")
    if not any(turn.actor.answers_for(row.actor) for row in rows):
        return ""
    start = turns.parse_start(kept)
    parts, found, _ = _find_breaches(call, outermost, start.base)
    own = [
        each.trace
        for each in _select_own(call, turn, outermost, start, parts, found)
        if _find_authors(each, log)
    ]
    unmatched = Counter((trace.file, trace.signature) for trace in own)
    others = []
    for trace in sorted((each.trace for each in found), key=lambda it: it not in own):
        unmatched[trace.file, trace.signature] -= 1
        others += [trace] if unmatched[trace.file, trace.signature] < 0 else []
    return json.dumps(start._replace(breaches=others)) if own else ""


def log_earlier_authors(call: Call, turn: TurnMemory, files: Sequence[str]) -> None:
    """An edit overwrites its file's time, by which a command's breaches there are traced."""
    for outermost, edited in _group_by_clone(call, files).items():
        log = _read_log(call, turn, outermost)
        for each in _find_breaches_in(call, turn, outermost, edited):
            authors = _find_authors(each, log)
            if len(authors) == 1:
                _log(call, outermost, authors.pop(), "traced", {each.file: [each.signature]})


def warn_after_edit(call: Call, turn: TurnMemory, files: Sequence[str]) -> str:
    """Where git fails, the rest of the reply is still given."""
    checks = (partial(_check_edit, call, turn, *it) for it in _group_by_clone(call, files).items())
    new: list[LocatedBreach] = [each for check in checks for each in attempt_quietly(check, [])]
    return _describe_breaches(call, _AFTER_AN_EDIT, new)


def warn_at_turn_end(
    call: Call, turn: TurnMemory, checkouts: Sequence[Checkout]
) -> tuple[str, str]:
    """The rules that the turn broke, and what could not be checked."""
    found: list[LocatedBreach] = []
    gaps: list[str] = []
    made = attempt_quietly(partial(_read_starts_of_new_worktrees, call, turn, checkouts), {})
    if made:
        turn.keep_starts(made)
        checkouts = list(dict.fromkeys([*checkouts, *made]))
    for outermost in checkouts:
        try:
            breaches, unchecked = _check_turn(call, turn, outermost)
        except MachineError as error:
            had_rules = bool(turn.get_start(outermost))
            breaches, unchecked = [], [_mark_refused(error.refusal)] * had_rules
        except OutOfTime:
            breaches, unchecked = [], [_mark_refused(STILL_READING(name="this checkout"))]
        found += breaches
        way = call.relations().relative_path(outermost.root)
        gaps += (warnings.describe_gap(paths.join(way, it.what), it.reason) for it in unchecked)
    held = (
        turn.claim(partial(turns.select_untold, turn.make_key("held"), found, ())) if found else []
    )
    notice = warnings.format_gaps(turn.select_unsaid([] if turn.actor.agent else gaps))
    logs = {each.root: _read_log(call, turn, each) for each in checkouts if held and turn.began}
    unknown = [it for it in held if logs and not (it.branch or _find_authors(it, logs[it.root]))]
    warned = (
        _describe_breaches(call, _AT_THE_END, [each for each in held if each not in unknown]),
        _describe_breaches(call, _OF_UNKNOWN_ORIGIN, unknown),
    )
    return "\n\n".join(filter(None, warned)), notice


def _read_starts_of_new_worktrees(
    call: Call, turn: TurnMemory, checkouts: Sequence[Checkout]
) -> dict[Checkout, str]:
    """The worktrees that the turn's commands made, each from the commit at which it was made.

    One command may make a worktree and commit in it, before any hook has seen it.
    """
    from kontext.adapters.git.reflog import list_moves_since

    roots = [
        root
        for outermost in (checkouts if turn.began else ())
        for git_dir in list_linked_git_dirs(outermost.common_dir)
        # Git writes this file once, as it makes the worktree.
        if (made_at := read_change_time(f"{git_dir}/commondir")) >= turn.began - turns.CLOCK_SLACK
        for maker in turns.find_busy_actors(made_at, _read_log(call, turn, outermost))
        if turn.actor.answers_for(maker) and (root := read_recorded_root(git_dir))
    ]
    owners = (each.checkout for each in call.locate(roots, None, exact=True))
    return {
        each: json.dumps(TurnStart(moves[-1].commit, {}))
        for each in owners
        if each and each.root in roots and not each._defect
        if (moves := list_moves_since(call.repository(each).git, ""))
    }


def _group_by_clone(call: Call, files: Sequence[str]) -> dict[Checkout, _Governed]:
    """Those of the files that a rule governs, by their outermost checkout."""
    by_clone: dict[Checkout, _Governed] = {}
    list_rules = cache(partial(_list_rules, call))
    for found in call.locate(files, None, exact=True):
        ask = partial(_list_governing_rules, call, found, list_rules)
        if found.checkout and (rules := attempt_quietly(ask, ())):
            by_clone.setdefault(call.relations().outermost(found.checkout), {})[found] = rules
    return by_clone


def _check_edit(
    call: Call, turn: TurnMemory, outermost: Checkout, edited: _Governed
) -> list[LocatedBreach]:
    if not turn.get_start(outermost):
        turn.keep_starts({outermost: json.dumps(_start_at_head(call, outermost))})
    found = _find_breaches_in(call, turn, outermost, edited)
    files = (paths.strip_folder(outermost.root, each.place) for each in edited)
    left = {file: [each.signature for each in found if each.file == file] for file in files}
    _log(call, outermost, turn.actor, "edit", left)
    if found:
        found = list(filter(partial(_is_to_blame, turn, _read_log(call, turn, outermost)), found))
    checked = [each.place for each in edited]
    return turn.claim(partial(turns.select_untold, turn.make_key("told"), found, checked))


def _find_breaches_in(
    call: Call, turn: TurnMemory, outermost: Checkout, edited: _Governed
) -> list[LocatedBreach]:
    """The uncommitted breaches of some files, less those that were there when the turn began."""
    texts = ((rules, _read_text(call, each)) for each, rules in edited.items())
    if not any(starmap(warnings.may_be_broken, texts)):
        return []
    files = [paths.strip_folder(outermost.root, each.place) for each in edited]
    head = call.repository(outermost).head().commit
    parts, found, _ = _find_breaches(call, outermost, head, files)
    if kept := turn.get_start(outermost):
        start = turns.parse_start(kept)
        found = _drop_earlier(outermost, found, start)
        found = found and _drop_copied(call, turn, outermost, start, found)
    return turns.select_causes(found, _list_paths(parts), lambda each: each.file in files)


def _check_turn(
    call: Call, turn: TurnMemory, outermost: Checkout
) -> tuple[list[LocatedBreach], list[Unchecked]]:
    kept = turn.get_start(outermost)
    nested = (outermost, *call.submodule_checkouts(outermost))
    if not (kept or may_have_rules(call, outermost) or any(_list_rules(call, c) for c in nested)):
        return [], []
    start = turns.parse_start(kept) if kept else _start_at_head(call, outermost)
    parts, found, unchecked = _find_breaches(call, outermost, start.base)

    def is_touched(file: str) -> bool:
        return read_change_time(paths.join(outermost.root, file)) >= turn.began - turns.CLOCK_SLACK

    is_idle = bool(unchecked and parts) and not any(map(is_touched, _list_paths(parts)))
    gaps = [it for it in unchecked if not it._is_about_its_lines or is_touched(it.what)]
    own = _select_own(call, turn, outermost, start, parts, found)
    shown = {(each.file, each.signature) for each in own}
    left = _find_breaches_left_behind(call, turn, outermost, start) if kept else []
    own += [each for each in left if (each.file, each.signature) not in shown]
    return own, [] if is_idle else gaps


def _find_breaches_left_behind(
    call: Call, turn: TurnMemory, outermost: Checkout, start: TurnStart
) -> list[LocatedBreach]:
    """What the turn committed to a branch that is no longer checked out, nor merged."""
    from kontext.adapters.git.reflog import diff_written_commits

    repository = call.repository(outermost)
    moves, head = _list_moves(call, outermost, start), repository.head().commit
    visited = {move.commit for move in moves} - {head}
    if not (head and visited and any(move.is_written for move in moves)):
        return []
    found: list[LocatedBreach] = []
    for ref, tip in repository.objects.list_branches().items():
        is_visited = ref.startswith("refs/heads/") and tip in visited
        if not is_visited or repository.find_fork_point(tip, head) == tip:
            continue
        log, work = _read_log(call, turn, outermost), diff_written_commits(repository.git, moves)
        committed_at = read_change_time(f"{repository.dirs.common_dir}/logs/{ref}")
        breaches = _drop_earlier(outermost, _find_breaches_at(call, outermost, tip, start), start)
        found += [
            each._replace(branch=ref.removeprefix("refs/heads/"))
            for each in _drop_copied(call, turn, outermost, start, breaches)
            if turns.is_written_in(each, [file for file in work if file.path == each.file])
            if turns.is_to_blame(turn.actor, turns.find_authors(each, committed_at, log))
        ]
    return found


def _drop_copied(
    call: Call,
    turn: TurnMemory,
    outermost: Checkout,
    start: TurnStart,
    found: Sequence[LocatedBreach],
) -> list[LocatedBreach]:
    """A squash, a cherry-pick or a popped stash looks like new work, so its source is reviewed."""
    log = _read_log(call, turn, outermost) if found else []
    if not (names := turns.list_copied_revisions(log, turn.began, start)):
        return list(found)
    sources = set(filter(None, map(call.repository(outermost).objects.commit, names)))
    sources -= {move.commit for move in _list_moves(call, outermost, start) if move.is_written}
    theirs = [it.trace for tip in sources for it in _find_breaches_at(call, outermost, tip, start)]
    return turns.drop_earlier_breaches(found, theirs, ())


def _list_moves(call: Call, outermost: Checkout, start: TurnStart) -> list[Move]:
    from kontext.adapters.git.reflog import list_moves_since

    return list_moves_since(call.repository(outermost).git, start.positions.get(".", "")) or []


def _find_breaches_at(
    call: Call, outermost: Checkout, tip: str, start: TurnStart
) -> list[LocatedBreach]:
    """The breaches of the commits that lead to `tip`, and that the turn did not start with."""
    fork = start.base and call.repository(outermost).find_fork_point(tip, start.base)
    return _find_breaches(call, outermost, fork, tip=tip)[1] if fork else []


def _select_own(
    call: Call,
    turn: TurnMemory,
    outermost: Checkout,
    start: TurnStart,
    parts: Sequence[CheckoutChange],
    found: Sequence[LocatedBreach],
) -> list[LocatedBreach]:
    found = _drop_earlier(outermost, found, start)
    if not (found := found and _drop_copied(call, turn, outermost, start, found)):
        return []
    log = _read_log(call, turn, outermost)
    written = {part.path: _list_work_done_here(call, part, start) for part in parts}

    def is_own(each: LocatedBreach) -> bool:
        # A rule that came during the turn does not bind work that the turn has left alone.
        was_changed_before = start.changed is None or each.file in start.changed
        if was_changed_before and 0 < _read_change_time(each) < turn.began - turns.CLOCK_SLACK:
            return False
        holder = max((path for path in written if turns.holds_file(path, each.file)), key=len)
        if (work := written[holder]) is not None:
            name = paths.strip_folder(holder, each.file)
            if not turns.is_written_in(each, [file for file in work if file.path == name]):
                return False
        return _is_to_blame(turn, log, each)

    return turns.select_causes(found, _list_paths(parts), is_own)


def _list_paths(parts: Sequence[CheckoutChange]) -> list[str]:
    """The first part lists its submodules' files too."""
    return [file.path for part in parts[:1] for file in part.files]


def _start_at_head(call: Call, outermost: Checkout) -> TurnStart:
    from kontext.adapters.git.reflog import read_position

    positions = {
        paths.strip_folder(outermost.root, each.root): read_position(call.repository(each).git)
        for each in (outermost, *call.submodule_checkouts(outermost))
    }
    return TurnStart(call.repository(outermost).head().commit, positions)


def _list_work_done_here(
    call: Call, part: CheckoutChange, start: TurnStart
) -> list[ChangedFile] | None:
    """What the turn has committed or left uncommitted. None if that is the whole of the change."""
    from kontext.adapters.git.reflog import diff_written_commits, list_moves_since
    from kontext.app.review.changes import Range, read_changes

    view = part.after.view
    repository = call.repository(view)
    if view.commit:  # A submodule that is not checked out has only had its pin moved.
        return []
    if (head := repository.head().commit) == part.base:
        return None
    moves = list_moves_since(repository.git, start.positions.get(part.path or ".", ""))
    if moves is None:
        return None
    uncommitted = read_changes(call, Range(view, head)).map(lambda parts: parts[0].files)
    return [*diff_written_commits(repository.git, moves), *uncommitted.value_or(())]


def _drop_earlier(
    outermost: Checkout, found: Sequence[LocatedBreach], start: TurnStart
) -> list[LocatedBreach]:
    files = {each.file for each in start.breaches}
    gone = {file for file in files if not read_change_time(paths.join(outermost.root, file))}
    return turns.drop_earlier_breaches(found, start.breaches, gone)


def _is_to_blame(turn: TurnMemory, log: Sequence[Activity], each: LocatedBreach) -> bool:
    return turns.is_to_blame(turn.actor, _find_authors(each, log))


def _find_authors(each: LocatedBreach, log: Sequence[Activity]) -> set[Actor]:
    return turns.find_authors(each, _read_change_time(each), log)


def _read_change_time(each: LocatedBreach) -> int:
    return read_change_time(paths.join(each.root, each.file))


def _log(call: Call, outermost: Checkout, actor: Actor, *fields: object) -> None:
    log = activity_log.locate_log(call.repository(outermost).dirs.git_dir)
    activity_log.append_row([log], *actor, *fields)


def _read_log(call: Call, turn: TurnMemory, outermost: Checkout) -> list[Activity]:
    """Edits from before the turn are left out, since the turn may have made the same ones again."""
    log = activity_log.locate_log(call.repository(outermost).dirs.git_dir)
    recent = activity_log.read_rows(log, max(turn.began - turns.LONGEST_COMMAND, 0))
    rows = filter(None, map(turns.parse_activity, recent))
    return [row._replace(edited={}) if row.time < turn.began else row for row in rows]


def _list_rules(call: Call, checkout: Checkout) -> list[Rule]:
    """Its own and inherited ones, also as HEAD and the default branch have them."""
    known = read_knowledge(call, checkout)
    sources = read_inheritance(call, known, with_unpinned=False).sources
    rules = [r for each in sources for r in collect_rules(each, each)]
    has_knowledge = checkout.has_store or known.catalog.entries
    if has_knowledge and (
        own := collect_rules(read_knowledge_at_base(call, known, known.head), known)
    ):
        rules += follow_moved_paths(own, gather_moved_patterns(call, known))
    if ahead := find_branch_with_other_rules(call, checkout):
        tip = read_knowledge(call, known.view.at(ViewMode.DEFAULT_BRANCH, ahead.tip, ahead.branch))
        sources = read_inheritance(call, tip, with_unpinned=False).sources
        rules += [r for each in (tip, *sources) for r in collect_rules(each, each)]
    return rules


def _list_governing_rules(
    call: Call, edited: Location, list_rules: Callable[[Checkout], list[Rule]]
) -> list[Rule]:
    assert edited.checkout is not None
    parents = (each.parent for each in call.relations().lineage(edited.checkout))
    return [
        rule
        for checkout in (edited.checkout, *parents)
        for rule in warnings.select_governing_rules(
            list_rules(checkout), paths.strip_folder(checkout.root, edited.place)
        )
    ]


def _read_text(call: Call, edited: Location) -> str | None:
    assert edited.checkout is not None
    return call.reader(call.view(edited.checkout)).tree.read(edited.path).map(decode).value_or(None)


def _find_breaches(
    call: Call, outermost: Checkout, base: str | None, only: Sequence[str] = (), tip: str = ""
) -> tuple[list[CheckoutChange], list[LocatedBreach], list[Unchecked]]:
    """The parts of the change from `base` to `tip` or the working tree, with breaches and gaps."""
    from kontext.app.review.changes import find_uncommitted_range
    from kontext.app.review.violations import find_binding_breaches
    from kontext.domain.review.unchecked import find_unchecked

    span = find_uncommitted_range(call, outermost)._replace(base=base, only=only)
    if tip:
        span = span._replace(view=span.view.at(ViewMode.REVISION, tip))
    if not is_successful(judged := find_binding_breaches(call, span)):
        return [], [], [_mark_refused(judged.failure())]
    parts = judged.unwrap()
    found = [LocatedBreach(b, outermost.root, it.change.path) for it in parts for b in it.breaches]
    gaps = [gap for it in parts for gap in find_unchecked(it.change, it.rules, it.scopes)]
    return [it.change for it in parts], found, gaps


def _mark_refused(cause: Refusal) -> Unchecked:
    from kontext.domain.review.unchecked import mark_unchecked

    return mark_unchecked(".", cause)


def _describe_breaches(call: Call, opening: str, found: Sequence[LocatedBreach]) -> str:
    from_home = {each.root: call.relations().relative_path(each.root) for each in found}
    return warnings.format_warning(opening, found, from_home)
