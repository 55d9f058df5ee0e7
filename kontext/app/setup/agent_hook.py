"""What a host's hook adds to the agent's context: the brief, and what governs a file."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from pyrsistent import pvector

from kontext.adapters.files import WorkingTree, stamp
from kontext.adapters.git import directories
from kontext.adapters.sqlite import told
from kontext.adapters.sqlite.cache import Cache
from kontext.app.call import Call
from kontext.app.knowledge.governing import Say, who_has_a_say
from kontext.app.knowledge.listing import is_settled, listed
from kontext.app.knowledge.view import View
from kontext.app.session import Session
from kontext.domain.hosts import telling
from kontext.domain.hosts.events import Event
from kontext.domain.hosts.telling import Item, Telling
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.listing import with_summary
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout

_MOST_NEIGHBOURS = 500


def context_for(session: Session, event: Event) -> str:
    """Empty if there is nothing to say."""
    with Call(session, Effect.READ) as call:
        if event.has_forgotten and event.listener:
            _forget(call, event.listener)
        return _start_brief(call) if event.is_start else _governing(call, event)


def _start_brief(call: Call) -> str:
    from kontext.app.reading.brief import SettledBriefRequest

    home = call.atlas.home
    if home is None:
        return ""
    budget = min(View.of(call, home).store.settings.budget_tokens, telling.MOST_TOKENS)
    text = SettledBriefRequest(budget_tokens=budget).run(call).map(str).value_or("")
    return telling.within_limit(text)


def _governing(call: Call, event: Event) -> str:
    # The outermost clone keeps the record, since an agent moves in and out of submodules.
    by_keeper: dict[Checkout, list[Location]] = {}
    spellings = []
    for found in call.locate(event.files, None, exact=True):
        if found.checkout:
            by_keeper.setdefault(call.atlas.outermost(found.checkout), []).append(found)
            spellings.append(paths.join(call.atlas.way(found.checkout.root), found.path))
    home = call.atlas.home
    answer = Telling((telling.heading(spellings, home.root if home else None),))
    for keeper, owned in by_keeper.items():
        answer = _tell(call, answer, keeper, owned, event.listener)
    return str(answer)


def _tell(
    call: Call, so_far: Telling, keeper: Checkout, owned: list[Location], listener: str | None
) -> Telling:
    cache = call.repository(keeper).cache
    known = told.recall(cache, listener) if listener else {}
    items: dict[str, Item] = {}
    for say in who_has_a_say(call, owned).value_or([]):
        for item in _new_items(say, keeper, known):
            items.setdefault(item.key, item)
    tell = partial(telling.tell, so_far, list(items.values()))
    if listener is None or not items:
        return tell({})[0]
    home = call.atlas.home and call.atlas.outermost(call.atlas.home)
    if home and home.common_dir != keeper.common_dir:
        told.point_to(call.repository(home).cache, listener, keeper.common_dir)
    return told.claim(cache, listener, tell)


def _new_items(say: Say, keeper: Checkout, known: dict[str, str]) -> list[Item]:
    view = say.view
    way = paths.way(keeper.root, view.root)

    def unworded(entry: Entry) -> Item:
        return Item(paths.join(way, entry.file), view.catalog.records[entry.file].blobs[0], "")

    settled = ((entry, unworded(entry)) for entry in say.governing() if is_settled(view, entry))
    new = [(entry, item) for entry, item in settled if known.get(item.key) != item.version]
    origin = pvector([view.origin] if view.origin else [])
    return [
        item._replace(line=f"- {with_summary(replace(shown, marks=origin + shown.marks))}")
        for (_, item), shown in zip(new, listed(view, [entry for entry, _ in new]), strict=True)
    ]


def _forget(call: Call, listener: str) -> None:
    if home := call.atlas.home:
        clones = [call.atlas.outermost(home).common_dir]
    else:  # a folder of clones
        start = call.survey.start
        names = sorted(WorkingTree(start).names(""))[:_MOST_NEIGHBOURS]
        found = (directories.checkout_at(paths.join(start, name)) for name in names)
        clones = [dirs.common_dir for dirs in found if dirs]
    for common_dir in clones:  # which grows; each signpost is given once, so this ends
        cache = Cache(common_dir, common_dir)
        if stamp(cache.path):
            clones += told.forget(cache, listener)
        cache.discard()
