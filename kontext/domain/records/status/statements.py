"""From a status as written, such as `**Approved** in v2`, to one of the five statuses.

A Status section may also be a log with a dated line for each change, of which the latest counts.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from kontext.domain.records.dates import parse_dates
from kontext.domain.records.entry import INACTIVE_STATUSES, ON_ONE_POINT, PARTLY, STATUSES
from kontext.domain.records.languages import list_spellings, map_meanings
from kontext.domain.records.outline import strip_links
from kontext.domain.text import fit_line, fold_text

_LONGEST_PHRASE = 3  # words
_LEAD_IN = (
    r"(?:(?:this proposal|this|the|adr|decision|record|rfc|kep|status|is|was|has|been|now"
    r"|currently|fully|\d++) )*+"
)
_SINCE_ENDED = (  # `Accepted, then reverted`, `Accepted (deprecated 2024-01-02)`
    r"(?:accepted|approved)(?: (?:\d++|on|and|but|then|now|later))*+"
    r" (deprecated|reverted|obsolete|withdrawn|abandoned)(?: (?:\d++|on|in))*+"
)
_OF_THE_RECORD = r"\b(?:this|adr|decision|record|rfc|proposal|no longer|anymore)\b"
_SHORTEST_PROSE = 8  # words
_LONGEST_STATEMENT = 1000
_LONGEST_UNKNOWN = 60

_DAY = r"\d{4}-\d\d-\d\d"
_LOG_LINE = (
    rf"[-*+| ]*+(?:{_DAY}[-–—:|* ]++(?P<after>[^|]++)"
    rf"|(?P<before>\w++[-–—:|*( ]++(?:on )?{_DAY}\)?)[.| ]*+$)"
)
_IN_PART = r"(?i)\bpart|\bonly\b|\bamended\b"


class StatusChange(NamedTuple):
    dates: list[str]
    line: int
    span: tuple[int, int]  # of the status, in its line
    status: str


def normalize_status(statement: str) -> str:
    """One of the five statuses, or the statement's own words if it means none of them."""
    if statement in STATUSES:
        return statement
    if not statement.strip():
        return "accepted"
    return recognize_status(statement) or fit_line(
        _strip_markup(statement) or statement, _LONGEST_UNKNOWN
    )


@lru_cache(maxsize=256)  # most records state one of a few, and each is asked about more than once
def recognize_status(statement: str) -> str | None:
    """The status that a statement opens with, whatever decorates it."""
    text = put_verb_first(strip_strikeouts(statement))
    if offers_choices(text):
        chosen = re.findall(r"\*\*([^*]++)\*\*", text)
        return _find_opening_status(chosen[0]) if len(chosen) == 1 else None
    if ";" in text and (step := _find_latest_step(_strip_markup(text))):
        return _find_opening_status(step)
    *earlier, latest = re.split(r"→|->|=>", _strip_markup(text))
    return (_find_opening_status(latest) if earlier else None) or _find_opening_status(
        _strip_markup(text)
    )


def find_latest_status(prose: Sequence[str], part: range) -> StatusChange | None:
    """The status with the latest date, if the section states more than one."""
    filled = [number for number in part if prose[number].strip()]
    changes = (
        list(filter(None, (_parse_log_line(prose[n], n) for n in filled))) if filled[1:] else []
    )
    if not changes:
        return None
    latest = max(changes)
    above = filter(None, (recognize_status(prose[n]) for n in filled if n < changes[0].line))
    # An undated status above the log is the current one, unless the log has since ended it.
    if current := next(above, None):
        is_ended = latest.status in INACTIVE_STATUSES and current not in INACTIVE_STATUSES
        return latest if is_ended else None
    return latest if len(changes) > 1 else None


def is_running_prose(statement: str) -> bool:
    """A sentence that names neither the record nor any status. In doubt, it is a statement."""
    text = _normalize_words(_strip_markup(statement))
    if len(text.split()) < _SHORTEST_PROSE or not text.isascii() or recognize_status(statement):
        return False
    return not re.search(_OF_THE_RECORD, text) and not any(
        f" {word} " in f" {text} " for word in map_meanings(*STATUSES)
    )


