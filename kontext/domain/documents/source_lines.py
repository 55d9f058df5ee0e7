"""A file as lines that can be changed, while every other byte stays as it was saved."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kontext.domain.text import encoding_of


class Change(NamedTuple):
    """New lines in place of those from `line` up to `end`."""

    line: int
    end: int
    lines: Sequence[str]


class SourceLines(NamedTuple):
    mark: bytes
    encoding: str
    lines: list[str]
    line_ends: list[str]

    def apply(self, changes: Sequence[Change]) -> bytes:
        usual = self.line_ends[0] if self.line_ends else "\n"
        lines = list(zip(self.lines, [*self.line_ends, usual], strict=True))
        # From the bottom, so that each change finds its lines where they were.
        for change in sorted(changes, key=lambda change: (change.line, change.end))[::-1]:
            line_end = lines[change.line][1] if change.line < change.end else usual
            lines[change.line : change.end] = [(line, line_end) for line in change.lines]
        text = "".join(line + end for line, end in lines[:-1]) + (lines[-1][0] if lines else "")
        return self.mark + self.encode(text)

    def encode(self, text: str) -> bytes:
        return text.encode(self.encoding, errors="xmlcharrefreplace")

    def insert_paragraph(self, number: int, *paragraph: str) -> Change:
        """New lines below a line of text, set apart by blank lines."""
        gap = [""] if "".join(self.lines[number : number + 1]).strip() else []
        return Change(number, number, ["", *paragraph, *gap])


def source_lines(data: bytes) -> SourceLines:
    mark, encoding = encoding_of(data)
    pieces = re.split(r"(\r\n|\r|\n)", data[len(mark) :].decode(encoding))
    return SourceLines(mark, encoding, pieces[::2], pieces[1::2])
