"""From a printed reference to the place that it names."""

from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.references import (
    ParsedReference,
    has_scheme,
    parse_reference,
    with_named_revision,
    with_typed_revision,
)
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Location, Router, root_of


class NamedFile(NamedTuple):
    location: Location
    origin: Location | None  # the place that its path is spelt from
    section: str = ""
    revision: str | None = None


def resolve_reference(
    relations: Relations, ref: ParsedReference, dir: Location | None
) -> Result[Location | None, Refusal]:
    """The checkout of a `kx:`, `git:` or `inbox:` reference: from home, else from `dir`."""
    if not ref.relative_path:
        return Success(dir)
    for origin in (_home(relations), dir):
        found = Router(relations, exact=True, dir=origin).locate(ref.relative_path)
        if found.basis in ("link", "uninitialized") or (found.checkout and found.path == "."):
            return Success(found)
    return Failure(reasons.UNKNOWN_CHECKOUT(relative_path=ref.relative_path))


def resolve_file(relations: Relations, text: str, dir: Location | None) -> NamedFile:
    """The file that `file:PATH#SECTION@COMMIT`, or a path with an optional section, names."""
    if not has_scheme(text):
        return _named_from(relations, text, dir)
    ref = parse_reference(text, "file")
    named = _referred_to(relations, ref, dir)
    # `a.py@HEAD@{1}` looks like a glob whose fixed part exists, and that does not count.
    is_there = named.location.exists and not named.location.is_glob
    if not named.section and (is_there or named.location.uninitialized):
        return named
    if typed := with_typed_revision(ref):
        return _referred_to(relations, typed, dir)
    if (other := with_named_revision(ref)) and (not is_there or "@" in named.section):
        earlier = _referred_to(relations, other, dir)
        file = earlier.location
        return earlier if file.exists and not (file.is_folder or file.is_glob) else named
    return named


def _referred_to(relations: Relations, ref: ParsedReference, dir: Location | None) -> NamedFile:
    # References are printed from home's root. One that was typed may be spelt from the start.
    named = _named_from(relations, ref.name, dir or _home(relations))
    if dir is None and not named.location.exists and named.location.uninitialized is None:
        typed = _named_from(relations, ref.name, None)
        named = typed if typed.location.exists else named
    return named._replace(revision=ref.revision)


def _home(relations: Relations) -> Location | None:
    return root_of(relations.home) if relations.home else None


def _named_from(relations: Relations, name: str, origin: Location | None) -> NamedFile:
    router = Router(relations, dir=origin)
    whole, (path, _, section) = router.locate(name), name.rpartition("#")
    if path and not whole.exists and whole.lines is None:
        return NamedFile(router.locate(path), origin, section)
    return NamedFile(whole, origin)
