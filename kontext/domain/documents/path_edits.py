"""Setting a record's `paths` in place, in the style of its other fields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pyrsistent import pvector
from returns.result import Failure, Result, Success

from kontext.domain.documents.fields import Field
from kontext.domain.documents.formats import RecordFormat, load_format, read_outline
from kontext.domain.documents.front_matter_edits import front_field, set_in_front_matter
from kontext.domain.documents.markdown_fields import LABELLED_LINE
from kontext.domain.documents.outline import Outline
from kontext.domain.documents.parse import Parsed, entry_from, parse_entry
from kontext.domain.documents.source_lines import Change, SourceLines, source_lines
from kontext.domain.documents.writing import plain_value, quoted_value
from kontext.domain.knowledge.findings import Finding, error_at
from kontext.domain.knowledge.glob_limits import limit_broken_by
from kontext.domain.results import is_successful
from kontext.domain.routing.paths import RepoPath

_NEW_PATHS_LINE = {"bullet": "- Paths: ", "nygard": "Paths: "}


def set_paths(
    file: RepoPath, data: bytes, patterns: Sequence[str], *, adr: bool
) -> Result[bytes, Finding]:
    """The file with these patterns as its `paths`, and reading as it did in every other way."""
    wanted = list(dict.fromkeys(patterns))
    outline = read_outline(file, data, adr=adr)

    def edit(parsed: Parsed) -> Result[bytes, Finding]:
        if list(parsed.entry.paths) == wanted:
            return Success(data)
        source = source_lines(data)
        expected = replace(parsed.entry, paths=pvector(wanted))
        for changes in _propose_path_edits(source, outline, wanted, load_format(file)):
            new = source.apply(changes)
            read = parse_entry(file, new, "decision", adr=adr)
            if (
                is_successful(read)
                and replace(read.unwrap().entry, style=expected.style) == expected
            ):
                return Success(new)
        cause = limit_broken_by(wanted) or "its paths cannot be changed safely: set them by hand"
        return Failure(error_at(file, 1, cause))

    return entry_from(outline, file, "decision", adr=adr).bind(edit)


def _propose_path_edits(
    source: SourceLines, outline: Outline, patterns: list[str], markup: RecordFormat
) -> Iterator[list[Change]]:
    """Edits to try, the most natural first."""
    stated = [field for field in (*outline.metadata, *outline.fields) if field.name == "paths"]
    first = front_field(outline, "paths") or next(iter(stated), None)
    # Lists that are stated twice merge, so all but one statement go.
    others = [Change(field.line, field.end, []) for field in stated if field is not first]
    if first and not patterns:
        yield [Change(first.line, first.end, []), *others]
    spellings = (plain_value("paths", patterns, markup), quoted_value("paths", patterns))
    if first and first.style != "frontmatter":
        if first.raw.startswith(("- ", "* ")):
            line = source.lines[first.line]
            marker = line[: len(line) - len(line.lstrip()) + 2]
            yield [
                Change(first.line, first.end, [marker + markup.render_code(p) for p in patterns]),
                *others,
            ]
        first = markup.locate_value(first, source.lines[first.line])
        yield from ([_restate_paths(source, first, value), *others] for value in spellings)
        return
    if not first and not outline.metadata and (outline.fields or not markup.has_front_matter):
        yield from (
            [change]
            for value in spellings
            for change in _propose_new_lines(source, outline, value, markup)
        )
    if markup.has_front_matter:
        yield [*set_in_front_matter(source, outline, {"paths": patterns}), *others]


def _restate_paths(source: SourceLines, field: Field, value: str) -> Change:
    line = source.lines[field.line]
    if field.raw.startswith(("- ", "* ")):
        return Change(field.line, field.end, [value])
    column = max(line.find(field.raw, field.column), field.column)
    new = line[:column] + value + line[column + len(field.raw) :]
    return Change(field.line, field.end, [new])


def _propose_new_lines(
    source: SourceLines, outline: Outline, value: str, markup: RecordFormat
) -> Iterator[Change]:
    """A new line that is shaped like a field above the first section, or else below the title."""
    sections = [heading.line for heading in outline.headings if heading is not outline.title]
    models = [field for field in outline.fields if field.name in ("date", "status")]
    for model in sorted(models, key=lambda field: -field.line):
        is_on_top = model.line < min(sections, default=len(source.lines))
        if (is_on_top or model.style != "nygard") and (
            new := _imitate_field_line(source, model, value)
        ):
            yield new
    if outline.title:
        label = _NEW_PATHS_LINE.get(outline.style, "**Paths:** ")
        yield source.insert_paragraph(
            markup.find_end_of_title(outline.title, source.lines), label + value
        )


def _imitate_field_line(source: SourceLines, model: Field, value: str) -> Change | None:
    line, end = source.lines[model.line], model.end
    if name := re.match(r":(\w[\w -]*+): ", line):  # a field list, or an attribute
        return Change(end, end, [f":{_imitate_label(name[1])}: {value}"])
    if model.style == "table":
        row = re.fullmatch(r"([|\s*_]*+)([^\W\d_][\w ]*?)([*_:\s]*+\|\s*+)[^|]++(\|?)\s*+", line)
        if row is None or row.end(3) != model.column:
            return None
        end += bool(re.fullmatch(r"[-|: ]*-[-|: ]*+", "".join(source.lines[end : end + 1])[:400]))
        return Change(
            end, end, [f"{row[1]}{_imitate_label(row[2])}{row[3]}{value} {row[4]}".rstrip()]
        )
    found = LABELLED_LINE.match(line)
    if found is None or not line[found.end() :].strip():
        return None
    start, stop = found.span("label")
    new = f"{line[:start]}{_imitate_label(found['label'])}{line[stop : found.end()]} {value}"
    # A value may run on over several lines.
    while end < len(source.lines) and _continues_value(source.lines[end]):
        end += 1
    if found["bullet"] or "".join(source.lines[end : end + 1]).strip():
        line_break = re.search(r"(?:  |\\|<br>)$", line)
        return Change(end, end, [new + (line_break[0] if line_break else "")])
    return source.insert_paragraph(end, new) if found["bold"] else Change(end, end, [new])


def _continues_value(line: str) -> bool:
    opens_another = LABELLED_LINE.match(line) or re.match(r"[-*+] |[#|>]|---|===", line)
    return bool(line.strip()) and (line.startswith("  ") or not opens_another)


def _imitate_label(label: str) -> str:
    return "paths" if label[0].islower() else "Paths"
