"""Why a host is not connected, and what `status` finds wrong with one."""

from kontext.domain.refusals import Reason

BAD_CONFIG = Reason(
    "bad_config",
    "{file} was left untouched: {cause}.",
    "Mend it, then run: kontext connect {host} --write",
)
BROKEN_CONFIG = BAD_CONFIG._replace(cause="{file} cannot be used: {cause}.")
COMMAND_WOULD_GO = Reason(
    "would_lose_text",
    "{file} cannot be mended without losing the command of its server `kontext`, which does not "
    "start kontext on this machine: `{command}`.",
    "Correct that command or delete it, then run: kontext connect {host} --write",
)
COMMAND_KEPT = Reason(
    "custom_command",
    "The server `kontext` in {file} keeps its own command, which was not tried: `{command}`.",
    "If that does not start kontext's server, delete it and connect again.",
)
COMMAND_MENDED = Reason(
    "mended_command",
    "The server `kontext` in {file} had `{command}`, which does not start kontext on this machine.",
    "The change replaces it.",
)
EDIT_KEPT = Reason(
    "edit_kept",
    "kontext's text in {file} has been edited, and is kept as it is.",
    "To get the original, delete that text and connect again.",
)
NO_AGENT_HOOKS = Reason(
    "no_agent_hooks", "kontext has no agent hooks for {host}.", "It has them for {known}."
)
NOT_ON_PATH = Reason(
    "not_on_path",
    "`kontext` is not on PATH, so {who} cannot start it.",
    "Add its folder to PATH, or install it from its source with `uv tool install .`",
)
SOCKET_FOLDER_SHARED = Reason(
    "socket_folder_shared",
    "{folder} is not a folder that only you can enter, so no running server answers hooks.",
    "Remove it, and the server makes it again.",
)
STALE_SERVER = Reason(
    "stale_config",
    "The server `kontext` in {file} does not start kontext on this machine.",
    "Run: kontext connect {host} --write",
)
HALF_HOOKED = Reason(
    "incomplete_hooks",
    "{file} has only some of kontext's hooks.",
    "Run: kontext connect {host} --write --hooks",
)
HOOK_CAN_FAIL = Reason(
    "unguarded_hook",
    "A hook in {file} fails where kontext is not installed. Some hosts then deny the tool, as "
    "Copilot does.",
    "Run: kontext connect {host} --write --hooks",
)
REJECTED = Reason(
    "rejected_config",
    "{host} loads nothing from {file}, which has {cause}.",
    "Save it as plain JSON or TOML in UTF-8.",
)
UNSET = Reason(
    "unset_option",
    "With {file} as it is, {host} {lack}.",
    "Run: kontext connect {host} --write",
)
SANDBOXED = Reason(
    "io_error",
    "{failure} The git directory is read-only, as it is in an agent's sandbox.",
    "Call the MCP tool {tool}, whose server runs outside the sandbox. If there is no sandbox, "
    "check the permissions.",
)
SANDBOXED_WITHOUT_TOOL = SANDBOXED._replace(
    next_step="Repeat this call outside the sandbox. If there is none, check the permissions."
)
