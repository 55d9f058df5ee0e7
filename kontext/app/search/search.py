"""search: entries, documents, commits and notes, by their words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.clones import find_clones
from kontext.app.requests import Request, argument
from kontext.app.search.matches import redact_quotes, search_or_fail
from kontext.app.search.meaning import choose_vectors
from kontext.app.sharing.submodules import read_clones, read_with_submodules
from kontext.domain.knowledge.listing import quote_title, render_marked_ref
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Refusal
from kontext.domain.routing.relations import Repo, describe_folder_of_clones
from kontext.domain.routing.topology import Checkout
from kontext.domain.search.hits import Hit, make_hit, parse_kinds
from kontext.domain.search.query import split_query
from kontext.domain.text import fit_line


@dataclass(frozen=True)
class Search(Answer):
    """The hits, best first."""

    repo: Repo
    hits: PVector[Hit]

    def _lines(self) -> Iterator[str]:
        for hit in self.hits:
            status = f"superseded by {', '.join(hit.superseded_by)}" if hit.superseded_by else None
            marks = [fit_line(hit.status, 40)] if hit.status not in (None, "accepted") else []
            first = f"{hit.ref} [{status}]" if status else render_marked_ref(hit.ref, marks)
            yield f"- {first} ({hit.kind}) {quote_title(hit.title)}"
            yield from [f"  {hit.snippet}"] if hit.snippet else ()
        if not self.hits:
            yield "Nothing matches."


class SearchRequest(Request[Search]):
    """Search entries, docs and commit messages."""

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
        clones = list(call.notes.attempt(lambda: find_clones(call), {}).values())
        others = read_clones(call, clones)
        if clones and call.base is None:
            return parse_kinds(self.kinds).map(lambda it: self._search(call, None, others, it))
        return Result.do(
            self._search(call, checkout, _join(read_with_submodules(call, checkout), others), kinds)
            for kinds in parse_kinds(self.kinds)
            for checkout in call.target()
        )

    def _search(
        self,
        call: Call,
        checkout: Checkout | None,
        checkouts: Sequence[CheckoutKnowledge],
        kinds: Sequence[str],
    ) -> Search:
        """With no checkout, it is a folder of clones that answers."""
        words = split_query(self.query)

        vectors = call.notes.attempt(lambda: choose_vectors(call, checkout, self.query), None)
        matches = search_or_fail(call, checkouts, self.query, kinds, self.limit, vectors)
        hits = pvector(make_hit(redact_quotes(call, match), words) for match in matches)
        repo = call.repo(checkout) if checkout else describe_folder_of_clones(call.probe.start)
        return Search(repo, hits)


def _join(
    own: Sequence[CheckoutKnowledge], clones: Sequence[CheckoutKnowledge]
) -> list[CheckoutKnowledge]:
    """A meta-repository may also inherit from one of its clones, which is then searched once."""
    roots = {each.view.root for each in own}
    return [*own, *(each for each in clones if each.view.root not in roots)]
