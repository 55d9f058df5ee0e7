"""Which checkouts an operation may reach, and what to say where there is none.

Text in a prompt must not be able to aim a change outside the workspace.
"""

from collections.abc import Sequence
from enum import Enum
from shlex import quote

from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.git_dirs import explain_defect
from kontext.domain.routing.paths import is_within
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout, Facts

_MOST_NAMED = 5
_MOST_CLONES = 20


class Effect(Enum):
    READ = "reads"
    NOTE = "leaves a note in an inbox"
    CHANGE = "changes a checkout or runs a command"


def may_change(relations: Relations, checkout: Checkout) -> bool:
    if relations.in_workspace(checkout):
        return True
    start, home = relations.facts.start, relations.home
    if checkout._defect or (home and not home._defect):
        return False
    return is_chosen_folder(relations.facts, start) and is_within(checkout.root, start)


def is_chosen_folder(facts: Facts, folder: str) -> bool:
    """Hosts start servers in `/` and in the user's home directory without anyone choosing to."""
    return folder not in ("/", facts.user_home)


def confine(
    relations: Relations, effect: Effect, place: Location | None
) -> Result[Checkout, Refusal]:
    """Return the checkout of `place`, or home if that is None, unless `effect` may not reach it."""
    checkout = place.checkout if place else relations.home
    if checkout is None:
        return Failure((place and place.refusal) or reasons.NO_HOME(start=relations.facts.start))
    if checkout._defect and effect is not Effect.READ:  # even a note needs a usable git directory
        return Failure(explain_defect(checkout.root, checkout._defect))
    if effect is not Effect.CHANGE:
        return Success(checkout)
    if place and place.uninitialized and place.refusal:
        return Failure(place.refusal)
    if place and place.basis == "link":
        return Failure(explain_link_out(place.argument, place.place))
    if not may_change(relations, checkout):
        return Failure(reasons.OUTSIDE_WORKSPACE(root=checkout.root, quoted=quote(checkout.root)))
    return Success(checkout)


def explain_link_out(argument: str, place: str) -> Refusal:
    return reasons.LINK_OUT_OF_WORKSPACE(path=argument, place=place, quoted=quote(place))


def name_clones(refusal: Refusal, ways: Sequence[str]) -> Refusal:
    """Refuse a call in a folder of clones for the same cause, naming those to choose from."""
    named, more = ", ".join(ways[:_MOST_CLONES]), len(ways) - _MOST_CLONES
    clones = f"{named} and {more} more, which `status` lists" if more > 0 else named
    return reword_refusal(refusal, reasons.IN_A_FOLDER(cause=refusal.message, clones=clones))


def explain_bare_repository(git_dir: str, worktrees: Sequence[Checkout]) -> Refusal:
    """Refuse a call at a bare repository, naming its worktrees, those with a store first."""
    if not worktrees:
        return reasons.BARE_WITHOUT_WORKTREES(git_dir=git_dir, quoted=quote(git_dir))
    shown = sorted(worktrees, key=lambda worktree: not worktree.has_store)[:_MOST_NAMED]
    named = ", ".join(f"{each.root} ({each.branch or 'detached'})" for each in shown)
    more = len(worktrees) - len(shown)
    return reasons.BARE(git_dir=git_dir, worktrees=f"{named} and {more} more" if more else named)


def reword_refusal(refusal: Refusal, bare: Refusal) -> Refusal:
    """Use the wording of `bare`, but keep the code of `refusal`, which callers already handle."""
    return Refusal(bare._reason._replace(code=refusal.code), bare._facts)
