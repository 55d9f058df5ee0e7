"""What an agent is told of the rules that it broke: after the edit, and once more at the end.

The report and the git hooks share its words for a breach.
"""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.knowledge.listing import quote_title
from kontext.domain.markup import format_code_span
from kontext.domain.records.globs import any_covers
from kontext.domain.records.patterns import compile_pattern, compile_prefilter
from kontext.domain.review.rules import Breach, Rule
from kontext.domain.routing.paths import join
from kontext.domain.routing.references import escape_references
from kontext.domain.text import fit_line

LONGEST_CODE = 200

_KEY = "//violation "  # a session's memory also has files as keys, and none begins so
_SETTLED = "settled"  # the breach is gone, and is reported again if it returns
_REPEATED = "repeated"
_MOST_TOLD = 8
_LONGEST_REASON = 280


def describe_breach(file: str, line: int, rule: str, pattern: str) -> str:
    return f"{quote_code(f'{file}:{line}', None)} {describe_broken_rule(rule, pattern)}"


def describe_broken_rule(rule: str, pattern: str) -> str:
    if rule == "changes_with":
        return f"changed without {quote_code(pattern)}"
    return f"{'matches' if rule == 'forbid' else 'is new, and lacks'} {quote_code(pattern)}"


def explain_waiver(names: Collection[str]) -> str:
    name = min(names) if len(names) == 1 else "ID"
    waiver = format_code_span(f"kontext: allow {name}")
    return f"Mend it. For a true exception, put {waiver} in a comment on the line."


def quote_code(text: str, longest: int | None = LONGEST_CODE) -> str:
    return format_code_span(escape_references(fit_line(text, longest)))


class LocatedBreach(NamedTuple):
    breach: Breach
    root: str  # of the outermost checkout
    file: str  # from there
    base: str  # HEAD there, when it was found

    @property
    def key(self) -> str:
        """What a session remembers it by. The line is left out, since every edit above moves it."""
        rule, kind, pattern, _, _, text, _ = self.breach
        what = zlib.crc32(json.dumps([rule.entry.id, kind, pattern, text.strip()]).encode())
        return _KEY + json.dumps([self.root, "" if kind == "changes_with" else self.file, what])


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


def select_new_breaches(
    root: str, files: Collection[str], found: Sequence[LocatedBreach], known: Mapping[str, str]
) -> tuple[list[LocatedBreach], dict[str, str]]:
    """Select the breaches that the agent has not been told of, and say what to remember."""
    new = [each for each in found if known.get(each.key, _SETTLED) == _SETTLED]
    here = [
        key
        for key in _list_breach_keys(known)
        if _parse_key(key) in ((root, file) for file in files)
    ]
    gone = set(here) - {each.key for each in found}
    return new, dict.fromkeys(gone, _SETTLED) | {each.key: f"@{each.base}" for each in new}


def has_open_warnings(known: Mapping[str, str]) -> bool:
    return any(known[key] != _SETTLED for key in _list_breach_keys(known))


def list_bases_to_recheck(known: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each checkout and base of what was told only once. The agent may have committed since."""
    told = (key for key in _list_breach_keys(known) if known[key].startswith("@"))
    return sorted({(_parse_key(key)[0], known[key][1:]) for key in told})


def select_remaining_breaches(
    found: Sequence[LocatedBreach], known: Mapping[str, str]
) -> tuple[list[LocatedBreach], dict[str, str]]:
    """Select the reported breaches that remain. Any others may be the user's own work."""
    told = {key for key in _list_breach_keys(known) if known[key].startswith("@")}
    left = list({(e.key, e.breach.line): e for e in found if e.key in told}.values())
    return left, dict.fromkeys(told, _SETTLED) | {each.key: _REPEATED for each in left}


def format_warning(
    opening: str, found: Sequence[LocatedBreach], from_home: Mapping[str, str]
) -> str:
    """Write the warning for an agent. `from_home` maps each root to its path from home."""
    if not found:
        return ""
    lines, explained = [opening], set()
    for (rule, kind, pattern, _, line, _, _), root, file, _ in found[:_MOST_TOLD]:
        reason = escape_references(fit_line(rule.entry.summary, _LONGEST_REASON))
        why = " - ".join(filter(None, (quote_title(rule.entry.title), reason)))
        where = describe_breach(join(from_home[root], file), line, kind, pattern)
        lines.append(f"- {where}: {rule.ref}" + ("" if rule.ref in explained else f" {why}"))
        explained.add(rule.ref)
    if len(found) > _MOST_TOLD:
        lines.append(f"- {len(found) - _MOST_TOLD} more: ctx_review or `kontext review`")
    return "\n".join([*lines, explain_waiver({it.breach.rule.waiver_name for it in found})])


def _list_breach_keys(known: Mapping[str, str]) -> list[str]:
    return [key for key in known if key.startswith(_KEY)]


def _parse_key(key: str) -> tuple[str, str]:
    root, file, _ = json.loads(key.removeprefix(_KEY))
    return root, file
