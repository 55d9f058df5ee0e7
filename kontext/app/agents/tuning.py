"""Putting an open session into the mode and model that its turn shall run with."""

from returns.result import Failure, Result, Success

from kontext.adapters.acp.session import AgentSession
from kontext.domain.projects.agents import Agent
from kontext.domain.projects.menus import Preference, asking_mode, pick
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful


async def tune(session: AgentSession, agent: Agent, chosen: Preference) -> Result[str, Refusal]:
    """Agents forget this between processes, so every turn repeats it. Returns any warning."""
    wanted = chosen.over(agent.preference)
    modes, models = session.menu("mode"), session.menu("model")
    # The model goes first, since changing it may change the mode.
    for menu, wish in ((models, wanted.model), (modes, wanted.mode)):
        picked = pick(agent.name, menu, wish)
        if not is_successful(picked):
            return Failure(picked.failure())
        switched = await session.switch(menu.topic, picked.unwrap())
        if not is_successful(switched):
            return Failure(switched.failure())
    if wanted.mode or not modes.items or asking_mode(modes):
        return Success("")
    return Success(
        f"No mode of {agent.name} is known to ask before it edits, so it runs in its own, "
        f"`{modes.current}`. --mode chooses another."
    )
