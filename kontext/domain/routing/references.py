"""References, which open as printed: `kx:billing/cents`, `file:docs/a.md#setup`, `git:1a2b3c`."""

import re
from typing import Literal, NamedTuple, cast

from kontext.domain.routing.paths import join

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


def reference(scheme: Scheme, relative_path: str, name: str, revision: str | None = None) -> str:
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


def with_typed_revision(ref: ParsedReference) -> ParsedReference | None:
    """Read `NAME@COMMIT` where the id does not have the twelve digits that kontext prints.

    A file may really have such a name, so callers try this only when nothing has it.
    """
    return _with_revision(ref, _TYPED_REVISION)


def with_named_revision(ref: ParsedReference) -> ParsedReference | None:
    """Read `a.py@v1.0` as a file and a revision, which is likely only if `a.py` exists."""
    return _with_revision(ref, _NAMED_REVISION)


def _with_revision(ref: ParsedReference, form: re.Pattern[str]) -> ParsedReference | None:
    found = None if ref.revision else form.fullmatch(ref.name)
    return ref._replace(name=found[1], revision=found[2]) if found else None


def has_scheme(text: str) -> bool:
    return _SCHEME.match(text.strip()) is not None


def defused(text: str) -> str:
    """Break up anything in a user's text that would read as a reference printed by kontext."""
    return _LOOKALIKE.sub(r"\1 :", text) if ":" in text else text


def _escape(text: str) -> str:
    """Percent-encode what would end a reference early or could not be printed."""
    if text.isprintable() and "%" not in text and " " not in text:
        return text
    return "".join(
        char
        if char.isprintable() and char not in "% "
        else "".join(f"%{byte:02X}" for byte in _bytes_of(char))
        for char in text
    )


def _bytes_of(char: str) -> bytes:
    is_raw_byte = "\udc80" <= char <= "\udcff"
    return char.encode(errors="surrogateescape" if is_raw_byte else "replace")


def _unescape(text: str) -> str:
    return _ESCAPES.sub(
        lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="surrogateescape"), text
    )
