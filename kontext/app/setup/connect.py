"""connect: register kontext in an agent host's project files."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.disk.writing import change_files
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.clones import find_clones
from kontext.app.requests import Request, argument
from kontext.app.setup.installed import can_run, plan_host_files
from kontext.domain.hosts import reasons
from kontext.domain.hosts.connections import FileEdit, find_lost_command, list_remarks
from kontext.domain.hosts.host import PROGRAM
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.confinement import is_chosen_folder
from kontext.domain.routing.relations import Repo, describe_folder_of_clones
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets.redaction import redact_diff
from kontext.domain.text import decode, fit_line, split_lines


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
                yield fit_line(f"{change.file} already has kontext.")
            elif self.written:
                yield fit_line(f"{change.action.capitalize()}d {change.file}.")
            else:
                yield change.diff
        if self.written:
            yield HOSTS[self.host].next_step
        elif any(change.diff for change in self.changes):
            yield "Nothing was written. Repeat with --write to make this change."


class ConnectRequest(Request[Connected]):
    host: str = argument("The agent host.", positional=True, choices=tuple(HOSTS))
    _: KW_ONLY
    write: bool = argument("Make the change, and do not just print it.", default=False)
    hooks: bool = argument("Also add the hooks that tell the agent unasked.", default=False)

    def run(self, call: Call) -> Result[Connected, Refusal]:
        start = call.probe.start
        # A host's files in the user's home directory would be its settings for every project.
        if call.base is None and is_chosen_folder(call.probe, start) and find_clones(call):
            return self._connect(call, describe_folder_of_clones(start))
        return call.target().bind(lambda checkout: self._connect(call, call.repo(checkout)))

    def _connect(self, call: Call, repo: Repo) -> Result[Connected, Refusal]:
        host, by_file = HOSTS[self.host], {}
        for file, edit, flaw in plan_host_files(
            call, repo.root, host, hooks=self.hooks, in_turn=True
        ):
            if not is_successful(edit):
                return Failure(reasons.BAD_CONFIG(file=file, cause=edit.failure(), host=host.name))
            loss = find_lost_command(host, edit.unwrap())
            if loss and self.write:
                return Failure(loss)
            call.notes.add(loss, *list_remarks(edit.unwrap()))
            by_file[edit.unwrap().file] = edit.unwrap()
            call.notes.add(
                reasons.REJECTED(host=host.name, file=file, cause=flaw) if flaw else None
            )
        edits = list(by_file.values())
        if self.write:
            due = [edit for edit in edits if edit.changes]
            admitted = _admit_files(call, repo, [edit.file for edit in due])
            if not is_successful(admitted):
                return Failure(admitted.failure())
            change_files(repo.root, [(e.file, e.before, e.after) for e in due])
        if self.hooks and not host.hooks:
            known = ", ".join(each.name for each in HOSTS.values() if each.hooks)
            call.notes.add(reasons.NO_AGENT_HOOKS(host=host.name, known=known))
        if not can_run(call, repo.root, PROGRAM):
            call.notes.add(reasons.NOT_ON_PATH(who=host.name))
        changes = pvector(map(_describe_edit, edits))
        return Success(Connected(repo, host.name, self.write, changes))


def _admit_files(call: Call, repo: Repo, files: list[str]) -> Result[list[Checkout], Refusal]:
    """A plain folder's own files are in no checkout, but its `.claude` may be a clone."""
    if repo.relation == "folder":
        located = call.locate([f"{repo.root}/{file}" for file in files], None, exact=True)
        files = [file for file, found in zip(files, located, strict=True) if found.checkout]
    return call.admit_files(repo.root, files)


def _describe_edit(edit: FileEdit) -> FileChange:
    if not edit.changes:
        return FileChange(edit.file, "keep", "")
    old, new = (split_lines(decode(data or b"") or "") for data in (edit.before, edit.after))
    origin = "/dev/null" if edit.before is None else edit.file
    diff = "\n".join(difflib.unified_diff(old, new, origin, edit.file, n=1, lineterm=""))
    # The lines around the change may hold another server's token.
    safe = redact_diff(diff, "\n".join(old), "\n".join(new))
    return FileChange(edit.file, "create" if edit.before is None else "update", safe)
