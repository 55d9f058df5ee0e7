"""Candidates as callers name them and see them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.iterables import Fold
from returns.result import Failure, Result, Success

from kontext.app.call import Call
from kontext.app.inbox.box import Held, Inbox
from kontext.app.knowledge.view import View
from kontext.domain.inbox import reasons
from kontext.domain.knowledge.listing import marked, quoted_title
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.references import parse_reference
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import one_line

MOST_LISTED = 50


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    ref: str
    root: str | None  # None once its worktree is gone
    kind: str
    title: str
    body: str
    paths: PVector[str]
    tags: PVector[str]
    supersedes: PVector[str]
    extends: PVector[str]
    summary: str
    status: str
    review_by: str | None
    verify: str | None
    visibility: str
    state: str
    created: str
    file: str | None  # the entry that it became, or that it challenges

    def __str__(self) -> str:
        marks = [self.kind]
        marks += ["private"] if self.visibility == "private" else []
        marks += [self.state] if self.state != "open" else []
        marks += ["its worktree is gone"] if self.root is None else []
        return f"{marked(self.ref, marks)} {quoted_title(self.title)}"


def item(held: Held) -> Item:
    candidate, draft = held.candidate, held.candidate.draft
    return Item(
        id=candidate.id,
        ref=held.ref,
        root=held.holder.root if held.holder else None,
        kind=draft.kind,
        title=draft.title,
        body=draft.body,
        paths=pvector(draft.paths),
        tags=pvector(draft.tags),
        supersedes=pvector(draft.supersedes),
        extends=pvector(draft.extends),
        summary=draft.summary,
        status=draft.status,
        review_by=draft.review_by,
        verify=draft.verify,
        visibility=draft.visibility,
        state=held.standing,
        created=candidate.created,
        file=draft.about or (candidate.file if held.standing != "open" else None),
    )


def in_full(shown: Item) -> str:
    facts = {
        "Summary": shown.summary,
        "Status": shown.status if shown.status != "accepted" else "",
        "Paths": ", ".join(shown.paths),
        "Tags": ", ".join(shown.tags),
        "Supersedes": ", ".join(shown.supersedes),
        "Extends": ", ".join(shown.extends),
        "Review by": shown.review_by,
        "Verify": shown.verify,
    }
    details = [one_line(f"{name}: {fact}") for name, fact in facts.items() if fact]
    return "\n".join([str(shown), *details, "", shown.body]).rstrip()


def in_brief(items: Sequence[Item]) -> Iterator[str]:
    """The newest, since a model pays for every line."""
    if len(items) > MOST_LISTED:
        yield f"- {len(items) - MOST_LISTED} older ones; `inbox --json` lists all"
    yield from (f"- {each}" for each in items[-MOST_LISTED:])


def inbox_of(call: Call, checkout: Checkout) -> Inbox:
    inbox = Inbox(View.of(call, checkout), checkout)
    if call.effect is Effect.CHANGE:
        inbox.take_over_own_state()
    return inbox


def find_candidates(
    call: Call, texts: Sequence[str], dir: Location | None
) -> Result[Sequence[Held], Refusal]:
    """All of them, or the first refusal. Each is in a checkout that the call may reach."""
    found: Result[Sequence[Held], Refusal] = Fold.collect(
        (find_candidate(call, text, dir) for text in texts), Success(())
    )
    return found.map(lambda every: list({held.candidate.id: held for held in every}.values()))


def find_candidate(call: Call, text: str, dir: Location | None) -> Result[Held, Refusal]:
    ref = parse_reference(text, "inbox")
    return Result.do(
        held
        for place in call.follow(ref.way, dir)
        for checkout in call.target_at(place)
        for held in _look_up(inbox_of(call, checkout), ref.name)
    )


def _look_up(inbox: Inbox, id: str) -> Result[Held, Refusal]:
    call, root = inbox.view.call, inbox.checkout.root
    candidate = inbox.table.get(id)
    if candidate is None:
        return Failure(reasons.UNKNOWN_CANDIDATE(id=id, root=root))
    [held] = inbox.assess([candidate])
    is_beneath = candidate.address.repository[: len(inbox.repository)] == inbox.repository
    if not is_beneath and held.holder is None:
        return Failure(reasons.UNKNOWN_CANDIDATE(id=id, root=root))
    if held.holder is None and candidate.address.repository != inbox.repository:
        submodule = inbox.counterpart(candidate.address.repository)
        if submodule:  # which has inherited it
            return _look_up(inbox_of(call, submodule), id)
    if held.holder and not held.is_here and call.effect is not Effect.READ:
        return Failure(reasons.ANOTHER_INBOX(id=id, root=held.holder.root, ref=held.ref))
    holder = held.holder or inbox.checkout
    if (
        candidate.draft.visibility == "private"
        and not call.atlas.in_workspace(holder)
        and call.effect is Effect.READ
    ):
        return Failure(reasons.PRIVATE_OUTSIDE(id=id, root=holder.root))
    return Success(held)
