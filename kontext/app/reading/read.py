"""read: open a reference."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.freshness import list_entries
from kontext.app.knowledge.served_files import read_served_text
from kontext.app.knowledge.snapshot import locate_at, read_knowledge
from kontext.app.reading.references import (
    FoundCommit,
    FoundEntry,
    find_commit,
    find_entry_or_inherited,
    find_view,
)
from kontext.app.requests import Request, argument, declare_at_argument
from kontext.domain.knowledge import excerpts
from kontext.domain.knowledge.snapshot import View
from kontext.domain.records.markdown_blocks import strip_front_matter
from kontext.domain.records.names import get_source_file
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.path_arguments import Lines
from kontext.domain.routing.references import has_scheme, parse_reference, resolve_file
from kontext.domain.routing.relations import Repo
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets.redaction import redact, redact_in_place
from kontext.domain.text import make_printable


@dataclass(frozen=True)
class Reading(Answer):
    repo: Repo
    ref: str
    text: str
    _whole: str = field(default="", repr=False)  # of which `text` is one page

    def _lines(self) -> Iterator[str]:
        yield self.text


class _OpenedText(NamedTuple):
    checkout: Checkout
    ref: str
    text: str


class ReadRequest(Request[Reading]):
    """Open a printed reference, or a path."""

    uri: str = argument("A reference as it was printed, an id or a path.", positional=True)
    _: KW_ONLY
    level: int = argument(
        "0: one line. 1: an overview. 2: all of it.",
        default=2,
        bounds=(0, 2),
        tool_help="0 line, 1 overview, 2 all",
    )
    offset: int = argument("Continue a long text from this character.", default=0)
    at: str | None = declare_at_argument()

    def run(self, call: Call) -> Result[Reading, Refusal]:
        by_scheme = {
            "kx": self._open_entry,
            "file": self._open_file,
            "git": self._open_commit,
            "inbox": self._open_note,
        }
        scheme = parse_reference(self.uri, "file").scheme
        return Result.do(
            Reading(
                call.repo(checkout),
                ref,
                make_printable(excerpts.cut_page(text, self.offset)),
                text,
            )
            for checkout, ref, text in (
                by_scheme[scheme] if has_scheme(self.uri) else self._open_path_or_id
            )(call)
        )

    def _open_path_or_id(self, call: Call) -> Result[_OpenedText, Refusal]:
        """A path if there is such a file, else an id."""
        as_file = call.notes.keep_if_successful(lambda: self._open_file(call))
        if is_successful(as_file) or as_file.failure().code != "not_found":
            return as_file
        as_entry = self._open_entry(call)
        is_known = is_successful(as_entry) or as_entry.failure().code != "not_found"
        return as_entry if is_known or not {"/", "."} & set(self.uri) else as_file

    def _open_entry(self, call: Call) -> Result[_OpenedText, Refusal]:
        def show(found: FoundEntry) -> _OpenedText:
            view, entry = found.knowledge.view, found.entry
            [shown] = list_entries(call, found.knowledge, [entry])
            body = _read_redacted_body(call, found) if self.level == 2 else ""
            text = excerpts.render_entry_excerpt(
                entry, shown, view.file_ref(get_source_file(entry.file)), body, self.level
            )
            text = redact(text, found.knowledge.settings.allowed_secrets)[0]
            return _OpenedText(found.checkout, shown.ref, text)

        return find_entry_or_inherited(call, self.uri, self.at).map(show)

    def _open_note(self, call: Call) -> Result[_OpenedText, Refusal]:
        from kontext.app.reading.candidates import find_candidate
        from kontext.domain.inbox.listing import describe_candidate, list_candidate

        show = describe_candidate if self.level else str
        return find_candidate(call, self.uri).map(
            lambda it: _OpenedText(it.holder or it.inbox.checkout, it.ref, show(list_candidate(it)))
        )

    def _open_commit(self, call: Call) -> Result[_OpenedText, Refusal]:
        def show(found: FoundCommit) -> _OpenedText:
            commit = found.commit
            ref, byline = found.view.commit_ref(commit.id), f"{commit.author}, {commit.time[:10]}"
            allowed = read_knowledge(call, found.view).settings.allowed_secrets
            message = redact(commit.message, allowed)[0]
            text = excerpts.render_commit_excerpt(ref, byline, message, commit.files, self.level)
            return _OpenedText(found.checkout, ref, text)

        return find_commit(call, self.uri).map(show)

    def _open_file(self, call: Call) -> Result[_OpenedText, Refusal]:
        found, origin, section, revision = call.decide(
            lambda r: resolve_file(r, self.uri, call.dir)
        )
        if at := revision or self.at:
            [found] = locate_at(call, [found.argument], origin, at)
        if found.basis == "link" and found.refusal:
            return Failure(found.refusal)
        base = None if revision else origin.checkout if origin else call.home
        return Result.do(
            _OpenedText(checkout, view.file_ref(file) + (f"#{section}" if section else ""), shown)
            for checkout, view in find_view(call, found, at, base)
            for file in Success(paths.strip_folder(view.root, found.place))
            for text in read_served_text(call, view, file, found)
            for safe in Success(
                _redact_file(call, view, file, text, None if section else found.lines)
            )
            for shown in excerpts.render_file_excerpt(
                view.file_ref(file), file, safe, section, found.lines, self.level
            )
        )


def _read_redacted_body(call: Call, found: FoundEntry) -> str:
    view, file = found.knowledge.view, found.entry.file
    return strip_front_matter(_redact_file(call, view, file, call.reader(view).text(file), None))


def _redact_file(call: Call, view: View, file: str, text: str, lines: Lines | None) -> str:
    """Every line keeps its number. With `lines`, only those are judged, and may be shown."""
    knowledge = read_knowledge(call, view)
    if get_source_file(file) in knowledge.catalog.files:
        from kontext.app.knowledge.quotes import QuoteRedactor

        text = QuoteRedactor(call, knowledge).redact(text)
    return redact_in_place(text, lines, knowledge.settings.allowed_secrets)
