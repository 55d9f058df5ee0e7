"""The entries on a prompt's subject, from every checkout that answers where the agent is."""

import math
import sys
from collections.abc import Iterable, Iterator
from functools import partial

from kontext.adapters import clock
from kontext.app.brief.sources import gather_sources
from kontext.app.call import Call
from kontext.app.clones import find_clones
from kontext.app.hooks.memory import SessionMemory
from kontext.app.knowledge.freshness import read_freshness
from kontext.app.links.subjects import score_prompt
from kontext.app.notes import attempt_quietly
from kontext.domain.brief.focus import Source
from kontext.domain.hosts import hook_context
from kontext.domain.hosts.hook_context import Bearing, Concern, HookLine
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import Entry
from kontext.domain.routing.confinement import is_chosen_folder
from kontext.domain.routing.router import locate_root
from kontext.domain.routing.topology import Checkout
from kontext.domain.search.subjects import Query, choose_closest

_MOST_CHECKOUTS = 20
_MOST_NEW_VECTORS = 30  # that a prompt waits for, of one source


def list_subject_lines(
    call: Call, memory: SessionMemory, prompt: Query
) -> dict[Checkout, list[HookLine]]:
    """By the clone that remembers them.

    Those that were told are dropped last, or ever weaker entries would take their place.
    """
    scored: dict[object, tuple[float, tuple[Checkout, CheckoutKnowledge, Entry]]] = {}
    for outermost, source in _list_sources(call, list_answering_checkouts(call)):
        knowledge, catalog = source.knowledge, source.knowledge.catalog
        if not catalog.entries:
            continue
        find_by_meaning = partial(_measure_closeness, call, outermost, knowledge, prompt.text)
        if not (scores := score_prompt(call, source, prompt, find_by_meaning)):
            continue
        freshness = read_freshness(call, knowledge, ())
        for entry in (entry for entry in catalog.active if entry.file in scores):
            if freshness.is_settled(entry):
                # Several clones or branches may each bring the same entry.
                same = entry.file, catalog.records[entry.file].blobs[:1]
                scored.setdefault(same, (scores[entry.file], (outermost, knowledge, entry)))
    lines: dict[Checkout, list[HookLine]] = {}
    for outermost, knowledge, entry in choose_closest(scored.values()):
        concerns, root = [Concern(entry, Bearing.SUBJECT)], outermost.root
        if hook_context.select_untold(knowledge, root, concerns, memory.recall(outermost)):
            freshness = read_freshness(call, knowledge, [entry])
            lines.setdefault(outermost, []).extend(
                hook_context.format_lines(freshness, root, concerns)
            )
    return lines


def _measure_closeness(
    call: Call, outermost: Checkout, knowledge: CheckoutKnowledge, text: str
) -> dict[str, float]:
    """Empty unless a server answers and the clone searches by meaning."""
    if not call.session.is_lasting:
        return {}
    from kontext.app.search.matches import find_nearest_entries
    from kontext.app.search.meaning import choose_vectors

    def measure() -> dict[str, float]:
        vectors = choose_vectors(call, outermost, text, _MOST_NEW_VECTORS)
        return find_nearest_entries(call, knowledge, text, vectors) if vectors else {}

    return attempt_quietly(measure, {})


def prepare_vectors(call: Call, checkouts: Iterable[Checkout]) -> None:
    """Load the model and embed every entry, where the clone searches by meaning."""
    from kontext.app.search.matches import embed_entries
    from kontext.app.search.meaning import find_vectors

    def embed(outermost: Checkout, knowledge: CheckoutKnowledge) -> None:
        if vectors := find_vectors(call, outermost, sys.maxsize):
            embed_entries(call, knowledge, vectors)

    for outermost, source in _list_sources(call, checkouts):
        if source.knowledge.catalog.entries:
            attempt_quietly(partial(embed, outermost, source.knowledge), None)


def list_answering_checkouts(call: Call) -> list[Checkout]:
    """Home, its submodules that have a store, and a folder's clones."""
    checkouts = [call.home] if call.home else []
    if call.home:
        checkouts += [each for each in call.submodule_checkouts(call.home) if each.has_store]
    if is_chosen_folder(call.probe, call.probe.start):
        checkouts += attempt_quietly(lambda: find_clones(call), {}).values()
    return [each for each in checkouts if not each._defect][:_MOST_CHECKOUTS]


def _list_sources(call: Call, checkouts: Iterable[Checkout]) -> Iterator[tuple[Checkout, Source]]:
    """Home's come first. The others follow while there is time."""
    seen, seconds = set(), call.session.indexing_seconds or math.inf
    for checkout in checkouts:
        if checkout != call.home and clock.read_ticks() - call.began > seconds:
            return
        for source in gather_sources(call, [locate_root(checkout)]).value_or([]):
            if (key := (source.view, source.knowledge.catalog.left_out)) not in seen:
                seen.add(key)
                yield call.relations().outermost(checkout), source
