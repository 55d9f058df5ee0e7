"""Which committed files may be pinned, and so sent to a model, and where a pin's checkout is."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from returns.result import Failure, Result, Success

from kontext.domain.projects import reasons
from kontext.domain.projects.context import REFERENCE_BYTES
from kontext.domain.projects.project import Pin
from kontext.domain.refusals import Refusal
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import basename
from kontext.domain.secrets.redaction import find_secrets
from kontext.domain.text import decode

PinStatus = Literal["current", "outdated", "ahead", "gone"]
"""How a pin compares with its checkout's HEAD."""


def compare_pin(pin: Pin, at_head: str | None, at_fork: str | None) -> PinStatus:
    """Compare the pinned blob with the file's blobs at HEAD and at the two commits' merge base.

    If only the pin's side has changed the file, HEAD's text is the older one.
    """
    if at_head == pin.blob:
        return "current"
    if at_head == at_fork:
        return "ahead"
    return "outdated" if at_head else "gone"


def check_pinnable(
    name: str, content: bytes | None, allowed_secrets: Sequence[str]
) -> Result[str, Refusal]:
    """A file's text, unless it is too large (`content` may be None), binary or holds a secret."""
    if content is None or len(content) > REFERENCE_BYTES:
        return Failure(reasons.OVERSIZED(name=name, limit=REFERENCE_BYTES // 1024))
    if (text := decode(content)) is None:
        return Failure(reasons.BINARY(name=name))
    if secrets := find_secrets(text, allowed_secrets):
        return Failure(reasons.SECRET_TEXT(name=name, line=secrets[0].line))
    return Success(text)


def find_moved_checkout(
    pin: Pin, former_roots: Mapping[GitDirs, Collection[str]]
) -> GitDirs | None:
    """The one checkout that was at the pin's place: by its own record, or else by git's name."""
    recorded = [dirs for dirs, roots in former_roots.items() if pin.checkout in roots]
    found = recorded or [dirs for dirs in former_roots if _is_named_after(dirs, pin)]
    return found[0] if len(found) == 1 else None


def _is_named_after(dirs: GitDirs, pin: Pin) -> bool:
    """Git names a worktree's or a submodule's directory after its first place, and keeps that."""
    if dirs.common_dir != pin.git_dir:
        return False
    if dirs.is_linked:
        return basename(dirs.git_dir) == basename(pin.checkout)
    _, is_submodule, name = dirs.git_dir.rpartition("/modules/")
    return bool(is_submodule) and pin.checkout.endswith(f"/{name}")
