"""A Status section that is a log, with a dated line for each change."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kontext.domain.documents.dates import readings_of
from kontext.domain.documents.statuses import known_status
from kontext.domain.knowledge.entry import INACTIVE_STATUSES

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


def latest_change(prose: Sequence[str], part: range) -> StatusChange | None:
    """The status with the latest date, if the section states more than one."""
    filled = [number for number in part if prose[number].strip()]
    changes = (
        list(filter(None, (_parse_log_line(prose[n], n) for n in filled))) if filled[1:] else []
    )
    if not changes:
        return None
    latest = max(changes)
    above = filter(None, (known_status(prose[n]) for n in filled if n < changes[0].line))
    # An undated status above the log is the current one, unless the log has since ended it.
    if current := next(above, None):
        is_ended = latest.status in INACTIVE_STATUSES and current not in INACTIVE_STATUSES
        return latest if is_ended else None
    return latest if len(changes) > 1 else None


def _parse_log_line(line: str, number: int) -> StatusChange | None:
    found = re.match(_LOG_LINE, line) if re.search(_DAY, line) else None
    if found is None or re.search(_IN_PART, line):
        return None
    group = "after" if found["after"] else "before"
    status = known_status(found[group])
    return StatusChange(readings_of(line), number, found.span(group), status) if status else None
