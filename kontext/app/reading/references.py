"""From a reference to the view, and the entry, commit or file, that it names."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters.disk.files import WorkingTree
from kontext.app.call import Call
from kontext.app.knowledge import revisions
from kontext.app.knowledge.snapshot import find_fallback_view, read_knowledge
from kontext.app.sharing.inheritance import find_inherited_entry, read_inheritance
from kontext.domain import reasons
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.inbox.promotion import EntryFile
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View
from kontext.domain.records.entry import Entry
from kontext.domain.records.names import split_section
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.references import (
    ParsedReference,
    parse_reference,
    resolve_reference,
    split_commit_id,
)
from kontext.domain.routing.router import Location, locate_root
from kontext.domain.routing.topology import Checkout

if TYPE_CHECKING:
    from kontext.domain.history.commit import Commit


class FoundView(NamedTuple):
    checkout: Checkout  # that answers; for a pin, the one that declares it
    view: View


class FoundEntry(NamedTuple):
    checkout: Checkout
    knowledge: CheckoutKnowledge
    entry: Entry

    revision: str | None = None  # that its reference named

    @property
    def ref(self) -> str:
        return self.knowledge.ref(self.entry)


class FoundCommit(NamedTuple):
    checkout: Checkout
    view: View
    commit: Commit


def follow_reference(
    call: Call, ref: ParsedReference, dir: Location | None
) -> Result[Location | None, Refusal]:
    return call.decide(lambda relations: resolve_reference(relations, ref, dir))


def find_view(
    call: Call, place: Location | None, at: str | None = None, base: Checkout | None = None
) -> Result[FoundView, Refusal]:
    """The innermost view that holds a place, or home."""

    def innermost(checkout: Checkout) -> Result[FoundView, Refusal]:
        found = place or locate_root(checkout)
        call.notes.add(found.refusal)
        if at is None and (found.uninitialized is None or call.effect is not Effect.READ):
            return Success(FoundView(checkout, call.view(checkout)))
        held = revisions.find_views_holding(call, found, base, at)
        return held.map(lambda views: FoundView(checkout, _note_origin(call, views[-1])))

    return call.target_at(place).bind(innermost)


def _note_origin(call: Call, view: View) -> View:
    """Say so if a view is read from git's objects, and return it."""
    if view.origin:
        call.notes.add(reasons.FROM_OBJECTS(name=paths.basename(view.root), origin=view.origin))
    return view


def find_entry(
    call: Call, text: str, dir: Location | None, at: str | None = None
) -> Result[FoundEntry, Refusal]:
    """Open `kx:path/id`, or a bare id. Only a read accepts a prefix of the id."""
    ref = parse_reference(text, "kx")
    if ref.scheme != "kx":
        return Failure(reasons.BAD_ARGUMENT(name="id", value=text, wanted="an entry's reference"))
    base = None if ref.revision else dir.checkout if dir else call.home
    is_plain_read = call.effect is Effect.READ and not at and not (dir and dir.uninitialized)
    if base and is_plain_read and (inherited := find_inherited_entry(call, base, text)):
        view = _note_origin(call, inherited.source.view)
        return Success(FoundEntry(view.checkout or base, inherited.source, inherited.entry))

    def find(ref: ParsedReference) -> Result[FoundEntry, Refusal]:
        return Result.do(
            entry._replace(revision=ref.revision)
            for place in follow_reference(call, ref, dir)
            for found in find_view(call, place, ref.revision or at, None if ref.revision else base)
            for entry in _look_up(call, found, ref.name, place)
        )

    as_named = call.notes.keep_if_successful(lambda: find(ref))
    if is_successful(as_named) or not (typed := split_commit_id(ref)):
        return as_named
    return call.notes.keep_if_successful(lambda: find(typed))


def find_entry_quietly(call: Call, text: str, dir: Location | None) -> Result[FoundEntry, Refusal]:
    """Find an entry that the answer does not show, and so needs no note on where it was read."""
    with call.notes.apart():
        return find_entry(call, text, dir)


def find_entry_or_inherited(call: Call, text: str, at: str | None) -> Result[FoundEntry, Refusal]:
    """Also open an inherited entry by its bare name, which is how code cites one: `ADR-8`."""
    own = find_entry(call, text, call.dir, at)
    heir = call.dir.checkout if call.dir else call.home
    if is_successful(own) or own.failure().code != "not_found" or at or not heir:
        return own
    name = text.removeprefix("kx:")
    refs = [
        source.ref(entry)
        for source in read_inheritance(call, read_knowledge(call, heir)).sources
        for entry in filter(source.catalog.shows, source.catalog.namesakes(name))
    ]
    if len(refs) > 1:
        return Failure(reasons.AMBIGUOUS_ID(name=name, candidates=", ".join(refs)))
    return find_entry(call, refs[0], call.dir) if refs else own


def _look_up(
    call: Call, found: FoundView, name: str, place: Location | None
) -> Result[FoundEntry, Refusal]:
    checkout, view = found
    if place and place.refusal and view.checkout:
        return Failure(place.refusal)  # the reference led under a link or an empty submodule
    knowledge, is_read = read_knowledge(call, view), call.effect is Effect.READ
    entry = knowledge.catalog.find(name, view.root, view.relative_path, whole=not is_read)
    if is_read and not is_successful(entry) and (fallback := find_fallback_view(call, view)):
        return _look_up(call, FoundView(checkout, _note_origin(call, fallback)), name, None)
    return entry.map(lambda it: FoundEntry(checkout, knowledge, it))


def find_commit(call: Call, text: str) -> Result[FoundCommit, Refusal]:
    """Open `git:path/revision`. A bare commit id is looked for in the submodules too."""
    from kontext.adapters.git import history

    def read(found: FoundView, id: str) -> FoundCommit:
        git = call.repository(found.view).git
        with_files = call.notes.attempt(
            lambda: history.read_commits(git, [id], with_files=True), None
        )
        [commit] = with_files or history.read_commits(git, [id])
        return FoundCommit(found.checkout, found.view, commit)

    def resolve(found: FoundView) -> Result[FoundCommit, Refusal]:
        own = revisions.resolve_commit(call, found.view, ref.name)
        is_unknown = not is_successful(own) and own.failure().code == "unknown_revision"
        if is_unknown and not ref.relative_path and ref.name.isalnum():
            for inner in call.submodule_checkouts(found.checkout):
                if id := call.repository(inner).commit_with_id(ref.name):
                    return Success(read(FoundView(inner, call.view(inner)), id))
        return own.map(lambda id: read(found, id))

    ref = parse_reference(text, "git")
    place = follow_reference(call, ref, call.dir)
    if not is_successful(place):  # a branch such as `feature/x`
        ref = ref._replace(relative_path="", name=f"{ref.relative_path}/{ref.name}")
    start = place.unwrap() if is_successful(place) else call.dir
    return call.notes.keep_if_successful(lambda: find_view(call, start).bind(resolve))


def read_entry_file(call: Call, root: str, entry: Entry) -> Result[EntryFile, Refusal]:
    log, section = split_section(entry.file)
    if section:
        return Failure(inbox_reasons.IS_IN_A_LOG(id=entry.id, file=log))
    read = WorkingTree(root).read(entry.file).map(lambda data: EntryFile(entry, data))
    found = read.alt(lambda cause: inbox_reasons.CANNOT_EDIT(file=entry.file, line=1, cause=cause))
    return call.admit_file(root, entry.file).bind(lambda _: found)
