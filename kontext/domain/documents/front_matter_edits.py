"""Setting fields of YAML or TOML front matter, each on its own lines."""

import re
from collections.abc import Mapping

from kontext.domain.documents.fields import Field, FieldValue
from kontext.domain.documents.markdown import front_matter_of
from kontext.domain.documents.outline import Outline
from kontext.domain.documents.quoting import flow_list, quoted, scalar
from kontext.domain.documents.source_lines import Change, SourceLines


def front_field(outline: Outline, name: str) -> Field | None:
    named = [field for field in outline.metadata if field.name == name]
    return next((field for field in named if field.raw.strip()), named[0] if named else None)


def set_in_front_matter(
    source: SourceLines, outline: Outline, values: Mapping[str, FieldValue]
) -> list[Change]:
    """The changes that state these values. A file without front matter gets some."""
    front = front_matter_of("\n".join(source.lines))
    toml = front is not None and front.toml
    changes, added = [], []
    for name, value in values.items():
        if field := front_field(outline, name):
            changes.append(restated_in_front_matter(source, field, value, toml=toml))
        else:
            added.append(f"{name}{' =' if toml else ':'} {_render_value(value, toml)}")
    if front is None:
        return [Change(0, 0, ["---", *added, "---", ""])]
    first = source.lines[outline.metadata[0].line] if outline.metadata else ""
    margin = first[: len(first) - len(first.lstrip())]
    status = front_field(outline, "status")
    # In TOML, a key at the end would belong to the last table.
    at = status.end if status else front.opening_line + 1 if toml else front.closing_line
    return [*changes, Change(at, at, [margin + line for line in added])]


def restated_in_front_matter(
    source: SourceLines, field: Field, value: FieldValue, *, toml: bool
) -> Change:
    line = source.lines[field.line]
    key = line[: len(line) - len(field.raw.partition("\n")[0])]
    dash = re.match(r"[ \t]*+(?:#[^\n]*+)?\n(?:[ \t]*+#[^\n]*+\n)*+([ \t]*+- )", field.raw)
    if dash and value and not isinstance(value, str):
        return Change(field.line, field.end, [line, *(dash[1] + scalar(item) for item in value)])
    comment = field.end == field.line + 1 and re.search(r" #[^\"'\n]*+$", field.raw)
    # Cursor and Copilot read `globs` and `applyTo` as one string with commas.
    if not isinstance(value, str) and re.match(r"(?i)\s*+(?:globs|applyTo)\W++$", key):
        is_text = field.raw.strip()[:1] not in ("", "[") and not any("," in each for each in value)
        value = ",".join(value) if is_text else value
    new = f"{key} {_render_value(value, toml)}{comment[0] if comment else ''}"
    return Change(field.line, field.end, [new])


def _render_value(value: FieldValue, toml: bool) -> str:
    if isinstance(value, str):
        return quoted(value) if toml else scalar(value)
    return f"[{', '.join(map(quoted, value))}]" if toml else flow_list(value)
