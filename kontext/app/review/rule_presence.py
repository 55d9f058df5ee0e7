"""Whether a checkout has rules, from cached answers. Most have none, and are never reviewed."""

from collections.abc import Iterator

from kontext.adapters.git.default_branch import Divergence, find_branch_with_store, find_divergence
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.knowledge.snapshot import View, ViewMode
from kontext.domain.routing.topology import Checkout


def may_have_rules(call: Call, outermost: Checkout) -> bool:
    """An entry or a source that cannot be read may hold some too."""
    nested = (outermost, *call.submodule_checkouts(outermost))
    has_own = any(any(_list_rule_holders(call, call.view(each))) for each in nested)
    return has_own or find_branch_with_other_rules(call, outermost) is not None


def find_branch_with_other_rules(call: Call, checkout: Checkout) -> Divergence | None:
    """The default branch, if it has adopted or retired a rule since the checkout left it."""
    repository, known = call.repository(checkout), read_knowledge(call, checkout)
    if known.head is None or not (
        checkout.has_store or known.catalog.entries or find_branch_with_store(repository)
    ):
        return None
    if (ahead := find_divergence(repository, checkout.branch, known.head)) is None:
        return None
    fork = known.view.at(ViewMode.REVISION, ahead.fork)
    tip = known.view.at(ViewMode.DEFAULT_BRANCH, ahead.tip, ahead.branch)

    def compare() -> list[str]:
        return sorted({*_list_rule_holders(call, fork)} ^ {*_list_rule_holders(call, tip)})[:1]

    differing = repository.cache.remember("rules-ahead", [ahead.fork, ahead.tip], compare)
    return ahead if differing else None


def _list_rule_holders(call: Call, view: View) -> Iterator[str]:
    """A text for each version of a file or a source that has rules, or may hide some."""
    inheritance = read_inheritance(call, read_knowledge(call, view), with_unpinned=False)
    for known in (inheritance.heir, *inheritance.sources):
        catalog = known.catalog
        yield from (each.message for each in known.settings_findings if each.severity == "error")
        for file, record in catalog.records.items():
            if (entry := record.entry) and entry.has_rules:
                yield f"{file} {record.blobs} {catalog.is_active(entry)}"
            elif any(each.severity == "error" for each in record.findings):
                yield f"{file} {record.blobs}"
    for node in inheritance.graph.values():
        yield from (edge.problem.message for edge in node.edges if edge.problem)
