"""The blocks of a Markdown file: its front matter, its prose, its headings and its sections."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kontext.domain.records.outline import Heading, ProseSection, strip_links

_OPENING = re.compile(r"[\s\ufeff]*+(-{3,}+|\+{3}|[—–][-—–]*+)[ \t\xa0]*+(?:yaml)?(?:\n|\Z)")
_CLOSING = re.compile(r"^(?:-{3,}+|\.{3}|\+{3}|[—–][-—–]*+)[ \t\xa0]*+$", re.MULTILINE)
_CODE_FENCE = re.compile(r"[ \t]*+(?:[-*+] ++)?(`{3,}+(?!.*`)|~{3,}+)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t\xa0]|$|(?=[A-Z][a-z]))")
_UNSEEN_IN_A_TITLE = r"<!--[^<>]*+>|</?a\b[^<>]*+>|<img\s[^<>]*+>"
_HTML_HEADING = r"<h([1-6])>([^<>]++)</\w++>\s*+"
_UNDERLINE = re.compile(r" {0,3}(?:={3,}+|-{3,}+)\s*+$")
_MARKUP = re.compile(r"[#<`~=|>*+\[!_\s-]|\d++[.)] ")
_NOT_PROSE = re.compile(r"[|<>]|:::|!\[|\[!\[|\[[^\]]*+\]:|\[++_?TOC_?\]|[-=*_ ]++$")
_ITEM = re.compile(r"(?:[-*+]|\d\d?[.)]|[a-h]\)) ++(?:\[[ xX]\] )?")
_CONFLICT_MARKERS = ("<<<<<<<", "=======", ">>>>>>>")
_SEARCHED_FOR_PROSE = 64 * 1024


class FrontMatter(NamedTuple):
    """Where front matter lies. Lines count from 0."""

    opening_line: int
    text: str
    rest: str | None  # what follows the closing fence's line; None if there is no such fence
    toml: bool

    @property
    def closing_line(self) -> int:
        return self.opening_line + 1 + self.text.count("\n")


class Section(NamedTuple):
    title: str
    anchor: str
    level: int
    text: str
    body: str  # the text below the heading


def find_front_matter(text: str) -> FrontMatter | None:
    opening = _OPENING.match(text)
    if opening is None:
        return None
    line, toml = text.count("\n", 0, opening.start(1)), opening[1] == "+++"
    indent = text[text.rfind("\n", 0, opening.start(1)) + 1 : opening.start(1)].lstrip("\ufeff")
    # A block that was pasted with an indent closes with that indent.
    fence = re.compile(r"^[ \t]*+-{3,}+[ \t]*+$", re.MULTILINE) if indent else _CLOSING
    closing = fence.search(text, opening.end())
    if closing is None:
        return FrontMatter(line, text[opening.end() :], None, toml)
    return FrontMatter(line, text[opening.end() : closing.start()], text[closing.end() + 1 :], toml)


def strip_front_matter(text: str) -> str:
    """The text without its front matter."""
    front = find_front_matter(text)
    return text if front is None or front.rest is None else front.rest.lstrip("\n")


def blank_code_and_comments(lines: Sequence[str]) -> list[str]:
    """The same lines with code fences and HTML comments blanked, so that no field is found there.

    Entries are read by the thousand, which markdown-it is too slow to load and to run for.
    """
    prose = []
    fence, in_comment = "", False
    for line in lines:
        if fence:
            if fence in line and not line.strip().strip(fence[0]):
                fence = ""
            line = ""
        elif (
            not in_comment
            and ("```" in line or "~~~" in line)
            and (opened := _CODE_FENCE.match(line))
        ):
            fence, line = opened[1], ""
        elif in_comment or "<!--" in line:
            line, in_comment = _strip_comments(line, in_comment)
        prose.append(line)
    return prose


def _strip_comments(line: str, in_comment: bool) -> tuple[str, bool]:
    kept, position = [], 0
    for mark in re.finditer(r"<!--|-->|`[^`]*+`", line):
        if in_comment and "-->" in mark[0]:
            in_comment, position = False, mark.end()
        elif not in_comment and mark[0] == "<!--":
            kept.append(line[position : mark.start()])
            in_comment = True
    return "".join(kept) + ("" if in_comment else line[position:]), in_comment


def find_headings(prose: Sequence[str]) -> list[Heading]:
    """The headings among lines that `blank_code_and_comments` has cleared."""
    found: list[Heading] = []
    for number, line in enumerate(prose):
        if not line or (line[0] not in "#=<" and line[:2] != "--" and line[0] != " "):
            continue  # most lines are no heading, and this test is faster than the patterns
        if marks := _HEADING.match(line):
            text = line[marks.end() :].strip()
            bare = text.rstrip("#")
            closed = bare.endswith(" ")
            found.append(Heading(number, number + 1, len(marks[1]), bare[:-1] if closed else text))
        elif line.startswith("<h") and (tag := re.fullmatch(_HTML_HEADING, line)):
            found.append(Heading(number, number + 1, int(tag[1]), tag[2].strip()))
        elif number and _UNDERLINE.match(line) and _can_be_underlined(prose, number - 1, line):
            level = 1 if "=" in line else 2
            found.append(Heading(number - 1, number + 1, level, prose[number - 1].strip()))
    return found


def _can_be_underlined(prose: Sequence[str], number: int, underline: str) -> bool:
    text = prose[number].strip()
    if not text or text.startswith(("#", "- ", "* ", "|", ">")) or _UNDERLINE.match(text):
        return False
    # Dashes below a run of lines, or below `Date: ...`, are meant as a rule.
    above = prose[number - 1].strip() if number else ""
    return "=" in underline or not (above or re.match(r"[*_]*+(?:Date|Status)[*_]*+:.", text))


def find_conflict_line(text: str) -> int | None:
    """The line, counted from 1, at which a conflict opens outside a code fence."""
    if _CONFLICT_MARKERS[0] not in text:
        return None
    found: list[int] = []
    for number, line in enumerate(blank_code_and_comments(text.split("\n")), 1):
        if re.match(rf"{_CONFLICT_MARKERS[len(found)]}(?: |$)", line):
            found.append(number)
            if len(found) == len(_CONFLICT_MARKERS):
                return found[0]
    return None


def split_prose(body: str) -> list[ProseSection]:
    """The running text of a record's body, split at its headings."""
    if "\n" not in body and not _MARKUP.match(body) and "<!--" not in body:
        return [ProseSection("", [body])]
    prose = blank_code_and_comments(body[:_SEARCHED_FOR_PROSE].split("\n"))
    headings = [Heading(0, 0, 0, ""), *find_headings(prose)]
    ends = [heading.line for heading in headings[1:]] + [len(prose)]
    return [
        ProseSection(heading.text, map(_keep_running_text, prose[heading.end : end]), heading.level)
        for heading, end in zip(headings, ends, strict=True)
    ]


