"""status: the topology, what is wrong with it, and what mends that."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from shlex import quote

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.adapters.faults import Fault
from kontext.adapters.sqlite.candidates import Candidates
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.inbox.keeping import keeping
from kontext.app.knowledge.revisions import borrowed
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, dir_argument
from kontext.app.setup.doctor import Connection, examine
from kontext.app.setup.git_hooks import GitHook
from kontext.domain import limits, reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.atlas import objection
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted, one_line


@dataclass(frozen=True, slots=True)
class Submodule:
    path: str
    has_store: bool
    checked_out: bool
    branch: str | None
    entries: int


@dataclass(frozen=True, slots=True)
class Worktree:
    root: str
    branch: str | None
    has_store: bool


@dataclass(frozen=True, slots=True)
class Problem:
    code: str
    message: str
    hint: str

    @classmethod
    def _of(cls, refusal: Refusal) -> Problem:
        return cls(refusal.code, refusal.message, refusal.hint)


@dataclass(frozen=True)
class Status(Answer):
    repo: Repo
    has_store: bool
    entries: int
    submodules: PVector[Submodule]
    worktrees: PVector[Worktree]  # the clone's other checkouts
    hosts: PVector[Connection]
    git_hooks: PVector[GitHook]
    problems: PVector[Problem]

    def _lines(self) -> Iterator[str]:
        yield one_line(
            f"{self.repo.root} {holdings(self.repo.branch, self.has_store, self.entries)}"
        )
        for submodule in self.submodules:
            yield one_line(f"  submodule {submodule.path} {submodule_state(submodule)}")
        for worktree in self.worktrees:
            yield one_line(
                f"  worktree {worktree.root} {holdings(worktree.branch, worktree.has_store)}"
            )
        if self.git_hooks:  # none were looked for outside the workspace
            yield f"Agents: {', '.join(map(str, self.hosts)) or 'none; see `kontext connect -h`'}"
            running = ", ".join(hook.name for hook in self.git_hooks if hook.runs)
            yield f"Git hooks: {running or 'none; `kontext hooks install` adds them'}"
        yield from (f"Problem: {problem.message} {problem.hint}" for problem in self.problems)


def holdings(branch: str | None, has_store: bool, entries: int = 0) -> str:
    count = f", {counted(entries, 'entry', 'entries')}" if entries else ""
    return f"({branch or 'detached'}): {'store' if has_store else 'no store'}{count}"


def submodule_state(submodule: Submodule) -> str:
    if not submodule.checked_out:
        return "(not checked out)"
    return holdings(submodule.branch, submodule.has_store, submodule.entries)


@dataclass(frozen=True)
class StatusRequest(Request[Status]):
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Status, Refusal]:
        return call.target(self.dir).map(lambda checkout: _status(call, checkout))


def _status(call: Call, checkout: Checkout) -> Status:
    problems = list(_machine_problems(call, checkout))
    views = {each.root: View.of(call, each) for each in [checkout, *call.submodules(checkout)]}
    submodules = []
    for view in views.values():
        assert view.checkout is not None
        problems += _checkout_problems(call, view.checkout, view, checkout.root)
        for mount in call.atlas.mounts(view.checkout).values():
            inner, path = call.mounted(mount), paths.beneath(checkout.root, mount.root)
            if inner is None:
                submodules.append(Submodule(path, False, False, None, 0))
            elif inner.root in views:
                count = len(views[inner.root].catalog.entries)
                submodules.append(Submodule(path, inner.has_store, True, inner.branch, count))
            else:
                problems.append(reasons.TOO_DEEP(path=path, limit=limits.SUBMODULE_DEPTH))
    if not checkout.has_store:
        call.attempt(lambda: borrowed(call, checkout), None)  # for its note
    others = [each for each in call.survey.worktrees(checkout) if each.root != checkout.root]
    setup = examine(call, checkout)
    problems += [*setup.problems, *call.survey.troubles.values()]
    call.survey.troubles.clear()
    return Status(
        repo=call.repo(checkout),
        has_store=checkout.has_store,
        entries=len(views[checkout.root].catalog.entries),
        submodules=pvector(sorted(submodules, key=lambda submodule: submodule.path.split("/"))),
        worktrees=pvector(Worktree(each.root, each.branch, each.has_store) for each in others),
        hosts=pvector(setup.hosts),
        git_hooks=pvector(setup.git_hooks),
        problems=pvector(map(Problem._of, dict.fromkeys(problems))),
    )


def _machine_problems(call: Call, checkout: Checkout) -> Iterator[Refusal]:
    repository = call.repository(checkout)
    if trouble := repository.cache.check():
        yield reasons.CACHE_TROUBLE(path=repository.cache.path, trouble=trouble)
    state = Candidates(keeping(call, checkout).top.common_dir)
    for probe in (lambda: repository.git.run("rev-parse", "--git-dir"), state.check):
        try:
            probe()
        except Fault as fault:
            yield fault.refusal


def _checkout_problems(call: Call, checkout: Checkout, view: View, top: str) -> Iterator[Refusal]:
    within = paths.beneath(top, checkout.root)
    for declared in checkout.declarations:
        if cause := objection(declared):
            file, section = paths.join(within, ".gitmodules"), quote(f"submodule.{declared.name}")
            yield reasons.BAD_DECLARATION(
                file=file, path=declared.path, cause=cause, section=section
            )
    for flaw in [*view.store.flaws, *(f for r in view.catalog.records.values() for f in r.flaws)]:
        yield reasons.FLAWED_FILE(
            file=paths.join(within, flaw.file), line=flaw.line, cause=flaw.cause
        )
