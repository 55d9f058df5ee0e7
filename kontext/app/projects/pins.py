"""Finding files that can be pinned, pinning one, and finding a pin's latest revision."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import chain, islice
from typing import NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.disk import files
from kontext.adapters.git import directories
from kontext.adapters.git.pins import find_pin_fork, read_former_roots
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.reading.references import FoundEntry, find_entry
from kontext.app.requests import Request, argument
from kontext.domain import reasons as core_reasons
from kontext.domain.knowledge.file_gate import FileError, check_off_limits
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.projects import reasons
from kontext.domain.projects.pins import PinStatus, check_pinnable, compare_pin, find_moved_checkout
from kontext.domain.projects.project import Pin, is_skill_file
from kontext.domain.records.names import get_source_file
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.references import (
    ResolvedFile,
    has_scheme,
    parse_reference,
    resolve_file,
)
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode, fit_line, fold_text


class PinnableFile(NamedTuple):
    """A committed file that may be pinned."""

    name: str
    pin: Pin
    content: bytes


def find_pinnable(call: Call, text: str, at: str | None) -> Result[PinnableFile, Refusal]:
    """The file that a path, `file:` or `kx:` names: at `at`, or at HEAD if it is unchanged."""

    def read(named: ResolvedFile) -> Result[PinnableFile, Refusal]:
        revision = at or named.revision
        found = _require_owned_file(named.location).bind(
            lambda file: _read_committed(call, *file, revision)
        )
        return found if revision else found.bind(_require_unmodified)

    return _resolve_file(call, text).bind(read)


def find_latest(call: Call, name: str, pin: Pin) -> Result[PinnableFile, Refusal]:
    checkout = find_pin_checkout(call, pin)
    if checkout is None or (now := _compare_in_checkout(call, checkout, pin)) == "gone":
        return Failure(reasons.NO_LATEST(name=name, checkout=pin.checkout))
    if now == "ahead":
        return Failure(reasons.PIN_IS_AHEAD(name=name, checkout=checkout.root))
    return _read_committed(call, checkout, pin.path, None)


def read_pin_status(call: Call, pin: Pin) -> PinStatus:
    checkout = find_pin_checkout(call, pin)
    if checkout is None:
        return "gone"
    unknown: PinStatus = "current"
    return call.notes.attempt(lambda: _compare_in_checkout(call, checkout, pin), unknown)


def _compare_in_checkout(call: Call, checkout: Checkout, pin: Pin) -> PinStatus:
    repository = call.repository(checkout)
    head = repository.head().commit
    if (at_head := _find_blob(call, checkout, head, pin.path)) == pin.blob:
        return "current"
    fork = find_pin_fork(repository, pin.commit, head) if head else None
    return compare_pin(
        pin, at_head, _find_blob(call, checkout, fork, pin.path) if fork else pin.blob
    )


def find_pin_checkout(call: Call, pin: Pin) -> Checkout | None:
    """The checkout that a pin was taken from, wherever it has moved; else the one in its place."""
    in_place = find_checkout_at(call, pin.checkout)
    if in_place and in_place.common_dir == pin.git_dir:
        return in_place
    clone = directories.find_repository_at(pin.git_dir)
    git_dirs = [pin.git_dir, *directories.list_linked_git_dirs(pin.git_dir)] if clone else []
    candidates = list(filter(None, map(directories.find_checkout_using, git_dirs)))
    if clone is None and call.base:  # its repository moved with it
        top = [call.base, *call.relations().enclosing(call.base)][-1]
        candidates = [call.probe.dirs[each.root] for each in call.submodule_checkouts(top)]
    moved = find_moved_checkout(pin, {dirs: read_former_roots(dirs) for dirs in candidates})
    return find_checkout_at(call, moved.root) if moved else in_place


def find_pin_root(call: Call, pin: Pin) -> str:
    checkout = find_pin_checkout(call, pin)
    return checkout.root if checkout else pin.checkout


def locate_pin_from(call: Call, pin: Pin, viewer: Checkout) -> str:
    """The pinned file's place, in the viewer's own worktree if that is of the same clone."""

    def with_superprojects(checkout: Checkout) -> list[Checkout]:
        lineage = call.decide(lambda relations: relations.lineage(checkout))
        return [checkout, *(each.parent for each in lineage)]

    own_roots = {each.common_dir: each.root for each in with_superprojects(viewer)}
    if (source := find_pin_checkout(call, pin)) is None:
        return paths.join(own_roots.get(pin.git_dir, pin.checkout), pin.path)
    place = paths.join(source.root, pin.path)
    for holder in with_superprojects(source):
        if holder.common_dir in own_roots:
            return paths.join(own_roots[holder.common_dir], paths.strip_folder(holder.root, place))
    return place


def find_checkout_at(call: Call, root: str) -> Checkout | None:
    [found] = call.locate([root], None, exact=True)
    return found.checkout if found.checkout and found.checkout.root == root else None


def _resolve_file(call: Call, text: str) -> Result[ResolvedFile, Refusal]:
    def locate_entry(found: FoundEntry) -> ResolvedFile:
        place = paths.join(found.knowledge.view.root, get_source_file(found.entry.file))
        return ResolvedFile(
            call.locate([place], None, exact=True)[0], None, revision=found.revision
        )

    if not has_scheme(text):
        return Success(ResolvedFile(call.locate([text], call.dir)[0], call.dir))
    match parse_reference(text, "file").scheme:
        case "file":
            return Success(call.decide(lambda relations: resolve_file(relations, text, call.dir)))
        case "kx":
            # Finding an entry only reads, whatever the call that pins it goes on to change.
            with Call(call.session, Effect.READ) as reading:
                found = reading.enter(call.dir and call.dir.argument).bind(
                    lambda it: find_entry(it, text, it.dir)
                )
            return found.map(locate_entry)
        case _:
            return Failure(reasons.NOT_PINNABLE(name=text))


def _require_owned_file(found: Location) -> Result[tuple[Checkout, str], Refusal]:
    if found.refusal or found.checkout is None:
        return Failure(found.refusal or reasons.NOT_PINNABLE(name=found.argument))
    if found.is_folder or found.is_glob:
        return Failure(reasons.NOT_A_FILE(name=found.argument))
    return Success((found.checkout, found.path))


def _read_committed(
    call: Call, checkout: Checkout, path: str, revision: str | None
) -> Result[PinnableFile, Refusal]:
    name = fit_line(paths.join(call.relations().relative_path(checkout.root), path))
    if cause := check_off_limits(path):
        return Failure(reasons.SECRET_FILE(name=name, cause=cause))
    allowed = read_knowledge(call, checkout).settings.allowed_secrets
    objects = call.repository(checkout).objects
    commit = objects.commit(revision or "HEAD")
    if commit is None and revision:
        facts = {"revision": revision, "root": checkout.root, "known": checkout.branch or "HEAD"}
        return Failure(core_reasons.UNKNOWN_REVISION(**facts))
    item = objects.items(commit, [path]).get(path) if commit else None
    if commit is None or item is None:
        return Failure(reasons.UNCOMMITTED(name=name, revision=revision or "HEAD"))
    if not item.is_file:
        return Failure(reasons.NOT_A_FILE(name=name))
    contents = objects.blobs([item.id])
    if item.id not in contents:
        facts = {"name": name, "revision": commit[:12], "checkout": checkout.root}
        return Failure(reasons.UNREADABLE_FILE(**facts))
    pin = Pin(checkout.root, path, commit, item.id, checkout.common_dir)
    content = contents[item.id]
    return check_pinnable(name, content, allowed).map(
        lambda _: PinnableFile(name, pin, content or b"")
    )


def _require_unmodified(file: PinnableFile) -> Result[PinnableFile, Refusal]:
    """Compare the texts ourselves, since git would run the checkout's filters."""
    saved = files.WorkingTree(file.pin.checkout).read(file.pin.path)
    if is_successful(saved):
        is_same = decode(saved.unwrap()) == decode(file.content)
    else:
        is_same = saved.failure() is FileError.ABSENT  # as in a sparse checkout
    return Success(file) if is_same else Failure(reasons.MODIFIED(name=file.name))


