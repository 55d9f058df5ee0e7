"""Telling a checkout that has no store where its knowledge is."""

from collections.abc import Sequence

from kontext.domain import reasons
from kontext.domain.refusals import Note, make_note
from kontext.domain.routing.paths import basename
from kontext.domain.routing.topology import Checkout


def note_fallback_branch(branch: str, worktrees: Sequence[Checkout]) -> Note:
    """Say which branch has the store, and the worktree that reaches it if there is one."""
    stocked = [worktree for worktree in worktrees if worktree.has_store]
    stocked.sort(key=lambda worktree: not f"/{branch}".endswith(f"/{worktree.branch}"))
    where = f"dir: {stocked[0].root}" if stocked else f"at: {branch}"
    source = "HEAD" if branch == "HEAD" else f"branch {branch}"
    return make_note(reasons.STORE_ELSEWHERE(source=source, where=where))


def note_superproject_store(superproject: Checkout) -> Note:
    source = f"its superproject {basename(superproject.root)}"
    return make_note(reasons.STORE_ELSEWHERE(source=source, where=f"dir: {superproject.root}"))
