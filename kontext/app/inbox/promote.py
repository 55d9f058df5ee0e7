"""promote: a candidate becomes a staged entry. Each step can be repeated, so a retry finishes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import filterfalse

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.adapters.checkout.store import scan_folder
from kontext.adapters.disk.files import WorkingTree
from kontext.adapters.disk.writing import remove_file
from kontext.adapters.git import index
from kontext.adapters.state.inbox import InboxStore, lock_inboxes
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.inbox.locking import change_candidates
from kontext.app.knowledge.editing import write_and_stage
from kontext.app.knowledge.freshness import list_entries
from kontext.app.knowledge.quotes import QuoteRedactor
from kontext.app.knowledge.record_folders import read_folder_use
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.reading.candidates import (
    find_candidate,
    find_candidates,
    find_inbox,
    find_written_in,
    locate_paths,
    read_inbox,
    reread_candidate,
)
from kontext.app.reading.references import find_entry_quietly, read_entry_file
from kontext.app.requests import Request, argument
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain import reasons
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.inbox.candidate import Candidate, Draft
from kontext.domain.inbox.promotion import (
    EntryFile,
    Promotion,
    awaits_promotion,
    check_promotable,
    choose_house_style,
    plan_promotion,
)
from kontext.domain.inbox.snapshot import Inbox, InboxEntry
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.knowledge.listing import ListedEntry, render_headline
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import Entry
from kontext.domain.records.names import get_source_file
from kontext.domain.refusals import Refusal, collect, is_successful
from kontext.domain.routing.paths import join
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.router import locate_root
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fit_line


@dataclass(frozen=True)
class Promoted(Answer):
    repo: Repo
    entries: PVector[ListedEntry]

    def _lines(self) -> Iterator[str]:
        for entry in self.entries:
            yield f"Staged {render_headline(entry)}"
            yield fit_line(f"  {entry.root}/{entry.file}")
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
            Promoted(call.repo(found[0].inbox.checkout), pvector(entries))
            for found in find_candidates(call, self.ids)
            for entries in promote_candidates(call, found)
        )


def _promote_all(call: Call, checkout: Checkout) -> Result[Promoted, Refusal]:
    entries = read_inbox(call, find_inbox(call, checkout))
    found = list(filter(awaits_promotion, entries))
    written = promote_candidates(call, found) if found else Success([])
    return written.map(lambda it: Promoted(call.repo(checkout), pvector(it)))


def promote_candidates(
    call: Call, found: Sequence[InboxEntry]
) -> Result[list[ListedEntry], Refusal]:
    """Promote the candidates. If any would be refused, nothing is written."""
    return change_candidates(call, found, partial(_promote, call))


def _promote(call: Call, found: Sequence[InboxEntry]) -> Result[list[ListedEntry], Refusal]:
    for entry in found:
        if not is_successful(rehearsed := _plan(call, entry)):
            return Failure(rehearsed.failure())
    written = []
    for entry in found:
        # Planned again: another process, or the candidate before, may have taken the name.
        call.knowledge.clear()
        latest = reread_candidate(call, entry)
        if not is_successful(plan := _plan(call, latest)):
            return Failure(plan.failure())
        _carry_out(call, latest, plan.unwrap())
        call.notes.add(plan.unwrap().note)
        written += list_written_entry(call, entry.inbox.checkout, plan.unwrap().file)
        _replay_rules(call, entry.inbox.checkout, plan.unwrap().file)
    return Success(written)


def _replay_rules(call: Call, checkout: Checkout, file: str) -> None:
    """Note how many past commits a new entry's rules would have stopped."""
    knowledge = read_knowledge(call, checkout)
    record = knowledge.catalog.records.get(file)
    if record is None or record.entry is None or not record.entry.has_rules:
        return
    from kontext.app.review.replay import summarize_replay

    summarize_replay(call, knowledge, record.entry)


def _plan(call: Call, entry: InboxEntry) -> Result[Promotion, Refusal]:
    checkout, candidate = entry.inbox.checkout, entry.candidate
    knowledge, tree = read_knowledge(call, checkout), WorkingTree(checkout.root)
    promotable = check_promotable(
        entry,
        locate_paths(
            call, [*candidate.draft.paths, *candidate.draft.changes_with], locate_root(checkout)
        ),
        is_written_here=entry.status == "committed"
        and bool(find_written_in(call, checkout, [candidate])),
        has_its_file=bool(tree.stamp(candidate.file or "")),
    )
    use = read_folder_use(call, knowledge)
    if candidate.draft.quoted:
        safe = QuoteRedactor(call, knowledge).redact_draft(candidate.draft)
        candidate = candidate._replace(draft=safe)
    return Result.do(
        plan
        for house in promotable.bind(
            lambda _: choose_house_style(knowledge, checkout, candidate, use)
        )
        for replaced in _read_superseded_entries(call, knowledge, candidate.draft.supersedes)
        for plan in plan_promotion(
            candidate,
            house,
            today=clock.read_today(),
            taken=_list_taken_files(call, entry, house.entry_folder),
            ids=[each.id for each in knowledge.catalog.entries],
            written=tree.read(candidate.file).value_or(None) if candidate.file else None,
            replaced=replaced,
        )
        for _ in call.admit_file(checkout.root, plan.file)
    )


