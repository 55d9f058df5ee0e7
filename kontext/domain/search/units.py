"""What search indexes (entries, sections of documents, commits), and the snippet of a hit.

Secrets are taken out before a text is indexed, so that no query can test a guess at one.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.knowledge.settings import Settings
from kontext.domain.knowledge.well_known_files import find_export_host
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import any_covers
from kontext.domain.routing import paths
from kontext.domain.routing.references import escape_references
from kontext.domain.search.words import Spellings, is_english
from kontext.domain.secrets.redaction import redact
from kontext.domain.text import fit_line, fold_text

if TYPE_CHECKING:
    from kontext.domain.history.commit import Commit

_SNIPPET = 200
_SECOND_HAND = 0.45
_OF_A_PULL_REQUEST = 0.7  # A pull request's commits say more than its merge.
_OF_A_STEP = 0.75  # Such a commit may be only one of many on the way to a change.
_RELEASE_NOTES = re.compile(
    r"(?:^|/)\.?(?:change(?:s|log|set)|history|news|release[-_]?notes)(?:[./]|-\d)", re.IGNORECASE
)
_WRAPPED_SUBJECT = re.compile(r"\A(.{49,}[\w,])\r?\n(?=[a-z])")
_SEARCHED_FOR_SNIPPET = 50_000
_SHORTEST_UNDERLINE = 5  # Four marks under a longer line fence a block in AsciiDoc.
_HEADING = re.compile(r"#|={1,6} ")
_LINK_TARGET = re.compile(r"\s*+(?:\[[^\]]++\]: \S++|\.\. _.*+)")
_CONTENTS_ROW = re.compile(r"^[ \t]*+(?:[-*+]|\d++\.) ++\[[^\]\n]++\]\(#\S++$", re.MULTILINE)
_RULE = re.compile(r"([-=*~^\"'+_.])\1{2,}+")


class Columns(NamedTuple):
    """A unit as the index takes it."""

    title: str
    labels: str
    body: str
    is_foreign: bool  # A text that is not English is also matched by the starts of its words.


class SearchUnit(NamedTuple):
    kind: str  # It is an entry's kind, or `doc`, `commit` or `inbox`.
    title: str
    labels: str  # Tags, paths, id and summary count less than the title and more than the body.
    body: str
    anchor: str = ""
    weight: float = 1.0  # It is less for a text that only repeats others, or that a bot wrote.
    authored: str = ""  # A commit has its author and time here.
    landed: int = 0  # A commit has the time of committing here, in seconds.
    merged: str = ""  # A merge with a title has the last commit that it brought in here.

    @property
    def message(self) -> str:
        return f"{self.title}\n{self.body}"

    @property
    def is_pull_request(self) -> bool:
        """Only a pull request's merge has its branch as a label. Another may just catch up."""
        return bool(self.merged and self.labels)

    @property
    def prose(self) -> str:
        if self.kind != "commit":
            return self.body
        from kontext.domain.history.messages import read_explanation

        return read_explanation(self.message)

    def columns(self, spellings: Spellings) -> Columns:
        prose = self.prose
        title, labels, body = map(spellings.of, (self.title, self.labels, prose))
        is_terse = self.kind in ("commit", "doc")
        is_foreign = not is_english(f"{self.title}\n{prose}", is_terse=is_terse)
        return Columns(title, labels, body, is_foreign)


def make_entry_unit(entry: Entry, body: str) -> SearchUnit:
    labels = " ".join([*entry.tags, *entry.paths, entry.id, entry.summary])
    return SearchUnit(entry.kind, entry.title, labels, body or entry.summary)


