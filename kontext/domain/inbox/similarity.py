"""Whether a capture says what an entry or a pending candidate already says, or the opposite."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from pyrsistent import pvector

from kontext.domain.inbox.candidate import CHALLENGE, Draft
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import Focus, is_exclusion, make_overlap_test
from kontext.domain.routing.path_arguments import split_glob
from kontext.domain.search.vocabulary import FILLER, VAGUE, get_usual_synonym
from kontext.domain.search.words import Stemmer, make_searchable, split_words

_MOST_RELATED = 3
_MOST_COMPARED = 25  # This holds for the entries on a capture's paths, and for the candidates.
_LONGEST_REASON = 300
_LONGEST_ROOT = 6  # The stemmer knows only English, so cutting joins other languages' forms.
_REDACTED = re.compile(r"\[redacted[^\]]{0,80}\]", re.IGNORECASE)
_COSINE_NEARBY, _COSINE_ELSEWHERE = 0.42, 0.6


class Claim(NamedTuple):
    """What an entry or a pending candidate says."""

    source: Entry | InboxEntry
    title: str
    reason: str
    is_nearby: bool = True  # It is on the capture's paths, or one of the two has no paths.

    @property
    def text(self) -> str:
        return join_claim(self.title, self.reason)


def join_claim(title: str, reason: str) -> str:
    return f"{title}. {reason[:_LONGEST_REASON]}"


def list_claims(
    draft: Draft,
    catalog: Catalog,
    found: Iterable[Entry],
    pending: Sequence[InboxEntry],
    stem: Stemmer,
) -> list[Claim]:
    """What to compare a capture with: the entries that a search `found`, and all on its paths."""
    foci = _list_foci(draft)
    nearby = {entry.file: entry for entry in catalog.governing(foci)}
    pool = {entry.file: entry for entry in found} | dict(islice(nearby.items(), _MOST_COMPARED))
    claims = [
        Claim(entry, entry.title, entry.summary, entry.file in nearby or not (foci and entry.paths))
        for entry in filter(catalog.is_active, pool.values())
    ]
    is_on_its_paths = make_overlap_test(foci)
    others = (
        Claim(each, other.title, other.body)
        for each, other in ((each, each.candidate.draft) for each in reversed(pending))
        if not (foci and other.paths) or is_on_its_paths(tuple(other.paths))
        if other.kind != CHALLENGE and not _is_sent_twice(draft, other)
    )
    words = _find_roots(draft.title, stem)
    closest = sorted(others, key=lambda claim: -len(words & _find_roots(claim.title, stem)))
    return claims + closest[:_MOST_COMPARED]


def choose_similar(
    draft: Draft, claims: Sequence[Claim], stem: Stemmer, cosines: Sequence[float] = ()
) -> list[Entry | InboxEntry]:
    """The few that are about the same thing, the closest first. `cosines` are a model's."""
    texts = draft.title, join_claim(draft.title, draft.body), " ".join(draft.paths)
    title, text, place = (_find_roots(each, stem) for each in texts)

    def score_words(claim: Claim) -> float:
        """How much of each title the other text has, or 0 if that could be chance."""
        other_title, shared = _find_roots(claim.title, stem), text & _find_roots(claim.text, stem)
        share = sum(len(each & shared) / max(len(each), 1) for each in (title, other_title)) / 2
        if not claim.is_nearby:
            return share if share >= 0.5 and len(shared) > 1 else 0.0
        # All notes on `src/cart` speak of carts, so that word alone says nothing.
        is_one_subject = bool(title & other_title - place) and share >= 0.3
        return share if is_one_subject or (len(shared) > 1 and share >= 0.25) else 0.0

    scores = list(map(score_words, claims))
    for n, cosine in enumerate(cosines):
        if cosine >= (_COSINE_NEARBY if claims[n].is_nearby else _COSINE_ELSEWHERE):
            scores[n] += cosine
    best = sorted((n for n, score in enumerate(scores) if score), key=lambda n: -scores[n])
    return [claims[n].source for n in best[:_MOST_RELATED]]


def _list_foci(draft: Draft) -> list[Focus]:
    included = (path.strip("/") for path in draft.paths[:20] if not is_exclusion(path))
    return [Focus(path, is_glob=split_glob(path)[0] != path) for path in included]


def _is_sent_twice(one: Draft, other: Draft) -> bool:
    """Such a capture gets a note of its own, and is not called related to itself."""
    return (one.title, one.body, *one.paths) == (other.title, other.body, *other.paths)


def _find_roots(text: str, stem: Stemmer) -> set[str]:
    """The words that carry a topic, with one spelling for a word's forms and its synonyms."""
    words = set(split_words(make_searchable(_REDACTED.sub("", text)))) - FILLER - VAGUE
    return {each[:_LONGEST_ROOT] for each in stem(set(map(get_usual_synonym, words))).values()}


def as_related(entry: InboxEntry) -> ListedEntry:
    """A candidate in the place of an entry. It has no file yet."""
    id, draft, root = entry.candidate.id, entry.candidate.draft, entry.inbox.checkout.root
    return ListedEntry(
        ref=entry.ref,
        id=id,
        root=root,
        file="",
        kind=draft.kind,
        title=draft.title,
        status="pending",
        date=entry.candidate.created[:10],
        paths=pvector(draft.paths),
        marks=pvector(["pending"]),
        summary=draft.summary,
        raw_status="",
        supersedes=pvector(),
        superseded_by=pvector(),
    )
