"""Finding the worktree that a command names."""

import os
from functools import partial
from shlex import quote

from returns.result import Failure, Result, Success

from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.git import directories
from kontext.adapters.git.targets import find_target
from kontext.adapters.git.worktrees import PlainGit
from kontext.app.call import Call
from kontext.domain.reasons import OUTSIDE_WORKSPACE
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import may_change
from kontext.domain.routing.topology import Checkout
from kontext.domain.worktrees import reasons
from kontext.domain.worktrees.naming import Worktree, choose_worktree

WHICH_HELP = "The worktree's folder name, branch or path."


def find_top(call: Call, checkout: Checkout) -> Checkout:
    """The outermost superproject around a checkout that the call may change, or else itself."""
    relations = call.relations()
    above = (each.parent for each in relations.lineage(checkout))
    return [checkout, *(each for each in above if may_change(relations, each))][-1]


def explain_miss(call: Call, top: Checkout, refusal: Refusal) -> Refusal:
    """In a submodule with no worktrees of its own, the one that is meant is its superproject's."""
    root = call.relations().outermost(top).root
    if root == top.root or directories.list_linked_git_dirs(top.common_dir):
        return refusal
    return OUTSIDE_WORKSPACE(root=root, quoted=quote(root))


def resolve_path(call: Call, path: str) -> str:
    """Where an argument leads if it is read as a path."""
    return resolve_real_path(os.path.join(call.probe.start, path.replace("\0", "")))


def find_linked_worktree(call: Call, which: str | None) -> Result[Checkout, Refusal]:
    """The worktree that `which` names, or without it the one that the call is asked in."""

    def choose(top: Checkout) -> Result[Checkout, Refusal]:
        if which is None:
            return Success(top)
        chosen = choose_worktree(which, resolve_path(call, which), call.probe.worktrees(top))
        return chosen.bind(lambda it: call.target_at(*call.locate([it.root], None, exact=True)))

    def require_linked(checkout: Checkout) -> Result[Checkout, Refusal]:
        if call.probe.dirs[checkout.root].is_linked:
            return Success(checkout)
        return Failure(reasons.IS_MAIN_CHECKOUT(root=checkout.root))

    def find(checkout: Checkout) -> Result[Checkout, Refusal]:
        top = find_top(call, checkout)
        return choose(top).bind(require_linked).alt(partial(explain_miss, call, top))

    return call.target().bind(find)


def open_git(call: Call, checkout: Checkout) -> PlainGit:
    return PlainGit(call.probe.dirs[checkout.root], call.session.environment)


def describe_worktree(call: Call, git: PlainGit) -> Worktree:
    repository = call.repositories.get(git.dirs)
    return Worktree(git.dirs.root, repository.head().branch, find_target(repository))
