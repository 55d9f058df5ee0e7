"""What stays the same from call to call: where kontext was started, and what it has opened."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from pyrsistent import pvector
from returns.result import Failure, Result, Success

from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.disk_probe import Origin
from kontext.adapters.git.repository import CAPACITY, Pool
from kontext.domain import reasons
from kontext.domain.refusals import Refusal

StrPath = str | os.PathLike[str]


def _ignore_progress(_doing: str, _done: int, _total: int) -> None:
    """Progress that nobody watches."""


def _decline(_question: str) -> bool:
    """With nobody to ask, the answer is no."""
    return False


class Session(NamedTuple):
    origin: Origin
    environment: Mapping[str, str]
    pool: Pool
    progress: Callable[[str, int, int], None] = _ignore_progress
    ask: Callable[[str], bool] = _decline
    is_agent: bool = False
    is_lasting: bool = False  # a server's, where a model that is loaded once serves every hook
    indexing_seconds: float | None = None  # how long a call may spend on the link index
    memory: object = None  # what a front door's own operations keep between calls


def open_session(
    start: StrPath,
    environment: Mapping[str, str],
    allow: Iterable[StrPath] = (),
    capacity: int = CAPACITY,
) -> Result[Session, Refusal]:
    """Open a session.

    Only entry points call this, since relative paths are taken from the process's directory.
    """
    folders = []
    for given in (start, *allow):
        if not os.path.isdir(given) or not (folder := _resolve_folder(given)):
            is_unexpanded = "${" in os.fspath(given)
            reason = reasons.DIR_UNEXPANDED if is_unexpanded else reasons.START_MISSING
            return Failure(reason(dir=os.fspath(given)))
        folders.append(folder)
    user_home = _resolve_folder(environment["HOME"]) if environment.get("HOME") else None
    origin = Origin(folders[0], user_home, pvector(folders[1:]))
    kept = dict(environment)
    return Success(Session(origin, kept, Pool(kept, max(capacity, 1))))


def _resolve_folder(path: StrPath) -> str | None:
    try:
        return resolve_real_path(path)
    except OSError:  # the process's own directory was removed
        return None
