"""confirm, verify and trust: recording that an entry still holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.iterables import Fold
from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.adapters.git import index
from kontext.adapters.processes import run_command
from kontext.adapters.writing import append_line, exclusively
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.inbox.box import Inbox
from kontext.app.inbox.items import inbox_of
from kontext.app.knowledge.finding import find_entry
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain.inbox import reasons
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.confirmations import WITH_CHANGES, Confirmation, How
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import any_covers
from kontext.domain.refusals import Refusal
from kontext.domain.secrets import redact
from kontext.domain.text import lines_of, one_line

_OUTPUT_LINES = 20


@dataclass(frozen=True, slots=True)
class Verdict:
    ref: str
    outcome: str  # confirmed, passed, failed or trusted
    detail: str
    output: str = ""  # the end of a failed command's


@dataclass(frozen=True)
class Verdicts(Answer):
    repo: Repo
    results: PVector[Verdict]

    def _lines(self) -> Iterator[str]:
        for result in self.results:
            yield one_line(
                f"{result.ref} {result.outcome}" + (f": {result.detail}" if result.detail else "")
            )
            yield from (f"    {line}" for line in lines_of(result.output))

    def _has_failed(self) -> bool:
        return any(result.outcome == "failed" for result in self.results)


class _Subject(NamedTuple):
    inbox: Inbox
    view: View
    entry: Entry

    @property
    def ref(self) -> str:
        return self.view.ref(self.entry)


@dataclass(frozen=True)
class ConfirmRequest(Request[Verdicts]):
    """Record that entries still hold, having checked them against the code."""

    ids: Sequence[str] = argument("Entries' ids or references.", positional=True)
    reason: str = argument("What was checked.", "")
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Verdicts, Refusal]:
        how: How = "agent" if call.session.is_agent else "bulk" if len(self.ids) > 1 else "read"

        def confirm(subject: _Subject) -> Verdict:
            inbox = subject.inbox
            challenges = inbox.table.challenges(inbox.repository)
            _record(subject, how, "-", self.reason)
            if answered := [each for each in challenges if each.draft.about == subject.entry.file]:
                inbox.table.put(each._replace(stage="dropped") for each in answered)
            return Verdict(
                subject.ref, "confirmed", "its challenges are closed" if answered else ""
            )

        found = _subjects(call, self.ids, self.dir, "confirm")
        return found.map(lambda subjects: _verdicts(subjects, list(map(confirm, subjects))))


@dataclass(frozen=True)
class VerifyRequest(Request[Verdicts]):
    """Run entries' `verify` commands, if a person has trusted them, and record the outcome."""

    ids: Sequence[str] = argument("Entries' ids or references.", positional=True)
    timeout: int = argument("Seconds to allow each command.", 60, bounds=(1, 3600), tool_help=None)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Verdicts, Refusal]:
        return (
            _subjects(call, self.ids, self.dir, "verify")
            .bind(_with_commands)
            .bind(self._verify_all)
        )

    def _verify_all(self, subjects: Sequence[_Subject]) -> Result[Verdicts, Refusal]:
        for subject in subjects:
            command = subject.entry.verify or ""
            if not subject.inbox.table.is_trusted(subject.inbox.repository, command):
                return Failure(reasons.UNTRUSTED_VERIFY(ref=subject.ref, command=command))
        return Success(_verdicts(subjects, list(map(self._verify, subjects))))

    def _verify(self, subject: _Subject) -> Verdict:
        view = subject.view
        code, output = run_command(
            subject.entry.verify or "", view.root, view.call.session.environment, self.timeout
        )
        detail = f"killed after {self.timeout} seconds" if code is None else f"exit status {code}"
        _record(subject, "verify", "1" if code == 0 else "0", detail)
        if code == 0:
            return Verdict(subject.ref, "passed", "")
        tail = lines_of(redact(output)[0])[-_OUTPUT_LINES:]
        return Verdict(
            subject.ref, "failed", detail, "\n".join(one_line(line, 300) for line in tail)
        )


@dataclass(frozen=True)
class TrustRequest(Request[Verdicts]):
    ids: Sequence[str] = argument("Entries' ids or references.", positional=True)
    yes: bool = argument("Do not ask.", False)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Verdicts, Refusal]:
        return (
            _subjects(call, self.ids, self.dir, "trust").bind(_with_commands).bind(self._trust_all)
        )

    def _trust_all(self, subjects: Sequence[_Subject]) -> Result[Verdicts, Refusal]:
        for _, view, entry in subjects:
            what = f"{view.ref(entry)} runs, in {one_line(view.root)}:\n    {entry.verify}"
            if not (self.yes or view.call.session.ask(f"{what}\nLet agents run it?")):
                return Failure(reasons.NOT_APPROVED(ref=view.ref(entry), command=entry.verify))
        for inbox, _, entry in subjects:
            inbox.table.trust(inbox.repository, entry.verify or "", clock.utc())
        return Success(
            _verdicts(subjects, [Verdict(s.ref, "trusted", s.entry.verify or "") for s in subjects])
        )


def _subjects(
    call: Call, ids: Sequence[str], dir: str | None, action: str
) -> Result[Sequence[_Subject], Refusal]:
    if not ids:
        return Failure(reasons.NEEDS_IDS(action=action, where="`brief` or `log`"))
    found: Result[Sequence[_Subject], Refusal] = Fold.collect(
        (
            Result.do(
                _Subject(inbox_of(call, checkout), view, entry)
                for place in call.place_of(dir)
                for checkout, view, entry in find_entry(call, text, place)
                for _ in call.admit_file(view.root, layout.confirmations_file(view.store.settings))
            )
            for text in dict.fromkeys(ids)
        ),
        Success(()),
    )
    return found


def _with_commands(subjects: Sequence[_Subject]) -> Result[Sequence[_Subject], Refusal]:
    for subject in subjects:
        if subject.entry.command is None:
            return Failure(reasons.NO_VERIFY(ref=subject.ref))
    return Success(subjects)


def _verdicts(subjects: Sequence[_Subject], results: Sequence[Verdict]) -> Verdicts:
    inbox = subjects[0].inbox
    return Verdicts(inbox.view.call.repo(inbox.checkout), pvector(results))


def _record(subject: _Subject, how: How, outcome: str, reason: str) -> None:
    _, view, entry = subject
    git, settings = view.repository.git, view.store.settings
    changed = view.call.attempt(lambda: index.changed(git), ())
    suffix = WITH_CHANGES if any(any_covers(entry.paths, file) for file in changed) else ""
    confirmation = Confirmation(
        time=clock.utc(),
        id=view.catalog.label(entry),
        how=how,
        commit=view.head + suffix if view.head else "",
        who=view.call.attempt(lambda: git.line("config", "user.name"), None) or "",
        outcome=outcome,
        reason=one_line(redact(reason, settings.allowed_secrets)[0], 1000),
    )
    with exclusively(view.dirs.common_dir, "confirmations"):
        append_line(view.root, layout.confirmations_file(settings), confirmation.line())
