"""An entry as callers see it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from pyrsistent.typing import PVector

from kontext.domain.routing.references import defused
from kontext.domain.text import one_line

_LONGEST_TITLE = 200
_LONGEST_SUMMARY = 280


@dataclass(frozen=True, slots=True)
class ListedEntry:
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


def quoted_title(title: str) -> str:
    return defused(one_line(title, _LONGEST_TITLE))


def marked(ref: str, marks: Sequence[str]) -> str:
    """kontext's own words come first on a line, where a title cannot pose as them."""
    return f"{ref} [{defused(', '.join(marks))}]" if marks else ref


def headline(entry: ListedEntry) -> str:
    return f"{marked(entry.ref, entry.marks)} {quoted_title(entry.title)}"


def with_summary(entry: ListedEntry) -> str:
    summary = defused(one_line(entry.summary, _LONGEST_SUMMARY))
    return f"{headline(entry)} - {summary}" if summary else headline(entry)
