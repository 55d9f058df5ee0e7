"""reStructuredText. Records are parsed by docutils, with file insertion and raw content off.

Docutils takes about a millisecond for each thousand characters. Of a long record it therefore gets
only the header and the sections that state a field or the decision.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile
from typing import Any
from urllib.parse import quote

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from kontext.domain.records.decision_parts import is_decision_heading
from kontext.domain.records.findings import make_error
from kontext.domain.records.formats.converted import (
    ConvertedFormat,
    clean_link_label,
    convert_field_line,
    read_converted,
)
from kontext.domain.records.header.labelled_fields import identify_field
from kontext.domain.records.header.reader import END_OF_FIELDS, may_state_fields
from kontext.domain.records.markdown_blocks import Section, split_at_headings
from kontext.domain.records.outline import Heading, Outline

_PARSED_CHARACTERS = 32 * 1024  # docutils is slow, and a record says what it is at its start
_SHORT_RECORD = 3 * 1024  # characters; docutils reads the whole of such a record
_LONGEST_LINE = 2000  # its inline parser is quadratic
_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+")
_LITERAL_BLOCK = r"(?m)(?:::|^\.\. (?:code|code-block|sourcecode)::.*)\n(?:(?:[ \t].*)?(?:\n|\Z))*"
_ITEM = r"(?:[-*+]|\d++\.) ++"
_NOT_PROSE = re.compile(r"\.\. |__ |>>> |\+[-=]|\|.*\|$|[-=]{3}|\W++$")
_SURELY_AN_UNDERLINE = 4  # docutils takes one this long even if the title is longer
_INLINE = re.compile(
    r"``(?P<code>(?:[^`]|`(?!`))++)``"
    r"|(?::(?P<role>[\w:-]{1,30}):)?`(?P<label>[^`<]*+)(?:<(?P<target>[^`<>]++)>)?`(?P<link>_*+)"
)


class ReStructuredText(ConvertedFormat):
    has_wiki_links = True
    end_of_fields = ".. end of fields"
    directive = ".. "

    def read(self, file: str, text: str, adr: bool) -> Outline:
        # docutils breaks lines at more characters than git does.
        start = re.sub("[\v\f\x1c-\x1e\x85\u2028\u2029]", " ", text[:_PARSED_CHARACTERS])
        lines = [line[:_LONGEST_LINE] for line in start.split("\n")]
        headings = _find_headings(lines) if len(start) > _SHORT_RECORD else []
        prose = _find_prose_lines(lines, headings)
        parsed = ["" if number in prose else line for number, line in enumerate(lines)]
        document = utils.new_document(file, _load_settings())
        try:
            kept = (line for number, line in enumerate(lines) if number not in prose)
            Parser().parse("\n".join(kept), document)
            markdown = _convert_to_markdown(document, parsed)
        except Exception as error:  # docutils raises built-in errors of many kinds on odd input
            cause = f"it cannot be parsed as reStructuredText ({type(error).__name__})"
            return Outline(error=make_error(file, document.current_line or 1, cause))
        _convert_prose(lines, headings, prose, markdown)
        for number, shown in _read_directives(lines):
            markdown[number] = _convert_inline(shown)
        return read_converted(file, text, markdown)

    def split_sections(self, text: str) -> list[Section]:
        lines = text.split("\n")
        return split_at_headings(lines, _find_headings(lines))

    def strip_code(self, text: str) -> str:
        return re.sub(_LITERAL_BLOCK, "\n", text)

    def render_native_header(self, title: str, labelled: Mapping[str, str]) -> str:
        field_list = "\n".join(f":{label}: {value}" for label, value in labelled.items())
        return f"{title}\n\n{field_list}" if field_list else title

    def render_heading(self, level: int, text: str) -> str:
        width = sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in text)
        return f"{text}\n{'=-~^'[min(level, 4) - 1] * max(width, 4)}"

    def render_link(self, label: str, path: str) -> str:
        return self.render_web_link(label, quote(path, errors="replace"))

    def render_web_link(self, label: str, address: str) -> str:
        return f"`{clean_link_label(label)} <{address}>`__"

    def render_code(self, text: str) -> str:
        return f"``{text}``"

    def render_code_block(self, lines: list[str]) -> list[str]:
        return ["", "::", "", *(f"    {line}".rstrip() for line in lines), ""]


FORMAT = ReStructuredText()


@cache
def _load_settings() -> Any:
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5  # Sphinx's directives are unknown, and harmless
    settings.syntax_highlight = "none"
    return settings


def _convert_to_markdown(document: nodes.document, lines: list[str]) -> list[str]:
    markdown = [END_OF_FIELDS if line == FORMAT.end_of_fields else "" for line in lines]
    position, title = 0, _find_title_header(lines)
    for source, level, label in _walk_texts(document, 0 if title is None else 1):
        first, *rest = source.strip().split("\n")
        at = _find_line(first.strip(), lines, position, is_title=bool(level))
        if at is None:
            continue
        position = at
        if level:  # The heading goes on the underline, so that an edit adds lines below both.
            markdown[at + 1] = f"{'#' * min(level, 6)} {_convert_inline(first)}"
            position = at + 2
        else:
            opening = f"{label}: {first}" if label else _restore_prefix(lines[at], first)
            markdown[at : at + 1 + len(rest)] = map(_convert_inline, [opening, *rest])
            position += len(rest) + (not lines[at].lstrip().startswith("|"))
    if title is not None:
        markdown[title] = f"# {_convert_inline(lines[title].partition(':')[2].strip())}"
    return markdown


def _find_prose_lines(lines: list[str], headings: Sequence[Heading]) -> set[int]:
    """The lines of the sections that can state no field, and so need not go through docutils."""
    prose: set[int] = set()
    has_title = _find_title_header(lines) is not None
    ends = [*(each.line for each in headings[1:]), len(lines)]
    for number, (heading, end) in enumerate(zip(headings, ends, strict=False)):
        is_the_title = number == 0 and not has_title
        if not (is_the_title or may_state_fields(heading) or is_decision_heading(heading.text)):
            prose.update(range(heading.line, end))
    return prose


def _convert_prose(
    lines: list[str], headings: Sequence[Heading], prose: Collection[int], markdown: list[str]
) -> None:
    """Fill in the headings, paragraphs and lists that docutils was spared.

    Other indented text, which is mostly code, is left out, and so are tables and directives.
    """
    margin, is_text = 0, False  # The margin is the column at which the open list item's text is.
    for number in sorted(prose):
        line = lines[number].expandtabs().rstrip()
        text = line.lstrip()
        if not text:
            is_text = False
            continue
        indent = len(line) - len(text)
        if indent <= margin and (item := re.match(_ITEM, text)):
            margin, is_text = indent + item.end(), True
        elif indent < margin or not is_text:
            margin, is_text = min(margin, indent), indent <= margin
        if is_text := is_text and not _NOT_PROSE.match(text):
            markdown[number] = _convert_inline(text)
        elif line == FORMAT.end_of_fields:
            markdown[number] = END_OF_FIELDS
    # Without the sections above them, docutils cannot know the levels of those that it did read.
    below_title = _find_title_header(lines) is not None
    for heading in headings:
        markdown[heading.line : heading.end] = [""] * (heading.end - heading.line)
        markdown[heading.end - 1] = f"{'#' * min(heading.level + below_title, 6)} {heading.text}"


def _read_directives(lines: list[str]) -> Iterator[tuple[int, str]]:
    """What `.. meta::`, `.. status::` and `.. deprecated::` say, of which no text remains."""
    directive = ""
    for number, line in enumerate(lines):
        if line[:1].strip():
            directive = line.partition("::")[0]
            if directive == ".. status":
                yield number, f"status:{line.partition('::')[2]}"
            elif directive == ".. deprecated":
                yield number, "> Deprecated"
        elif directive == ".. meta" and line.lstrip().lower().startswith(":status: "):
            yield number, convert_field_line(line.lstrip())


def _find_title_header(lines: list[str]) -> int | None:
    """A PEP opens with mail-style headers, and its first heading is that of a section."""
    headers = enumerate(takewhile(str.strip, lines))
    return next((number for number, line in headers if line.startswith("Title: ")), None)


def _walk_texts(node: nodes.Element, depth: int) -> Iterator[tuple[str, int, str]]:
    """Each title with its level, and each paragraph with the label in the table cell before it."""
    for child in node.children:
        if isinstance(child, nodes.title) and isinstance(node, nodes.section):
            yield child.rawsource, depth, ""
        elif isinstance(child, nodes.paragraph | nodes.line):
            yield child.rawsource, 0, ""
        elif isinstance(child, nodes.definition_list_item | nodes.admonition):
            label = child[0].astext() if identify_field(child[0].astext()) == "status" else ""
            for number, (text, level, own) in enumerate(_walk_texts(child, depth)):
                yield text, level, own or ("" if number else label)
        elif isinstance(child, nodes.table):
            for row in child.findall(nodes.row):
                cells = [next(iter(cell.findall(nodes.paragraph)), None) for cell in row.children]
                if len(cells) == 2 and cells[0] is not None and cells[1] is not None:
                    label = cells[0].astext().rstrip(":")
                    if identify_field(label):
                        yield cells[1].rawsource, 0, label
        elif isinstance(child, nodes.system_message):
            # A title whose underline breaks the order of levels is still meant as one.
            if "title style" in child.astext() or "Title level" in child.astext():
                source = child.children[-1].astext() if len(child) < 3 else child[1].astext()
                yield next(filter(_has_words, source.split("\n")), ""), 2, ""
        elif isinstance(child, nodes.Element) and not isinstance(child, nodes.TextElement):
            yield from _walk_texts(child, depth + isinstance(child, nodes.section))


def _has_words(line: str) -> bool:
    return any(map(str.isalnum, line))


def _find_line(text: str, lines: list[str], start: int, *, is_title: bool) -> int | None:
    """Search for a text's line, because docutils' numbers are off in tables and directives."""
    for number in range(start, len(lines) - is_title) if text else ():
        line = lines[number].expandtabs().strip()
        if line == text if is_title else line.endswith(text) or f" {text} " in line:
            return number
    return None


def _restore_prefix(line: str, text: str) -> str:
    """A paragraph's first line, with the bullet or the field's name that stands before it."""
    if re.match(r":[^:`]++: ", line):
        return convert_field_line(line)
    return line.lstrip() if re.match(r"\s*+(?:[-*+]|\d++\.) ", line) else text


def _convert_inline(text: str) -> str:
    def convert(found: re.Match[str]) -> str:
        if found["code"]:
            return f"`{found['code']}`"
        label, target = found["label"].strip(), found["target"]
        if found["role"] == "doc":
            return f"[{label or target}]({target or label}.rst)"
        if target and (found["link"] or found["role"]):
            return f"[{label or target}]({target})"
        if found["link"] or found["role"] == "ref":
            return f"[{label}]()"
        if found["role"] in ("pep", "rfc"):
            return f"{found['role'].upper()} {label.partition('#')[0]}"
        return f"`{label.lstrip('~!')}`" if found["role"] else found[0]

    return _INLINE.sub(convert, text) if "`" in text else text


def _find_headings(lines: Sequence[str]) -> list[Heading]:
    """Find titles without docutils, which takes seconds for a manual. None is ever indented."""
    found: list[Heading] = []
    levels: dict[tuple[str, bool], int] = {}  # a style's level is the order of its first use
    bare = ["", "", *map(str.rstrip, lines)]
    for number, (over, title, under) in enumerate(zip(bare, bare[1:], bare[2:], strict=False)):
        if not _ADORNMENT.fullmatch(under) or not title or _ADORNMENT.fullmatch(title):
            continue
        free_from = found[-1].end if found else 0
        has_overline = over == under and number - 2 >= free_from
        stands_alone = not title[0].isspace() and (not over[:1].strip() or number - 1 == free_from)
        if (has_overline or stands_alone) and len(under) >= min(len(title), _SURELY_AN_UNDERLINE):
            level = levels.setdefault((under[0], has_overline), len(levels) + 1)
            text = _convert_inline(title.strip())
            found.append(Heading(number - 1 - has_overline, number + 1, level, text))
    return found
