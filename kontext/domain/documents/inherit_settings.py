"""The `[[inherit]]` tables of a repository's settings, or of a person's."""

import re
from collections.abc import Iterator, Mapping

from kontext.domain.documents.fields import as_list
from kontext.domain.documents.toml import Setting
from kontext.domain.knowledge.findings import Finding, error_at
from kontext.domain.knowledge.settings import Inherit
from kontext.domain.limits import PATH_BYTES
from kontext.domain.text import one_line

_MOST_SOURCES = 64


def is_inherit_key(key: str) -> bool:
    return key.partition(".")[0] == "inherit"


def parse_inherits(
    file: str, stated: Mapping[str, Setting], *, is_personal: bool = False
) -> tuple[list[Inherit], list[Finding]]:
    """A table with a bad value is left out whole, so that it cannot bring more than was meant."""
    found: list[Inherit] = []
    findings = []
    places = ("from", "under") if is_personal else ("from",)
    for table in _find_inherit_tables(stated):
        line = table.get("from", next(iter(table.values()))).line
        causes = [
            (each.line, f"`{one_line(key, 60)}` is none of {', '.join((*places, 'tags'))}")
            for key, each in table.items()
            if key not in (*places, "tags")
        ]
        written = {
            key: _parse_source_path(table[key].value) if key in table else None for key in places
        }
        causes += [(line, f"`{key}` must be a path") for key in places if not written[key]]
        if (tags := _parse_tags(table["tags"].value) if "tags" in table else ()) is None:
            causes.append((table["tags"].line, "`tags` must be a list of words"))
        if len(found) == _MOST_SOURCES:
            causes.append((line, f"it is past the limit of {_MOST_SOURCES} sources"))
        for at, cause in causes[:1]:
            findings.append(error_at(file, at, f"this `[[inherit]]` is ignored: {cause}"))
        if not causes:
            source, under = written["from"] or "", written.get("under") or ""
            found.append(Inherit(source, tags or (), file, line, under))
    return found, findings


def _find_inherit_tables(stated: Mapping[str, Setting]) -> Iterator[dict[str, Setting]]:
    """Each `[[inherit]]` table. `inherit = ["org"]` and a list of inline tables count too."""
    tables: dict[str, dict[str, Setting]] = {}
    for key, (value, line) in stated.items():
        if key == "inherit":
            for item in value if isinstance(value, list) else [value]:
                fields = item if isinstance(item, dict) and item else {"from": item}
                yield {name.lower(): Setting(each, line) for name, each in fields.items()}
        elif found := re.fullmatch(r"inherit\.(?:(\d+)\.)?(.*)", key, re.DOTALL):
            tables.setdefault(found[1], {})[found[2]] = Setting(value, line)
    yield from tables.values()


def _parse_source_path(value: object) -> str | None:
    is_usable = isinstance(value, str) and len(value) <= PATH_BYTES and value.isprintable()
    return str(value).strip().replace("\\", "/") if is_usable else None


def _parse_tags(value: object) -> tuple[str, ...] | None:
    written = as_list(value) if isinstance(value, str) else value
    if not isinstance(written, list) or not all(isinstance(tag, str) for tag in written):
        return None
    return tuple(tag.strip().casefold() for tag in written if tag.strip())
