"""Gathering what decides where a review starts, and which branch the change is meant for."""

from returns.result import Failure, Result, Success

from kontext.adapters.git import directories
from kontext.adapters.git.default_branch import (
    find_default_branch,
    find_fork_from_default,
    find_newest_tip,
)
from kontext.app.call import Call
from kontext.app.review.changes import Range
from kontext.domain.history.default_branch import has_several_branches
from kontext.domain.knowledge.view import View
from kontext.domain.refusals import Refusal
from kontext.domain.review.base import (
    BranchPosition,
    choose_asked_base,
    choose_default_base,
    explain_missing_base,
)


def find_range(call: Call, view: View, asked: str | None) -> Result[Range, Refusal]:
    """From where HEAD left `asked`, or else the default branch, to the working tree."""
    return _find_asked_range(call, view, asked) if asked else _find_default_range(call, view)


def _find_asked_range(call: Call, view: View, asked: str) -> Result[Range, Refusal]:
    repository, is_shallow = call.repository(view), directories.is_shallow(view.dirs)
    tip, head = repository.objects.commit(asked), repository.head().commit
    if tip is None and is_shallow:
        return Failure(explain_missing_base(asked, has_its_tip=False))
    if tip is None:
        from kontext.app.knowledge.revisions import resolve_commit

        return resolve_commit(call, view, asked).map(lambda commit: Range(view, commit))
    fork = repository.find_fork_point(tip, head, *repository.list_merging()) if head else tip
    base = choose_asked_base(asked, fork, is_shallow=is_shallow)
    return base.map(lambda commit: Range(view, commit, target=tip if tip != commit else None))


def _find_default_range(call: Call, view: View) -> Result[Range, Refusal]:
    repository = call.repository(view)
    if (position := find_position(call, view, *repository.list_merging())) is None:
        return Success(Range(view, None))

    def add_target(base: str) -> Range:
        if position.default is None or base != position.fork:  # only the last commit is reviewed
            return Range(view, base)
        tips = position.default.list_tips_apart_from(position.branch)
        tip = find_newest_tip(repository, tips).commit
        fork = repository.find_fork_point(tip, base)
        return Range(view, base, target=None if fork == tip else tip, target_fork=fork)

    return choose_default_base(position).map(add_target)


def find_position(call: Call, view: View, *merging: str) -> BranchPosition | None:
    """Where HEAD stands towards the default branch. None before the first commit."""
    repository = call.repository(view)
    branch, head = repository.head()
    if head is None:
        return None
    default = find_default_branch(repository)
    fork = find_fork_from_default(repository, default, *merging) if default else None
    return BranchPosition(
        branch=branch,
        head=head,
        parent=repository.objects.commit(f"{head}~1") if fork in (None, head) else None,
        default=default,
        fork=fork,
        is_ambiguous=not default and has_several_branches(repository.objects.list_branches()),
        is_shallow=directories.is_shallow(view.dirs),
    )
