"""From a reference to the view, and the entry, that it names."""

from __future__ import annotations

from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.app.call import Call
from kontext.app.knowledge.view import View
from kontext.domain import reasons
from kontext.domain.knowledge.entry import Entry
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.router import Location, root_of
from kontext.domain.routing.topology import Checkout


def view_at(
    call: Call, place: Location | None, at: str | None = None, base: Checkout | None = None
) -> Result[tuple[Checkout, View], Refusal]:
    """The checkout that a place (or home) is in, and the innermost view that holds the place."""
    target = call.target_at(place)
    if not is_successful(target):
        return Failure(target.failure())
    checkout = target.unwrap()
    found = place or root_of(checkout)
    if at is None and (found.dormant is None or call.effect is not Effect.READ):
        return Success((checkout, View.of(call, checkout)))
    from kontext.app.knowledge.revisions import reach

    return reach(call, found, base, at).map(lambda steps: (checkout, _labelled(steps[-1].view)))


def _labelled(view: View) -> View:
    if view.origin:
        view.call.note(
            Note("revision", f"Read from git objects: {paths.name_of(view.root)} {view.origin}.")
        )
    return view


def find_entry(
    call: Call, text: str, dir: Location | None, at: str | None = None
) -> Result[tuple[Checkout, View, Entry], Refusal]:
    """Open `kx:way/id`, or a bare id. A call that changes something takes no prefix."""
    ref = parse_reference(text, "kx")
    if ref.scheme != "kx":
        return Failure(reasons.BAD_ARGUMENT(name="id", value=text, wanted="an entry's reference"))
    base = None if ref.revision else (dir.checkout if dir else call.atlas.home)
    return Result.do(
        (checkout, *found)
        for place in call.follow(ref.way, dir)
        for checkout, view in view_at(call, place, ref.revision or at, base)
        for found in _look_up(view, ref.name, place)
    )


def _look_up(view: View, name: str, place: Location | None) -> Result[tuple[View, Entry], Refusal]:
    call, checkout = view.call, view.checkout
    if place and place.remark and checkout:
        return Failure(place.remark)  # the way led under a link or an empty submodule, not here
    is_read = call.effect is Effect.READ
    found = view.catalog.find(name, view.root, view.way, whole=not is_read)
    if is_read and not is_successful(found) and checkout and not checkout.has_store:
        from kontext.app.knowledge.revisions import borrowed

        if lender := borrowed(call, checkout):
            return _look_up(_labelled(lender), name, None)
    return found.map(lambda entry: (view, entry))
