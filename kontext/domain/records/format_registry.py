"""The formats that records are written in. A new one is a module and a line of `FORMATS`.

Every call needs the suffixes and few need a parser, so the suffixes stand here, and a format's
module is only named. `load_format` imports it when a file of that format is first read or written.
"""

from typing import NamedTuple


class RegisteredFormat(NamedTuple):
    name: str
    module: str  # whose `FORMAT` is a `RecordFormat`
    suffixes: tuple[str, ...]
    is_template: bool = False  # such a file can be a record, but is not searched as a document


FORMATS = (
    RegisteredFormat(
        "Markdown", "kontext.domain.records.formats.markdown", (".md", ".markdown", ".mdx")
    ),
    RegisteredFormat("ERB", "kontext.domain.records.formats.erb", (".md.erb",), is_template=True),
    RegisteredFormat("reStructuredText", "kontext.domain.records.formats.rst", (".rst",)),
    RegisteredFormat("AsciiDoc", "kontext.domain.records.formats.asciidoc", (".adoc", ".asciidoc")),
)
DEFAULT_FORMAT = FORMATS[0]
"""Markdown, which a file of no known format is taken for."""

RECORD_SUFFIXES = tuple(suffix for each in FORMATS for suffix in each.suffixes)
TEMPLATE_SUFFIXES = tuple(
    suffix for each in FORMATS if each.is_template for suffix in each.suffixes
)
DOCUMENT_SUFFIXES = tuple(suffix for suffix in RECORD_SUFFIXES if suffix not in TEMPLATE_SUFFIXES)
