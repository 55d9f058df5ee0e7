"""Why a forbidden line that a patch adds may be no violation: it only moved, or is waived above."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from kontext.domain.records.patterns import compile_pattern
from kontext.domain.review.change import ChangedFile, CheckoutChange
from kontext.domain.review.rules import Breach, RuleScope, make_waiver_test
from kontext.domain.review.waivers import read_waivers_above
from kontext.domain.text import decode


def list_deleted_files(
    scopes: Sequence[RuleScope], breaches: Sequence[Breach]
) -> list[ChangedFile]:
    """The deleted files that the forbidden lines may have come from."""
    broken = {each.rule.ref for each in breaches}
    files = (file for scope in scopes if scope.rule.ref in broken for file in scope.files)
    return list({file.path: file for file in files if file.status == "deleted"}.values())


def excuse_breaches(
    change: CheckoutChange, scopes: Sequence[RuleScope], breaches: Sequence[Breach]
) -> list[Breach]:
    """Apply the waivers on the lines above, and drop the forbidden lines that have only moved."""
    files, is_waiver = {file.path: file for file in change.files}, make_waiver_test(change)

    @cache
    def number_lines(path: str) -> dict[int, str]:
        whole = enumerate((files[path].whole or "").split("\n"), 1)
        return dict(whole) | dict(files[path].added_lines())

    def apply_waiver(each: Breach) -> Breach:
        is_waived = each.kind == "forbid" and is_waiver(
            read_waivers_above(number_lines(each.file), each.line), each.rule
        )
        return each._replace(is_waived=True) if is_waived else each

    found = list(map(apply_waiver, breaches))
    moved = _find_moved_lines(files, scopes, [each for each in found if each.kind == "forbid"])
    return [each for each in found if id(each) not in moved]


def _find_moved_lines(
    files: Mapping[str, ChangedFile], scopes: Sequence[RuleScope], breaches: Sequence[Breach]
) -> set[int]:
    """The identities of the breaches that are old lines, in a new place or indented anew.

    Each line that a rule's files lose excuses one, so a copy is still new. It must have broken the
    rule where it stood, and its own file has the first claim to it.
    """

    @cache
    def group_removed(path: str) -> dict[str, list[str]]:
        groups: dict[str, list[str]] = {}
        for line in (decode(files[path].removed.replace(b"\0", b"")) or "").split("\n"):
            groups.setdefault(line.strip(), []).append(line)
        return groups

    by_rule: dict[tuple[int, str], list[Breach]] = {}
    for each in sorted(breaches, key=lambda each: each.is_waived):
        by_rule.setdefault((id(each.rule), each.pattern), []).append(each)
    scope_of, moved = {id(scope.rule): scope for scope in scopes}, set()
    for (rule, pattern), own in by_rule.items():
        scope, matches = scope_of[rule], compile_pattern(pattern)
        texts = {each.text.strip() for each in own}
        governed = {file.path for file in scope.files} - {file.path for file in scope.moved_in}
        lost = Counter(
            (path, text)
            for path in governed
            if files[path].removed
            for text in group_removed(path).keys() & texts
            for line in group_removed(path)[text]
            if matches and matches(line)
        )
        for each in own:
            if lost[key := (each.file, each.text.strip())]:
                lost[key] -= 1
                moved.add(id(each))
        elsewhere = Counter(text for _, text in lost.elements())
        for each in own:
            if id(each) not in moved and elsewhere[each.text.strip()]:
                elsewhere[each.text.strip()] -= 1
                moved.add(id(each))
    return moved
