"""What a brief is about, and which checkouts have a say in it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import Focus
from kontext.domain.routing.router import Location
from kontext.domain.routing.spelling import has_wildcard, split_glob
from kontext.domain.routing.topology import Checkout

_PATH_LIKE = re.compile(r"[/\\*]|\.\w{1,10}(?:[:#]\S*)?\Z")
_SURELY_A_PATH = re.compile(r"^[./~]|[*\\]|/.*[/.]|/\Z|[:#]L?\d")


class Subject(NamedTuple):
    owned: list[Location]
    topics: list[str]
    unowned: list[Location]


def sort_out(located: Iterable[Location], is_governed: Callable[[Location], bool]) -> Subject:
    """What names no file may be a file to come, a topic, or both: `Makefile`, `CI/CD`."""
    subject = Subject([], [], [])
    for found in located:
        text = found.argument.strip()
        if found.exists or found.basis not in ("missing", "outside"):
            (subject.owned if found.checkout else subject.unowned).append(found)
            continue
        is_path_like = _PATH_LIKE.search(text) is not None
        if is_path_like or is_governed(found):
            (subject.owned if found.checkout else subject.unowned).append(found)
        if text and (not is_path_like or " " in text or not _SURELY_A_PATH.search(text)):
            subject.topics.append(text)
    return subject


def answering(base: Checkout | None, owned: Sequence[Location]) -> Checkout | None:
    """The one checkout that holds every path; failing that, the one that was asked."""
    owners = {found.checkout.root: found.checkout for found in owned if found.checkout}
    if len(owners) == 1 or base is None:
        return next(iter(owners.values()), None)
    return base


def foci_of(found: Location) -> list[Focus]:
    if not (found.is_glob and has_wildcard(found.path)):
        is_submodule = found.dormant is not None and found.dormant.path == found.path
        return [Focus(found.path, found.is_folder or is_submodule)]
    fixed, wild = split_glob(found.path)
    if wild in ("*", "**", "**/*"):
        return [Focus(fixed or ".", is_folder=True)]
    return [Focus(found.path, is_glob=True)]


def other_entries(catalog: Catalog, shown: Iterable[Entry], most: int) -> list[Entry]:
    """Those that hold everywhere, then the newest."""
    passed = {entry.file for entry in shown}
    scoped = (entry for entry in catalog.active if entry.paths)
    return list(islice((e for e in chain(catalog.general, scoped) if e.file not in passed), most))
