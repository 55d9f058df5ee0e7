"""From a path or a reference to a pin, and from a pin to its latest revision."""

from __future__ import annotations

from typing import NamedTuple

from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.adapters import files
from kontext.app.call import Call
from kontext.app.knowledge.finding import find_entry
from kontext.app.knowledge.view import View
from kontext.app.projects.desk import Desk
from kontext.domain import reasons as core_reasons
from kontext.domain.knowledge.gate import withheld
from kontext.domain.projects import reasons
from kontext.domain.projects.admission import admit
from kontext.domain.projects.project import Pin
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.confinement import Effect, may_change
from kontext.domain.routing.references import has_scheme, parse_reference
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode, one_line


class Candidate(NamedTuple):
    """A committed file that may be pinned."""

    name: str
    pin: Pin
    checkout: Checkout
    content: bytes


def find_candidate(
    call: Call, text: str, dir: Location | None, at: str | None
) -> Result[Candidate, Refusal]:
    """The file that a path, `file:` or `kx:` names: at `at`, or at HEAD if it is unchanged."""
    ref = parse_reference(text, "file")
    revision = at or (ref.revision if has_scheme(text) else None)
    found = _file_named(call, text, dir).bind(lambda file: _committed(call, *file, revision))
    return found if revision else found.bind(_unmodified)


def latest(call: Call, name: str, pin: Pin) -> Result[Candidate, Refusal]:
    checkout = checkout_at(call, pin.checkout)
    if checkout is None or _blob_at_head(call, checkout, pin.path) is None:
        return Failure(reasons.NO_LATEST(name=name, checkout=pin.checkout))
    return _committed(call, checkout, pin.path, None)


def has_newer(call: Call, pin: Pin) -> bool:
    """Whether the checkout's HEAD has other text at the pin's path."""
    checkout = checkout_at(call, pin.checkout)
    blob = checkout and call.attempt(lambda: _blob_at_head(call, checkout, pin.path), None)
    return blob not in (None, pin.blob)


def keep(call: Call, desk: Desk, candidate: Candidate) -> None:
    if may_change(call.atlas, candidate.checkout):
        desk.pins.keep(call.repository(candidate.checkout).git, candidate.pin, candidate.content)
    else:
        risk = "is outside the workspace, where nothing keeps its commit from a rebase and `git gc`"
        call.note(Note("pin_not_kept", f"{candidate.name} {risk}."))


def checkout_at(call: Call, root: str) -> Checkout | None:
    [found] = call.locate([root], None, exact=True)
    return found.checkout if found.checkout and found.checkout.root == root else None


def _file_named(
    call: Call, text: str, dir: Location | None
) -> Result[tuple[Checkout, str], Refusal]:
    if has_scheme(text):
        ref, home = parse_reference(text, "file"), call.atlas.home
        if ref.scheme == "kx":
            # Finding an entry only reads, whatever the call that pins it goes on to change.
            with Call(call.session, Effect.READ) as reading:
                entry = find_entry(reading, text, dir).map(
                    lambda found: paths.join(found[1].root, found[2].file)
                )
            return entry.bind(lambda place: _owned(call.locate([place], None, exact=True)[0]))
        if ref.scheme != "file":
            return Failure(reasons.NOT_PINNABLE(name=text))
        # It was printed from home's root, and a search hit may carry a section.
        origin = dir or (Location("", "contained", home, is_folder=True) if home else None)
        whole, cut = call.locate([ref.name, ref.name.rpartition("#")[0]], origin)
        return _owned(cut if cut.exists and not whole.exists else whole)
    return _owned(call.locate([text], dir)[0])


def _owned(found: Location) -> Result[tuple[Checkout, str], Refusal]:
    if found.remark or found.checkout is None:
        return Failure(found.remark or reasons.NOT_PINNABLE(name=found.argument))
    if found.is_folder or found.is_glob:
        return Failure(reasons.NOT_A_FILE(name=found.argument))
    return Success((found.checkout, found.path))


def _committed(
    call: Call, checkout: Checkout, path: str, revision: str | None
) -> Result[Candidate, Refusal]:
    name = one_line(paths.join(call.atlas.way(checkout.root), path))
    if cause := withheld(path):
        return Failure(reasons.SECRET_FILE(name=name, cause=cause))
    allowed = View.of(call, checkout).store.settings.allowed_secrets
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
        return Failure(reasons.UNREADABLE_PIN(**facts))
    pin = Pin(checkout.root, path, commit, item.id, checkout.common_dir)
    content = contents[item.id]
    return admit(name, content, allowed).map(
        lambda _: Candidate(name, pin, checkout, content or b"")
    )


def _unmodified(candidate: Candidate) -> Result[Candidate, Refusal]:
    """Texts are compared, and not asked of git, which would run the checkout's filters."""
    saved = files.WorkingTree(candidate.pin.checkout).read(candidate.pin.path)
    if is_successful(saved):
        is_same = decode(saved.unwrap()) == decode(candidate.content)
    else:
        is_same = saved.failure() == files.ABSENT  # as in a sparse checkout
    return Success(candidate) if is_same else Failure(reasons.MODIFIED(name=candidate.name))


def _blob_at_head(call: Call, checkout: Checkout, path: str) -> str | None:
    repository = call.repository(checkout)
    head = repository.head().commit
    item = repository.objects.items(head, [path]).get(path) if head else None
    return item.id if item else None
