"""The patterns that a field lists. Commas, brackets and `#` are a pattern's own characters."""

import re
from collections.abc import Iterator

from kontext.domain.documents.fields import QUOTED, Field, as_item

_BULLET = re.compile(r"[ \t]*+[-*+][ \t]++(.*)")
_ENCLOSED = re.compile(rf"(?:{QUOTED}|``.+?``|`[^`]++`)(?=\s*+(?:[,;]|#|\Z))", re.DOTALL)
_BETWEEN = re.compile(r"(?:[\s,;]|(?<!\S)#(?: [^\n]*+|$))*+", re.MULTILINE)
_IN_A_BARE_ITEM = re.compile(r"\\.|[,\n{}\[\]()]")
_FLOW_LIST = re.compile(r"\s*+\[(.*)\](?:\s++# [^\n]*+)?\s*+", re.DOTALL)
_CLASSES = re.compile(r"[^\[\]'\"`]*+\]")  # as in `[A-Z]+[0-9]`, which is no list
_SENTENCE = re.compile(r"(?:[^\W\d_]++[,.]?(?: |\Z)){4,}")


def stated_patterns(field: Field) -> list[tuple[int, str]]:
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


def _parse_line(line: str, number: int, field: Field) -> Iterator[tuple[int, str]]:
    bullet = _BULLET.match(line)
    text = (bullet[1] if bullet else line).strip()
    if _ENCLOSED.match(text):
        yield from _parse_items(text, number)
    elif re.fullmatch(r"[|>][-+]?|#(?: .*)?", text):  # a block scalar's header, or a comment
        return
    elif field.style == "frontmatter":
        yield number, as_item(re.sub(r"\s++# .*", "", text))
    elif not _SENTENCE.fullmatch(text):  # "Require: a second reviewer for this" is prose
        yield number, text


def _parse_items(text: str, first_line: int) -> Iterator[tuple[int, str]]:
    position, line = 0, first_line
    while (gap := _BETWEEN.match(text, position)) and (start := gap.end()) < len(text):
        enclosed = _ENCLOSED.match(text, start)
        end = enclosed.end() if enclosed else _find_end_of_bare_item(text, start)
        item = text[start:end]
        line += text.count("\n", position, start)
        yield line, item[2:-2].strip() if enclosed and item.startswith("``") else as_item(item)
        position, line = end, line + item.count("\n")


def _find_end_of_bare_item(text: str, start: int) -> int:
    depth = 0
    for mark in _IN_A_BARE_ITEM.finditer(text, start):
        if mark[0] == "\n" or (mark[0] == "," and depth <= 0):
            return mark.start()
        depth += (mark[0] in "{[(") - (mark[0] in "}])")
    return len(text)
