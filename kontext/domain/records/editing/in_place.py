"""Changing a record's status or its `paths` in place, in the style of its other fields.

Every edit is parsed again before it is returned. If the file does not read back as was meant,
the edit is refused, and the person is asked to make it by hand.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pyrsistent import pvector
from returns.result import Failure, Result, Success

from kontext.domain.records.editing.lines import (
    LineEdit,
    SourceLines,
    find_front_matter_field,
    set_in_front_matter,
    split_source,
)
from kontext.domain.records.editing.new_record import render_plain_value, render_quoted_value
from kontext.domain.records.fields import Field, parse_list, parse_word, render_markdown_link
from kontext.domain.records.findings import Finding, make_error
from kontext.domain.records.formats.protocol import RecordFormat, load_format, read_outline
from kontext.domain.records.globs import find_broken_limit
from kontext.domain.records.header.labelled_fields import LABELLED_LINE
from kontext.domain.records.markdown_blocks import blank_code_and_comments
from kontext.domain.records.outline import Outline
from kontext.domain.records.parse import ParsedEntry, build_entry, parse_entry
from kontext.domain.records.status.statements import recognize_status
from kontext.domain.records.status.supersession import parse_target
from kontext.domain.refusals import is_successful
from kontext.domain.routing.paths import RepoPath
from kontext.domain.text import fit_line

_NEW_STATUS_LINE = {"bullet": "- Status: {}", "bold": "**Status:** {}", "nygard": "Status: {}"}

_NEW_PATHS_LINE = {"bullet": "- Paths: ", "nygard": "Paths: "}


def mark_superseded(
    file: RepoPath, data: bytes, successor_id: str, successor_link: str, *, adr: bool
) -> Result[bytes, Finding]:
    """The file with its status set to superseded. `successor_link` is relative to its folder."""
    successor = fit_line(successor_id)
    markup = load_format(file)
    linked = markup.render_link(successor, successor_link)
    outline = read_outline(file, data, adr=adr)

    def edit(parsed: ParsedEntry) -> Result[bytes, Finding]:
        entry, source = parsed.entry, split_source(data)
        by_link = parse_target(render_markdown_link(successor, successor_link))
        is_named = successor in entry.superseded_by or by_link in entry.superseded_by
        if entry.status == "superseded" and is_named:
            return Success(data)
        if entry.style == "frontmatter":
            earlier = find_front_matter_field(outline, "superseded_by")
            successors = list(
                dict.fromkeys([*parse_list(earlier.raw if earlier else ""), successor])
            )
            named = successors if len(successors) > 1 else successor
            values = {"status": "superseded", "superseded_by": named}
            changes = set_in_front_matter(source, outline, values)
        else:
            changes = _set_status(source, outline, markup, f"superseded by {linked}")
        return _verify_status(file, source.apply(changes), "superseded", adr)

    return build_entry(outline, file, "decision", adr=adr).bind(edit)


def mark_retired(
    file: RepoPath, data: bytes, date: str, reason: str, *, adr: bool
) -> Result[bytes, Finding]:
    """The file with its status set to deprecated, and the dated reason at its end."""
    why = f": {fit_line(reason).strip()}" if reason.strip() else "."
    why = load_format(file).escape(why)
    outline = read_outline(file, data, adr=adr)

    def edit(parsed: ParsedEntry) -> Result[bytes, Finding]:
        source = split_source(data)
        changes = []
        if parsed.entry.status != "deprecated":
            changes += _set_status(source, outline, load_format(file), "deprecated")
        # Look for the reason under any date, so that a retry on the next day adds nothing.
        stored = source.encode(why).decode(source.encoding)
        if not any(row.startswith("Retired on ") and row.endswith(stored) for row in source.lines):
            changes.append(_append_paragraph(source, f"Retired on {fit_line(date)}{why}"))
        return _verify_status(file, source.apply(changes), "deprecated", adr)

    return build_entry(outline, file, "decision", adr=adr).bind(edit)


def set_paths(
    file: RepoPath, data: bytes, patterns: Sequence[str], *, adr: bool
) -> Result[bytes, Finding]:
    """The file with these patterns as its `paths`, and reading as it did in every other way."""
    wanted = list(dict.fromkeys(patterns))
    outline = read_outline(file, data, adr=adr)

    def edit(parsed: ParsedEntry) -> Result[bytes, Finding]:
        if list(parsed.entry.paths) == wanted:
            return Success(data)
        source = split_source(data)
        expected = replace(parsed.entry, paths=pvector(wanted))
        for changes in _propose_path_edits(source, outline, wanted, load_format(file)):
            new = source.apply(changes)
            read = parse_entry(file, new, "decision", adr=adr)
            if (
                is_successful(read)
                and replace(read.unwrap().entry, style=expected.style) == expected
            ):
                return Success(new)
        cause = find_broken_limit(wanted) or "its paths cannot be changed safely: set them by hand"
        return Failure(make_error(file, 1, cause))

    return build_entry(outline, file, "decision", adr=adr).bind(edit)


def _verify_status(file: RepoPath, data: bytes, status: str, adr: bool) -> Result[bytes, Finding]:
    """The edited file, provided that it reads back with this status."""
    cause = f"the status cannot be changed safely: set it to {status} by hand"
    unsafe = Failure(make_error(file, 1, cause))
    read = parse_entry(file, data, "decision", adr=adr)
    return read.bind(lambda parsed: Success(data) if parsed.entry.status == status else unsafe)


def _set_status(
    source: SourceLines, outline: Outline, markup: RecordFormat, status: str
) -> list[LineEdit]:
    in_front = find_front_matter_field(outline, "status")
    if in_front and (in_front.raw.strip() or outline.metadata_only):
        keeps_history = outline.style != "frontmatter"
        text = _keep_old_remarks(parse_word(in_front.raw), status) if keeps_history else status
        return set_in_front_matter(source, outline, {"status": text})
    stated = [field for field in outline.fields if field.name == "status"]
    if stated:
        field = markup.locate_value(stated[0], source.lines[stated[0].line])
        return [_restate_status(source, field, status)]
    if outline.title and outline.style in _NEW_STATUS_LINE:
        line = _NEW_STATUS_LINE[outline.style].format(_capitalise(status))
        return [
            source.insert_paragraph(markup.find_end_of_title(outline.title, source.lines), line)
        ]
    if not markup.has_front_matter:
        return [LineEdit(0, 0, [f":Status: {_capitalise(status)}", ""])]
    return set_in_front_matter(source, outline, {"status": status})


def _restate_status(source: SourceLines, stated: Field, status: str) -> LineEdit:
    number, old = stated.line, stated.raw
    line = source.lines[number]
    new = _keep_old_remarks(old, status if old[:1].islower() else _capitalise(status))
    column = line.find(old, stated.column)
    if column < 0:  # a comment stands inside the value
        line, column = blank_code_and_comments([line])[0], stated.column
    if (
        old.startswith(("![", "[![")) and stated.style == "bold" and not line[:column].strip()
    ):  # a badge has no label
        new = f"Status: {new.partition(' (was: ')[0]}"
    return LineEdit(number, number + 1, [line[:column] + new + line[column + len(old) :]])


def _keep_old_remarks(old: str, new: str) -> str:
    """The new statement, keeping whatever the old one said besides its status."""
    is_bare = recognize_status(old) and not re.search(r"[\d\[.,(]", old) and len(old.split()) <= 2
    return new if is_bare or not old else f"{new} (was: {old})"


def _capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


def _append_paragraph(source: SourceLines, paragraph: str) -> LineEdit:
    end = len(source.lines)
    if source.lines[-1]:
        return LineEdit(end, end, ["", paragraph, ""])
    gap = [""] if source.lines[-2].strip() else []
    return LineEdit(end - 1, end - 1, [*gap, paragraph])


def _propose_path_edits(
    source: SourceLines, outline: Outline, patterns: list[str], markup: RecordFormat
) -> Iterator[list[LineEdit]]:
    """Edits to try, the most natural first."""
    stated = [field for field in (*outline.metadata, *outline.fields) if field.name == "paths"]
    first = find_front_matter_field(outline, "paths") or next(iter(stated), None)
    # Lists that are stated twice merge, so all but one statement go.
    others = [LineEdit(field.line, field.end, []) for field in stated if field is not first]
    if first and not patterns:
        yield [LineEdit(first.line, first.end, []), *others]
    spellings = (
        render_plain_value("paths", patterns, markup),
        render_quoted_value("paths", patterns),
    )
    if first and first.style != "frontmatter":
        if first.raw.startswith(("- ", "* ")):
            line = source.lines[first.line]
            marker = line[: len(line) - len(line.lstrip()) + 2]
            yield [
                LineEdit(first.line, first.end, [marker + markup.render_code(p) for p in patterns]),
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


def _restate_paths(source: SourceLines, field: Field, value: str) -> LineEdit:
    line = source.lines[field.line]
    if field.raw.startswith(("- ", "* ")):
        return LineEdit(field.line, field.end, [value])
    column = max(line.find(field.raw, field.column), field.column)
    new = line[:column] + value + line[column + len(field.raw) :]
    return LineEdit(field.line, field.end, [new])


def _propose_new_lines(
    source: SourceLines, outline: Outline, value: str, markup: RecordFormat
) -> Iterator[LineEdit]:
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


def _imitate_field_line(source: SourceLines, model: Field, value: str) -> LineEdit | None:
    line, end = source.lines[model.line], model.end
    if name := re.match(r":(\w[\w -]*+): ", line):  # a field list, or an attribute
        return LineEdit(end, end, [f":{_imitate_label(name[1])}: {value}"])
    if model.style == "table":
        row = re.fullmatch(r"([|\s*_]*+)([^\W\d_][\w ]*?)([*_:\s]*+\|\s*+)[^|]++(\|?)\s*+", line)
        if row is None or row.end(3) != model.column:
            return None
        end += bool(re.fullmatch(r"[-|: ]*-[-|: ]*+", "".join(source.lines[end : end + 1])[:400]))
        return LineEdit(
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
        return LineEdit(end, end, [new + (line_break[0] if line_break else "")])
    return source.insert_paragraph(end, new) if found["bold"] else LineEdit(end, end, [new])


def _continues_value(line: str) -> bool:
    opens_another = LABELLED_LINE.match(line) or re.match(r"[-*+] |[#|>]|---|===", line)
    return bool(line.strip()) and (line.startswith("  ") or not opens_another)


def _imitate_label(label: str) -> str:
    return "paths" if label[0].islower() else "Paths"
