"""Front matter split into fields, line by line, so that an edit can change one and no other."""

import re

from kontext.domain.records.entry import FIELDS, LIST_FIELDS, PATTERN_FIELDS, TEXT_FIELDS
from kontext.domain.records.fields import Field, is_unclosed_list, normalize_field_name
from kontext.domain.records.findings import Finding, make_error
from kontext.domain.records.markdown_blocks import FrontMatter

NESTING_LEVELS = 32

_KEY = re.compile(r"""(\s*+)["']?([\w$@<][^:=："'\n]{0,80}+)["']?[ \t]*+[:=：](?!//)""")
_ANCHOR = re.compile(r"(?:^|[\[,:-])[ \t]*+&([\w-]++)(?!\S)", re.MULTILINE)
_ALIAS = re.compile(r"(?:^|[\[,:-])[ \t]*+\*([\w-]++)[ \t]*+(?:[,\]}#]|$)", re.MULTILINE)
_TAG = re.compile(r"(?:^|[\[,]|[:-] )[ \t]*+!(?:![a-z]|<|[A-Za-z]++ ++[^\s#])", re.MULTILINE)
_PROSE_FIELDS = (*TEXT_FIELDS, *PATTERN_FIELDS, "description")


def read_fields(file: str, front: FrontMatter) -> tuple[list[Field], Finding | None]:
    """The top-level fields in order, and the first line that cannot be read, if there is one."""
    if front.rest is None:
        cause = "the front matter is never closed: add a line with `---` after its last field"
        return [], make_error(file, front.opening_line + 1, cause)
    fields, stray_line = split_fields(front)
    if stray_line is not None:
        cause = "this line of the front matter is not `name: value`"
        return fields, make_error(file, stray_line + 1, cause)
    anchors = set(_ANCHOR.findall(front.text)) if "&" in front.text else set()
    for field in fields:
        if refused := _explain_refusal(field, anchors):
            return fields, make_error(file, field.line + 1, refused)
    return fields, None


def split_fields(front: FrontMatter) -> tuple[list[Field], int | None]:
    """The fields, and the first line that belongs to none."""
    lines = front.text.split("\n")
    starts: list[tuple[int, str, int]] = []  # line, name, column of the value
    stray, margin, may_continue, enclosed = None, 0, False, False
    for number, line in enumerate(lines):
        content = line.strip()
        if not content or content[0] == "#":
            continue
        if key := _KEY.match(line):
            name, indent = normalize_field_name(key[2]), len(key[1])
            # An indented key is a field too, if it is known and the value above is complete.
            if not starts or indent <= margin or (name in FIELDS and not may_continue):
                margin = min(margin, indent) if starts else indent
                starts.append((number, name, key.end()))
                value = line[key.end() :].strip()
                enclosed = value.startswith(("[", "{", '"', "'"))
                enclosed = enclosed and not value.endswith(("]", "}", '"', "'"), 1)
                may_continue = enclosed or value[:1] in "|>#&"
                continue
        if front.toml and content[0] == "[" and not enclosed:
            starts.append((number, content, len(line)))
        elif stray is None and not (starts and (enclosed or _continues_value(line, margin))):
            stray = front.opening_line + 1 + number
    ends = [number for number, _, _ in starts[1:]] + [len(lines)]
    offset = front.opening_line + 1
    fields = []
    for (start, name, column), end in zip(starts, ends, strict=False):
        while end > start + 1 and (lines[end - 1][:1] == "#" or not lines[end - 1].strip()):
            end -= 1
        raw = lines[start][column:] if end == start + 1 else "\n".join(lines[start:end])[column:]
        fields.append(Field(name, raw, start + offset, end + offset))
    return fields, stray


def _continues_value(line: str, margin: int) -> bool:
    return line[: margin + 1].isspace() or line.lstrip().startswith(("-", "* ", "• ", "– ", "]"))


def _explain_refusal(field: Field, anchors: set[str]) -> str | None:
    raw = field.raw.strip()
    if anchors and not anchors.isdisjoint(_ANCHOR.findall(raw) + _ALIAS.findall(raw)):
        is_text = field.name in _PROSE_FIELDS or raw.startswith(('"', "'", '["', "|", ">"))
        if not is_text or _ALIAS.match(raw):
            return "YAML anchors and aliases are not allowed: write the value out"
    if "!" in raw and _has_tag(field.name, raw):
        return "YAML tags are not allowed: remove the `!` tag, or quote the value"
    if len(raw) > NESTING_LEVELS and field.name not in _PROSE_FIELDS and _is_too_deep(raw):
        return f"`{field.name}` is nested deeper than the limit of {NESTING_LEVELS} levels"
    if field.name in LIST_FIELDS and field.name not in PATTERN_FIELDS and is_unclosed_list(raw):
        return f"the list in `{field.name}` is never closed: add `]`"
    return None


def _has_tag(name: str, raw: str) -> bool:
    if name in _PROSE_FIELDS:
        return re.match(r"!(?:![a-z]|<)", raw) is not None
    return not raw.startswith(("|", ">")) and _TAG.search(_blank_quotes(raw)) is not None


def _is_too_deep(raw: str) -> bool:
    if "- " * NESTING_LEVELS in raw:
        return True
    depth = 0
    for bracket in re.findall(r"[\[\]{}]", _blank_quotes(raw)):
        depth += 1 if bracket in "[{" else -1
        if depth > NESTING_LEVELS:
            return True
    return False


def _blank_quotes(raw: str) -> str:
    return re.sub(r""""(?:[^"\\]|\\.)*+"?|'[^']*+'?""", '""', raw)
