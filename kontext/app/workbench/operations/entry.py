"""One entry in full, and a person's verdict on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from returns.result import Failure, Result, Success

from kontext.adapters.checkout.evidence import locate_quotes
from kontext.adapters.state.inbox import InboxStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.inbox.challenge import ChallengeRequest
from kontext.app.inbox.promote import find_entry_to_retire
from kontext.app.inbox.retire import retire_entry
from kontext.app.knowledge.freshness import read_freshness
from kontext.app.knowledge.quotes import QuoteRedactor
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.knowledge.state import find_readable_state
from kontext.app.links.related import gather_grounds
from kontext.app.projects.pins import find_checkout_at
from kontext.app.reading.candidates import find_inbox
from kontext.app.reading.references import FoundEntry, find_entry, follow_reference
from kontext.app.requests import Request, argument
from kontext.app.review.confirm import ConfirmRequest
from kontext.app.table import perform
from kontext.app.workbench import reasons
from kontext.app.workbench.markdown import render_html, strip_title
from kontext.domain.knowledge.listing import ListedEntry, list_entry
from kontext.domain.knowledge.snapshot import ViewMode
from kontext.domain.links.proposals import find_linked_places
from kontext.domain.records.entry import FIELDS
from kontext.domain.records.evidence import QuoteMatch
from kontext.domain.records.format_registry import DEFAULT_FORMAT
from kontext.domain.records.globs import FileIndex
from kontext.domain.records.markdown_blocks import strip_front_matter
from kontext.domain.records.names import get_source_file
from kontext.domain.refusals import Refusal
from kontext.domain.routing.references import parse_reference
from kontext.domain.secrets.redaction import redact

_MOST_FILES = 200
_MOST_CONFIRMATIONS = 5


@dataclass(frozen=True)
class WholeEntry(Answer):
    entry: ListedEntry
    version: str
    can_change: bool
    html: str | None  # None unless it is Markdown
    text: str
    stated: dict[str, Any]  # its fields, and the references of its file and of what it extends
    titles: dict[str, str]  # of the entries that it is related to, by their references
    quotes: dict[str, str | None]  # by each quote's source, the file that has those lines today
    challenges: list[str]
    confirmations: list[dict[str, str]]


class EntryRequest(Request[WholeEntry]):
    ref: str = argument("An entry's reference, or that of a challenge to it.")

    def run(self, call: Call) -> Result[WholeEntry, Refusal]:
        return _find_named_entry(call, self.ref).map(lambda found: _show_whole_entry(call, found))


def _find_named_entry(call: Call, text: str) -> Result[FoundEntry, Refusal]:
    if (ref := parse_reference(text, "kx")).scheme != "inbox":
        with call.notes.apart() as notes:
            named = find_entry(call, text, call.dir)
        if not ref.revision and (own := named.map(partial(_find_as_listed, call)).value_or(None)):
            return Success(own)
        call.notes.add(*notes)
        return named
    return Result.do(
        FoundEntry(inbox.checkout, read_knowledge(call, inbox.checkout), entry)
        for checkout in follow_reference(call, ref, call.dir).bind(call.target_at)
        for inbox, entry in find_entry_to_retire(call, find_inbox(call, checkout), text)
    )


def _find_as_listed(call: Call, found: FoundEntry) -> FoundEntry | None:
    """An inherited entry opens at its pin, but the page lists and changes the submodule's files."""
    view, pinned = found.knowledge.view, found.entry
    if view.mode is not ViewMode.PIN or not (checkout := find_checkout_at(call, view.root)):
        return None
    knowledge = read_knowledge(call, checkout)
    if (record := knowledge.catalog.records.get(pinned.file)) is None or record.entry is None:
        return None
    then, own = (
        found.knowledge.catalog.status(pinned),
        FoundEntry(checkout, knowledge, record.entry),
    )
    if then != knowledge.catalog.status(own.entry) or _get_version(own) != _get_version(found):
        call.notes.add(reasons.INHERITED_AT_PIN(commit=(view.commit or "")[:12], status=then))
    return own


def _get_version(found: FoundEntry) -> str:
    return found.knowledge.catalog.records[found.entry.file].blobs[0]


