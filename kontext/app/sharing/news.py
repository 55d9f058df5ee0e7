"""What the default branch has decided since a working tree's branch left it."""

from collections.abc import Collection

from kontext.adapters.cache import codecs
from kontext.adapters.git.default_branch import Divergence, find_divergence, list_changes_on_default
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.notes import attempt_quietly
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View, ViewMode
from kontext.domain.records.format_registry import RECORD_SUFFIXES
from kontext.domain.routing import paths
from kontext.domain.sharing.inheritance import Inheritance
from kontext.domain.sharing.news import (
    DefaultBranchChanges,
    apply_news,
    collect_branch_changes,
    wants_news,
)
from kontext.domain.sharing.reasons import MOVED_THERE

_CODEC: codecs.Codec[DefaultBranchChanges] = codecs.Codec(
    lambda it: [list(map(codecs.dump_record, it.catalog.records.values())), it.changes],
    lambda form: DefaultBranchChanges(Catalog(map(codecs.load_record, form[0])), form[1]),
)


_Branches = tuple[CheckoutKnowledge, CheckoutKnowledge | None]


def read_news(call: Call, inheritance: Inheritance) -> _Branches:
    """The heir's knowledge with its outdated entries marked, and the entries that it lacks."""
    own = inheritance.heir
    checkout, head, no_news = own.view.checkout, own.head, (own, None)
    if checkout is None or head is None or not wants_news(call.relations(), checkout, inheritance):
        return no_news

    def gather() -> _Branches:
        repository = call.repository(own.view)
        if (ahead := find_divergence(repository, checkout.branch, head)) is None:
            return no_news
        tip = own.view.at(ViewMode.DEFAULT_BRANCH, ahead.tip, ahead.branch)
        pins = [paths.relative_path(checkout.root, each.view.root) for each in inheritance.sources]
        decided = repository.cache.remember(
            "news",
            [ahead.fork, ahead.tip, *pins],
            lambda: _read_changes(call, tip, ahead, pins),
            _CODEC,
        )
        moved = (pin for pin in pins if decided.changes.get(pin) == "M")
        call.notes.add(*(MOVED_THERE(branch=ahead.branch, name=pin) for pin in moved))
        return apply_news(own, decided, tip)

    return attempt_quietly(gather, no_news)


def _read_changes(
    call: Call, tip: View, ahead: Divergence, pins: Collection[str]
) -> DefaultBranchChanges:
    every = list_changes_on_default(call.repository(tip), ahead).items()
    changes = {f: it for f, it in every if f.lower().endswith(RECORD_SUFFIXES) or f in pins}
    return collect_branch_changes(
        read_knowledge(call, tip).catalog if changes else Catalog(()), changes
    )
