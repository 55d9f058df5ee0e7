"""The agents and connectors in the user's settings, and the mode and model that a turn uses."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from pyrsistent import pmap
from pyrsistent.typing import PMap
from returns.result import Failure, Result, Success

from kontext.domain.hosts.host import AgentDialect
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.projects import reasons
from kontext.domain.projects.project import Connector
from kontext.domain.refusals import Refusal

Topic = Literal["mode", "model"]
TOPICS: tuple[Topic, ...] = ("mode", "model")

OPENCODE_ASKING_MODE = "ask-first"  # kontext adds it, since OpenCode has none of its own
# The protocol does not say what a mode permits. These are the ids under which Codex, and then
# Claude Code and Gemini CLI, ask before they edit.
_ASKING_MODES = (OPENCODE_ASKING_MODE, "read-only", "default", "ask")
_IDLE_SECONDS = 600


class Preference(NamedTuple):
    """A mode's and a model's id. An empty one leaves the choice open."""

    mode: str = ""
    model: str = ""

    def over(self, other: "Preference") -> "Preference":
        return Preference(self.mode or other.mode, self.model or other.model)

    def list_open_topics(self) -> tuple[Topic, ...]:
        return tuple(topic for topic, id in zip(TOPICS, self, strict=True) if not id)


@dataclass(frozen=True, slots=True)
class MenuItem:
    id: str
    name: str
    description: str = ""


class Menu(NamedTuple):
    topic: Topic
    items: tuple[MenuItem, ...] = ()
    current: str = ""

    @property
    def ids(self) -> list[str]:
        return [item.id for item in self.items]


class Menus(NamedTuple):
    """What an agent offers, as one of its sessions was opened with."""

    modes: Menu
    models: Menu


def find_asking_mode(modes: Menu) -> str:
    """The mode that is known to ask before it edits, or an empty string."""
    return next((id for id in _ASKING_MODES if id in modes.ids), "")


def find_default(menu: Menu) -> str:
    return (find_asking_mode(menu) if menu.topic == "mode" else "") or menu.current


def name_model(models: Menu, id: str) -> str:
    """Claude Code calls a model `default`, and says only in its description which that is."""
    meant = next((item.description for item in models.items if item.id == id == "default"), "")
    return f"{id} ({meant})" if meant else id


def may_hide_default(menu: Menu, usual: Sequence[Topic]) -> bool:
    """Whether a reopened session may have kept its last turn's choice as the current one.

    `usual` has the topics in which that turn chose nothing.
    """
    is_ours = menu.topic == "mode" and bool(find_asking_mode(menu))
    return bool(menu.items) and not is_ours and menu.topic not in usual


def pick_from_menu(agent: str, menu: Menu, wanted: str) -> Result[str, Refusal]:
    """The id to run with. One that the agent does not offer is refused, and never replaced."""
    if not wanted or wanted == menu.current or wanted in menu.ids:
        return Success(wanted or find_default(menu))
    reason = reasons.NOT_ON_MENU if menu.items else reasons.NO_MENU
    return Failure(reason(name=agent, topic=menu.topic, given=wanted, ids=", ".join(menu.ids)))


class Agent(NamedTuple):
    name: str
    command: tuple[str, ...]
    dialect: AgentDialect = "acp"
    environment: PMap[str, str] = pmap()
    preference: Preference = Preference()  # for the tasks that choose nothing
    idle_seconds: int = _IDLE_SECONDS  # how long it stays after a turn, for a follow-up


class Server(NamedTuple):
    """A connector with its credentials: a command's environment, or a URL's headers."""

    connector: Connector
    credentials: PMap[str, str] = pmap()
    read_only_tools: tuple[str, ...] = ()  # known only of kontext's own


_HOST_AGENTS = sorted(
    ((name, host.agent) for name, host in HOSTS.items() if host.agent), key=lambda it: it[1].rank
)
PRESETS = tuple(Agent(name, preset.command, preset.dialect) for name, preset in _HOST_AGENTS)
INSTALL_COMMANDS = {preset.command[0]: preset.install_command for _, preset in _HOST_AGENTS}
"""The command that installs each preset's program."""


