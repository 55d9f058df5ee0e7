"""drift: the entries whose code changed in a range while nobody looked at them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, fields

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result, Success

from kontext.adapters.git import directories
from kontext.app.answers import Report
from kontext.app.gather.freshness import every_watch, freshness_of, listed
from kontext.app.gather.knowledge import knowledge_of
from kontext.app.gather.notes import Notes
from kontext.app.gather.ranges import ChangedCheckout, base_of, changed_checkouts
from kontext.app.gather.revisions import resolve_commit
from kontext.app.gather.topology import Call
from kontext.app.requests import Request, argument
from kontext.domain import reasons
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.markup import code_span
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.review.drift import drifted
from kontext.domain.review.wording import listed_entry
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted

_FILES_SHOWN = 5


@dataclass(frozen=True, slots=True)
class DriftedEntry(ListedEntry):
    commits: int
    changed: PVector[str]


@dataclass(frozen=True)
class Drift(Report):
    repo: Repo
    base: str | None
    entries: PVector[DriftedEntry]
    _is_a_gate: bool = False

    def _lines(self) -> Iterator[str]:
        since = f" since {self.base[:12]}" if self.base else ""
        yield f"## kontext drift: {counted(len(self.entries), 'entry', 'entries')} to review{since}"
        for entry in self.entries:
            more = ", ..." if len(entry.changed) > _FILES_SHOWN else ""
            files = ", ".join(map(code_span, entry.changed[:_FILES_SHOWN])) + more
            yield f"- {listed_entry(entry)}"
            yield f"  - {counted(entry.commits, 'commit')} changed {files}"
        if self.entries:
            yield "\nEdit each entry, `confirm` that it still holds, or `challenge` it."

    def _has_failed(self) -> bool:
        return self._is_a_gate and bool(self.entries)


class DriftRequest(Request[Drift]):
    """Entries whose paths changed since `base` without being edited or confirmed afterwards."""

    _: KW_ONLY
    base: str | None = argument(
        "Where the range starts; by default the default branch, or on it the last commit's parent.",
        default=None,
        tool_help="git revision",
    )
    fail: bool = argument(
        "Exit with status 1 if any entry has drifted.", default=False, tool_help=None
    )

    def run(self, call: Call) -> Result[Drift, Refusal]:
        return Result.do(
            self._drift(call, checkout, asked)
            for checkout in call.target()
            for asked in (
                resolve_commit(call, call.view(checkout), self.base) if self.base else Success(None)
            )
        )

    def _drift(self, call: Call, checkout: Checkout, asked: str | None) -> Drift:
        knowledge, notes = knowledge_of(call, checkout), Notes()
        view, head, base = knowledge.view, knowledge.head, base_of(call, knowledge, asked)
        if directories.is_shallow(view.dirs):
            notes.add(reasons.SHALLOW_HISTORY(path="."))
        changed = notes.take(changed_checkouts(call, view, base, head)) if base and head else []
        entries = pvector(
            entry for each in changed for entry in notes.take(_drifted_in(call, each))
        )
        return Drift(call.repo(checkout), base, entries, self.fail, notes=notes.all())


def _drifted_in(call: Call, changed: ChangedCheckout) -> Noted[list[DriftedEntry]]:
    knowledge, span, changes = changed
    freshness = freshness_of(call, knowledge, ())
    left_behind = drifted(span, changes, every_watch(call, freshness))
    shown, notes = listed(call, knowledge, [each.entry for each in left_behind])
    entries = [
        DriftedEntry(
            **{field.name: getattr(entry, field.name) for field in fields(entry)},
            commits=each.commits,
            changed=pvector(each.files),
        )
        for each, entry in zip(left_behind, shown, strict=True)
    ]
    return Noted(entries, [*freshness.notes, *notes])
