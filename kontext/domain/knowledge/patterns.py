"""The regular expressions of `forbid` and `require`. RE2 cannot backtrack, so none can stall."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from kontext.domain.knowledge.entry import Entry
from kontext.domain.text import one_line

_LONGEST_QUOTE = 80
# These change their meaning when a pattern is tried on many lines at once.
_ABOUT_THE_WHOLE_TEXT = ("\\A", "\\z", "-m")


def why_invalid(pattern: str) -> str | None:
    import re2

    try:
        re2.compile(pattern.encode(errors="replace"), _make_options())
    except re2.error as error:
        cause = one_line(error.args[0].decode(errors="replace"), _LONGEST_QUOTE)
        return f"`{one_line(pattern, _LONGEST_QUOTE)}` is not an RE2 pattern ({cause})"
    return None


def has_invalid_pattern(entry: Entry) -> bool:
    return not all(map(matcher, (*entry.forbid, *entry.require)))


@lru_cache(maxsize=4096)
def matcher(pattern: str) -> Callable[[str], bool] | None:
    """Whether a text holds a match, with `^` and `$` at each line. None if it is invalid."""
    import re2

    try:
        search = re2.compile(_make_multiline(pattern), _make_options()).search
    except re2.error:
        return None
    return lambda text: search(text.encode(errors="replace")) is not None


def shortlist(patterns: Iterable[str]) -> Callable[[str], Sequence[str]]:
    """Those of the patterns that may match a line of a text, found in one pass over it."""
    import re2

    together, added, always = re2.Set.SearchSet(_make_options()), [], []
    for pattern in dict.fromkeys(patterns):
        if any(anchor in pattern for anchor in _ABOUT_THE_WHOLE_TEXT):
            always.append(pattern)
            continue
        try:
            together.Add(_make_multiline(pattern))
        except re2.error:
            continue
        added.append(pattern)
    try:
        together.Compile()
    except re2.error:  # too large for one automaton
        return lambda _: [*always, *added]
    return lambda text: [
        *always,
        *(added[at] for at in together.Match(text.encode(errors="replace")) or ()),
    ]


def _make_multiline(pattern: str) -> bytes:
    return f"(?m){pattern}".encode(errors="replace")


def _make_options() -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    return options
