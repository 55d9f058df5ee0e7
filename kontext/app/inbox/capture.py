"""capture: leave a note in the inbox of the checkout that it concerns."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result, Success

from kontext.adapters import clock
from kontext.adapters.state.inbox import InboxStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.inbox.drafts import check_draft, find_entry_owners, gather_evidence
from kontext.app.inbox.similar_entries import find_similar_entries
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.reading.candidates import find_inbox, locate_paths, read_candidates
from kontext.app.requests import Request, argument
from kontext.domain.inbox.candidate import Candidate, Draft, update_draft
from kontext.domain.inbox.capture import (
    Destination,
    explain_duplicate,
    explain_failed_promotion,
    plan_capture,
    reopen_if_dropped,
    spell_patterns,
)
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.knowledge.listing import ListedEntry, render_headline
from kontext.domain.records.entry import STATUSES
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets.redaction import count_redacted
from kontext.domain.text import fit_line

if TYPE_CHECKING:
    from kontext.app.learn.closing import UsedLead


@dataclass(frozen=True)
class Captured(Answer):
    repo: Repo
    id: str
    ref: str
    paths: PVector[str]
    moved: bool = False
    related: PVector[ListedEntry] = pvector()
    entries: PVector[ListedEntry] = pvector()  # what it became, if it was promoted

    def _lines(self) -> Iterator[str]:
        yield fit_line(
            f"Filed as {self.ref}" + (f" for {', '.join(self.paths)}" if self.paths else "")
        )
        yield from (f"Staged {render_headline(entry)}" for entry in self.entries)
        yield from (f"Related: {render_headline(entry)}" for entry in self.related)


class CaptureRequest(Request[Captured]):
    """Record something learnt, for review."""

    kind: str = argument(
        "decision, convention, learning, incident or architecture.",
        tool_help="decision, convention, learning, incident, architecture",
    )
    title: str = argument("The claim, in one line.", tool_help="the claim")
    body: str = argument(
        "The reason, in Markdown; `-` reads standard input.", default="", tool_help="why"
    )
    paths: Sequence[str] = argument(
        "A path or glob that it governs.",
        default=(),
        flag="--path",
        tool_help="globs it governs",
    )
    _: KW_ONLY
    tags: Sequence[str] = argument("A tag.", default=(), flag="--tag")
    summary: str = argument("One sentence for briefs; by default the body's first.", default="")
    supersedes: Sequence[str] = argument("An entry that it replaces.", default=())
    extends: Sequence[str] = argument("An entry that it adds to.", default=())
    status: str = argument("Its status once promoted.", default="accepted", choices=STATUSES)
    visibility: str = argument(
        "Private notes are never promoted.", default="team", choices=("team", "private")
    )
    review_by: str | None = argument("A date by which to check it again.", default=None)
    verify: str | None = argument(
        "A one-line command that succeeds while it holds.",
        default=None,
        tool_help="shell check",
    )
    forbid: Sequence[str] = argument(
        "An RE2 pattern that no added line may match.",
        default=(),
        tool_help="RE2 banned in added lines",
    )
    require: Sequence[str] = argument(
        "An RE2 pattern that each added file must match.",
        default=(),
        tool_help="RE2 needed in new files",
    )
    changes_with: Sequence[str] = argument(
        "A path or glob that must change whenever its paths do.",
        default=(),
        tool_help="paths that must change too",
    )
    evidence: Sequence[str] = argument(
        "PATH:LINES to quote and recheck, a commit, or a URL.",
        default=(),
        tool_help="path:40-45, commit or URL",
    )
    lead: str | None = argument(
        "The lead that it comes from, which is attached as evidence and closed.",
        default=None,
        tool_help="from ctx_learn",
    )
    promote: bool = argument(
        "Also write the entry and stage it.", default=False, tool_help="stage it too"
    )

    def effect(self, usual: Effect) -> Effect:
        return Effect.CHANGE if self.promote else usual

    def run(self, call: Call) -> Result[Captured, Refusal]:
        if not self.lead:
            return self._capture(call, None)
        from kontext.app.learn.closing import resolve_used_lead

        def with_source(lead: UsedLead) -> Result[Captured, Refusal]:
            paths, evidence = self.paths or lead.paths(), [*self.evidence, *lead.lines()]
            return replace(self, paths=paths, evidence=evidence)._capture(call, lead)

        return resolve_used_lead(call, self.lead, self.paths).bind(with_source)

    def _capture(self, call: Call, lead: UsedLead | None) -> Result[Captured, Refusal]:
        draft = update_draft(Draft(self.kind, self.title), vars(self))
        return Result.do(
            captured
            for dir in (call.target() if call.dir else Success(None))
            for where in self._choose_destination(call, dir)
            for checkout in call.admit(where.checkout)
            for whole in self._complete_draft(
                call, checkout, draft._replace(paths=where.paths), lead
            )
            for tidied in check_draft(call, checkout, whole, count_redacted(whole.quoted))
            for captured in self._file(call, where, tidied, lead)
        )

    def _choose_destination(self, call: Call, dir: Checkout | None) -> Result[Destination, Refusal]:
        located = locate_paths(call, self.paths, call.dir)
        asked = [each for each in (call.home, *(found.checkout for found in located)) if each]
        named = {} if dir else find_entry_owners(call, [*self.supersedes, *self.extends], asked)
        return plan_capture(call.relations(), located, dir, named, promotes=self.promote)

    def _complete_draft(
        self, call: Call, checkout: Checkout, draft: Draft, lead: UsedLead | None
    ) -> Result[Draft, Refusal]:
        located = locate_paths(call, self.changes_with, call.dir)
        draft = draft._replace(changes_with=spell_patterns(call.relations(), checkout, located))
        commits = lead.commits(checkout) if lead else []
        if not (self.evidence or commits):
            return Success(draft)

        return gather_evidence(call, checkout, draft, self.evidence, commits)

    def _file(
        self, call: Call, where: Destination, draft: Draft, lead: UsedLead | None
    ) -> Result[Captured, Refusal]:
        knowledge = read_knowledge(call, where.checkout)
        related = find_similar_entries(call, knowledge, draft)
        entry = file_draft(call, where.checkout, draft)
        call.notes.add(where.why_it_stayed)
        repo, paths = call.repo(where.checkout), pvector(draft.paths)
        filed = Captured(repo, entry.candidate.id, entry.ref, paths, where.moved, pvector(related))
        if self.promote:
            written = self._promote(call, entry, lead)
            return written.map(lambda it: replace(filed, entries=pvector(it)))
        if lead:
            lead.close(call, where.checkout)
        return Success(filed)

    def _promote(
        self, call: Call, entry: InboxEntry, lead: UsedLead | None
    ) -> Result[list[ListedEntry], Refusal]:
        """Whether or not this succeeds, the lead has become a candidate."""
        from kontext.app.inbox.promote import promote_candidates

        if lead:
            lead.close(call, entry.inbox.checkout)
        return promote_candidates(call, [entry]).alt(lambda it: explain_failed_promotion(it, entry))


def file_draft(call: Call, checkout: Checkout, draft: Draft) -> InboxEntry:
    inbox = find_inbox(call, checkout)
    store = InboxStore(inbox.owner)
    id = f"n{os.urandom(5).hex()}"  # a letter first, so that no client takes it for a number
    kept = store.add(
        Candidate(id, store.claim_address(), "open", clock.format_utc(), None, draft),
        reopen_if_dropped,
    )
    [entry] = read_candidates(call, inbox, [kept])
    call.notes.add(None if kept.id == id else explain_duplicate(entry))
    return entry
