"""Noting what is broken as a turn begins, and telling the agent at its end what it has added."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kontext.adapters.disk.files import read_change_time
from kontext.adapters.errors import MachineError, OutOfTime
from kontext.adapters.git.directories import list_linked_git_dirs, read_recorded_root
from kontext.adapters.git.reflog import list_moves_since, read_tips
from kontext.app.call import Call
from kontext.app.hooks.turn_memory import TurnMemory
from kontext.app.hooks.turn_work import TurnWork
from kontext.app.hooks.violations import (
    Review,
    describe_breaches,
    find_authors,
    is_to_blame,
    list_rules,
    log_activity,
    mark_refused,
    read_file_time,
    read_log,
    review_branch,
    review_change,
    select_new_breaches,
    start_at_head,
)
from kontext.app.notes import attempt_quietly
from kontext.app.review.rule_presence import may_have_rules
from kontext.domain.review import turns, warnings
from kontext.domain.review.turns import LocatedBreach, TurnStart
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing.reasons import STILL_READING

if TYPE_CHECKING:
    from kontext.domain.review.change import CheckoutChange
    from kontext.domain.review.unchecked import Unchecked

_AT_THE_END = "kontext: your changes in this turn break the team's rules."


def read_start(call: Call, turn: TurnMemory, outermost: Checkout) -> str:
    """What is already broken in a checkout, before the agent changes it."""
    start = start_at_head(call, outermost)
    review = review_change(call, outermost, start.base)
    log_activity(call, outermost, turn.actor, "turn")
    traces = [each.trace for each in review.found]
    stash, tips = read_tips(call.repository(outermost))
    return json.dumps(start._replace(breaches=traces, changed=review.files, stash=stash, tips=tips))


def carry_start(call: Call, turn: TurnMemory, outermost: Checkout) -> str:
    """The start with which an unended turn goes on. Empty unless it is known to have broken a rule.

    The user may have interrupted it to edit by hand, so every other breach counts as an old one.
    """
    log = read_log(call, turn, outermost) if (kept := turn.get_start(outermost)) else []
    rows = (row for row in log if row.time >= turn.began and row.kind != "turn")
    if not any(turn.actor.answers_for(row.actor) for row in rows):
        return ""
    start = turns.parse_start(kept)
    review = review_change(call, outermost, start.base)
    made = _select_own(call, turn, review, TurnWork(call, turn, outermost, start))
    own = [each.trace for each in made if find_authors(each, log)]
    unmatched = Counter((trace.file, trace.signature) for trace in own)
    others = []
    for trace in sorted((each.trace for each in review.found), key=lambda it: it not in own):
        unmatched[trace.file, trace.signature] -= 1
        others += [trace] if unmatched[trace.file, trace.signature] < 0 else []
    return json.dumps(start._replace(breaches=others)) if own else ""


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
            breaches, unchecked = [], [mark_refused(error.refusal)] * had_rules
        except OutOfTime:
            breaches, unchecked = [], [mark_refused(STILL_READING(name="this checkout"))]
        found += breaches
        way = call.relations().relative_path(outermost.root)
        gaps += (warnings.describe_gap(paths.join(way, it.what), it.reason) for it in unchecked)
    held = (
        turn.claim(partial(turns.select_untold, turn.make_key("held"), found, ())) if found else []
    )
    notice = warnings.format_gaps(turn.select_unsaid([] if turn.actor.agent else gaps))
    return describe_breaches(call, turn, _AT_THE_END, held, checkouts), notice


def _read_starts_of_new_worktrees(
    call: Call, turn: TurnMemory, checkouts: Sequence[Checkout]
) -> dict[Checkout, str]:
    """The worktrees that the turn's commands made, each from the commit at which it was made.

    One command may make a worktree and commit in it, before any hook has seen it.
    """
    roots = [
        root
        for outermost in (checkouts if turn.began else ())
        for git_dir in list_linked_git_dirs(outermost.common_dir)
        # Git writes this file once, as it makes the worktree.
        if (made_at := read_change_time(f"{git_dir}/commondir")) >= turn.began - turns.CLOCK_SLACK
        for maker in turns.find_busy_actors(made_at, read_log(call, turn, outermost))
        if turn.actor.answers_for(maker) and (root := read_recorded_root(git_dir))
    ]
    owners = (each.checkout for each in call.locate(roots, None, exact=True))
    return {
        each: json.dumps(TurnStart(moves[-1].commit, {}))
        for each in owners
        if each and each.root in roots and not each._defect
        if (moves := list_moves_since(call.repository(each).git, ""))
    }


def _check_turn(
    call: Call, turn: TurnMemory, outermost: Checkout
) -> tuple[list[LocatedBreach], list[Unchecked]]:
    kept = turn.get_start(outermost)
    nested = (outermost, *call.submodule_checkouts(outermost))
    if not (kept or may_have_rules(call, outermost) or any(list_rules(call, c) for c in nested)):
        return [], []
    start = turns.parse_start(kept) if kept else start_at_head(call, outermost)
    review = review_change(call, outermost, start.base)
    work = TurnWork(call, turn, outermost, start)

    def is_touched(file: str) -> bool:
        return read_change_time(paths.join(outermost.root, file)) >= turn.began - turns.CLOCK_SLACK

    is_idle = bool(review.gaps and review.parts) and not any(map(is_touched, review.files))
    gaps = [it for it in review.gaps if not it._is_about_its_lines or is_touched(it.what)]
    own, gaps = _select_own(call, turn, review, work), [] if is_idle else gaps
    for inner in (work, *work.list_moved_submodules()) if kept else ():
        for ref, tip in inner.list_branches_left().items():
            left, unchecked = _check_branch(call, turn, inner, ref, tip)
            shown = {(each.file, each.signature) for each in own}
            own += [each for each in left if (each.file, each.signature) not in shown]
            gaps += [each for each in unchecked if each not in gaps]
    return own, gaps


def _check_branch(
    call: Call, turn: TurnMemory, work: TurnWork, ref: str, tip: str
) -> tuple[list[LocatedBreach], list[Unchecked]]:
    """What the turn committed to a branch that is no longer checked out, nor merged."""
    checkout, written = work.checkout, work.committed
    outermost = call.relations().outermost(checkout)
    way = paths.strip_folder(outermost.root, checkout.root) if checkout != outermost else ""
    review = review_branch(call, checkout, tip, work.start)
    found = _recheck_companions(
        checkout.root, review, {"": written}, partial(work.list_earlier_files, ref=ref)
    )
    log, committed_at = read_log(call, turn, outermost), work.read_move_time(ref)
    made = [
        each._replace(root=outermost.root, part=paths.join(way, each.part))
        for each in found
        if turns.is_written_in(each, [file for file in written if file.path == each.file])
    ]
    start = turns.parse_start(turn.get_start(outermost))
    own = [
        each._replace(branch=ref.split("/", 2)[2])
        for each in select_new_breaches(call, turn, outermost, start, made)
        if turns.is_to_blame(turn.actor, turns.find_authors(each, committed_at, log))
    ]
    files = {file.path for file in written}
    gaps = (each for each in review.gaps if not each._is_about_its_lines or each.what in files)
    return own, [replace(each, what=paths.join(way, each.what)) for each in gaps]


def _select_own(
    call: Call, turn: TurnMemory, review: Review, work: TurnWork
) -> list[LocatedBreach]:
    outermost, start = work.checkout, work.start
    needs_companions = any(rule.entry.changes_with for it in review.parts for rule in it.rules)
    if not (review.found or needs_companions):
        return []
    written = {it.change.path: work.list_files(it.change) for it in review.parts}
    found = _recheck_companions(outermost.root, review, written, work.list_earlier_files)
    found = select_new_breaches(call, turn, outermost, start, found)
    log = read_log(call, turn, outermost) if found else []

    def is_own(each: LocatedBreach) -> bool:
        # A rule that came during the turn does not bind work that the turn has left alone.
        was_changed_before = start.changed is None or each.file in start.changed
        if was_changed_before and 0 < read_file_time(each) < turn.began - turns.CLOCK_SLACK:
            return False
        versions = turns.list_versions(each.file, written)
        is_written = versions is None or turns.is_written_in(each, versions)
        return is_written and is_to_blame(turn, log, each)

    return turns.select_causes(found, review.files, is_own)


def _recheck_companions(
    root: str,
    review: Review,
    written: turns.Written,
    list_earlier: Callable[[CheckoutChange], Sequence[str]],
) -> list[LocatedBreach]:
    """The review counts a file that a pull or a merge changed as meeting `changes_with`."""
    found = list(review.found)
    for change, rules, *_ in review.parts:
        if written.get(change.path) is not None and any(r.entry.changes_with for r in rules):
            own = change._replace(earlier=list_earlier(change))
            found = turns.replace_missing_changes(found, root, own, rules, written)
    return found
