"""A field as a file states it: reading its value as text or as a list, and writing one.

People write `title: Auth: tokens #12` and `paths: [**/*.sql]`, which YAML misreads or rejects.
So a value is taken as written, and only a quoted one with escapes goes to a YAML parser. What
kontext writes is quoted so that both it and any YAML parser read it back unchanged.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kontext.domain.records.entry import DATE_FIELDS, FIELDS, PATTERN_FIELDS, Style

_SPELLINGS = {
    "path": "paths",
    "tag": "tags",
    "authors": "author",
    "author(s)": "author",
    "supercedes": "supersedes",
    "superceded_by": "superseded_by",
    **{name.replace("_", ""): name for name in FIELDS},
}
_NOTHING = frozenset({"", "~", "null", "Null", "NULL"})
QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|[“„”][^“”„]*+[”“]|‘[^‘’]*+’"""
_QUOTED_VALUE = re.compile(rf"({QUOTED})(?:\s++#[^\n]*+)?\s*+", re.DOTALL)
_ITEM_START = re.compile(rf"\s*+({QUOTED}|`[^`]++`)?", re.DOTALL)
_ITEM_MARK = re.compile(r"[,;，、\n{}\[\]()]|(?<!\S)#(?!\S)[^\n]*+")
_BLOCK_SCALAR = re.compile(r"[|>][-+0-9]{0,2}[ \t]*+(?:#[^\n]*+)?(?:\n|\Z)")
_CODE_POINT = r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8})"
_BULLET = re.compile(r"^[ \t]*+(?:-|[*+•–](?=[ \t]))[ \t]*+", re.MULTILINE)

FieldValue = str | Sequence[str]

_PLAIN = re.compile(r"[^\W\d_][\w ,./()'+*-]*+")
_NOT_TEXT_TO_YAML = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})


class Field(NamedTuple):
    """One `name: value`. Lines count from 0, and `end` is the line after its last."""

    name: str
    raw: str
    line: int
    end: int
    style: Style = "frontmatter"  # or the layout in which the text itself states it
    column: int = 0  # where the value begins, if the text states it


def normalize_field_name(label: str) -> str:
    """`superseded_by` for `Superseded by`, `superseded-by` and `supersededBy`."""
    if label in FIELDS:
        return label
    name = "_".join(label.lower().replace("-", " ").split())
    return _SPELLINGS.get(name, name)


def parse_text(raw: str) -> str:
    """A value in which ` #` is text, as it is in a title or a command."""
    value = raw.strip()
    if value in _NOTHING:
        return ""
    if value[0] in "\"'“„”‘" and (quoted := _QUOTED_VALUE.fullmatch(value)):
        return _unquote(quoted[1])
    if value[0] in "|>" and (header := _BLOCK_SCALAR.match(value)):
        lines = (line.strip() for line in value[header.end() :].split("\n"))
        return ("\n" if value[0] == "|" else " ").join(filter(None, lines))
    return _join_lines(value)


def parse_word(raw: str) -> str:
    """A short value, after which ` # ...` is a comment."""
    value = raw.strip()
    if "#" in value and not _QUOTED_VALUE.fullmatch(value):
        value = _strip_comment(value)
    return parse_text(value).strip()


def parse_list(raw: str) -> list[str]:
    """The items of a flow list, of a block list, or of a string with commas."""
    value = raw.strip()
    if "\n" in value or value.startswith("# "):
        value = re.sub(r"(?m)^[ \t]*+#[^\n]*+", "", value).strip()
    if value in _NOTHING:
        return []
    if value[0] == "[" and (inside := _strip_brackets(value)) is not None:
        items = _split_items(inside, ",，")
    elif _BULLET.match(value):
        items = [_strip_item_comment(item.strip()) for item in _BULLET.split(value)]
    elif _QUOTED_VALUE.fullmatch(value) or _BLOCK_SCALAR.match(value):
        items = _split_items(parse_item(_strip_item_comment(value)), ",\n")
    else:
        items = _split_items(value, ",;，、\n")
    return [text for item in items if (text := parse_item(item))]


def parse_item(raw: str) -> str:
    value = raw.strip()
    if len(value) > 2 and value[0] == value[-1] == "`":
        return value.strip("`")
    text = parse_text(value)
    if value.startswith('"') and not text.isprintable() and not re.search(_CODE_POINT, value):
        return value[1:-1]  # "src\new\table" is a Windows path, not a newline and a tab
    return text


