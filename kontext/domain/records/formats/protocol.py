"""What a record format provides, and the way from a file to its format."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import NamedTuple, Protocol

from kontext.domain.limits import DOCUMENT_BYTES
from kontext.domain.records.entry import Entry
from kontext.domain.records.fields import Field, FieldValue
from kontext.domain.records.findings import Finding, make_error
from kontext.domain.records.format_registry import DEFAULT_FORMAT, FORMATS
from kontext.domain.records.markdown_blocks import Section
from kontext.domain.records.outline import Heading, Outline
from kontext.domain.text import decode, detect_encoding


class NewRecord(NamedTuple):
    """What a format is given to write a new record's file from."""

    entry: Entry
    body: str  # in Markdown
    number: int | None  # for the heading, in the styles that number theirs
    fields: Mapping[str, FieldValue]  # those to write, by name
    labelled: Mapping[str, str]  # the same, by label and as a line of text spells them
    is_guarded: bool  # the body could be taken for fields, so `end_of_fields` goes above it
    is_quoted: bool  # the values in `labelled` are quoted, and so hold no links


class RecordFormat(Protocol):
    """All that is particular to one markup language. Lines count from 0."""

    has_front_matter: bool
    has_wiki_links: bool  # whether `[[id]]` names another entry
    end_of_fields: str  # a comment, below which no field is looked for

    def read(self, file: str, text: str, adr: bool) -> Outline:
        """A record's title, fields and body. `adr` says that its folder holds ADRs."""

    def split_sections(self, text: str) -> list[Section]:
        """A document split at every heading, for search and `read`."""

    def strip_code(self, text: str) -> str:
        """A section's text without its code blocks."""

    def render_record(self, record: NewRecord) -> str: ...

    def render_heading(self, level: int, text: str) -> str: ...

    def render_link(self, label: str, path: str) -> str:
        """A link to another record."""

    def render_code(self, text: str) -> str: ...

    def escape(self, text: str) -> str:
        """Text made safe from a site's build, which may run code that it finds in the file."""

    def locate_value(self, field: Field, line: str) -> Field:
        """The field with the value and column that its line really has, for editing it."""

    def find_end_of_title(self, title: Heading, lines: Sequence[str]) -> int:
        """The first line at which a paragraph can be added below the title."""


def load_format(file: str) -> RecordFormat:
    name = file.lower()
    registered = next((each for each in FORMATS if name.endswith(each.suffixes)), DEFAULT_FORMAT)
    loaded: RecordFormat = import_module(registered.module).FORMAT
    return loaded


def read_outline(file: str, data: bytes, *, adr: bool) -> Outline:
    if len(data) > DOCUMENT_BYTES:
        return Outline(error=make_error(file, 1, "the file is larger than the limit of 1 MiB"))
    mark, encoding = detect_encoding(data)
    text = decode(data, (mark, encoding))
    if text is None:
        return Outline(error=make_error(file, 1, "the file is not text: save it as UTF-8"))
    if not text or text.isspace():
        return Outline(error=make_error(file, 1, "the file is empty"))
    outline = load_format(file).read(file, text, adr)
    if encoding == "cp1252":
        cause = "the file is not UTF-8 and was read as cp1252: save it as UTF-8"
        return outline._replace(warnings=[Finding("warning", file, 1, cause)])
    return outline


def render_nygard_header(record: NewRecord, markup: RecordFormat) -> list[str]:
    """The paragraphs below the title in Nygard's layout: fields, then a Status section."""
    labelled = record.labelled
    links = () if record.is_quoted else ("Supersedes", "Superseded by", "Extends")
    return [
        *(
            f"{label}: {value}"
            for label, value in labelled.items()
            if label not in ("Status", *links)
        ),
        markup.render_heading(2, "Status"),
        labelled.get("Status", "Accepted"),
        *(f"{label} {labelled[label]}" for label in links if label in labelled),
    ]


def render_body_heading(body: str, markup: RecordFormat) -> str:
    """A Decision heading, for a body that would otherwise run on in the section above it."""
    return markup.render_heading(2, "Decision") if body and not body.startswith("## ") else ""


def join_blocks(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
