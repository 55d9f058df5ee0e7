"""VS Code's agent mode, which runs the hooks of Copilot and of Claude Code."""

from kontext.domain.hosts import copilot
from kontext.domain.hosts.fields import Fields
from kontext.domain.hosts.host import (
    COMMON_MOMENTS,
    Dialect,
    Host,
    JsonExtension,
    Moment,
    ToolNames,
)

_DIALECT = Dialect({name: at for name, at in COMMON_MOMENTS.items() if at is not Moment.PROMPT})


def _claim_event(_: str, fields: Fields) -> tuple[Dialect, Fields] | None:
    return (_DIALECT, fields) if "hookEventName" in fields else None


HOST = Host(
    name="vscode",
    title="VS Code",
    files=(".vscode/mcp.json",),
    next_step="Open this folder in VS Code, and trust the server `kontext` when it asks.",
    servers_key="servers",
    server_type="stdio",
    hooks=copilot.HOOKS._replace(rejects=JsonExtension.UTF_16),
    dialect=_DIALECT,
    claim_event=_claim_event,
    field_names={"hookEventName": "hook_event_name", "sessionId": "session_id"},
    tools=ToolNames(
        shells=("run_in_terminal", "runterminalcommand"),
        paths=("filePath",),
        path_lists=("files",),
        edit_lists=("replacements",),
    ),
)
