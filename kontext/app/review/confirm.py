"""confirm: record that entries still hold."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.adapters.git import index
from kontext.adapters.inbox_store import InboxStore
from kontext.adapters.writing import append_line, exclusively
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.state import state_owner_of
from kontext.app.notes import Notes
from kontext.app.reading.references import FoundEntry, find_entry
from kontext.app.requests import Request, argument
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.knowledge import layout
from kontext.domain.knowledge.confirmations import WITH_CHANGES, Confirmation, How
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.file_index import FileIndex
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.results import collect
from kontext.domain.review.verdict import Verdict
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets import redact
from kontext.domain.text import lines_of, one_line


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


class LogLines(NamedTuple):
    checkout: Checkout
    file: str
    text: str


class ConfirmRequest(Request[Verdicts]):
    """Record that entries still hold, having checked them against the code."""

    ids: Sequence[str] = argument("Entries' ids or references.", positional=True)
    _: KW_ONLY
    reason: str = argument("What was checked.", default="")

    def run(self, call: Call) -> Result[Verdicts, Refusal]:
        how: How = "agent" if call.session.is_agent else "bulk" if len(self.ids) > 1 else "read"
        return find_entries(call, self.ids, "confirm").map(partial(self._confirm, call, how))

    def _confirm(self, call: Call, how: How, entries: Sequence[FoundEntry]) -> Verdicts:
        by_root: dict[str, list[FoundEntry]] = {}
        for found in entries:
            by_root.setdefault(found.checkout.root, []).append(found)
        notes, plans = Notes(), []
        for together in by_root.values():
            store = InboxStore(state_owner_of(call, together[0].checkout))
            refs: dict[str | None, str] = {found.entry.file: found.ref for found in together}
            answered = [each for each in store.challenges() if each.draft.about in refs]
            lines = notes.take(log_lines(call, together, how, "-", self.reason))
            plans.append((lines, store, answered, refs))
        closed: set[str] = set()
        for lines, store, answered, refs in plans:
            record(lines)
            dropped = store.drop_if_unchanged(answered) if answered else []
            closed.update(refs[each.draft.about] for each in dropped)
        results = [
            Verdict(ref, "confirmed", "its challenges are closed" if ref in closed else "")
            for ref in (found.ref for found in entries)
        ]
        return verdicts(call, entries, results, notes)


def find_entries(
    call: Call, ids: Sequence[str], action: str
) -> Result[Sequence[FoundEntry], Refusal]:
    """Entries whose confirmations log this call may write."""
    if not ids:
        return Failure(inbox_reasons.NEEDS_IDS(action=action, where="`brief` or `log`"))
    each = (
        Result.do(
            found
            for found in find_entry(call, text, call.dir)
            for _ in call.admit_file(
                found.checkout.root, layout.confirmations_file(found.knowledge.settings)
            )
        )
        for text in dict.fromkeys(ids)
    )
    return collect(each)


def with_commands(entries: Sequence[FoundEntry]) -> Result[Sequence[FoundEntry], Refusal]:
    lacking = next((found for found in entries if found.entry.command is None), None)
    return Failure(inbox_reasons.NO_VERIFY(ref=lacking.ref)) if lacking else Success(entries)


def verdicts(
    call: Call, found: Sequence[FoundEntry], results: Sequence[Verdict], notes: Notes
) -> Verdicts:
    return Verdicts(call.repo(found[0].checkout), pvector(results), notes=notes.all())


def log_lines(
    call: Call, entries: Sequence[FoundEntry], how: How, outcome: str, reason: str
) -> Noted[LogLines]:
    """A line of the confirmations log for each of one checkout's entries."""
    checkout, knowledge = entries[0].checkout, entries[0].knowledge
    repository, settings, notes = call.repository(checkout), knowledge.settings, Notes()
    changed = FileIndex(notes.attempt(lambda: index.changed(repository.git), ()))
    who = notes.attempt(lambda: repository.read_setting("user.name"), None) or ""
    time, reason = clock.utc(), one_line(redact(reason, settings.allowed_secrets)[0], 1000)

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
    return notes.on(LogLines(checkout, layout.confirmations_file(settings), lines))


def record(lines: LogLines) -> None:
    with exclusively(lines.checkout.common_dir, "confirmations"):
        append_line(lines.checkout.root, lines.file, lines.text)
