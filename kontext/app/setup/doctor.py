"""For status: what is connected to a checkout, and what is wrong with that."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from shlex import quote
from typing import NamedTuple

from returns.pipeline import is_successful

from kontext.adapters import files
from kontext.app.call import Call
from kontext.app.knowledge.view import View
from kontext.app.setup.git_hooks import Arrangement, GitHook
from kontext.app.setup.host_files import HostFiles
from kontext.domain.hosts import reasons
from kontext.domain.hosts.catalogue import HOSTS, Host
from kontext.domain.hosts.connection import PROGRAM
from kontext.domain.knowledge import layout
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import may_change
from kontext.domain.routing.topology import Checkout


@dataclass(frozen=True, slots=True)
class Connection:
    host: str
    registered: bool
    hooks: bool

    def __str__(self) -> str:
        if not self.hooks:
            return self.host
        return f"{self.host} ({'with hooks' if self.registered else 'hooks only'})"


class Findings(NamedTuple):
    hosts: list[Connection]
    git_hooks: list[GitHook]
    problems: list[Refusal]


def examine(call: Call, checkout: Checkout) -> Findings:
    """Nothing outside the workspace, where untracked files are not kontext's to read."""
    found = Findings([], [], [])
    if not may_change(call.atlas, checkout):
        return found
    host_files = HostFiles(call, checkout)
    for host in HOSTS.values():
        connection, problems = _examine_host(host_files, host)
        found.hosts.extend([connection] if connection.registered or connection.hooks else [])
        found.problems.extend(problems)
    if arrangement := call.attempt(lambda: Arrangement(call, checkout), None):
        found.git_hooks.extend(arrangement.hooks())
        found.problems.extend(_hook_problems(arrangement))
    users = [each.host for each in found.hosts] + ["git"] * any(h.runs for h in found.git_hooks)
    if users and not host_files.can_run(PROGRAM):
        found.problems.append(reasons.NOT_ON_PATH(who=" and ".join(users)))
    if checkout.has_store:
        ignored = call.attempt(lambda: ignored_store(View.of(call, checkout)), None)
        found.problems.extend([ignored] if ignored else [])
    return found


def ignored_store(view: View) -> Refusal | None:
    settings = view.store.settings
    probe = f"{layout.default_folder(settings, 'learning')}/entry.md"
    # git refuses to say anything about a path behind a symlink.
    if view.tree.read(probe).swap().value_or(None) == files.IS_LINK:
        return None
    if not view.repository.is_ignored(probe):
        return None
    return reasons.STORE_IGNORED(folder=settings.store_dir, probe=quote(probe))


def _examine_host(host_files: HostFiles, host: Host) -> tuple[Connection, list[Refusal]]:
    plans = [(*host_files.server(host), reasons.STALE_SERVER)]
    plans += [(*host_files.hooks(host, host.hooks), reasons.HALF_HOOKED)] if host.hooks else []
    present, problems = [], []
    for file, plan, if_lacking in plans:
        edit = plan.value_or(None)
        present.append(edit is not None and edit.was_there)
        if not is_successful(plan) and plan.failure() != files.IS_LINK:
            problems.append(reasons.BROKEN_CONFIG(file=file, cause=plan.failure(), host=host.name))
        elif edit and edit.was_there and edit.changes:
            problems.append(if_lacking(file=file, host=host.name))
    is_prose = host.servers_key is None  # which people may word as they like
    return Connection(host.name, present[0], any(present[1:])), [] if is_prose else problems


def _hook_problems(arrangement: Arrangement) -> Iterator[Refusal]:
    hooks = arrangement.hooks()
    has_ours = any(slot.is_ours or slot.has_kept for slot in arrangement.folder.slots().values())
    if has_ours and arrangement.configured and not any(hook.runs for hook in hooks):
        yield reasons.HOOKS_BYPASSED(folder=arrangement.configured)
    elif has_ours:
        yield from (reasons.HOOK_BROKEN(hook=hook) for hook in hooks if not hook.runs)
