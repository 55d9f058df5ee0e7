"""`pre-commit run --all-files` and `--from-ref`, which ask about commits that are already made."""

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.review.changes import find_range
from kontext.app.review.check import CheckRequest
from kontext.app.review.review import Review, ReviewRequest
from kontext.app.session import Session
from kontext.app.sharing.inheritance import read_edges
from kontext.app.table import perform
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.review.rules import collect_rules
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.topology import Checkout


def review_commits(session: Session, start: str | None, end: str | None) -> tuple[str, bool]:
    """What to print, and whether the run fails. It is a gate, so it fails if it cannot check."""
    checked = perform(session, CheckRequest())
    if not is_successful(checked):
        return str(checked.failure()), True
    faults = "" if checked.unwrap().passed else f"{checked.unwrap()}\n"
    with Call(session, Effect.READ) as call:
        try:
            found = call.target().bind(lambda home: _review_range(call, home, start, end))
        except MachineError as error:
            found = Failure(error.refusal)
        if is_successful(found):
            return f"{faults}{found.unwrap()}", bool(faults) or not found.unwrap().passed
        known = read_knowledge(call, call.home) if call.home else None
        has_rules = known and (collect_rules(known, known) or read_edges(call, known))
        return f"{faults}kontext could not check: {found.failure()}", bool(faults or has_rules)


def _review_range(
    call: Call, home: Checkout, start: str | None, end: str | None
) -> Result[Review, Refusal]:
    from kontext.app.knowledge.revisions import open_revision

    view = call.view(home)
    is_elsewhere = (
        end and call.repository(home).objects.commit(end) != call.repository(home).head().commit
    )
    return Result.do(
        review
        for tip in (open_revision(call, view, end) if end and is_elsewhere else Success(view))
        for span in find_range(call, tip, start)
        for review in ReviewRequest().review_range(call, home, span)
    )
