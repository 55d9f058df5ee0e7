"""A path as people and agents write it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.paths import join
from kontext.domain.text import format_count

Lines = tuple[int, int]

_WILDCARD = re.compile(r"[*?\[{]")
_LINES = re.compile(r"(?::(\d{1,9})(?:[-–](\d{1,9})|:\d{1,9})?:?|#L(\d{1,9})(?:-L?(\d{1,9}))?)\Z")
_HAS_OTHER_READINGS = re.compile(r"""[\s*?\[{:#\\~`"']""")


class Interpretation(NamedTuple):
    """One way to understand an argument."""

    path: str
    lines: Lines | None = None
    carried: str = ""  # a glob from its first wildcard component on


def has_wildcard(text: str) -> bool:
    return _WILDCARD.search(text) is not None


def is_plain(argument: str) -> bool:
    """Whether the argument can only mean the path that it spells."""
    return _HAS_OTHER_READINGS.search(argument) is None


def split_glob(pattern: str) -> tuple[str, str]:
    """The components before the first wildcard one, and the rest."""
    wildcard = _WILDCARD.search(pattern)
    if wildcard is None:
        return pattern, ""
    cut = pattern.rfind("/", 0, wildcard.start())
    return pattern[: max(cut, 0)] or ("/" if cut == 0 else ""), pattern[cut + 1 :]


def list_interpretations(argument: str, user_home: str | None) -> list[Interpretation]:
    """List the readings of an argument, the most literal first.

    The router takes the first that exists, or else the last.
    """
    if is_plain(argument):
        return [Interpretation(argument)]
    trimmed = argument.strip()
    tidy = _normalize_argument(trimmed, user_home)
    found = [Interpretation(argument), Interpretation(trimmed), Interpretation(tidy)]
    # `notes:2:40` is line 40 if there is a file `notes:2`, and otherwise line 2, column 40.
    for suffix in (_LINES.match(tidy, max(tidy.rfind(":"), 0)), _LINES.search(tidy)):
        if suffix:
            numbers = [int(number) for number in suffix.groups() if number]
            found.append(Interpretation(tidy[: suffix.start()], (min(numbers), max(numbers))))
    fixed, carried = split_glob(found[-1].path)
    if carried:
        found.append(Interpretation(fixed or ".", found[-1].lines, carried.rstrip("/")))
    return [interpretation for interpretation in dict.fromkeys(found) if interpretation.path]


def check_lines(path: str, lines: Lines, count: int) -> Result[Lines, Refusal]:
    """The range, cut to the file's end as git does; one that starts past it is refused."""
    if not 1 <= lines[0] <= count:
        return Failure(
            reasons.LINE_PAST_END(path=path, count=format_count(count, "line"), line=lines[0])
        )
    return Success((lines[0], min(lines[1], count)))


def describe_lines(ranges: Sequence[Lines]) -> str:
    """Put line ranges into words, such as `line 4` or `lines 4-6, 9`."""
    shown = [f"{first}-{last}" if last > first else str(first) for first, last in ranges[:6]]
    noun = "line" if len(ranges) == 1 and "-" not in shown[0] else "lines"
    return f"{noun} {', '.join(shown)}{', ...' if len(ranges) > len(shown) else ''}"


def _normalize_argument(text: str, user_home: str | None) -> str:
    if len(text) > 2 and text[0] == text[-1] and text[0] in "`\"'":
        text = text[1:-1]
    if text[:7].lower() == "file://":
        from urllib.parse import unquote

        return unquote(text[7:].removeprefix("localhost"), errors="surrogateescape")
    text = text.replace("\\", "/")
    if user_home and (text == "~" or text.startswith("~/")):
        return join(user_home, text[2:])
    return text
