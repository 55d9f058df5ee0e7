"""Which checkouts an operation may reach. Text in a prompt must not aim a change elsewhere."""

from enum import Enum

from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.atlas import Atlas
from kontext.domain.routing.paths import is_within
from kontext.domain.routing.topology import Checkout


class Effect(Enum):
    READ = "reads"
    NOTE = "leaves a note in an inbox"
    CHANGE = "changes a checkout or runs a command"


def may_change(atlas: Atlas, checkout: Checkout) -> bool:
    if atlas.in_workspace(checkout):
        return True
    start = atlas.facts.start
    # Hosts start servers in `/` and in the user's home directory without anyone choosing to.
    was_chosen = start not in ("/", atlas.facts.user_home)
    return atlas.home is None and was_chosen and is_within(checkout.root, start)


def confine(
    atlas: Atlas, effect: Effect, target: Checkout, link: str | None = None
) -> Result[Checkout, Refusal]:
    """Admit a resolved target. `link` is the path that named it, if that leads out by a symlink."""
    if effect is not Effect.CHANGE:
        return Success(target)
    if link is not None:
        return Failure(reasons.LINK_OUT_OF_WORKSPACE(path=link))
    if not may_change(atlas, target):
        return Failure(reasons.OUTSIDE_WORKSPACE(root=target.root))
    return Success(target)
