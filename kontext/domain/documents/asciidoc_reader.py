"""The reader of AsciiDoc records: titles, attributes, lists, tables of two columns, and links."""

import re

from kontext.domain.documents.as_markdown import as_labelled_line, outline_of
from kontext.domain.documents.asciidoc_tables import labelled_cells
from kontext.domain.documents.markdown_fields import field_labelled
from kontext.domain.documents.markdown_header import END_OF_FIELDS
from kontext.domain.documents.outline import Outline
from kontext.domain.documents.syntaxes import ASCIIDOC

_VERBATIM = re.compile(r"-{4,}+|\.{4,}+|/{4,}+|\+{4,}+|_{4,}+|```")
_NO_TEXT = re.compile(r"//|\[.*\]$|\.\w|\w++::\S*\[|[=*]{4,}+$|--$|\+$|'''|<<<|:!")
_ATTRIBUTE = re.compile(r":(\w[\w -]*+):(?: ++(.*)|$)")
_LINK = re.compile(
    r"\b(?:link:|xref:|(?=https?://))(?P<target>[^\s\[\]]{1,300}+)\[(?P<label>[^\[\]]*+)\]"
    r"|<<(?P<anchor>[^<>,]++)(?:, *+(?P<text>[^<>]*+))?>>"
)
_LONGEST_ATTRIBUTE = 200


def read_asciidoc(file: str, text: str, adr: bool) -> Outline:
    return outline_of(file, text, markdown_lines(text))


def markdown_lines(text: str) -> list[str]:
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
            cells = labelled_cells(lines, number + 1) if cells is None else None
        elif cells is not None:
            shown = cells.get(number, "")
        elif line.startswith(".") and field_labelled(line[1:]) == "status":
            shown = f"{line[1:]}:"  # the title of the paragraph beneath
        elif line == ASCIIDOC.end_of_fields:
            shown = END_OF_FIELDS
        elif attribute := _ATTRIBUTE.match(line):
            attributes[attribute[1]] = (attribute[2] or "")[:_LONGEST_ATTRIBUTE]
            shown = _attribute(attribute[1], line) if attribute[2] else ""
        elif is_in_header and re.match(r"v?\d[\d.]*+, |[^:*|]++$", line):
            pass  # the author, and the revision
        elif not _NO_TEXT.match(line):
            shown = re.sub(r"\{([\w-]++)\}", lambda m: attributes.get(m[1], m[0]), _block(line))
        is_in_header = bool(line) and (is_in_header or line.startswith("= "))
        markdown.append(re.sub(r"`\+([^`]{1,400})\+`", r"`\1`", _LINK.sub(_link, shown)))
    return markdown


def _attribute(name: str, line: str) -> str:
    if name == "revdate":
        return line.replace(":revdate:", "date:    ", 1)
    own = name.removeprefix("page-")  # Antora's prefix
    return as_labelled_line(line.replace(name, own, 1)) if field_labelled(own) else ""


def _block(line: str) -> str:
    line = re.sub(r"\[[.\w -]{1,40}\]#([^#]++)#", r"\1", line)  # text with a role
    if marks := re.match(r"={1,6}(?= )", line):
        return "#" * marks.end() + line[marks.end() :].removesuffix(f" {marks[0]}")
    if marks := re.match(r"(?:\*{2,5}|\.{1,5})(?= )", line):
        return "*".rjust(marks.end()) + line[marks.end() :]
    if re.match(r"[\w *]{1,30}::(?: |$)", line):  # a description list
        return line.replace("::", ": ", 1)
    return line


def _link(found: re.Match[str]) -> str:
    target = found["target"] or found["anchor"]
    if not target.startswith("http"):
        target = target.rpartition(":")[2]  # Antora puts a module's name before the file's
    return f"[{found['label'] or found['text'] or target}]({target})"
