"""An entry: one decision, convention, learning, incident or piece of architecture."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.routing.paths import RepoPath

KINDS = ("decision", "convention", "learning", "incident", "architecture")
_KIND_ALIASES = {
    "adr": "decision",
    "pitfall": "learning",
    "gotcha": "learning",
    "lesson": "learning",
    "note": "learning",
    "rule": "convention",
    "guideline": "convention",
    "postmortem": "incident",
}

STATUSES = ("proposed", "accepted", "superseded", "deprecated", "rejected")
INACTIVE_STATUSES = frozenset({"superseded", "deprecated", "rejected"})

RELATIONS = ("supersedes", "superseded_by", "extends")
PARTLY = r"(?:partly|partially|in part|mostly)"  # superseded so, an entry stays active

Style = Literal["frontmatter", "madr", "nygard", "bullet", "bold", "table"]
"""Where a file states its status: a store's front matter, or one of the ADR layouts."""


def parse_kind(word: str) -> str | None:
    """The kind that a name, its plural or an alias stands for."""
    name = word.strip().lower()
    for spelling in (name, name.removesuffix("s")):
        if spelling in KINDS:
            return spelling
        if spelling in _KIND_ALIASES:
            return _KIND_ALIASES[spelling]
    return None


@dataclass(frozen=True, slots=True)
class Entry:
    """What a file states about itself. The body stays in the file, so that many fit in memory."""

    file: RepoPath
    id: str
    kind: str
    title: str
    status: str = "accepted"  # one of STATUSES, or as written
    raw_status: str = ""
    style: Style = "frontmatter"
    summary: str = ""  # the field, else the body's most telling sentence or two
    date: str | None = None  # this and the next two are ISO dates
    review_by: str | None = None
    checked: str | None = None
    verify: str | None = None
    author: str | None = None
    tags: PVector[str] = pvector()
    paths: PVector[str] = pvector()
    supersedes: PVector[str] = pvector()  # this and the next two hold ids, stems or ADR numbers
    superseded_by: PVector[str] = pvector()
    extends: PVector[str] = pvector()
    commits: PVector[str] = pvector()
    external_refs: PVector[str] = pvector()

    @property
    def command(self) -> str | None:
        """`verify`, unless a control character could hide part of it from whoever approves it."""
        return self.verify if self.verify and self.verify.isprintable() else None


class Flaw(NamedTuple):
    """Something wrong with one file."""

    file: str
    line: int
    cause: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.cause}"
