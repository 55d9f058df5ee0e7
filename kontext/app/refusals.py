"""Improving a refusal with what the machine shows: the checkouts nearby, or a sandbox."""

import os

from kontext.adapters.disk.permissions import is_read_only
from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.git.working_copies import find_bare_repository_near
from kontext.app.call import Call
from kontext.app.clones import find_clones
from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import (
    explain_bare_repository,
    explain_link_out,
    name_clones,
    reword_refusal,
)
from kontext.domain.sandbox import blame_sandbox, get_failed_path


def refuse_bare_start(call: Call) -> Refusal | None:
    return None if call.home else _bare_near(call, call.probe.start)


def suggest_checkouts(call: Call, dir: str | None, refusal: Refusal) -> Refusal:
    """A refusal for want of a checkout, with those at hand: a bare repository's, or a folder's."""
    if refusal._reason == reasons.LINK_OUT_OF_WORKSPACE:
        [target] = call.locate([resolve_real_path(refusal._facts["place"])], None, exact=True)
        root = target.checkout.root if target.checkout else "DIR"
        return explain_link_out(refusal._facts["path"], root)
    if dir and refusal._reason == reasons.DIR_OUTSIDE:
        bare = _bare_near(call, resolve_real_path(os.path.join(call.probe.start, dir)))
    elif refusal.code == "no_owner" or refusal._reason == reasons.DIR_MISSING:
        bare = refuse_bare_start(call) if refusal.code == "no_owner" else None
    else:
        return refusal
    if bare:
        return reword_refusal(refusal, bare)
    ways = [] if call.home else list(find_clones(call))
    return name_clones(refusal, ways) if ways else refusal


def _bare_near(call: Call, place: str) -> Refusal | None:
    dirs = find_bare_repository_near(place)
    return explain_bare_repository(dirs.git_dir, call.probe.worktrees_of(dirs)) if dirs else None


def explain_sandbox(call: Call, tool: str | None, refusal: Refusal) -> Refusal:
    """Say so if a write failed because a git directory is read-only."""
    if not get_failed_path(refusal):
        return refusal
    folders = {f for dirs in call.probe.dirs.values() for f in (dirs.git_dir, dirs.common_dir)}
    read_only = [f for f in folders if is_read_only(f) or is_read_only(f"{f}/kontext")]
    return blame_sandbox(refusal, read_only, tool)
