"""prepare-commit: what the next commit should know and carry, and where to commit first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, field
from itertools import chain

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.adapters.git import index
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.inbox.inbox import drop_candidates
from kontext.app.inbox.promote import find_entry_to_retire, promote_candidates
from kontext.app.inbox.retire import retire_entry
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.related import list_entries_for_change
from kontext.app.reading.candidates import find_candidates, find_inbox, read_inbox
from kontext.app.requests import Request, argument
from kontext.app.review.affected_entries import read_upstream_changes
from kontext.app.review.before_after import read_staged
from kontext.app.review.check import check_commit, check_files, check_renames
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.inbox.candidate import CHALLENGE
from kontext.domain.inbox.listing import ListedCandidate, list_candidate, list_newest
from kontext.domain.inbox.snapshot import Inbox, InboxEntry, check_distinct, is_offered_for_commit
from kontext.domain.knowledge.listing import ListedEntry, render_headline, render_with_summary
from kontext.domain.knowledge.trailers import render_trailers
from kontext.domain.links.listing import RelatedEntry, format_related_entry
from kontext.domain.records.entry import Entry
from kontext.domain.records.findings import Finding
from kontext.domain.refusals import Refusal, collect
from kontext.domain.review import formats
from kontext.domain.review.entry_changes import DependentEntry, EntryChange
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.routes import Group, plan_commit_order
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line, format_count

_MOST_GOVERNING = 30


@dataclass(frozen=True)
class CommitReport(Answer):
    repo: Repo
    staged: bool  # False when nothing is, and the report is on the working tree
    files: PVector[str]
    entries: PVector[ListedEntry]  # that this call promoted or retired
    governing: PVector[ListedEntry]
    candidates: PVector[ListedCandidate]
    challenges: PVector[ListedCandidate]
    problems: PVector[Finding]
    trailers: PVector[str]
    order: PVector[Group]  # empty unless submodules have changes or candidates
    related: PVector[RelatedEntry] = pvector()
    upstream: PVector[EntryChange] = field(default=pvector(), kw_only=True)  # by moved gitlinks
    dependents: PVector[DependentEntry] = field(default=pvector(), kw_only=True)
    _dirs: PVector[str] = pvector()  # for each group

    def _lines(self) -> Iterator[str]:
        state = "staged" if self.staged else "changed, none staged"
        yield f"{format_count(len(self.files), 'file')} {state}."
        governing = [
            f"- {render_with_summary(entry)}" for entry in self.governing[:_MOST_GOVERNING]
        ]
        more = len(self.governing) - len(governing)
        parts = {
            "Written and staged": [f"- {render_headline(entry)}" for entry in self.entries],
            "Commit in this order": list(self._describe_steps()),
            "Changed upstream": list(
                formats.format_items(self.upstream, formats.format_entry_change)
            ),
            formats.DEPENDENTS: list(
                formats.format_items(self.dependents, formats.format_dependent_entry)
            ),
            "Check the change against": [
                *governing,
                *([f"- {more} more: log --path FILE"] if more else []),
            ],
            "Related": [
                f"- {format_related_entry(entry)}" for entry in self.related[:_MOST_GOVERNING]
            ],
            "Candidates: promote or drop": list(list_newest(self.candidates)),
            "Open challenges: retire, or confirm the entry": list(list_newest(self.challenges)),
            "Problems": [f"- {problem}" for problem in self.problems],
            "Trailers for the message": list(self.trailers),
        }
        for heading, lines in parts.items():
            yield from [f"## {heading}", *lines] if lines else ()

    def _describe_steps(self) -> Iterator[str]:
        for number, (group, dir) in enumerate(zip(self.order, self._dirs, strict=True), 1):
            work = [format_count(len(group.paths), "changed file")] if group.paths else []
            work += [f"the gitlink {gitlink}" for gitlink in group.gitlinks]
            yield fit_line(f"{number}. dir: {dir} ({', '.join(work) or 'candidates to promote'})")


class PrepareCommitRequest(Request[CommitReport]):
    """Call before committing: what governs the change, candidates, trailers, submodule order."""

    _: KW_ONLY
    promote: Sequence[str] = argument(
        "A candidate to write and stage.", default=(), tool_help="candidate ids"
    )
    drop: Sequence[str] = argument("A candidate or challenge to drop.", default=())
    retire: Sequence[str] = argument(
        "A challenge, or an entry, to mark deprecated and stage.",
        default=(),
        tool_help="challenged entries",
    )

    def run(self, call: Call) -> Result[CommitReport, Refusal]:
        # Every id is looked up before anything is done to any.
        return Result.do(
            _build_report(call, checkout, [*new, *chain(*old)])
            for checkout in call.target()
            for promoted in find_candidates(call, self.promote)
            for dropped in find_candidates(call, self.drop)
            for retired in self._find_entries_to_retire(call, find_inbox(call, checkout))
            for _ in check_distinct(promoted, dropped)
            for new in promote_candidates(call, promoted)
            for old in collect(retire_entry(call, *each) for each in retired)
            for _ in drop_candidates(call, dropped)
        )

    def _find_entries_to_retire(
        self, call: Call, inbox: Inbox
    ) -> Result[Sequence[tuple[Inbox, Entry]], Refusal]:
        return collect(find_entry_to_retire(call, inbox, text) for text in self.retire)


def _build_report(call: Call, checkout: Checkout, written: Sequence[ListedEntry]) -> CommitReport:
    def offered_in(checkout: Checkout) -> list[InboxEntry]:
        return list(filter(is_offered_for_commit, read_inbox(call, find_inbox(call, checkout))))

    knowledge = read_knowledge(call, checkout)
    staged, inheritance = read_staged(call, knowledge), read_inheritance(call, knowledge)
    files = list(staged.files) or index.list_changed_files(call.repository(checkout).git)
    if staged.files:
        problems = check_commit(call, knowledge, staged)
        # The index has no contents for a file that is in conflict.
        problems += [each for each in knowledge.catalog.unreadable if each.file in staged.removed]
        problems += check_renames(call, knowledge, staged)
        trailers = render_trailers(staged.catalog, staged.contents, knowledge.settings)
    else:
        problems = check_files(call, checkout, set(files))
        trailers = render_trailers(knowledge.catalog, set(files), knowledge.settings)
    offered, work = list(map(list_candidate, offered_in(checkout))), {}
    for submodule in call.submodule_checkouts(checkout):
        changed = index.list_changed_files(call.repository(submodule).git)
        if changed or any(entry.is_here for entry in offered_in(submodule)):
            work[submodule.root] = changed
    order = (
        plan_commit_order(call.relations(), work | {checkout.root: files}) if work else pvector()
    )
    governing, related = list_entries_for_change(call, inheritance, files)
    upstream = read_upstream_changes(call, checkout, set(files), is_staged=bool(staged.files))
    return CommitReport(
        repo=call.repo(checkout),
        staged=bool(staged.files),
        files=pvector(files),
        entries=pvector(written),
        governing=pvector(governing),
        related=pvector(related),
        candidates=pvector(each for each in offered if each.kind != CHALLENGE),
        challenges=pvector(each for each in offered if each.kind == CHALLENGE),
        problems=pvector(problems),
        trailers=pvector(trailers),
        order=order,
        upstream=pvector(upstream.changes),
        dependents=pvector(upstream.dependents),
        _dirs=pvector(call.relations().dir_value(group.owner) for group in order),
    )
