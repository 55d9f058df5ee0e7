"""Weighing the signals for a file or folder against each other, and choosing what to say."""

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.links.scores import LinkReason, Score, Scores, SignalScores
from kontext.domain.links.signals.citations import CITED
from kontext.domain.links.signals.registry import SIGNALS
from kontext.domain.records.entry import Entry

_INFERRED_IN_A_BRIEF = 3
_INFERRED_IN_A_HOOK = 2
_CITED_IN_A_HOOK = 12  # A file that cites more entries is an index of them.
_INFERRING = {signal.kind: signal for signal in SIGNALS if signal.kind != CITED}

# Each inferring signal gives a strength below 1, and a link's score is their sum.
_WORTH_SAYING = 0.55
_STRONG = 0.7
_STRONG_IF_AHEAD, _LEAD = 0.6, 1.15
_FIRM, _FIRM_ALONE = 0.85, 0.71
_SHARE_IN_A_HOOK = 0.6
_SHARE_OF_THE_BEST = 0.3  # Beside a clear answer, a faint one is padding.
_WORTH_NAMING = 0.14  # A fainter signal counts, but is not given as a reason.


class Link(NamedTuple):
    """An entry that concerns the file. `strong` says that the edit hook may tell it.

    An agent can find its own checkout's entries itself, so their links must also be `firm`.
    """

    entry: str
    because: tuple[LinkReason, ...]
    cited: bool
    strong: bool
    score: float
    firm: bool = True


def rank_links(found: SignalScores, catalog: Catalog) -> list[Link]:
    """The active entries that are worth saying, with the cited ones first."""
    records, active = catalog.records, {}
    for file in {file for scores in found.values() for file in scores}:
        if file in records and (entry := records[file].entry) and catalog.is_active(entry):
            active[file] = entry
    unscoped = {file for file, entry in active.items() if not entry.paths}
    inferred = {
        kind: _scale_to_strengths(
            found.get(kind, {}), signal.half_a_case, active if signal.is_direct else unscoped
        )
        for kind, signal in _INFERRING.items()
    }
    citations = found.get(CITED, {})
    direct = {file: score for file, score in citations.items() if file in active}
    cited = _pass_to_successors(citations, catalog) | direct
    files = {file for scores in (cited, *inferred.values()) for file in scores}
    links = [_make_link(file, cited.get(file), inferred) for file in files]
    best, second, *_ = sorted([0, 0, *(link.score for link in links)], reverse=True)
    links = [_weigh_against_rivals(link, best, second) for link in links]

    def order(link: Link) -> tuple[bool, float, float, str]:
        times = direct[link.entry].amount if link.entry in direct else 0
        return not link.cited, -times, -link.score, link.entry

    return sorted((link for link in links if _is_worth_saying(link, best)), key=order)


def rank_paths(by_path: Mapping[str, SignalScores], catalog: Catalog) -> list[Link]:
    """The links of several paths, each entry once, at its best. A reason then names its path."""
    by_focus = {path: rank_links(found, catalog) for path, found in by_path.items()}
    if len(by_focus) == 1:
        return list(*by_focus.values())
    best: dict[str, Link] = {}
    placed = [(n, path, link) for path, links in by_focus.items() for n, link in enumerate(links)]
    placed.sort(key=lambda it: (not it[2].cited, it[0] if it[2].cited else 0, -it[2].score))
    for _, path, link in placed:
        first, *rest = link.because
        because = (replace(first, detail=f"for `{path}`: {first.detail}"), *rest)
        best.setdefault(link.entry, link._replace(because=because))
    return list(best.values())


def join_links(first: Sequence[Link], then: Sequence[Link]) -> list[Link]:
    named = {link.entry for link in first}
    return [*first, *(link for link in then if link.entry not in named)]


def choose_links_for_brief(
    links: Sequence[Link], shown: Container[str], to_follow: Container[str] = ()
) -> list[Link]:
    """The links that a brief gives. An entry that comes later in it anyway must be cited."""
    new = [link for link in links if link.entry not in shown]
    inferred = [link for link in new if not link.cited and link.entry not in to_follow]
    return [*(link for link in new if link.cited), *inferred[:_INFERRED_IN_A_BRIEF]]


