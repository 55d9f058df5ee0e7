"""review: the rules that a change breaks, and what it does to the knowledge."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext._version import __version__
from kontext.app.answers import Report
from kontext.app.call import Call
from kontext.app.clones import find_clones, list_damaged_clones
from kontext.app.knowledge.freshness import list_entries
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.citing_files import find_files_citing_retired
from kontext.app.requests import Request, argument
from kontext.app.review.affected_entries import (
    find_authors,
    find_broken_entries,
    find_concerned_entries,
    find_concerned_inherited,
)
from kontext.app.review.changes import Range, find_range, find_uncommitted_range, read_changes
from kontext.app.review.clones import add_clone_reviews
from kontext.app.review.violations import judge_parts, report_violations
from kontext.domain.knowledge.listing import ListedEntry, quote_title
from kontext.domain.links.citing_files import CitingFile
from kontext.domain.records.findings import Finding
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.review import formats, reasons
from kontext.domain.review.change import CheckoutChange
from kontext.domain.review.entry_changes import (
    DependentEntry,
    EntryChange,
    LiftedBreach,
    add_lifted_counts,
    find_dependents,
    list_entry_changes,
    list_lifted_breaches,
    list_lifted_rules,
    list_switched_off,
    sort_entry_changes,
)
from kontext.domain.review.report import (
    BrokenEntry,
    Replay,
    Verdict,
    Violation,
    find_entry_problems,
)
from kontext.domain.review.rules import count_applied_rules, split_breaches
from kontext.domain.review.unchecked import (
    Unchecked,
    explain_lost_base,
    find_unchecked,
    list_binaries,
    mark_unchecked,
)
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.relations import Repo, describe_folder_of_clones
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import format_count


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
    _: KW_ONLY
    rules: int = 0  # how many entries' rules were applied
    unchecked: PVector[Unchecked] = pvector()
    cited_by: PVector[CitingFile] = pvector()  # files next door that cite what the change retires
    passed: bool = field(init=False)
    binaries: int = field(init=False)  # how many of the governed files have no text to check
    _binaries: PVector[str] = pvector()
    _let_through: PVector[LiftedBreach] = pvector()

    def __post_init__(self) -> None:
        has_failed = self.violations or self.unchecked or self._list_failed_commands()
        object.__setattr__(self, "passed", not has_failed)
        object.__setattr__(self, "binaries", len(self._binaries))

    def _has_failed(self) -> bool:
        return self._is_a_gate and not self.passed

    def _list_failed_commands(self) -> list[Verdict]:
        return [each for each in self.verified if each.outcome == "failed"]

    def _list_lifted_rules(self) -> list[str]:
        return list_lifted_rules(self.knowledge, self._let_through)

    def _describe_lifting(self) -> str:
        """Empty if the change lifts no rule."""
        rules, breaches = len(self._list_lifted_rules()), len(self._let_through)
        said = (
            f"{format_count(rules, 'rule')} lifted, letting {format_count(breaches, 'violation')}"
        )
        return f"{said} through" if rules else ""

    def __str__(self) -> str:
        said = {each.reason for each in self.unchecked}
        if any(note.message in said for note in self.notes):
            return str(replace(self, notes=pvector(n for n in self.notes if n.message not in said)))
        if self._format == "sarif":
            log = formats.format_sarif(self.violations, self.waived, self.unchecked, __version__)
            return json.dumps(log, indent=2)
        if self._format == "github":
            return "\n".join(map(formats.format_workflow_command, self._annotations()))
        return super().__str__()

    def _lines(self) -> Iterator[str]:
        if self.replay:
            yield from formats.format_replay(self.replay)
            return
        yield self._heading()
        if self.binaries:
            yield f"Passed over: {format_count(self.binaries, 'binary file')}."
        lifting = [each for each in self.knowledge if each.lifts_rules]
        yield from formats.format_section(
            "Rules that this change lifts", lifting, formats.format_entry_change
        )
        yield from formats.format_violations("Violations", self.violations)
        yield from formats.advise_on_violations(self.violations)
        yield from formats.format_section(
            "Failed `verify` commands", self._list_failed_commands(), formats.format_verdict
        )
        yield from formats.format_unchecked(self.unchecked)
        yield from formats.format_violations("Waived", self.waived)
        others = [each for each in self.knowledge if not each.lifts_rules]
        yield from formats.format_section("Knowledge", others, formats.format_entry_change)
        yield from formats.format_section(
            formats.DEPENDENTS, self.dependents, formats.format_dependent_entry
        )
        yield from formats.format_section(
            "Files next door that cite a retired record", self.cited_by, formats.format_citing_file
        )
        yield from formats.format_section(
            "Entries to mend", self.broken, formats.format_broken_entry
        )
        yield from formats.format_section("Problems", self.problems, str)
        told = {
            each.ref for part in (self.violations, self.waived, self.knowledge) for each in part
        }
        for heading, entries in {"Governing": self.governing, "Cited": self.cited}.items():
            untold = [each for each in entries if each.ref not in told]
            yield from formats.format_section(
                heading, untold, formats.format_entry, formats.MOST_GOVERNING
            )
        ran = [each for each in self.verified if each.outcome != "failed"]
        yield from formats.format_section("Other `verify` commands", ran, formats.format_verdict)

    def _heading(self) -> str:
        found = [format_count(len(self.violations), "violation")] if self.violations else []
        if failed := self._list_failed_commands():
            found.append(format_count(len(failed), "failed command"))
        if self.unchecked:
            found.append(f"{format_count(len(self.unchecked), 'thing')} not checked")
        if lifting := self._describe_lifting():
            found.append(f"{lifting},")
        since = f" since {self.base[:12]}" if self.base else ""
        files = format_count(len(self.files), "file")
        outcome = " and ".join(found) or ("no violations" if self.rules else "no rules to check")
        return f"## kontext review: {outcome} in {files} changed{since}"

    def _annotations(self) -> Iterator[formats.Annotation]:
        yield from map(formats.annotate_violation, self.violations)
        for each in self._list_failed_commands():
            yield formats.Annotation("error", f"{each.ref}: its verify command failed", each.detail)
        yield from map(formats.annotate_unchecked, self.unchecked)
        if lifting := self._describe_lifting():
            refs = ", ".join(self._list_lifted_rules())
            yield formats.Annotation("warning", lifting, f"This change retires {refs}.")
        elif self.passed and not self.rules:
            yield formats.Annotation("notice", "kontext", "There are no rules to check.")
        yield from formats.annotate_entries(self.knowledge, self.broken, self.problems)
        for it in self.dependents:
            said = f"{it.ref} {quote_title(it.title)} - {formats.describe_dependence(it)}"
            yield formats.Annotation("notice", it.ref, said, it.file)
        yield from (formats.annotate_violation(each, is_waived=True) for each in self.waived)
        yield from (formats.Annotation("notice", "kontext", note.message) for note in self.notes)


class ReviewRequest(Request[Review]):
    """Rules that your change breaks."""

    _: KW_ONLY
    base: str | None = argument(
        "Where it starts; by default the default branch, or on that the last commit's parent.",
        default=None,
        tool_help="revision",
    )
    staged: bool = argument("End at the index and, with no --base, start at HEAD.", default=False)
    verify: bool = argument(
        "Run the trusted verify commands of the entries concerned.", default=False, tool_help=None
    )
    fail: bool = argument(
        "Exit with status 1 for a violation, a failed command, or what could not be checked.",
        default=False,
        tool_help=None,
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
        tool_help="entry to try on past commits",
    )

    def effect(self, usual: Effect) -> Effect:
        return Effect.CHANGE if self.verify else usual

    def run(self, call: Call) -> Result[Review, Refusal]:
        if self.replay:
            return self._replay(call, self.replay)
        clones, damaged = find_clones(call), list_damaged_clones(call)
        own: Result[Review, Refusal]
        if call.base or not (clones or damaged):
            own = call.target().bind(partial(self._review_checkout, call))
        else:
            folder = describe_folder_of_clones(call.probe.start)
            own = Success(Review(folder, None, _is_a_gate=self.fail, _format=self.format))
        if not (clones or damaged):
            return own
        review = partial(self._review_clone, call)
        return own.map(lambda it: add_clone_reviews(it, clones, damaged, review))

    def _review_clone(self, call: Call, clone: Checkout) -> Result[Review, Refusal]:
        """Being in the folder does not let a clone's commands run, but its rules are checked."""
        if is_successful(admitted := call.admit(clone)):
            return self._review_checkout(call, clone)
        found = replace(self, verify=False)._review_checkout(call, clone)
        if not any(entry.command for entry in read_knowledge(call, clone).catalog.active):
            return found
        not_run = pvector([mark_unchecked(".", admitted.failure())])
        return found.map(
            lambda it: replace(it, unchecked=it.unchecked + not_run) if it.files else it
        )

    def _review_checkout(self, call: Call, checkout: Checkout) -> Result[Review, Refusal]:
        """Without its base, a change is not checked, but its uncommitted work still is."""
        review = partial(self.review_range, call, checkout)
        found = self._find_range(call, checkout).bind(review)
        if is_successful(found) or not (cause := explain_lost_base(self.base, found.failure())):
            return found
        nothing = Review(call.repo(checkout), None, _is_a_gate=self.fail, _format=self.format)
        rest = review(find_uncommitted_range(call, checkout, is_staged=self.staged))
        report, lost = rest.value_or(nothing), mark_unchecked("the change's commits", cause)
        call.notes.add(cause)
        return Success(replace(report, unchecked=pvector([lost, *report.unchecked])))

    def review_range(self, call: Call, checkout: Checkout, span: Range) -> Result[Review, Refusal]:
        return read_changes(call, span).map(partial(self._review, call, checkout, span))

    def _find_range(self, call: Call, checkout: Checkout) -> Result[Range, Refusal]:
        if self.staged and not self.base:
            return Success(find_uncommitted_range(call, checkout, is_staged=True))
        found = find_range(call, call.view(checkout), self.base)
        return found.map(lambda span: span._replace(is_staged=self.staged))

    def _review(
        self, call: Call, checkout: Checkout, span: Range, changes: Sequence[CheckoutChange]
    ) -> Review:
        found: list[Violation] = []
        waived: list[Violation] = []
        knowledge: list[EntryChange] = []
        governing: list[ListedEntry] = []
        cited: list[ListedEntry] = []
        unchecked: list[Unchecked] = []
        binaries: set[str] = set()
        let_through: list[LiftedBreach] = []
        judged = judge_parts(call, changes, is_one_commit=self.staged and not self.base)
        applied = count_applied_rules(rule for each in judged for rule in each.rules)
        if span.doubt and applied:
            unchecked.append(mark_unchecked("the commits before the last", span.doubt))
        for change, rules, scopes, breaches in judged:
            binding, allowed = split_breaches(breaches)
            found += report_violations(call, change, binding)
            waived += report_violations(call, change, allowed)
            let_through += list_lifted_breaches(breaches)
            unchecked += find_unchecked(change, rules, scopes)
            binaries |= list_binaries(change, scopes)
            knowledge += list_entry_changes(change, find_authors(call, change))
            knowledge += list_switched_off(change)
            own = (change.after, *find_concerned_entries(call, change))
            for source, by_paths, by_name in (own, *find_concerned_inherited(call, change)):
                shown = list_entries(call, source, [*by_paths, *by_name])
                governing += shown[: len(by_paths)]
                cited += shown[len(by_paths) :]
        return Review(
            repo=call.repo(checkout),
            base=changes[0].base,
            files=pvector(sorted(file.path for file in changes[0].files)),
            violations=pvector(found),
            waived=pvector(waived),
            verified=pvector(self._run_commands(call, changes)),
            knowledge=pvector(sort_entry_changes(add_lifted_counts(knowledge, let_through))),
            broken=pvector(
                each for change in changes for each in find_broken_entries(call, change)
            ),
            problems=pvector(each for change in changes for each in find_entry_problems(change)),
            governing=pvector(governing),
            cited=pvector(cited),
            dependents=pvector(find_dependents(changes)),
            rules=applied,
            unchecked=pvector(dict.fromkeys(unchecked)),
            cited_by=pvector(find_files_citing_retired(call, changes[0])),
            _binaries=pvector(binaries),
            _let_through=pvector(let_through),
            _is_a_gate=self.fail,
            _format=self.format,
        )

    def _run_commands(self, call: Call, changes: Sequence[CheckoutChange]) -> list[Verdict]:
        if not self.verify:
            return []
        from kontext.app.review.confirm import verify_change

        return [verdict for change in changes for verdict in verify_change(call, change)]

    def _replay(self, call: Call, name: str) -> Result[Review, Refusal]:
        from kontext.app.review.replay import replay_named_rule

        others = {"staged": self.staged, "verify": self.verify, "format": self.format != "markdown"}
        if other := next((flag for flag, is_given in others.items() if is_given), None):
            return Failure(reasons.REPLAY_IS_ALONE(name=other))
        return Result.do(
            Review(call.repo(checkout), None, replay=replayed, rules=1)
            for checkout, replayed in replay_named_rule(call, name, self.base)
        )
