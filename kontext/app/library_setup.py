"""The workspace's methods for setting up a checkout."""

from __future__ import annotations

from returns.result import Result

from kontext.app.operations import perform
from kontext.app.session import Session
from kontext.app.setup.connect import Connected, ConnectRequest
from kontext.app.setup.git_hooks import (
    GitHooks,
    HooksStatusRequest,
    InstallRequest,
    UninstallRequest,
)
from kontext.app.setup.init import Initialized, InitRequest
from kontext.domain.refusals import Refusal


class SetupMethods:
    _session: Session

    def init(self, *, force: bool = False, dir: str | None = None) -> Result[Initialized, Refusal]:
        """Start a store, unless this or another branch has one."""
        return perform(self._session, InitRequest(force, dir))

    def connect(
        self, host: str, *, write: bool = False, hooks: bool = False, dir: str | None = None
    ) -> Result[Connected, Refusal]:
        """The change that registers kontext with an agent host; `write` makes it."""
        return perform(self._session, ConnectRequest(host, write, hooks, dir))

    def hooks_install(self, *, dir: str | None = None) -> Result[GitHooks, Refusal]:
        """Install the git hooks, and keep those that are there."""
        return perform(self._session, InstallRequest(dir))

    def hooks_uninstall(self, *, dir: str | None = None) -> Result[GitHooks, Refusal]:
        """Remove the git hooks, and put back those that were there."""
        return perform(self._session, UninstallRequest(dir))

    def hooks_status(self, *, dir: str | None = None) -> Result[GitHooks, Refusal]:
        """Which git hooks run kontext."""
        return perform(self._session, HooksStatusRequest(dir))
