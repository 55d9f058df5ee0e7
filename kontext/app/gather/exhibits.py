"""The lines, commits and URLs that a capture gives as its evidence."""

from collections.abc import Sequence

from returns.result import Failure, Result, Success

from kontext.adapters.evidence_reader import repository_name
from kontext.adapters.git import history
from kontext.app.gather.files import served_text
from kontext.app.gather.knowledge import knowledge_of
from kontext.app.gather.topology import Call
from kontext.domain.inbox import evidence
from kontext.domain.inbox.candidate import Draft
from kontext.domain.inbox.evidence import UNUSABLE, Exhibit
from kontext.domain.knowledge.evidence import CodeRef
from kontext.domain.refusals import Refusal
from kontext.domain.results import collect
from kontext.domain.routing import paths
from kontext.domain.routing.router import Location
from kontext.domain.routing.topology import Checkout


def with_evidence_of(
    call: Call,
    checkout: Checkout,
    draft: Draft,
    given: Sequence[str],
    ready: Sequence[Exhibit] = (),
) -> Result[Draft, Refusal]:
    """`checkout` is to keep the entry."""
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
    """Only its own and its submodules' lines: others could not be rechecked, and may be private."""
    if (owner := found.checkout) is None:
        return Failure(
            found.refusal or UNUSABLE(given=found.argument, cause="it is in no checkout")
        )
    around = [owner, *(each.parent for each in call.relations().lineage(owner))]
    outer = next((each for each in around if each.common_dir == keeper.common_dir), None)
    if outer is None:
        cause = f"it is outside {keeper.root}, which is to keep the entry"
        return Failure(UNUSABLE(given=found.argument, cause=cause))
    view = call.view(owner)
    name, head = repository_name(call.reader(view)), call.repository(owner).head().commit
    ref = CodeRef(name, (head or "HEAD")[:12], found.path, first, last)
    return served_text(call, view, found.path, found).bind(
        lambda text: evidence.of_lines(
            found.argument,
            paths.beneath(outer.root, found.place),
            ref,
            text,
            _allowed_secrets(call, keeper),
        )
    )


def _allowed_secrets(call: Call, keeper: Checkout) -> Sequence[str]:
    return knowledge_of(call, keeper).settings.allowed_secrets
