"""connect: register kontext in an agent host's project files."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.adapters.faults import Fault
from kontext.adapters.writing import remove_file, write_file
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.requests import Request, argument, dir_argument
from kontext.app.setup.host_files import Edit, HostFiles
from kontext.domain.hosts import reasons
from kontext.domain.hosts.catalogue import HOSTS
from kontext.domain.hosts.connection import PROGRAM
from kontext.domain.refusals import Refusal
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets import redact
from kontext.domain.text import decode, lines_of, one_line


@dataclass(frozen=True, slots=True)
class FileChange:
    file: str
    action: Literal["create", "update", "keep"]
    diff: str


@dataclass(frozen=True)
class Connected(Answer):
    repo: Repo
    host: str
    written: bool
    changes: PVector[FileChange]

    def _lines(self) -> Iterator[str]:
        for change in self.changes:
            if change.action == "keep":
                yield one_line(f"{change.file} already has kontext.")
            elif self.written:
                yield one_line(f"{change.action.capitalize()}d {change.file}.")
            else:
                yield change.diff
        if self.written:
            yield HOSTS[self.host].next_step
        elif any(change.diff for change in self.changes):
            yield "Nothing was written. Repeat with --write to make this change."


@dataclass(frozen=True)
class ConnectRequest(Request[Connected]):
    host: str = argument("The agent host.", positional=True, choices=tuple(HOSTS))
    write: bool = argument("Make the change, and do not just print it.", False)
    hooks: bool = argument("Also add the hooks that tell the agent unasked.", False)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Connected, Refusal]:
        return call.target(self.dir).bind(lambda checkout: self._connect(call, checkout))

    def _connect(self, call: Call, checkout: Checkout) -> Result[Connected, Refusal]:
        host, host_files = HOSTS[self.host], HostFiles(call, checkout)
        plans = [host_files.server(host)]
        if self.hooks and host.hooks:
            plans.append(host_files.hooks(host, host.hooks))
        elif self.hooks:
            known = ", ".join(each.name for each in HOSTS.values() if each.hooks)
            call.note(reasons.NO_AGENT_HOOKS(host=host.name, known=known))
        for file, plan in plans:
            if not is_successful(plan):
                return Failure(reasons.BAD_CONFIG(file=file, cause=plan.failure(), host=host.name))
        edits = [plan.unwrap() for _, plan in plans]
        if self.write:
            _write_all(checkout.root, [edit for edit in edits if edit.changes])
        if not host_files.can_run(PROGRAM):
            call.note(reasons.NOT_ON_PATH(who=host.name))
        changes = pvector(map(_described, edits))
        return Success(Connected(call.repo(checkout), host.name, self.write, changes))


def _write_all(root: str, edits: Sequence[Edit]) -> None:
    for done, edit in enumerate(edits):
        try:
            write_file(root, edit.file, edit.after)
        except Fault:
            for earlier in edits[:done]:
                if earlier.before is None:
                    remove_file(root, earlier.file)
                else:
                    write_file(root, earlier.file, earlier.before)
            raise


def _described(edit: Edit) -> FileChange:
    if not edit.changes:
        return FileChange(edit.file, "keep", "")
    old, new = (lines_of(decode(data or b"") or "") for data in (edit.before, edit.after))
    origin = "/dev/null" if edit.before is None else edit.file
    diff = "\n".join(difflib.unified_diff(old, new, origin, edit.file, n=1, lineterm=""))
    # The lines around the change may hold another server's token.
    return FileChange(edit.file, "create" if edit.before is None else "update", redact(diff)[0])
