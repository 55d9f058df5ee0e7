"""Fields in a record's text: labelled lines, rows of a table, or a value under a heading."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from kontext.domain.records.entry import FIELDS, LIST_FIELDS, RELATIONS, TEXT_FIELDS, Style
from kontext.domain.records.fields import Field, normalize_field_name
from kontext.domain.records.languages import map_meanings
from kontext.domain.records.status.statements import (
    find_latest_status,
    recognize_status,
    strip_strikeouts,
)
from kontext.domain.records.status.supersession import opens_with_relation
from kontext.domain.text import fold_text

_LABELS = {
    **{name: name for name in FIELDS if name != "id"},
    **{normalize_field_name(word): name for word, name in map_meanings("status", "date").items()},
    **dict.fromkeys(("updated", "last_updated", "last_modified", "changelog"), "updated"),
    "rfc_name": "title",
    "replaces": "supersedes",
    "replaced_by": "superseded_by",
}
_EMOJI = r"(?:(?:[^\w\x00-\x7f]{1,4}+|:[a-z_]{1,30}+:) ?)?"
LABELLED_LINE = re.compile(
    rf" {{0,3}}(?P<bullet>[-*+][ \t]++)?{_EMOJI}(?P<bold>\*\*|__|\*|_)?{_EMOJI}"
    r"(?P<label>\w[\w ()（）/-]{0,30}?)[ \xa0\u202f]?"
    r"(?(bold)(?:[:：] ?(?P=bold)|(?P=bold)[ \xa0]?[:：]|(?P=bold)\s*+$)|[:：])"
)
_WHOLLY_BOLD = re.compile(r"([-*+] )?\*\*([\w ]{1,30}+):([^*]++)\*\*\s*+")
# What separates the fields in `**Status:** Accepted · **Date:** 2026-03-01`.
_NEXT_ON_LINE = re.compile(
    r"(?: [·•|] |<br ?/?> ?| (?=\*\*))(?=\*\*\w[\w ]{0,30}+(?::\*\*|\*\*:)|[A-Z][\w ]{0,20}+: )"
)
_MOST_ON_A_LINE = 8
_MOST_LABEL_WORDS = 5
_LONGEST_ROW = 16 * 1024

_CELL = r"<t(?P<kind>[dh])\b[^<>]*+>(?:\s|<(?!/?t[dhr]\b)[^<>]*+>)*+(?P<text>[^<\n]*+)"
_LONGEST_TABLE = 8 * 1024


@lru_cache(maxsize=1024)  # a team's records have the same headings
def identify_field(label: str) -> str | None:
    """The field that a label or a heading names, if any."""
    text = label.strip()[:60].strip("*_:： \t").lstrip("0123456789. ")
    if text.isascii() and "/" not in text and "(" not in text:
        return _LABELS.get(normalize_field_name(text))
    if len(text.split()) > _MOST_LABEL_WORDS:
        return None
    # `✅ Statut`, or a label in two languages: `状态 (Status)`, `Estado / Status`.
    parts = [re.sub(r"^[\W\d_]++|[\W_]+$", "", part) for part in re.split("[(/]", fold_text(text))]
    names = [_LABELS.get(normalize_field_name(part)) for part in parts]
    is_translated = len(set(names)) == 1 or not text.isascii()
    return _LABELS.get(normalize_field_name(text)) or next(
        filter(None, names if is_translated else ()), None
    )


def split_heading_label(heading: str) -> tuple[str, str]:
    """What stands before and after the colon in `Status: Accepted`."""
    text = re.sub(r"^:[a-z_]++: ?", "", heading) if heading.startswith(":") else heading
    label, _, value = text.replace("：", ":", 1).partition(":")
    return label, value.strip() if value.strip("*_ ") else ""


def cut_field(name: str, line: str, number: int, span: tuple[int, int], style: Style) -> Field:
    source = line[span[0] : span[1]]
    value = source.strip().removesuffix("\\").removesuffix("<br>").rstrip()
    column = span[0] + len(source) - len(source.lstrip())
    return Field(name, value, number, number + 1, style, column)


def find_labelled_fields(prose: Sequence[str], numbers: range) -> Iterator[Field]:
    for number in numbers:
        line = prose[number]
        if found := LABELLED_LINE.match(line):
            style: Style = "bullet" if found["bullet"] else "bold" if found["bold"] else "nygard"
            if line[found.end() :].strip():
                yield from _read_line_fields(line, number, style)
            elif name := identify_field(found["label"]):
                yield from find_value_below(name, prose, range(number + 1, numbers.stop), style)
        elif (found := _WHOLLY_BOLD.fullmatch(line)) and (name := identify_field(found[2])):
            yield cut_field(name, line, number, found.span(3), "bold")
        elif line.startswith("<") and "<table" in line:
            yield from _read_html_fields(prose, range(number, numbers.stop))
        elif "|" in line and not line.lstrip().startswith(">"):
            yield from _read_row_fields(prose, number)


def find_value_below(
    name: str, prose: Sequence[str], numbers: range, style: Style
) -> Iterator[Field]:
    """The value that stands under a heading, or under a label that is alone on its line."""
    if name == "status" and style == "nygard" and (change := find_latest_status(prose, numbers)):
        yield cut_field(name, prose[change.line], change.line, change.span, style)
        return
    for number in numbers:
        line = prose[number].strip()
        if not line or line.startswith(">") or re.match(r"[-*+] \[ \]|[-=*_]++$", line):
            continue
        labelled = LABELLED_LINE.match(line)
        if labelled and not (name == "status" and recognize_status(line)) and name != "updated":
            if name != "status" or style != "nygard":
                return
            if identify_field(labelled["label"]):
                continue
        if name in LIST_FIELDS and line.startswith(("- ", "* ")):
            marker = prose[number][: prose[number].index(line) + 2]
            rest = range(number, numbers.stop)
            end = next((n for n in rest if not prose[n].startswith(marker)), numbers.stop)
            yield Field(name, "\n".join(prose[number:end]).strip(), number, end, style)
            return
        if name != "status" or _states_status(line):
            bullet = re.match(r"\s*+(?:[-*+] ++(?:\[[xX]\] )?)?", prose[number])
            span = (bullet.end() if bullet else 0, len(prose[number]))
            yield cut_field(name, prose[number], number, span, style)
            return


def _read_line_fields(line: str, number: int, style: Style) -> Iterator[Field]:
    position = 0
    for _ in range(_MOST_ON_A_LINE):
        found = LABELLED_LINE.match(line, position)
        if found is None:
            return
        name = identify_field(found["label"])
        is_free_text = name in LIST_FIELDS or name in TEXT_FIELDS
        following = None if is_free_text else _NEXT_ON_LINE.search(line, found.end())
        if name:
            end = following.start() if following else len(line)
            yield cut_field(name, line, number, (found.end(), end), style)
        if following is None:
            return
        position = following.end()


def _states_status(line: str) -> bool:
    if recognize_status(line):
        return True
    is_other = opens_with_relation(line) or line.startswith("|")
    return not is_other and any(map(str.isalnum, strip_strikeouts(line)))


def _read_html_fields(prose: Sequence[str], numbers: range) -> Iterator[Field]:

    for cell in _read_html_table(prose, numbers):
        # Other values are free text, which would need its markup and entities undone.
        if cell.raw and (name := identify_field(cell.name)) in ("status", "date", *RELATIONS):
            yield cell._replace(name=name)


def _split_cells(line: str) -> list[re.Match[str]]:
    cells = list(re.finditer(r"(?:\\.|[^|\\])++", line.rstrip()[:_LONGEST_ROW]))
    return cells[1:] if cells and cells[0].start() == 0 and cells[0][0].isspace() else cells


def _read_row_fields(prose: Sequence[str], number: int) -> Iterator[Field]:
    """`| Status | Accepted |`, or a row of labels with their values in the one row beneath."""
    cells = _split_cells(prose[number])[:_MOST_ON_A_LINE]
    names = [identify_field(cell[0]) for cell in cells]
    rule, beneath, further = [*prose[number + 1 : number + 4], "", "", ""][:3]
    heads_table = "-" in rule and not rule.strip("|-: \t")
    is_pair = len(cells) == 2
    if heads_table and is_pair:
        holds_value = recognize_status(cells[1][0]) or re.search(r"\d", cells[1][0])
        labels_go_down = any(identify_field(cell[0]) for cell in _split_cells(beneath)[:1])
        is_pair = not names[1] and bool(holds_value or labels_go_down or "|" not in beneath)
    if is_pair and names[0]:
        yield cut_field(names[0], prose[number], number, cells[1].span(), "table")
    elif heads_table and not is_pair and "|" not in further:
        for name, cell in zip(names, _split_cells(beneath), strict=False):
            if name:
                yield cut_field(name, beneath, number + 2, cell.span(), "table")


def _read_html_table(prose: Sequence[str], numbers: range) -> Iterator[Field]:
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