def is_unclosed_list(raw: str) -> bool:
    value = raw.strip()
    return value.startswith("[") and "]" not in value


def render_front_matter(fields: Mapping[str, FieldValue]) -> str:
    def spell(name: str, value: FieldValue) -> str:
        if name in PATTERN_FIELDS:
            return f"[{', '.join(map(_single_quote, value))}]"
        if not isinstance(value, str):
            return render_flow_list(value)
        return (
            value
            if name in DATE_FIELDS and re.fullmatch(r"[0-9-]+", value)
            else render_scalar(value)
        )

    lines = (f"{name}: {spell(name, value)}\n" for name, value in fields.items())
    return f"---\n{''.join(lines)}---"


def render_scalar(text: str) -> str:
    is_plain = _PLAIN.fullmatch(text) and text.lower() not in _NOT_TEXT_TO_YAML
    return text if is_plain and not text.endswith(" ") else double_quote(text)


def render_flow_list(items: Iterable[str]) -> str:
    spelt = (
        double_quote(item) if re.search(r"[,()']", item) else render_scalar(item) for item in items
    )
    return f"[{', '.join(spelt)}]"


def render_markdown_link(label: str, target: str) -> str:
    from urllib.parse import quote  # It is slow to import, and a hook loads this module.

    return f"[{re.sub(r'[][|<]', '', label)}]({quote(target, errors='replace')})"


def double_quote(text: str, also_escaped: str = "") -> str:
    def escape(char: str) -> str:
        if char in '"\\':
            return f"\\{char}"
        if char.isprintable() and char not in also_escaped:
            return char
        return f"\\u{ord(char):04x}" if char <= "\uffff" else f"\\U{ord(char):08x}"

    return f'"{"".join(map(escape, text))}"'


def _strip_brackets(value: str) -> str | None:
    """What a flow list holds; None for a link or a glob that merely begins with a bracket."""
    if value.endswith("]"):
        return value[1:-1]
    closing = re.search(r"\](?:\s++#[^\n\]]*+|\s*+[,;])\Z", value)
    return value[1 : closing.start()] if closing else None


def _split_items(text: str, separators: str) -> list[str]:
    """Split outside quotes and brackets, so that `src/{a,b}` stays whole, and drop comments."""
    items, position = [], 0
    while position < len(text):
        opening = _ITEM_START.match(text, position)
        scanned = opening.end() if opening else position
        pieces, depth, end = [], 0, len(text)
        for mark in _ITEM_MARK.finditer(text, scanned):
            if mark[0][0] == "#":
                pieces.append(text[position : mark.start()])
                position = mark.end()
                if not "".join(pieces).strip():
                    end = position
                    break
            elif mark[0] in "{[(":
                depth += 1
            elif mark[0] in "}])":
                depth = max(depth - 1, 0)
            elif depth == 0 and mark[0] in separators:
                end = mark.start()
                break
        items.append("".join(pieces) + text[position:end])
        position = end + 1
    return items


def _strip_item_comment(item: str) -> str:
    quoted = _QUOTED_VALUE.fullmatch(item)
    if quoted:
        return quoted[1]
    return item if item.startswith("#") else _strip_comment(item)


def _strip_comment(value: str) -> str:
    return re.sub(r"(?<!\S)#(?![0-9])[^\n]*+", "", value)


def _join_lines(value: str) -> str:
    if "\n" not in value:
        return value
    return " ".join(filter(None, (line.strip() for line in value.split("\n"))))


def _unquote(token: str) -> str:
    inside = _join_lines(token)[1:-1]
    if token[0] == "'":
        return inside.replace("''", "'")
    if token[0] != '"' or "\\" not in inside:
        return inside
    import json

    try:
        return str(json.loads(token))
    except ValueError:
        return _parse_yaml_scalar(token, inside)


def _parse_yaml_scalar(token: str, as_written: str) -> str:
    import yaml

    try:
        return str(yaml.load(token, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
    except (yaml.YAMLError, ValueError):
        return as_written


def _single_quote(text: str) -> str:
    """In single quotes, where a backslash stands for itself."""
    return "'{}'".format(text.replace("'", "''")) if text.isprintable() else double_quote(text)
