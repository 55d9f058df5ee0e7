"""Telling an agent of the rules that its edits break."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from kontext.app.call import Call
from kontext.app.hooks.memory import SessionMemory
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.renames import gather_moved_patterns
from kontext.app.notes import attempt_quietly
from kontext.app.review.before_after import read_knowledge_at_base
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.review import warnings
from kontext.domain.review.rules import collect_rules, follow_moved_paths
from kontext.domain.review.warnings import LocatedBreach
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode

_AFTER_AN_EDIT = "kontext: this edit breaks the team's rules."
_AT_THE_END = "kontext: your edits still break the team's rules."


def warn_after_edit(call: Call, memory: SessionMemory, files: Sequence[str]) -> str:
    """Where git fails, the rest of the reply is still given."""
    return attempt_quietly(lambda: _check_edit(call, memory, files), "")


def warn_at_turn_end(call: Call, memory: SessionMemory) -> str:
    return attempt_quietly(lambda: _check_turn(call, memory), "")


def _check_edit(call: Call, memory: SessionMemory, files: Sequence[str]) -> str:
    by_clone: dict[Checkout, list[Location]] = {}
    for found in call.locate(files, None, exact=True):
        if found.checkout:
            by_clone.setdefault(call.relations().outermost(found.checkout), []).append(found)
    new: list[LocatedBreach] = []
    for outermost, edited in by_clone.items():
        keeper = call.relations().outermost(call.home or outermost)
        own = [paths.strip_folder(outermost.root, each.place) for each in edited]
        broken: list[LocatedBreach] = []
        if any(_may_break_a_rule(call, each) for each in edited):
            head = read_knowledge(call, outermost).head
            broken = [
                each for each in _find_breaches(call, outermost, head, own) if each.file in own
            ]
        if broken or warnings.has_open_warnings(memory.recall(keeper)):
            new += memory.claim(
                keeper, partial(warnings.select_new_breaches, outermost.root, own, broken)
            )
    return _describe_breaches(call, _AFTER_AN_EDIT, new)


def _check_turn(call: Call, memory: SessionMemory) -> str:
    if call.home is None:
        return ""
    keeper = call.relations().outermost(call.home)
    found: list[LocatedBreach] = []
    places = warnings.list_bases_to_recheck(memory.recall(keeper))
    for root, base in places:
        [place] = call.locate([root], None, exact=True)
        if place.checkout and place.checkout.root == root:  # a worktree may be gone by now
            found += _find_breaches(call, place.checkout, base or None)
    left = (
        memory.claim(keeper, partial(warnings.select_remaining_breaches, found)) if places else []
    )
    return _describe_breaches(call, _AT_THE_END, left)


def _may_break_a_rule(call: Call, edited: Location) -> bool:
    """Runs no git while the cache is warm."""
    assert edited.checkout is not None
    rules = []
    for checkout in (
        edited.checkout,
        *(e.parent for e in call.relations().lineage(edited.checkout)),
    ):
        known = read_knowledge(call, checkout)
        file = paths.strip_folder(checkout.root, edited.place)
        for source in read_inheritance(call, known, with_unpinned=False).sources:
            rules += warnings.select_governing_rules(collect_rules(source, source), file)
        if not (checkout.has_store or known.catalog.entries):
            continue
        if both := collect_rules(read_knowledge_at_base(call, known, known.head), known):
            rules += warnings.select_governing_rules(
                follow_moved_paths(both, gather_moved_patterns(call, known)), file
            )
    if not rules:
        return False
    text = call.reader(call.view(edited.checkout)).tree.read(edited.path).map(decode).value_or(None)
    return warnings.may_be_broken(rules, text)


def _find_breaches(
    call: Call, outermost: Checkout, base: str | None, only: Sequence[str] = ()
) -> Iterator[LocatedBreach]:
    from kontext.app.review.changes import Range
    from kontext.app.review.violations import find_binding_breaches

    parts = find_binding_breaches(call, Range(call.view(outermost), base, only=only))
    for change, breaches in parts.value_or(()):
        for breach in breaches:
            yield LocatedBreach(
                breach, outermost.root, paths.join(change.path, breach.file), base or ""
            )


def _describe_breaches(call: Call, opening: str, found: Sequence[LocatedBreach]) -> str:
    from_home = {each.root: call.relations().relative_path(each.root) for each in found}
    return warnings.format_warning(opening, found, from_home)