def make_document_units(file: str, text: str, allowed: Sequence[str]) -> list[SearchUnit]:
    from kontext.domain.records.formats.protocol import load_format

    if find_export_host(text):
        return []  # An exported file only repeats entries.
    parts = load_format(file).split_sections(redact(text, allowed, keep_lines=True)[0])
    top = next((part.title for part in parts if part.title), "")
    labels = f"{file.rpartition('.')[0]} {top}"
    weight = _SECOND_HAND if _RELEASE_NOTES.search(file) else 1.0
    return [
        SearchUnit("doc", part.title or paths.basename(file), labels, body, part.anchor, weight)
        for part in parts
        for body in [_CONTENTS_ROW.sub("", part.body)]  # A table of contents only repeats headings.
    ]


def make_commit_unit(commit: Commit, allowed: Sequence[str]) -> SearchUnit:
    unit = _describe_commit(commit)
    title, _, body = redact(unit.message, allowed, keep_lines=True)[0].partition("\n")
    return unit._replace(title=title, body=body)


def _describe_commit(commit: Commit) -> SearchUnit:
    """What a bot pastes below its subject, such as another project's release notes, is left out."""
    from kontext.domain.history.lineage import parse_pull_request
    from kontext.domain.history.messages import is_by_bot
    from kontext.domain.history.ranking import is_whole_change

    text = commit.message.strip()[:_SEARCHED_FOR_SNIPPET]
    unit = partial(SearchUnit, "commit", landed=commit.landed)
    if request := parse_pull_request(text, commit.parents):
        body = "" if request.is_by_bot else request.description
        weight = _SECOND_HAND if request.is_by_bot else _OF_A_PULL_REQUEST
        return unit(request.title, request.branch, body, weight=weight, merged=commit.parents[1])
    subject, _, body = _WRAPPED_SUBJECT.sub(r"\1 ", text).partition("\n")
    if is_by_bot(commit.author, commit.message):
        return unit(subject, "", "", weight=_SECOND_HAND)
    authored = f"{commit.time} {commit.author}"
    if subject.startswith("Merge "):
        return unit(subject, "", body, weight=_SECOND_HAND, authored=authored)
    weight = 1.0 if is_whole_change(subject) else _OF_A_STEP
    merged = commit.parents[1] if len(commit.parents) > 1 else ""  # A merge may have any subject.
    return unit(subject, "", body, weight=weight, authored=authored, merged=merged)


def select_searched_documents(
    files: Iterable[str], settings: Settings, entries: Iterable[str]
) -> list[str]:
    """The files that are searched as documents."""
    taken = set(entries)

    def is_wanted(file: str) -> bool:
        include = settings.include
        chosen = any_covers(include, file) if include else not layout.is_foreign(file)
        return chosen and not any_covers(settings.exclude, file) and check_off_limits(file) is None

    return [file for file in files if file not in taken and is_wanted(file)]


def _select_prose(lines: Sequence[str]) -> list[str]:
    """The lines without headings, rules, a table of contents and link targets, in any format."""
    return [
        line
        for line, below in pairwise([*lines, ""])
        if line
        and not (_HEADING.match(line) or _RULE.fullmatch(line) or _LINK_TARGET.fullmatch(line))
        and not _CONTENTS_ROW.fullmatch(line)
        and not (len(below) >= min(len(line), _SHORTEST_UNDERLINE) and _RULE.fullmatch(below))
    ]


def cut_snippet(body: str, words: Sequence[str]) -> str:
    """The line of the body that has the most words of the query, cut around the first of them."""
    starts = [fold_text(word)[: max(len(word) - 2, 4)] for word in words]
    lines = [line.rstrip() for line in body[:_SEARCHED_FOR_SNIPPET].split("\n")]
    prose = _select_prose(lines) or list(filter(None, lines)) or [""]
    counts = [sum(start in line for start in starts) for line in map(fold_text, prose)]
    at = counts.index(max(counts))
    text = " ".join(" ".join(prose[at : at + 3]).split())
    first = min((n for n in map(fold_text(text).find, starts) if n >= 0), default=0)
    if first > _SNIPPET // 2:
        text = "..." + text[first - _SNIPPET // 4 :]
    return escape_references(fit_line(text, _SNIPPET))
