"""Where the files that entries' `paths` name have moved to."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from kontext.adapters.links.index import (
    read_staged_renames,
    recall_idle_patterns,
    recall_moved_patterns,
)
from kontext.app.call import Call
from kontext.app.links.gathering import use_link_index
from kontext.app.notes import attempt_quietly
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.renames import (
    MovedPatterns,
    Rename,
    add_moved_entries,
    find_leaving_entries,
    mend_moved_entries,
    select_moves_to,
)
from kontext.domain.records.entry import Entry

if TYPE_CHECKING:
    from kontext.domain.review.change import StagedCommit


def gather_moved_patterns(call: Call, knowledge: CheckoutKnowledge) -> MovedPatterns:
    """History is read only if some pattern matches no tracked file."""

    def gather() -> MovedPatterns:
        if not (idle := _find_idle_patterns(call, knowledge)):
            return {}
        return use_link_index(call, knowledge, lambda index: recall_moved_patterns(index, idle))

    return attempt_quietly(gather, {}) if knowledge.catalog.entries else {}


def find_governing_entries(
    call: Call, knowledge: CheckoutKnowledge, files: Collection[str]
) -> list[Entry]:
    """What governs the files of a change, under their old names too."""
    catalog = knowledge.catalog
    moved = mend_moved_entries(catalog, gather_moved_patterns(call, knowledge)).governing_files(
        files
    )
    return add_moved_entries(catalog, catalog.governing_files(files), moved)


def gather_staged_moves(
    call: Call, knowledge: CheckoutKnowledge, staged: StagedCommit
) -> MovedPatterns:
    """The patterns whose files the staged changes rename, be it for the first time or again."""
    if not staged.removed or not _find_idle_patterns(call, knowledge):
        return {}
    arrived = [new for _, new in read_staged_renames(call.reader(knowledge.view))]
    return select_moves_to(gather_moved_patterns(call, knowledge), arrived) if arrived else {}


def gather_leaving_entries(call: Call, knowledge: CheckoutKnowledge) -> list[tuple[Entry, Rename]]:
    """For each entry, the first staged rename out of a pattern that stays in use."""
    catalog = knowledge.catalog
    is_scoped = knowledge.view.commit is None and any(entry.paths for entry in catalog.active)
    if renames := read_staged_renames(call.reader(knowledge.view)) if is_scoped else ():
        return find_leaving_entries(catalog, gather_moved_patterns(call, knowledge), renames)
    return []


def _find_idle_patterns(call: Call, knowledge: CheckoutKnowledge) -> Sequence[str]:
    checkout = knowledge.view.checkout
    submodules = call.relations().declared_submodules(checkout) if checkout else {}
    return recall_idle_patterns(call.reader(knowledge.view), knowledge, list(submodules))
