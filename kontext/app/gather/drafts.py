"""Checking a draft against the checkout that is to keep it."""

from collections.abc import Iterable, Sequence

from returns.result import Failure, Result, Success

from kontext.app.gather.inherited_entries import inherited_entry
from kontext.app.gather.knowledge import knowledge_of
from kontext.app.gather.notes import Notes
from kontext.app.gather.references import FoundEntry, find_entry
from kontext.app.gather.topology import Call
from kontext.domain.inbox import reasons
from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.capture import EntryOwners
from kontext.domain.inbox.destination import locate_patterns
from kontext.domain.inbox.drafting import tidy
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.results import collect
from kontext.domain.routing.router import Location, Router, root_of
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted


def locate_paths(call: Call, patterns: Sequence[str], origin: Location | None) -> list[Location]:
    return call.decide(lambda relations: locate_patterns(Router(relations, dir=origin), patterns))


def entry_owners(call: Call, names: Iterable[str], asked: Sequence[Checkout]) -> EntryOwners:
    """An inherited entry counts as its heir's, unless its source is among those asked."""

    def owner(checkout: Checkout, name: str) -> Checkout | None:
        found = find_entry(call, name, root_of(checkout)).map(lambda it: it.checkout).value_or(None)
        return checkout if found not in asked and inherited_entry(call, checkout, name) else found

    return {
        name: {each: found for each in dict.fromkeys(asked) if (found := owner(each, name))}
        for name in filter(str.strip, names)
    }


def checked_draft(
    call: Call, checkout: Checkout, draft: Draft, already_redacted: int = 0
) -> Result[Noted[Draft], Refusal]:
    """The draft tidied and redacted, with the entries that it names spelt as their labels."""

    def label(name: str, found: FoundEntry) -> Result[str, Refusal]:
        if found.checkout.common_dir == checkout.common_dir:
            return Success(found.knowledge.catalog.label(found.entry))
        return Failure(reasons.ELSEWHERE(name=name, dir=call.repo(found.checkout).dir))

    def spelt(name: str) -> Result[str, Refusal]:
        if inherited := inherited_entry(call, checkout, name):
            return Success(inherited.name)
        return find_entry(call, name, root_of(checkout)).bind(lambda found: label(name, found))

    def labels(names: Sequence[str]) -> Result[tuple[str, ...], Refusal]:
        found = collect(map(spelt, filter(str.strip, names)))
        return found.map(lambda every: tuple(dict.fromkeys(every)))

    return Result.do(
        Notes(reasons.REDACTED(count=counted(secrets, "secret")) if secrets else None).on(
            tidied._replace(supersedes=supersedes, extends=extends)
        )
        for tidied, found in tidy(draft, knowledge_of(call, checkout).settings.allowed_secrets)
        for secrets in Success(found + already_redacted)
        for supersedes in labels(draft.supersedes)
        for extends in labels(draft.extends)
    )
