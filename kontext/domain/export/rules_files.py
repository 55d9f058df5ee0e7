"""The rules files for a checkout's accepted entries: one for each set of paths.

An entry's patterns become plain globs from the root, which every host reads alike.
"""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from kontext.domain.hosts.host import EVERYTHING, RulesFormat
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.well_known_files import render_export_mark
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import compile_glob, is_exclusion
from kontext.domain.routing.path_arguments import has_wildcard
from kontext.domain.routing.paths import RepoPath, join, strip_folder
from kontext.domain.secrets.redaction import redact
from kontext.domain.sharing.inheritance import Inheritance
from kontext.domain.text import fit_line, fold_text

_WILD = r"[*?]|\[[!^]?[\w.-]+\]"
_PLAIN = r"(?!---)[\w/.@+=~%$-]|(?<=\w) (?=\w)"
# The hosts share no way to escape. So whatever could end a value, split a list or read as
# syntax (a quote, a comma, `(app)`, `[[]`) becomes `?`, which matches it along with little else.
_TOKEN = re.compile(rf"({_WILD}|{_PLAIN})|\[[][*?]\]|\\?.", re.DOTALL)


_PAGE = 3000  # With its head, a file stays within the 4,000 characters that some reviewers read.
_LONGEST_TITLE = 200
_LONGEST_SUMMARY = 600
_NOT_DEEPER = (
    " Paths start at the repository's root: like-named ones further down are not governed."
)


class RulesFile(NamedTuple):
    file: str
    text: str
    entries: Sequence[Entry]


def list_exported_entries(inheritance: Inheritance) -> list[Entry]:
    """A checkout's accepted entries, then the inherited ones, with files relative to its root."""
    root = inheritance.heir.view.root
    return _list_accepted(inheritance.heir.catalog) + [
        replace(entry, file=RepoPath(join(strip_folder(root, source.view.root), entry.file)))
        for source in inheritance.sources
        for entry in _list_accepted(source.catalog)
    ]


def _list_accepted(catalog: Catalog) -> list[Entry]:
    """Those that name no paths come first, the broadest kind first; then the newest first."""
    ordered = [
        *catalog.general,
        *(entry for entry in catalog.active if entry.paths and catalog.applies(entry)),
    ]
    return [entry for entry in ordered if catalog.status(entry) == "accepted"]


def build_rules_files(
    host: str, format: RulesFormat, entries: Sequence[Entry], tracked: Sequence[str]
) -> Iterator[RulesFile]:
    scopes = defaultdict(list)
    for entry in entries:
        # Only with an exclusion does the order of patterns matter.
        has_order = any(map(is_exclusion, entry.paths))
        scopes[tuple(entry.paths if has_order else sorted(set(entry.paths)))].append(entry)
    for patterns, governing in scopes.items():
        front = format.build_front_matter(convert_to_globs(patterns, tracked), tracked)
        head = [*(["---", *front, "---", ""] if front else []), render_export_mark(host), ""]
        is_wider = format.matches_at_any_depth and _matches_deeper(patterns, tracked)
        head += [_introduce_patterns(patterns) + _NOT_DEEPER * is_wider, ""]
        pages = _split_into_pages(governing)
        if not patterns and len(pages) > 1:  # These load with every request, so one page must do.
            head[-2] += f" {len(governing) - len(pages[0])} more are not listed here."
            del pages[1:]
        for number, page in enumerate(pages, 1):
            name = _name_file(patterns) + (f"-{number}" if number > 1 else "")
            text = "\n".join([*head, *page.values(), ""])
            yield RulesFile(f"{format.folder}/{name}{format.suffix}", text, list(page))


def convert_to_globs(patterns: Sequence[str], tracked: Sequence[str]) -> list[str]:
    """Globs that match every file which the patterns govern. Exclusions cannot be said in them."""
    included = [pattern for pattern in patterns if not is_exclusion(pattern)] or [EVERYTHING]
    found = {
        _replace_special_characters(each): None
        for pattern in included
        for spelling in compile_glob(pattern).spellings()
        for each in _add_contents(spelling, pattern.endswith("/"), tracked)
    }
    return [EVERYTHING] if found.keys() & {EVERYTHING, "**/*"} else list(found)


