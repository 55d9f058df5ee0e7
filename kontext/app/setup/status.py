"""status: the topology, what is wrong with it or with the machine, and what mends that."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result, Success

from kontext.adapters import hook_listener
from kontext.adapters.errors import MachineError
from kontext.adapters.git import directories, working_copies
from kontext.adapters.state.inbox import InboxStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.clones import find_clones, get_folder
from kontext.app.knowledge.freshness import read_freshness
from kontext.app.knowledge.record_folders import gather_passed_over
from kontext.app.knowledge.snapshot import find_fallback_view, read_knowledge
from kontext.app.knowledge.state import find_state_owner
from kontext.app.notes import attempt_quietly
from kontext.app.requests import Request
from kontext.app.setup.installed import (
    can_run,
    check_store_ignored,
    plan_host_files,
    read_git_hooks,
)
from kontext.app.sharing.inherit import read_source_status
from kontext.domain import limits, reasons
from kontext.domain.git_hooks.installation import GitHook
from kontext.domain.hosts.connections import HostConnection, examine_hosts
from kontext.domain.hosts.hook_servers import AgentHooks, describe_agent_hooks
from kontext.domain.hosts.host import PROGRAM
from kontext.domain.hosts.reasons import NOT_ON_PATH, SOCKET_FOLDER_SHARED
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.knowledge.passed_over import PassedOver, render_passed_over
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Note, Refusal, make_note
from kontext.domain.review.validation import list_checkout_problems
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import is_chosen_folder, may_change
from kontext.domain.routing.git_dirs import GitDirs, explain_defect
from kontext.domain.routing.relations import Relations, Repo, describe_folder_of_clones
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing.sources import SourceStatus
from kontext.domain.text import fit_line, format_count


class Setup(NamedTuple):
    hosts: Sequence[HostConnection] = ()
    git_hooks: Sequence[GitHook] = ()
    problems: Sequence[Refusal] = ()


def _find_machine_problems(call: Call, checkout: Checkout) -> list[Refusal]:
    if checkout._defect:
        return [explain_defect(checkout.root, checkout._defect)]
    repository, found = call.repository(checkout), []
    if failure := repository.cache.check():
        found.append(reasons.CACHE_FAILED(path=repository.cache.path, failure=failure))
    state = InboxStore(find_state_owner(call, checkout))
    for probe in (repository.check, state.check):
        try:
            probe()
        except MachineError as error:
            found.append(error.refusal)
    return found


def _report_unusable_copies(call: Call, checkouts: Sequence[Checkout]) -> list[Refusal]:
    """The working copies that git cannot use, in and around a checkout and then its submodules."""
    found: list[GitDirs | None] = []
    for checkout in filter(call.relations().in_workspace, checkouts):
        declared = call.relations().declared_submodules(checkout).values()
        found += (call.probe.dirs.get(submodule.root) for submodule in declared)
        # A search runs git, which is too slow for hundreds of submodules that have no worktree.
        if checkout != checkouts[0] and not directories.list_linked_git_dirs(checkout.common_dir):
            continue
        with suppress(MachineError):  # `_find_machine_problems` reports a git that does not run
            found += working_copies.find_unusable_copies(call.repository(checkout).git)
    return [explain_defect(dirs.root, dirs.defect) for dirs in found if dirs and dirs.defect]


def _examine_hosts(call: Call, root: str) -> tuple[list[HostConnection], list[Refusal]]:
    files = {name: plan_host_files(call, root, host, hooks=True) for name, host in HOSTS.items()}
    examined = list(examine_hosts(files))
    call.notes.add(*(remark for each in examined for remark in each.remarks))
    hosts = [host for host, *_ in examined if host.registered or host.hooks]
    return hosts, [problem for each in examined for problem in each.problems]


def _examine_setup(call: Call, checkout: Checkout) -> Setup:
    """A checkout outside the workspace is not examined, since its untracked files are private."""
    if not may_change(call.relations(), checkout):
        return Setup()
    hosts, problems = _examine_hosts(call, checkout.root)
    own = call.notes.attempt(lambda: read_git_hooks(call, checkout), None)
    git_hooks = own.hooks() if own else []
    problems += own.problems() if own else ()
    users = [each.host for each in hosts] + ["git"] * any(hook.runs for hook in git_hooks)
    if users and not can_run(call, checkout.root, PROGRAM):
        problems.append(NOT_ON_PATH(who=" and ".join(users)))
    settings = read_knowledge(call, checkout).settings
    if checkout.has_store and (
        ignored := call.notes.attempt(lambda: check_store_ignored(call, checkout, settings), None)
    ):
        problems.append(ignored)
    return Setup(hosts, git_hooks, problems)


@dataclass(frozen=True, slots=True)
class ShownSubmodule:
    path: str
    has_store: bool
    checked_out: bool
    branch: str | None
    entries: int


@dataclass(frozen=True, slots=True)
class ShownWorktree:
    root: str
    branch: str | None
    has_store: bool


@dataclass(frozen=True, slots=True)
class ShownClone:
    root: str
    branch: str | None
    has_store: bool
    entries: int
    _link: str = field(default="", repr=False)  # the way to it, where that is not its own path


@dataclass(frozen=True, slots=True)
class ShownRefusal:
    code: str
    message: str
    hint: str


@dataclass(frozen=True)
class Status(Answer):
    repo: Repo
    has_store: bool
    entries: int
    submodules: PVector[ShownSubmodule]
    worktrees: PVector[ShownWorktree]  # the clone's other checkouts
    hosts: PVector[HostConnection]
    git_hooks: PVector[GitHook]
    problems: PVector[ShownRefusal]
    passed_over: PVector[PassedOver] = field(default=pvector(), kw_only=True)
    inherited: PVector[SourceStatus] = field(default=pvector(), kw_only=True)
    clones: PVector[ShownClone] = field(default=pvector(), kw_only=True)  # in a folder of them
    agent_hooks: AgentHooks = field(default=AgentHooks(), kw_only=True)
    _untold: int = field(default=0, kw_only=True, repr=False)  # new entries, until their commit

    def _lines(self) -> Iterator[str]:
        branch = self.repo.branch if self.repo._is_usable else "unusable by git"
        own = ShownClone(self.repo.root, branch, self.has_store, self.entries)
        for each in self.clones if self.repo.relation == "folder" else [own, *self.clones]:
            held = describe_holdings(each.branch, each.has_store, each.entries)
            yield fit_line(f"{each.root} {held}" + f", linked as {each._link}" * bool(each._link))
        for submodule in self.submodules:
            yield fit_line(f"  submodule {submodule.path} {describe_submodule(submodule)}")
        for worktree in self.worktrees:
            yield fit_line(
                f"  worktree {worktree.root} "
                + describe_holdings(worktree.branch, worktree.has_store)
            )
        yield from (f"Inherited: {source}" for source in self.inherited)
        if self.git_hooks or self.repo.relation == "folder":
            yield f"Agents: {', '.join(map(str, self.hosts)) or 'none; see `kontext connect -h`'}"
        if self.agent_hooks.pid or any(host.hooks for host in self.hosts):
            yield f"Agent hooks: {self.agent_hooks}"
        if self._untold:
            count = format_count(self._untold, "new entry", "new entries")
            yield f"Uncommitted: {count}, which agent hooks tell only after a commit"
        if self.git_hooks:  # none were looked for outside the workspace
            running = ", ".join(hook.name for hook in self.git_hooks if hook.runs)
            yield f"Git hooks: {running or 'none; `kontext hooks install` adds them'}"
        yield from render_passed_over(self.passed_over)
        yield from (f"Problem: {problem.message} {problem.hint}" for problem in self.problems)


def describe_holdings(branch: str | None, has_store: bool, entries: int = 0) -> str:
    count = f", {format_count(entries, 'entry', 'entries')}" if entries else ""
    return f"({branch or 'detached'}): {'store' if has_store else 'no store'}{count}"


def describe_submodule(submodule: ShownSubmodule) -> str:
    if not submodule.checked_out:
        return "(not checked out)"
    return describe_holdings(submodule.branch, submodule.has_store, submodule.entries)


class StatusRequest(Request[Status]):
    def run(self, call: Call) -> Result[Status, Refusal]:
        clones = attempt_quietly(lambda: find_clones(call), {})  # a failing git is a problem below
        if clones and call.home is None:
            own: Result[Status, Refusal] = Success(_report_folder(call))
        else:
            own = call.target().map(lambda checkout: _report_checkout(call, checkout))
        return own.map(lambda status: _add_agent_hooks(call, _add_clones(call, status, clones)))

    def select_notes(self, call: Call) -> PVector[Note]:
        as_problems = set(map(make_note, call.probe.failures.values()))
        notes = (note for note in call.notes.all() if note.code != "unusable")
        return pvector(note for note in notes if note not in as_problems)


def _report_checkout(call: Call, checkout: Checkout) -> Status:
    problems, submodules = _find_machine_problems(call, checkout), []
    every = {c: read_knowledge(call, c) for c in [checkout, *call.submodule_checkouts(checkout)]}
    for outer, knowledge in every.items():
        problems += list_checkout_problems(
            outer, knowledge, paths.strip_folder(checkout.root, outer.root)
        )
        for declared in call.relations().declared_submodules(outer).values():
            inner = call.decide(partial(Relations.checkout_of, submodule=declared))
            path = paths.strip_folder(checkout.root, declared.root)
            if inner is None:
                submodules.append(ShownSubmodule(path, False, False, None, 0))
            elif inner in every:
                count = len(every[inner].catalog.entries)
                submodules.append(ShownSubmodule(path, inner.has_store, True, inner.branch, count))
            else:
                problems.append(reasons.TOO_DEEP(path=path, limit=limits.SUBMODULE_DEPTH))
    find_fallback_view(call, every[checkout].view)  # for its note
    others = [each for each in call.probe.worktrees(checkout) if each.root != checkout.root]
    setup = _examine_setup(call, checkout)
    sources, of_sources = read_source_status(call, every[checkout], checkout.root)
    problems += [
        *_report_unusable_copies(call, list(every)),
        *of_sources,
        *setup.problems,
        *call.probe.failures.values(),
    ]
    return Status(
        repo=call.repo(checkout),
        has_store=checkout.has_store,
        entries=len(every[checkout].catalog.entries),
        submodules=pvector(sorted(submodules, key=lambda submodule: submodule.path.split("/"))),
        worktrees=pvector(ShownWorktree(each.root, each.branch, each.has_store) for each in others),
        hosts=pvector(setup.hosts),
        git_hooks=pvector(setup.git_hooks),
        problems=pvector(ShownRefusal(p.code, p.message, p.hint) for p in dict.fromkeys(problems)),
        passed_over=pvector(
            replace(each, path=paths.join(paths.strip_folder(checkout.root, outer.root), each.path))
            for outer, knowledge in every.items()
            for each in gather_passed_over(call, knowledge, samples=outer == checkout)
        ),
        inherited=pvector(sources),
        _untold=sum(_count_new_entries(call, knowledge) for knowledge in every.values()),
    )


def _count_new_entries(call: Call, knowledge: CheckoutKnowledge) -> int:
    """The accepted entries of which HEAD has no version."""
    if not (accepted := [e for e in knowledge.catalog.active if e.status == "accepted"]):
        return 0
    with call.notes.apart():  # Whatever cannot be read is a problem already.
        freshness = read_freshness(call, knowledge, ())
    committed = freshness.committed or ()
    return sum(not (e.file in committed or freshness.is_committed(e)) for e in accepted)


def _report_folder(call: Call) -> Status:
    start = call.probe.start
    hosts, problems = (
        _examine_hosts(call, start) if is_chosen_folder(call.probe, start) else ([], [])
    )
    if hosts and not can_run(call, start, PROGRAM):
        problems.append(NOT_ON_PATH(who=" and ".join(each.host for each in hosts)))
    return Status(
        repo=describe_folder_of_clones(start),
        has_store=False,
        entries=0,
        submodules=pvector(),
        worktrees=pvector(),
        hosts=pvector(hosts),
        git_hooks=pvector(),
        problems=pvector(ShownRefusal(p.code, p.message, p.hint) for p in problems),
    )


def _add_agent_hooks(call: Call, status: Status) -> Status:
    if folder := hook_listener.find_unusable_folder():
        shared = SOCKET_FOLDER_SHARED(folder=folder)
        problem = ShownRefusal(shared.code, shared.message, shared.hint)
        return replace(status, problems=status.problems.append(problem))
    servers = hook_listener.find_servers(call.session.environment, status.repo.root)
    return replace(status, agent_hooks=describe_agent_hooks(servers))


def _add_clones(call: Call, status: Status, checkouts: Mapping[str, Checkout]) -> Status:
    """Of a folder's clones, only what each holds and inherits. `dir` asks for one in full."""
    folder, clones = get_folder(call), []
    sources, problems = list(status.inherited), list(status.problems)
    for name, checkout in checkouts.items():
        knowledge = read_knowledge(call, checkout)
        link = "" if paths.join(folder, name) == checkout.root else name
        count = len(knowledge.catalog.entries)
        clones.append(ShownClone(checkout.root, checkout.branch, checkout.has_store, count, link))
        inherited, of_sources = read_source_status(call, knowledge, folder)
        sources += inherited
        found = (
            *_find_machine_problems(call, checkout),
            *list_checkout_problems(checkout, knowledge, name),
        )
        problems += [ShownRefusal(p.code, p.message, p.hint) for p in found]
        problems += [ShownRefusal(p.code, f"In {name}, {p.message}", p.hint) for p in of_sources]
    problems += [ShownRefusal(p.code, p.message, p.hint) for p in call.probe.failures.values()]
    return replace(
        status,
        entries=status.entries if call.base else sum(clone.entries for clone in clones),
        problems=pvector(dict.fromkeys(problems)),
        inherited=pvector(dict.fromkeys(sources)),
        clones=pvector(clones),
    )
