"""Views from git objects: a revision, a submodule's pin, the branch that has the store."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters.git import directories, modules
from kontext.adapters.git.commit_tree import CommitTree
from kontext.adapters.git.objects import Objects
from kontext.app.call import Call
from kontext.app.knowledge.view import View
from kontext.domain import reasons
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.lender import lenders
from kontext.domain.knowledge.settings import DEFAULT_STORE
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.atlas import Mount
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import one_line


class Step(NamedTuple):
    """A view, and a path as it spells it."""

    view: View
    path: str


def resolve_commit(view: View, revision: str) -> Result[str, Refusal]:
    repository = view.repository
    if commit := repository.objects.commit(revision):
        return Success(commit)
    if len(found := view.call.attempt(lambda: repository.commits_starting(revision), ())) > 1:
        return Failure(reasons.AMBIGUOUS_ID(name=revision, candidates=", ".join(found)))
    known = ", ".join(name for name, _ in lenders(repository.objects.branches(), None)[:8])
    return Failure(
        reasons.UNKNOWN_REVISION(revision=revision, root=view.root, known=known or "none yet")
    )


def at_revision(view: View, revision: str) -> Result[View, Refusal]:
    def at(commit: str) -> View:
        named = "" if commit.startswith(revision) else f" ({one_line(revision, 60)})"
        origin = f"at {commit[:12]}{named}"
        return View(view.call, view.root, view.dirs, commit=commit, slot="at", origin=origin)

    return resolve_commit(view, revision).map(at)


def reach(
    call: Call, found: Location, base: Checkout | None, at: str | None
) -> Result[list[Step], Refusal]:
    """The views that hold a location, innermost last: its owner's, then any pins beneath it.

    A revision is first taken as one of `base`, whose gitlinks then pin the submodule.
    """
    assert found.checkout is not None
    owner = View.of(call, found.checkout)
    if at is None:
        return Success(descend(Step(owner, found.path), found.dormant))
    if base and base.root in (mount.parent.root for mount in call.atlas.lineage(found.checkout)):
        outer = at_revision(View.of(call, base), at).value_or(None)
        steps = descend(Step(outer, paths.beneath(base.root, found.place))) if outer else []
        if any(step.view.root == owner.root for step in steps):
            return Success(steps)
    return at_revision(owner, at).map(lambda view: descend(Step(view, found.path)))


def descend(step: Step, dormant: Mount | None = None) -> list[Step]:
    """Follow a path through the gitlinks that it lies under, as far as the objects are at hand."""
    view, path = step
    tree = view.tree
    if isinstance(tree, CommitTree):
        links = ((p, tree.gitlink(p)) for p in (path, *paths.folders_above(path)))
        mount, commit = next(((p, commit) for p, commit in links if commit), ("", None))
    elif dormant and (checkout := view.checkout):
        pins = view.repository.gitlinks(declared.path for declared in checkout.declarations)
        mount, commit = dormant.path, pins.get(dormant.path)
    else:
        return [step]
    if commit is None:
        return [step]
    if (inner := pinned(view, mount, commit)) is None:
        view.call.note(reasons.PIN_UNREADABLE(commit=commit[:12], path=mount))
        return [step]
    return [step, *descend(Step(inner, paths.beneath(mount, path)))]


def pins_beneath(view: View, mounts: Sequence[str], depth: int) -> list[View]:
    """These submodules at their pins, and theirs in turn, as far as the clone holds them."""
    tree = view.tree
    if isinstance(tree, CommitTree):
        pins: Mapping[str, str | None] = {path: tree.gitlink(path) for path in mounts}
    else:
        declared = view.checkout.declarations if view.checkout else ()
        pins = view.repository.gitlinks(each.path for each in declared)
    found = []
    for path in mounts if depth else ():
        if (commit := pins.get(path)) and (inner := pinned(view, path, commit)):
            found += [inner, *pins_beneath(inner, list(_declared(inner)), depth - 1)]
    return found


def _declared(view: View) -> dict[str, str]:
    """Submodules' names by path."""
    with suppress(ValueError):
        if text := view.tree.read(".gitmodules").value_or(b""):
            listed = view.repository.declared_paths(text, view.slot).items()
            return {
                path: name for name, written in listed if (path := paths.parse_repo_path(written))
            }
    return {}


def pinned(outer: View, path: str, commit: str) -> View | None:
    """The submodule at `path` as of a commit, if any worktree of the clone has fetched that."""
    call, name = outer.call, _declared(outer).get(path)
    slot = "at" if outer.slot == "at" else "pinned"
    for dirs in modules.object_stores(outer.dirs, name, path):
        repository = call.loans.get(dirs)
        was_read = repository.cache.recall(f"{slot}:tree", commit) is not None
        if was_read or repository.objects.commit(commit):
            root, origin = paths.join(outer.root, path), f"at its pinned commit {commit[:12]}"
            return View(call, root, dirs, commit=commit, slot=slot, origin=origin)
    return None


def borrowed(call: Call, checkout: Checkout) -> View | None:
    """For a checkout with no store: the branch that has one. A note says which, and where it is."""
    repository = call.repository(checkout)
    head = repository.head().commit

    def search() -> list[str]:
        main = directories.checkout_of(repository.dirs.common_dir)
        main_head = main and directories.loose_head(main)
        candidates = lenders(repository.objects.branches(), main_head.branch if main_head else None)
        own = [("HEAD", head)] if head else []  # in a sparse checkout
        having = (list(c) for c in [*own, *candidates] if _has_store(repository.objects, c[1]))
        return next(having, [])

    key = [head, *directories.refs_stamp(repository.dirs)]
    if not (lender := repository.cache.remember("lender", key, search)):
        return None
    name, commit = lender
    stocked = [worktree for worktree in call.survey.worktrees(checkout) if worktree.has_store]
    stocked.sort(key=lambda worktree: not f"/{name}".endswith(f"/{worktree.branch}"))
    where = f"dir: {stocked[0].root}" if stocked else f"at: {name}"
    source = "HEAD" if name == "HEAD" else f"branch {name}"
    call.note(reasons.STORE_ELSEWHERE(source=source, where=where))
    return View(
        call,
        checkout.root,
        repository.dirs,
        commit=commit,
        slot="borrowed",
        origin=f"from {source}",
    )


def _has_store(objects: Objects, commit: str) -> bool:
    inside = [f"{DEFAULT_STORE}/{name}" for name in layout.STORE_MARKS]
    found = objects.items(commit, [layout.ROOT_SETTINGS, *inside])
    return layout.is_store(found, map(paths.name_of, found))
