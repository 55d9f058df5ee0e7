"""drift: the entries whose code changed in a range while nobody looked at them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result, Success

from kontext.adapters import clock
from kontext.adapters.git import directories, history
from kontext.adapters.git.objects import GITLINK
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.knowledge.listing import listed, watches
from kontext.app.knowledge.revisions import pinned, resolve_commit
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain import limits, reasons
from kontext.domain.knowledge.freshness import Change
from kontext.domain.knowledge.lender import lenders
from kontext.domain.knowledge.listing import ListedEntry, headline
from kontext.domain.refusals import Refusal
from kontext.domain.review.drift import Span, drifted, through_gitlinks
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted, one_line

_FILES_SHOWN = 5


@dataclass(frozen=True, slots=True)
class DriftedEntry(ListedEntry):
    commits: int
    changed: PVector[str]


@dataclass(frozen=True)
class Drift(Answer):
    repo: Repo
    base: str | None
    entries: PVector[DriftedEntry]
    _is_a_gate: bool = False

    def _lines(self) -> Iterator[str]:
        since = f" since {self.base[:12]}" if self.base else ""
        yield f"## kontext drift: {counted(len(self.entries), 'entry', 'entries')} to review{since}"
        for entry in self.entries:
            more = ", ..." if len(entry.changed) > _FILES_SHOWN else ""
            files = ", ".join(f"`{file}`" for file in entry.changed[:_FILES_SHOWN]) + more
            yield f"- {headline(entry)}"
            yield one_line(f"  - {counted(entry.commits, 'commit')} changed {files}")
        if self.entries:
            yield "\nEdit each entry, `confirm` that it still holds, or `challenge` it."

    def _has_failed(self) -> bool:
        return self._is_a_gate and bool(self.entries)


@dataclass(frozen=True)
class DriftRequest(Request[Drift]):
    """Entries whose paths changed since `base` without being edited or confirmed afterwards."""

    base: str | None = argument(
        "Where the range starts; by default the default branch, or on it the last commit's parent.",
        None,
        tool_help="git revision",
    )
    fail: bool = argument("Exit with status 1 if any entry has drifted.", False, tool_help=None)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Drift, Refusal]:
        return call.target(self.dir).bind(lambda checkout: self._drift(call, checkout))

    def _drift(self, call: Call, checkout: Checkout) -> Result[Drift, Refusal]:
        view = View.of(call, checkout)

        def since(base: str | None) -> Drift:
            if base and view.head:
                base = view.repository.git.line("merge-base", base, view.head) or base
            if directories.is_shallow(view.dirs):
                call.note(reasons.SHALLOW_HISTORY(path="."))
            found = (
                _drifted(view, base, view.head, limits.SUBMODULE_DEPTH)[0]
                if base and view.head
                else []
            )
            return Drift(call.repo(checkout), base, pvector(found), self.fail)

        return (
            resolve_commit(view, self.base).map(since)
            if self.base
            else Success(since(_usual_base(view)))
        )


def _usual_base(view: View) -> str | None:
    objects, git = view.repository.objects, view.repository.git
    for _, commit in lenders(objects.branches(), None)[:1] if view.head else ():
        if git.line("merge-base", commit, view.head or "") != view.head:
            return commit
    return objects.commit("HEAD~1")


def _drifted(view: View, base: str, tip: str, depth: int) -> tuple[list[DriftedEntry], list[str]]:
    """The drifted entries here and in moved submodules, and the files that the range changed."""
    span = _span(view, base, tip)
    changes = span.changes(clock.utc())
    touched = {file for change in changes for file in change.files}
    found: list[DriftedEntry] = []
    moved = {}
    for path, inner, old, new in _moved_submodules(view, base, tip, touched) if depth else ():
        entries, moved[path] = _drifted(inner, old, new, depth - 1)
        found += entries
    changes = through_gitlinks(changes, moved)
    left_behind = drifted(span, changes, watches(view))
    for each, shown in zip(left_behind, listed(view, [d.entry for d in left_behind]), strict=True):
        stated = {field.name: getattr(shown, field.name) for field in fields(shown)}
        found.append(DriftedEntry(**stated, commits=each.commits, changed=pvector(each.files)))
    return found, sorted({file for change in changes for file in change.files})


def _span(view: View, base: str, tip: str) -> Span:
    git, head = view.repository.git, view.head or tip

    def between(older: str, newer: str) -> list[Change]:
        parents = history.ancestry(git, newer, older)
        return (
            history.changes(view.repository, parents, view.call.session.progress) if parents else []
        )

    ancestry = history.ancestry(git, head)
    return Span(tip, ancestry, between(base, tip), between(tip, head), between(tip, base))


def _moved_submodules(
    view: View, base: str, tip: str, touched: set[str]
) -> Iterator[tuple[str, View, str, str]]:
    """Each with its view and its two pins."""
    call, objects = view.call, view.repository.objects
    links = {
        path: item.id
        for path, item in objects.files(tip).items()
        if item.mode == GITLINK and path in touched
    }
    for path, before in sorted(objects.items(base, links).items()):
        if before.mode != GITLINK or before.id == links[path]:
            continue
        mount = call.atlas.mounts(view.checkout).get(path) if view.checkout else None
        checkout = call.mounted(mount) if mount else None
        inner = View.of(call, checkout) if checkout else None
        if inner is None or not _descends_from(inner, links[path]):
            inner = pinned(view, path, links[path])
        if inner and inner.repository.objects.commit(before.id):
            yield path, inner, before.id, links[path]
        else:
            lacking = before.id if inner else links[path]
            call.note(reasons.PIN_UNREADABLE(commit=lacking[:12], path=path))


def _descends_from(view: View, commit: str) -> bool:
    repository = view.repository
    is_known = view.head is not None and repository.objects.commit(commit) is not None
    return is_known and repository.git.line("merge-base", commit, view.head or "") == commit
