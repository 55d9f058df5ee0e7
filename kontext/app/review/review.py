"""review: the rules that a change breaks, and what it does to the knowledge."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext._version import __version__
from kontext.app.answers import Report
from kontext.app.call import Call
from kontext.app.knowledge.freshness import listed
from kontext.app.notes import Notes
from kontext.app.requests import Request, argument
from kontext.app.review.affected_entries import (
    authors_of,
    broken_entries,
    concerned_entries,
    inherited_concerns,
)
from kontext.app.review.base import find_range
from kontext.app.review.changes import Range, changes_in
from kontext.app.review.violations import breaches_of, violations_of
from kontext.domain.knowledge.findings import Finding
from kontext.domain.knowledge.listing import ListedEntry, quoted_title
from kontext.domain.knowledge.view import View
from kontext.domain.refusals import Refusal
from kontext.domain.review import annotations as remarks
from kontext.domain.review import reasons, wording
from kontext.domain.review.change import Change
from kontext.domain.review.entry_changes import EntryChange, entry_changes, sort_entry_changes
from kontext.domain.review.places import how_to_answer
from kontext.domain.review.report import BrokenEntry, Replay, Violation, problems_in
from kontext.domain.review.rules import split_breaches
from kontext.domain.review.upstream import DependentEntry, dependents, switched_off
from kontext.domain.review.verdict import Verdict
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted


@dataclass(frozen=True)
class Review(Report):
    repo: Repo
    base: str | None
    files: PVector[str] = pvector()
    violations: PVector[Violation] = pvector()
    waived: PVector[Violation] = pvector()
    verified: PVector[Verdict] = pvector()
    knowledge: PVector[EntryChange] = pvector()
    broken: PVector[BrokenEntry] = pvector()
    problems: PVector[Finding] = pvector()
    governing: PVector[ListedEntry] = pvector()
    cited: PVector[ListedEntry] = pvector()
    replay: Replay | None = None
    dependents: PVector[DependentEntry] = pvector()
    _is_a_gate: bool = False
    _format: str = "markdown"

    def _has_failed(self) -> bool:
        return self._is_a_gate and bool(self.violations or self._list_failed_commands())

    def _list_failed_commands(self) -> list[Verdict]:
        return [each for each in self.verified if each.outcome == "failed"]

    def __str__(self) -> str:
        if self._format == "sarif":
            return json.dumps(remarks.sarif(self.violations, self.waived, __version__), indent=2)
        if self._format == "github":
            return "\n".join(map(remarks.workflow_command, self._annotations()))
        return super().__str__()

    def _lines(self) -> Iterator[str]:
        if self.replay:
            yield from wording.replay_lines(self.replay)
            return
        yield self._heading()
        lifting = [each for each in self.knowledge if each.lifts_rules]
        yield from wording.section("Rules that this change lifts", lifting, wording.entry_change)
        yield from wording.by_entry("Violations", self.violations)
        if self.violations:
            yield f"\n{how_to_answer({each.ref for each in self.violations})}"
        yield from wording.section(
            "Failed `verify` commands", self._list_failed_commands(), wording.verdict
        )
        yield from wording.by_entry("Waived", self.waived)
        others = [each for each in self.knowledge if not each.lifts_rules]
        yield from wording.section("Knowledge", others, wording.entry_change)
        yield from wording.section(wording.DEPENDENTS, self.dependents, wording.dependent_entry)
        yield from wording.section("Entries to mend", self.broken, wording.broken_entry)
        yield from wording.section("Problems", self.problems, str)
        told = {
            each.ref for part in (self.violations, self.waived, self.knowledge) for each in part
        }
        for heading, entries in {"Governing": self.governing, "Cited": self.cited}.items():
            untold = [each for each in entries if each.ref not in told]
            yield from wording.section(
                heading, untold, wording.listed_entry, wording.MOST_GOVERNING
            )
        ran = [each for each in self.verified if each.outcome != "failed"]
        yield from wording.section("Other `verify` commands", ran, wording.verdict)

    def _heading(self) -> str:
        found = [counted(len(self.violations), "violation") if self.violations else "no violations"]
        if failed := self._list_failed_commands():
            found.append(counted(len(failed), "failed command"))
        since = f" since {self.base[:12]}" if self.base else ""
        files = counted(len(self.files), "file")
        return f"## kontext review: {' and '.join(found)} in {files} changed{since}"

    def _annotations(self) -> Iterator[remarks.Annotation]:
        yield from map(remarks.of_violation, self.violations)
        for each in self._list_failed_commands():
            yield remarks.Annotation("error", f"{each.ref}: its verify command failed", each.detail)
        yield from remarks.of_entries(self.knowledge, self.broken, self.problems)
        for it in self.dependents:
            said = f"{it.ref} {quoted_title(it.title)} - {wording.dependence(it)}"
            yield remarks.Annotation("notice", it.ref, said, it.file)
        yield from (remarks.of_violation(each, is_waived=True) for each in self.waived)
        yield from (remarks.Annotation("notice", "kontext", note.message) for note in self.notes)


class ReviewRequest(Request[Review]):
    """Rules that your change breaks, uncommitted work included, and what it does to entries."""

    _: KW_ONLY
    base: str | None = argument(
        "Where it starts; by default the default branch, or on that the last commit's parent.",
        default=None,
        tool_help="git revision",
    )
    staged: bool = argument("End at the index and, with no --base, start at HEAD.", default=False)
    verify: bool = argument(
        "Run the trusted verify commands of the entries concerned.", default=False, tool_help=None
    )
    fail: bool = argument(
        "Exit with status 1 for a violation or a failed command.", default=False, tool_help=None
    )
    format: str = argument(
        "How to print the report.",
        default="markdown",
        choices=("markdown", "github", "sarif"),
        tool_help=None,
    )
    replay: str | None = argument(
        "An entry or a candidate: list the past commits that its rules would have stopped.",
        default=None,
        tool_help="id: try its rules on past commits",
    )

    def effect(self, usual: Effect) -> Effect:
        return Effect.CHANGE if self.verify else usual

    def run(self, call: Call) -> Result[Review, Refusal]:
        if self.replay:
            return self._replay(call, self.replay)
        return Result.do(
            self._review(call, checkout, changes, Notes(*notes))
            for checkout in call.target()
            for span in self._find_range(call, call.view(checkout))
            for changes, notes in changes_in(call, span)
        )

    def _find_range(self, call: Call, view: View) -> Result[Range, Refusal]:
        if self.staged and not self.base:
            return Success(Range(view, call.repository(view).head().commit, is_staged=True))
        found = find_range(call, view, self.base)
        return found.map(lambda span: span._replace(is_staged=self.staged))

    def _review(
        self, call: Call, checkout: Checkout, changes: Sequence[Change], notes: Notes
    ) -> Review:
        found: list[Violation] = []
        waived: list[Violation] = []
        knowledge: list[EntryChange] = []
        governing: list[ListedEntry] = []
        cited: list[ListedEntry] = []
        for change in changes:
            is_one_commit = self.staged and not self.base and not change.path
            breaches = breaches_of(call, change, is_one_commit=is_one_commit)
            binding, allowed = split_breaches(breaches)
            found += violations_of(call, change, binding, changes, is_staged=self.staged)
            waived += violations_of(call, change, allowed, changes, is_staged=self.staged)
            knowledge += entry_changes(change, authors_of(call, change), breaches)
            knowledge += switched_off(change)
            own = (change.after, *concerned_entries(call, change))
            for source, by_paths, by_name in (own, *inherited_concerns(call, change)):
                shown = notes.take(listed(call, source, [*by_paths, *by_name]))
                governing += shown[: len(by_paths)]
                cited += shown[len(by_paths) :]
        return Review(
            repo=call.repo(checkout),
            base=changes[0].base,
            files=pvector(sorted(file.path for file in changes[0].files)),
            violations=pvector(found),
            waived=pvector(waived),
            verified=pvector(self._run_commands(call, changes)),
            knowledge=pvector(sort_entry_changes(knowledge)),
            broken=pvector(each for change in changes for each in broken_entries(call, change)),
            problems=pvector(each for change in changes for each in problems_in(change)),
            governing=pvector(governing),
            cited=pvector(cited),
            dependents=pvector(dependents(changes)),
            _is_a_gate=self.fail,
            _format=self.format,
            notes=notes.all(),
        )

    def _run_commands(self, call: Call, changes: Sequence[Change]) -> list[Verdict]:
        if not self.verify:
            return []
        from kontext.app.review.verify import verify_change

        return [verdict for change in changes for verdict in verify_change(call, change)]

    def _replay(self, call: Call, name: str) -> Result[Review, Refusal]:
        from kontext.app.review.replay import replay_named

        others = {"staged": self.staged, "verify": self.verify, "format": self.format != "markdown"}
        if other := next((flag for flag, is_given in others.items() if is_given), None):
            return Failure(reasons.REPLAY_IS_ALONE(name=other))
        return Result.do(
            Review(call.repo(checkout), None, replay=replayed)
            for checkout, replayed in replay_named(call, name, self.base)
        )
