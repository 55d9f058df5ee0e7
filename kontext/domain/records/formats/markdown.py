"""Markdown, with or without front matter."""

import re
from collections.abc import Sequence
from functools import partial

from kontext.domain.records.audience import AMBIGUOUS_KEY, may_list_repositories
from kontext.domain.records.entry import FIELDS, Entry
from kontext.domain.records.fields import Field, render_front_matter, render_markdown_link
from kontext.domain.records.findings import make_error
from kontext.domain.records.formats.protocol import (
    NewRecord,
    RecordFormat,
    join_blocks,
    render_body_heading,
    render_nygard_header,
)
from kontext.domain.records.header.front_matter import read_fields
from kontext.domain.records.header.informal_status import find_banner_in_metadata
from kontext.domain.records.header.labelled_fields import identify_field
from kontext.domain.records.header.reader import END_OF_FIELDS, outline_text
from kontext.domain.records.markdown_blocks import (
    Section,
    blank_code_and_comments,
    find_conflict_line,
    find_front_matter,
    find_headings,
    split_at_headings,
    split_prose,
    strip_front_matter,
)
from kontext.domain.records.names import get_record_stem, get_suffix, guess_series_label
from kontext.domain.records.outline import Heading, Outline
from kontext.domain.records.status.statements import recognize_status
from kontext.domain.records.titles import parse_title

_NAMES_FOR_PATHS = ("files", "globs", "applyto", "apply_to", "applies_to", "affects")
_UNOPENED = (
    r"\s*+(?P<first>[^\w\s#`<][^\w\n]{0,9}+\w{0,3}\n++|\w{0,3}[-_]{2,9}+\w{0,3}\n++|-{2,9}+(?=\w))?"
    r"(?P<fields>(?:[a-z_]++:.*+\n(?:(?:[ \t].*+|- .*+)?\n)*+)++)-{3,}+[ \t]*+(?:\n|\Z)"
)


class Markdown(RecordFormat):
    has_front_matter = True
    has_wiki_links = True
    end_of_fields = END_OF_FIELDS

    def read(self, file: str, text: str, adr: bool) -> Outline:
        return _read_markdown(file, text, adr)

    def split_sections(self, text: str) -> list[Section]:
        lines = strip_front_matter(text.replace("\r\n", "\n").replace("\r", "\n")).split("\n")
        return split_at_headings(lines, find_headings(blank_code_and_comments(lines)))

    def strip_code(self, text: str) -> str:
        return "\n".join(blank_code_and_comments(text.split("\n")))

    def render_record(self, record: NewRecord) -> str:
        entry, labelled = record.entry, record.labelled.items()
        title = _render_title(entry, record.number)
        # A site generator takes a page's title from its front matter.
        page = {"title": entry.title} if get_suffix(entry.file).startswith(".html") else {}
        top = [render_front_matter(page), title] if page else [title]
        if entry.style == "madr":
            header = [f"{render_front_matter({**page, **record.fields})}\n{title}"]
        elif entry.style == "nygard":
            header = [
                *top,
                *render_nygard_header(record, self),
                render_body_heading(record.body, self),
            ]
        elif entry.style == "table":
            rows = (f"| {label} | {value} |" for label, value in labelled)
            header = [*top, "\n".join(["| Field | Value |", "|---|---|", *rows])]
        elif entry.style == "bold":
            header = [*top, *(f"**{label}:** {value}" for label, value in labelled)]
        else:
            header = [*top, "\n".join(f"- {label}: {value}" for label, value in labelled)]
        return join_blocks(*header, self.end_of_fields if record.is_guarded else "", record.body)

    def render_heading(self, level: int, text: str) -> str:
        return f"{'#' * level} {text}"

    def render_link(self, label: str, path: str) -> str:
        return render_markdown_link(label, path)

    def render_code(self, text: str) -> str:
        return f"`{text}`"

    def escape(self, text: str) -> str:
        return text

    def locate_value(self, field: Field, line: str) -> Field:
        return field

    def find_end_of_title(self, title: Heading, lines: Sequence[str]) -> int:
        return title.end


