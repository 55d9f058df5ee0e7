"""References, and the places that they name.

Each opens as it is printed: `kx:billing/cents`, `file:docs/a.md#setup`, `git:1a2b3c`.
"""

import re
from typing import Literal, NamedTuple, cast

from returns.result import Failure, Result, Success

from kontext.domain import reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.paths import join
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.router import Location, Router, locate_root

Scheme = Literal["kx", "file", "git", "inbox"]

_SCHEME = re.compile(r"(kx|git|inbox|file(?!://)):(.*)", re.DOTALL)
_REVISION = re.compile(r"(.+)@([0-9a-f]{12})", re.DOTALL)
_TYPED_REVISION = re.compile(r"(.+)@([0-9a-f]{7,64})", re.DOTALL)
_NAMED_REVISION = re.compile(r"(.*?[^/])@(\S+)", re.DOTALL)
_LOOKALIKE = re.compile(r"\b(kx|git|inbox|file):(?!//|\s|$)")
_ESCAPES = re.compile(r"(?:%[0-9A-F]{2})+")


class ParsedReference(NamedTuple):
    scheme: Scheme
    relative_path: str  # from home's root to the checkout; empty for home and `file:`
    name: str
    revision: str | None = None


def format_reference(
    scheme: Scheme, relative_path: str, name: str, revision: str | None = None
) -> str:
    suffix = f"@{revision[:12]}" if revision else ""
    spelt = _escape(join(relative_path, name))
    if "@" in spelt and _REVISION.fullmatch(spelt):  # a name that ends like a revision
        spelt = spelt.replace("@", "%40")
    return f"{scheme}:{spelt}{suffix}"


def parse_reference(text: str, default: Scheme) -> ParsedReference:
    """Read a reference; without a scheme, it is of the kind `default`."""
    scheme, rest = default, text.strip()
    if named := _SCHEME.fullmatch(rest):
        scheme, rest = cast("Scheme", named[1]), named[2]
    revision = None
    if scheme in ("kx", "file") and (pinned := _REVISION.fullmatch(rest)):
        rest, revision = pinned[1], pinned[2]
    rest = _unescape(rest) if named else rest
    if scheme == "file":
        return ParsedReference(scheme, "", rest, revision)
    relative_path, _, name = rest.rpartition("/")
    return ParsedReference(scheme, relative_path, name, revision)


def split_commit_id(ref: ParsedReference) -> ParsedReference | None:
    """Read `NAME@COMMIT` where the id does not have the twelve digits that kontext prints.

    A file may really have such a name, so callers try this only when nothing has it.
    """
    return _split_revision(ref, _TYPED_REVISION)


def _split_revision_name(ref: ParsedReference) -> ParsedReference | None:
    """Read `a.py@v1.0` as a file and a revision, which is likely only if `a.py` exists."""
    return _split_revision(ref, _NAMED_REVISION)


def _split_revision(ref: ParsedReference, form: re.Pattern[str]) -> ParsedReference | None:
    found = None if ref.revision else form.fullmatch(ref.name)
    return ref._replace(name=found[1], revision=found[2]) if found else None


def has_scheme(text: str) -> bool:
    return _SCHEME.match(text.strip()) is not None


def escape_references(text: str) -> str:
    """Break up anything in a user's text that would read as a reference printed by kontext."""
    return _LOOKALIKE.sub(r"\1 :", text) if ":" in text else text


def _escape(text: str) -> str:
    """Percent-encode what would end a reference early or could not be printed."""
    if text.isprintable() and "%" not in text and " " not in text:
        return text
    return "".join(
        char
        if char.isprintable() and char not in "% "
        else "".join(f"%{byte:02X}" for byte in _encode_character(char))
        for char in text
    )


def _encode_character(char: str) -> bytes:
    is_raw_byte = "\udc80" <= char <= "\udcff"
    return char.encode(errors="surrogateescape" if is_raw_byte else "replace")


def _unescape(text: str) -> str:
    return _ESCAPES.sub(
        lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="surrogateescape"), text
    )


class ResolvedFile(NamedTuple):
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
    for origin in (_locate_home(relations), dir):
        found = Router(relations, exact=True, dir=origin).locate(ref.relative_path)
        if found.basis in ("link", "uninitialized") or (found.checkout and found.path == "."):
            return Success(found)
    return Failure(reasons.UNKNOWN_CHECKOUT(relative_path=ref.relative_path))


def resolve_file(relations: Relations, text: str, dir: Location | None) -> ResolvedFile:
    """The file that `file:PATH#SECTION@COMMIT`, or a path with an optional section, names."""
    if not has_scheme(text):
        return _resolve_path(relations, text, dir)
    ref = parse_reference(text, "file")
    named = _resolve_file_reference(relations, ref, dir)
    # `a.py@HEAD@{1}` looks like a glob whose fixed part exists, and that does not count.
    is_there = named.location.exists and not named.location.is_glob
    if not named.section and (is_there or named.location.uninitialized):
        return named
    if typed := split_commit_id(ref):
        return _resolve_file_reference(relations, typed, dir)
    if (other := _split_revision_name(ref)) and (not is_there or "@" in named.section):
        earlier = _resolve_file_reference(relations, other, dir)
        file = earlier.location
        return earlier if file.exists and not (file.is_folder or file.is_glob) else named
    return named


def _resolve_file_reference(
    relations: Relations, ref: ParsedReference, dir: Location | None
) -> ResolvedFile:
    # References are printed from home's root. One that was typed may be spelt from the start.
    named = _resolve_path(relations, ref.name, dir or _locate_home(relations))
    if dir is None and not named.location.exists and named.location.uninitialized is None:
        typed = _resolve_path(relations, ref.name, None)
        named = typed if typed.location.exists else named
    return named._replace(revision=ref.revision)


def _locate_home(relations: Relations) -> Location | None:
    return locate_root(relations.home) if relations.home else None


def _resolve_path(relations: Relations, name: str, origin: Location | None) -> ResolvedFile:
    router = Router(relations, dir=origin)
    whole, (path, _, section) = router.locate(name), name.rpartition("#")
    if path and not whole.exists and whole.lines is None:
        return ResolvedFile(router.locate(path), origin, section)
    return ResolvedFile(whole, origin)
