"""What the default branch has decided since a working tree's branch left it."""

from collections.abc import Collection

from kontext.adapters.git.default_branch import Ahead, ahead_of, changes_since
from kontext.adapters.sqlite import codecs
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.notes import Notes
from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.format_registry import RECORD_SUFFIXES
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.view import View, ViewMode
from kontext.domain.refusals import Noted
from kontext.domain.routing import paths
from kontext.domain.sharing.inheritance import Inheritance
from kontext.domain.sharing.news import Decided, decided_in, with_news
from kontext.domain.sharing.reasons import MOVED_THERE

_CODEC: codecs.Codec[Decided] = codecs.Codec(
    lambda it: [list(map(codecs.dump_record, it.catalog.records.values())), it.changes],
    lambda form: Decided(Catalog(map(codecs.load_record, form[0])), form[1]),
)


_Branches = tuple[CheckoutKnowledge, CheckoutKnowledge | None]


def news_for(call: Call, inheritance: Inheritance) -> Noted[_Branches]:
    """The heir's knowledge with its outdated entries marked, and the entries that it lacks."""
    own = inheritance.heir
    checkout, head, no_news = own.view.checkout, own.head, Noted((own, None))
    if checkout is None or head is None:
        return no_news
    if not (checkout.has_store or own.catalog.entries or inheritance.sources):
        return no_news
    if checkout.branch is None and call.relations().as_submodule(checkout):
        return no_news  # it is where its superproject wants it

    def gather() -> Noted[_Branches]:
        repository = call.repository(own.view)
        if (ahead := ahead_of(repository, checkout.branch, head)) is None:
            return no_news
        tip = own.view.at(ViewMode.DEFAULT_BRANCH, ahead.tip, ahead.branch)
        pins = [paths.relative_path(checkout.root, each.view.root) for each in inheritance.sources]
        decided = repository.cache.remember(
            "news", [ahead.fork, ahead.tip, *pins], lambda: _read(call, tip, ahead, pins), _CODEC
        )
        moved = (pin for pin in pins if decided.changes.get(pin) == "M")
        notes = Notes(*(MOVED_THERE(branch=ahead.branch, name=pin) for pin in moved))
        return notes.on(with_news(own, decided, tip))

    return Notes().attempt(gather, no_news)


def _read(call: Call, tip: View, ahead: Ahead, pins: Collection[str]) -> Decided:
    every = changes_since(call.repository(tip), ahead).items()
    changes = {f: it for f, it in every if f.lower().endswith(RECORD_SUFFIXES) or f in pins}
    return decided_in(knowledge_of(call, tip).catalog if changes else Catalog(()), changes)
