"""Code that an entry quotes as evidence: its Evidence section, and whether a file still has it.

A `code:` reference in `external_refs` names the lines, and the section holds a copy of them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from textwrap import dedent
from typing import NamedTuple

from kontext.domain.records.entry import Entry
from kontext.domain.routing.paths import basename, is_within, parse_repo_path

_CODE_REF = r"code:([^@\s]*+(?:@[^@\s:]++:[^@\s]++)?)@([^:\s]++):(.+?)#L(\d{1,9})(?:-L?(\d{1,9}))?"
_REDACTED = "[redacted: "

HEADING = "## Evidence"
_HEADING = re.compile(r"(?im)^(?:[#=]{1,6} ++)?evidence[ \t]*+$")
_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+|-{4}(?=$))[^`]*+")
_PLACE = re.compile(r"(?:`\+?|^[-* ]*+)([^`\n]+?)(?::|#L)(\d{1,9})(?!\d)")


class CodeRef(NamedTuple):
    """`code:REPO@REV:PATH#La-b`."""

    repository: str
    revision: str
    path: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"code:{self.repository}@{self.revision}:{self.path}#L{self.first}-{self.last}"


class Quote(NamedTuple):
    ref: CodeRef
    path: str  # as the entry's checkout spells it; the reference may be a submodule's
    text: str


class QuoteMatch(NamedTuple):
    """Where a quote was sought, and where it is now."""

    quote: str  # its reference
    path: str
    found_in: str | None


def list_code_refs(entry: Entry) -> Iterator[CodeRef]:
    return parse_code_refs(entry.external_refs)


def parse_code_refs(texts: Iterable[str]) -> Iterator[CodeRef]:
    for text in texts:
        found = re.fullmatch(_CODE_REF, text) if text.startswith("code:") else None
        if found and (path := parse_repo_path(found[3])):
            yield CodeRef(found[1], found[2], path, int(found[4]), int(found[5] or found[4]))


def holds_quote(text: str, quote: str) -> bool:
    """Whole lines, one after another, wherever they stand and however they are spaced."""
    wanted = _strip_spacing(quote)
    if (is_there := wanted in _strip_spacing(text)) or _REDACTED not in quote:
        return is_there
    from kontext.domain.secrets.redaction import redact

    # A stored quote may have a mark for each line of a private key, or one for all of it.
    return any(wanted in _strip_spacing(redact(text, keep_lines=each)[0]) for each in (True, False))


def pick_search_text(quote: str) -> str:
    """Some text that every file with the quote has, to search a whole tree by."""
    text = re.sub(r"\[redacted: [^]]*+\]", " ", quote)
    return max(re.findall(r"\w++", text) or text.split(), key=len, default="")


def render_quote(path: str, ref: CodeRef, lines: Sequence[str]) -> str:
    code = dedent("\n".join(lines)).strip("\n")
    runs = (len(run) for run in re.findall(r"(?m)^\s*+(~{3,})", code))
    fence = "~" * (max(runs, default=2) + 1) if "```" in code else "```"
    suffix = basename(path).rpartition(".")[2] if "." in basename(path) else ""
    span = str(ref.first) if ref.first == ref.last else f"{ref.first}-{ref.last}"
    return f"`{path}:{span}`\n\n{fence}{suffix if suffix.isalnum() else ''}\n{code}\n{fence}"


def append_evidence(body: str, evidence: str) -> str:
    """The body, then the section. A body that ends in a section of that name is continued."""
    headings = re.findall(r"(?m)^#{1,2} .*", body)
    heading = "" if headings[-1:] == [HEADING] or not evidence else HEADING
    return "\n\n".join(filter(None, (body, heading, evidence)))


def match_quotes(text: str, refs: Sequence[CodeRef]) -> dict[CodeRef, Quote]:
    """Each reference's block is the one below a line that names its place, or the only one."""
    heading = _HEADING.search(text)
    blocks = list(_find_code_blocks(text[heading.end() :].split("\n"))) if heading else []
    found = {}
    for ref in refs:
        for caption, code in blocks:
            place = _PLACE.search(caption)
            if place and int(place[2]) == ref.first and ref not in found:
                # A submodule's file has the submodule's path before it.
                is_inner = is_within(place[1][::-1], ref.path[::-1])
                if is_inner or ref.path in place[1]:
                    found[ref] = Quote(ref, place[1] if is_inner else ref.path, code)
    if not found and len(refs) == len(blocks) == 1 and not blocks[0][0].startswith("Commit"):
        ref, code = refs[0], blocks[0][1]
        if code.count("\n") == ref.last - ref.first:  # otherwise it only describes them
            found[ref] = Quote(ref, ref.path, code)
    return found


def find_all_quotes(text: str) -> list[Quote]:
    """The quotes of an entry's references, and blocks whose caption alone names their source.

    The section may have been renamed. A reference whose block is gone gets a quote with no text.
    """
    heading = _HEADING.search(text)
    cited = re.findall(r"code:[^\n\"']{1,4200}?#L\d++(?:-L?\d++)?", text) if "code:" in text else []
    refs = list(parse_code_refs(cited))
    found = list(match_quotes(text, refs).values()) if refs else []
    parts = [text[heading.end() :]] if heading else []
    parts += [text] if refs else []
    for caption, code in (block for part in parts for block in _find_code_blocks(part.split("\n"))):
        place = _PLACE.search(caption)
        path = parse_repo_path(place[1]) if place else None
        if place and path and not any((q.path, q.text) == (path, code) for q in found):
            revision = next((ref.revision for ref in refs if ref.path == path), "HEAD")
            first = int(place[2])
            ref = CodeRef("", revision, path, first, first + code.count("\n"))
            found.append(Quote(ref, path, code))
    quoted = {quote.ref.path for quote in found}
    return found + [Quote(ref, ref.path, "") for ref in refs if ref.path not in quoted]


def _find_code_blocks(lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each block of code, with the last line of text above it."""
    caption, at = "", 0
    while at < len(lines):
        line, at = lines[at], at + 1
        if fence := _FENCE.fullmatch(line):
            closing = re.compile(rf"\s*+{fence[1]}{fence[1][0]}*+\s*+").fullmatch
            code = list(takewhile(lambda each: not closing(each), lines[at:]))  # noqa: B023
            at += len(code) + 1
        elif line.strip() == "::":
            code = list(takewhile(lambda each: not each[:1].strip(), lines[at:]))
            at += len(code)
        else:
            caption = line.strip() or caption
            continue
        if "".join(code).strip():
            yield caption, "\n".join(code).strip("\n")
        caption = ""


def _strip_spacing(text: str) -> str:
    lines = ("".join(line.split()) for line in text.split("\n"))
    return "\n".join(["", *filter(None, lines), ""])
