"""Quoting for written values, so that kontext and any YAML parser read them back unchanged."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import quote

from kontext.domain.documents.fields import FieldValue
from kontext.domain.knowledge.entry import DATE_FIELDS, PATTERN_FIELDS

_PLAIN = re.compile(r"[^\W\d_][\w ,./()'+*-]*+")
_NOT_TEXT_TO_YAML = frozenset({"y", "n", "yes", "no", "on", "off", "true", "false", "null"})


def scalar(text: str) -> str:
    is_plain = _PLAIN.fullmatch(text) and text.lower() not in _NOT_TEXT_TO_YAML
    return text if is_plain and not text.endswith(" ") else quoted(text)


def flow_list(items: Iterable[str]) -> str:
    spelt = (quoted(item) if re.search(r"[,()']", item) else scalar(item) for item in items)
    return f"[{', '.join(spelt)}]"


def literal(text: str) -> str:
    """In single quotes, where a backslash stands for itself."""
    return "'{}'".format(text.replace("'", "''")) if text.isprintable() else quoted(text)


def quoted(text: str, also_escaped: str = "") -> str:
    def escape(char: str) -> str:
        if char in '"\\':
            return f"\\{char}"
        if char.isprintable() and char not in also_escaped:
            return char
        return f"\\u{ord(char):04x}" if char <= "\uffff" else f"\\U{ord(char):08x}"

    return f'"{"".join(map(escape, text))}"'


def link(label: str, target: str) -> str:
    return f"[{re.sub(r'[][|<]', '', label)}]({quote(target, errors='replace')})"


def render_front_matter(fields: Mapping[str, FieldValue]) -> str:
    def spell(name: str, value: FieldValue) -> str:
        if name in PATTERN_FIELDS:
            return f"[{', '.join(map(literal, value))}]"
        if not isinstance(value, str):
            return flow_list(value)
        return value if name in DATE_FIELDS and re.fullmatch(r"[0-9-]+", value) else scalar(value)

    lines = (f"{name}: {spell(name, value)}\n" for name, value in fields.items())
    return f"---\n{''.join(lines)}---"
