"""What an agent is told of the rules that it broke: after the edit, and once more at the end.

The report and the git hooks share its words for a breach.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence

from kontext.domain.knowledge.listing import quote_title
from kontext.domain.markup import format_code_span
from kontext.domain.records.globs import any_covers
from kontext.domain.records.patterns import compile_pattern, compile_prefilter
from kontext.domain.review.rules import Rule
from kontext.domain.review.turns import LocatedBreach
from kontext.domain.routing.paths import join
from kontext.domain.routing.references import escape_references
from kontext.domain.text import fit_line

LONGEST_CODE = 200

_REMEDY = "Mend it."
_MOST_TOLD = 8
_LONGEST_REASON = 280


def describe_breach(file: str, line: int, rule: str, pattern: str) -> str:
    return f"{quote_code(f'{file}:{line}', None)} {describe_broken_rule(rule, pattern)}"


def describe_broken_rule(rule: str, pattern: str) -> str:
    if rule == "changes_with":
        return f"changed without {quote_code(pattern)}"
    return f"{'matches' if rule == 'forbid' else 'is new, and lacks'} {quote_code(pattern)}"


def explain_waiver(names: Collection[str], remedy: str = _REMEDY) -> str:
    name = min(names) if len(names) == 1 else "ID"
    waiver = format_code_span(f"kontext: allow {name}")
    return f"{remedy} For a true exception, put {waiver} in a comment on the line."


def quote_code(text: str, longest: int | None = LONGEST_CODE) -> str:
    """A code span shows that its text is quoted, so a reference in it is left as it is."""
    return format_code_span(fit_line(text, longest))


def select_governing_rules(rules: Iterable[Rule], file: str) -> list[Rule]:
    return [r for r in rules if not r.entry.paths or any_covers(r.entry.paths, file)]


def may_be_broken(rules: Sequence[Rule], text: str | None) -> bool:
    """Judge from a file's text alone, so that git is asked only if there may be a breach."""
    if text is None or any(rule.entry.changes_with for rule in rules):
        return True
    required = filter(None, (compile_pattern(p) for rule in rules for p in rule.entry.require))
    forbidden = (pattern for rule in rules for pattern in rule.entry.forbid)
    return not all(matches(text) for matches in required) or bool(
        compile_prefilter(forbidden)(text)
    )


def format_warning(
    opening: str,
    found: Sequence[LocatedBreach],
    from_home: Mapping[str, str],
    remedy: str = _REMEDY,
) -> str:
    """Write the warning for an agent. `from_home` maps each root to its path from home."""
    if not found:
        return ""
    lines, explained = [opening], set()
    for each in found[:_MOST_TOLD]:
        rule, kind, pattern, _, line, *_ = each.breach
        reason = escape_references(fit_line(rule.entry.summary, _LONGEST_REASON))
        why = " - ".join(filter(None, (quote_title(rule.entry.title), reason)))
        where = describe_breach(join(from_home[each.root], each.file), line, kind, pattern)
        where += f" on the branch {quote_code(each.branch)}" if each.branch else ""
        lines.append(f"- {where}: {rule.ref}" + ("" if rule.ref in explained else f" {why}"))
        explained.add(rule.ref)
    if len(found) > _MOST_TOLD:
        lines.append(f"- {len(found) - _MOST_TOLD} more: ctx_review or `kontext review`")
    names = {each.breach.rule.waiver_name for each in found}
    return "\n".join([*lines, explain_waiver(names, remedy)])


def describe_gap(what: str, reason: str) -> str:
    return f"- {quote_code(what)}: {escape_references(fit_line(reason, 2 * _LONGEST_REASON))}"


def format_gaps(lines: Sequence[str]) -> str:
    opening = "kontext: this turn's changes could not be checked against all of the team's rules."
    more = [f"- {len(lines) - _MOST_TOLD} more: `kontext review`"] * (len(lines) > _MOST_TOLD)
    return "\n".join([opening, *lines[:_MOST_TOLD], *more]) if lines else ""
