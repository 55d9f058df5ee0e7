"""The fields in a table that a Markdown record writes in HTML."""

import re
from collections.abc import Iterator, Sequence

from kontext.domain.documents.fields import Field

_CELL = r"<t(?P<kind>[dh])\b[^<>]*+>(?:\s|<(?!/?t[dhr]\b)[^<>]*+>)*+(?P<text>[^<\n]*+)"
_LONGEST_TABLE = 8 * 1024


def labelled_values(prose: Sequence[str], numbers: range) -> Iterator[Field]:
    """Each value under its label as written, in the table that opens on the first line."""
    lines = prose[numbers.start : numbers.stop]
    table = "\n".join(lines)[:_LONGEST_TABLE].partition("</table")[0]
    starts = [row.start() for row in re.finditer(r"<tr\b", table)]
    spans = zip(starts, [*starts[1:], len(table)], strict=False)
    rows = [cells for span in spans if (cells := [*re.compile(_CELL).finditer(table, *span)])]
    if len(rows) == 2 and all(cell["kind"] == "h" for cell in rows[0]):
        pairs = list(zip(rows[0], rows[1], strict=False))
    else:
        pairs = [(row[0], row[1]) for row in rows if len(row) == 2 and row[1]["kind"] == "d"]
    for label, value in pairs:
        above = table[: value.start("text")]
        line, column = numbers.start + above.count("\n"), len(above.rpartition("\n")[2])
        yield Field(label["text"], value["text"].rstrip(), line, line + 1, "table", column)
