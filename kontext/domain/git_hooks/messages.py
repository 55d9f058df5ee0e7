"""A commit message as git will read it, which decides whether and when trailers are added."""

import re
from collections.abc import Sequence

NO_COMMENTS = "\x01"
"""A comment character that begins no line, for a message in which `#12` is text."""

_SCISSORS = re.compile(r"^\S+ -{24} >8 -{24}\r?$", re.MULTILINE)
_AUTOMATIC_MARKS = "#;@!$%^&|:"


def find_comment_mark(message: str, setting: str | None, *, is_final: bool) -> str:
    """What begins a comment. A final message, one that no editor will show, has none."""
    if is_final:
        return NO_COMMENTS
    if setting != "auto":
        return setting or "#"
    last = _cut_at_scissors(message).rstrip().rpartition("\n")[2][:1]
    return last if last and last in _AUTOMATIC_MARKS else "#"


def list_message_lines(message: str, mark: str) -> list[str]:
    """The lines that count as a message. git gives up on a commit that has none."""
    lines = (line.rstrip() for line in _cut_at_scissors(message).split("\n"))
    return [line for line in lines if line and not line.startswith((mark, "Signed-off-by: "))]


def list_missing_trailers(trailers: Sequence[str], lines: Sequence[str]) -> list[str]:
    present = {line.casefold() for line in lines}
    return [trailer for trailer in dict.fromkeys(trailers) if trailer.casefold() not in present]


def _cut_at_scissors(message: str) -> str:
    return _SCISSORS.split(message, maxsplit=1)[0]
