"""What an agent is told of the rules that it broke: after the edit, and once more at the end."""

import json
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.knowledge.globs import any_covers
from kontext.domain.knowledge.listing import quoted_title
from kontext.domain.knowledge.patterns import matcher, shortlist
from kontext.domain.review.places import broken_at, how_to_answer
from kontext.domain.review.rules import Breach, Rule
from kontext.domain.routing.paths import join
from kontext.domain.routing.references import defused
from kontext.domain.text import one_line

_KEY = "//violation "  # a session's memory also has files as keys, and none begins so
_SETTLED = "settled"  # the breach is gone, and is reported again if it returns
_REPEATED = "repeated"
_MOST_TOLD = 8
_LONGEST_REASON = 280


class Found(NamedTuple):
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


def governing(rules: Iterable[Rule], file: str) -> list[Rule]:
    return [r for r in rules if not r.entry.paths or any_covers(r.entry.paths, file)]


def may_be_broken(rules: Sequence[Rule], text: str | None) -> bool:
    """Judge from a file's text alone, so that git is asked only if there may be a breach."""
    if text is None or any(rule.entry.changes_with for rule in rules):
        return True
    required = filter(None, (matcher(p) for rule in rules for p in rule.entry.require))
    forbidden = (pattern for rule in rules for pattern in rule.entry.forbid)
    return not all(matches(text) for matches in required) or bool(shortlist(forbidden)(text))


def after_edit(
    root: str, files: Collection[str], found: Sequence[Found], known: Mapping[str, str]
) -> tuple[list[Found], dict[str, str]]:
    """Select the breaches that the agent has not been told of, and say what to remember."""
    new = [each for each in found if known.get(each.key, _SETTLED) == _SETTLED]
    here = [key for key in _keys(known) if _place_of(key) in ((root, file) for file in files)]
    gone = set(here) - {each.key for each in found}
    return new, dict.fromkeys(gone, _SETTLED) | {each.key: f"@{each.base}" for each in new}


def has_told(known: Mapping[str, str]) -> bool:
    return any(known[key] != _SETTLED for key in _keys(known))


def to_look_at_again(known: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each checkout and base of what was told only once. The agent may have committed since."""
    told = (key for key in _keys(known) if known[key].startswith("@"))
    return sorted({(_place_of(key)[0], known[key][1:]) for key in told})


def at_turn_end(
    found: Sequence[Found], known: Mapping[str, str]
) -> tuple[list[Found], dict[str, str]]:
    """Select the reported breaches that remain. Any others may be the user's own work."""
    told = {key for key in _keys(known) if known[key].startswith("@")}
    left = list({(e.key, e.breach.line): e for e in found if e.key in told}.values())
    return left, dict.fromkeys(told, _SETTLED) | {each.key: _REPEATED for each in left}


def in_words(opening: str, found: Sequence[Found], from_home: Mapping[str, str]) -> str:
    """Write the warning for an agent. `from_home` maps each root to its path from home."""
    if not found:
        return ""
    lines, explained = [opening], set()
    for (rule, kind, pattern, _, line, _, _), root, file, _ in found[:_MOST_TOLD]:
        reason = defused(one_line(rule.entry.summary, _LONGEST_REASON))
        why = " - ".join(filter(None, (quoted_title(rule.entry.title), reason)))
        where = broken_at(join(from_home[root], file), line, kind, pattern)
        lines.append(f"- {where}: {rule.ref}" + ("" if rule.ref in explained else f" {why}"))
        explained.add(rule.ref)
    if len(found) > _MOST_TOLD:
        lines.append(f"- {len(found) - _MOST_TOLD} more: ctx_review or `kontext review`")
    return "\n".join([*lines, how_to_answer(explained)])


def _keys(known: Mapping[str, str]) -> list[str]:
    return [key for key in known if key.startswith(_KEY)]


def _place_of(key: str) -> tuple[str, str]:
    root, file, _ = json.loads(key.removeprefix(_KEY))
    return root, file
