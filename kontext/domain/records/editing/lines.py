"""Edits to a file's lines and to its front matter, which leave every other byte as it was saved.

The file keeps its encoding, its byte order mark and each line's own ending.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kontext.domain.records.fields import (
    Field,
    FieldValue,
    double_quote,
    render_flow_list,
    render_scalar,
)
from kontext.domain.records.markdown_blocks import find_front_matter
from kontext.domain.records.outline import Outline
from kontext.domain.text import detect_encoding


class LineEdit(NamedTuple):
    """New lines in place of those from `line` up to `end`."""

    line: int
    end: int
    lines: Sequence[str]


class SourceLines(NamedTuple):
    mark: bytes
    encoding: str
    lines: list[str]
    line_ends: list[str]

    def apply(self, changes: Sequence[LineEdit]) -> bytes:
        usual = self.line_ends[0] if self.line_ends else "\n"
        lines = list(zip(self.lines, [*self.line_ends, usual], strict=True))
        # From the bottom, so that each change finds its lines where they were.
        for change in sorted(changes, key=lambda change: (change.line, change.end))[::-1]:
            line_end = lines[change.line][1] if change.line < change.end else usual
            lines[change.line : change.end] = [(line, line_end) for line in change.lines]
        text = "".join(line + end for line, end in lines[:-1]) + (lines[-1][0] if lines else "")
        return self.mark + self.encode(text)

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, errors="xmlcharrefreplace")

    def insert_paragraph(self, number: int, *paragraph: str) -> LineEdit:
        """New lines below a line of text, set apart by blank lines."""
        gap = [""] if "".join(self.lines[number : number + 1]).strip() else []
        return LineEdit(number, number, ["", *paragraph, *gap])


def split_source(data: bytes) -> SourceLines:
    mark, encoding = detect_encoding(data)
    pieces = re.split(r"(\r\n|\r|\n)", data[len(mark) :].decode(encoding))
    return SourceLines(mark, encoding, pieces[::2], pieces[1::2])


def find_front_matter_field(outline: Outline, name: str) -> Field | None:
    named = [field for field in outline.metadata if field.name == name]
    return next((field for field in named if field.raw.strip()), named[0] if named else None)


def set_in_front_matter(
    source: SourceLines, outline: Outline, values: Mapping[str, FieldValue]
) -> list[LineEdit]:
    """The changes that state these values. A file without front matter gets some."""
    front = find_front_matter("\n".join(source.lines))
    toml = front is not None and front.toml
    changes, added = [], []
    for name, value in values.items():
        if field := find_front_matter_field(outline, name):
            changes.append(_replace_field(source, field, value, toml=toml))
        else:
            added.append(f"{name}{' =' if toml else ':'} {_render_value(value, toml)}")
    if front is None:
        return [LineEdit(0, 0, ["---", *added, "---", ""])]
    first = source.lines[outline.metadata[0].line] if outline.metadata else ""
    margin = first[: len(first) - len(first.lstrip())]
    status = find_front_matter_field(outline, "status")
    # In TOML, a key at the end would belong to the last table.
    at = status.end if status else front.opening_line + 1 if toml else front.closing_line
    return [*changes, LineEdit(at, at, [margin + line for line in added])]


def _replace_field(source: SourceLines, field: Field, value: FieldValue, *, toml: bool) -> LineEdit:
    line = source.lines[field.line]
    key = line[: len(line) - len(field.raw.partition("\n")[0])]
    dash = re.match(r"[ \t]*+(?:#[^\n]*+)?\n(?:[ \t]*+#[^\n]*+\n)*+([ \t]*+- )", field.raw)
    if dash and value and not isinstance(value, str):
        return LineEdit(
            field.line, field.end, [line, *(dash[1] + render_scalar(item) for item in value)]
        )
    comment = field.end == field.line + 1 and re.search(r" #[^\"'\n]*+$", field.raw)
    # Cursor and Copilot read `globs` and `applyTo` as one string with commas.
    if not isinstance(value, str) and re.match(r"(?i)\s*+(?:globs|applyTo)\W++$", key):
        is_text = field.raw.strip()[:1] not in ("", "[") and not any("," in each for each in value)
        value = ",".join(value) if is_text else value
    new = f"{key} {_render_value(value, toml)}{comment[0] if comment else ''}"
    return LineEdit(field.line, field.end, [new])


def _render_value(value: FieldValue, toml: bool) -> str:
    if isinstance(value, str):
        return double_quote(value) if toml else render_scalar(value)
    return f"[{', '.join(map(double_quote, value))}]" if toml else render_flow_list(value)