def _show_whole_entry(call: Call, found: FoundEntry) -> WholeEntry:
    knowledge, entry = found.knowledge, found.entry
    view, catalog = knowledge.view, knowledge.catalog
    freshness, owner = read_freshness(call, knowledge, [entry]), find_readable_state(call, view)

    is_active = catalog.is_active(entry)
    challenges = call.notes.attempt(InboxStore(owner).challenges, []) if owner and is_active else []
    extended = [old for name in entry.extends if (old := catalog.referent(name, entry))]
    related = [*extended, *catalog.predecessors(entry), *catalog.successors(entry)]
    reader = call.reader(view)
    text = QuoteRedactor(call, knowledge).redact(reader.text(entry.file))
    body = strip_front_matter(redact(text, knowledge.settings.allowed_secrets)[0])
    quotes: Mapping[str, Sequence[QuoteMatch]] = call.notes.attempt(
        lambda: locate_quotes(reader, knowledge.head, [entry] * entry.quotes_code, catalog.files),
        {},
    )
    return WholeEntry(
        list_entry(freshness, entry),
        _get_version(found),
        view.in_workspace and view.commit is None,
        render_html(strip_title(body, entry.title))
        if get_source_file(entry.file).lower().endswith(DEFAULT_FORMAT.suffixes)
        else None,
        body,
        {name: getattr(entry, name) for name in FIELDS}
        | {
            "extends": list(map(knowledge.ref, extended)),
            "file": view.file_ref(get_source_file(entry.file)),
        },
        {knowledge.ref(each): each.title for each in related},
        {it.quote: it.found_in and view.file_ref(it.found_in) for it in quotes.get(entry.file, ())},
        [each.draft.body for each in challenges if each.draft.about == entry.file],
        [each._asdict() for each in freshness.confirmations_of(entry)[-_MOST_CONFIRMATIONS:]],
    )


@dataclass(frozen=True, slots=True)
class ConcernedFile:
    path: str
    ref: str | None  # None for a folder
    because: Sequence[str] = ()


@dataclass(frozen=True)
class EntryFiles(Answer):
    governed: list[ConcernedFile]
    governed_count: int
    linked: list[ConcernedFile]


class EntryFilesRequest(Request[EntryFiles]):
    """A request of its own, since the first call reads the checkout's whole history."""

    ref: str = argument("An entry's reference.")

    def run(self, call: Call) -> Result[EntryFiles, Refusal]:
        with call.notes.apart():
            named = _find_named_entry(call, self.ref)
        return named.map(lambda found: _list_files(call, found))


def _list_files(call: Call, found: FoundEntry) -> EntryFiles:
    view = found.knowledge.view
    governed = FileIndex(call.reader(view).tracked()).covered_by(found.entry.paths)
    grounds = call.notes.attempt(lambda: gather_grounds(call, found.knowledge), None)
    places = find_linked_places(found.entry, grounds) if grounds else {}
    linked = [
        ConcernedFile(
            place,
            None if place.endswith("/") else view.file_ref(place),
            [b.detail for b in because],
        )
        for place, because in places.items()
        if place not in governed
    ]
    first = [ConcernedFile(path, view.file_ref(path)) for path in sorted(governed)[:_MOST_FILES]]
    return EntryFiles(first, len(governed), linked[:_MOST_FILES])


@dataclass(frozen=True)
class Judged(Answer):
    root: str
    title: str
    file: str


class JudgeRequest(Request[Judged]):
    ref: str = argument("An entry's reference, or that of a challenge to it.")
    verdict: str = argument("What to do.", choices=("confirm", "challenge", "retire"))
    reason: str = argument("What was checked, or why it no longer holds.", default="")
    seen: str | None = argument("The `version` that was read.", default=None)

    def run(self, call: Call) -> Result[Judged, Refusal]:
        with call.notes.apart():
            named = _find_named_entry(call, self.ref)
        return named.bind(lambda found: self._judge(call, found))

    def _judge(self, call: Call, found: FoundEntry) -> Result[Judged, Refusal]:
        if self.seen not in (None, _get_version(found)):
            return Failure(reasons.CHANGED(what="entry"))
        judged = Judged(found.checkout.root, found.entry.title, get_source_file(found.entry.file))
        if self.verdict == "retire":
            reason = redact(self.reason, found.knowledge.settings.allowed_secrets)[0]
            retired = retire_entry(call, find_inbox(call, found.checkout), found.entry, reason)
            return retired.map(lambda _: judged)
        id = found.knowledge.catalog.label(found.entry)
        step: Request[Answer] = (
            ConfirmRequest([id], reason=self.reason, dir=judged.root)
            if self.verdict == "confirm"
            else ChallengeRequest(id, self.reason, dir=judged.root)
        )
        done = perform(call.session, step)
        return done.map(lambda answer: call.notes.add(*answer.notes)).map(lambda _: judged)
