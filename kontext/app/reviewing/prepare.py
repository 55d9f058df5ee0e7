"""prepare-commit: what the next commit should know and carry, and where to commit first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.git import index
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.inbox.box import Held
from kontext.app.inbox.items import Item, find_candidates, in_brief, inbox_of, item
from kontext.app.inbox.promote import promote
from kontext.app.inbox.retire import Retirement, find_retirements, retire
from kontext.app.inbox.tend import restage
from kontext.app.knowledge.listing import listed
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.app.reviewing.check import check_all, check_staged
from kontext.app.reviewing.staged import staged_knowledge
from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import CHALLENGE
from kontext.domain.knowledge.listing import ListedEntry, headline, with_summary
from kontext.domain.knowledge.trailers import trailers_for
from kontext.domain.refusals import Refusal
from kontext.domain.review.validation import Finding, from_flaw
from kontext.domain.routing.commit_order import Group, commit_order
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted, one_line

_MOST_GOVERNING = 30


@dataclass(frozen=True)
class CommitReport(Answer):
    repo: Repo
    staged: bool  # False when nothing is, and the report is on the working tree
    files: PVector[str]
    entries: PVector[ListedEntry]  # that this call promoted or retired
    governing: PVector[ListedEntry]
    candidates: PVector[Item]
    challenges: PVector[Item]
    problems: PVector[Finding]
    trailers: PVector[str]
    order: PVector[Group]  # empty unless submodules have changes or candidates
    _dirs: PVector[str] = pvector()  # for each group

    def _lines(self) -> Iterator[str]:
        state = "staged" if self.staged else "changed, none staged"
        yield f"{counted(len(self.files), 'file')} {state}."
        governing = [f"- {with_summary(entry)}" for entry in self.governing[:_MOST_GOVERNING]]
        more = len(self.governing) - len(governing)
        parts = {
            "Written and staged": [f"- {headline(entry)}" for entry in self.entries],
            "Commit in this order": list(self._steps()),
            "Check the change against": [
                *governing,
                *([f"- {more} more: log --path FILE"] if more else []),
            ],
            "Candidates: promote or drop": list(in_brief(self.candidates)),
            "Open challenges: retire, or confirm the entry": list(in_brief(self.challenges)),
            "Problems": [f"- {problem}" for problem in self.problems],
            "Trailers for the message": list(self.trailers),
        }
        for heading, lines in parts.items():
            yield from [f"## {heading}", *lines] if lines else ()

    def _steps(self) -> Iterator[str]:
        for number, (group, dir) in enumerate(zip(self.order, self._dirs, strict=True), 1):
            work = [counted(len(group.paths), "changed file")] if group.paths else []
            work += [f"the gitlink {gitlink}" for gitlink in group.gitlinks]
            yield one_line(f"{number}. dir: {dir} ({', '.join(work) or 'candidates to promote'})")


@dataclass(frozen=True)
class PrepareCommitRequest(Request[CommitReport]):
    """Call before committing: what governs the change, candidates, validation, trailers, and the
    order to commit submodules. Never commits."""

    promote: Sequence[str] = argument(
        "A candidate to write and stage.", (), tool_help="candidate ids"
    )
    drop: Sequence[str] = argument("A candidate or challenge to drop.", ())
    retire: Sequence[str] = argument(
        "A challenge, or an entry, to mark deprecated and stage.",
        (),
        tool_help="challenged entries to deprecate",
    )
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[CommitReport, Refusal]:
        return Result.do(
            _report(call, checkout, written)
            for dir in call.place_of(self.dir)
            for checkout in call.target_at(dir)
            for written in self._settle(call, dir, checkout)
        )

    def _settle(
        self, call: Call, dir: Location | None, checkout: Checkout
    ) -> Result[list[ListedEntry], Refusal]:
        """Every id is looked up before anything is done to any. Gives the entries written."""

        def settle(
            promoted: Sequence[Held], dropped: Sequence[Held], retired: Sequence[Retirement]
        ) -> Result[list[ListedEntry], Refusal]:
            if both := {h.candidate.id for h in promoted} & {h.candidate.id for h in dropped}:
                return Failure(reasons.PROMOTED_AND_DROPPED(id=min(both)))
            return Result.do(
                [*new, *old]
                for new in promote(call, promoted)
                for old in retire(retired)
                for _ in Success(restage(dropped, "dropped"))
            )

        return Result.do(
            written
            for promoted in find_candidates(call, self.promote, dir)
            for dropped in find_candidates(call, self.drop, dir)
            for retired in find_retirements(inbox_of(call, checkout), self.retire, dir)
            for written in settle(promoted, dropped, retired)
        )


def _offered(call: Call, checkout: Checkout) -> list[Held]:
    """This worktree's notes for the team, and the challenges from any."""
    return [
        held
        for held in inbox_of(call, checkout).notes()
        if held.candidate.draft.visibility == "team"
        and (held.is_here or held.candidate.draft.kind == CHALLENGE)
    ]


def _report(call: Call, checkout: Checkout, written: Sequence[ListedEntry]) -> CommitReport:
    view = View.of(call, checkout)
    staged = index.staged(view.repository.git)
    files = list(staged) or index.changed(view.repository.git)
    if staged:
        known = staged_knowledge(view, staged)
        problems = check_staged(view, known)
        trailers = trailers_for(known.catalog, known.contents, view.store.settings)
        # The index has no contents for a file that is in conflict.
        unmerged = set(known.removed)
        problems += [from_flaw(flaw) for flaw in view.catalog.unreadable if flaw.file in unmerged]
    else:
        changed = set(files)
        problems = [finding for finding in check_all(view, checkout) if finding.file in changed]
        trailers = trailers_for(view.catalog, changed, view.store.settings)
    offered = [item(held) for held in _offered(call, checkout)]

    work = {}
    for submodule in call.submodules(checkout):
        inner = index.changed(call.repository(submodule).git)
        if inner or any(held.is_here for held in _offered(call, submodule)):
            work[submodule.root] = inner
    order = commit_order(call.atlas, work | {checkout.root: files}) if work else pvector()
    return CommitReport(
        repo=call.repo(checkout),
        staged=bool(staged),
        files=pvector(files),
        entries=pvector(written),
        governing=pvector(listed(view, view.catalog.governing_files(files))),
        candidates=pvector(each for each in offered if each.kind != CHALLENGE),
        challenges=pvector(each for each in offered if each.kind == CHALLENGE),
        problems=pvector(problems),
        trailers=pvector(trailers),
        order=order,
        _dirs=pvector(call.atlas.dir_value(group.owner) for group in order),
    )
