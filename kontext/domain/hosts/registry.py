"""Every host that kontext knows. Commands take their choices from here."""

from kontext.domain.hosts import agents_md, claude, codex, copilot, cursor, gemini, opencode, vscode
from kontext.domain.hosts.host import Host

HOSTS: dict[str, Host] = {
    host.name: host
    for host in (
        claude.HOST,  # the first is the one that `init` suggests
        codex.HOST,
        copilot.HOST,
        cursor.HOST,
        gemini.HOST,
        vscode.HOST,
        opencode.HOST,
        agents_md.HOST,
    )
}


def is_host_client(client: str) -> bool:
    """Whether an MCP client of this name is a host's, which sends the tool list to a model."""
    return any((host.client or host.name) in client.lower() for host in HOSTS.values())
