"""Telling an agent that a write failed because its sandbox makes the git directory read-only."""

from collections.abc import Iterable

from kontext.domain.hosts.reasons import SANDBOXED, SANDBOXED_WITHOUT_TOOL
from kontext.domain.refusals import Refusal
from kontext.domain.routing.paths import is_within


def get_failed_path(refusal: Refusal) -> str | None:
    """The path that the disk or git could not use, if that is why a call was refused."""
    return refusal._facts.get("path") if refusal.code in ("io_error", "git_failed") else None


def blame_sandbox(refusal: Refusal, read_only: Iterable[str], tool: str | None) -> Refusal:
    """Reword a failure that lies in one of the `read_only` git directories.

    `tool` is the MCP tool that does the same job. Hosts start its server outside their sandbox.
    """
    path = get_failed_path(refusal)
    if not path or not any(is_within(path, folder) for folder in read_only):
        return refusal
    reason = SANDBOXED if tool else SANDBOXED_WITHOUT_TOOL
    return reason._replace(code=refusal.code)(failure=refusal.message, tool=tool)
