"""JSON with comments and trailing commas, edited in place: every other character stays."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from returns.result import Failure, Result, Success

_DEEPEST = 64
_GAP = re.compile(r"(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\\r\n]|\\.)*+"|-?[0-9][0-9.eE+-]*+|true|false|null')
_CLOSERS = {"{": "}", "[": "]"}
_STRING = r'"(?:[^"\\]|\\.)*+"'

Keys = Sequence[str | int]
"""The path to a value. A number is an index into an array, and must exist."""


class JsonNode(NamedTuple):
    value: Any
    start: int
    end: int
    children: Sequence[Child] = ()


class Child(NamedTuple):
    key: str | int
    start: int
    node: JsonNode


class _Unexpected(Exception):
    """Carries a position and what should be there, out of the recursion."""


def parse(text: str) -> Result[JsonNode, str]:
    """The document, or the line and cause of its first mistake."""
    try:
        root = _parse_node(text, _skip(text, 0), 0)
        if (end := _skip(text, root.end)) < len(text):
            raise _Unexpected(end, "the end of the file")
    except _Unexpected as mistake:
        at, wanted = mistake.args
        found = f"`{text[at : at + 20].splitlines()[0]}`" if at < len(text) else "nothing more"
        return Failure(f"line {text.count(chr(10), 0, at) + 1} has {found} in place of {wanted}")
    return Success(root)


def is_blank(text: str) -> bool:
    return _skip(text, 0) == len(text)


def has_comment(text: str) -> bool:
    """The text must be a valid document."""
    return "/" in re.sub(_STRING, "", text)


def has_trailing_comma(text: str) -> bool:
    """The text must be a valid document."""
    bare = re.sub(
        rf"{_STRING}|(//[^\r\n]*|/\*.*?\*/)", lambda m: "" if m[1] else "0", text, flags=re.S
    )
    return re.search(r",\s*+[]}]", bare) is not None


def put(text: str, keys: Keys, value: object) -> str:
    """Set a value in a valid document, making the objects that lead to it."""
    node, missing = _find(text, keys)
    if not missing or node.value is None:
        return _replace(text, node, _nest(missing, value))
    return _insert(text, node, f"{json.dumps(missing[0])}: ", _nest(missing[1:], value))


def append(text: str, keys: Keys, item: object) -> str:
    """Add to an array in a valid document, making it if need be."""
    node, missing = _find(text, keys)
    if missing or node.value is None:
        return put(text, keys, [item])
    return _insert(text, node, "", item)


def detect_newline(text: str) -> str:
    found = re.search(r"\r\n?|\n", text)
    return found[0] if found else "\n"


def _skip(text: str, at: int, gap: re.Pattern[str] = _GAP) -> int:
    skipped = gap.match(text, at)
    return skipped.end() if skipped else at


def _parse_node(text: str, start: int, depth: int) -> JsonNode:
    closer = _CLOSERS.get(text[start : start + 1])
    if closer is None:
        return _parse_scalar(text, start, "a value")
    if depth == _DEEPEST:
        raise _Unexpected(start, f"a value within the limit of {_DEEPEST} levels")
    children: list[Child] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        key, value_at = _parse_key(text, at) if closer == "}" else (len(children), at)
        children.append(Child(key, at, _parse_node(text, value_at, depth + 1)))
        at = _skip(text, children[-1].node.end)
        if text.startswith(",", at):
            at = _skip(text, at + 1)
        elif not text.startswith(closer, at):
            raise _Unexpected(at, f"`,` or `{closer}`")
    if closer == "}":
        return JsonNode(
            {child.key: child.node.value for child in children}, start, at + 1, children
        )
    return JsonNode([child.node.value for child in children], start, at + 1, children)


def _parse_key(text: str, start: int) -> tuple[str, int]:
    if not text.startswith('"', start):
        raise _Unexpected(start, "a name in double quotes")
    name = _parse_scalar(text, start, "a name in double quotes")
    colon = _skip(text, name.end)
    if not text.startswith(":", colon):
        raise _Unexpected(colon, "`:`")
    return name.value, _skip(text, colon + 1)


def _parse_scalar(text: str, start: int, wanted: str) -> JsonNode:
    token = _SCALAR.match(text, start)
    if token is None:
        raise _Unexpected(start, wanted)
    try:
        return JsonNode(json.loads(token[0], strict=False), start, token.end())
    except ValueError:
        raise _Unexpected(start, f"{wanted} as JSON spells it") from None


def _find(text: str, keys: Keys) -> tuple[JsonNode, Keys]:
    """The deepest node on the way, and the keys that remain. The last duplicate key wins."""
    node = _parse_node(text, _skip(text, 0), 0)
    for depth, key in enumerate(keys):
        child = next((each for each in reversed(node.children) if each.key == key), None)
        if child is None:
            return node, keys[depth:]
        node = child.node
    return node, ()


def _nest(keys: Keys, value: object) -> object:
    return {keys[0]: _nest(keys[1:], value)} if keys else value


def _replace(text: str, node: JsonNode, value: object) -> str:
    written = _format_value(
        value, _find_margin(text, node.start), _find_indent(text), detect_newline(text)
    )
    return text[: node.start] + written + text[node.end :]


def _insert(text: str, parent: JsonNode, label: str, value: object) -> str:
    newline, step, outer = (
        detect_newline(text),
        _find_indent(text),
        _find_margin(text, parent.start),
    )
    last = parent.children[-1] if parent.children else None
    end = last.node.end if last else parent.start + 1
    after = _skip(text, end)
    has_comma = last is not None and text[after] == ","
    before, behind = ("," if last and not has_comma else ""), ("," if has_comma else "")
    # A comment at the end of the last child's line belongs to that child.
    at = _skip(text, after + 1 if has_comma else end, _REST_OF_LINE)
    closes_line = text[at] in "}]"
    if last and closes_line:
        at = len(text[:at].rstrip(" \t"))
        added = f" {label}{json.dumps(value)}{behind}"
    else:
        is_on_own_line = last is not None and _find_line_start(text, last.start) > parent.start
        margin = _find_margin(text, last.start) if last and is_on_own_line else outer + step
        added = f"{newline}{margin}{label}{_format_value(value, margin, step, newline)}{behind}"
        added += newline + outer if closes_line else ""
    return text[:end] + before + text[end:at] + added + text[at:]


def _format_value(value: object, margin: str, step: str, newline: str) -> str:
    """Objects take a line for each member; a list of words stays on one."""
    if isinstance(value, dict) and value:
        brackets, parts = "{}", [(f"{json.dumps(key)}: ", item) for key, item in value.items()]
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        brackets, parts = "[]", [("", item) for item in value]
    else:
        return json.dumps(value)
    inner = margin + step
    lines = (
        newline + inner + label + _format_value(item, inner, step, newline) for label, item in parts
    )
    return brackets[0] + ",".join(lines) + newline + margin + brackets[1]


def _find_line_start(text: str, at: int) -> int:
    return max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1


def _find_margin(text: str, at: int) -> str:
    line = text[_find_line_start(text, at) : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _find_indent(text: str) -> str:
    indented = re.search(r'[\r\n]([ \t]++)"', text)
    return indented[1] if indented else "  "
