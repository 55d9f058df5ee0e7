"""What a project can be made from: templates, and the user's agents and connectors."""

from collections.abc import Iterator
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.adapters.user_settings import installed_agents, read_user_settings
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request
from kontext.domain.projects.agents import INSTALL_COMMANDS, UserSettings
from kontext.domain.projects.templates import TEMPLATES, Template
from kontext.domain.refusals import Refusal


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
            installed = installed_agents(settings, environment)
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
