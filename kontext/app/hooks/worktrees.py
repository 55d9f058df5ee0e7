"""Telling an agent that another worktree is changing its file."""

from collections.abc import Collection, Mapping, Sequence

from kontext.app.call import Call
from kontext.app.hooks.memory import SessionMemory
from kontext.app.worktrees.meetings import Neighbours
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.worktrees.telling import tell_meetings


def tell_of_worktrees(
    call: Call,
    memory: SessionMemory,
    top: Checkout,
    files: Sequence[Location],
    edited: Collection[str],
) -> str:
    """The files are in `top` or its submodules. `edited` names those that were just changed."""
    outermost = call.relations().outermost(top)
    with Neighbours(call, top, memory.recall(outermost)) as neighbours:
        meetings = [
            meeting
            for found in files
            for meeting in neighbours.find_meetings(found, is_edited=found.argument in edited)
        ]

    def choose(known: Mapping[str, str]) -> tuple[str, Mapping[str, str]]:
        text, versions = tell_meetings(meetings, known)
        return text, versions | neighbours.found_idle

    return memory.claim(outermost, choose) if meetings or neighbours.found_idle else ""
