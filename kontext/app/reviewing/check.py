"""check: validate entries and scan them for secrets."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.adapters.git import index
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.app.reviewing.staged import Staged, staged_knowledge
from kontext.domain.knowledge import layout
from kontext.domain.refusals import Refusal
from kontext.domain.review.validation import (
    Finding,
    findings_in,
    from_flaw,
    idle_patterns,
    left_dangling,
)
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted, decode


@dataclass(frozen=True)
class Checked(Answer):
    repo: Repo
    passed: bool
    checked: int
    problems: PVector[Finding]

    def _lines(self) -> Iterator[str]:
        verdict = "passed" if self.passed else "failed"
        yield f"## kontext check {verdict}: {counted(self.checked, 'file')} read"
        yield from (f"- {problem}" for problem in self.problems)

    def _has_failed(self) -> bool:
        return not self.passed


@dataclass(frozen=True)
class CheckRequest(Request[Checked]):
    staged: bool = argument("Check only what is being committed, as it is staged.", False)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Checked, Refusal]:
        return call.target(self.dir).map(lambda checkout: self._check(call, checkout))

    def _check(self, call: Call, checkout: Checkout) -> Checked:
        view = View.of(call, checkout)
        if self.staged:
            staged = staged_knowledge(view, index.staged(view.repository.git))
            count, found = len(staged.contents), check_staged(view, staged)
        else:
            count, found = len(view.catalog.records), check_all(view, checkout)
        passed = all(finding.severity != "error" for finding in found)
        return Checked(call.repo(checkout), passed, count, pvector(found))


def check_all(view: View, checkout: Checkout) -> list[Finding]:
    catalog, allowed = view.catalog, view.store.settings.allowed_secrets
    mounts, tracked = list(view.call.atlas.mounts(checkout)), view.tracked()
    found = list(map(from_flaw, view.store.flaws))
    for file, record in catalog.records.items():
        text = view.text(file) or ""
        found += findings_in(record, text, catalog, allowed)
        if record.entry and catalog.is_active(record.entry) and tracked:
            found += idle_patterns(record.entry, text, tracked, mounts)
    return found


def check_staged(view: View, staged: Staged) -> list[Finding]:
    """Only this commit's files, so that nobody is stopped by another's mistake."""
    catalog, contents, removed = staged
    allowed = view.store.settings.allowed_secrets
    found: list[Finding] = []
    for file, data in contents.items():
        if file in layout.SETTINGS_FILES:
            from kontext.domain.documents.config import parse_settings

            found += map(from_flaw, parse_settings(file, data)[1])
        else:
            found += findings_in(catalog.records[file], decode(data) or "", catalog, allowed)
    return [*found, *left_dangling(catalog, removed)]
