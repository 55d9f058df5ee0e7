"""Telling an agent of the rules that an edit of its own has just broken."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import starmap

from kontext.app.call import Call
from kontext.app.hooks.turn_memory import TurnMemory
from kontext.app.hooks.violations import (
    describe_breaches,
    find_authors,
    is_to_blame,
    list_rules,
    log_activity,
    read_log,
    review_change,
    select_new_breaches,
    start_at_head,
)
from kontext.app.notes import attempt_quietly
from kontext.domain.hosts.actors import Actor
from kontext.domain.review import turns, warnings
from kontext.domain.review.rules import Rule
from kontext.domain.review.turns import LocatedBreach
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode

_Governed = dict[Location, Sequence[Rule]]

_AFTER_AN_EDIT = "kontext: this edit breaks the team's rules."


def log_earlier_authors(call: Call, turn: TurnMemory, files: Sequence[str]) -> None:
    """An edit overwrites its file's time, by which the breaches that are there now are traced."""
    for outermost, edited in _group_by_clone(call, files).items():
        log, kept = read_log(call, turn, outermost), turn.get_start(outermost)
        base = turns.parse_start(kept).base if kept else call.repository(outermost).head().commit
        for each in _find_breaches_in(call, turn, outermost, edited, base):
            authors = find_authors(each, log)
            actor, kind = (authors.pop(), "traced") if len(authors) == 1 else (Actor(), "untraced")
            log_activity(call, outermost, actor, kind, {each.file: [each.signature]})


def warn_after_edit(call: Call, turn: TurnMemory, files: Sequence[str]) -> str:
    """Where git fails, the rest of the reply is still given."""
    by_clone = _group_by_clone(call, files)
    checks = (partial(_check_edit, call, turn, *it) for it in by_clone.items())
    new: list[LocatedBreach] = [each for check in checks for each in attempt_quietly(check, [])]
    return describe_breaches(call, turn, _AFTER_AN_EDIT, new, by_clone)


def _group_by_clone(call: Call, files: Sequence[str]) -> dict[Checkout, _Governed]:
    """Those of the files that a rule governs, by their outermost checkout."""
    by_clone: dict[Checkout, _Governed] = {}
    list_once = cache(partial(list_rules, call))
    for found in call.locate(files, None, exact=True):
        ask = partial(_list_governing_rules, call, found, list_once)
        if found.checkout and (rules := attempt_quietly(ask, ())):
            by_clone.setdefault(call.relations().outermost(found.checkout), {})[found] = rules
    return by_clone


def _check_edit(
    call: Call, turn: TurnMemory, outermost: Checkout, edited: _Governed
) -> list[LocatedBreach]:
    if not turn.get_start(outermost):
        turn.keep_starts({outermost: json.dumps(start_at_head(call, outermost))})
    head = call.repository(outermost).head().commit
    found = _find_breaches_in(call, turn, outermost, edited, head)
    files = (paths.strip_folder(outermost.root, each.place) for each in edited)
    left = {file: [each.signature for each in found if each.file == file] for file in files}
    log_activity(call, outermost, turn.actor, "edit", left)
    if found:
        found = list(filter(partial(is_to_blame, turn, read_log(call, turn, outermost)), found))
    checked = [each.place for each in edited]
    return turn.claim(partial(turns.select_untold, turn.make_key("told"), found, checked))


def _find_breaches_in(
    call: Call, turn: TurnMemory, outermost: Checkout, edited: _Governed, base: str | None
) -> list[LocatedBreach]:
    """The breaches of some files since `base`, less those that were there when the turn began."""
    texts = ((rules, _read_text(call, each)) for each, rules in edited.items())
    if not any(starmap(warnings.may_be_broken, texts)):
        return []
    files = [paths.strip_folder(outermost.root, each.place) for each in edited]
    review = review_change(call, outermost, base, files)
    found = review.found
    if kept := turn.get_start(outermost):
        found = select_new_breaches(call, turn, outermost, turns.parse_start(kept), found)
    return turns.select_causes(found, review.files, lambda each: each.file in files)


def _list_governing_rules(
    call: Call, edited: Location, list_once: Callable[[Checkout], list[Rule]]
) -> list[Rule]:
    assert edited.checkout is not None
    parents = (each.parent for each in call.relations().lineage(edited.checkout))
    return [
        rule
        for checkout in (edited.checkout, *parents)
        for rule in warnings.select_governing_rules(
            list_once(checkout), paths.strip_folder(checkout.root, edited.place)
        )
    ]


def _read_text(call: Call, edited: Location) -> str | None:
    assert edited.checkout is not None
    return call.reader(call.view(edited.checkout)).tree.read(edited.path).map(decode).value_or(None)
