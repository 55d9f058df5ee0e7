"""What a brief is about."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import Focus
from kontext.domain.routing.path_arguments import has_wildcard, split_glob
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout

_PATH_LIKE = re.compile(r"[/\\*]|\.\w{1,10}(?:[:#]\S*)?\Z")
_SURELY_A_PATH = re.compile(r"^[./~]|[*\\]|/.*[/.]|/\Z|[:#]L?\d")


class Subject(NamedTuple):
    """A brief's arguments: the paths that have an owner, the topics, and the other paths."""

    owned: list[Location]
    topics: list[str]
    unowned: list[Location]


def unclear_words(located: Iterable[Location]) -> list[Location]:
    """Arguments that name no file and do not look like a path. Only a catalog can tell more."""
    return [
        found
        for found in located
        if found.checkout
        and not _is_a_place(found)
        and not _PATH_LIKE.search(found.argument.strip())
    ]


def sort_out(located: Iterable[Location], governed: Collection[str]) -> Subject:
    """Sort arguments into paths and topics.

    One that names no file may be a file to come, a topic, or both, like `Makefile` or `CI/CD`.
    `governed` holds the unclear words that some entry's pattern names.
    """
    subject = Subject([], [], [])
    for found in located:
        text = found.argument.strip()
        is_path_like = _PATH_LIKE.search(text) is not None
        if _is_a_place(found) or is_path_like or found.argument in governed:
            (subject.owned if found.checkout else subject.unowned).append(found)
        may_be_words = not is_path_like or " " in text or not _SURELY_A_PATH.search(text)
        if text and may_be_words and not _is_a_place(found):
            subject.topics.append(text)
    return subject


def _is_a_place(found: Location) -> bool:
    return bool(found.exists) or found.basis not in ("missing", "outside")


def answering(base: Checkout | None, owned: Sequence[Location]) -> Checkout | None:
    """The one checkout that holds every path; failing that, the one that was asked."""
    owners = {found.checkout.root: found.checkout for found in owned if found.checkout}
    if len(owners) == 1 or base is None:
        return next(iter(owners.values()), None)
    return base


def focus_of(found: Location) -> Focus:
    if not (found.is_glob and has_wildcard(found.path)):
        is_submodule = found.uninitialized is not None and found.uninitialized.path == found.path
        return Focus(found.path, found.is_folder or is_submodule)
    fixed, wild = split_glob(found.path)
    if wild in ("*", "**", "**/*"):
        return Focus(fixed or ".", is_folder=True)
    return Focus(found.path, is_glob=True)


def other_entries(catalog: Catalog, passed: Collection[str], most: int) -> list[Entry]:
    """List the entries that hold everywhere and then the newest, but for the files in `passed`."""
    scoped = (entry for entry in catalog.active if entry.paths)
    return list(islice((e for e in chain(catalog.general, scoped) if e.file not in passed), most))
