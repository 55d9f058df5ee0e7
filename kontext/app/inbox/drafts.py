"""Checking a draft against the checkout that is to keep it."""

from collections.abc import Iterable, Sequence

from returns.result import Failure, Result, Success

from kontext.adapters.evidence_reader import repository_name
from kontext.adapters.git import history
from kontext.app.call import Call
from kontext.app.knowledge.served_files import served_text
from kontext.app.knowledge.snapshot import knowledge_of
from kontext.app.notes import Notes
from kontext.app.reading.references import FoundEntry, find_entry
from kontext.app.sharing.inheritance import inherited_entry
from kontext.domain.inbox import evidence, reasons
from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.capture import EntryOwners
from kontext.domain.inbox.drafting import tidy
from kontext.domain.inbox.evidence import UNUSABLE, Exhibit
from kontext.domain.knowledge.evidence import CodeRef
from kontext.domain.refusals import Noted, Refusal
from kontext.domain.results import collect
from kontext.domain.routing.router import Location, root_of
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import counted


def entry_owners(call: Call, names: Iterable[str], asked: Sequence[Checkout]) -> EntryOwners:
    """Find who owns each named entry, as seen from each checkout in `asked`.

    An inherited entry belongs to the checkout that inherits it, unless its source is asked too.
    """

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


# MERGED: The lines, commits and URLs that a capture gives as its evidence.


def with_evidence_of(
    call: Call,
    checkout: Checkout,
    draft: Draft,
    given: Sequence[str],
    ready: Sequence[Exhibit] = (),
) -> Result[Draft, Refusal]:
    """Attach the lines, commits and URLs in `given` to a draft that `checkout` is to keep."""
    found = collect(_exhibit(call, checkout, text.strip()) for text in given if text.strip())
    return found.map(lambda exhibits: evidence.with_exhibits(draft, [*exhibits, *ready]))


def _exhibit(call: Call, checkout: Checkout, given: str) -> Result[Exhibit, Refusal]:
    if evidence.is_url(given):
        return Success(evidence.of_url(given))
    [found] = call.locate([given], call.dir)
    if found.lines:
        return _lines(call, checkout, found, *found.lines)
    repository = call.repository(checkout)
    revision = given.rpartition("/")[2].removeprefix("git:") if given.startswith("git:") else given
    if commit := repository.objects.commit(revision):
        [read] = history.commits(repository.git, [commit])
        return Success(evidence.of_commit(commit, read.message, _allowed_secrets(call, checkout)))
    cause = "it names no lines" if found.exists else "it is no file, commit or URL"
    return Failure(UNUSABLE(given=given, cause=cause))


def _lines(
    call: Call, keeper: Checkout, found: Location, first: int, last: int
) -> Result[Exhibit, Refusal]:
    def cite(owner: Checkout, path: str) -> Result[Exhibit, Refusal]:
        view, allowed = call.view(owner), _allowed_secrets(call, keeper)
        name, head = repository_name(call.reader(view)), call.repository(owner).head().commit
        ref = CodeRef(name, (head or "HEAD")[:12], found.path, first, last)
        read = served_text(call, view, found.path, found)
        return read.bind(lambda text: evidence.of_lines(found.argument, path, ref, text, allowed))

    return evidence.place_quoted_file(call.relations(), keeper, found).bind(lambda it: cite(*it))


def _allowed_secrets(call: Call, keeper: Checkout) -> Sequence[str]:
    return knowledge_of(call, keeper).settings.allowed_secrets
