"""Improving a refusal with what the machine shows: a bare repository nearby, or a sandbox."""

import os

from kontext.adapters.disk_spelling import real_path
from kontext.adapters.git.working_copies import bare_repository_near
from kontext.adapters.programs import is_read_only
from kontext.app.call import Call
from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.bare import bare_refusal, in_place_of
from kontext.domain.sandbox import blame_sandbox, get_failed_path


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


def naming_the_sandbox(call: Call, tool: str | None, refusal: Refusal) -> Refusal:
    """Say so if a write failed because a git directory is read-only."""
    if not get_failed_path(refusal):
        return refusal
    folders = {f for dirs in call.probe.dirs.values() for f in (dirs.git_dir, dirs.common_dir)}
    read_only = [f for f in folders if is_read_only(f) or is_read_only(f"{f}/kontext")]
    return blame_sandbox(refusal, read_only, tool)
