"""Checking a draft against the checkout that is to keep it, and gathering its evidence."""

from collections.abc import Iterable, Sequence

from returns.result import Failure, Result, Success

from kontext.adapters.checkout.evidence import read_repository_name
from kontext.adapters.git import history
from kontext.app.call import Call
from kontext.app.knowledge.served_files import read_served_text
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.reading.references import FoundEntry, find_entry_quietly
from kontext.app.sharing.inheritance import find_inherited_entry
from kontext.domain.inbox import drafting, reasons
from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.capture import EntryOwners
from kontext.domain.inbox.drafting import UNUSABLE, EvidenceRef, tidy_draft
from kontext.domain.records.evidence import CodeRef
from kontext.domain.refusals import Refusal, collect
from kontext.domain.routing.router import Location, locate_root
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import format_count


def find_entry_owners(call: Call, names: Iterable[str], asked: Sequence[Checkout]) -> EntryOwners:
    """Find who owns each named entry, as seen from each checkout in `asked`.

    An inherited entry belongs to the checkout that inherits it, unless its source is asked too.
    """

    def owner(checkout: Checkout, name: str) -> Checkout | None:
        found = (
            find_entry_quietly(call, name, locate_root(checkout))
            .map(lambda it: it.checkout)
            .value_or(None)
        )
        return (
            checkout if found not in asked and find_inherited_entry(call, checkout, name) else found
        )

    return {
        name: {each: found for each in dict.fromkeys(asked) if (found := owner(each, name))}
        for name in filter(str.strip, names)
    }


def check_draft(
    call: Call, checkout: Checkout, draft: Draft, already_redacted: int = 0
) -> Result[Draft, Refusal]:
    """The draft tidied and redacted, with the entries that it names spelt as their labels."""

    def label(name: str, found: FoundEntry) -> Result[str, Refusal]:
        if found.checkout.common_dir == checkout.common_dir:
            return Success(found.knowledge.catalog.label(found.entry))
        return Failure(reasons.ELSEWHERE(name=name, dir=call.repo(found.checkout).dir))

    def spelt(name: str) -> Result[str, Refusal]:
        if inherited := find_inherited_entry(call, checkout, name):
            return Success(inherited.name)
        return find_entry_quietly(call, name, locate_root(checkout)).bind(
            lambda found: label(name, found)
        )

    def labels(names: Sequence[str]) -> Result[tuple[str, ...], Refusal]:
        found = collect(map(spelt, filter(str.strip, names)))
        return found.map(lambda every: tuple(dict.fromkeys(every)))

    def note_redactions(tidied: Draft, count: int) -> Draft:
        if total := count + already_redacted:
            call.notes.add(reasons.REDACTED(count=format_count(total, "secret")))
        return tidied

    known = {}
    if draft.quoted:
        from kontext.app.knowledge.quotes import QuoteRedactor

        known = QuoteRedactor(call, read_knowledge(call, checkout)).list_known_secrets(draft)
    return Result.do(
        note_redactions(tidied._replace(supersedes=supersedes, extends=extends), count)
        for tidied, count in tidy_draft(draft, _read_allowed_secrets(call, checkout), known)
        for supersedes in labels(draft.supersedes)
        for extends in labels(draft.extends)
    )


def gather_evidence(
    call: Call,
    checkout: Checkout,
    draft: Draft,
    given: Sequence[str],
    ready: Sequence[EvidenceRef] = (),
) -> Result[Draft, Refusal]:
    """Attach the lines, commits and URLs in `given` to a draft that `checkout` is to keep."""
    found = collect(_cite_evidence(call, checkout, text.strip()) for text in given if text.strip())
    return found.map(lambda exhibits: drafting.attach_evidence(draft, [*exhibits, *ready]))


def _cite_evidence(call: Call, checkout: Checkout, given: str) -> Result[EvidenceRef, Refusal]:
    if drafting.is_url(given):
        return Success(drafting.cite_url(given))
    [found] = call.locate([given], call.dir)
    if found.lines:
        return _cite_lines(call, checkout, found, *found.lines)
    repository = call.repository(checkout)
    revision = given.rpartition("/")[2].removeprefix("git:") if given.startswith("git:") else given
    if commit := repository.objects.commit(revision):
        [read] = history.read_commits(repository.git, [commit])
        return Success(
            drafting.cite_commit(commit, read.message, _read_allowed_secrets(call, checkout))
        )
    cause = "it names no lines" if found.exists else "it is no file, commit or URL"
    return Failure(UNUSABLE(given=given, cause=cause))


def _cite_lines(
    call: Call, keeper: Checkout, found: Location, first: int, last: int
) -> Result[EvidenceRef, Refusal]:
    def cite(owner: Checkout, path: str) -> Result[EvidenceRef, Refusal]:
        view, allowed = call.view(owner), _read_allowed_secrets(call, keeper)
        name, head = read_repository_name(call.reader(view)), call.repository(owner).head().commit
        ref = CodeRef(name, (head or "HEAD")[:12], found.path, first, last)
        read = read_served_text(call, view, found.path, found)
        return read.bind(lambda text: drafting.cite_lines(found.argument, path, ref, text, allowed))

    return drafting.place_quoted_file(call.relations(), keeper, found).bind(lambda it: cite(*it))


def _read_allowed_secrets(call: Call, keeper: Checkout) -> Sequence[str]:
    return read_knowledge(call, keeper).settings.allowed_secrets
