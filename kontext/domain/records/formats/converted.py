"""What the formats other than Markdown share: they are read and written by way of Markdown.

A reader converts a record to Markdown that has the same lines, so one set of rules finds the title
and the fields in every format, and an edit still finds its place in the original.
"""

import re
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence

from kontext.domain.records.fields import Field
from kontext.domain.records.findings import make_error
from kontext.domain.records.formats.protocol import (
    NewRecord,
    RecordFormat,
    join_blocks,
    render_body_heading,
    render_nygard_header,
)
from kontext.domain.records.header.labelled_fields import identify_field
from kontext.domain.records.header.reader import outline_text
from kontext.domain.records.markdown_blocks import find_conflict_line
from kontext.domain.records.outline import Heading, Outline

_FENCED_CODE = r"(?ms)^(`{3,}+|~{3,}+)[^\n]*+\n(.*?)^\1[ \t]*+$\n?"
_CODE_OR_LINK = r"(?<!`)`([^`]++)`(?!`)|(?<![!\w])\[([^\[\]]++)\]\(([^\s()<>`\[\]]++)\)"
_BULLETS_AND_CELLS = r"\s*+(?:[-*+] ++|[a-z]?\| *+)*+"
_LABEL = r"[|: *]*+(\w[\w -]*+)[*]*+(?::++[*]*+\s|\s*+\|)\s*+"


class ConvertedFormat(RecordFormat):
    has_front_matter = False
    directive: str  # how a line begins that a site's build would obey

    @abstractmethod
    def render_native_header(self, title: str, labelled: Mapping[str, str]) -> str:
        """The title, with the fields in what this format has in place of front matter."""

    @abstractmethod
    def render_web_link(self, label: str, address: str) -> str:
        """The address is already escaped."""

    @abstractmethod
    def render_code_block(self, lines: list[str]) -> list[str]: ...

    def render_record(self, record: NewRecord) -> str:
        entry, number = record.entry, record.number
        title = self.render_heading(
            1, entry.title if number is None else f"{number}. {entry.title}"
        )
        if entry.style == "nygard":
            header = [title, *render_nygard_header(record, self)]
        elif entry.style in ("bullet", "bold"):
            items = (f"* {label}: {value}" for label, value in record.labelled.items())
            header = [title, "\n".join(items)]
        else:
            header = [self.render_native_header(title, record.labelled)]
        guard = self.end_of_fields if record.is_guarded else ""
        body = "\n".join(self._convert_body(record.body)).strip("\n")
        return join_blocks(*header, render_body_heading(record.body, self), guard, body)

    def escape(self, text: str) -> str:
        return text

    def locate_value(self, field: Field, line: str) -> Field:
        if "`" not in field.raw and (column := line.rfind(field.raw)) >= 0:
            return field._replace(column=column)
        opening = re.match(_BULLETS_AND_CELLS, line)
        column = opening.end() if opening else 0
        label = re.compile(_LABEL).match(line, column)
        if label and identify_field(label[1].removeprefix("page-")):
            column = label.end()
        return field._replace(raw=line[column:].partition(" |")[0].rstrip(), column=column)

    def find_end_of_title(self, title: Heading, lines: Sequence[str]) -> int:
        return title.end

    def _convert_body(self, body: str) -> Iterator[str]:
        """The lines of a Markdown body, with this format's headings, code and links."""
        # The split gives text, a fence, the code inside it, text again, and so on.
        for index, piece in enumerate(re.split(_FENCED_CODE, body)):
            lines = piece.removesuffix("\n").split("\n")
            if index % 3 == 0:
                yield from map(self._convert_line, lines)
            elif index % 3 == 2:
                yield from self.render_code_block(lines)

    def _convert_line(self, line: str) -> str:
        def convert(found: re.Match[str]) -> str:
            code, label, address = found.groups()
            return self.render_code(code) if code else self.render_web_link(label, address)

        heading = re.match(r"(#{1,6}) ++(.+)", line)
        text = re.sub(_CODE_OR_LINK, convert, heading[2] if heading else line)
        if heading:
            return f"{self.render_heading(max(len(heading[1]), 2), text)}\n"
        return f"\\{text}" if text.startswith(self.directive) else text


def read_converted(file: str, text: str, markdown: list[str]) -> Outline:
    """Line n of `markdown` says what line n of `text` says, so that edits find their place."""
    outline = outline_text("\n".join(markdown), 0, [], adr=True)
    status = next((field for field in outline.fields if field.name == "status"), None)
    # A field list, or an attribute, is what these formats have for front matter.
    if status and text.split("\n")[status.line].startswith(":"):
        outline = outline._replace(style="madr")
    elif outline.style == "madr":
        outline = outline._replace(style="nygard")
    if conflict := find_conflict_line(text):
        return outline._replace(
            error=make_error(file, conflict, "a merge conflict is not resolved")
        )
    return outline


def convert_field_line(line: str) -> str:
    """`Status:  Accepted` for `:Status: Accepted`. The value stays in its column."""
    label, _, value = line[1:].partition(":")
    return f"{label}: {value}"


def clean_link_label(label: str) -> str:
    """Drop the characters that would end a link early."""
    return re.sub(r"[][`<>]", "", label)
