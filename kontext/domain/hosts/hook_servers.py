"""Which way agents' hooks are being answered: by a running server, or each by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kontext.domain.text import format_count


class RunningServer(NamedTuple):
    pid: int
    answered: int  # how many hooks
    is_alike: bool  # its git and its settings are those of the process that asked


@dataclass(frozen=True, slots=True)
class AgentHooks:
    answered_by: Literal["server", "hook"] = "hook"
    pid: int | None = None  # of the nearest server, even one that would not answer
    answered: int = 0  # by that server so far

    def __str__(self) -> str:
        if self.pid is None:
            return "each answers by itself; they are quicker while `kontext mcp` runs"
        server = f"process {self.pid}, {format_count(self.answered, 'hook', 'hooks')} so far"
        if self.answered_by == "server":
            return f"answered by the running server ({server})"
        return (
            f"each answers by itself if started from here; the running server ({server}) has "
            "another git, XDG_CONFIG_HOME, GIT_CONFIG_* or TZ"
        )


def describe_agent_hooks(servers: Sequence[RunningServer]) -> AgentHooks:
    """The servers come nearest first."""
    for server in sorted(servers, key=lambda each: not each.is_alike):
        return AgentHooks("server" if server.is_alike else "hook", server.pid, server.answered)
    return AgentHooks()
