"""From the index's matches to the hits of a search."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import KINDS, Entry, parse_kind
from kontext.domain.refusals import Refusal
from kontext.domain.search.ranking import (
    FAR_BEHIND,
    Category,
    Contender,
    ScoredText,
    order_contenders,
)
from kontext.domain.search.units import SearchUnit, cut_snippet, make_entry_unit

EVERY_KIND = (*KINDS, "doc", "commit", "inbox")
_NAMED = 4.0  # This lead outlasts the discounts for being retired or one of many of a kind.
_OTHER_NAMES = {"entry": KINDS, "entries": KINDS, "docs": ["doc"], "commits": ["commit"]}


class Match(NamedTuple):
    knowledge: CheckoutKnowledge
    category: Category
    name: str  # It is the file, the commit or the candidate's id.
    unit: SearchUnit
    score: float = 0.0
    inbox_ref: str = ""

    @property
    def entry(self) -> Entry | None:
        record = self.knowledge.catalog.records.get(self.name) if self.category == "entry" else None
        return record.entry if record else None

    @property
    def ref(self) -> str:
        view, anchor = self.knowledge.view, self.unit.anchor
        if entry := self.entry:
            return self.knowledge.ref(entry)
        if self.category == "commit":
            return view.commit_ref(self.name)
        return self.inbox_ref or view.file_ref(f"{self.name}#{anchor}" if anchor else self.name)


@dataclass(frozen=True, slots=True)
class Hit:
    """An entry, a section of a document, a commit or a note that matches."""

    ref: str
    root: str
    kind: str
    title: str
    snippet: str
    status: str | None  # Only an entry has one.
    superseded_by: PVector[str]


def parse_kinds(asked: Sequence[str]) -> Result[Sequence[str], Refusal]:
    kinds: list[str] = []
    for word in asked:
        name = parse_kind(word) or word.strip().lower()
        if name not in (*EVERY_KIND, *_OTHER_NAMES):
            return Failure(reasons.UNKNOWN_SEARCH_KIND(kind=word))
        kinds += _OTHER_NAMES.get(name, [name])
    return Success(kinds or EVERY_KIND)


def make_shortlist(ranked: list[ScoredText], limit: int) -> list[ScoredText]:
    """Enough matches for `limit` hits. Ties at the cut stay, or indexing order would decide."""
    count = 2 * max(limit, 10) + 10
    if len(ranked) <= count:
        return ranked
    return [each for each in ranked[: count + 1000] if each.score >= ranked[count - 1].score]


def widen_shortlist(ranked: list[ScoredText], limit: int) -> Iterator[list[ScoredText]]:
    """The usual shortlist, and a longer one in case copies or one file's sections filled it."""
    yield (first := make_shortlist(ranked, limit))
    if len(first) < len(ranked):
        yield make_shortlist(ranked, 2 * len(first))


def put_named_first(named: Sequence[Match], matches: Iterable[Match]) -> list[Match]:
    """What a query names outright leads the texts that only mention it."""
    matched = list(matches)
    lead = _NAMED * max((match.score for match in matched), default=1.0)
    refs = {match.ref for match in named}
    others = (match for match in matched if match.ref not in refs) if refs else matched
    return [*(match._replace(score=lead) for match in named), *others]


def choose_best_matches(
    matches: Iterable[Match], kinds: Collection[str], limit: int
) -> list[Match]:
    """The matches in their final order. The entries that replaced a match come just before it."""
    by_ref = {match.ref: match for match in _fold_copies(list(matches))}

    def replacements(match: Match) -> Iterator[Entry]:
        entry = match.entry
        chain = match.knowledge.catalog.replacements(entry) if entry else ()
        return (new for new in chain if new.kind in kinds)

    def contender(ref: str, match: Match) -> Contender:
        knowledge, entry = match.knowledge, match.entry
        is_active = entry is None or knowledge.catalog.is_active(entry)
        is_replaced = next(replacements(match), None) is not None
        file = f"{knowledge.view.root}/{match.name}"
        return Contender(ref, match.score, match.category, file, is_active, is_replaced)

    best: dict[str, Match] = {}
    for ref in order_contenders(starmap(contender, by_ref.items())):
        if len(best) >= limit:  # Following another chain of replacements may take long.
            break
        knowledge = by_ref[ref].knowledge
        for new in list(replacements(by_ref[ref]))[::-1][:limit]:
            if (new_ref := knowledge.ref(new)) not in best:
                unmatched = Match(knowledge, "entry", new.file, make_entry_unit(new, ""))
                best[new_ref] = by_ref.get(new_ref, unmatched)
        best.setdefault(ref, by_ref[ref])
    return list(best.values())[:limit]


def _fold_copies(matches: Sequence[Match]) -> list[Match]:
    """A backport, cherry-pick or merge gives way to its original, which takes the better score."""
    commits = {match.name: match for match in matches if match.category == "commit"}
    if len(commits) < 2:
        return list(matches)
    from kontext.domain.history.commit import Commit
    from kontext.domain.history.lineage import find_originals, match_merges_to_commits

    best: dict[str, Match] = {}
    for root in dict.fromkeys(match.knowledge.view.root for match in commits.values()):
        own = (match for match in commits.values() if match.knowledge.view.root == root)
        by_age = sorted(own, key=lambda m: (m.unit.landed, bool(m.unit.merged), m.name))
        landed = [Commit(m.name, m.unit.message, m.unit.authored, m.unit.landed) for m in by_age]
        tips = {m.name: m.unit.merged for m in by_age if m.unit.merged}
        original, alike = find_originals(landed), match_merges_to_commits(landed, tips)
        for copy in by_age:
            name = original[alike.get(copy.name, copy.name)]
            kept = best.get(name, commits[name])
            best[name] = kept._replace(score=max(kept.score, copy.score))
    for merge in [match for match in best.values() if match.unit.is_pull_request]:
        # Under two titles it is still one change, and the better match stands for it.
        if (last := best.get(merge.unit.merged)) and merge.name in best:
            del best[min(merge, last, key=lambda match: match.score).name]
    return [*(match for match in matches if match.category != "commit"), *best.values()]


def select_contending_entries(matches: Sequence[Match]) -> list[Match]:
    """The entries that are not far behind the best match of any kind, and their successors.

    Among entries alone the best is always first, however little it has to do with the query.
    """
    floor = FAR_BEHIND * max((match.score for match in matches), default=0.0)
    wanted = {
        match.knowledge.ref(each)
        for match in matches
        if match.entry and match.score >= floor
        for each in (match.entry, *match.knowledge.catalog.replacements(match.entry))
    }
    return [match for match in matches if match.ref in wanted]


def make_hit(match: Match, words: Sequence[str]) -> Hit:
    knowledge, entry, unit = match.knowledge, match.entry, match.unit
    status = knowledge.catalog.status(entry) if entry else None
    newer = pvector(knowledge.newer_refs(entry) if entry and status == "superseded" else ())
    root = knowledge.view.root
    return Hit(
        match.ref, root, unit.kind, unit.title, cut_snippet(unit.prose, words), status, newer
    )
