"""promote: a candidate becomes a staged entry. Each step can be repeated, so a retry finishes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.iterables import Fold
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.adapters.files import WorkingTree
from kontext.adapters.git import index
from kontext.adapters.writing import exclusively, write_file
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.inbox.box import Held, Inbox
from kontext.app.inbox.fate import held_here
from kontext.app.inbox.items import find_candidates
from kontext.app.knowledge.listing import listed
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import Candidate
from kontext.domain.inbox.destination import leads_out, locate_patterns
from kontext.domain.inbox.house_style import HouseStyle, house_style
from kontext.domain.inbox.promotion import Existing, Promotion, objection, plan_promotion
from kontext.domain.knowledge.entry import Entry, Flaw
from kontext.domain.knowledge.listing import ListedEntry, headline
from kontext.domain.refusals import Refusal
from kontext.domain.routing.router import Router, root_of
from kontext.domain.text import one_line


@dataclass(frozen=True)
class Promoted(Answer):
    repo: Repo
    entries: PVector[ListedEntry]

    def _lines(self) -> Iterator[str]:
        for entry in self.entries:
            yield f"Staged {headline(entry)}"
            yield one_line(f"  {entry.root}/{entry.file}")


@dataclass(frozen=True)
class PromoteRequest(Request[Promoted]):
    ids: Sequence[str] = argument("Candidates' ids or references.", positional=True)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Promoted, Refusal]:
        if not self.ids:
            return Failure(reasons.NEEDS_IDS(action="promote", where="`inbox`"))
        return Result.do(
            Promoted(call.repo(found[0].inbox.checkout), pvector(entries))
            for dir in call.place_of(self.dir)
            for found in find_candidates(call, self.ids, dir)
            for entries in promote(call, found)
        )


def promote(call: Call, found: Sequence[Held]) -> Result[list[ListedEntry], Refusal]:
    """A candidate that would be refused stops them all, before anything is written."""
    for held in found:
        if not is_successful(rehearsed := _plan(held.inbox, held)):
            return Failure(rehearsed.failure())
    entries = []
    for held in found:
        inbox = held.inbox
        with exclusively(inbox.top.common_dir, "promotion"):
            # Planned again: another process, or the candidate before, may have taken the name.
            [latest] = inbox.assess([inbox.table.get(held.candidate.id) or held.candidate])
            plan = _plan(inbox, latest)
            if not is_successful(plan):
                return Failure(plan.failure())
            _carry_out(inbox, latest.candidate, plan.unwrap())
        entries += listed_now(inbox, plan.unwrap().file)
    return Success(entries)


def listed_now(inbox: Inbox, file: str) -> list[ListedEntry]:
    """The entry in a file that has just been written."""
    view = View.of(inbox.view.call, inbox.checkout)
    record = view.catalog.records.get(file)
    return listed(view, [record.entry] if record and record.entry else [])


def _plan(inbox: Inbox, held: Held) -> Result[Promotion, Refusal]:
    call, checkout, candidate = inbox.view.call, inbox.checkout, held.candidate
    view, draft = View.of(call, checkout), candidate.draft
    located = call.decide(lambda a: locate_patterns(Router(a, dir=root_of(checkout)), draft.paths))
    stray = next((found.argument for found in located if leads_out(found, checkout)), None)
    written = view.tree.read(candidate.file).value_or(None) if candidate.file else None
    standing = held.standing
    if standing == "committed" and held_here(view, [candidate]):
        standing = "promoted"
    is_renamed = standing == "promoted" and not view.tree.stamp(candidate.file or "")
    if refusal := objection(candidate, standing, inbox.repository, stray, is_renamed=is_renamed):
        return Failure(refusal)
    store = view.store
    house = house_style(
        draft.kind, draft.paths, store.settings, store.shelves, store.catalog, checkout.has_store
    )
    if house is None:
        return Failure(reasons.NO_STORE(root=checkout.root, kind=draft.kind, id=candidate.id))
    named = (view.catalog.find(name, view.root, view.way, whole=True) for name in draft.supersedes)
    replaced: Result[Sequence[Existing], Refusal] = Fold.collect(
        (found.bind(lambda entry: existing(view, entry)) for found in named), Success(())
    )
    return Result.do(
        plan
        for old in replaced
        for plan in plan_promotion(
            candidate,
            house,
            today=clock.today(),
            taken=_taken(inbox, candidate, house),
            ids=[entry.id for entry in view.catalog.entries],
            written=written,
            replaced=old,
        )
        for _ in call.admit_file(view.root, plan.file)
    )


def existing(view: View, entry: Entry) -> Result[Existing, Refusal]:
    read = view.tree.read(entry.file).map(lambda data: Existing(entry, data))
    found = read.alt(lambda cause: reasons.CANNOT_EDIT(flaw=Flaw(entry.file, 1, cause)))
    return view.call.admit_file(view.root, entry.file).bind(lambda _: found)


def _taken(inbox: Inbox, candidate: Candidate, house: HouseStyle) -> set[str]:
    """The files that any worktree has, any commit had, or another candidate is about to write."""
    folder, view = house.shelf.folder, inbox.view
    worktrees = view.call.survey.worktrees(inbox.checkout)
    on_disk = {file for each in worktrees for file in WorkingTree(each.root).scan(folder)}
    on_disk |= {f"{folder}/{name}" for name in view.tree.names(folder)}
    reserved = {
        c.file for c in inbox.table.reserved(inbox.repository) if c.file and c.id != candidate.id
    }
    return on_disk | reserved | set(index.ever_committed(view.repository, [folder]))


def _carry_out(inbox: Inbox, candidate: Candidate, plan: Promotion) -> None:
    # The name is recorded before the file exists, so that a retry knows the file for its own.
    begun = candidate._replace(address=inbox.address(), stage="promoting", file=plan.file)
    if plan.writes or candidate.stage != "promoted":
        inbox.table.put([begun])
    for file, data in plan.writes.items():
        write_file(inbox.checkout.root, file, data)
    index.stage(inbox.view.repository.git, plan.staged)
    inbox.table.put([begun._replace(stage="promoted")])
