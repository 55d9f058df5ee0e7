"""confirm, trust and verify: recording that entries hold, by a reading or by their commands."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.adapters.disk.writing import append_line, lock_clone
from kontext.adapters.git import index
from kontext.adapters.processes import run_command
from kontext.adapters.state.inbox import InboxStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.state import find_state_owner
from kontext.app.reading.references import FoundEntry, find_entry_quietly
from kontext.app.requests import Request, argument
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.inbox.capture import require_active
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.confirmations import WITH_CHANGES, Confirmation, How
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import FileIndex
from kontext.domain.refusals import Refusal, collect
from kontext.domain.review.change import CheckoutChange
from kontext.domain.review.report import Verdict, list_verify_commands
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets.redaction import redact
from kontext.domain.text import fit_line, split_lines

_OUTPUT_LINES = 20
_SECONDS = 60


@dataclass(frozen=True)
class Verdicts(Answer):
    repo: Repo
    results: PVector[Verdict]

    def _lines(self) -> Iterator[str]:
        for result in self.results:
            yield fit_line(
                f"{result.ref} {result.outcome}" + (f": {result.detail}" if result.detail else "")
            )
            yield from (f"    {line}" for line in split_lines(result.output))

    def _has_failed(self) -> bool:
        return any(result.outcome == "failed" for result in self.results)


class LogLines(NamedTuple):
    checkout: Checkout
    file: str
    text: str


class ConfirmRequest(Request[Verdicts]):
    """Record that entries you checked still hold."""

    ids: Sequence[str] = argument("Entries' ids or references.", positional=True)
    _: KW_ONLY
    reason: str = argument("What was checked.", default="")

    def run(self, call: Call) -> Result[Verdicts, Refusal]:
        how: How = "agent" if call.session.is_agent else "bulk" if len(self.ids) > 1 else "read"
        found = _find_entries(call, self.ids, "confirm")
        return found.map(lambda entries: self._confirm(call, how, entries))

    def _confirm(self, call: Call, how: How, entries: Sequence[FoundEntry]) -> Verdicts:
        by_root: dict[str, list[FoundEntry]] = {}
        for found in entries:
            by_root.setdefault(found.checkout.root, []).append(found)
        plans = []
        for together in by_root.values():
            store = InboxStore(find_state_owner(call, together[0].checkout))
            refs: dict[str | None, str] = {found.entry.file: found.ref for found in together}
            answered = [each for each in store.challenges() if each.draft.about in refs]
            lines = _build_log_lines(call, together, how, "-", self.reason)
            plans.append((lines, store, answered, refs))
        closed: set[str] = set()
        for lines, store, answered, refs in plans:
            _append_log_lines(lines)
            dropped = store.drop_if_unchanged(answered) if answered else []
            closed.update(refs[each.draft.about] for each in dropped)
        results = [
            Verdict(ref, "confirmed", "its challenges are closed" if ref in closed else "")
            for ref in (found.ref for found in entries)
        ]
        return _build_verdicts(call, entries, results)


def _find_entries(
    call: Call, ids: Sequence[str], action: str
) -> Result[Sequence[FoundEntry], Refusal]:
    """Entries that still bind, and whose confirmations log this call may write."""
    if not ids:
        return Failure(inbox_reasons.NEEDS_IDS(action=action, where="`brief` or `log`"))
    each = (
        Result.do(
            found
            for found in find_entry_quietly(call, text, call.dir)
            for _ in require_active(found.knowledge, found.entry, action)
            for _ in call.admit_file(
                found.checkout.root, layout.get_confirmations_file(found.knowledge.settings)
            )
        )
        for text in dict.fromkeys(ids)
    )
    return collect(each)


def _require_commands(entries: Sequence[FoundEntry]) -> Result[Sequence[FoundEntry], Refusal]:
    lacking = next((found for found in entries if found.entry.command is None), None)
    return Failure(inbox_reasons.NO_VERIFY(ref=lacking.ref)) if lacking else Success(entries)


def _build_verdicts(
    call: Call, found: Sequence[FoundEntry], results: Sequence[Verdict]
) -> Verdicts:
    return Verdicts(call.repo(found[0].checkout), pvector(results))


def _build_log_lines(
    call: Call, entries: Sequence[FoundEntry], how: How, outcome: str, reason: str
) -> LogLines:
    """A line of the confirmations log for each of one checkout's entries."""
    checkout, knowledge = entries[0].checkout, entries[0].knowledge
    repository, settings = call.repository(checkout), knowledge.settings
    changed = FileIndex(call.notes.attempt(lambda: index.list_changed_files(repository.git), ()))
    who = call.notes.attempt(lambda: repository.read_setting("user.name"), None) or ""
    time, reason = clock.format_utc(), fit_line(redact(reason, settings.allowed_secrets)[0], 1000)

    def line(entry: Entry) -> str:
        suffix = WITH_CHANGES if changed.covered_by(entry.paths) else ""
        return Confirmation(
            time=time,
            id=knowledge.catalog.label(entry),
            how=how,
            commit=knowledge.head + suffix if knowledge.head else "",
            who=who,
            outcome=outcome,
            reason=reason,
        ).line()

    lines = "".join(line(found.entry) for found in entries)
    return LogLines(checkout, layout.get_confirmations_file(settings), lines)


