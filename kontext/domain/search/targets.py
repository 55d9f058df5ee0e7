"""Whether the target of `why` is an entry, a path, a commit, a range or a topic."""

import re
from enum import Enum, auto
from typing import NamedTuple

from kontext.domain.routing.router import Location

_IN_BRACES = r"\S*[@^]\{[^{},]*\}[~^\d]*"  # `main@{2}` and `v1^{}` look like globs.


class Target(Enum):
    ENTRY = auto()
    PATH = auto()
    COMMIT = auto()
    RANGE = auto()
    QUESTION = auto()
    GLOB_OR_WORDS = auto()  # It is a glob if it has ever matched a file.
    COMMIT_OR_WORDS = auto()  # It is a commit if git knows the name.


class Range(NamedTuple):
    start: str  # It keeps the `git:` and the checkout's path, if it was given with them.
    dots: str
    end: str


def parse_range(text: str) -> Range | None:
    """`A..B` and `A...B` as git reads them, but not `../a`, `a/../b` or words that trail off..."""
    found = re.fullmatch(r"(\S*[^\s./])?(\.\.\.?)([^\s./]\S*)?", text)
    if not found or not (found[3] or (found[1] and found[2] == "..")):
        return None
    if found[1] == "git:" and not found[3]:
        return None
    return Range("HEAD" if found[1] in (None, "git:") else found[1], found[2], found[3] or "HEAD")


def classify_target(text: str, as_path: Location) -> Target:
    if text.startswith("kx:"):
        return Target.ENTRY
    if not as_path.exists and as_path.basis != "inferred" and parse_range(text):
        return Target.RANGE
    if text.startswith("git:") or (as_path.is_glob and re.fullmatch(_IN_BRACES, text)):
        return Target.COMMIT
    if as_path.is_glob and " " in text and (text.endswith("?") or "/" not in text):
        return Target.QUESTION  # Its question mark, or its `items[0]`, is no wildcard.
    if as_path.is_glob and (" " in text or re.fullmatch(r"[^/*]*+|\*\*?\w++", text)):
        return Target.GLOB_OR_WORDS  # `[Throws]`, `callbacks?` and `**kwargs` can be either.
    if as_path.exists or as_path.lines or as_path.basis not in ("missing", "outside"):
        return Target.PATH
    return Target.COMMIT if re.match(r"HEAD[~^@]", text) else Target.COMMIT_OR_WORDS


def looks_like_a_commit_id(text: str) -> bool:
    return re.fullmatch(r"(?=.*\d)[0-9a-f]{7,64}", text) is not None
