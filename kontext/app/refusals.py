"""The worktrees of a bare repository that a call was started at, or aimed at."""

import os

from kontext.adapters.disk_spelling import real_path
from kontext.adapters.git.working_copies import bare_repository_near
from kontext.adapters.programs import is_read_only
from kontext.app.call import Call
from kontext.domain import reasons
from kontext.domain.hosts import reasons as host_reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.bare import bare_refusal, in_place_of


def bare_at_start(call: Call) -> Refusal | None:
    return None if call.home else _bare_near(call, call.probe.start)


def naming_worktrees(call: Call, dir: str | None, refusal: Refusal) -> Refusal:
    """A refusal for want of a checkout, with the ones at hand if a bare repository has any."""
    bare = None
    if dir and refusal._reason == reasons.DIR_OUTSIDE:
        bare = _bare_near(call, real_path(os.path.join(call.probe.start, dir)))
    elif refusal.code == "no_owner":
        bare = bare_at_start(call)
    return in_place_of(refusal, bare) if bare else refusal


def _bare_near(call: Call, place: str) -> Refusal | None:
    dirs = bare_repository_near(place)
    return bare_refusal(dirs.git_dir, call.probe.worktrees_of(dirs)) if dirs else None


# MERGED: Saying so when a change failed because the git directory is read-only, as a sandbox m


def naming_the_sandbox(call: Call, tool: str | None, refusal: Refusal) -> Refusal:
    """`tool` does the same over MCP. Hosts start its server outside their sandbox."""
    if refusal.code not in ("io_error", "git_failed"):
        return refusal
    folders = {
        each for dirs in call.probe.dirs.values() for each in (dirs.git_dir, dirs.common_dir)
    }
    named = [folder for folder in folders if f"{folder}/" in refusal.message]
    if not any(is_read_only(f"{folder}{own}") for folder in named for own in ("", "/kontext")):
        return refusal
    reason = host_reasons.SANDBOXED if tool else host_reasons.SANDBOXED_WITHOUT_TOOL
    return reason._replace(code=refusal.code)(failure=refusal.message, tool=tool)
