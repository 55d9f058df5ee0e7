"""Who sent an event: a session's own agent, or one of its subagents."""

import json
from typing import NamedTuple


class Actor(NamedTuple):
    session: str | None = None
    agent: str | None = None  # a subagent's id

    @property
    def listener(self) -> str | None:
        """Whose context a reply lands in. A subagent has none of its parent's.

        The host is no part of the identity, since one host may have loaded two files of hooks.
        """
        agent = None if self.agent == self.session else self.agent
        return self.session and json.dumps([self.session, agent])

    def answers_for(self, other: "Actor") -> bool:
        """A subagent answers for itself, and a session for its subagents too.

        Copilot gives a subagent's id as its session, so such a one may be any session's.
        """
        if self.agent:
            return other.agent == self.agent
        return other.session in (self.session, other.agent)
