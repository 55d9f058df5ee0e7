"""Moving candidates to another checkout's inbox."""

from __future__ import annotations

from collections.abc import Sequence

from returns.result import Failure, Result, Success

from kontext.app.inbox.box import Held, Inbox
from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.destination import carried_over
from kontext.domain.refusals import Refusal


def move(found: Sequence[Held], there: Inbox) -> Result[Sequence[Held], Refusal]:
    for held in found:
        if held.candidate.draft.about and not _is_same_repository(held, there):
            return Failure(reasons.CHALLENGE_STAYS(id=held.candidate.id))
    return Success([_move(held, there) for held in found])


def _is_same_repository(held: Held, there: Inbox) -> bool:
    is_same_state = held.inbox.top.common_dir == there.top.common_dir
    return is_same_state and held.candidate.address.repository == there.repository


def _move(held: Held, there: Inbox) -> Held:
    here, candidate = held.inbox, held.candidate
    draft = candidate.draft if _is_same_repository(held, there) else _translated(held, there)
    moved = candidate._replace(address=there.address(), stage="open", file=None, draft=draft)
    # Added before it is removed: a crash between the two leaves two notes, and never none.
    there.table.put([moved])
    if here.top.common_dir != there.top.common_dir:
        here.table.remove([candidate.id])
    return there.assess([moved])[0]


def _translated(held: Held, there: Inbox) -> Draft:
    """With its paths as the other repository spells them, and without the entries it named."""
    here, draft, call = held.inbox, held.candidate.draft, there.view.call
    if named := [*draft.supersedes, *draft.extends]:
        call.note(reasons.RELATIONS_LEFT(names=", ".join(named)))
    # A note of a submodule that is checked out nowhere is listed by the checkout that declares it.
    name = held.candidate.address.repository[len(here.repository) :][:1]
    mounts = call.atlas.mounts(here.checkout).values()
    origin = next((mount.root for mount in mounts if (mount.name,) == name), here.checkout.root)
    spelt = call.decide(lambda atlas: carried_over(atlas, draft.paths, origin, there.checkout))
    return draft._replace(paths=spelt, supersedes=(), extends=())
