"""A host's files in one checkout: what each holds, and what it would hold once connected."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from returns.pipeline import is_successful
from returns.result import Failure, Result

from kontext.adapters import files, programs
from kontext.app.call import Call
from kontext.domain.hosts import connection
from kontext.domain.hosts.catalogue import Hooks, Host
from kontext.domain.hosts.connection import Merge
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout

Plan = Result["Edit", str]
"""An edit, or why the file cannot be edited."""


class Edit(NamedTuple):
    file: str  # where a link within the checkout leads
    before: bytes | None
    after: bytes
    was_there: bool

    @property
    def changes(self) -> bool:
        return self.before != self.after


class HostFiles:
    def __init__(self, call: Call, checkout: Checkout) -> None:
        self._call = call
        self._root = checkout.root
        self._tree = files.WorkingTree(checkout.root)

    def can_run(self, program: str) -> bool:
        return programs.can_run(program, self._root, self._call.session.environment)

    def server(self, host: Host) -> tuple[str, Plan]:
        """Of a host's alternative files, the one that has kontext, else the first that exists."""
        merge = partial(connection.with_server, host, self.can_run)
        present = [file for file in host.files if self._tree.stamp(file)] or host.files[-1:]
        plans = [(file, self._plan(file, merge)) for file in present]
        return max(plans, key=lambda each: each[1].map(lambda e: e.was_there).value_or(False))

    def hooks(self, host: Host, hooks: Hooks) -> tuple[str, Plan]:
        return hooks.file, self._plan(hooks.file, partial(connection.with_hooks, host.name, hooks))

    def _plan(self, file: str, merge: Callable[[str], Result[Merge, str]]) -> Plan:
        # AGENTS.md is often a link to CLAUDE.md.
        [found] = self._call.locate([paths.join(self._root, file)], None, exact=True)
        if found.basis == "contained" and found.checkout and found.checkout.root == self._root:
            file = found.path
        read = self._tree.read(file)
        if not is_successful(read) and read.failure() != files.ABSENT:
            return Failure(read.failure())
        before = read.value_or(None)
        return connection.merge_bytes(before or b"", merge).map(
            lambda merged: Edit(file, before, merged[0], merged[1].was_there)
        )
