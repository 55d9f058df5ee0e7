"""Where the files that entries' `paths` name have moved to."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from kontext.adapters.links.index import staged_renames
from kontext.adapters.links.moves import remembered_idle, remembered_moves
from kontext.app.call import Call
from kontext.app.links.evidence import with_index
from kontext.app.notes import Notes
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.renames import (
    MovedPatterns,
    Rename,
    find_leaving_entries,
    moved_entries,
    select_moves_to,
    with_moved,
)

if TYPE_CHECKING:
    from kontext.domain.review.staged import Staged


def moved_patterns_of(call: Call, knowledge: CheckoutKnowledge) -> MovedPatterns:
    """History is read only if some pattern matches no tracked file."""

    def gather() -> MovedPatterns:
        if not (idle := _find_idle_patterns(call, knowledge)):
            return {}
        return with_index(call, knowledge, lambda index: remembered_moves(index, idle))

    return Notes().attempt(gather, {}) if knowledge.catalog.entries else {}


def governing_files(
    call: Call, knowledge: CheckoutKnowledge, files: Collection[str]
) -> list[Entry]:
    """What governs the files of a change, under their old names too."""
    catalog = knowledge.catalog
    moved = moved_entries(catalog, moved_patterns_of(call, knowledge)).governing_files(files)
    return with_moved(catalog, catalog.governing_files(files), moved)


def moved_by_commit(call: Call, knowledge: CheckoutKnowledge, staged: Staged) -> MovedPatterns:
    """The patterns whose files the staged changes rename, be it for the first time or again."""
    if not staged.removed or not _find_idle_patterns(call, knowledge):
        return {}
    arrived = [new for _, new in staged_renames(call.reader(knowledge.view))]
    return select_moves_to(moved_patterns_of(call, knowledge), arrived) if arrived else {}


def leaving_paths(call: Call, knowledge: CheckoutKnowledge) -> list[tuple[Entry, Rename]]:
    """For each entry, the first staged rename out of a pattern that stays in use."""
    catalog = knowledge.catalog
    is_scoped = knowledge.view.commit is None and any(entry.paths for entry in catalog.active)
    if renames := staged_renames(call.reader(knowledge.view)) if is_scoped else ():
        return find_leaving_entries(catalog, moved_patterns_of(call, knowledge), renames)
    return []


def _find_idle_patterns(call: Call, knowledge: CheckoutKnowledge) -> Sequence[str]:
    checkout = knowledge.view.checkout
    submodules = call.relations().declared_submodules(checkout) if checkout else {}
    return remembered_idle(call.reader(knowledge.view), knowledge, list(submodules))
