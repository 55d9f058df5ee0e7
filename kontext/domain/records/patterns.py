"""The regular expressions of `forbid` and `require`: reading them from a field, and matching.

Commas, brackets and `#` are a pattern's own characters, so these lists are not split as others are.
Matching uses RE2, which cannot backtrack, so a repository's pattern cannot stall a call.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from kontext.domain.records.fields import QUOTED, Field, parse_item
from kontext.domain.records.findings import quote_value

_LONGEST_QUOTE = 80
# These change their meaning when a pattern is tried on many lines at once.
_ABOUT_THE_WHOLE_TEXT = ("\\A", "\\z", "-m")

_BULLET = re.compile(r"[ \t]*+[-*+][ \t]++(.*)")
_ENCLOSED = re.compile(rf"(?:{QUOTED}|``.+?``|`[^`]++`)(?=\s*+(?:[,;]|#|\Z))", re.DOTALL)
_BETWEEN = re.compile(r"(?:[\s,;]|(?<!\S)#(?: [^\n]*+|$))*+", re.MULTILINE)
_IN_A_BARE_ITEM = re.compile(r"\\.|[,\n{}\[\]()]")
_FLOW_LIST = re.compile(r"\s*+\[(.*)\](?:\s++# [^\n]*+)?\s*+", re.DOTALL)
_CLASSES = re.compile(r"[^\[\]'\"`]*+\]")  # as in `[A-Z]+[0-9]`, which is no list
# The other choices pass over an optional break, a class, and any other escape.
_NEEDED_LINE_BREAK = r"\|\\n\)|\\n(?:[?*|]|\{0)|\[\^?\]?(?:\\.|[^\]\\])*+\]|(\\n)|\\."
_SENTENCE = re.compile(r"(?:[^\W\d_]++[,.]?(?: |\Z)){4,}")


def parse_patterns(field: Field) -> list[tuple[int, str]]:
    """Each pattern, with the line that it is on."""
    # In a table, a `|` that is not the cell's end has to be escaped.
    raw = field.raw.replace("\\|", "|") if field.style == "table" else field.raw
    flow = _FLOW_LIST.fullmatch(raw)
    if flow and not _CLASSES.match(flow[1]):
        found = list(_parse_items(flow[1], field.line + raw.count("\n", 0, flow.start(1))))
    else:
        lines = enumerate(raw.split("\n"), field.line)
        found = [each for number, line in lines for each in _parse_line(line, number, field)]
    return [(line, pattern) for line, pattern in found if pattern]


def explain_invalid_pattern(field: str, pattern: str) -> str | None:
    import re2

    quoted = f"`{quote_value(pattern, _LONGEST_QUOTE)}`"
    try:
        re2.compile(pattern.encode(errors="replace"), _make_options())
    except re2.error as error:
        cause = quote_value(error.args[0].decode(errors="replace"), _LONGEST_QUOTE)
        return f"{quoted} is not an RE2 pattern ({cause})"
    if field == "forbid" and any(each[1] for each in re.finditer(_NEEDED_LINE_BREAK, pattern)):
        return f"{quoted} needs a line break, and each line is tried alone (`$` is a line's end)"
    return None


def find_misquoted_pattern(field: Field) -> str | None:
    """An item of a list that a lost quote or comma has turned into one pattern, quotes and all."""
    flow = _FLOW_LIST.fullmatch(field.raw)
    if not flow or _CLASSES.match(flow[1]):
        return None
    items = (item for _, item, is_enclosed in _split_items(flow[1], 0) if not is_enclosed)
    return next((quote_value(it, _LONGEST_QUOTE) for it in items if it[0] in "'\""), None)


@lru_cache(maxsize=4096)
def compile_pattern(pattern: str) -> Callable[[str], bool] | None:
    """Whether a text holds a match, with `^` and `$` at each line. None if it is invalid."""
    import re2

    try:
        search = re2.compile(_make_multiline(pattern), _make_options()).search
    except re2.error:
        return None
    return lambda text: search(text.encode(errors="replace")) is not None


def compile_prefilter(patterns: Iterable[str]) -> Callable[[str], Sequence[str]]:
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


def _parse_line(line: str, number: int, field: Field) -> Iterator[tuple[int, str]]:
    bullet = _BULLET.match(line)
    text = (bullet[1] if bullet else line).strip()
    if _ENCLOSED.match(text):
        yield from _parse_items(text, number)
    elif re.fullmatch(r"[|>][-+]?|#(?: .*)?", text):  # a block scalar's header, or a comment
        return
    elif field.style == "frontmatter":
        yield number, parse_item(re.sub(r"\s++# .*", "", text))
    elif not _SENTENCE.fullmatch(text):  # "Require: a second reviewer for this" is prose
        yield number, text


def _parse_items(text: str, first_line: int) -> Iterator[tuple[int, str]]:
    for line, item, is_enclosed in _split_items(text, first_line):
        yield line, item[2:-2].strip() if is_enclosed and item[:2] == "``" else parse_item(item)


def _split_items(text: str, first_line: int) -> Iterator[tuple[int, str, bool]]:
    position, line = 0, first_line
    while (gap := _BETWEEN.match(text, position)) and (start := gap.end()) < len(text):
        enclosed = _ENCLOSED.match(text, start)
        end = enclosed.end() if enclosed else _find_end_of_bare_item(text, start)
        item = text[start:end]
        line += text.count("\n", position, start)
        yield line, item, bool(enclosed)
        position, line = end, line + item.count("\n")


def _find_end_of_bare_item(text: str, start: int) -> int:
    depth = 0
    for mark in _IN_A_BARE_ITEM.finditer(text, start):
        if mark[0] == "\n" or (mark[0] == "," and depth <= 0):
            return mark.start()
        depth += (mark[0] in "{[(") - (mark[0] in "}])")
    return len(text)


def _make_multiline(pattern: str) -> bytes:
    return f"(?m){pattern}".encode(errors="replace")


def _make_options() -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    return options
