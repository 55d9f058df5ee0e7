"""The commit that a review starts from. The git program answers, to spare importing pygit2."""

from returns.result import Failure, Result, Success

from kontext.adapters.git import diffs, directories
from kontext.adapters.git.objects import ProgramObjects
from kontext.app.call import Call
from kontext.app.review.changes import merge_parents
from kontext.domain.knowledge.fallback_branch import fallback_branches
from kontext.domain.knowledge.view import View
from kontext.domain.refusals import Refusal
from kontext.domain.review import reasons
from kontext.domain.review.base import not_fetched, starts_at_head


def base_for(call: Call, view: View, asked: str | None) -> Result[str | None, Refusal]:
    """Where HEAD left `asked`, or the default branch. None before the first commit."""
    repository, is_shallow = call.repository(view), directories.is_shallow(view.dirs)
    objects, (branch, head) = ProgramObjects(repository.git), repository.head()
    name, tip = (asked, objects.commit(asked)) if asked else _default_branch(objects)
    if asked and tip is None:
        from kontext.app.knowledge.revisions import resolve_commit

        lacking = Failure(not_fetched(asked, has_its_tip=False))
        return lacking if is_shallow else resolve_commit(call, view, asked)
    if head is None:
        return Success(tip if asked else None)
    fork = _fork_point(call, view, tip, head) if tip else head
    if fork == head and not asked and not (name and starts_at_head(branch, name)):
        fork = objects.commit(f"{head}~1") or (None if is_shallow else head)
    if fork is None and is_shallow:
        return Failure(not_fetched(asked, has_its_tip=True))
    if fork is None and asked:
        return Failure(reasons.NO_COMMON_HISTORY(base=asked))
    return Success(fork or head)


def target_for(call: Call, view: View, asked: str | None, base: str | None) -> str | None:
    """The tip of `asked`, or of the default branch, if that has gone on without HEAD."""
    repository = call.repository(view)
    objects = ProgramObjects(repository.git)
    tip = objects.commit(asked) if asked else _default_branch(objects)[1]
    # On the default branch, the base is behind HEAD, and HEAD is where the change ends.
    is_apart = tip and base and tip != base and base == _fork_point(call, view, tip, "HEAD")
    return tip if is_apart else None


def changed_on_branch(call: Call, view: View) -> list[str]:
    """The files that the commits since the default branch changed."""
    repository = call.repository(view)
    head, (_, tip) = repository.head().commit, _default_branch(ProgramObjects(repository.git))
    fork = _fork_point(call, view, tip, head) if tip and head else None
    return diffs.names(repository.git, fork, head) if fork and head else []


def _default_branch(objects: ProgramObjects) -> tuple[str | None, str | None]:
    return next(iter(fallback_branches(objects.branches(), None)), (None, None))


def _fork_point(call: Call, view: View, tip: str, head: str) -> str | None:
    """During a merge, that of the commit which will end it."""
    return call.repository(view).git.line("merge-base", tip, head, *merge_parents(view))
