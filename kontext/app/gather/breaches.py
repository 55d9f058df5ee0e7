"""The rules that a change breaks."""

from collections.abc import Sequence

from returns.result import Result

from kontext.app.gather.base import changed_on_branch
from kontext.app.gather.changes import Range, changes_in, rules_of
from kontext.app.gather.topology import Call
from kontext.domain.refusals import Refusal
from kontext.domain.review.change import Change
from kontext.domain.review.rules import Breach, breaches_in, depends_on_other_files


def breaches_of(call: Call, change: Change, *, is_one_commit: bool = False) -> list[Breach]:
    """For one commit of a branch, `changes_with` is also met by the commits before it."""
    rules = rules_of(call, change)
    found = breaches_in(change, rules) if rules else []
    if is_one_commit and any(each.kind == "changes_with" for each in found):
        earlier = changed_on_branch(call, change.after.view)
        return breaches_in(change._replace(earlier=earlier), rules)
    return found


def binding_breaches(
    call: Call, span: Range
) -> Result[Sequence[tuple[Change, list[Breach]]], Refusal]:
    """For a hook: each part of the commit being made, with those neither waived nor lifted."""

    def binding(change: Change) -> list[Breach]:
        breaches = breaches_of(call, change, is_one_commit=not change.path)
        return [each for each in breaches if each.is_binding]

    found = changes_in(call, span).map(lambda parts: [(it, binding(it)) for it in parts.value])
    pairs = ((change, each) for change, breaches in found.value_or([]) for each in breaches)
    if span.only and any(depends_on_other_files(*each) for each in pairs):
        return binding_breaches(call, span._replace(only=()))
    return found
