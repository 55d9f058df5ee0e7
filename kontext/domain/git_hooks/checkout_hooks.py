"""Who runs one checkout's git hooks, and whether kontext is among them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from kontext.domain.git_hooks import installation, reasons
from kontext.domain.git_hooks.installation import HookState, Manager, Slot
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths

_WORDS: dict[HookState, str] = {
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
    state: HookState
    keeps_earlier: bool  # a hook that was there before runs first

    @property
    def runs(self) -> bool:
        return self.state in ("installed", "called")

    def __str__(self) -> str:
        earlier = ", after the hook that was there" if self.keeps_earlier and self.runs else ""
        return f"{self.name}: {_WORDS[self.state]}{earlier}"


class CheckoutHooks(NamedTuple):
    root: str
    hooks_path: str | None  # `core.hooksPath`, if it leads somewhere else
    scripts: str | None  # the folder of scripts that git runs in place of its own hooks
    slots: Mapping[str, Slot]  # of the folder that git runs
    own_slots: Mapping[str, Slot]  # of the clone's own hooks folder
    manager_settings: Mapping[str, bytes]  # by the manager's name, where its file exists

    @property
    def manager(self) -> Manager | None:
        return installation.manager_of(self.slots)

    @property
    def is_ours_to_write(self) -> bool:
        return self.scripts is None and self.manager is None

    def hooks(self) -> list[GitHook]:
        settings = self.manager_settings.get(self.manager.name) if self.manager else None
        is_husky = self.scripts is not None and self.scripts.endswith("/.husky")

        def state(slot: Slot) -> HookState:
            text = slot.content if is_husky else settings
            is_called = slot.content is not None and installation.calls_kontext(slot.name, text)
            return "called" if is_called else installation.state_of(slot)

        return [GitHook(self.root, s.name, state(s), s.has_kept) for s in self.slots.values()]

    def why_not_installable(self) -> Refusal | None:
        """The refusal's hint has the lines to add by hand."""
        if self.is_ours_to_write or all(hook.runs for hook in self.hooks()):
            return None
        if self.manager:
            return self._refuse_as_managed(self.manager.advice, f"{self.manager.name} manages")
        cause = "core.hooksPath sets" if self.hooks_path else "A symlink leads to"
        return self._refuse_as_managed(installation.SCRIPT_ADVICE, cause)

    def advice(self) -> str | None:
        """The lines for whatever manages the hooks, or is set up to."""
        if refusal := self.why_not_installable():
            return refusal.hint
        for manager in installation.MANAGERS:
            settings = self.manager_settings.get(manager.name)
            if settings is not None and not installation.calls_kontext("pre-commit", settings):
                lines = self._refuse_as_managed(manager.advice, "").hint
                return f"{manager.name} will replace these hooks when it is installed. {lines}"
        return None

    def problems(self) -> Iterator[Refusal]:
        hooks = self.hooks()
        was_installed = any(slot.is_ours or slot.has_kept for slot in self.own_slots.values())
        if was_installed and self.hooks_path and not any(hook.runs for hook in hooks):
            yield reasons.HOOKS_BYPASSED(folder=self.hooks_path)
        elif was_installed:
            yield from (reasons.HOOK_BROKEN(hook=hook) for hook in hooks if not hook.runs)

    def _refuse_as_managed(self, advice: str, cause: str) -> Refusal:
        reason = reasons.HOOKS_MANAGED._replace(next_step=advice)
        return reason(cause=cause, root=self.root, folder=self.scripts)


def scripts_folder(hooks_folder: str | None) -> str | None:
    """Where people write their hooks. Husky runs generated ones from a `_` inside that."""
    is_generated = hooks_folder is not None and hooks_folder.endswith("/.husky/_")
    return paths.parent(hooks_folder) if hooks_folder and is_generated else hooks_folder
