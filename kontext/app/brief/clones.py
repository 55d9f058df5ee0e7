"""What each clone of a folder knows, for a brief that is about no path."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from kontext.adapters import clock
from kontext.app.call import Call
from kontext.app.clones import find_clones, get_folder
from kontext.app.knowledge.freshness import read_freshness
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.brief.clones import CloneSummary, count_titles_per_clone
from kontext.domain.brief.focus import select_other_entries
from kontext.domain.knowledge.listing import list_entry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import KINDS, Entry
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout

_MOST_ON_TOPIC = 12


def count_clone_entries(call: Call) -> Iterator[CloneSummary]:
    """A hook stops reading when its time is up, and only names the rest."""
    clones, seconds = (
        call.notes.attempt(lambda: find_clones(call), {}),
        call.session.indexing_seconds,
    )
    for way, checkout in clones.items():
        # A link that leads out of home is not followed as `dir`, so its target is named.
        is_link = paths.join(get_folder(call), way) != checkout.root
        dir = call.repo(checkout).dir if call.home and is_link else way
        is_late = seconds is not None and clock.read_ticks() - call.began > seconds
        if is_late and call.view(checkout) not in call.knowledge:
            yield CloneSummary(dir, checkout)
            continue
        with call.notes.apart():  # `status` has each clone's problems
            inheritance = read_inheritance(call, read_knowledge(call, checkout))
        inherited = sum(len(source.catalog.active) for source in inheritance.sources)
        yield CloneSummary(dir, checkout, len(inheritance.heir.catalog.active), inherited)


def summarize_clones(
    call: Call, topics: Sequence[str], budget_tokens: int, *, only_settled: bool
) -> list[CloneSummary]:
    """Each clone with the entries to list: those on the topics, or else its first few."""
    clones = list(count_clone_entries(call))
    stocked: dict[str, Checkout] = {}
    for clone in sorted(clones, key=lambda each: call.probe.dirs[each.checkout.root].is_linked):
        if clone.active:  # a clone's other worktrees would repeat its entries
            stocked.setdefault(clone.checkout.common_dir, clone.checkout)
    every = {each.root: read_knowledge(call, each) for each in stocked.values()}
    on_topic = _search_topics(call, list(every.values()), topics) if topics else None
    most = count_titles_per_clone(budget_tokens, len(every))

    def add_titles(clone: CloneSummary) -> CloneSummary:
        if (knowledge := every.get(clone.checkout.root)) is None:
            return clone
        freshness, catalog = read_freshness(call, knowledge, ()), knowledge.catalog
        hidden = {e.file for e in catalog.active if only_settled and not freshness.is_settled(e)}
        if on_topic is None:
            chosen = select_other_entries(catalog, hidden, most)
        else:
            chosen = [e for root, e in on_topic if root == clone.checkout.root]
        return clone._replace(shown=list(map(partial(list_entry, freshness), chosen)))

    return list(map(add_titles, clones))


def _search_topics(
    call: Call, every: Sequence[CheckoutKnowledge], topics: Sequence[str]
) -> Collection[tuple[str, Entry]]:
    from kontext.app.search.matches import search

    matches = search(call, every, " ".join(topics), KINDS, _MOST_ON_TOPIC) if every else ()
    return [
        (match.knowledge.view.root, match.entry)
        for match in matches
        if match.entry and match.knowledge.catalog.is_active(match.entry)
    ]
