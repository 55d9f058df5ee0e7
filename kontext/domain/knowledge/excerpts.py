"""What `read` shows of an entry, a file or a commit, at each level."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate, takewhile

from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.knowledge.listing import (
    ListedEntry,
    quote_title,
    render_headline,
    render_with_summary,
)
from kontext.domain.records.entry import FIELDS, Entry
from kontext.domain.records.format_registry import DOCUMENT_SUFFIXES
from kontext.domain.records.formats.protocol import load_format
from kontext.domain.records.markdown_blocks import Section, strip_front_matter
from kontext.domain.refusals import Refusal
from kontext.domain.routing.path_arguments import Lines, check_lines
from kontext.domain.text import fit_line, format_count, split_lines

PAGE_CHARACTERS = 20_000
_OVERVIEW_LINES = 20
_MOST_FILES = 40
_LABEL = re.compile(r"\[[\[#]([\w:-]++)[^\]]*+\]\]?|\.\. _([^:]++):")


def cut_page(text: str, offset: int) -> str:
    end = offset + PAGE_CHARACTERS
    if end >= len(text):
        return text[offset:]
    end = max(text.rfind("\n", offset, end) + 1, end - 500)
    cut = f"[Cut at character {end} of {len(text)}; pass offset {end} for more.]"
    return f"{text[offset:end]}\n{cut}"


def count_on_page(items: Iterable[str]) -> int:
    """How many of a list's first items fit one page. At least one does, or paging would stall."""
    ends = accumulate(len(item) + 1 for item in items)
    return max(sum(1 for _ in takewhile(lambda end: end <= PAGE_CHARACTERS, ends)), 1)


def render_entry_excerpt(
    entry: Entry, shown: ListedEntry, file_ref: str, body: str, level: int
) -> str:
    if level == 0:
        return render_headline(shown)
    said = entry.raw_status if entry.raw_status.lower() != shown.status.lower() else ""
    # The listing has resolved these against the other entries.
    resolved = {
        "status": shown.status + (f' (written as "{said}")' if said else ""),
        "supersedes": shown.supersedes,
        "superseded_by": shown.superseded_by,
    }
    details = [
        fit_line(f"{stated.label}: {value if isinstance(value, str) else ', '.join(value)}")
        for name, stated in sorted(FIELDS.items(), key=lambda field: not field[1].on_top)
        if stated.label and (value := resolved.get(name, getattr(entry, name)))
    ] + ([fit_line(f"File: {file_ref}")] if file_ref else [])
    if level == 1:
        return "\n".join([render_with_summary(shown), *details])
    return "\n".join([render_headline(shown), *details, "", body.strip("\n") or entry.summary])


def render_commit_excerpt(
    ref: str, byline: str, message: str, files: Sequence[str], level: int
) -> str:
    subject, _, rest = message.strip().partition("\n")
    first = f"{ref} {quote_title(subject)} ({fit_line(byline)})"
    if level == 0:
        return first
    more = [f"and {len(files) - _MOST_FILES} more"] if len(files) > _MOST_FILES else []
    changed = "Changed: " + fit_line(", ".join([*files[:_MOST_FILES], *more])) if files else ""
    return "\n\n".join(filter(None, [first, rest.strip(), changed if level == 2 else ""]))


def render_file_excerpt(
    ref: str, path: str, text: str, section: str, lines: Lines | None, level: int
) -> Result[str, Refusal]:
    if section:
        every_part = load_format(path).split_sections(text)
        found = _find_section(path, every_part, section).map(
            lambda span: "\n\n".join(every_part[n].text.strip("\n") for n in span)
        )
        return found.map(lambda part: part if level else f"{ref} {_quote_first_line(part)}")
    every = split_lines(text)
    if lines is not None:
        return check_lines(path, lines, len(every)).map(lambda s: "\n".join(every[s[0] - 1 : s[1]]))
    if level == 2:
        return Success(text)
    first = (
        f"{ref} ({format_count(len(every), 'line')}) {_quote_first_line(strip_front_matter(text))}"
    )
    if level == 0:
        return Success(first)
    parts = (
        load_format(path).split_sections(text) if path.lower().endswith(DOCUMENT_SUFFIXES) else []
    )
    outline = [
        f"{'  ' * (s.level - 1)}- #{s.anchor} {quote_title(s.title)}" for s in parts if s.level
    ]
    return Success("\n".join([first, *(outline or every[:_OVERVIEW_LINES])]))


def find_section_lines(path: str, text: str, name: str) -> Result[Lines, Refusal]:
    """The lines of what `render_file_excerpt` shows for a section."""
    parts = load_format(path).split_sections(text)
    starts, position = [], len(text) - len(strip_front_matter(text))
    for part in parts:
        starts.append(position := text.index(part.text, position))
        position += len(part.text)

    def lines(span: range) -> Lines:
        end = starts[span[-1]] + len(parts[span[-1]].text)
        return text.count("\n", 0, starts[span[0]]) + 1, text.count("\n", 0, end) + 1

    return _find_section(path, parts, name).map(lines)


def _find_section(path: str, parts: Sequence[Section], name: str) -> Result[range, Refusal]:
    """The positions of a section and its subsections, by anchor, title or label."""
    by_anchor = [n for n, part in enumerate(parts) if part.anchor == name.lower()]
    by_title = [n for n, part in enumerate(parts) if part.title.lower() == name.lower()]
    by_label = [
        n for n, above in enumerate(parts[:-1], 1) if name in _read_closing_labels(above.text)
    ]
    for start in (by_anchor or by_title or by_label)[:1]:
        later = range(start + 1, len(parts))
        end = next((n for n in later if parts[n].level <= parts[start].level), len(parts))
        return Success(range(start, end))
    known = ", ".join(part.anchor for part in parts if part.level) or "no headings"
    return Failure(reasons.UNKNOWN_SECTION(path=path, name=name, known=known))


def _quote_first_line(text: str) -> str:
    lines = (line for line in text[:PAGE_CHARACTERS].split("\n") if line.strip("=-~*^#+ "))
    return quote_title(next(lines, "").strip().lstrip("#= "))


def _read_closing_labels(text: str) -> list[str]:
    """The ids that a section's last lines give the next one: `[[id]]`, `[#id]`, `.. _id:`."""
    last_first = filter(None, map(str.strip, reversed(text.split("\n"))))
    labels = takewhile(bool, map(_LABEL.fullmatch, last_first))
    return [label[1] or label[2] for label in labels if label]
