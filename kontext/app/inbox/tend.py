"""inbox: listing candidates, and everything that is done to them short of a commit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.iterables import Fold
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.inbox.box import Held, Inbox
from kontext.app.inbox.items import Item, find_candidates, in_brief, in_full, inbox_of, item
from kontext.app.inbox.moving import move
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import Candidate, Draft, Stage
from kontext.domain.inbox.destination import locate_patterns, spelt_for
from kontext.domain.knowledge.entry import STATUSES
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import may_change
from kontext.domain.routing.router import Location, Router, root_of
from kontext.domain.routing.topology import Checkout

_ACTIONS = ("list", "show", "edit", "move", "drop", "restore", "promote")
_Outcome = Result[Sequence[Held], Refusal]


@dataclass(frozen=True)
class InboxItems(Answer):
    repo: Repo
    items: PVector[Item]
    _in_full: bool = False

    def _lines(self) -> Iterator[str]:
        if self._in_full:
            yield "\n\n".join(map(in_full, self.items))
        else:
            yield from in_brief(self.items) if self.items else ["The inbox is empty."]


@dataclass(frozen=True)
class InboxRequest(Request[InboxItems]):
    """List or act on captured candidates. `promote` writes the entries and stages them."""

    action: str = argument("What to do.", "list", positional=True, choices=_ACTIONS)
    ids: Sequence[str] = argument("Candidates' ids or references.", (), positional=True)
    all: bool = argument("list: the whole workspace's.", False, tool_help="whole workspace")
    closed: bool = argument(
        "list: dropped, promoted and committed ones too.", False, tool_help=None
    )
    to: str | None = argument(
        "move: the checkout to move to; by default this one.",
        None,
        tool_help="move: destination dir",
    )
    kind: str | None = argument("edit: the new kind.", None, tool_help=None)
    title: str | None = argument("edit: the new title.", None)
    body: str | None = argument("edit: the new body; `-` reads standard input.", None)
    paths: Sequence[str] = argument("edit: a path, in place of the old ones.", (), flag="--path")
    tags: Sequence[str] = argument(
        "edit: a tag, in place of the old ones.", (), flag="--tag", tool_help=None
    )
    supersedes: Sequence[str] = argument("edit: an entry that it replaces.", (), tool_help=None)
    extends: Sequence[str] = argument("edit: an entry that it adds to.", (), tool_help=None)
    summary: str | None = argument("edit: the new summary.", None, tool_help=None)
    status: str | None = argument("edit: the new status.", None, choices=STATUSES, tool_help=None)
    visibility: str | None = argument(
        "edit: who may see it.", None, choices=("team", "private"), tool_help=None
    )
    review_by: str | None = argument("edit: the new review date.", None, tool_help=None)
    verify: str | None = argument("edit: the new command.", None, tool_help=None)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[InboxItems, Refusal]:
        return call.place_of(self.dir).bind(lambda dir: self._answer(call, dir))

    def _answer(self, call: Call, dir: Location | None) -> Result[InboxItems, Refusal]:
        def shown(checkout: Checkout, found: Sequence[Held]) -> InboxItems:
            return InboxItems(call.repo(checkout), pvector(map(item, found)), self.action == "show")

        if self.action == "list":
            return call.target_at(dir).map(
                lambda checkout: shown(checkout, self._list(call, checkout))
            )
        if not self.ids:
            admitted = call.target_at(dir)
            return admitted.bind(
                lambda _: Failure(reasons.NEEDS_IDS(action=self.action, where="`inbox`"))
            )
        return Result.do(
            shown(done[0].inbox.checkout, done)
            for found in find_candidates(call, self.ids, dir)
            for done in self._act(call, dir, found)
        )

    def _list(self, call: Call, checkout: Checkout) -> list[Held]:
        inbox = inbox_of(call, checkout)
        if not self.all:
            return [held for held in inbox.notes(closed_too=self.closed) if held.is_here]
        inboxes = [inbox, *(inbox_of(call, each) for each in call.submodules(checkout))]
        found = [held for each in inboxes for held in each.notes(closed_too=self.closed)]
        # Submodules that are checked out only in another worktree, or nowhere.
        covered, depth = {each.repository for each in inboxes}, len(inbox.repository)
        for names in sorted(set(inbox.table.repositories()) - covered):
            rest = (
                inbox.assess(inbox.table.of(names, dropped_too=self.closed))
                if names[:depth] == inbox.repository
                else []
            )
            found += [held for held in rest if self.closed or held.standing == "open"]
        return [
            held for held in found if held.holder is None or may_change(call.atlas, held.holder)
        ]

    def _act(self, call: Call, dir: Location | None, found: Sequence[Held]) -> _Outcome:
        if self.action == "drop":
            return Success(restage(found, "dropped"))
        if self.action == "restore":
            return Success(restage(found, "open"))
        if self.action == "promote":
            from kontext.app.inbox.promote import promote

            return promote(call, found).map(
                lambda _: [_reread(held.inbox, held.candidate) for held in found]
            )
        if self.action == "move":
            target = call.target(self.to) if self.to else call.target_at(dir)
            return target.bind(lambda there: move(found, inbox_of(call, there)))
        if self.action == "edit":
            edited: Result[Sequence[Candidate], Refusal] = Fold.collect(
                (self._edited(held, dir) for held in found), Success(())
            )
            return edited.map(
                lambda every: [_store(h.inbox, c) for h, c in zip(found, every, strict=True)]
            )
        return Success(found)

    def _edited(self, held: Held, dir: Location | None) -> Result[Candidate, Refusal]:
        from kontext.app.inbox.capture import prepare

        inbox, candidate = held.inbox, held.candidate
        if held.standing in ("promoted", "committed"):
            return Failure(reasons.NOT_EDITABLE(id=candidate.id, file=item(held).file))
        given = {name: getattr(self, name) for name in Draft._fields if hasattr(self, name)}
        draft = candidate.draft._replace(**{n: v for n, v in given.items() if v not in (None, ())})
        if self.paths:
            call = inbox.view.call
            is_base = inbox.checkout == call.base(dir)
            origin = dir if is_base else root_of(inbox.checkout)
            located = call.decide(lambda a: locate_patterns(Router(a, dir=origin), self.paths))
            draft = draft._replace(paths=spelt_for(call.atlas, inbox.checkout, located))
        stage: Stage = "dropped" if candidate.stage == "dropped" else "open"
        return prepare(inbox, draft).map(
            lambda tidy: candidate._replace(draft=tidy, stage=stage, file=None)
        )


def restage(found: Sequence[Held], stage: Stage) -> list[Held]:
    """Drop or restore. The entry that a candidate became is left as it is."""
    for held in found:
        if stage == "dropped" and held.standing == "promoted" and held.candidate.file:
            held.inbox.view.call.note(reasons.ENTRY_STAYS(file=held.candidate.file))
    return [_store(held.inbox, held.candidate._replace(stage=stage)) for held in found]


def _store(inbox: Inbox, candidate: Candidate) -> Held:
    inbox.table.put([candidate])
    return inbox.assess([candidate])[0]


def _reread(inbox: Inbox, candidate: Candidate) -> Held:
    return inbox.assess([inbox.table.get(candidate.id) or candidate])[0]
