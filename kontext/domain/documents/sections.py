"""A document's sections, in any of the formats that search and `read` know."""

import re
from collections.abc import Sequence
from itertools import takewhile

from kontext.domain.documents import markdown
from kontext.domain.documents.outline import Heading
from kontext.domain.knowledge.record_names import ASCIIDOC, RST

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1*+")
_RST_LITERAL = r"(?m)(?:::|^\.\. (?:code|code-block|sourcecode)::.*)\n(?:(?:[ \t].*)?(?:\n|\Z))*"
_LABEL = re.compile(r"\[[\[#]([\w:-]++)[^\]]*+\]\]?|\.\. _([^:]++):")
_SURELY_AN_UNDERLINE = 4  # docutils takes one this long even if the title is longer


def sections_of(file: str, text: str) -> list[markdown.Section]:
    """A file of no known format is taken for Markdown."""
    name, lines = file.lower(), text.split("\n")
    if name.endswith(RST):
        return markdown.split_at(lines, _rst_headings(lines))
    if name.endswith(ASCIIDOC):
        from kontext.domain.documents.asciidoc_reader import markdown_lines

        marked = (re.match(r"(#{1,6}) ++(.+)", line) for line in markdown_lines(text))
        return markdown.split_at(
            lines, [Heading(n, n + 1, len(m[1]), m[2]) for n, m in enumerate(marked) if m]
        )
    return markdown.sections(text)


def closing_labels(text: str) -> list[str]:
    """The ids that a section's last lines give the next one: `[[id]]`, `[#id]`, `.. _id:`."""
    last_first = filter(None, map(str.strip, reversed(text.split("\n"))))
    labels = takewhile(bool, map(_LABEL.fullmatch, last_first))
    return [label[1] or label[2] for label in labels if label]


def without_code(file: str, text: str) -> str:
    """A section's text with its code blocks left out."""
    if file.lower().endswith(RST):
        return re.sub(_RST_LITERAL, "\n", text)
    if file.lower().endswith(ASCIIDOC):
        from kontext.domain.documents.asciidoc_reader import markdown_lines

        return "\n".join(markdown_lines(text))
    return "\n".join(markdown.prose_lines(text.split("\n")))


def _rst_headings(lines: Sequence[str]) -> list[Heading]:
    """Found line by line, as a title is never indented. docutils takes seconds for a manual."""
    from kontext.domain.documents.rst_reader import inline_markdown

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
            text = inline_markdown(title.strip())
            found.append(Heading(number - 1 - has_overline, number + 1, level, text))
    return found
