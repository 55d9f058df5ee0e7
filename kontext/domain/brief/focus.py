"""What a brief is about, and which checkouts have a say in it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import Focus
from kontext.domain.routing.router import Location
from kontext.domain.routing.spelling import has_wildcard, split_glob
from kontext.domain.routing.topology import Checkout

_PATH_LIKE = re.compile(r"[/\\*]|\.\w{1,10}(?:[:#]\S*)?\Z")


class Subject(NamedTuple):
    owned: list[Location]
    topics: list[str]
    unowned: list[Location]


def sort_out(located: Iterable[Location]) -> Subject:
    """Words that name no file, and do not look like one, are a topic."""
    subject = Subject([], [], [])
    for found in located:
        is_nowhere = found.basis in ("missing", "outside") and not found.exists
        is_prose = found.argument.strip().count(" ") > 1 or not _PATH_LIKE.search(found.argument)
        if is_nowhere and is_prose:
            subject.topics.extend(filter(None, [found.argument.strip()]))
        else:
            (subject.owned if found.checkout else subject.unowned).append(found)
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
    fixed, _ = split_glob(found.path)
    return [Focus(found.path), *([Focus(fixed, is_folder=True)] if fixed else [])]


def other_entries(
    catalog: Catalog, on_topic: Iterable[Entry], shown: Iterable[Entry], most: int
) -> list[Entry]:
    """By relevance: those on the topic, those that hold everywhere, then the newest."""
    passed = {entry.file for entry in shown}
    ranked = chain(filter(catalog.is_active, on_topic), catalog.general, catalog.active)
    unshown = islice((entry for entry in ranked if entry.file not in passed), 3 * most)
    return list({entry.file: entry for entry in unshown}.values())[:most]
