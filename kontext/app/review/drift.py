"""drift: the entries whose code changed in a range of commits while nobody looked at them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, fields
from typing import NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result, Success

from kontext.adapters import clock
from kontext.adapters.git import directories, history
from kontext.adapters.git.objects import GITLINK
from kontext.app.answers import Report
from kontext.app.call import Call
from kontext.app.knowledge.freshness import list_entries, list_watches, read_freshness
from kontext.app.knowledge.revisions import open_pin, resolve_commit
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.requests import Request, argument
from kontext.app.review.changes import find_position
from kontext.domain import limits, reasons
from kontext.domain.history.commit import Commit
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View
from kontext.domain.markup import format_code_span
from kontext.domain.refusals import Refusal
from kontext.domain.review.base import choose_drift_base
from kontext.domain.review.drift import CommitRange, add_submodule_files, find_drifted_entries
from kontext.domain.review.formats import format_entry
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import format_count

_FILES_SHOWN = 5


class ChangedCheckout(NamedTuple):
    knowledge: CheckoutKnowledge
    span: CommitRange
    changes: Sequence[Commit]  # with the files that changed in moved submodules


def _find_base(call: Call, view: View, asked: str | None) -> Result[str | None, Refusal]:
    """Where HEAD left the revision that was asked for, or else the default branch."""
    if not asked:
        position = find_position(call, view)
        return choose_drift_base(position) if position else Success(None)
    repository = call.repository(view)
    head = repository.head().commit
    return resolve_commit(call, view, asked).map(
        lambda commit: (head and repository.find_fork_point(commit, head)) or commit
    )


def _list_changed_checkouts(
    call: Call, view: View, base: str, tip: str, depth: int = limits.SUBMODULE_DEPTH
) -> list[ChangedCheckout]:
    """The submodules whose gitlinks the range moved, then the checkout itself."""
    knowledge, found, moved = read_knowledge(call, view), [], {}
    span = _read_span(call, knowledge, base, tip)
    changes, objects = span.changes(clock.format_utc()), call.repository(view).objects
    touched = {file for change in changes for file in change.files} if depth else set()
    pins = {p: i.id for p, i in objects.files(tip).items() if i.mode == GITLINK and p in touched}
    for path, before in sorted(objects.items(base, pins).items()):
        if before.mode != GITLINK or before.id == pins[path]:
            continue
        inner = _find_checkout_at_or_after(call, view, path, pins[path]) or open_pin(
            call, view, path, pins[path]
        )
        if inner and call.repository(inner).objects.commit(before.id):
            found += _list_changed_checkouts(call, inner, before.id, pins[path], depth - 1)
            moved[path] = sorted({file for change in found[-1].changes for file in change.files})
        else:
            lacking = before.id if inner else pins[path]
            call.notes.add(reasons.PIN_UNREADABLE(commit=lacking[:12], path=path))
    return [*found, ChangedCheckout(knowledge, span, add_submodule_files(changes, moved))]


def _read_span(call: Call, knowledge: CheckoutKnowledge, base: str, tip: str) -> CommitRange:
    repository, head = call.repository(knowledge.view), knowledge.head or tip

    def between(older: str, newer: str) -> list[Commit]:
        parents = history.read_ancestry(repository.git, newer, older)
        return (
            history.read_cached_commits(repository, parents, call.session.progress)
            if parents
            else []
        )

    ancestry = history.read_ancestry(repository.git, head)
    return CommitRange(tip, ancestry, between(base, tip), between(tip, head), between(tip, base))


def _find_checkout_at_or_after(call: Call, outer: View, path: str, commit: str) -> View | None:
    """The submodule's working tree, if its HEAD descends from the commit."""
    declared = outer.checkout and call.relations().declared_submodules(outer.checkout).get(path)
    if not declared or not (checkout := call.decide(lambda r: r.checkout_of(declared))):
        return None
    repository, head = call.repository(checkout), read_knowledge(call, checkout).head
    is_known = head is not None and repository.objects.commit(commit) is not None
    descends = is_known and repository.is_ancestor(commit, head or "")
    return call.view(checkout) if descends else None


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
        count = format_count(len(self.entries), "entry", "entries")
        yield f"## kontext drift: {count} to review{since}"
        for entry in self.entries:
            more = ", ..." if len(entry.changed) > _FILES_SHOWN else ""
            files = ", ".join(map(format_code_span, entry.changed[:_FILES_SHOWN])) + more
            yield f"- {format_entry(entry)}"
            yield f"  - {format_count(entry.commits, 'commit')} changed {files}"
        if self.entries:
            yield "\nEdit each entry, `confirm` that it still holds, or `challenge` it."

    def _has_failed(self) -> bool:
        return self._is_a_gate and bool(self.entries)


class DriftRequest(Request[Drift]):
    """Entries whose code changed without them."""

    _: KW_ONLY
    base: str | None = argument(
        "Where the range starts; by default the default branch, or on it the last commit's parent.",
        default=None,
        tool_help="revision",
    )
    fail: bool = argument(
        "Exit with status 1 if any entry has drifted.", default=False, tool_help=None
    )

    def run(self, call: Call) -> Result[Drift, Refusal]:
        return Result.do(
            self._drift(call, checkout, base)
            for checkout in call.target()
            for base in _find_base(call, call.view(checkout), self.base)
        )

    def _drift(self, call: Call, checkout: Checkout, base: str | None) -> Drift:
        knowledge = read_knowledge(call, checkout)
        view, head = knowledge.view, knowledge.head
        if directories.is_shallow(view.dirs):
            call.notes.add(reasons.SHALLOW_HISTORY(path="."))
        changed = _list_changed_checkouts(call, view, base, head) if base and head else []
        entries = pvector(entry for each in changed for entry in _list_drifted(call, each))
        return Drift(call.repo(checkout), base, entries, self.fail)


def _list_drifted(call: Call, changed: ChangedCheckout) -> list[DriftedEntry]:
    knowledge, span, changes = changed
    freshness = read_freshness(call, knowledge, ())
    left_behind = find_drifted_entries(span, changes, list_watches(call, freshness))
    shown = list_entries(call, knowledge, [each.entry for each in left_behind])
    return [
        DriftedEntry(
            **{field.name: getattr(entry, field.name) for field in fields(entry)},
            commits=each.commits,
            changed=pvector(each.files),
        )
        for each, entry in zip(left_behind, shown, strict=True)
    ]