def _find_blob(call: Call, checkout: Checkout, commit: str | None, path: str) -> str | None:
    item = call.repository(checkout).objects.items(commit, [path]).get(path) if commit else None
    return item.id if item else None


@dataclass(frozen=True, slots=True)
class Pinnable:
    name: str  # its path from home, which is what an asset is called
    root: str
    path: str
    kind: str  # an entry's kind, `skill` or `file`
    title: str | None


@dataclass(frozen=True)
class Library(Answer):
    items: PVector[Pinnable]

    def _lines(self) -> Iterator[str]:
        for item in self.items:
            yield fit_line(f"{item.name} ({item.kind}) {item.title or ''}".rstrip())
        if not self.items:
            yield "Nothing matches."


class LibraryRequest(Request[Library]):
    _: KW_ONLY
    search: str = argument("Words from a path or an entry's title.", default="")
    skills: bool = argument("Only SKILL.md files.", default=False)
    limit: int = argument("List no more than this many.", default=50, bounds=(1, 2**31))

    def run(self, call: Call) -> Result[Library, Refusal]:
        return call.target().map(lambda checkout: self._list_items(call, checkout))

    def _list_items(self, call: Call, checkout: Checkout) -> Library:
        every = [
            read_knowledge(call, each) for each in [checkout, *call.submodule_checkouts(checkout)]
        ]
        words = fold_text(self.search).split()
        entries = (item for knowledge in every for item in _find_entries(knowledge, words))
        files = (item for knowledge in every for item in _find_files(call, knowledge, words))
        found = (item for item in chain(entries, files) if item.kind == "skill" or not self.skills)
        return Library(pvector(islice(found, self.limit)))


def _find_entries(knowledge: CheckoutKnowledge, words: list[str]) -> Iterator[Pinnable]:
    view = knowledge.view
    for entry in (e for e in knowledge.catalog.entries if get_source_file(e.file) == e.file):
        name = paths.join(view.relative_path, entry.file)
        if _has_all(words, f"{name} {entry.title}"):
            yield Pinnable(name, view.root, entry.file, entry.kind, entry.title)


def _find_files(call: Call, knowledge: CheckoutKnowledge, words: list[str]) -> Iterator[Pinnable]:
    view, reader = knowledge.view, call.reader(knowledge.view)
    entries = {entry.file for entry in knowledge.catalog.entries}
    for path in reader.tracked():
        name = paths.join(view.relative_path, path)
        is_wanted = _has_all(words, name) and path not in entries
        if is_wanted and not check_off_limits(path) and reader.tree.is_file(path):
            yield Pinnable(name, view.root, path, "skill" if is_skill_file(path) else "file", None)


def _has_all(words: list[str], text: str) -> bool:
    return all(map(fold_text(text).__contains__, words))
