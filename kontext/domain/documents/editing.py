"""Superseding or retiring an entry in place, leaving all other bytes as they are."""

import re

from returns.result import Failure, Result, Success

from kontext.domain.documents.fields import Field, as_list, as_word
from kontext.domain.documents.formats import RecordFormat, load_format, read_outline
from kontext.domain.documents.front_matter_edits import front_field, set_in_front_matter
from kontext.domain.documents.markdown import prose_lines
from kontext.domain.documents.outline import Outline
from kontext.domain.documents.parse import Parsed, entry_from, parse_entry
from kontext.domain.documents.quoting import link
from kontext.domain.documents.source_lines import Change, SourceLines, source_lines
from kontext.domain.documents.statuses import known_status
from kontext.domain.documents.supersession import reference
from kontext.domain.knowledge.findings import Finding, error_at
from kontext.domain.routing.paths import RepoPath
from kontext.domain.text import one_line

_NEW_STATUS_LINE = {"bullet": "- Status: {}", "bold": "**Status:** {}", "nygard": "Status: {}"}


def mark_superseded(
    file: RepoPath, data: bytes, successor_id: str, successor_link: str, *, adr: bool
) -> Result[bytes, Finding]:
    """The file with its status set to superseded. `successor_link` is relative to its folder."""
    successor = one_line(successor_id)
    markup = load_format(file)
    linked = markup.render_link(successor, successor_link)
    outline = read_outline(file, data, adr=adr)

    def edit(parsed: Parsed) -> Result[bytes, Finding]:
        entry, source = parsed.entry, source_lines(data)
        by_link = reference(link(successor, successor_link))
        is_named = successor in entry.superseded_by or by_link in entry.superseded_by
        if entry.status == "superseded" and is_named:
            return Success(data)
        if entry.style == "frontmatter":
            earlier = front_field(outline, "superseded_by")
            successors = list(dict.fromkeys([*as_list(earlier.raw if earlier else ""), successor]))
            named = successors if len(successors) > 1 else successor
            values = {"status": "superseded", "superseded_by": named}
            changes = set_in_front_matter(source, outline, values)
        else:
            changes = _set_status(source, outline, markup, f"superseded by {linked}")
        return _verify_status(file, source.apply(changes), "superseded", adr)

    return entry_from(outline, file, "decision", adr=adr).bind(edit)


def retire(
    file: RepoPath, data: bytes, date: str, reason: str, *, adr: bool
) -> Result[bytes, Finding]:
    """The file with its status set to deprecated, and the dated reason at its end."""
    why = f": {one_line(reason).strip()}" if reason.strip() else "."
    why = load_format(file).escape(why)
    outline = read_outline(file, data, adr=adr)

    def edit(parsed: Parsed) -> Result[bytes, Finding]:
        source = source_lines(data)
        changes = []
        if parsed.entry.status != "deprecated":
            changes += _set_status(source, outline, load_format(file), "deprecated")
        # Look for the reason under any date, so that a retry on the next day adds nothing.
        stored = source.encode(why).decode(source.encoding)
        if not any(row.startswith("Retired on ") and row.endswith(stored) for row in source.lines):
            changes.append(_append_paragraph(source, f"Retired on {one_line(date)}{why}"))
        return _verify_status(file, source.apply(changes), "deprecated", adr)

    return entry_from(outline, file, "decision", adr=adr).bind(edit)


def _verify_status(file: RepoPath, data: bytes, status: str, adr: bool) -> Result[bytes, Finding]:
    """The edited file, provided that it reads back with this status."""
    cause = f"the status cannot be changed safely: set it to {status} by hand"
    unsafe = Failure(error_at(file, 1, cause))
    read = parse_entry(file, data, "decision", adr=adr)
    return read.bind(lambda parsed: Success(data) if parsed.entry.status == status else unsafe)


def _set_status(
    source: SourceLines, outline: Outline, markup: RecordFormat, status: str
) -> list[Change]:
    in_front = front_field(outline, "status")
    if in_front and (in_front.raw.strip() or outline.metadata_only):
        keeps_history = outline.style != "frontmatter"
        text = _keep_old_remarks(as_word(in_front.raw), status) if keeps_history else status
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
        return [Change(0, 0, [f":Status: {_capitalise(status)}", ""])]
    return set_in_front_matter(source, outline, {"status": status})


def _restate_status(source: SourceLines, stated: Field, status: str) -> Change:
    number, old = stated.line, stated.raw
    line = source.lines[number]
    new = _keep_old_remarks(old, status if old[:1].islower() else _capitalise(status))
    column = line.find(old, stated.column)
    if column < 0:  # a comment stands inside the value
        line, column = prose_lines([line])[0], stated.column
    if (
        old.startswith(("![", "[![")) and stated.style == "bold" and not line[:column].strip()
    ):  # a badge has no label
        new = f"Status: {new.partition(' (was: ')[0]}"
    return Change(number, number + 1, [line[:column] + new + line[column + len(old) :]])


def _keep_old_remarks(old: str, new: str) -> str:
    """The new statement, keeping whatever the old one said besides its status."""
    is_bare = known_status(old) and not re.search(r"[\d\[.,(]", old) and len(old.split()) <= 2
    return new if is_bare or not old else f"{new} (was: {old})"


def _capitalise(text: str) -> str:
    return text[:1].upper() + text[1:]


def _append_paragraph(source: SourceLines, paragraph: str) -> Change:
    end = len(source.lines)
    if source.lines[-1]:
        return Change(end, end, ["", paragraph, ""])
    gap = [""] if source.lines[-2].strip() else []
    return Change(end - 1, end - 1, [*gap, paragraph])
