"""A new worktree for a task, so that its agent shares no files with another."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TypeVar

from returns.result import Failure, Result

from kontext.adapters.git import directories, index, worktrees
from kontext.app.call import Call
from kontext.app.notes import Notes
from kontext.domain.projects import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import may_change
from kontext.domain.routing.topology import Checkout

T = TypeVar("T")
_WORDS_IN_A_NAME = 5


def in_new_worktree(
    call: Call,
    checkout: Checkout,
    title: str,
    reserved: Collection[str],
    notes: Notes,
    use: Callable[[str], Result[T, Refusal]],
) -> Result[T, Refusal]:
    """Call `use` with the checkout's root in a new worktree, which is removed if `use` fails.

    A submodule gets a worktree of its superproject, so that the whole tree is the agent's own.
    The worktree's folder holds none of the `reserved` places.
    """
    from kontext.domain.documents.writing import slug

    relations = call.relations()
    above = (each.parent for each in relations.lineage(checkout))
    top = [checkout, *(each for each in above if may_change(relations, each))][-1]
    repository = call.repository(top)
    if repository.head().commit is None:
        return Failure(reasons.NO_COMMIT_TO_BRANCH(checkout=top.root))
    if index.changed(repository.git):
        notes.add(reasons.LEFT_BEHIND(checkout=top.root))
    beside = relations.outermost(call.probe.worktrees(top)[0]).root
    name = slug(" ".join(title.split()[:_WORDS_IN_A_NAME]))
    new, is_used = worktrees.add(repository.git, f"{beside}.worktrees", name, reserved), False
    try:
        _clone_submodules(call, top, new.root, notes)
        root = paths.join(new.root, paths.beneath(top.root, checkout.root))
        used = (
            use(root)
            if directories.checkout_at(root)
            else Failure(reasons.NOT_IN_WORKTREE(checkout=checkout.root))
        )
        is_used = is_successful(used)
        return used
    finally:
        if not is_used:
            worktrees.remove(repository.git, new)


def _clone_submodules(call: Call, top: Checkout, root: str, notes: Notes) -> None:
    for inner in call.submodule_checkouts(top):
        if declared := call.relations().as_submodule(inner):
            parent = paths.join(root, paths.beneath(top.root, declared.parent.root))
            source = call.repository(inner).git
            clone = partial(worktrees.clone_submodule, source, parent, declared.name, declared.path)
            notes.attempt(clone, None)
