"""What a manifest or README says its folder is, for a store that does not describe it."""

import json
import re
from typing import Any

from kontext.domain.secrets.redaction import redact
from kontext.domain.text import fit_line

_LONGEST = 160


def describe_module(manifest_name: str, manifest: str, readme: str) -> str:
    """The manifest's name and description, with the README's opening in place of a missing one."""
    said = _describe_manifest(manifest_name, manifest)
    return said if ":" in said else ": ".join(filter(None, [said, _describe_readme(readme)]))


def _describe_manifest(name: str, text: str) -> str:
    """`name: description`, or as much of it as the manifest gives."""
    try:
        fields = _parse_manifest(name, text)
        said = [fields.get("name"), fields.get("description")]
    except (ValueError, AttributeError, RecursionError):
        return ""
    return fit_line(": ".join(part for part in said if part and isinstance(part, str)), _LONGEST)


def _parse_manifest(name: str, text: str) -> Any:
    if name.endswith(".json"):
        return json.loads(text)
    if name.endswith(".toml"):
        import tomllib

        tables = tomllib.loads(text)
        return (
            tables.get("project") or tables.get("package") or tables.get("tool", {}).get("poetry")
        )
    module = re.search(r"^module +(\S+)", text, re.MULTILINE)
    return {"name": module[1]} if module else {}


def _describe_readme(text: str) -> str:
    """The first paragraph of prose, else the first heading."""
    opening = text[:8000]
    if found := _find_opening(opening):
        # What follows the paragraph is not scanned, since every brief may describe several modules.
        opening = redact(opening[: opening.rfind(found) + len(found)])[0]
    return fit_line(_find_opening(opening), _LONGEST)


def _find_opening(text: str) -> str:
    paragraphs = [block.strip() for block in text.split("\n\n")]
    prose = (block for block in paragraphs if block[:1].isalpha() and "\n==" not in block)
    headings = (block.partition("\n")[0].lstrip("# ") for block in paragraphs if block[:1] == "#")
    return next(prose, None) or next(headings, "")
