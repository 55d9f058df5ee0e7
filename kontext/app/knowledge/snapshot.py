"""What a checkout knows, from its working tree or from any commit."""

from collections.abc import Sequence

from kontext.adapters import clock
from kontext.adapters.errors import MachineError, OutOfTime
from kontext.adapters.git.default_branch import find_branch_with_store
from kontext.app.call import Call
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.fallback_branch import note_fallback_branch, note_superproject_store
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.settings import DEFAULT_STORE
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View, ViewMode
from kontext.domain.knowledge.well_known_files import WellKnownFiles
from kontext.domain.refusals import Note
from kontext.domain.routing import paths
from kontext.domain.routing.path_arguments import split_glob
from kontext.domain.routing.router import Location, Router
from kontext.domain.routing.topology import Checkout

_LEAST_READING_SECONDS = 3.0  # Without entries a hook has nothing to say, unlike without links.
# That counts its own work, so a busy machine makes it slower and not silent. A host waits 30 s.
_MOST_READING_SECONDS = 15.0


def read_knowledge(call: Call, of: Checkout | View) -> CheckoutKnowledge:
    """Read a checkout's or a view's entries and settings, once for each call."""
    view = of if isinstance(of, View) else call.view(of)
    if view not in call.knowledge:
        call.knowledge[view] = _read_store(call, view)
    if not call.reads_as_committed:
        return call.knowledge[view]
    if view not in call.as_committed:
        _restore_entries(call, call.knowledge[view])
    return call.as_committed[view][0]


def _restore_entries(call: Call, knowledge: CheckoutKnowledge) -> None:
    """Put HEAD's entries in place of those with uncommitted changes. Mostly there are none."""
    view, reader = knowledge.view, call.reader(knowledge.view)
    call.as_committed[view] = knowledge, reader
    if view.checkout is None or knowledge.head is None:
        return
    cache, key = reader.repository.cache, [knowledge.head, knowledge.version]
    try:
        if (blobs := cache.recall("to-restore", key)) is None:
            from kontext.app.knowledge.uncommitted import find_blobs_to_restore

            blobs = cache.keep("to-restore", key, find_blobs_to_restore(reader, knowledge))
        if not blobs:
            return
        from kontext.adapters.checkout.committed import RestoredReader

        call.as_committed[view] = knowledge, (restoring := RestoredReader(reader, blobs))
        restored = _read_store(call, view)
    except MachineError:  # The entries that have not changed can still be told.
        call.as_committed[view] = knowledge, reader
        return
    except OutOfTime:
        del call.as_committed[view]
        raise
    deleted = restored.catalog.records.keys() - knowledge.catalog.records.keys()
    call.as_committed[view] = restored._replace(deleted=deleted), restoring


def _read_store(call: Call, view: View) -> CheckoutKnowledge:
    reader = call.reader(view)
    if view.commit:
        well_known = reader.well_known()
    else:  # a working tree's entries can be read without git
        none = WellKnownFiles(frozenset(), ())
        well_known = call.notes.attempt(reader.well_known, none, lasting=True)
    head = view.commit or call.notes.attempt(
        lambda: reader.repository.head().commit, None, lasting=True
    )
    submodules = list(call.relations().declared_submodules(view.checkout)) if view.checkout else []
    given = _find_superproject_folders(call, view)
    store = reader.store(well_known, submodules, given, lambda: _has_time_to_read(call))
    settings, findings, folders, catalog, version = store
    read = CheckoutKnowledge(view, head, settings, findings, folders, catalog, well_known, version)
    if not catalog.unclear_names:
        return read
    from kontext.app.knowledge.audience import resolve_applies_to

    return resolve_applies_to(call, read)


def _has_time_to_read(call: Call) -> bool:
    """Only a hook has a limit. Every other call, and so every gate, reads a store to its end."""
    limit = call.session.indexing_seconds
    if limit is None:
        return True
    waited, worked = clock.read_ticks() - call.began, clock.read_work() - call.began_work
    has_time = waited < _MOST_READING_SECONDS and worked < max(limit, _LEAST_READING_SECONDS)
    call.is_cut_short |= not has_time
    return has_time


def _find_superproject_folders(call: Call, view: View) -> list[EntryFolder]:
    """A submodule with no store may be a superproject's folder of entries, such as `docs/adr`."""
    relations = call.relations()
    if view.checkout and view.checkout.has_store:
        return []
    outer = relations.owner(paths.parent(view.root))
    path = paths.strip_folder(outer.root, view.root) if outer else ""
    if outer is None or path not in relations.declared_submodules(outer):
        return []
    tree = call.reader(view).tree
    if layout.is_store(tree.names(""), tree.names(DEFAULT_STORE)):
        return []
    from kontext.domain.sharing.inheritance import list_folders_in_submodule

    return list_folders_in_submodule(read_knowledge(call, outer), path)


def find_fallback_view(call: Call, view: View) -> View | None:
    """For a working tree with no store: the branch that has one, and a note that names it."""
    checkout = view.checkout
    if checkout is None or checkout.has_store:
        return None
    if not (found := call.notes.attempt(lambda: find_branch_with_store(call.repository(view)), ())):
        call.notes.add(_point_to_superproject(call, checkout))
        return None
    branch, commit = found
    call.notes.add(note_fallback_branch(branch, call.probe.worktrees(checkout)))
    return view.at(ViewMode.FALLBACK_BRANCH, commit, branch)


def _point_to_superproject(call: Call, checkout: Checkout) -> Note | None:
    """Point to a superproject that has entries, but only from the checkout that the call is asked
    in.

    From above, it is answering already.
    """
    for submodule in call.relations().lineage(checkout) if checkout == call.base else ():
        if submodule.parent.has_store or read_knowledge(call, submodule.parent).catalog.entries:
            return note_superproject_store(submodule.parent)
    return None


def locate_at(
    call: Call, arguments: Sequence[str], dir: Location | None, at: str | None
) -> list[Location]:
    """Route for a revision: a path that it has is not inferred to be a submodule's."""
    located, base = call.locate(arguments, dir), dir.checkout if dir else call.home
    guessed = [n for n, found in enumerate(located) if found.basis in ("inferred", "ambiguous")]
    if at is None or base is None or not guessed:
        return located
    from kontext.app.knowledge import revisions

    then = revisions.open_revision(call, call.view(base), at).value_or(None)
    own = call.decide(lambda r: list(map(Router(r, dir=dir, infers=False).locate, arguments)))
    for n in guessed:
        if then and call.reader(then).tree.scan(split_glob(own[n].path)[0]):
            located[n] = own[n]
    return located