def _matches_deeper(patterns: Sequence[str], tracked: Sequence[str]) -> bool:
    """Whether a host that puts `**/` before each glob would attach the rules to more files."""
    globs = convert_to_globs(patterns, tracked)

    def select(prefix: str) -> set[str]:
        return {file for glob in globs for file in compile_glob(prefix + glob).select(tracked)}

    return bool(select("**/") - select("/"))


def _add_contents(spelling: str, is_folder: bool, tracked: Sequence[str]) -> Iterator[str]:
    """A pattern also governs what is inside a folder that it matches. A host's glob does not."""
    if spelling in ("", EVERYTHING) or spelling.endswith("/**"):
        yield spelling or EVERYTHING
        return
    inside = f"{spelling}/**"
    holds_files = bool(compile_glob(f"/{inside}").select(tracked) - {spelling})
    if has_wildcard(spelling) or not (holds_files or is_folder):
        yield spelling
    has_suffix = "." in spelling.rpartition("/")[2][1:]
    if holds_files or is_folder or not has_suffix:
        yield inside


def _replace_special_characters(spelling: str) -> str:
    plain = _TOKEN.sub(lambda token: token[1] or "?", spelling)
    return re.sub(r"^\[.*?\]", "?", plain)  # unquoted, it would open a list


def _split_into_pages(entries: Sequence[Entry]) -> list[dict[Entry, str]]:
    pages: list[dict[Entry, str]] = []
    room = 0
    for entry in entries:
        if len(line := format_entry(entry)) >= room:
            pages.append({})
            room = _PAGE
        pages[-1][entry] = line
        room -= len(line) + 1
    return pages


def _name_file(patterns: Sequence[str]) -> str:
    """It depends on nothing but the patterns, so that another entry never renames a file."""
    if not patterns:
        return "general"
    words = "-".join(re.findall("[a-z0-9]+", fold_text(patterns[0])))[:40].rstrip("-")
    digest = hashlib.sha256("\0".join(patterns).encode(errors="replace")).hexdigest()
    return f"{words or 'paths'}-{digest[:8]}"


def _introduce_patterns(patterns: Sequence[str]) -> str:
    """The patterns as they were written, since a host may attach the file more widely."""
    runs = (
        ("except " if is_excluded else "also " * (n > 0)) + ", ".join(map(_quote_pattern, run))
        for n, (is_excluded, run) in enumerate(groupby(patterns, is_exclusion))
    )
    shown = ", ".join(runs)
    if all(map(is_exclusion, patterns)):
        shown = f"the whole repository, {shown}".removesuffix(", ")
    return f"Team knowledge that governs {shown}. The file after each entry has all of it."


def _quote_pattern(pattern: str) -> str:
    return f"`{fit_line(pattern[is_exclusion(pattern) :]).replace('`', '?')}`"


def format_entry(entry: Entry) -> str:
    title = fit_line(redact(entry.title)[0], _LONGEST_TITLE)
    summary = fit_line(redact(entry.summary)[0], _LONGEST_SUMMARY)
    said = " - ".join(filter(None, [title, summary]))
    return _escape_for_hosts(f"- {entry.kind.capitalize()}: {said} ({fit_line(entry.file)})")


def find_entry_files(text: str) -> list[str]:
    """The files of the entries that an exported text lists, as `format_entry` wrote them."""
    items = re.findall(r"(?m)^- \w+: .* \(((?:[^()\n]|\([^()\n]*+\))++)\)[ \t]*+$", text)
    return [item.replace("\\@", "@") for item in items]


def _escape_for_hosts(line: str) -> str:
    """Hosts attach the file that an `@path` names, and some drop an HTML comment."""
    return re.sub(r"\\*+(?<![^\W_])@", r"\\@", line).replace("<!--", r"<\!--")
