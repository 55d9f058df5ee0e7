"""What Codex must be told through its environment before it uses the servers that it is given."""

import json
from collections.abc import Mapping

_CONFIGURATION = "CODEX_CONFIG"
# Each turn is a new process, and Codex would call its model before kontext's server is up.
_PATIENCE = {"mcp_optional_startup_grace_ms": 15_000}


def with_our_servers(environment: Mapping[str, str]) -> dict[str, str]:
    """Other agents ignore these variables, so Codex may go by any name in the settings."""
    try:
        configuration = json.dumps(_PATIENCE | json.loads(environment.get(_CONFIGURATION) or "{}"))
    except (ValueError, TypeError):
        configuration = environment[_CONFIGURATION]  # Codex will say what is wrong with it
    return {
        # Otherwise Codex drops a server that its own configuration names too, and the `kontext`
        # that `connect codex` puts there knows of no task.
        "DISABLE_MCP_CONFIG_FILTERING": "true",
        **environment,
        _CONFIGURATION: configuration,
    }
