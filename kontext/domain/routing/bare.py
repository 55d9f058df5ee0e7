"""What to tell someone who stands at a bare repository, which has no files to answer from."""

from collections.abc import Sequence

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.topology import Checkout

_MOST_NAMED = 5


def bare_refusal(git_dir: str, worktrees: Sequence[Checkout]) -> Refusal:
    """Refuse a call at a bare repository, naming its worktrees, those with a store first."""
    if not worktrees:
        from shlex import quote

        return reasons.BARE_WITHOUT_WORKTREES(git_dir=git_dir, quoted=quote(git_dir))
    shown = sorted(worktrees, key=lambda worktree: not worktree.has_store)[:_MOST_NAMED]
    named = ", ".join(f"{each.root} ({each.branch or 'detached'})" for each in shown)
    more = len(worktrees) - len(shown)
    return reasons.BARE(git_dir=git_dir, worktrees=f"{named} and {more} more" if more else named)


def in_place_of(refusal: Refusal, bare: Refusal) -> Refusal:
    """Use the wording of `bare`, but keep the code of `refusal`, which callers already handle."""
    return Refusal(bare._reason._replace(code=refusal.code), bare._facts)