def _keep_running_text(line: str) -> str:
    line = line.strip()
    if not line or _NOT_PROSE.match(line) or _is_a_bare_row(line):
        return ""
    item = _ITEM.match(line)
    return f"- {line[item.end() :]}" if item else line


def _is_a_bare_row(line: str) -> bool:
    """A table's rows need no pipe at their start."""
    return "|" in line and not _ITEM.match(line) and re.sub(r"`[^`]*+`", "", line).count("|") > 2


def split_at_headings(lines: Sequence[str], headings: Sequence[Heading]) -> list[Section]:
    bounds = [heading.line for heading in headings] + [len(lines)]
    preamble = "\n".join(lines[: bounds[0]]).strip("\n")
    found = [Section("", "", 0, preamble, preamble)] if preamble.strip() else []
    taken: dict[str, int] = {}
    for (start, below, level, source), end in zip(headings, bounds[1:], strict=True):
        title = " ".join(re.sub(_UNSEEN_IN_A_TITLE, "", strip_links(source)).split())
        text, body = ("\n".join(lines[first:end]).rstrip("\n") for first in (start, below))
        found.append(Section(title, _claim_anchor(title, taken), level, text, body))
    return found


def _claim_anchor(title: str, taken: dict[str, int]) -> str:
    anchor = base = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") or "section"
    while anchor in taken:
        taken[base] += 1
        anchor = f"{base}-{taken[base]}"
    taken[anchor] = 0
    return anchor
