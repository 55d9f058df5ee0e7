"""The checkouts whose entries may apply to some paths, and the order in which they are shown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import Focus
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.view import View, ViewMode
from kontext.domain.links.renames import NO_MOVES, MovedPatterns, moved_entries, with_moved

if TYPE_CHECKING:
    from kontext.domain.sharing.inheritance import Inheritance


class Placement(NamedTuple):
    focus: Focus  # as the first view spells it
    views: Sequence[View]  # the one that holds the focus, then its superprojects


class Source(NamedTuple):
    """One checkout's knowledge, and the foci that it is asked about, as it spells them."""

    knowledge: CheckoutKnowledge
    own: Sequence[Focus] = ()
    inner: Sequence[Focus] = ()  # those that lie in its submodules
    moved: MovedPatterns = NO_MOVES
    inheritance: Inheritance | None = None  # of the checkout whose paths these are

    @property
    def view(self) -> View:
        return self.knowledge.view

    @property
    def is_added(self) -> bool:
        """Whether it is inherited or new on the default branch, and so brings only entries."""
        return bool(self.knowledge.ties.label)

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
        return with_moved(catalog, found, moved_entries(catalog, self.moved).governing(foci))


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


def needs_contents(focus: Focus, catalog: Catalog) -> bool:
    """Whether matching this focus takes the list of files beneath it, which is slow to load."""
    return focus.is_glob or (focus.is_folder and catalog.has_floating_patterns)
