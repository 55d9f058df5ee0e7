"""Old forbidden lines that a change parts from the waiver above them.

A patch does not add such a line, or seems only to move it, so both versions are read whole.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.records.patterns import compile_pattern
from kontext.domain.review.change import CheckoutChange
from kontext.domain.review.rules import Breach, Rule, RuleScope, make_waiver_test
from kontext.domain.review.waivers import read_waivers_above


class _Line(NamedTuple):
    breach: Breach
    above: str

    @property
    def text(self) -> str:
        return self.breach.text.strip()

    @property
    def setting(self) -> tuple[str, str, str]:
        return self.breach.file, self.above.strip(), self.text


def add_unwaived_lines(
    change: CheckoutChange,
    scopes: Sequence[RuleScope],
    breaches: Sequence[Breach],
    old: Mapping[str, str],
    new: Mapping[str, str],
) -> list[Breach]:
    """`old` and `new` hold the two texts of the files that may be concerned, by today's path."""
    found, is_waiver = list(breaches), make_waiver_test(change)
    for rule, files, _ in scopes:
        for pattern in rule.entry.forbid:
            sides = ({f.path: side[f.path] for f in files if f.path in side} for side in (old, new))
            then, now = (list(_list_lines(rule, pattern, side, is_waiver)) for side in sides)
            told = {(each.file, each.line) for each in found if each.rule.ref == rule.ref}
            found += _select_unwaived(then, now, told)
    return sorted(found, key=lambda each: (each.file, each.line))


def _list_lines(
    rule: Rule, pattern: str, texts: Mapping[str, str], is_waiver: Callable[[str, Rule], bool]
) -> Iterator[_Line]:
    matches = compile_pattern(pattern)
    for file, text in texts.items():
        if matches and matches(text):
            lines = dict(enumerate(text.split("\n"), 1))
            for number, line in lines.items():
                if matches(line) and not is_waiver(line, rule):
                    is_waived = is_waiver(read_waivers_above(lines, number), rule)
                    breach = Breach(rule, "forbid", pattern, file, number, line, is_waived)
                    yield _Line(breach, lines.get(number - 1, ""))


def _select_unwaived(
    then: Sequence[_Line], now: Sequence[_Line], told: set[tuple[str, int]]
) -> Iterator[Breach]:
    """Of equal lines, as many as have become bare. One that stands as it stood comes last."""

    def count_bare(lines: Iterable[_Line]) -> Counter[str]:
        return Counter(each.text for each in lines if not each.breach.is_waived)

    untold = [each for each in now if (each.breach.file, each.breach.line) not in told]
    waived = Counter(each.text for each in then if each.breach.is_waived)
    surplus = (count_bare(untold) - count_bare(then)) & waived
    unchanged = {each.setting for each in then}
    for each in sorted(untold, key=lambda each: each.setting in unchanged):
        if not each.breach.is_waived and surplus[each.text]:
            surplus[each.text] -= 1
            yield each.breach
