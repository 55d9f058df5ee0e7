"""check: validate entries and scan them for secrets."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, replace

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.app.answers import Report
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.renames import (
    gather_leaving_entries,
    gather_moved_patterns,
    gather_staged_moves,
)
from kontext.app.requests import Request, argument
from kontext.app.review.before_after import read_staged
from kontext.app.sharing.inheritance import (
    check_personal_settings,
    read_inheritance,
    read_name_test,
)
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.findings import Finding
from kontext.domain.records.names import get_source_file
from kontext.domain.refusals import Refusal
from kontext.domain.review.change import StagedCommit
from kontext.domain.review.validation import (
    add_quoted_secrets,
    check_saved,
    check_staged,
    report_moved_file,
    report_unmatched_patterns,
)
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode, format_count


@dataclass(frozen=True)
class Checked(Report):
    repo: Repo
    passed: bool
    checked: int
    problems: PVector[Finding]
    _has_renames: bool = False  # which the git hook mentions, though it lets the commit pass

    def _lines(self) -> Iterator[str]:
        verdict = "passed" if self.passed else "failed"
        yield f"## kontext check {verdict}: {format_count(self.checked, 'file')} read"
        yield from (f"- {problem}" for problem in self.problems)

    def _has_failed(self) -> bool:
        return not self.passed


class CheckRequest(Request[Checked]):
    _: KW_ONLY
    staged: bool = argument("Check only what is being committed, as it is staged.", default=False)

    def run(self, call: Call) -> Result[Checked, Refusal]:
        return call.target().map(lambda checkout: self._check(call, checkout))

    def _check(self, call: Call, checkout: Checkout) -> Checked:
        knowledge, renames = read_knowledge(call, checkout), []
        if self.staged:
            staged = read_staged(call, knowledge)
            count, renames = (
                len(set(map(get_source_file, staged.contents))),
                check_renames(call, knowledge, staged),
            )
            inheritance = read_inheritance(call, knowledge, with_unpinned=False)
            found = [*check_commit(call, knowledge, staged), *renames]
            found += (each for each in inheritance.findings() if each.file in staged.files)
        else:
            count, found = len(knowledge.catalog.files), check_files(call, checkout)
        passed = all(finding.severity != "error" for finding in found)
        return Checked(call.repo(checkout), passed, count, pvector(found), bool(renames))


def check_commit(call: Call, knowledge: CheckoutKnowledge, staged: StagedCommit) -> list[Finding]:
    """Check the entries and settings as they are staged."""
    may_name = read_name_test(call, knowledge)
    found = check_staged(staged, knowledge.settings.allowed_secrets, may_name)
    entries = (file for file in staged.contents if file in staged.catalog.records)
    texts = {file: decode(staged.contents[file]) or "" for file in entries}
    return _add_quoted_secrets(call, knowledge, found, texts)


def _add_quoted_secrets(
    call: Call, knowledge: CheckoutKnowledge, found: list[Finding], texts: Mapping[str, str]
) -> list[Finding]:
    if not texts:  # most commits change no entry, and their hook is spared the import
        return found
    from kontext.app.knowledge.quotes import QuoteRedactor

    judge = QuoteRedactor(call, knowledge)
    return add_quoted_secrets(found, {file: judge.find_secrets(t) for file, t in texts.items()})


def check_files(
    call: Call, checkout: Checkout, only: Collection[str] | None = None
) -> list[Finding]:
    """Check the entries and settings as they are saved: all, or those among some files."""
    from kontext.app.review.rule_sources import find_misplaced_rules

    knowledge = read_knowledge(call, checkout)
    reader = call.reader(knowledge.view)
    wanted = (f for f in knowledge.catalog.records if only is None or get_source_file(f) in only)
    texts = {file: reader.text(file) for file in wanted}
    submodules = list(call.relations().declared_submodules(checkout))
    tracked, moved = call.notes.attempt(reader.tracked, ()), gather_moved_patterns(call, knowledge)
    inheritance = read_inheritance(call, knowledge, with_unpinned=False)
    found = check_saved(
        knowledge, texts, tracked, submodules, moved, read_name_test(call, knowledge)
    )
    found = _add_quoted_secrets(call, knowledge, found, texts)
    found += inheritance.findings()
    found += find_misplaced_rules(call, knowledge)
    found += _find_files_leaving(call, knowledge)
    found += (
        replace(each, severity="warning") for each in check_personal_settings(call, knowledge.view)
    )
    return [finding for finding in found if only is None or finding.file in only]


def check_renames(call: Call, knowledge: CheckoutKnowledge, staged: StagedCommit) -> list[Finding]:
    """The entries whose `paths` the staged changes leave behind."""
    moved, reader = gather_staged_moves(call, knowledge, staged), call.reader(knowledge.view)
    idle = [
        finding
        for entry in staged.catalog.active
        if (left := [pattern for pattern in entry.paths if pattern in moved])
        for finding in report_unmatched_patterns(entry, reader.text(entry.file), left, moved)
    ]
    return idle + _find_files_leaving(call, knowledge)


def _find_files_leaving(call: Call, knowledge: CheckoutKnowledge) -> list[Finding]:
    text_of = call.reader(knowledge.view).text
    return [
        report_moved_file(e, text_of(e.file), move)
        for e, move in gather_leaving_entries(call, knowledge)
    ]
