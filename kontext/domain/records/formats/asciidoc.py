"""AsciiDoc, as far as records use it: titles, attributes, lists, small tables and links."""

import re
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from kontext.domain.records.formats.converted import (
    ConvertedFormat,
    clean_link_label,
    convert_field_line,
    read_converted,
)
from kontext.domain.records.header.labelled_fields import identify_field
from kontext.domain.records.header.reader import END_OF_FIELDS
from kontext.domain.records.markdown_blocks import Section, split_at_headings
from kontext.domain.records.outline import Heading, Outline

_VERBATIM = re.compile(r"-{4,}+|\.{4,}+|/{4,}+|\+{4,}+|_{4,}+|```")
_NO_TEXT = re.compile(r"//|\[.*\]$|\.\w|\w++::\S*\[|[=*]{4,}+$|--$|\+$|'''|<<<|:!")
_ATTRIBUTE = re.compile(r":(\w[\w -]*+):(?: ++(.*)|$)")
_LINK = re.compile(
    r"\b(?:link:|xref:|(?=https?://))(?P<target>[^\s\[\]]{1,300}+)\[(?P<label>[^\[\]]*+)\]"
    r"|<<(?P<anchor>[^<>,]++)(?:, *+(?P<text>[^<>]*+))?>>"
)
_LONGEST_ATTRIBUTE = 200
_MOST_CELLS = 64


class AsciiDoc(ConvertedFormat):
    has_wiki_links = False  # `[[id]]` sets an anchor
    end_of_fields = "// end of fields"
    directive = "include::"

    def read(self, file: str, text: str, adr: bool) -> Outline:
        return read_converted(file, text, _convert_to_markdown(text))

    def split_sections(self, text: str) -> list[Section]:
        matches = (re.match(r"(#{1,6}) ++(.+)", line) for line in _convert_to_markdown(text))
        headings = [Heading(n, n + 1, len(m[1]), m[2]) for n, m in enumerate(matches) if m]
        return split_at_headings(text.split("\n"), headings)

    def strip_code(self, text: str) -> str:
        return "\n".join(_convert_to_markdown(text))

    def render_native_header(self, title: str, labelled: Mapping[str, str]) -> str:
        # An attribute stands directly below the title, and has no space in its name.
        attributes = (
            f":{label.lower().replace(' ', '-')}: {value}" for label, value in labelled.items()
        )
        return "\n".join([title, *attributes])

    def render_heading(self, level: int, text: str) -> str:
        return f"{'=' * level} {text}"

    def render_link(self, label: str, path: str) -> str:
        return f"xref:{quote(path, errors='replace')}[{clean_link_label(label)}]"

    def render_web_link(self, label: str, address: str) -> str:
        return f"link:{address}[{clean_link_label(label)}]"

    def render_code(self, text: str) -> str:
        return f"`+{text}+`"

    def render_code_block(self, lines: list[str]) -> list[str]:
        return ["----", *lines, "----"]

    def find_end_of_title(self, title: Heading, lines: Sequence[str]) -> int:
        """The lines directly below the title, up to a blank one, are a part of it."""
        return next((n for n in range(title.end, len(lines)) if not lines[n].strip()), len(lines))


FORMAT = AsciiDoc()


def _convert_to_markdown(text: str) -> list[str]:
    markdown: list[str] = []
    attributes: dict[str, str] = {}
    delimiter, is_in_header = "", False
    lines = [line.rstrip() for line in text.split("\n")]
    cells: dict[int, str] | None = None  # of the table that is open
    for number, line in enumerate(lines):
        shown = ""
        if delimiter:
            delimiter = "" if line == delimiter else delimiter
        elif _VERBATIM.fullmatch(line) or line.startswith("```"):
            delimiter = "```" if line[0] == "`" else line
        elif line.startswith("|==="):
            cells = _read_table_fields(lines, number + 1) if cells is None else None
        elif cells is not None:
            shown = cells.get(number, "")
        elif line.startswith(".") and identify_field(line[1:]) == "status":
            shown = f"{line[1:]}:"  # the title of the paragraph beneath
        elif line == FORMAT.end_of_fields:
            shown = END_OF_FIELDS
        elif attribute := _ATTRIBUTE.match(line):
            attributes[attribute[1]] = (attribute[2] or "")[:_LONGEST_ATTRIBUTE]
            shown = _convert_attribute(attribute[1], line) if attribute[2] else ""
        elif is_in_header and re.match(r"v?\d[\d.]*+, |[^:*|]++$", line):
            pass  # the header's author and revision lines hold no fields
        elif not _NO_TEXT.match(line):
            shown = re.sub(
                r"\{([\w-]++)\}", lambda m: attributes.get(m[1], m[0]), _convert_block(line)
            )
        is_in_header = bool(line) and (is_in_header or line.startswith("= "))
        markdown.append(re.sub(r"`\+([^`]{1,400})\+`", r"`\1`", _LINK.sub(_convert_link, shown)))
    return markdown


def _convert_attribute(name: str, line: str) -> str:
    if name == "revdate":
        return line.replace(":revdate:", "date:    ", 1)
    own = name.removeprefix("page-")  # Antora's prefix
    return convert_field_line(line.replace(name, own, 1)) if identify_field(own) else ""


def _convert_block(line: str) -> str:
    line = re.sub(r"\[[.\w -]{1,40}\]#([^#]++)#", r"\1", line)  # text with a role
    if marks := re.match(r"={1,6}(?= )", line):
        return "#" * marks.end() + line[marks.end() :].removesuffix(f" {marks[0]}")
    if marks := re.match(r"(?:\*{2,5}|\.{1,5})(?= )", line):
        return "*".rjust(marks.end()) + line[marks.end() :]
    if re.match(r"[\w *]{1,30}::(?: |$)", line):  # a description list
        return line.replace("::", ": ", 1)
    return line


def _convert_link(found: re.Match[str]) -> str:
    target = found["target"] or found["anchor"]
    if not target.startswith("http"):
        target = target.rpartition(":")[2]  # Antora puts a module's name before the file's
    return f"[{found['label'] or found['text'] or target}]({target})"


def _read_table_fields(lines: Sequence[str], start: int) -> dict[int, str]:
    """`Status: Accepted` by the line of its value, for the table that opens above `start`."""
    cells: list[tuple[int, str]] = []
    for number in range(start, min(start + 2 * _MOST_CELLS, len(lines))):
        line = lines[number]
        if line.startswith("|==="):
            break
        if re.match(r"[a-z]?\|", line):
            cells += ((number, text.strip()) for text in re.split(r"(?:(?<!\S)[a-z])?\|", line)[1:])
    names = [identify_field(text) for _, text in cells]
    width = sum(number == cells[0][0] for number, _ in cells)
    # Either a row of labels stands above one row of values, or each label precedes its value.
    is_headed = width > 1 and len(cells) == 2 * width and sum(map(bool, names[:width])) > 1
    if is_headed:
        pairs = list(zip(cells[:width], cells[width:], strict=True))
    else:
        pairs = list(zip(cells[::2], cells[1::2], strict=False)) if width <= 2 else []
    if pairs and not is_headed and names[1]:
        return {}  # `Option | Status` heads a table about something else
    found: dict[int, str] = {}
    for (_, label), (number, value) in pairs:
        name = identify_field(label)
        if name and value and (number not in found or name == "status"):
            found[number] = f"{label.strip('*_: ')}: {value}"
    return found