def _append_log_lines(lines: LogLines) -> None:
    with lock_clone(lines.checkout.common_dir, "confirmations"):
        append_line(lines.checkout.root, lines.file, lines.text)


class TrustRequest(Request[Verdicts]):
    ids: Sequence[str] = argument("Entries' ids or references.", positional=True)
    _: KW_ONLY
    yes: bool = argument("Do not ask.", default=False)

    def run(self, call: Call) -> Result[Verdicts, Refusal]:
        found = _find_entries(call, self.ids, "trust").bind(_require_commands)
        return found.bind(lambda entries: self._trust(call, entries))

    def _trust(self, call: Call, entries: Sequence[FoundEntry]) -> Result[Verdicts, Refusal]:
        for found in entries:
            what = (
                f"{found.ref} runs, in {fit_line(found.checkout.root)}:\n    {found.entry.verify}"
            )
            if not (self.yes or call.session.ask(f"{what}\nLet agents run it?")):
                return Failure(
                    inbox_reasons.NOT_APPROVED(ref=found.ref, command=found.entry.verify)
                )
        results = [Verdict(found.ref, "trusted", found.entry.verify or "") for found in entries]
        for found, result in zip(entries, results, strict=True):
            InboxStore(find_state_owner(call, found.checkout)).trust(
                result.detail, clock.format_utc()
            )
        return Success(_build_verdicts(call, entries, results))


class VerifyRequest(Request[Verdicts]):
    """Run entries' trusted `verify` commands."""

    ids: Sequence[str] = argument("Entries' ids or references.", positional=True)
    _: KW_ONLY
    timeout: int = argument(
        "Seconds to allow each command.", default=_SECONDS, bounds=(1, 3600), tool_help=None
    )

    def run(self, call: Call) -> Result[Verdicts, Refusal]:
        return Result.do(
            self._verify_all(call, found)
            for found in _find_entries(call, self.ids, "verify").bind(_require_commands)
            for _ in _require_trust(call, found)
        )

    def _verify_all(self, call: Call, entries: Sequence[FoundEntry]) -> Verdicts:
        """Nothing is recorded until every command has run, so a cancelled call leaves nothing."""
        outcomes = [self._verify(call, found) for found in entries]
        for _, lines in outcomes:
            _append_log_lines(lines)
        return _build_verdicts(call, entries, [verdict for verdict, _ in outcomes])

    def _verify(self, call: Call, found: FoundEntry) -> tuple[Verdict, LogLines]:
        command, root = found.entry.verify or "", found.checkout.root
        verdict = _run(call, found.ref, command, root, self.timeout)
        outcome, detail = ("0", verdict.detail) if verdict.detail else ("1", "exit status 0")
        lines = _build_log_lines(call, [found], "verify", outcome, detail)
        return (verdict, lines)


def verify_change(call: Call, change: CheckoutChange) -> Iterator[Verdict]:
    """Run a change's commands and record nothing. A submodule that is read at its pin runs none."""
    if (checkout := change.after.view.checkout) is None:
        return
    store = InboxStore(find_state_owner(call, checkout))
    for ref, command in list_verify_commands(change):
        if store.is_trusted(command):
            yield _run(call, ref, command, checkout.root, _SECONDS)
        else:
            yield Verdict(ref, "untrusted", f"it was not run; a person can `kontext trust {ref}`")


def _run(call: Call, ref: str, command: str, root: str, seconds: int) -> Verdict:
    code, output = run_command(command, root, call.session.environment, seconds)
    if code == 0:
        return Verdict(ref, "passed", "")
    detail = f"killed after {seconds} seconds" if code is None else f"exit status {code}"
    tail = (fit_line(line, 300) for line in split_lines(redact(output)[0])[-_OUTPUT_LINES:])
    return Verdict(ref, "failed", detail, "\n".join(tail))


def _require_trust(call: Call, entries: Sequence[FoundEntry]) -> Result[None, Refusal]:
    for found in entries:
        command = found.entry.verify or ""
        if not InboxStore(find_state_owner(call, found.checkout)).is_trusted(command):
            return Failure(inbox_reasons.UNTRUSTED_VERIFY(ref=found.ref, command=command))
    return Success(None)
