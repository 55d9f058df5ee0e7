"""hooks install, uninstall and status."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.files import WorkingTree
from kontext.adapters.git.hooks import HooksFolder
from kontext.adapters.writing import exclusively
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.requests import Request, dir_argument
from kontext.domain.hosts import git_hooks, reasons
from kontext.domain.hosts.git_hooks import Manager, Slot, State, Step
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import one_line

_WORDS: dict[State, str] = {
    "installed": "installed",
    "called": "run by another hook",
    "absent": "not installed",
    "disabled": "not executable",
    "displaced": "removed or overwritten",
}


@dataclass(frozen=True, slots=True)
class GitHook:
    root: str
    name: str
    state: State
    keeps_earlier: bool  # a hook that was there before runs first

    @property
    def runs(self) -> bool:
        return self.state in ("installed", "called")

    def __str__(self) -> str:
        earlier = ", after the hook that was there" if self.keeps_earlier and self.runs else ""
        return f"{self.name}: {_WORDS[self.state]}{earlier}"


@dataclass(frozen=True)
class GitHooks(Answer):
    repo: Repo
    installed: bool  # whether git runs all of them in the checkout that answered
    hooks: PVector[GitHook]  # its own, then those of its submodules that have a store
    advice: str | None  # the lines to add where something else manages the hooks

    def _lines(self) -> Iterator[str]:
        for root, hooks in groupby(self.hooks, lambda hook: hook.root):
            yield one_line(f"Git hooks of {root}")
            yield from (f"  {hook}" for hook in hooks)
        yield from filter(None, [self.advice])


class Arrangement:
    """Who runs one checkout's hooks, and whether kontext is among them."""

    def __init__(self, call: Call, checkout: Checkout) -> None:
        self.root = checkout.root
        self.folder = HooksFolder(call.repository(checkout).git)
        self.configured = self.folder.configured()
        self._scripts = self.configured or self.folder.link_target()
        if self._scripts and self._scripts.endswith("/.husky/_"):  # husky writes `_` itself
            self._scripts = paths.parent(self._scripts)
        self._slots = self.folder.slots(self._scripts)
        self._manager = git_hooks.manager_of(self._slots)

    def hooks(self) -> list[GitHook]:
        settings = self._settings_of(self._manager) if self._manager else None

        def state(slot: Slot) -> State:
            is_run_for_it = self._scripts is not None and self._scripts.endswith("/.husky")
            text = slot.content if is_run_for_it else settings
            is_called = slot.content is not None and git_hooks.calls_kontext(slot.name, text)
            return "called" if is_called else git_hooks.state_of(slot)

        return [GitHook(self.root, s.name, state(s), s.has_kept) for s in self._slots.values()]

    def obstacle(self) -> Refusal | None:
        """Why kontext does not write hooks here, with the lines to add by hand."""
        if all(hook.runs for hook in self.hooks()):
            return None
        if self._manager:
            return _managed(self._manager.advice, f"{self._manager.name} manages", self.root)
        if self._scripts is None:
            return None
        cause = "core.hooksPath sets" if self.configured else "A symlink leads to"
        return _managed(git_hooks.SCRIPT_ADVICE, cause, self.root, self._scripts)

    def advice(self) -> str | None:
        """The lines for whatever manages the hooks, or is set up to."""
        if obstacle := self.obstacle():
            return obstacle.hint
        for manager in git_hooks.MANAGERS:
            settings = self._settings_of(manager)
            if settings is not None and not git_hooks.calls_kontext("pre-commit", settings):
                lines = _managed(manager.advice, "", self.root).hint
                return f"{manager.name} will replace these hooks when it is installed. {lines}"
        return None

    def install(self) -> list[Refusal]:
        is_ours_to_write = self._scripts is None and self._manager is None
        return self._apply(git_hooks.plan_install) if is_ours_to_write else []

    def uninstall(self) -> list[Refusal]:
        remarks = self._apply(git_hooks.plan_uninstall)
        self.folder.tidy()
        return remarks

    def _apply(self, plan: Callable[[Slot], Sequence[Step]]) -> list[Refusal]:
        with exclusively(paths.parent(self.folder.path)):
            return [
                reasons.HOOK_MOVED(name=slot.name, path=path)
                for slot in self.folder.slots().values()
                for path in self.folder.apply(slot, plan(slot))
            ]

    def _settings_of(self, manager: Manager) -> bytes | None:
        read = (WorkingTree(self.root).read(file).value_or(None) for file in manager.files)
        return next((data for data in read if data is not None), None)


def _managed(advice: str, cause: str, root: str, folder: str = "") -> Refusal:
    return reasons.HOOKS_MANAGED._replace(next_step=advice)(cause=cause, root=root, folder=folder)


def _reached(call: Call, checkout: Checkout) -> list[Checkout]:
    """A submodule has hooks of its own, which matter where it has entries to commit."""
    return [checkout, *(each for each in call.submodules(checkout) if each.has_store)]


def _report(call: Call, checkout: Checkout) -> GitHooks:
    own, *inner = (Arrangement(call, each) for each in _reached(call, checkout))
    hooks = pvector(hook for each in (own, *inner) for hook in each.hooks())
    is_installed = all(hook.runs for hook in own.hooks())
    return GitHooks(call.repo(checkout), is_installed, hooks, own.advice())


@dataclass(frozen=True)
class InstallRequest(Request[GitHooks]):
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[GitHooks, Refusal]:
        return call.target(self.dir).bind(lambda checkout: self._install(call, checkout))

    def _install(self, call: Call, checkout: Checkout) -> Result[GitHooks, Refusal]:
        for each in _reached(call, checkout):
            arrangement = Arrangement(call, each)
            obstacle = arrangement.obstacle()
            if obstacle and each is checkout:
                return Failure(obstacle)
            for remark in [obstacle] if obstacle else arrangement.install():
                call.note(remark)
        return Success(_report(call, checkout))


@dataclass(frozen=True)
class UninstallRequest(Request[GitHooks]):
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[GitHooks, Refusal]:
        return call.target(self.dir).map(lambda checkout: self._uninstall(call, checkout))

    def _uninstall(self, call: Call, checkout: Checkout) -> GitHooks:
        for each in [checkout, *call.submodules(checkout)]:
            for remark in Arrangement(call, each).uninstall():
                call.note(remark)
        return replace(_report(call, checkout), advice=None)


@dataclass(frozen=True)
class HooksStatusRequest(Request[GitHooks]):
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[GitHooks, Refusal]:
        return call.target(self.dir).map(lambda checkout: _report(call, checkout))
