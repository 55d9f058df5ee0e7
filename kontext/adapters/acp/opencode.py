"""What OpenCode gets through its configuration: the system prompt, and a mode that asks."""

import contextlib
import json
import secrets
import tempfile
from collections.abc import Iterator, Mapping

from kontext.domain.projects.asking import Permissions
from kontext.domain.projects.menus import OPENCODE_ASKING_MODE

PASSWORD_VARIABLE = "OPENCODE_SERVER_PASSWORD"
_CONFIGURATION = "OPENCODE_CONFIG_CONTENT"
_ASKING = {
    "mode": "primary",
    "description": "Asks before it edits, runs a command or starts a subagent.",
}


@contextlib.contextmanager
def environment_with(
    system: str, permissions: Mapping[str, Permissions], inherited: Mapping[str, str]
) -> Iterator[dict[str, str]]:
    """An environment that points OpenCode to a temporary file holding the system prompt.

    `permissions` go after those that each agent has already.
    """
    try:
        configuration = {**json.loads(inherited.get(_CONFIGURATION) or "{}")}
        instructions = [*configuration.get("instructions", [])]
        agents = {**configuration.get("agent", {})}
        agents[OPENCODE_ASKING_MODE] = _ASKING | agents.get(OPENCODE_ASKING_MODE, {})
        for name, added in permissions.items():
            agent = {**agents.get(name, {})}
            own = agent.get("permission", {})
            agent["permission"] = {**({"*": own} if isinstance(own, str) else own), **added}
            agents[name] = agent
    except (ValueError, TypeError) as error:
        raise ValueError(f"{_CONFIGURATION} does not hold a JSON object") from error
    with tempfile.NamedTemporaryFile(prefix="kontext-task-", suffix=".md") as file:
        file.write(system.encode())
        file.flush()
        yield {
            **inherited,
            _CONFIGURATION: json.dumps(
                configuration | {"instructions": [*instructions, file.name], "agent": agents}
            ),
            # Without a password, it opens a port through which any local program can drive it.
            PASSWORD_VARIABLE: secrets.token_urlsafe(),
        }