def choose_links_for_hook(links: Sequence[Link]) -> list[Link]:
    cited = [link for link in links if link.cited]
    inferred = [link for link in links if link.strong and not link.cited]
    return [*cited[:_CITED_IN_A_HOOK], *inferred[:_INFERRED_IN_A_HOOK]]


def list_linked_entries(links: Iterable[Link], catalog: Catalog) -> list[Entry]:
    return [entry for link in links if (entry := catalog.records[link.entry].entry)]


def _scale_to_strengths(scores: Scores, half_a_case: float, eligible: Container[str]) -> Scores:
    """Entries compete within a signal, so a file that is near everything is close to little."""
    rivals = {entry: score for entry, score in scores.items() if entry in eligible}
    scale = half_a_case + max((score.amount for score in rivals.values()), default=0)
    return {entry: score._replace(amount=score.amount / scale) for entry, score in rivals.items()}


def _make_link(entry: str, citation: Score | None, strengths: SignalScores) -> Link:
    found = {kind: scores[entry] for kind, scores in strengths.items() if entry in scores}
    score = sum(each.amount for each in found.values())
    because = [
        LinkReason(k, each.detail)
        for k, each in found.items()
        if each.detail and each.amount >= _WORTH_NAMING
    ]
    has_mere_weight = any(
        not each.detail and each.amount >= _WORTH_NAMING for each in found.values()
    )
    if has_mere_weight and not because:
        # A signal that adds weight but is no reason leaves that to a fainter, direct one.
        because = [
            LinkReason(k, each.detail) for k, each in found.items() if _INFERRING[k].is_direct
        ]
    if citation:
        return Link(entry, (LinkReason(CITED, citation.detail), *because), True, True, score)
    # Most signals are worth a line in a brief by themselves, but not an interruption.
    is_named = any(_INFERRING[reason.kind].interrupts_alone for reason in because)
    is_direct = any(_INFERRING[reason.kind].is_direct for reason in because)
    is_supported = len(because) > 1 or is_named or (is_direct and has_mere_weight)
    is_named_itself = any(_INFERRING[k].interrupts_alone and it.is_firm for k, it in found.items())
    is_firm = (is_named and is_named_itself) or _is_firm(found, is_supported)
    return Link(entry, tuple(because), False, is_supported and score >= _STRONG, score, is_firm)


def _is_firm(strengths: Scores, is_supported: bool) -> bool:
    """Faint signals add up for an entry that is near everything, so one must be about this file."""
    firm = [each.amount for each in strengths.values() if each.is_firm]
    if not firm or max(firm) >= _FIRM_ALONE:
        return bool(firm)
    total = sum(each.amount for each in strengths.values())
    return (is_supported or len(firm) > 1) and total >= _FIRM


def _weigh_against_rivals(link: Link, best: float, second: float) -> Link:
    """The hook tells a link that is far ahead of the others, and none that is far behind."""
    if link.cited:
        return link
    may_lead = any(_INFERRING[reason.kind].interrupts_if_ahead for reason in link.because)
    is_far_ahead = may_lead and link.score >= max(_STRONG_IF_AHEAD, second * _LEAD)
    is_near_the_best = link.score >= best * _SHARE_IN_A_HOOK
    return link._replace(strong=is_far_ahead or (link.strong and is_near_the_best))


def _is_worth_saying(link: Link, best: float) -> bool:
    if link.cited or not link.because:
        return link.cited
    floor = max(_WORTH_SAYING, best * _SHARE_OF_THE_BEST)
    if len(link.because) == 1:
        least, share = _INFERRING[link.because[0].kind].floor_alone
        floor = max(floor, least, best * share)
    return link.score >= floor


def _pass_to_successors(cited: Scores, catalog: Catalog) -> dict[str, Score]:
    """A citation of a superseded entry passes to the entries that stand in its place."""
    passed: dict[str, Score] = {}
    for file, score in cited.items():
        if file in catalog.records and (old := catalog.records[file].entry):
            for new in filter(catalog.is_active, catalog.replacements(old)):
                passed.setdefault(new.file, pass_citation(score, catalog.label(old)))
    return passed


def pass_citation(citation: Score, superseded: str) -> Score:
    """The citation as it counts for the entry that took the place of the one that was cited."""
    return citation._replace(detail=f"supersedes {superseded}, which is {citation.detail}")
