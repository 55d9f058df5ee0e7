"""From a reference to the view, and the entry, that it names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.app.call import Call
from kontext.app.knowledge.view import View
from kontext.domain import reasons
from kontext.domain.knowledge.entry import Entry
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.router import Location, Router, root_of
from kontext.domain.routing.spelling import split_glob
from kontext.domain.routing.topology import Checkout

if TYPE_CHECKING:
    from kontext.adapters.git.history import Commit


def locate_at(
    call: Call, arguments: Sequence[str], dir: Location | None, at: str | None
) -> list[Location]:
    """Route for a revision: a path that it has is not inferred to be a submodule's."""
    located = call.locate(arguments, dir)
    base = call.base(dir)
    guessed = [n for n, found in enumerate(located) if found.basis in ("inferred", "ambiguous")]
    if at is None or base is None or not guessed:
        return located
    from kontext.app.knowledge.revisions import at_revision

    then = at_revision(View.of(call, base), at).value_or(None)
    own = call.decide(lambda a: list(map(Router(a, dir=dir, infers=False).locate, arguments)))
    for n in guessed:
        if then and then.tree.scan(split_glob(own[n].path)[0]):
            located[n] = own[n]
    return located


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
        view.call.note(reasons.FROM_OBJECTS(name=paths.name_of(view.root), origin=view.origin))
    return view


def find_entry(
    call: Call, text: str, dir: Location | None, at: str | None = None
) -> Result[tuple[Checkout, View, Entry], Refusal]:
    """Open `kx:way/id`, or a bare id. A call that changes something takes no prefix."""
    ref = parse_reference(text, "kx")
    if ref.scheme != "kx":
        return Failure(reasons.BAD_ARGUMENT(name="id", value=text, wanted="an entry's reference"))
    base = None if ref.revision else call.base(dir)
    return Result.do(
        (checkout, *found)
        for place in call.follow(ref.way, dir)
        for checkout, view in view_at(call, place, ref.revision or at, base)
        for found in _look_up(view, ref.name, place)
    )


def find_commit(
    call: Call, text: str, dir: Location | None
) -> Result[tuple[Checkout, View, Commit], Refusal]:
    """Open `git:way/revision`. An id with no way is looked for in the submodules too."""
    from kontext.adapters.git import history
    from kontext.app.knowledge.revisions import resolve_commit

    def read(checkout: Checkout, view: View, commit: str) -> tuple[Checkout, View, Commit]:
        git = view.repository.git
        with_files = call.attempt(lambda: history.commits(git, [commit], *history.WITH_FILES), None)
        return checkout, view, (with_files or history.commits(git, [commit]))[0]

    def resolve(checkout: Checkout, view: View) -> Result[tuple[Checkout, View, Commit], Refusal]:
        found = resolve_commit(view, ref.name)
        if not ref.way and not is_successful(found) and found.failure().code == "unknown_revision":
            for submodule in call.submodules(checkout) if ref.name.isalnum() else ():
                inner = View.of(call, submodule)
                if (commit := inner.repository.objects.commit(ref.name) or "").startswith(ref.name):
                    return Success(read(submodule, inner, commit))
        return found.map(lambda commit: read(checkout, view, commit))

    ref = parse_reference(text, "git")
    if not is_successful(call.follow(ref.way, dir)):  # a branch such as `feature/x`
        ref = ref._replace(way="", name=f"{ref.way}/{ref.name}")
    return Result.do(
        found
        for place in call.follow(ref.way, dir)
        for checkout, view in view_at(call, place)
        for found in resolve(checkout, view)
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