def strip_strikeouts(statement: str) -> str:
    """The statement without `~~this~~` and `<del>this</del>`."""
    struck = r"~~[^~]*+~~|<(?:del|s|strike)>[^<]*+</\w++>"
    return re.sub(struck, "", statement[:_LONGEST_STATEMENT]).strip()


def put_verb_first(statement: str) -> str:
    """`superseded by ADR-3` for `已被 ADR-3 取代`, where the verb follows the successor."""
    if statement.isascii() or max(statement) < "\u3040":
        return statement
    verbs = "|".join(list_spellings("follows_successor"))
    successor = r"\[[^\[\]]*+\](?:\([^()]*+\))?|`[^`]++`|[A-Za-z0-9][A-Za-z0-9 #./-]*+"
    found = re.match(rf"[\s*_]*+已?[被由]? ?({successor})[ *]*+(?:{verbs})", statement)
    return f"superseded by {found[1].strip()}" if found else statement


def offers_choices(text: str) -> bool:
    """Whether this is a template's `proposed | accepted | rejected`, left as it was."""
    choices = [
        map_meanings(*STATUSES).get(_normalize_words(choice))
        for choice in re.split(r"[|/]| or ", text)
    ]
    return len(set(choices) - {None}) > 1


def _find_latest_step(text: str) -> str:
    """`Approved` in `Filed 2024-01-02; Approved 2024-02-03`, if every step is as plain."""
    pattern = r" *+([^\W\d]++)[,: (]++(?:on )?(\d{4}-\d\d-\d\d)[). ]*+"
    steps = [re.fullmatch(pattern, step) for step in text.split(";")]
    dated = [(step[2], place, step[1]) for place, step in enumerate(steps) if step]
    known = [step for step in dated if _find_opening_status(step[2])]
    # A later `Reviewed 2024-05-06` does not undo an approval.
    return max(known)[2] if known and len(dated) == len(steps) else ""


def _strip_markup(text: str) -> str:
    """The words that a reader sees: a badge's message, a link's label, no emphasis."""
    badge = r"!\[[^\[\]]*+\]\([^()]{0,80}/badge/(?:status-)?([^-()?]++)[^()]*+\)"
    text = re.sub(badge, r"\1", text[:_LONGEST_STATEMENT], flags=re.IGNORECASE)
    text = strip_links(text).replace("%20", " ")
    return re.sub(r"</?(?:span|b|i|em|strong|font|kbd|mark|p|br)\b[^<>]*+>|[*`]", "", text).strip()


def _normalize_words(text: str) -> str:
    without_emoji = re.sub(r"(?<!\w):[a-z_+]++:", " ", fold_text(text))
    return " ".join(re.findall(r"[^\W_]++", without_emoji))


def _find_opening_status(text: str) -> str | None:
    words = _normalize_words(text)
    replaced = "(?:super[sc]ee?ded|replaced|obsoleted by|deprecated)"
    if re.match(f"{_LEAD_IN}(?:{PARTLY} {replaced}|{replaced} {PARTLY}|amended)", words):
        return "accepted"
    if re.match(rf"{_LEAD_IN}{replaced} by (?:[a-z]{{1,8}} )?\d++ {ON_ONE_POINT}", words):
        return "accepted"
    if ended := re.fullmatch(_SINCE_ENDED, words):
        return map_meanings(*STATUSES)[ended[1]]
    opening, known = re.sub(f"^{_LEAD_IN}", "", words).split(), map_meanings(*STATUSES)
    phrases = (" ".join(opening[:length]) for length in range(_LONGEST_PHRASE, 0, -1))
    return next(filter(None, map(known.get, phrases)), None)


def _parse_log_line(line: str, number: int) -> StatusChange | None:
    found = re.match(_LOG_LINE, line) if re.search(_DAY, line) else None
    if found is None or re.search(_IN_PART, line):
        return None
    group = "after" if found["after"] else "before"
    status = recognize_status(found[group])
    return StatusChange(parse_dates(line), number, found.span(group), status) if status else None
