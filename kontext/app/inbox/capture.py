"""capture and challenge: leaving a note in the inbox of the checkout that it concerns."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.adapters import clock
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.inbox.box import Held, Inbox
from kontext.app.inbox.items import inbox_of
from kontext.app.knowledge.finding import find_entry
from kontext.app.knowledge.listing import listed
from kontext.app.knowledge.searching import find
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain import reasons
from kontext.domain.inbox import reasons as inbox_reasons
from kontext.domain.inbox.candidate import CHALLENGE, Candidate, Draft
from kontext.domain.inbox.destination import Destination, destination, locate_patterns, spelt_for
from kontext.domain.inbox.drafting import tidy
from kontext.domain.knowledge.entry import KINDS, STATUSES, Entry
from kontext.domain.knowledge.globs import Focus
from kontext.domain.knowledge.listing import ListedEntry, headline
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.references import has_scheme
from kontext.domain.routing.router import Location, Router, root_of
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted, one_line

_MOST_RELATED = 3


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
        yield one_line(
            f"Filed as {self.ref}" + (f" for {', '.join(self.paths)}" if self.paths else "")
        )
        yield from (f"Staged {headline(entry)}" for entry in self.entries)
        yield from (f"Related: {headline(entry)}" for entry in self.related)


@dataclass(frozen=True)
class CaptureRequest(Request[Captured]):
    """Record something learnt, in the inbox of the repository that owns `paths`, for review."""

    kind: str = argument(
        "decision, convention, learning, incident or architecture.",
        tool_help="decision, convention, learning, incident, architecture",
    )
    title: str = argument("The claim, in one line.", tool_help="the claim")
    body: str = argument("The reason, in Markdown; `-` reads standard input.", "", tool_help="why")
    paths: Sequence[str] = argument(
        "A path or glob that it governs.", (), flag="--path", tool_help="paths or globs it governs"
    )
    tags: Sequence[str] = argument("A tag.", (), flag="--tag")
    summary: str = argument("One sentence for briefs; by default the body's first.", "")
    supersedes: Sequence[str] = argument("An entry that it replaces.", ())
    extends: Sequence[str] = argument("An entry that it adds to.", ())
    status: str = argument("Its status once promoted.", "accepted", choices=STATUSES)
    visibility: str = argument(
        "Private notes are never promoted.", "team", choices=("team", "private")
    )
    review_by: str | None = argument("A date by which to check it again.", None)
    verify: str | None = argument(
        "A one-line command that succeeds while it holds.", None, tool_help="one-line shell check"
    )
    promote: bool = argument(
        "Also write the entry and stage it.", False, tool_help="also write and stage it"
    )
    dir: str | None = dir_argument()

    def effect(self, usual: Effect) -> Effect:
        return Effect.CHANGE if self.promote else usual

    def run(self, call: Call) -> Result[Captured, Refusal]:
        return Result.do(
            captured
            for dir in call.place_of(self.dir)
            for where in self._destination(call, dir)
            for inbox in call.admit(where.checkout).map(lambda owner: inbox_of(call, owner))
            for draft in prepare(inbox, self._draft(where))
            for captured in self._file(inbox, draft, where)
        )

    def _destination(self, call: Call, dir: Location | None) -> Result[Destination, Refusal]:
        if dir and not is_successful(named := call.target_at(dir)):
            return Failure(named.failure())
        located = call.decide(lambda atlas: locate_patterns(Router(atlas, dir=dir), self.paths))
        for found in located:
            if found.remark and found.remark.code == "bad_path":
                return Failure(found.remark)
            if (
                found.basis == "link"
                and self.promote
                and not is_successful(admitted := call.target_at(found))
            ):
                return Failure(admitted.failure())
        found_for = destination(call.atlas, located, dir.checkout if dir else None)
        return (
            found_for
            if dir
            else found_for.bind(lambda where: self._beside_its_relations(call, located, where))
        )

    def _beside_its_relations(
        self, call: Call, located: Sequence[Location], where: Destination
    ) -> Result[Destination, Refusal]:
        """An entry can only replace one of its own repository, so one of home's keeps it home."""
        home = call.atlas.home
        for name in filter(str.strip, [*self.supersedes, *self.extends]):
            # A reference means what it means from home; a bare id is first the destination's.
            order = [home, where.checkout] if has_scheme(name) else [where.checkout, home]
            owners = filter(None, [*order, *(found.checkout for found in located)])
            named = (find_entry(call, name, root_of(each)).value_or(None) for each in owners)
            owner = next((found[0] for found in named if found), where.checkout)
            if owner.common_dir == where.checkout.common_dir:
                continue
            if owner != home:
                return Failure(_elsewhere(call, name, owner))
            cause, advice = f"`{name}` is an entry here", "Pass `dir` to mean another's."
            stayed = inbox_reasons.STAYED(root=owner.root, cause=cause, advice=advice)
            return Success(Destination(owner, spelt_for(call.atlas, owner, located), False, stayed))
        return Success(where)

    def _draft(self, where: Destination) -> Draft:
        stated = {name: getattr(self, name) for name in Draft._fields if hasattr(self, name)}
        return Draft(**stated)._replace(paths=where.paths)

    def _file(self, inbox: Inbox, draft: Draft, where: Destination) -> Result[Captured, Refusal]:
        call, view = inbox.view.call, inbox.view
        related = listed(view, _related(view, draft))
        held = file_draft(inbox, draft)
        if where.why_it_stayed:
            call.note(where.why_it_stayed)
        entries: Result[list[ListedEntry], Refusal] = Success([])
        if self.promote:
            from kontext.app.inbox.promote import promote

            entries = promote(call, [held]).alt(lambda refusal: _but_kept(refusal, held))
        repo, paths = call.repo(inbox.checkout), pvector(draft.paths)
        return entries.map(
            lambda made: Captured(
                repo,
                held.candidate.id,
                held.ref,
                paths,
                where.moved,
                pvector(related),
                pvector(made),
            )
        )


