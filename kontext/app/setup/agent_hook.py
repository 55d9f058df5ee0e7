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
        return _start_brief(call, event.listener) if event.is_start else _governing(call, event)


def _start_brief(call: Call, listener: str | None) -> str:
    from kontext.app.reading.brief import SettledBriefRequest

    home = call.atlas.home
    if home is None:
        return ""
    budget = min(View.of(call, home).store.settings.budget_tokens, telling.MOST_TOKENS)
    brief = SettledBriefRequest(budget_tokens=budget).run(call).value_or(None)
    if brief is None:
        return ""
    text, keeper = telling.within_limit(brief.text), call.atlas.outermost(home)
    said = (entry for entry in brief._told if with_summary(entry) in text)
    owners = filter(None, map(call.atlas.owner, {entry.root for entry in brief._told}))
    views = {owner.root: View.of(call, owner) for owner in owners}
    items = [_item(views[entry.root], keeper, entry.file) for entry in said if entry.root in views]
    versions = {item.key: item.version for item in items if item}
    if listener and versions:
        told.claim(call.repository(keeper).cache, listener, lambda _: (None, versions))
    return text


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


def _item(view: View, keeper: Checkout, file: str) -> Item | None:
    """How the record of what was told knows an entry."""
    record = view.catalog.records.get(file)
    key = paths.join(paths.way(keeper.root, view.root), file)
    return Item(key, record.blobs[0], "") if record and record.blobs else None


def _new_items(say: Say, keeper: Checkout, known: dict[str, str]) -> list[Item]:
    view = say.view
    settled = ((e, _item(view, keeper, e.file)) for e in say.governing() if is_settled(view, e))
    new = [(entry, item) for entry, item in settled if item and known.get(item.key) != item.version]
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
