"""Who sent an event: a session's own agent, or one of its subagents."""

import json
from typing import NamedTuple

from kontext.domain.hosts.fields import Fields, get_name


class Actor(NamedTuple):
    session: str | None = None
    agent: str | None = None  # a subagent's id

    @property
    def listener(self) -> str | None:
        """Whose context a reply lands in. A subagent has none of its parent's.

        The host is no part of the identity, since one host may have loaded two files of hooks.
        """
        return self.session and json.dumps([self.session, self.agent])

    def answers_for(self, other: "Actor") -> bool:
        """A subagent answers for itself, and a session for its subagents too."""
        return other.session == self.session and self.agent in (None, other.agent)


def identify_actor(fields: Fields) -> Actor:
    """Copilot gives a subagent's own id as its session, and names the parent apart."""
    session = get_name(fields, "parent_agent_id") or get_name(fields, "session_id")
    agent = get_name(fields, "agent_id")
    return Actor(session, None if agent == session else agent)
