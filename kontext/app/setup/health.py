"""For `status`: what is wrong with the machine, and with what is connected to a checkout."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories, working_copies
from kontext.adapters.inbox_store import InboxStore
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.knowledge.state import state_owner_of
from kontext.app.notes import Notes
from kontext.app.setup.installed import can_run, git_hooks_of, host_files, ignored_store
from kontext.domain import reasons
from kontext.domain.git_hooks.checkout_hooks import GitHook
from kontext.domain.hosts.connections import HostConnection, examine_hosts
from kontext.domain.hosts.host import PROGRAM
from kontext.domain.hosts.reasons import NOT_ON_PATH
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing.confinement import may_change
from kontext.domain.routing.defects import unusable_refusal
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.topology import Checkout


class Setup(NamedTuple):
    hosts: Sequence[HostConnection] = ()
    git_hooks: Sequence[GitHook] = ()
    problems: Sequence[Refusal] = ()
    notes: Sequence[Note] = ()


def machine_problems(call: Call, checkout: Checkout) -> list[Refusal]:
    if checkout._defect:
        return [unusable_refusal(checkout.root, checkout._defect)]
    repository, found = call.repository(checkout), []
    if failure := repository.cache.check():
        found.append(reasons.CACHE_FAILED(path=repository.cache.path, failure=failure))
    state = InboxStore(state_owner_of(call, checkout))
    for probe in (repository.check, state.check):
        try:
            probe()
        except MachineError as error:
            found.append(error.refusal)
    return found


def unusable_copies(call: Call, checkouts: Sequence[Checkout]) -> list[Refusal]:
    """The working copies that git cannot use, in and around a checkout and then its submodules."""
    found: list[GitDirs | None] = []
    for checkout in filter(call.relations().in_workspace, checkouts):
        declared = call.relations().declared_submodules(checkout).values()
        found += (call.probe.dirs.get(submodule.root) for submodule in declared)
        # A search runs git, which is too slow for hundreds of submodules that have no worktree.
        if checkout != checkouts[0] and not directories.linked_git_dirs(checkout.common_dir):
            continue
        with suppress(MachineError):  # `machine_problems` reports a git that does not run
            found += working_copies.unusable_copies(call.repository(checkout).git)
    return [unusable_refusal(dirs.root, dirs.defect) for dirs in found if dirs and dirs.defect]


def examine_setup(call: Call, checkout: Checkout) -> Setup:
    """A checkout outside the workspace is not examined, since its untracked files are private."""
    if not may_change(call.relations(), checkout):
        return Setup()
    files = {name: host_files(call, checkout, host, hooks=True) for name, host in HOSTS.items()}
    examined = list(examine_hosts(files))
    hosts = [host for host, *_ in examined if host.registered or host.hooks]
    problems = [problem for each in examined for problem in each.problems]
    notes = Notes(*(remark for each in examined for remark in each.remarks))
    own = notes.attempt(lambda: git_hooks_of(call, checkout), None)
    git_hooks = own.hooks() if own else []
    problems += own.problems() if own else ()
    users = [each.host for each in hosts] + ["git"] * any(hook.runs for hook in git_hooks)
    if users and not can_run(call, checkout, PROGRAM):
        problems.append(NOT_ON_PATH(who=" and ".join(users)))
    settings = knowledge_of(call, checkout).settings
    if checkout.has_store and (
        ignored := notes.attempt(lambda: ignored_store(call, checkout, settings), None)
    ):
        problems.append(ignored)
    return Setup(hosts, git_hooks, problems, notes.all())
