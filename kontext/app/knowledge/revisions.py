"""Views from git objects: a revision, or a submodule's pin."""

from collections.abc import Sequence

from returns.result import Failure, Result, Success

from kontext.adapters.git import directories
from kontext.app.call import Call
from kontext.app.notes import attempt_quietly
from kontext.domain import reasons
from kontext.domain.history.default_branch import rank_branches
from kontext.domain.knowledge.snapshot import View, ViewMode
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout


def resolve_commit(call: Call, view: View, revision: str) -> Result[str, Refusal]:
    repository = call.repository(view)
    if commit := repository.objects.commit(revision):
        return Success(commit)
    if len(found := attempt_quietly(lambda: repository.commits_starting(revision), ())) > 1:
        return Failure(reasons.AMBIGUOUS_ID(name=revision, candidates=", ".join(found)))
    branches = rank_branches(repository.objects.list_branches())
    known = ", ".join(tip.name for tip in branches[:8]) or "none yet"
    return Failure(reasons.UNKNOWN_REVISION(revision=revision, root=view.root, known=known))


def open_revision(call: Call, view: View, revision: str) -> Result[View, Refusal]:
    found = resolve_commit(call, view, revision)
    return found.map(lambda commit: view.at(ViewMode.REVISION, commit, revision))


def find_views_holding(
    call: Call, found: Location, base: Checkout | None, at: str | None
) -> Result[list[View], Refusal]:
    """The views that hold a location, innermost last: its owner's, then any pins beneath it.

    A revision is first taken as one of `base`, whose gitlinks then pin the submodule.
    """
    assert found.checkout is not None
    owner = call.view(found.checkout)
    if at is None:
        return Success(_descend(call, owner, found.path))
    superprojects = [each.parent for each in call.relations().lineage(found.checkout)]
    if base in superprojects and (outer := open_revision(call, call.view(base), at).value_or(None)):
        with call.notes.apart() as own:
            views = _descend(call, outer, paths.strip_folder(outer.root, found.place))
        if any(view.root == owner.root for view in views):
            call.notes.add(*own)
            return Success(views)
    return open_revision(call, owner, at).map(lambda view: _descend(call, view, found.path))


def _descend(call: Call, view: View, path: str) -> list[View]:
    """Follow a path through the gitlinks that it lies under, as far as the objects are at hand."""
    around = [path, *paths.list_parent_folders(path)]
    if view.checkout:
        declared = call.relations().declared_submodules(view.checkout)
        around = [folder for folder in around if folder in declared]
    gitlinks = call.reader(view).gitlinks(around) if around else {}
    for submodule in around:
        if commit := gitlinks.get(submodule):
            if (inner := open_pin(call, view, submodule, commit)) is None:
                call.notes.add(reasons.PIN_UNREADABLE(commit=commit[:12], path=submodule))
                return [view]
            return [view, *_descend(call, inner, paths.strip_folder(submodule, path))]
    return [view]


def open_pins_beneath(call: Call, view: View, submodules: Sequence[str], depth: int) -> list[View]:
    """These submodules at their pins, and theirs in turn, as far as the clone holds them."""
    gitlinks, found = call.reader(view).gitlinks(submodules), []
    for path in submodules if depth > 0 else ():
        if (commit := gitlinks.get(path)) and (inner := open_pin(call, view, path, commit)):
            declared = list(call.reader(inner).submodule_names())
            found += [inner, *open_pins_beneath(call, inner, declared, depth - 1)]
    return found


def open_pin(call: Call, outer: View, path: str, commit: str) -> View | None:
    """The submodule at `path` as of a commit, if any worktree of the clone has fetched that."""
    root, name = paths.join(outer.root, path), call.reader(outer).submodule_names().get(path)
    is_of_revision = outer.mode in (ViewMode.REVISION, ViewMode.PIN_OF_REVISION)
    mode = ViewMode.PIN_OF_REVISION if is_of_revision else ViewMode.PIN
    inner = outer.at(mode, commit)._replace(
        root=root, relative_path=call.relations().relative_path(root)
    )
    views = (
        inner._replace(dirs=dirs)
        for dirs in directories.find_submodule_repositories(outer.dirs, name, path)
    )
    return next((view for view in views if call.reader(view).has_commit()), None)
