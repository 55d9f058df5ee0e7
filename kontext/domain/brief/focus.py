"""What a brief is about, and the checkouts whose entries may apply to that, in order."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View, ViewMode
from kontext.domain.links.renames import (
    NO_MOVES,
    MovedPatterns,
    add_moved_entries,
    mend_moved_entries,
)
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import Focus
from kontext.domain.routing.path_arguments import has_wildcard, split_glob
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout

if TYPE_CHECKING:
    from kontext.domain.sharing.inheritance import Inheritance

_PATH_LIKE = re.compile(r"[/\\*]|\.\w{1,10}(?:[:#]\S*)?\Z")
_SURELY_A_PATH = re.compile(r"^[./~]|[*\\]|/.*[/.]|/\Z|[:#]L?\d")


class Subject(NamedTuple):
    """A brief's arguments: the paths that have an owner, the topics, and the other paths."""

    owned: list[Location]
    topics: list[str]
    unowned: list[Location]


def select_unclear_words(located: Iterable[Location]) -> list[Location]:
    """Arguments that name no file and do not look like a path. Only a catalog can tell more."""
    return [
        found
        for found in located
        if found.checkout
        and not _is_a_place(found)
        and not _PATH_LIKE.search(found.argument.strip())
    ]


def classify_arguments(located: Iterable[Location], governed: Collection[str]) -> Subject:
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


def choose_answering_checkout(base: Checkout | None, owned: Sequence[Location]) -> Checkout | None:
    """The one checkout that holds every path; failing that, the one that was asked."""
    owners = {found.checkout.root: found.checkout for found in owned if found.checkout}
    if len(owners) == 1 or base is None:
        return next(iter(owners.values()), None)
    return base


def make_focus(found: Location) -> Focus:
    if not (found.is_glob and has_wildcard(found.path)):
        is_submodule = found.uninitialized is not None and found.uninitialized.path == found.path
        return Focus(found.path, found.is_folder or is_submodule)
    fixed, wild = split_glob(found.path)
    if wild in ("*", "**", "**/*"):
        return Focus(fixed or ".", is_folder=True)
    return Focus(found.path, is_glob=True)


def select_other_entries(catalog: Catalog, passed: Collection[str], most: int) -> list[Entry]:
    """List the entries that hold everywhere and then the newest, but for the files in `passed`."""
    scoped = (entry for entry in catalog.active if entry.paths)
    return list(islice((e for e in chain(catalog.general, scoped) if e.file not in passed), most))


class Placement(NamedTuple):
    focus: Focus  # as the first view spells it
    views: Sequence[View]  # the one that holds the focus, then its superprojects


class Source(NamedTuple):
    """One checkout's knowledge, and the foci that it is asked about, as it spells them."""

    knowledge: CheckoutKnowledge
    own: Sequence[Focus] = ()
    inner: Sequence[Focus] = ()  # those that lie in its submodules
    moved: MovedPatterns = NO_MOVES
    inheritance: "Inheritance | None" = None  # of the checkout whose paths these are

    @property
    def view(self) -> View:
        return self.knowledge.view

    @property
    def is_added(self) -> bool:
        """Whether it is inherited or new on the default branch, and so brings only entries."""
        return bool(self.knowledge.ties.label)

    @property
    def is_inherited(self) -> bool:
        return self.is_added and self.view.root != self.governed_root

    @property
    def governed_root(self) -> str:
        return (self.inheritance.heir if self.inheritance else self.knowledge).view.root

    @property
    def foci(self) -> list[Focus]:
        return [*self.own, *self.inner]

    @property
    def linkable(self) -> Sequence[Focus]:
        """The foci to find links for.

        There are none where the entries come from another checkout or branch, whose files differ.
        """
        return () if self.is_added or self.view.mode is ViewMode.FALLBACK_BRANCH else self.own

    def governing(self, *, inactive_too: bool = False) -> list[Entry]:
        """The entries that govern the foci, also under the new names of renamed files."""
        catalog, foci = self.knowledge.catalog, self.foci
        found = catalog.governing(foci, inactive_too=inactive_too) if foci else []
        if not self.moved:
            return found
        return add_moved_entries(
            catalog, found, mend_moved_entries(catalog, self.moved).governing(foci)
        )


def group_by_view(placements: Iterable[Placement]) -> list[tuple[View, list[Placement]]]:
    """Group placements by view, in the order to show them.

    Owners come before their superprojects, other checkouts before home, and inner before outer.
    """
    groups: dict[tuple[str, str | None], tuple[View, list[Placement]]] = {}
    for placement in placements:
        for view in placement.views:
            groups.setdefault((view.root, view.commit), (view, []))[1].append(placement)

    def rank(group: tuple[View, list[Placement]]) -> tuple[bool, bool, int]:
        view, asked = group
        is_owner = any(each.views[0].root == view.root for each in asked)
        return not is_owner, view.relative_path == "", -len(view.root)

    return sorted(groups.values(), key=rank)


def drop_repeated_sources(sources: Iterable[Source]) -> list[Source]:
    """A submodule and its superproject may find the same clone, and the inner one answers."""
    kept: list[Source] = []
    for each in sources:
        if each.view.mode is not ViewMode.UNPINNED or all(it.view != each.view for it in kept):
            kept.append(each)
        elif each.own:
            kept.append(each._replace(inner=()))
    return kept


def needs_contents(focus: Focus, catalog: Catalog) -> bool:
    """Whether matching this focus takes the list of files beneath it, which is slow to load."""
    return focus.is_glob or (focus.is_folder and catalog.has_floating_patterns)
