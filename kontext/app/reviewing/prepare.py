"""prepare-commit: what the next commit should know and carry, and where to commit first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.iterables import Fold
from returns.pipeline import is_successful
from returns.result import Result, Success

from kontext.adapters import clock
from kontext.adapters.git import index
from kontext.adapters.writing import exclusively, write_file
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.inbox.box import Held
from kontext.app.inbox.items import Item, find_candidate, find_candidates, in_brief, inbox_of, item
from kontext.app.inbox.promote import existing, promote
from kontext.app.inbox.tend import restage
from kontext.app.knowledge.finding import find_entry
from kontext.app.knowledge.listing import listed
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.app.reviewing.check import check_all, check_staged
from kontext.app.reviewing.staged import staged_trailers
from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import CHALLENGE
from kontext.domain.inbox.promotion import plan_retirement
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.listing import ListedEntry, with_summary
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
            _report(call, checkout)
            for dir in call.place_of(self.dir)
            for checkout in call.target_at(dir)
            for _ in self._settle(call, dir)
        )

    def _settle(self, call: Call, dir: Location | None) -> Result[object, Refusal]:
        """Every id is looked up before anything is done to any."""
        retiring: Result[Sequence[tuple[View, Entry, str]], Refusal] = Fold.collect(
            (_to_retire(call, text, dir) for text in self.retire), Success(())
        )
        return Result.do(
            restage(dropped, "dropped")
            for promoted in find_candidates(call, self.promote, dir)
            for dropped in find_candidates(call, self.drop, dir)
            for retired in retiring
            for _entries in promote(call, promoted)
            for _files in _retire_all(retired)
        )


def _to_retire(
    call: Call, text: str, dir: Location | None
) -> Result[tuple[View, Entry, str], Refusal]:
    """The entry, named by itself or by a challenge, with the reasons of its open challenges."""

    def with_reasons(view: View, entry: Entry) -> tuple[View, Entry, str]:
        assert view.checkout is not None
        inbox = inbox_of(call, view.checkout)
        challenges = (each.draft for each in inbox.table.challenges(inbox.repository))
        return (
            view,
            entry,
            "; ".join(draft.body for draft in challenges if draft.about == entry.file),
        )

    challenge = find_candidate(call, text, dir)
    if is_successful(challenge):
        view, about = challenge.unwrap().inbox.view, challenge.unwrap().candidate.draft.about
        record = view.catalog.records.get(about or "")
        if record and record.entry:
            return Success(with_reasons(view, record.entry))
        return Result.from_failure(reasons.NOTHING_TO_RETIRE(id=text))
    return find_entry(call, text, dir).map(lambda found: with_reasons(*found[1:]))


def _retire_all(retired: Sequence[tuple[View, Entry, str]]) -> Result[Sequence[str], Refusal]:
    def retire(view: View, entry: Entry, why: str) -> Result[str, Refusal]:
        def write(data: bytes) -> str:
            write_file(view.root, entry.file, data)
            index.stage(view.repository.git, [entry.file])
            return entry.file

        assert view.checkout is not None
        with exclusively(inbox_of(view.call, view.checkout).top.common_dir, "promotion"):
            return (
                existing(view, entry)
                .bind(lambda old: plan_retirement(old, clock.today(), why))
                .map(write)
            )

    done: Result[Sequence[str], Refusal] = Fold.collect(
        (retire(*each) for each in retired), Success(())
    )
    return done


def _offered(call: Call, checkout: Checkout) -> list[Held]:
    """This worktree's notes for the team, and the challenges from any."""
    return [
        held
        for held in inbox_of(call, checkout).notes()
        if held.candidate.draft.visibility == "team"
        and (held.is_here or held.candidate.draft.kind == CHALLENGE)
    ]


def _report(call: Call, checkout: Checkout) -> CommitReport:
    view = View.of(call, checkout)
    staged = index.staged(view.repository.git)
    files = list(staged) or index.changed(view.repository.git)
    if staged:
        problems, trailers = check_staged(view, staged)[1], staged_trailers(call, checkout)
        # The index has no contents for a file that is in conflict.
        unmerged = {file for file, held in staged.items() if held is None}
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
        governing=pvector(listed(view, view.catalog.governing_files(files))),
        candidates=pvector(each for each in offered if each.kind != CHALLENGE),
        challenges=pvector(each for each in offered if each.kind == CHALLENGE),
        problems=pvector(problems),
        trailers=pvector(trailers),
        order=order,
        _dirs=pvector(call.atlas.dir_value(group.owner) for group in order),
    )
