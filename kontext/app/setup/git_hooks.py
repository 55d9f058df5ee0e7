"""hooks install, uninstall and status."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.disk.writing import lock_clone
from kontext.adapters.git.hooks import HooksFolder
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.requests import Request
from kontext.app.setup.installed import read_git_hooks
from kontext.domain.git_hooks import installation
from kontext.domain.git_hooks.installation import (
    GitHook,
    HookSlot,
    InstallStep,
    plan_install,
    plan_uninstall,
)
from kontext.domain.refusals import Refusal
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line


@dataclass(frozen=True)
class GitHooks(Answer):
    repo: Repo
    installed: bool  # whether git runs all of them in the checkout that answered
    hooks: PVector[GitHook]  # its own, then those of its submodules that have a store
    advice: str | None  # the lines to add where something else manages the hooks

    def _lines(self) -> Iterator[str]:
        for root, hooks in groupby(self.hooks, lambda hook: hook.root):
            yield fit_line(f"Git hooks of {root}")
            yield from (f"  {hook}" for hook in hooks)
        yield from filter(None, [self.advice])


class InstallRequest(Request[GitHooks]):
    def run(self, call: Call) -> Result[GitHooks, Refusal]:
        return call.target().bind(lambda checkout: self._install(call, checkout))

    def _install(self, call: Call, checkout: Checkout) -> Result[GitHooks, Refusal]:
        for each in _list_checkouts_with_stores(call, checkout):
            hooks = read_git_hooks(call, each)
            if (refusal := hooks.why_not_installable()) and each is checkout:
                return Failure(refusal)
            call.notes.add(
                refusal, *(_apply_plan(call, each, plan_install) if hooks.is_ours_to_write else ())
            )
        return Success(_report_hooks(call, checkout))


class UninstallRequest(Request[GitHooks]):
    def run(self, call: Call) -> Result[GitHooks, Refusal]:
        return call.target().map(lambda checkout: self._uninstall(call, checkout))

    def _uninstall(self, call: Call, checkout: Checkout) -> GitHooks:
        for each in [checkout, *call.submodule_checkouts(checkout)]:
            call.notes.add(*_apply_plan(call, each, plan_uninstall))
            HooksFolder(call.repository(each).git).tidy()
        return replace(_report_hooks(call, checkout), advice=None)


class HooksStatusRequest(Request[GitHooks]):
    def run(self, call: Call) -> Result[GitHooks, Refusal]:
        return call.target().map(lambda checkout: _report_hooks(call, checkout))


def _list_checkouts_with_stores(call: Call, checkout: Checkout) -> list[Checkout]:
    """A submodule has hooks of its own, which matter where it has entries to commit."""
    return [checkout, *(each for each in call.submodule_checkouts(checkout) if each.has_store)]


def _apply_plan(
    call: Call, checkout: Checkout, plan: Callable[[HookSlot], Sequence[InstallStep]]
) -> list[Refusal]:
    folder = HooksFolder(call.repository(checkout).git)
    with lock_clone(checkout.common_dir):
        return [
            installation.HOOK_MOVED(name=slot.name, path=path)
            for slot in folder.slots().values()
            for path in folder.apply(slot, plan(slot))
        ]


def _report_hooks(call: Call, checkout: Checkout) -> GitHooks:
    own, *inner = (
        read_git_hooks(call, each) for each in _list_checkouts_with_stores(call, checkout)
    )
    hooks = pvector(hook for each in (own, *inner) for hook in each.hooks())
    return GitHooks(
        call.repo(checkout), all(hook.runs for hook in own.hooks()), hooks, own.advice()
    )
