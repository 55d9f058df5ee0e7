"""The `Evidence` section of an entry: writing it, and finding its quotes in any format."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from textwrap import dedent

from kontext.domain.knowledge.evidence import CodeRef, Quote, parse_code_refs
from kontext.domain.routing.paths import is_within, name_of, parse_repo_path

HEADING = "## Evidence"

_HEADING = re.compile(r"(?im)^(?:[#=]{1,6} ++)?evidence[ \t]*+$")
_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+|-{4}(?=$))[^`]*+")
_PLACE = re.compile(r"(?:`\+?|^[-* ]*+)([^`\n]+?)(?::|#L)(\d{1,9})(?!\d)")


def quoted_lines(path: str, ref: CodeRef, lines: Sequence[str]) -> str:
    code = dedent("\n".join(lines)).strip("\n")
    runs = (len(run) for run in re.findall(r"(?m)^\s*+(~{3,})", code))
    fence = "~" * (max(runs, default=2) + 1) if "```" in code else "```"
    suffix = name_of(path).rpartition(".")[2] if "." in name_of(path) else ""
    span = str(ref.first) if ref.first == ref.last else f"{ref.first}-{ref.last}"
    return f"`{path}:{span}`\n\n{fence}{suffix if suffix.isalnum() else ''}\n{code}\n{fence}"


def with_evidence(body: str, evidence: str) -> str:
    """The body, then the section. A body that ends in a section of that name is continued."""
    headings = re.findall(r"(?m)^#{1,2} .*", body)
    heading = "" if headings[-1:] == [HEADING] or not evidence else HEADING
    return "\n\n".join(filter(None, (body, heading, evidence)))


def quotes_in(text: str, refs: Sequence[CodeRef]) -> dict[CodeRef, Quote]:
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


def every_quote_in(text: str) -> list[Quote]:
    """The quotes of an entry's references, and blocks whose caption alone names their source."""
    if (heading := _HEADING.search(text)) is None:
        return []
    refs = list(parse_code_refs(re.findall(r"code:[^\n\"']{1,4200}?#L\d++(?:-L?\d++)?", text)))
    found = list(quotes_in(text, refs).values())
    for caption, code in _find_code_blocks(text[heading.end() :].split("\n")):
        place = _PLACE.search(caption)
        path = parse_repo_path(place[1]) if place else None
        if place and path and not any((q.path, q.text) == (path, code) for q in found):
            revision = next((ref.revision for ref in refs if ref.path == path), "HEAD")
            first = int(place[2])
            ref = CodeRef("", revision, path, first, first + code.count("\n"))
            found.append(Quote(ref, path, code))
    return found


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
