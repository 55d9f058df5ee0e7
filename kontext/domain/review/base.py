"""Where the range of a review, or of `drift`, starts."""

from shlex import quote
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain.history.default_branch import DefaultBranch
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.refusals import Refusal
from kontext.domain.review import reasons

_REMOTE = "origin/"


class BranchPosition(NamedTuple):
    """Where HEAD stands towards the default branch."""

    branch: str | None
    head: str
    parent: str | None  # looked up only if HEAD has no commits of its own since `fork`
    default: DefaultBranch | None
    fork: str | None  # the latest commit that HEAD shares with the default branch
    is_ambiguous: bool  # there are several branches, and none is known to be the default one
    is_shallow: bool
    is_only_copy: bool  # it has a branch and no remote's, so no other branch was left unfetched


def choose_default_base(at: BranchPosition) -> Result[str, Refusal]:
    """Where HEAD left the default branch; on that branch, the parent of its last commit."""
    if at.is_ambiguous:
        return Failure(reasons.NO_DEFAULT_BRANCH())
    is_on_default = at.default is None or (
        at.fork == at.head and at.branch in (None, at.default.name)
    )
    base = at.parent if is_on_default else at.fork
    if at.is_shallow and base is None:
        return Failure(explain_missing_base(None, has_its_tip=True))
    if at.is_shallow and at.default is None:  # such a clone fetches only the branch under test
        return Failure(reasons.NO_DEFAULT_BRANCH())
    if base is None and at.default and not is_on_default:
        return Failure(reasons.NO_COMMON_HISTORY(base=at.default.name))
    return Success(base or at.head)


def explain_doubtful_base(at: BranchPosition) -> Refusal | None:
    """A clone of one branch cannot tell whether that is the default one, or where it began."""
    is_doubtful = at.default is None and at.parent is not None and not at.is_only_copy
    return reasons.NO_DEFAULT_BRANCH() if is_doubtful else None


def choose_drift_base(at: BranchPosition) -> Result[str | None, Refusal]:
    """Drift counts only commits, so a branch that has none of its own looks at the last one."""
    if at.is_ambiguous:
        return Failure(reasons.NO_DEFAULT_BRANCH())
    return Success(at.parent if at.fork in (None, at.head) else at.fork)


def choose_asked_base(asked: str, fork: str | None, *, is_shallow: bool) -> Result[str, Refusal]:
    """`fork` is where HEAD left the revision that was asked for."""
    if fork:
        return Success(fork)
    if is_shallow:
        return Failure(explain_missing_base(asked, has_its_tip=True))
    return Failure(reasons.NO_COMMON_HISTORY(base=asked))


def merge_catalogs(fork: Catalog, ours: Catalog, theirs: Catalog) -> Catalog:
    """The entries of two diverged copies of a branch. Where both changed a file, ours wins."""
    changed = {
        file
        for file in {*fork.records, *ours.records}
        if _identify(fork, file) != _identify(ours, file)
    }
    kept = (record for file, record in theirs.records.items() if file not in changed)
    return Catalog([*kept, *(record for file, record in ours.records.items() if file in changed)])


def _identify(catalog: Catalog, file: str) -> object:
    """Only the first id is a section's own. The others change with any part of its log."""
    record = catalog.records.get(file)
    return record and (record.entry, record.blobs[:1])


def explain_missing_base(base: str | None, *, has_its_tip: bool) -> Refusal:
    """How a shallow clone gets the base. One branch is all that it fetches unless told."""
    fetch = "git fetch --unshallow"
    branch = (base or "").removeprefix(_REMOTE)
    if base and not has_its_tip and branch != "HEAD" and not set("~^@") & set(branch):
        target = f"refs/remotes/{base}" if base != branch else f"refs/heads/{branch}"
        is_commit = len(base) >= 12 and not base.strip("0123456789abcdef")
        fetch += f" origin {quote(base if is_commit else f'+{branch}:{target}')}"
    what = f"`{base}`" if base and not has_its_tip else "the commit that the change starts from"
    return reasons.BASE_NOT_FETCHED(what=what, fetch=fetch)
