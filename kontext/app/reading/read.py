"""read: open a reference."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.adapters import files
from kontext.adapters.git.history import Commit
from kontext.app.answers import Answer, Repo
from kontext.app.call import Call
from kontext.app.knowledge.finding import find_commit, find_entry, locate_at, view_at
from kontext.app.knowledge.listing import listed
from kontext.app.knowledge.surroundings import is_served
from kontext.app.knowledge.view import View
from kontext.app.requests import Request, argument, at_argument, dir_argument
from kontext.domain import reasons
from kontext.domain.documents.markdown import body_of
from kontext.domain.knowledge import excerpts
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.gate import withheld
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.references import has_scheme, parse_reference, reference
from kontext.domain.routing.router import Location, root_of
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode, printable


@dataclass(frozen=True)
class Reading(Answer):
    repo: Repo
    ref: str
    text: str

    def _lines(self) -> Iterator[str]:
        yield self.text


class _Opened(NamedTuple):
    checkout: Checkout
    ref: str
    text: str


@dataclass(frozen=True)
class ReadRequest(Request[Reading]):
    """Open a reference as printed (kx:, file:path#section, git:, inbox:) or a path."""

    uri: str = argument("A reference as it was printed, an id or a path.", positional=True)
    level: int = argument(
        "0: one line. 1: an overview. 2: all of it.",
        2,
        bounds=(0, 2),
        tool_help="0 line, 1 overview, 2 all",
    )
    offset: int = argument("Continue a long text from this character.", 0)
    at: str | None = at_argument()
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[Reading, Refusal]:
        return Result.do(
            Reading(call.repo(checkout), ref, printable(excerpts.page(text, self.offset)))
            for dir in call.place_of(self.dir)
            for checkout, ref, text in self._open(call, dir)
        )

    def _open(self, call: Call, dir: Location | None) -> Result[_Opened, Refusal]:
        if not has_scheme(self.uri):
            as_file = self._file(call, dir, self.uri, None)
            if is_successful(as_file) or as_file.failure().code != "not_found":
                return as_file
            as_entry = self._entry(call, dir)
            is_known = is_successful(as_entry) or as_entry.failure().code != "not_found"
            return as_entry if is_known or not {"/", "."} & set(self.uri) else as_file
        ref = parse_reference(self.uri, "file")
        if ref.scheme == "file":
            home = call.atlas.home
            # It was printed from home's root, wherever the start directory is.
            origin = dir or (root_of(home) if home else None)
            found = self._file(call, origin, ref.name, ref.revision)
            if is_successful(found) or found.failure().code != "not_found" or dir is not None:
                return found
            return self._file(call, None, ref.name, ref.revision)
        if ref.scheme == "inbox":
            return self._note(call, dir)
        if ref.scheme == "git":
            return self._commit(call, dir)
        return self._entry(call, dir)

    def _entry(self, call: Call, dir: Location | None) -> Result[_Opened, Refusal]:
        def show(checkout: Checkout, view: View, entry: Entry) -> _Opened:
            [shown] = listed(view, [entry])
            body = body_of(view.text(entry.file) or "") if self.level == 2 else ""
            text = excerpts.of_entry(entry, shown, view.file_ref(entry.file), body, self.level)
            return _Opened(checkout, shown.ref, text)

        return find_entry(call, self.uri, dir, self.at).map(lambda found: show(*found))

    def _note(self, call: Call, dir: Location | None) -> Result[_Opened, Refusal]:
        from kontext.app.inbox.items import find_candidate, in_full, item

        show = in_full if self.level else str
        return find_candidate(call, self.uri, dir).map(
            lambda held: _Opened(held.holder or held.inbox.checkout, held.ref, show(item(held)))
        )

    def _commit(self, call: Call, dir: Location | None) -> Result[_Opened, Refusal]:
        def show(checkout: Checkout, view: View, commit: Commit) -> _Opened:
            ref = reference("git", view.way, commit.id[:12])
            byline = f"{commit.author}, {commit.time[:10]}"
            text = excerpts.of_commit(ref, byline, commit.message, commit.files, self.level)
            return _Opened(checkout, ref, text)

        return find_commit(call, self.uri, dir).map(lambda found: show(*found))

    def _file(
        self, call: Call, dir: Location | None, name: str, revision: str | None
    ) -> Result[_Opened, Refusal]:
        path, _, section = name.rpartition("#")
        whole, cut = locate_at(call, [name, path], dir, revision or self.at)
        is_section = bool(path) and not whole.exists and whole.lines is None
        found, section = (cut, section) if is_section else (whole, "")
        if found.basis == "link" and found.remark:
            return Failure(found.remark)
        base = None if revision else call.base(dir)
        return Result.do(
            _Opened(checkout, ref + (f"#{section}" if section else ""), shown)
            for checkout, view in view_at(call, found, revision or self.at, base)
            for file in Success(paths.beneath(view.root, found.place))
            for ref in Success(view.file_ref(file))
            for text in _text(view, file, found)
            for shown in excerpts.of_file(ref, file, text, section, found.lines, self.level)
        )


def _text(view: View, file: str, found: Location) -> Result[str, Refusal]:
    def refused(cause: str) -> Result[str, Refusal]:
        return Failure(reasons.FILE_WITHHELD(path=found.argument, cause=cause))

    if file == "." or (found.is_folder and not found.is_glob):
        return refused("it is a folder")
    if cause := withheld(file):
        return refused(cause)
    if not view.tree.stamp(file):
        return Failure(found.remark or reasons.UNKNOWN_FILE(path=found.argument))
    if not is_served(view, file) and file not in view.catalog.records:
        in_workspace = view.call.atlas.in_workspace(view.checkout)
        return refused(
            "git ignores it" if in_workspace else "it is untracked, outside the workspace"
        )
    read = view.tree.read(file)
    if not is_successful(read):
        is_gone = read.failure() == files.ABSENT
        return (
            Failure(reasons.UNKNOWN_FILE(path=found.argument))
            if is_gone
            else refused(read.failure())
        )
    text = decode(read.unwrap())
    return refused("it is not text") if text is None else Success(text)
