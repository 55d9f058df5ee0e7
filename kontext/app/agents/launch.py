"""Starting a task's agent: its command and its connectors', and its session's mode and model."""

import sys
from collections.abc import Mapping
from dataclasses import replace

from pyrsistent import pmap
from returns.result import Failure, Result, Success

from kontext.adapters.acp.launch import Launch
from kontext.adapters.acp.session import AgentSession, ask_for_menus
from kontext.adapters.user_settings import (
    find_program,
    list_installed_agents,
    locate_agent,
    read_user_settings,
)
from kontext.app.agents.keeping import KeptAgents
from kontext.app.table import OPERATIONS, READ
from kontext.domain.projects import reasons
from kontext.domain.projects.agents import (
    OPENCODE_ASKING_MODE,
    Agent,
    Menus,
    Preference,
    Server,
    Topic,
    UserSettings,
    find_asking_mode,
    may_hide_default,
    pick_from_menu,
)
from kontext.domain.projects.context import Context
from kontext.domain.projects.project import Connector
from kontext.domain.projects.task import TASK_VARIABLE, Task, has_conversation
from kontext.domain.refusals import Refusal, is_successful


def prepare_launch(
    task: Task, context: Context, environment: Mapping[str, str]
) -> Result[Launch, Refusal]:
    return Result.do(
        Launch(
            agent,
            task.checkout,
            environment,
            [_describe_own_server(task), *servers],
            context.system,
            _must_ask(task, agent),
        )
        for settings in read_user_settings(environment)
        for chosen in settings.agent(task.agent)
        for agent in locate_agent(chosen, environment)
        for servers in _resolve_connectors(task, settings, environment)
    )


def prepare_replay(task: Task, environment: Mapping[str, str]) -> Result[Launch, Refusal]:
    """Launch the agent only to read its history, which needs no connector and no pin."""
    return Result.do(
        Launch(agent, task.checkout, environment)
        for settings in read_user_settings(environment)
        for chosen in settings.agent(task.agent)
        for agent in locate_agent(chosen, environment)
    )


def choose_usual_agent(task: Task, environment: Mapping[str, str]) -> str:
    """The task's own agent, else the user's default, else the first that is installed."""
    settings = read_user_settings(environment).value_or(UserSettings("", agents=()))
    if has_conversation(task) or is_successful(settings.agent(task.agent)):
        return task.agent
    return settings.usual_agent(list_installed_agents(settings, environment))


def _must_ask(task: Task, agent: Agent) -> bool:
    mode = task.mode or agent.preference.mode
    return agent.dialect == "opencode" and mode in ("", OPENCODE_ASKING_MODE)


def _describe_own_server(task: Task) -> Server:
    # Without -P, a folder named kontext in the checkout would be run in its place.
    command = (sys.executable, "-P", "-m", "kontext", "-C", task.checkout, "mcp")
    reads = tuple(each.tool for each in OPERATIONS if each.tool and each.effect is READ)
    return Server(Connector("kontext", command), pmap({TASK_VARIABLE: task.id}), reads)


def _resolve_connectors(
    task: Task, settings: UserSettings, environment: Mapping[str, str]
) -> Result[list[Server], Refusal]:
    servers = []
    for pinned in task.configuration.connectors:
        found = settings.server_as_pinned(pinned)
        if not is_successful(found):
            return Failure(found.failure())
        server = found.unwrap()
        if pinned.command:
            name, *arguments = pinned.command
            if (program := find_program(name, environment)) is None:
                return Failure(reasons.CONNECTOR_MISSING(name=pinned.name, program=name))
            server = server._replace(connector=replace(pinned, command=(program, *arguments)))
        servers.append(server)
    return Success(servers)


def _list_doubted_topics(session: AgentSession, task: Task) -> set[Topic]:
    """OpenCode reopens a session with its last model, which need not be the usual one."""
    usual = task.turns[-1].usual if task.turns else ()
    return {menu.topic for menu in session.menus if may_hide_default(menu, usual)}


def remember_plain_menus(agents: KeptAgents, session: AgentSession, task: Task) -> None:
    """Remember a reopened session's menus, if they are what a new one would begin with."""
    if not _list_doubted_topics(session, task):
        agents.menus.setdefault((session.launch.agent, session.launch.checkout), session.menus)


async def find_usual_menus(
    agents: KeptAgents, session: AgentSession, task: Task, wanted: Preference
) -> Result[Menus, Refusal]:
    """The session's menus, with what a new session would begin with as their current items."""
    agent, checkout, environment, *_ = session.launch
    own = session.menus
    remember_plain_menus(agents, session, task)
    if (new := agents.menus.get((agent, checkout))) is None:
        if _list_doubted_topics(session, task).isdisjoint(wanted.list_open_topics()):
            return Success(own)
        if not is_successful(asked := await ask_for_menus(Launch(agent, checkout, environment))):
            return asked
        new = agents.menus[agent, checkout] = asked.unwrap()
    pairs = zip(own, new, strict=True)
    return Success(Menus(*(menu._replace(current=fresh.current) for menu, fresh in pairs)))


async def apply_mode_and_model(
    session: AgentSession, menus: Menus, wanted: Preference
) -> Result[str, Refusal]:
    """Put the session into the turn's mode and model. Returns any warning."""
    agent, (modes, models) = session.launch.agent, menus
    # The model goes first, since changing it may change the mode.
    for menu, wish in ((models, wanted.model), (modes, wanted.mode)):
        picked = pick_from_menu(agent.name, menu, wish)
        if not is_successful(picked):
            return Failure(picked.failure())
        switched = await session.switch(menu.topic, picked.unwrap())
        if not is_successful(switched):
            return Failure(switched.failure())
    if wanted.mode or not modes.items or find_asking_mode(modes):
        return Success("")
    return Success(
        f"No mode of {agent.name} is known to ask before it edits, so it runs in its own, "
        f"`{modes.current}`. --mode chooses another."
    )
