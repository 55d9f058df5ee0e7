"""A folder of clones, taken as one."""

from collections.abc import Collection, Iterator, Sequence

from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.routing.topology import Checkout


def choose_one_per_clone(checkouts: Sequence[Checkout], linked: Collection[str]) -> list[Checkout]:
    """Choose each clone's main worktree if it is there.

    The others would repeat it, or add unmerged work.
    """
    chosen: dict[str, Checkout] = {}
    for checkout in sorted(checkouts, key=lambda each: (each.root in linked, each.root)):
        chosen.setdefault(checkout.common_dir, checkout)
    return sorted(chosen.values(), key=lambda each: each.root)


def drop_repeated_entries(
    clones: Sequence[CheckoutKnowledge], submodules: Sequence[CheckoutKnowledge]
) -> Iterator[CheckoutKnowledge]:
    """Thirty services may each hold the same conventions, which should be found once."""
    known = clones if submodules else ()
    seen = {(file, r.blobs[:1]) for each in known for file, r in each.catalog.records.items()}
    for each in submodules:
        new = {f: r for f, r in each.catalog.records.items() if (f, r.blobs[:1]) not in seen}
        seen.update((file, record.blobs[:1]) for file, record in new.items())
        if new and len(new) == len(each.catalog.records):
            yield each
        elif new:  # another version of a submodule that was seen, so take only its new entries
            view = each.view._replace(checkout=None)
            yield each.as_seen([r.entry for r in new.values() if r.entry])._replace(view=view)
