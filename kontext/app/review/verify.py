"""trust: a person approves entries' verify commands for this clone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY

from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.adapters.inbox_store import InboxStore
from kontext.adapters.processes import run_command
from kontext.app.call import Call
from kontext.app.knowledge.state import state_owner_of
from kontext.app.notes import Notes
from kontext.app.reading.references import FoundEntry
from kontext.app.requests import Request, argument
from kontext.app.review.confirm import (
    LogLines,
    Verdicts,
    find_entries,
    log_lines,
    record,
    verdicts,
    with_commands,
)
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.review.change import Change
from kontext.domain.review.verdict import Verdict, commands_for
from kontext.domain.secrets import redact
from kontext.domain.text import lines_of, one_line


class TrustRequest(Request[Verdicts]):
    ids: Sequence[str] = argument("Entries' ids or references.", positional=True)
    _: KW_ONLY
    yes: bool = argument("Do not ask.", default=False)

    def run(self, call: Call) -> Result[Verdicts, Refusal]:
        found = find_entries(call, self.ids, "trust").bind(with_commands)
        return found.bind(lambda entries: self._trust(call, entries))

    def _trust(self, call: Call, entries: Sequence[FoundEntry]) -> Result[Verdicts, Refusal]:
        for found in entries:
            what = (
                f"{found.ref} runs, in {one_line(found.checkout.root)}:\n    {found.entry.verify}"
            )
            if not (self.yes or call.session.ask(f"{what}\nLet agents run it?")):
                return Failure(
                    inbox_reasons.NOT_APPROVED(ref=found.ref, command=found.entry.verify)
                )
        results = [Verdict(found.ref, "trusted", found.entry.verify or "") for found in entries]
        for found, result in zip(entries, results, strict=True):
            InboxStore(state_owner_of(call, found.checkout)).trust(result.detail, clock.utc())
        return Success(verdicts(call, entries, results, Notes()))


# MERGED: verify: run entries' trusted commands.


_OUTPUT_LINES = 20
_SECONDS = 60


class VerifyRequest(Request[Verdicts]):
    """Run entries' `verify` commands, if a person has trusted them, and record the outcome."""

    ids: Sequence[str] = argument("Entries' ids or references.", positional=True)
    _: KW_ONLY
    timeout: int = argument(
        "Seconds to allow each command.", default=_SECONDS, bounds=(1, 3600), tool_help=None
    )

    def run(self, call: Call) -> Result[Verdicts, Refusal]:
        return Result.do(
            self._verify_all(call, found)
            for found in find_entries(call, self.ids, "verify").bind(with_commands)
            for _ in _require_trust(call, found)
        )

    def _verify_all(self, call: Call, entries: Sequence[FoundEntry]) -> Verdicts:
        """Nothing is recorded until every command has run, so a cancelled call leaves nothing."""
        notes = Notes()
        outcomes = [notes.take(self._verify(call, found)) for found in entries]
        for _, lines in outcomes:
            record(lines)
        return verdicts(call, entries, [verdict for verdict, _ in outcomes], notes)

    def _verify(self, call: Call, found: FoundEntry) -> Noted[tuple[Verdict, LogLines]]:
        command, root = found.entry.verify or "", found.checkout.root
        verdict = _run(call, found.ref, command, root, self.timeout)
        outcome, detail = ("0", verdict.detail) if verdict.detail else ("1", "exit status 0")
        lines, notes = log_lines(call, [found], "verify", outcome, detail)
        return Noted((verdict, lines), notes)


def verify_change(call: Call, change: Change) -> Iterator[Verdict]:
    """Run a change's commands and record nothing. A submodule that is read at its pin runs none."""
    if (checkout := change.after.view.checkout) is None:
        return
    store = InboxStore(state_owner_of(call, checkout))
    for ref, command in commands_for(change):
        if store.is_trusted(command):
            yield _run(call, ref, command, checkout.root, _SECONDS)
        else:
            yield Verdict(ref, "untrusted", f"it was not run; a person can `kontext trust {ref}`")


def _run(call: Call, ref: str, command: str, root: str, seconds: int) -> Verdict:
    code, output = run_command(command, root, call.session.environment, seconds)
    if code == 0:
        return Verdict(ref, "passed", "")
    detail = f"killed after {seconds} seconds" if code is None else f"exit status {code}"
    tail = (one_line(line, 300) for line in lines_of(redact(output)[0])[-_OUTPUT_LINES:])
    return Verdict(ref, "failed", detail, "\n".join(tail))


def _require_trust(call: Call, entries: Sequence[FoundEntry]) -> Result[None, Refusal]:
    for found in entries:
        command = found.entry.verify or ""
        if not InboxStore(state_owner_of(call, found.checkout)).is_trusted(command):
            return Failure(inbox_reasons.UNTRUSTED_VERIFY(ref=found.ref, command=command))
    return Success(None)
