"""What a project can be made from: templates, connectors, agents, and their modes and models."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result

from kontext.adapters.user_settings import list_installed_agents, locate_agent, read_user_settings
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request, argument
from kontext.domain.projects import reasons
from kontext.domain.projects.agents import (
    INSTALL_COMMANDS,
    Agent,
    Menu,
    MenuItem,
    Menus,
    UserSettings,
    find_default,
)
from kontext.domain.projects.editing import TEMPLATES, Template
from kontext.domain.refusals import Refusal
from kontext.domain.text import fit_line


@dataclass(frozen=True, slots=True)
class OfferedAgent:
    name: str
    installed: bool
    program: str = ""
    install: str | None = None  # the command that installs a preset's program


@dataclass(frozen=True)
class Choices(Answer):
    templates: PVector[Template]
    agents: PVector[OfferedAgent]
    default_agent: str | None
    connectors: PVector[str]
    settings_file: str

    def _lines(self) -> Iterator[str]:
        yield from (f"template {one.name}: {one.summary}" for one in self.templates)
        for agent in self.agents:
            default = ", the default" if agent.name == self.default_agent else ""
            advice = f" (`{agent.install}` installs it)" if agent.install else ""
            state = "installed" if agent.installed else f"`{agent.program}` not found{advice}"
            yield f"agent {agent.name}: {state}{default}"
        yield from (f"connector {name}" for name in self.connectors)
        yield f"Agents and connectors are defined in {self.settings_file}"


class ChoicesRequest(Request[Choices]):
    def run(self, call: Call) -> Result[Choices, Refusal]:
        environment = call.session.environment

        def offer(settings: UserSettings) -> Choices:
            installed = list_installed_agents(settings, environment)
            return Choices(
                pvector(TEMPLATES),
                pvector(
                    OfferedAgent(one.name, one.name in installed, it, INSTALL_COMMANDS.get(it))
                    for one in settings.agents
                    for it in one.command[:1]
                ),
                settings.usual_agent(installed) or None,
                pvector(server.connector.name for server in settings.servers),
                settings.file,
            )

        return read_user_settings(environment).map(offer)


@dataclass(frozen=True)
class AgentOffer(Answer):
    agent: str
    modes: PVector[MenuItem]
    models: PVector[MenuItem]
    default_mode: str | None  # what a task that chooses nothing runs with
    default_model: str | None

    def _lines(self) -> Iterator[str]:
        yield f"# Agent {self.agent}"
        yield from _format_menu("mode", self.modes, self.default_mode)
        yield from _format_menu("model", self.models, self.default_model)


def _format_menu(topic: str, items: Sequence[MenuItem], default: str | None) -> Iterator[str]:
    for item in items:
        mark = " (the default)" if item.id == default else ""
        about = " - ".join(filter(None, [item.name, item.description]))
        yield fit_line(f"{topic} {item.id}{mark}: {about}")
    if not items:
        yield f"It offers no choice of {topic}."


class AgentRequest(Request[AgentOffer]):
    # Only the agent knows what it offers, so it is started.
    name: str | None = argument(
        "A preset, or an agent from your settings; by default your usual one.",
        default=None,
        positional=True,
    )

    def run(self, call: Call) -> Result[AgentOffer, Refusal]:
        if find_spec("acp") is None:
            return Failure(reasons.NO_WORKBENCH())
        environment = call.session.environment
        return Result.do(
            _build_offer(agent, *menus)
            for checkout in call.target()
            for settings in read_user_settings(environment)
            for chosen in settings.agent(
                self.name or settings.usual_agent(list_installed_agents(settings, environment))
            )
            for agent in locate_agent(chosen, environment)
            for menus in self._find_menus(call, agent, checkout.root)
        )

    def _find_menus(self, call: Call, agent: Agent, checkout: str) -> Result[Menus, Refusal]:
        from kontext.adapters.acp.session import read_menus

        return read_menus(agent, checkout, call.session.environment)


def _build_offer(agent: Agent, modes: Menu, models: Menu) -> AgentOffer:
    return AgentOffer(
        agent.name,
        pvector(modes.items),
        pvector(models.items),
        agent.preference.mode or find_default(modes) or None,
        agent.preference.model or find_default(models) or None,
    )