def _but_kept(refusal: Refusal, held: Held) -> Refusal:
    reason = inbox_reasons.KEPT_UNPROMOTED._replace(code=refusal.code)
    return reason(ref=held.ref, cause=refusal.message, advice=refusal.hint)


@dataclass(frozen=True)
class ChallengeRequest(Request[Captured]):
    """Note that an entry no longer holds. Briefs mark it until it is retired or confirmed."""

    id: str = argument("The entry's id or reference.", positional=True)
    why: str = argument("What shows that it no longer holds.", positional=True)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Captured, Refusal]:
        if not self.why.strip():
            return Failure(reasons.MISSING_ARGUMENT(name="why"))
        return Result.do(
            Captured(call.repo(checkout), held.candidate.id, held.ref, entry.paths)
            for dir in call.place_of(self.dir)
            for checkout, view, entry in find_entry(call, self.id, dir)
            for held in self._file(inbox_of(call, checkout), view, entry)
        )

    def _file(self, inbox: Inbox, view: View, entry: Entry) -> Result[Held, Refusal]:
        if not view.catalog.is_active(entry):
            status = view.catalog.status(entry)
            return Failure(inbox_reasons.ALREADY_INACTIVE(ref=view.ref(entry), status=status))
        title = one_line(f"{view.catalog.label(entry)} no longer holds: {self.why}")
        draft = Draft(CHALLENGE, title, self.why, tuple(entry.paths), about=entry.file)
        return prepare(inbox, draft).map(lambda tidied: file_draft(inbox, tidied))


def prepare(inbox: Inbox, draft: Draft) -> Result[Draft, Refusal]:
    """The draft tidied, with the entries that it names checked against the inbox's checkout."""
    call = inbox.view.call

    def noted(tidied: Draft, redactions: int) -> Draft:
        if redactions:
            call.note(inbox_reasons.REDACTED(count=counted(redactions, "secret")))
        return tidied

    return Result.do(
        noted(tidied._replace(supersedes=supersedes, extends=extends), redactions)
        for tidied, redactions in tidy(draft, inbox.view.store.settings.allowed_secrets)
        for supersedes in _labels(call, inbox.checkout, draft.supersedes)
        for extends in _labels(call, inbox.checkout, draft.extends)
    )


def _labels(
    call: Call, checkout: Checkout, names: Sequence[str]
) -> Result[tuple[str, ...], Refusal]:
    labels = []
    for name in filter(str.strip, names):
        found = find_entry(call, name, root_of(checkout))
        if not is_successful(found):
            return Failure(found.failure())
        owner, view, entry = found.unwrap()
        if owner.common_dir != checkout.common_dir:
            return Failure(_elsewhere(call, name, owner))
        labels.append(view.catalog.label(entry))
    return Success(tuple(dict.fromkeys(labels)))


def _elsewhere(call: Call, name: str, owner: Checkout) -> Refusal:
    return inbox_reasons.ELSEWHERE(name=name, dir=call.atlas.dir_value(owner.root))


def file_draft(inbox: Inbox, draft: Draft) -> Held:
    """The same capture sent twice is one candidate; sent after a drop, it is open again."""
    # A letter first, so that no client takes the id for a number.
    new = Candidate(f"n{os.urandom(5).hex()}", inbox.address(), "open", clock.utc(), None, draft)
    kept = inbox.table.add(new)
    if kept.stage == "dropped":
        inbox.table.put([kept := kept._replace(stage="open")])
    [held] = inbox.assess([kept])
    if kept.id != new.id:
        standing = (
            "in the inbox" if held.standing == "open" else f"written to {kept.file or draft.about}"
        )
        inbox.view.call.note(inbox_reasons.DUPLICATE(standing=standing))
    return held


def _related(view: View, draft: Draft) -> list[Entry]:
    """Entries that it may repeat or contradict: those with its words, then those on its paths."""
    alike = [hit.entry for hit in find([view], draft.title, KINDS, _MOST_RELATED) if hit.entry]
    nearby = view.catalog.governing([Focus(path.strip("/")) for path in draft.paths[:20]])
    active = {entry.file: entry for entry in [*alike, *nearby] if view.catalog.is_active(entry)}
    return list(active.values())[:_MOST_RELATED]