@dataclass(frozen=True, slots=True)
class UserSettings:
    file: str
    default_agent: str = ""
    agents: tuple[Agent, ...] = PRESETS
    servers: tuple[Server, ...] = ()

    def agent(self, name: str) -> Result[Agent, Refusal]:
        for agent in self.agents:
            if agent.name == name:
                return Success(agent)
        choices = ", ".join(agent.name for agent in self.agents)
        if not name:
            programs = ", ".join(f"`{agent.command[0]}`" for agent in self.agents)
            commands = "; ".join(f"`{command}`" for command in INSTALL_COMMANDS.values())
            return Failure(reasons.NO_AGENT(programs=programs, commands=commands, file=self.file))
        return Failure(reasons.UNKNOWN_AGENT(name=name, choices=choices, file=self.file))

    def usual_agent(self, installed: Sequence[str]) -> str:
        """The user's default agent, else the first that is installed, else an empty string."""
        return self.default_agent or next(iter(installed), "")

    def server(self, name: str) -> Result[Server, Refusal]:
        for server in self.servers:
            if server.connector.name == name:
                return Success(server)
        return Failure(reasons.UNKNOWN_CONNECTOR(name=name, file=self.file))

    def server_as_pinned(self, pinned: Connector) -> Result[Server, Refusal]:
        """Add current credentials to a pinned connector, unless its host or program changed."""

        def apply(current: Server) -> Result[Server, Refusal]:
            now = current.connector
            is_other_host = urlsplit(now.url)[:2] != urlsplit(pinned.url)[:2]
            is_other_program = now.command[:1] != pinned.command[:1]
            if is_other_host or (is_other_program and current.credentials):
                where = pinned.url or f"`{pinned.command[0]}`"
                return Failure(reasons.CONNECTOR_MOVED(name=pinned.name, where=where))
            return Success(Server(pinned, current.credentials))

        return self.server(pinned.name).bind(apply)


def parse_user_settings(file: str, text: str) -> Result[UserSettings, Refusal]:
    try:
        document = tomllib.loads(text)
        default = document.get("agent", "")
        if not isinstance(default, str):
            raise ValueError("`agent` must be an agent's name")
        own = [
            _parse_agent(name, table) for name, table in _read_tables(document, "agents").items()
        ]
        servers = [
            _parse_server(name, table)
            for name, table in _read_tables(document, "connectors").items()
        ]
    except ValueError as error:
        return Failure(reasons.BAD_SETTINGS(file=file, cause=error))
    presets = [preset for preset in PRESETS if all(agent.name != preset.name for agent in own)]
    return Success(UserSettings(file, default, (*own, *presets), tuple(servers)))


def _read_tables(document: Mapping[str, object], key: str) -> dict[str, dict[str, object]]:
    tables = document.get(key, {})
    if not isinstance(tables, dict) or not all(isinstance(one, dict) for one in tables.values()):
        raise ValueError(f"`{key}` must hold one table for each name, as in [{key}.NAME]")
    for name in tables:
        if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
            raise ValueError(f"the name '{name}' may hold only letters, digits, - and _")
    return tables


def _parse_agent(name: str, table: Mapping[str, object]) -> Agent:
    where = f"agents.{name}"
    base = table.get("preset", name)
    preset = next((preset for preset in PRESETS if preset.name == base), Agent(name, ()))
    if "preset" in table and not preset.command:
        raise ValueError(f"{where}.preset must be one of {', '.join(p.name for p in PRESETS)}")
    command = _parse_command(where, table.get("command", list(preset.command)))
    preference = Preference(_read_id(where, table, "mode"), _read_id(where, table, "model"))
    idle = table.get("idle_seconds", _IDLE_SECONDS)
    if type(idle) is not int or idle < 0:
        raise ValueError(f"{where}.idle_seconds must be a whole number, 0 or more")
    variables = _read_strings(where, table, "env")
    return Agent(name, command, preset.dialect, variables, preference, idle)


def _read_id(where: str, table: Mapping[str, object], key: str) -> str:
    if not isinstance(id := table.get(key, ""), str):
        raise ValueError(f"{where}.{key} must be a string: the id of one of the agent's {key}s")
    return id


def _parse_server(name: str, table: Mapping[str, object]) -> Server:
    where = f"connectors.{name}"
    if name == "kontext":
        raise ValueError("every task already has the connector 'kontext'")
    if "url" not in table:
        command = _parse_command(where, table.get("command"))
        return Server(Connector(name, command), _read_strings(where, table, "env"))
    url = table["url"]
    if "command" in table or not isinstance(url, str) or urlsplit(url).scheme[:4] != "http":
        raise ValueError(f"{where} needs either a command or an http(s) url")
    return Server(Connector(name, url=url), _read_strings(where, table, "headers"))


def _parse_command(where: str, words: object) -> tuple[str, ...]:
    if not isinstance(words, list) or not words or not all(map(_is_word, words)):
        raise ValueError(f'{where}.command must be a list of words, as in ["program", "argument"]')
    # A relative path would be looked for in the checkout, and so run a repository's file.
    if "/" in words[0] and not words[0].startswith(("/", "~/")):
        raise ValueError(f"{where}.command must start with an absolute path or a name on PATH")
    return tuple(words)


def _read_strings(where: str, table: Mapping[str, object], key: str) -> PMap[str, str]:
    values = table.get(key, {})
    if not isinstance(values, dict) or not all(map(_is_word, [*values, *values.values()])):
        raise ValueError(f"{where}.{key} must be a table of strings")
    return pmap(values)


def _is_word(value: object) -> bool:
    return isinstance(value, str) and "\0" not in value
