"""promote: a candidate becomes a staged entry. Each step can be repeated, so a retry finishes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.adapters.files import WorkingTree
from kontext.adapters.inbox_store import InboxStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.inbox.locking import with_latest
from kontext.app.inbox.promotion import listed_file, superseded_entries, taken_files
from kontext.app.knowledge.editing import write_and_stage
from kontext.app.knowledge.quotes import QuoteJudge
from kontext.app.knowledge.record_folders import use_of_folders
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.notes import Notes
from kontext.app.reading.candidates import (
    find_candidates,
    inbox_of,
    locate_paths,
    read_inbox,
    reread,
    written_in,
)
from kontext.app.requests import Request, argument
from kontext.domain import reasons
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.inbox.promotion import (
    Promotion,
    awaits_promotion,
    check_promotable,
    house_for,
    plan_promotion,
)
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.knowledge.listing import ListedEntry, headline
from kontext.domain.refusals import Note, Noted, Refusal
from kontext.domain.results import is_successful
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.router import root_of
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import one_line


@dataclass(frozen=True)
class Promoted(Answer):
    repo: Repo
    entries: PVector[ListedEntry]

    def _lines(self) -> Iterator[str]:
        for entry in self.entries:
            yield f"Staged {headline(entry)}"
            yield one_line(f"  {entry.root}/{entry.file}")
        if not self.entries:
            yield "No candidate is waiting to be promoted."


class PromoteRequest(Request[Promoted]):
    ids: Sequence[str] = argument("Candidates' ids or references.", default=(), positional=True)
    _: KW_ONLY
    all: bool = argument("Every open one here that is not private or a challenge.", default=False)

    def run(self, call: Call) -> Result[Promoted, Refusal]:
        if self.all and self.ids:
            wanted = "left out with --all"
            return Failure(reasons.BAD_ARGUMENT(name="ids", value=self.ids[0], wanted=wanted))
        if self.all:
            return call.target().bind(partial(_promote_all, call))
        if not self.ids:
            return Failure(inbox_reasons.NEEDS_IDS(action="promote", where="`inbox`"))
        return Result.do(
            Promoted(call.repo(found[0].inbox.checkout), pvector(entries), notes=pvector(notes))
            for found in find_candidates(call, self.ids)
            for entries, notes in promote(call, found)
        )


def _promote_all(call: Call, checkout: Checkout) -> Result[Promoted, Refusal]:
    entries, notes = read_inbox(call, inbox_of(call, checkout))
    found = list(filter(awaits_promotion, entries))
    return (promote(call, found) if found else Success(Noted([]))).map(
        lambda it: Promoted(
            call.repo(checkout), pvector(it.value), notes=Notes(*notes, *it.notes).all()
        )
    )


def promote(call: Call, found: Sequence[InboxEntry]) -> Result[Noted[list[ListedEntry]], Refusal]:
    """Promote the candidates. If any would be refused, nothing is written."""
    return with_latest(call, found, partial(_promote, call))


def _promote(call: Call, found: Sequence[InboxEntry]) -> Result[Noted[list[ListedEntry]], Refusal]:
    for entry in found:
        if not is_successful(rehearsed := _plan(call, entry)):
            return Failure(rehearsed.failure())
    written, notes = [], Notes()
    for entry in found:
        # Planned again: another process, or the candidate before, may have taken the name.
        call.knowledge.clear()
        latest = reread(call, entry)
        if not is_successful(plan := _plan(call, latest)):
            return Failure(plan.failure())
        _carry_out(call, latest, plan.unwrap())
        notes.add(plan.unwrap().note)
        written += notes.take(listed_file(call, entry.inbox.checkout, plan.unwrap().file))
        notes.add(*_replayed(call, entry.inbox.checkout, plan.unwrap().file))
    return Success(notes.on(written))


def _replayed(call: Call, checkout: Checkout, file: str) -> Sequence[Note]:
    """Say how many past commits a new entry's rules would have stopped."""
    knowledge = knowledge_of(call, checkout)
    record = knowledge.catalog.records.get(file)
    if record is None or record.entry is None or not record.entry.has_rules:
        return ()
    from kontext.app.review.replay import replay_notes

    return replay_notes(call, knowledge, record.entry)


def _plan(call: Call, entry: InboxEntry) -> Result[Promotion, Refusal]:
    checkout, candidate = entry.inbox.checkout, entry.candidate
    knowledge, tree = knowledge_of(call, checkout), WorkingTree(checkout.root)
    promotable = check_promotable(
        entry,
        locate_paths(
            call, [*candidate.draft.paths, *candidate.draft.changes_with], root_of(checkout)
        ),
        is_written_here=entry.status == "committed"
        and bool(written_in(call, checkout, [candidate])),
        has_its_file=bool(tree.stamp(candidate.file or "")),
    )
    use = use_of_folders(call, knowledge)
    if candidate.draft.quoted:
        quoted = QuoteJudge(call, knowledge).redact_evidence(candidate.draft, is_for_showing=False)
        candidate = candidate._replace(draft=candidate.draft._replace(quoted=quoted))
    return Result.do(
        plan
        for house in promotable.bind(lambda _: house_for(knowledge, checkout, candidate, use))
        for replaced in superseded_entries(call, knowledge, candidate.draft.supersedes)
        for plan in plan_promotion(
            candidate,
            house,
            today=clock.today(),
            taken=taken_files(call, entry, house.entry_folder),
            ids=[each.id for each in knowledge.catalog.entries],
            written=tree.read(candidate.file).value_or(None) if candidate.file else None,
            replaced=replaced,
        )
        for _ in call.admit_file(checkout.root, plan.file)
    )


def _carry_out(call: Call, entry: InboxEntry, plan: Promotion) -> None:
    store, candidate = InboxStore(entry.inbox.owner), entry.candidate
    # The name is recorded before the file exists, so that a retry knows the file for its own.
    begun = candidate._replace(address=store.claim_address(), stage="promoting", file=plan.file)
    if plan.writes or candidate.stage != "promoted":
        store.put([begun])
    write_and_stage(call, entry.inbox.checkout, plan.writes, plan.staged)
    store.put([begun._replace(stage="promoted")])
