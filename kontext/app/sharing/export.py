"""export: write the accepted entries as a host's own path-scoped rules files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import KW_ONLY, dataclass
from functools import partial

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result

from kontext.adapters.disk.export_log import extend_export_log, read_export_log
from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.disk.permissions import is_read_only
from kontext.adapters.disk.writing import change_files, lock_clone
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.revisions import open_revision
from kontext.app.knowledge.rules_files import find_holder
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.requests import Request, argument
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.export import plan
from kontext.domain.export.plan import (
    Action,
    ExportStep,
    compute_fingerprint,
    find_lost_edit,
    find_lost_rule,
    list_edited_steps,
    list_files_to_probe,
    plan_export,
)
from kontext.domain.export.rules_files import build_rules_files, list_exported_entries
from kontext.domain.hosts.host import RulesFormat
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.snapshot import View
from kontext.domain.reasons import SOME_UNREADABLE
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing.reasons import NOT_FETCHED
from kontext.domain.text import fit_line, format_count

_FORMATS = {name: host.rules for name, host in HOSTS.items() if host.rules}
# All but the first exist only while git has stopped at a conflict.
_CURRENT_COMMITS = ("HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")


@dataclass(frozen=True, slots=True)
class ExportedFile:
    file: str
    action: Action
    text: str | None  # what it shall hold; None for one that is removed


@dataclass(frozen=True)
class Exported(Answer):
    repo: Repo
    host: str
    written: bool
    up_to_date: bool  # as the files are after this call
    changes: PVector[ExportedFile]
    _is_check: bool = False

    def _has_failed(self) -> bool:
        return self._is_check and not self.up_to_date

    def _lines(self) -> Iterator[str]:
        changed = [change for change in self.changes if change.action != "keep"]
        for change in changed:
            verb = f"{change.action.capitalize()}d" if self.written else f"Would {change.action}"
            yield fit_line(f"{verb} {change.file}")
        if not self.up_to_date:
            yield f"Out of date, and nothing was written. Run: kontext export {self.host} --write"
        elif changed:
            yield "Commit these together with the entries."
        elif self.changes:
            yield f"Up to date: {format_count(len(self.changes), 'file')} for {self.host}."
        else:
            yield "There is no accepted entry to export."


class ExportRequest(Request[Exported]):
    host: str = argument("Whose rules files.", positional=True, choices=tuple(_FORMATS))
    _: KW_ONLY
    write: bool = argument("Make the changes, and do not just list them.", default=False)
    check: bool = argument("Exit 1 if the files are out of date.", default=False)

    def effect(self, usual: Effect) -> Effect:
        return Effect.CHANGE if self.write else usual

    def run(self, call: Call) -> Result[Exported, Refusal]:
        return call.target().bind(lambda checkout: self._export(call, checkout))

    def _export(self, call: Call, checkout: Checkout) -> Result[Exported, Refusal]:
        knowledge, repository = read_knowledge(call, checkout), call.repository(checkout)
        # The files are committed, so they must be the same for everybody.
        inheritance = read_inheritance(call, knowledge, only_committed=True, with_personal=False)
        for lacking in (each for each in inheritance.refusals if each.code == NOT_FETCHED.code):
            return Failure(lacking)
        format = _follow_link(call, checkout, _FORMATS[self.host])
        entries = list_exported_entries(inheritance)
        wanted = list(build_rules_files(self.host, format, entries, repository.tracked()))
        if left_out := len(entries) - sum(len(each.entries) for each in wanted):
            call.notes.add(plan.LEFT_OUT(count=format_count(left_out, "entry", "entries")))
        if unreadable := knowledge.catalog.unreadable:
            call.notes.add(SOME_UNREADABLE(count=format_count(len(unreadable), "file")))

        def admit_steps(steps: Sequence[ExportStep]) -> Result[Sequence[ExportStep], Refusal]:
            tree = call.reader(knowledge.view).tree
            existing = set(filter(tree.stamp, list_files_to_probe(steps, inheritance)))
            loss = find_lost_rule(self.host, steps, inheritance, existing)
            loss = loss or _check_for_edits(call, checkout, self.host, format, steps)
            if loss and self.write:
                return Failure(loss)
            # An inherited entry is written for many repositories, and some lack its files.
            own = [
                each
                for each in wanted
                if any(e.file in knowledge.catalog.records for e in each.entries)
            ]
            call.notes.add(
                *[loss] if loss else plan.list_idle_rules(steps, own, repository.tracked())
            )
            due = (step.file for step in steps if self.write and step.action != "keep")
            return call.admit_files(checkout.root, due).map(lambda _: steps)

        def carry_out(steps: Sequence[ExportStep]) -> Exported:
            for sample in wanted[:1]:
                holder, file = find_holder(call, knowledge.view, sample.file)
                if call.notes.attempt(partial(call.repository(holder).is_ignored, file), False):
                    call.notes.add(plan.IGNORED(file=sample.file))
            due = [(step.file, step.before, step.after) for step in steps if step.action != "keep"]
            if can_write_git_dir:
                # This comes first, so that a killed export leaves no file that looks edited.
                texts = (step.after for step in steps if step.after)
                extend_export_log(checkout.common_dir, list(map(compute_fingerprint, texts)))
            if self.write:
                change_files(checkout.root, due)
            return Exported(
                call.repo(checkout),
                self.host,
                self.write,
                self.write or not due,
                pvector(map(_describe_step, steps)),
                self.check,
            )

        # An agent's sandbox lets it write these files, and no lock or log in the git directory.
        can_write_git_dir = self.write and not is_read_only(checkout.common_dir)
        with lock_clone(checkout.common_dir, "export") if can_write_git_dir else nullcontext():
            present = _read_present_files(
                WorkingTree(checkout.root), format, [each.file for each in wanted]
            )
            return plan_export(self.host, wanted, present).bind(admit_steps).map(carry_out)


def _check_for_edits(
    call: Call, checkout: Checkout, host: str, format: RulesFormat, steps: Sequence[ExportStep]
) -> Refusal | None:
    """Each source of earlier texts costs more than the last, and is read only for what is left."""
    written = set(read_export_log(checkout.common_dir))
    versions: defaultdict[str, list[str]] = defaultdict(list)
    edited = list_edited_steps(steps, written, versions)
    for revision in _CURRENT_COMMITS:
        view = open_revision(call, call.view(checkout), revision).value_or(None) if edited else None
        if view is None:
            continue
        for step in edited:
            versions[step.file].append(call.reader(view).text(step.file))
        if edited := list_edited_steps(edited, written, versions):
            # The log lacks an export that a sandbox or an older release made.
            exported = _export_revision(call, view, host, format)
            for step in edited:
                versions[step.file].append(exported.get(step.file, ""))
            edited = list_edited_steps(edited, written, versions)
    return find_lost_edit(host, edited, versions)


def _export_revision(call: Call, view: View, host: str, format: RulesFormat) -> dict[str, str]:
    """The texts, by file, that the entries of a commit would be exported as."""
    knowledge = read_knowledge(call, view)
    inheritance = read_inheritance(call, knowledge, only_committed=True, with_personal=False)
    files = build_rules_files(
        host, format, list_exported_entries(inheritance), call.reader(view).tracked()
    )
    return {each.file: each.text for each in files}


def _describe_step(step: ExportStep) -> ExportedFile:
    return ExportedFile(step.file, step.action, step.after.decode() if step.after else None)


def _follow_link(call: Call, checkout: Checkout, format: RulesFormat) -> RulesFormat:
    """Teams share a rules folder by a symlink, which is followed within the checkout."""
    [found] = call.locate([paths.join(checkout.root, format.folder)], None, exact=True)
    is_inside = found.basis == "contained" and found.checkout == checkout
    return format._replace(folder=found.path) if is_inside else format


def _read_present_files(
    tree: WorkingTree, format: RulesFormat, wanted: Sequence[str]
) -> dict[str, bytes | FileError]:
    listed = (file for file in tree.scan(format.folder) if file.endswith(format.suffix))
    reads = ((file, tree.read(file)) for file in {*listed, *wanted})
    found = {file: read.unwrap() if is_successful(read) else read.failure() for file, read in reads}
    return {file: data for file, data in found.items() if data is not FileError.ABSENT}
