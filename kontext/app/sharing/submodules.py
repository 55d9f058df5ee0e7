"""The knowledge of everything beneath a checkout, or beneath a folder of clones."""

from collections.abc import Sequence
from functools import partial

from kontext.app.call import Call
from kontext.app.knowledge.snapshot import find_fallback_view, read_knowledge
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain import limits
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing.clones import (
    choose_one_per_clone,
    drop_repeated_entries,
)


def read_with_submodules(call: Call, checkout: Checkout) -> list[CheckoutKnowledge]:
    """A checkout, then its submodules that have knowledge, at their pins if uninitialized."""
    live = [checkout, *call.submodule_checkouts(checkout)]
    relations, views = call.relations(), list(map(call.view, live))
    for outer in live:
        depth = len(relations.lineage(outer)) - len(relations.lineage(checkout))
        declared = relations.declared_submodules(outer).values()
        if absent := [each.path for each in declared if not relations.checkout_of(each)]:
            from kontext.app.knowledge import revisions

            left = limits.SUBMODULE_DEPTH - depth
            pins = partial(revisions.open_pins_beneath, call, call.view(outer), absent, left)
            views += call.notes.attempt(pins, ())
    find_fallback_view(call, views[0])  # for its note
    own, *inner = (read_knowledge(call, view) for view in views)
    knowing = (
        k for k in inner if k.catalog.entries or (k.view.checkout and k.view.checkout.has_store)
    )
    # Overrides show, a source is read at its pin, and a person's sources are among them.
    inheritance = read_inheritance(call, own)
    by_root = {each.view.root: each for each in (inheritance.heir, *knowing, *inheritance.sources)}
    return list(by_root.values())


def read_clones(call: Call, checkouts: Sequence[Checkout]) -> list[CheckoutKnowledge]:
    """Each clone once, then their submodules that have knowledge of their own to add."""
    linked = {each.root for each in checkouts if call.probe.dirs[each.root].is_linked}
    clones = choose_one_per_clone(checkouts, linked)
    inner = call.decide(
        lambda r: [each for clone in clones for each in r.submodule_checkouts(clone)]
    )
    heads = {call.repository(each).head().commit: each for each in reversed(inner)}
    distinct = sorted(heads.values(), key=lambda each: each.root)
    own = [read_knowledge(call, clone) for clone in clones]
    return [*own, *drop_repeated_entries(own, [read_knowledge(call, each) for each in distinct])]
