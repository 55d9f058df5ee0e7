"""Running a query over some checkouts, in one index so that all hits are ranked together."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from kontext.adapters.sqlite.cache import Connection
from kontext.adapters.sqlite.search_index import Feed, SearchIndex, Synced, stems
from kontext.app.knowledge import feeds
from kontext.app.knowledge.view import View
from kontext.domain import reasons
from kontext.domain.knowledge.entry import KINDS, Entry
from kontext.domain.routing.paths import join
from kontext.domain.routing.references import reference
from kontext.domain.search import query
from kontext.domain.search.ranking import Contender, Scored, final_order, score
from kontext.domain.search.units import Unit, entry_unit

EVERY_KIND = (*KINDS, "doc", "commit", "inbox")


class Found(NamedTuple):
    ref: str
    view: View
    name: str  # the file, the commit or the note
    unit: Unit
    entry: Entry | None = None


def find(views: Sequence[View], text: str, kinds: Collection[str], limit: int) -> list[Found]:
    """The best hits. The index is the one in the first view's cache."""
    words = query.query_words(text)
    if not words or not limit:
        return []
    call = views[0].call
    clauses = query.clauses(words, stems(query.spellings(words)))
    fed = [(view, feed) for view in views for feed in _feeds(view, kinds)]

    def search(db: Connection) -> list[tuple[View, Synced, Scored, str, Unit]]:
        index = SearchIndex(db, call.session.progress)
        synced = ((view, call.attempt(lambda: index.sync(feed), None)) for view, feed in fed)  # noqa: B023
        sections = {each.id: (view, each) for view, each in synced if each}
        for view, each in sections.values():
            for skipped in each.skipped[:3]:
                call.note(reasons.NOT_SEARCHED(what=join(view.way, skipped)))
        postings = {p: index.postings(p, sections, kinds) for c in clauses for p in c.probes}
        ranked = score(clauses, postings, {key: each.size for key, (_, each) in sections.items()})
        best = _with_ties(ranked, 2 * limit + 10)
        units = index.units(each.unit for each in best)
        return [(*sections[s.section], s, *units[s.unit]) for s in best if s.unit in units]

    found: dict[str, Found] = {}
    contenders = []
    for view, section, scored, name, unit in views[0].repository.cache.use(search):
        category = section.feed.category
        record = view.catalog.records.get(name) if category == "entry" else None
        entry = record.entry if record else None
        ref = view.ref(entry) if entry else _ref(view, name, unit)
        found[ref] = Found(ref, view, name, unit, entry)
        successors = (
            [e for e in view.catalog.replacements(entry) if e.kind in kinds] if entry else []
        )
        for new in successors:
            found.setdefault(
                view.ref(new), Found(view.ref(new), view, new.file, entry_unit(new, ""), new)
            )
        is_active = entry is None or view.catalog.is_active(entry)
        newer = [view.ref(new) for new in successors]
        contenders.append(
            Contender(ref, scored.score, category, f"{view.root}/{name}", is_active, newer)
        )
    return [found[ref] for ref in final_order(contenders)[:limit]]


def _with_ties(ranked: list[Scored], count: int) -> list[Scored]:
    """Ties at the cut are kept, within reason, or the order of indexing would choose among them."""
    if len(ranked) <= count:
        return ranked
    return [each for each in ranked[: count + 1000] if each.score >= ranked[count - 1].score]


def _feeds(view: View, kinds: Collection[str]) -> list[Feed]:
    wanted = [
        (feeds.entry_feed, any(kind in kinds for kind in KINDS)),
        (feeds.document_feed, "doc" in kinds and view.commit is None),
        (feeds.commit_feed, "commit" in kinds and view.commit is None),
        (feeds.inbox_feed, "inbox" in kinds and view.inbox is not None),
    ]
    return [feed(view) for feed, is_wanted in wanted if is_wanted]


def _ref(view: View, name: str, unit: Unit) -> str:
    if unit.kind == "doc":
        return view.file_ref(f"{name}#{unit.anchor}" if unit.anchor else name)
    if unit.kind == "commit":
        return reference("git", view.way, name[:12])
    held = view.inbox.open_notes.get(name) if view.inbox else None
    return held.ref if held else reference("inbox", view.way, name)
