"""A snapshot of every checkout and its entries, so that filtering them reads no file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from kontext.adapters.cache.file import compute_signature
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.projects.pins import find_checkout_at
from kontext.domain.knowledge.catalog import sort_newest_first
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.entry import Entry
from kontext.domain.routing.confinement import may_change
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import fold_text


@dataclass(frozen=True, slots=True)
class SurveyedCheckout:
    root: str
    parent: str | None  # the root that it is drawn under
    relation: str  # to the parent
    checked_out: bool = False
    branch: str | None = None
    has_store: bool = False
    entries: int = 0
    can_change: bool = False


class Row(NamedTuple):
    root: str
    entry: Entry
    status: str
    words: str
    is_copy: bool  # an earlier checkout has the same file, as worktrees mostly do


class Survey:
    def __init__(self, call: Call, home: Checkout, earlier: "Survey | None") -> None:
        self.knowledge: dict[str, CheckoutKnowledge] = {}
        self.checkouts = list(self._walk(call, home, None, "home"))
        self.version = compute_signature(
            [[root, it.version] for root, it in self.knowledge.items()]
        )
        is_same = earlier is not None and earlier.version == self.version
        self.rows: Sequence[Row] = (
            earlier.rows if earlier and is_same else _build_rows(self.knowledge)
        )

    def _walk(
        self, call: Call, checkout: Checkout, parent: str | None, relation: str
    ) -> Iterator[SurveyedCheckout]:
        root = checkout.root
        self.knowledge[root] = knowledge = read_knowledge(call, checkout)
        facts = checkout.branch, checkout.has_store, len(knowledge.catalog.entries)
        can_change = may_change(call.relations(), checkout)
        yield SurveyedCheckout(root, parent, relation, True, *facts, can_change)
        for declared in call.relations().declared_submodules(checkout).values():
            inner = call.decide(partial(Relations.checkout_of, submodule=declared))
            if inner is None:
                yield SurveyedCheckout(declared.root, root, "submodule")
            elif inner.root not in self.knowledge:
                yield from self._walk(call, inner, root, "submodule")
        for other in call.probe.worktrees(checkout) if relation != "worktree" else ():
            if other.root not in self.knowledge and (whole := find_checkout_at(call, other.root)):
                yield from self._walk(call, whole, root, "worktree")


def _build_rows(knowledge: Mapping[str, CheckoutKnowledge]) -> list[Row]:
    """Newest first. Entries of the same day keep the order of the checkouts."""
    rows: list[Row] = []
    seen: set[tuple[object, ...]] = set()
    for root, each in knowledge.items():
        for entry in sort_newest_first(each.catalog.entries):
            status = each.catalog.status(entry)
            identity = entry.file, each.catalog.records[entry.file].blobs, status
            words = " ".join([entry.id, entry.title, entry.summary, *entry.tags, *entry.paths])
            rows.append(Row(root, entry, status, fold_text(words), identity in seen))
            seen.add(identity)
    return sorted(rows, key=lambda row: row.entry.date or "", reverse=True)
