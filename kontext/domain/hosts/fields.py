"""Reading the JSON that a host has written, in which any field may be absent or of another type."""

import json
from collections.abc import Mapping
from typing import Any

from kontext.domain import limits

Fields = Mapping[str, Any]


def parse_fields(text: object) -> Fields:
    """Empty for anything but the text of a JSON object."""
    try:
        value = json.loads(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def get_text(fields: Fields, name: str) -> str:
    return value if isinstance(value := fields.get(name), str) else ""


def get_texts(fields: Fields, name: str) -> list[str]:
    """The strings of a field that may hold one or a list."""
    items = value if isinstance(value := fields.get(name), list) else [value]
    return [item for item in items if isinstance(item, str)]


def get_object(fields: Fields, name: str) -> Fields:
    return value if isinstance(value := fields.get(name), dict) else {}


def get_name(fields: Fields, name: str) -> str | None:
    """An id, a path or a tool's name. None if it could not be stored or passed to the system."""
    value = fields.get(name)
    text = str(value) if isinstance(value, str) or type(value) is int else ""
    return text if is_usable_name(text) else None


def is_usable_name(text: str) -> bool:
    return 0 < len(text) <= limits.PATH_BYTES and "\0" not in text
