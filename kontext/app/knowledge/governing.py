"""Who has a say over some paths: their owners, those owners' superprojects, pins and lenders."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.app.call import Call
from kontext.app.knowledge.view import View
from kontext.domain import limits
from kontext.domain.brief.focus import Subject, foci_of, sort_out
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import Focus
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout


@dataclass
class Say:
    """One view, and the foci that it is asked about."""

    view: View
    own: list[Focus] = field(default_factory=list)
    inner: list[tuple[View, Focus]] = field(default_factory=list)  # as a submodule spells them

    def foci(self, *, with_contents: bool = False) -> list[Focus]:
        held = [*((self.view, focus) for focus in self.own), *self.inner]
        return [
            (holder.with_contents(focus) if with_contents or focus.is_glob else focus).seen_from(
                paths.beneath(self.view.root, holder.root)
            )
            for holder, focus in held
        ]

    def governing(self, *, inactive_too: bool = False) -> list[Entry]:
        if not self.own and not self.inner:
            return []
        catalog = self.view.catalog
        foci = self.foci(with_contents=catalog.has_floating_patterns)
        return catalog.governing(foci, inactive_too=inactive_too)


def subject_of(call: Call, located: Sequence[Location]) -> Subject:
    def is_governed(found: Location) -> bool:
        return found.checkout is not None and View.of(call, found.checkout).catalog.names(
            found.path
        )

    return sort_out(located, is_governed)


def who_has_a_say(
    call: Call, located: Sequence[Location], base: Checkout | None = None, at: str | None = None
) -> Result[list[Say], Refusal]:
    """Innermost first. Every location must have an owner."""
    says: dict[tuple[str, str | None], Say] = {}

    def say_of(view: View) -> Say:
        return says.setdefault((view.root, view.commit), Say(view))

    for found in located:
        chain = _views(call, found, base, at)
        if not is_successful(chain):
            return Failure(chain.failure())
        holder, *outer = (say_of(view) for view in chain.unwrap())
        spelt = found._replace(path=paths.beneath(holder.view.root, found.place))
        for focus in foci_of(spelt):
            holder.own.append(_as_stored(holder.view, focus))
            for say in outer:
                say.inner.append((holder.view, holder.own[-1]))

    ordered = sorted(
        says.values(), key=lambda say: (not say.own, say.view.way == "", -len(say.view.root))
    )
    return Success([each for say in ordered for each in (say, *lent(call, say))])


def _views(
    call: Call, found: Location, base: Checkout | None, at: str | None
) -> Result[list[View], Refusal]:
    assert found.checkout is not None
    superprojects = [View.of(call, mount.parent) for mount in call.atlas.lineage(found.checkout)]
    if at is None and found.dormant is None:
        return Success([View.of(call, found.checkout), *superprojects])
    from kontext.app.knowledge.revisions import at_revision, reach

    def outward(inward: list[View]) -> list[View]:
        above = [view for view in superprojects if len(view.root) < len(inward[0].root)]
        # A revision says nothing of what lies above it, so that answers as last committed.
        as_stored = (at_revision(view, "HEAD").value_or(None) if at else view for view in above)
        return [*reversed(inward), *filter(None, as_stored)]

    return reach(call, found, base, at).map(lambda steps: outward([step.view for step in steps]))


def _as_stored(view: View, focus: Focus) -> Focus:
    """In a revision, the disk cannot tell whether a path is a folder."""
    if view.commit is None or focus.is_glob:
        return focus
    return Focus(
        focus.path, not view.tree.is_file(focus.path) and bool(view.tree.names(focus.path))
    )


def lent(call: Call, say: Say) -> list[Say]:
    """The say of the branch that has the store, for a checkout that has none."""
    checkout = say.view.checkout
    if checkout is None or checkout.has_store:
        return []
    from kontext.app.knowledge.revisions import borrowed

    lender = call.attempt(lambda: borrowed(call, checkout), None)
    return [Say(lender, say.own, say.inner)] if lender else []


def with_submodules(call: Call, checkout: Checkout) -> list[View]:
    """A checkout, then its submodules that have knowledge; one that is dormant, at its pin."""
    live = [checkout, *call.submodules(checkout)]
    views = [View.of(call, each) for each in live]
    for outer, view in zip(live, list(views), strict=True):
        depth = (
            limits.SUBMODULE_DEPTH
            - len(call.atlas.lineage(outer))
            + len(call.atlas.lineage(checkout))
        )
        mounts = call.atlas.mounts(outer).values() if depth > 0 else ()
        if dormant := [mount.path for mount in mounts if not call.atlas.mounted(mount)]:
            from kontext.app.knowledge.revisions import pins_beneath

            views += call.attempt(partial(pins_beneath, view, dormant, depth), ())
    lent(call, Say(views[0]))  # for its note
    knowing = (v for v in views[1:] if (v.checkout and v.checkout.has_store) or v.catalog.entries)
    return [views[0], *knowing]
