"""The knowledge of a checkout and of everything beneath it."""

from functools import partial

from kontext.adapters.files import WorkingTree
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import fallback_view, knowledge_of
from kontext.app.notes import Notes
from kontext.app.refusals import bare_at_start
from kontext.app.sharing.inheritance import inheritance_of
from kontext.domain import limits
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Noted
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing.clones import checkouts_at, one_of_each_clone, without_repeats


def with_submodules(call: Call, checkout: Checkout) -> Noted[list[CheckoutKnowledge]]:
    """A checkout, then its submodules that have knowledge, at their pins if uninitialized."""
    live, notes = [checkout, *call.submodule_checkouts(checkout)], Notes()
    relations, views = call.relations(), list(map(call.view, live))
    for outer in live:
        depth = len(relations.lineage(outer)) - len(relations.lineage(checkout))
        declared = relations.declared_submodules(outer).values()
        if absent := [each.path for each in declared if not relations.checkout_of(each)]:
            from kontext.app.knowledge import revisions

            left = limits.SUBMODULE_DEPTH - depth
            pins = partial(revisions.pins_beneath, call, call.view(outer), absent, left)
            views += notes.attempt(pins, ())
    notes.add(*fallback_view(call, views[0]).notes)
    own, *inner = (knowledge_of(call, view) for view in views)
    knowing = (
        k for k in inner if k.catalog.entries or (k.view.checkout and k.view.checkout.has_store)
    )
    # Overrides show, a source is read at its pin, and a person's sources are among them.
    inheritance = inheritance_of(call, own)
    by_root = {each.view.root: each for each in (inheritance.heir, *knowing, *inheritance.sources)}
    return notes.on(list(by_root.values()))


# MERGED: The clones directly beneath a start directory that is in no checkout.


def checkouts_beneath(call: Call) -> list[Checkout]:
    """Find the clones directly beneath a start directory that is in no checkout.

    Links, and hidden folders such as `.nvm`, do not count.
    """
    start = call.probe.start
    if call.base or bare_at_start(call):
        return []
    names = sorted(name for name in WorkingTree(start).names("") if not name.startswith("."))
    return call.decide(lambda relations: checkouts_at(relations, start, names))


def knowledge_of_clones(call: Call, checkouts: list[Checkout]) -> list[CheckoutKnowledge]:
    """Each clone once, then their submodules that have knowledge of their own to add."""
    linked = {each.root for each in checkouts if call.probe.dirs[each.root].is_linked}
    clones = one_of_each_clone(checkouts, linked)
    inner = call.decide(
        lambda r: [each for clone in clones for each in r.submodule_checkouts(clone)]
    )
    heads = {call.repository(each).head().commit: each for each in reversed(inner)}
    distinct = sorted(heads.values(), key=lambda each: each.root)
    own = [knowledge_of(call, clone) for clone in clones]
    return [*own, *without_repeats(own, [knowledge_of(call, each) for each in distinct])]
