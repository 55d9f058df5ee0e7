"""The user's own settings file, and the programs that it names."""

import os
import shutil
from collections.abc import Mapping

from returns.result import Failure, Result, Success

from kontext.adapters.user_sources import get_home, locate_settings_file
from kontext.domain.learning.settings import LearnSettings, parse_learn_settings
from kontext.domain.projects import reasons
from kontext.domain.projects.agents import Agent, UserSettings, parse_user_settings
from kontext.domain.refusals import Refusal


def read_user_settings(environment: Mapping[str, str]) -> Result[UserSettings, Refusal]:
    return _read_settings_file(environment).bind(lambda found: parse_user_settings(*found))


def read_learn_settings(environment: Mapping[str, str]) -> Result[LearnSettings, Refusal]:
    return _read_settings_file(environment).bind(lambda found: parse_learn_settings(*found))


def _read_settings_file(environment: Mapping[str, str]) -> Result[tuple[str, str], Refusal]:
    """The file's path and its text."""
    file = locate_settings_file(environment)
    try:
        with open(file, encoding="utf-8-sig") as opened:
            text = opened.read()
    except (FileNotFoundError, NotADirectoryError):
        text = ""
    except (OSError, UnicodeDecodeError) as error:
        return Failure(reasons.BAD_SETTINGS(file=file, cause=error))
    return Success((file, text))


def find_program(name: str, environment: Mapping[str, str]) -> str | None:
    """A program's absolute path. Relative PATH entries would find a repository's files."""
    if name.startswith("~/"):
        name = os.path.join(get_home(environment), name[2:])
    folders = [one for one in environment.get("PATH", "").split(os.pathsep) if os.path.isabs(one)]
    return shutil.which(name, path=os.pathsep.join(folders))


def locate_agent(agent: Agent, environment: Mapping[str, str]) -> Result[Agent, Refusal]:
    """The agent with its program's absolute path."""
    name, *arguments = agent.command
    if (program := find_program(name, {**environment, **agent.environment})) is None:
        return Failure(reasons.AGENT_MISSING(name=agent.name, cause=f"`{name}` was not found"))
    return Success(agent._replace(command=(program, *arguments)))


def list_installed_agents(settings: UserSettings, environment: Mapping[str, str]) -> list[str]:
    return [
        agent.name
        for agent in settings.agents
        if find_program(agent.command[0], {**environment, **agent.environment})
    ]
