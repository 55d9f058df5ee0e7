"""search: entries, documents, commits and notes, by their words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.notes import Notes
from kontext.app.requests import Request, argument
from kontext.app.search.matches import redact_matches, search_or_fail
from kontext.app.search.meaning import vectors_for
from kontext.app.sharing.members import with_submodules
from kontext.domain.knowledge.listing import marked, quoted_title
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.routing.relations import Repo, folder_repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.search.hits import Hit, as_hit, parse_kinds
from kontext.domain.search.query import query_words
from kontext.domain.text import one_line


@dataclass(frozen=True)
class Search(Answer):
    """The hits, best first."""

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


class SearchRequest(Request[Search]):
    """Find entries, docs, commit messages and inbox notes by their words, submodules included."""

    query: str = argument("Any text: words, an identifier or a question.", positional=True)
    _: KW_ONLY
    kinds: Sequence[str] = argument(
        "Only this: a kind of entry, `doc`, `commit` or `inbox`.",
        default=(),
        flag="--kind",
        tool_help="entry kinds, doc, commit, inbox",
    )
    limit: int = argument("At most this many hits.", default=10)

    def run(self, call: Call) -> Result[Search, Refusal]:
        if call.base is None:
            from kontext.app.sharing.members import checkouts_beneath, knowledge_of_clones

            if clones := checkouts_beneath(call):
                every = Noted(knowledge_of_clones(call, clones))
                return parse_kinds(self.kinds).map(lambda it: self._search(call, None, every, it))
        return Result.do(
            self._search(call, checkout, with_submodules(call, checkout), kinds)
            for kinds in parse_kinds(self.kinds)
            for checkout in call.target()
        )

    def _search(
        self,
        call: Call,
        checkout: Checkout | None,
        covered: Noted[Sequence[CheckoutKnowledge]],
        kinds: Sequence[str],
    ) -> Search:
        """With no checkout, it is a folder of clones that answers."""
        notes, words = Notes(), query_words(self.query)
        checkouts = notes.take(covered)
        vectors = notes.attempt(lambda: vectors_for(call, checkout, self.query), None)
        matches = notes.take(
            search_or_fail(call, checkouts, self.query, kinds, self.limit, vectors)
        )
        hits = pvector(as_hit(match, words) for match in redact_matches(call, matches))
        repo = call.repo(checkout) if checkout else folder_repo(call.probe.start)
        return Search(repo, hits, notes=notes.all())