FORMAT = Markdown()


def _read_markdown(file: str, text: str, adr: bool) -> Outline:
    front = find_front_matter(text)
    metadata, error = read_fields(file, front) if front else ([], None)
    metadata = _translate_keys(metadata, adr)
    if conflict := find_conflict_line(text):
        error = make_error(file, conflict, "a merge conflict is not resolved")
    elif front is None and re.match(r"\s*+```\w*+\n---\n", text):
        error = make_error(file, 1, "the front matter is inside a code fence: remove the fence")
    elif front is None and _has_unopened_front_matter(text):
        error = make_error(file, 1, "the front matter is never opened: make the first line `---`")
    if front is None or front.rest is None:
        return outline_text(text, 0, metadata, adr)._replace(error=error)
    names = {field.name for field in metadata}
    if error or "title" not in names or (adr and "kind" not in names):
        return outline_text(text, front.closing_line + 1, metadata, adr)._replace(error=error)
    # Front matter with a title holds every field, unless it leaves the status to the text.
    body = front.rest.strip("\n")
    if "status" not in names and (adr or "status" in body.lower()):
        outline = outline_text(text, front.closing_line + 1, metadata, adr)
        stated = next((each.raw for each in outline.fields if each.name == "status"), "")
        if recognize_status(stated) or (adr and (stated or outline.banner)):
            return outline
    sections = partial(split_prose, body)
    banner = find_banner_in_metadata(metadata) if "status" not in names else ""
    return Outline(
        metadata=metadata, banner=banner, body=body, sections=sections, metadata_only=True
    )


def _has_unopened_front_matter(text: str) -> bool:
    """Whether fields and their closing fence follow a mistyped opening fence, or none at all.

    People also write `Status: accepted` above a rule, so only kontext's own keys count.
    """
    block = re.match(_UNOPENED, text) if "\n---" in text else None
    keys = re.findall(r"(?m)^(?:id|kind|title|paths|status):", block["fields"]) if block else []
    is_fence_like = block is not None and block["first"] is not None
    return bool(keys) if is_fence_like else len(keys) > 1 and "title:" in keys


def _translate_keys(metadata: list[Field], adr: bool) -> list[Field]:
    """Other tools' and languages' keys as kontext's, where the record does not use those too."""
    stated = {field.name for field in metadata}
    if stated <= FIELDS.keys():
        return metadata

    def rename(field: Field) -> Field:
        if field.name == AMBIGUOUS_KEY and may_list_repositories(field.raw):
            return field
        is_paths = field.name in _NAMES_FOR_PATHS and not re.search(r"\w:(?:\s|$)", field.raw)
        name = "paths" if is_paths else identify_field(field.name) if adr else None
        if name is None or name in stated:
            return field
        if name != "paths":
            stated.add(name)
        return field._replace(name=name)

    return list(map(rename, metadata))


def _render_title(entry: Entry, number: int | None) -> str:
    prefix = ""
    if number is not None and entry.style in ("nygard", "bold", "table"):
        own = re.match(r"[A-Z]{2,8}(?=-\d)", get_record_stem(entry.file))
        label = own[0] if own else guess_series_label(entry.file).upper()
        prefix = f"{number}. " if entry.style == "nygard" else f"{label}-{number:04}: "
    title = entry.title
    is_markup = re.search(r"<!--|(?:^| )#+$|^(?i:status|context|title)$", title)
    if is_markup or parse_title(prefix + title, entry.file, numbered=True) != title:
        title = _escape_title(title, prefix, entry.file)
    return f"# {prefix}{title}"


def _escape_title(title: str, prefix: str, file: str) -> str:
    """The title as Markdown that shows it literally, and in which nothing passes for a number."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", title)
    if escaped == title or parse_title(prefix + escaped, file, numbered=True) != title:
        return re.sub(r"^[^\W_]", lambda first: f"&#{ord(first[0])};", escaped)
    return escaped
