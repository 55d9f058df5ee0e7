"""Which checkouts an operation may reach. Text in a prompt must not aim a change elsewhere."""

from enum import Enum

from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.defects import unusable_refusal
from kontext.domain.routing.paths import is_within
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout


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
    # Hosts start servers in `/` and in the user's home directory without anyone choosing to.
    was_chosen = start not in ("/", relations.facts.user_home)
    return was_chosen and is_within(checkout.root, start)


def confine(
    relations: Relations, effect: Effect, place: Location | None
) -> Result[Checkout, Refusal]:
    """Return the checkout of `place`, or home if that is None, unless `effect` may not reach it."""
    checkout = place.checkout if place else relations.home
    if checkout is None:
        return Failure((place and place.refusal) or reasons.NO_HOME(start=relations.facts.start))
    if checkout._defect and effect is not Effect.READ:  # even a note needs a usable git directory
        return Failure(unusable_refusal(checkout.root, checkout._defect))
    if effect is not Effect.CHANGE:
        return Success(checkout)
    if place and place.uninitialized and place.refusal:
        return Failure(place.refusal)
    if place and place.basis == "link":
        return Failure(reasons.LINK_OUT_OF_WORKSPACE(path=place.argument))
    if not may_change(relations, checkout):
        return Failure(reasons.OUTSIDE_WORKSPACE(root=checkout.root))
    return Success(checkout)
