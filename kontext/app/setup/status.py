"""status: the topology, what is wrong with it, and what mends that."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result, Success

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.record_folders import all_passed_over
from kontext.app.knowledge.snapshot import fallback_view, knowledge_of
from kontext.app.requests import Request
from kontext.app.setup.health import examine_setup, machine_problems, unusable_copies
from kontext.app.sharing.members import checkouts_beneath
from kontext.app.sharing.source_status import sources_and_problems
from kontext.domain import limits, reasons
from kontext.domain.git_hooks.checkout_hooks import GitHook
from kontext.domain.hosts.connections import HostConnection
from kontext.domain.knowledge.passed_over import PassedOver, passed_over_lines
from kontext.domain.refusals import Note, Refusal, as_note
from kontext.domain.review.problems import checkout_problems
from kontext.domain.routing import paths
from kontext.domain.routing.relations import Relations, Repo, folder_repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing.listing import ShownSource
from kontext.domain.text import counted, one_line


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
    inherited: PVector[ShownSource] = field(default=pvector(), kw_only=True)
    clones: PVector[ShownClone] = field(default=pvector(), kw_only=True)  # in a folder of them

    def _lines(self) -> Iterator[str]:
        branch = self.repo.branch if self.repo._is_usable else "unusable by git"
        own = ShownClone(self.repo.root, branch, self.has_store, self.entries)
        for each in self.clones or [own]:
            yield one_line(f"{each.root} {holdings(each.branch, each.has_store, each.entries)}")
        for submodule in self.submodules:
            yield one_line(f"  submodule {submodule.path} {submodule_state(submodule)}")
        for worktree in self.worktrees:
            yield one_line(
                f"  worktree {worktree.root} {holdings(worktree.branch, worktree.has_store)}"
            )
        yield from (f"Inherited: {source}" for source in self.inherited)
        if self.git_hooks:  # none were looked for outside the workspace
            yield f"Agents: {', '.join(map(str, self.hosts)) or 'none; see `kontext connect -h`'}"
            running = ", ".join(hook.name for hook in self.git_hooks if hook.runs)
            yield f"Git hooks: {running or 'none; `kontext hooks install` adds them'}"
        yield from passed_over_lines(self.passed_over)
        yield from (f"Problem: {problem.message} {problem.hint}" for problem in self.problems)


def holdings(branch: str | None, has_store: bool, entries: int = 0) -> str:
    count = f", {counted(entries, 'entry', 'entries')}" if entries else ""
    return f"({branch or 'detached'}): {'store' if has_store else 'no store'}{count}"


def submodule_state(submodule: ShownSubmodule) -> str:
    if not submodule.checked_out:
        return "(not checked out)"
    return holdings(submodule.branch, submodule.has_store, submodule.entries)


class StatusRequest(Request[Status]):
    def run(self, call: Call) -> Result[Status, Refusal]:
        if clones := checkouts_beneath(call):
            return Success(_report_clones(call, clones))
        return call.target().map(lambda checkout: _report_checkout(call, checkout))

    def notes(self, call: Call, own: Iterable[Note]) -> PVector[Note]:
        as_problems = set(map(as_note, call.probe.failures.values()))
        notes = (note for note in call.notes(own) if note.code != "unusable")
        return pvector(note for note in notes if note not in as_problems)


def _report_checkout(call: Call, checkout: Checkout) -> Status:
    problems, submodules = machine_problems(call, checkout), []
    every = {c: knowledge_of(call, c) for c in [checkout, *call.submodule_checkouts(checkout)]}
    for outer, knowledge in every.items():
        problems += checkout_problems(outer, knowledge, paths.beneath(checkout.root, outer.root))
        for declared in call.relations().declared_submodules(outer).values():
            inner = call.decide(partial(Relations.checkout_of, submodule=declared))
            path = paths.beneath(checkout.root, declared.root)
            if inner is None:
                submodules.append(ShownSubmodule(path, False, False, None, 0))
            elif inner in every:
                count = len(every[inner].catalog.entries)
                submodules.append(ShownSubmodule(path, inner.has_store, True, inner.branch, count))
            else:
                problems.append(reasons.TOO_DEEP(path=path, limit=limits.SUBMODULE_DEPTH))
    fallback = fallback_view(call, every[checkout].view)
    others = [each for each in call.probe.worktrees(checkout) if each.root != checkout.root]
    setup = examine_setup(call, checkout)
    sources, of_sources = sources_and_problems(call, every[checkout], checkout.root)
    problems += [
        *unusable_copies(call, list(every)),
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
            replace(each, path=paths.join(paths.beneath(checkout.root, outer.root), each.path))
            for outer, knowledge in every.items()
            for each in all_passed_over(call, knowledge, samples=outer == checkout)
        ),
        inherited=pvector(sources),
        notes=pvector([*fallback.notes, *setup.notes]),
    )


def _report_clones(call: Call, checkouts: Sequence[Checkout]) -> Status:
    """For a folder of clones, only what each holds and inherits. `dir` asks for one in full."""
    folder, clones, sources, problems = call.probe.start, [], [], []
    for checkout in checkouts:
        knowledge, name = knowledge_of(call, checkout), paths.name_of(checkout.root)
        count = len(knowledge.catalog.entries)
        clones.append(ShownClone(checkout.root, checkout.branch, checkout.has_store, count))
        inherited, of_sources = sources_and_problems(call, knowledge, folder)
        sources += inherited
        found = (*machine_problems(call, checkout), *checkout_problems(checkout, knowledge, name))
        problems += [ShownRefusal(p.code, p.message, p.hint) for p in found]
        problems += [ShownRefusal(p.code, f"In {name}, {p.message}", p.hint) for p in of_sources]
    problems += [ShownRefusal(p.code, p.message, p.hint) for p in call.probe.failures.values()]
    return Status(
        repo=folder_repo(folder),
        has_store=False,
        entries=sum(clone.entries for clone in clones),
        submodules=pvector(),
        worktrees=pvector(),
        hosts=pvector(),
        git_hooks=pvector(),
        problems=pvector(dict.fromkeys(problems)),
        inherited=pvector(sources),
        clones=pvector(clones),
    )
