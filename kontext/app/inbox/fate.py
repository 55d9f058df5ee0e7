"""What became of promoted candidates. A name is no proof: someone else's entry may have it."""

from __future__ import annotations

from collections.abc import Sequence

from kontext.adapters.sqlite.cache import signature
from kontext.app.knowledge.view import View
from kontext.domain.inbox.candidate import Candidate, has_its_reason, is_its_entry
from kontext.domain.routing import paths
from kontext.domain.text import decode


def held_here(view: View, candidates: Sequence[Candidate]) -> set[str]:
    """The ids of those whose entry the working tree has, under its name or a later one."""
    held = set()
    by_title = {entry.title: entry.file for entry in view.catalog.entries} if candidates else {}
    for candidate in candidates:
        draft, file = candidate.draft, candidate.file or ""
        namesake = by_title.get(draft.title)
        if (
            namesake == file
            or is_its_entry(draft, view.text(file) or "")
            or (namesake and has_its_reason(draft, view.text(namesake) or ""))
        ):
            held.add(candidate.id)
    return held


def committed_anywhere(view: View, candidates: Sequence[Candidate]) -> set[str]:
    """The ids of those whose entry some commit has, or had."""
    from kontext.adapters.git.index import ever_committed
    from kontext.adapters.git.objects import ProgramObjects

    repository = view.repository
    versions = ever_committed(repository, {paths.parent(c.file or "") for c in candidates})
    suspects = {
        c.id: (c.draft, versions[c.file]) for c in candidates if c.file and c.file in versions
    }

    def read() -> list[str]:
        blobs = ProgramObjects(repository.git).blobs(b for _, ids in suspects.values() for b in ids)
        return [
            id
            for id, (draft, ids) in suspects.items()
            # A version that a partial clone lacks is given the benefit of the doubt.
            if any(
                b not in blobs or has_its_reason(draft, decode(blobs[b] or b"") or "") for b in ids
            )
        ]

    return set(repository.cache.remember("fates", signature(suspects), read)) if suspects else set()