def _carry_out(call: Call, entry: InboxEntry, plan: Promotion) -> None:
    store, candidate = InboxStore(entry.inbox.owner), entry.candidate
    index.wait_for_lock(call.repository(entry.inbox.checkout).git)
    # The name is recorded before the file exists, so that a retry knows the file for its own.
    begun = candidate._replace(address=store.claim_address(), stage="promoting", file=plan.file)
    if plan.writes or candidate.stage != "promoted":
        store.put([begun])
    write_and_stage(call, entry.inbox.checkout, plan.writes, plan.staged)
    store.put([begun._replace(stage="promoted")])


def take_back_draft(call: Call, inbox: Inbox, draft: Draft, earlier: Candidate | None) -> None:
    """Undo `file_draft` and a promotion that failed, unless the entry has been staged."""
    store, root = InboxStore(inbox.owner), inbox.checkout.root
    with lock_inboxes(inbox.owner):
        if (latest := store.find(draft)) is None or latest.stage == "promoted":
            return
        if latest.file and latest.file != (earlier and earlier.file):
            if index.read_items(call.repository(inbox.checkout).git, [latest.file]):
                return
            if WorkingTree(root).stamp(latest.file):
                remove_file(root, latest.file)
        if earlier:
            store.put([earlier])
        else:
            store.remove([latest.id])


def _read_superseded_entries(
    call: Call, knowledge: CheckoutKnowledge, names: Sequence[str]
) -> Result[Sequence[EntryFile], Refusal]:
    """Read the entries that a draft supersedes.

    Inherited ones and a log's sections are never edited. The new entry's word supersedes them.
    """
    root, relative_path = knowledge.view.root, knowledge.view.relative_path
    names = list(filterfalse(read_inheritance(call, knowledge).may_name, names))
    named = (knowledge.catalog.find(name, root, relative_path, whole=True) for name in names)
    return collect(named).bind(
        lambda entries: collect(
            read_entry_file(call, root, e) for e in entries if get_source_file(e.file) == e.file
        )
    )


def _list_taken_files(call: Call, entry: InboxEntry, entry_folder: EntryFolder) -> set[str]:
    """The files that any worktree has, any commit had, or another candidate is about to write."""
    (checkout, owner), folder = entry.inbox, entry_folder.path
    trees = (WorkingTree(each.root) for each in call.probe.worktrees(checkout))
    taken = {file for tree in trees for file in scan_folder(tree, entry_folder)}
    taken |= {join(folder, name) for name in WorkingTree(checkout.root).names(folder)}
    taken |= {c.file for c in InboxStore(owner).reserved() if c.file and c.id != entry.candidate.id}
    return taken | set(index.list_committed_versions(call.repository(checkout), [folder or "."]))


def list_written_entry(call: Call, checkout: Checkout, file: str) -> list[ListedEntry]:
    """The entry in a file that has just been written."""
    knowledge = read_knowledge(call, checkout)
    record = knowledge.catalog.records.get(file)
    return list_entries(call, knowledge, [record.entry] if record and record.entry else [])


def find_entry_to_retire(
    call: Call, inbox: Inbox, text: str
) -> Result[tuple[Inbox, Entry], Refusal]:
    """An entry that is named by itself, or by a challenge to it."""

    def challenged(inbox: Inbox, challenge: Candidate) -> Result[tuple[Inbox, Entry], Refusal]:
        record = read_knowledge(call, inbox.checkout).catalog.records.get(
            challenge.draft.about or ""
        )
        if record is None or record.entry is None:
            return Failure(inbox_reasons.NOTHING_TO_RETIRE(id=text))
        return Success((inbox, record.entry))

    ref = parse_reference(text, "inbox")
    challenge = InboxStore(inbox.owner).get(ref.name) if ref.scheme == "inbox" else None
    # Whichever worktree made the challenge, it is this checkout's commit that answers it.
    if challenge and challenge.address.repository == inbox.owner.repository:
        return challenged(inbox, challenge)
    if challenge or text.strip().startswith("inbox:"):
        return find_candidate(call, text).bind(lambda it: challenged(it.inbox, it.candidate))
    return find_entry_quietly(call, text, call.dir).map(
        lambda it: (find_inbox(call, it.checkout), it.entry)
    )
