"""search: entries, documents, commits and notes, by their words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.knowledge.governing import with_submodules
from kontext.app.knowledge.searching import EVERY_KIND, Found, find
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain import reasons
from kontext.domain.knowledge.entry import KINDS, parse_kind
from kontext.domain.knowledge.listing import marked, quoted_title
from kontext.domain.refusals import Refusal
from kontext.domain.routing.topology import Checkout
from kontext.domain.search.query import query_words
from kontext.domain.search.units import snippet
from kontext.domain.text import one_line

_OTHER_NAMES = {"entry": KINDS, "entries": KINDS, "docs": ["doc"], "commits": ["commit"]}


@dataclass(frozen=True, slots=True)
class Hit:
    ref: str
    root: str
    kind: str
    title: str
    snippet: str
    status: str | None  # of an entry
    superseded_by: PVector[str]


@dataclass(frozen=True)
class Search(Answer):
    repo: Repo
    hits: PVector[Hit]

    def _lines(self) -> Iterator[str]:
        for hit in self.hits:
            status = f"superseded by {', '.join(hit.superseded_by)}" if hit.superseded_by else None
            marks = [one_line(hit.status, 40)] if hit.status not in (None, "accepted") else []
            first = f"{hit.ref} [{status}]" if status else marked(hit.ref, marks)
            yield f"- {first} ({hit.kind}) {quoted_title(hit.title)}"
            yield from [f"  {hit.snippet}"] if hit.snippet else ()
        if not self.hits:
            yield "Nothing matches."


@dataclass(frozen=True)
class SearchRequest(Request[Search]):
    """Find entries, docs, commit messages and inbox notes by their words, submodules included."""

    query: str = argument("Any text: words, an identifier or a question.", positional=True)
    kinds: Sequence[str] = argument(
        "Only this: a kind of entry, `doc`, `commit` or `inbox`.",
        (),
        flag="--kind",
        tool_help="entry kinds, doc, commit, inbox",
    )
    limit: int = argument("At most this many hits.", 10)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Search, Refusal]:
        return Result.do(
            self._search(call, checkout, kinds)
            for kinds in _kinds(self.kinds)
            for checkout in call.target(self.dir)
        )

    def _search(self, call: Call, checkout: Checkout, kinds: Sequence[str]) -> Search:
        found = find(with_submodules(call, checkout), self.query, kinds, self.limit)
        words = query_words(self.query)
        return Search(call.repo(checkout), pvector(_hit(each, words) for each in found))


def _kinds(asked: Sequence[str]) -> Result[Sequence[str], Refusal]:
    kinds: list[str] = []
    for word in asked:
        name = parse_kind(word) or word.strip().lower()
        if name not in (*EVERY_KIND, *_OTHER_NAMES):
            return Failure(reasons.UNKNOWN_SEARCH_KIND(kind=word))
        kinds += _OTHER_NAMES.get(name, [name])
    return Success(kinds or EVERY_KIND)


def _hit(found: Found, words: Sequence[str]) -> Hit:
    view, entry, unit = found.view, found.entry, found.unit
    status = view.catalog.status(entry) if entry else None
    successors = view.catalog.successors(entry) if entry and status == "superseded" else []
    newer = pvector(map(view.ref, successors))
    return Hit(
        found.ref, view.root, unit.kind, unit.title, snippet(unit.body, words), status, newer
    )
