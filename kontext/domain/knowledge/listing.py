"""An entry as callers see it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.knowledge.catalog import Catalog, find_inactive_foundations
from kontext.domain.knowledge.confirmations import is_failing
from kontext.domain.knowledge.snapshot import Freshness
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import compile_glob, is_exclusion
from kontext.domain.records.names import get_source_file, split_section
from kontext.domain.routing.references import escape_references
from kontext.domain.text import fit_line, format_count

# It matches `**`, `*.py` and `src/**/*.py`, but not `src/**`, which is one part of the code.
_WHOLE_KIND = r"(?:\*\*?/)*+(?:[^/*]++/\*\*/)?\*++(?:\.\w++)*+"
_MOST_FOUNDATIONS = 3
_LONGEST_TITLE = 200
_LONGEST_SUMMARY = 320


@dataclass(frozen=True, slots=True)
class ListedEntry:
    """An entry with its reference, and the marks that qualify it."""

    ref: str
    id: str
    root: str
    file: str
    kind: str
    title: str
    status: str
    date: str | None
    paths: PVector[str]
    marks: PVector[str]
    summary: str
    raw_status: str
    supersedes: PVector[str]  # this and the next hold references
    superseded_by: PVector[str]
    _section: str = field(default="", repr=False, kw_only=True)  # its name, if `file` is a log

    @property
    def _record(self) -> str:
        """Its key in the catalog."""
        return f"{self.file}#{self._section}" if self._section else self.file


def list_entry(freshness: Freshness, entry: Entry) -> ListedEntry:
    knowledge, catalog = freshness.knowledge, freshness.knowledge.catalog
    return ListedEntry(
        ref=knowledge.ref(entry),
        id=entry.id,
        root=knowledge.view.root,
        file=get_source_file(entry.file),
        kind=entry.kind,
        title=entry.title,
        status=catalog.status(entry),
        date=entry.date,
        paths=entry.paths,
        marks=pvector(list_marks(freshness, entry)),
        summary=entry.summary,
        raw_status=entry.raw_status,
        supersedes=pvector(knowledge.older_refs(entry)),
        superseded_by=pvector(knowledge.newer_refs(entry)),
        _section=split_section(entry.file)[1],
    )


def list_marks(freshness: Freshness, entry: Entry) -> list[str]:
    """A mark for each way in which an entry is not local, accepted, committed and fresh."""
    knowledge, confirmations = freshness.knowledge, freshness.confirmations_of(entry)
    status, is_committed = knowledge.catalog.status(entry), freshness.is_committed(entry)
    holds, is_active = freshness.evidence_holds.get(entry.file), knowledge.catalog.is_active(entry)
    since = freshness.commits_since.get(entry.file, 0) if is_committed and holds is None else 0
    is_stale = since > knowledge.settings.threshold_commits and not _is_broad(entry)
    looked_at = max([entry.checked or "", *(c.time for c in confirmations if c.holds)])
    applying = [
        (knowledge.ties.label, bool(knowledge.ties.label)),
        *((mark, True) for mark in knowledge.ties.marks.get(entry.file, ())),
        (fit_line(status, 40), status != "accepted"),
        ("uncommitted", not is_committed),
        ("review due", looked_at < (entry.review_by or "") <= freshness.today),
        ("challenged", entry.file in freshness.challenged_files and is_active),
        ("check failing", is_failing(confirmations)),
        ("code gone", entry.file in freshness.code_gone),
        ("evidence changed", holds is False and is_active),
        (f"{format_count(since, 'commit')} since", is_stale),
    ]
    return [
        *(mark for mark, applies in applying if applies),
        *_list_foundation_marks(knowledge.catalog, entry),
    ]


def _is_broad(entry: Entry) -> bool:
    """Whether it is for a whole kind of file, so that commits show only that work goes on."""
    globs = (compile_glob(each) for each in entry.paths if not is_exclusion(each))
    spellings = [spelling for glob in globs for spelling in glob.spellings()]
    return not spellings or any(re.fullmatch(_WHOLE_KIND, each) for each in spellings)


def _list_foundation_marks(catalog: Catalog, entry: Entry) -> Iterator[str]:
    if entry.extends or catalog.records[entry.file].links:
        for other in islice(find_inactive_foundations(catalog, entry), _MOST_FOUNDATIONS):
            yield fit_line(f"rests on {catalog.status(other)} {catalog.label(other)}")


def quote_title(title: str) -> str:
    return escape_references(fit_line(title, _LONGEST_TITLE))


def render_marked_ref(ref: str, marks: Sequence[str]) -> str:
    """kontext's own words come first on a line, where a title cannot pose as them."""
    return f"{ref} [{escape_references(', '.join(marks))}]" if marks else ref


def render_headline(entry: ListedEntry) -> str:
    return f"{render_marked_ref(entry.ref, entry.marks)} {quote_title(entry.title)}"


def render_with_summary(entry: ListedEntry) -> str:
    summary = escape_references(fit_line(entry.summary, _LONGEST_SUMMARY))
    return f"{render_headline(entry)} - {summary}" if summary else render_headline(entry)
