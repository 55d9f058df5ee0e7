"""inbox: listing candidates, and everything that is done to them short of a commit."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.state.inbox import InboxStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.inbox.drafts import check_draft
from kontext.app.inbox.locking import change_candidates
from kontext.app.reading.candidates import (
    find_candidates,
    find_inbox,
    locate_paths,
    read_candidate,
    read_inbox,
    reread_candidate,
)
from kontext.app.requests import Request, argument
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.inbox.candidate import Candidate, Draft, update_draft
from kontext.domain.inbox.capture import spell_patterns
from kontext.domain.inbox.editing import (
    check_editable,
    explain_drop,
    explain_move,
    plan_drop,
    plan_move,
    plan_restore,
)
from kontext.domain.inbox.listing import (
    ListedCandidate,
    describe_candidate,
    list_candidate,
    list_newest,
)
from kontext.domain.inbox.snapshot import Inbox, InboxEntry, is_listed
from kontext.domain.records.entry import STATUSES
from kontext.domain.refusals import Refusal, collect
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.router import locate_root
from kontext.domain.routing.topology import Checkout

_ACTIONS = ("list", "show", "edit", "move", "drop", "restore", "promote")
_Changed = Result[Sequence[InboxEntry], Refusal]


@dataclass(frozen=True)
class InboxItems(Answer):
    repo: Repo
    items: PVector[ListedCandidate]
    _in_full: bool = False

    def _lines(self) -> Iterator[str]:
        if self._in_full:
            yield "\n\n".join(map(describe_candidate, self.items))
        else:
            yield from list_newest(self.items) if self.items else ["The inbox is empty."]


class InboxRequest(Request[InboxItems]):
    """List or act on captured candidates."""

    action: str = argument("What to do.", default="list", positional=True, choices=_ACTIONS)
    ids: Sequence[str] = argument("Candidates' ids or references.", default=(), positional=True)
    _: KW_ONLY
    all: bool = argument("list: the whole workspace's.", default=False, tool_help="whole workspace")
    closed: bool = argument(
        "list: dropped, promoted and committed ones too.", default=False, tool_help=None
    )
    to: str | None = argument(
        "move: the checkout to move to; by default this one.",
        default=None,
        tool_help="move: dir",
    )
    kind: str | None = argument("edit: the new kind.", default=None, tool_help=None)
    title: str | None = argument("edit: the new title.", default=None)
    body: str | None = argument("edit: the new body; `-` reads standard input.", default=None)
    paths: Sequence[str] = argument(
        "edit: a path, in place of the old ones.", default=(), flag="--path"
    )
    tags: Sequence[str] = argument(
        "edit: a tag, in place of the old ones.", default=(), flag="--tag", tool_help=None
    )
    supersedes: Sequence[str] = argument(
        "edit: an entry that it replaces.", default=(), tool_help=None
    )
    extends: Sequence[str] = argument("edit: an entry that it adds to.", default=(), tool_help=None)
    summary: str | None = argument("edit: the new summary.", default=None, tool_help=None)
    status: str | None = argument(
        "edit: the new status.", default=None, choices=STATUSES, tool_help=None
    )
    visibility: str | None = argument(
        "edit: who may see it.", default=None, choices=("team", "private"), tool_help=None
    )
    review_by: str | None = argument("edit: the new review date.", default=None, tool_help=None)
    verify: str | None = argument("edit: the new command.", default=None, tool_help=None)
    forbid: Sequence[str] = argument("edit: a pattern to forbid.", default=(), tool_help=None)
    require: Sequence[str] = argument("edit: a pattern to require.", default=(), tool_help=None)
    changes_with: Sequence[str] = argument(
        "edit: a path that must change too.", default=(), tool_help=None
    )

    def run(self, call: Call) -> Result[InboxItems, Refusal]:
        def show(checkout: Checkout, entries: Sequence[InboxEntry]) -> InboxItems:
            items = pvector(map(list_candidate, entries))
            return InboxItems(call.repo(checkout), items, self.action == "show")

        if self.action == "list":
            read = partial(list_inboxes, call, whole_workspace=self.all, closed_too=self.closed)
            return call.target().map(lambda checkout: show(checkout, read(checkout)))
        if not self.ids:
            refusal = inbox_reasons.NEEDS_IDS(action=self.action, where="`inbox`")
            return call.target().bind(lambda _: Failure(refusal))
        return Result.do(
            show(done[0].inbox.checkout, done)
            for found in find_candidates(call, self.ids)
            for done in self._act(call, found)
        )

    def _act(self, call: Call, found: Sequence[InboxEntry]) -> _Changed:
        match self.action:
            case "drop":
                return drop_candidates(call, found)
            case "restore":
                return _change(call, found, lambda entry: Success(plan_restore(entry)))
            case "promote":
                from kontext.app.inbox.promote import promote_candidates

                return promote_candidates(call, found).map(
                    lambda _: [reread_candidate(call, each) for each in found]
                )
            case "move":
                to = call.place_of(self.to).bind(call.target_at) if self.to else call.target()
                return to.bind(lambda checkout: _move(call, found, find_inbox(call, checkout)))
            case "edit":
                return _change(call, found, partial(self._edit, call))
            case _:
                return Success(found)

    def _edit(self, call: Call, entry: InboxEntry) -> Result[Candidate, Refusal]:
        checkout, draft = entry.inbox.checkout, update_draft(entry.candidate.draft, vars(self))
        origin = call.dir if checkout == call.base else locate_root(checkout)

        def spelt(patterns: Sequence[str]) -> Sequence[str]:
            located = locate_paths(call, patterns, origin)
            return spell_patterns(call.relations(), checkout, located)

        draft = draft._replace(
            paths=spelt(self.paths) if self.paths else draft.paths,
            changes_with=spelt(self.changes_with) if self.changes_with else draft.changes_with,
        )
        return Result.do(
            candidate._replace(draft=tidied)
            for candidate in check_editable(entry)
            for tidied in check_draft(call, checkout, draft)
        )


def list_inboxes(
    call: Call, checkout: Checkout, *, whole_workspace: bool, closed_too: bool = False
) -> list[InboxEntry]:
    inner = call.submodule_checkouts(checkout) if whole_workspace else []
    inboxes = [find_inbox(call, each) for each in (checkout, *inner)]
    read = [read_inbox(call, inbox, closed_too=closed_too) for inbox in inboxes]
    if whole_workspace:  # submodules that are checked out only in another worktree, or nowhere
        own, listed = inboxes[0].owner, {inbox.owner.repository for inbox in inboxes}
        for names in sorted(InboxStore(own).repositories() - listed):
            if names[: len(own.repository)] == own.repository:
                read.append(read_inbox(call, inboxes[0], names, closed_too=closed_too))
    is_shown = partial(is_listed, call.relations(), whole_workspace=whole_workspace)
    return [entry for each in read for entry in filter(is_shown, each)]


def drop_candidates(call: Call, found: Sequence[InboxEntry]) -> _Changed:
    def drop(entry: InboxEntry) -> Result[Candidate, Refusal]:
        call.notes.add(explain_drop(entry))
        return Success(plan_drop(entry))

    return _change(call, found, drop)


def _change(
    call: Call,
    found: Sequence[InboxEntry],
    decide: Callable[[InboxEntry], Result[Candidate, Refusal]],
) -> _Changed:
    def save(changed: Sequence[Candidate]) -> Sequence[InboxEntry]:
        pairs = list(zip((e.inbox for e in found), changed, strict=True))
        for owner in dict.fromkeys(inbox.owner for inbox, _ in pairs):
            InboxStore(owner).put([new for inbox, new in pairs if inbox.owner == owner])
        return [reread_candidate(call, entry) for entry in found]

    return change_candidates(call, found, lambda latest: collect(map(decide, latest)).map(save))


def _move(call: Call, found: Sequence[InboxEntry], to: Inbox) -> _Changed:
    def carry_out(latest: Sequence[InboxEntry], drafts: Sequence[Draft]) -> Sequence[InboxEntry]:
        store = InboxStore(to.owner)
        address = store.claim_address()
        moved = [
            entry.candidate._replace(address=address, stage="open", file=None, draft=draft)
            for entry, draft in zip(latest, drafts, strict=True)
        ]
        call.notes.add(*map(explain_move, latest, drafts))
        store.put(moved)  # first: a crash between the two steps leaves two notes, and never none
        for entry in latest:
            if entry.inbox.owner.common_dir != to.owner.common_dir:
                InboxStore(entry.inbox.owner).remove([entry.candidate.id])
        return [read_candidate(call, to, each) for each in moved]

    def move(latest: Sequence[InboxEntry]) -> _Changed:
        plans = (call.decide(partial(plan_move, entry=entry, to=to)) for entry in latest)
        return collect(plans).map(partial(carry_out, latest))

    return change_candidates(call, found, move, to)
