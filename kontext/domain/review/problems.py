"""What `status` reports of one checkout's declarations, settings and entries."""

from collections.abc import Iterator
from shlex import quote

from kontext.domain import reasons
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.refusals import Refusal
from kontext.domain.routing import paths
from kontext.domain.routing.relations import why_invalid
from kontext.domain.routing.topology import Checkout


def checkout_problems(
    checkout: Checkout, knowledge: CheckoutKnowledge, path: str
) -> Iterator[Refusal]:
    """List what `status` reports of a checkout. `path` leads to it from the one that was asked."""
    for declared in checkout.declarations:
        if cause := why_invalid(declared):
            file, section = paths.join(path, ".gitmodules"), quote(f"submodule.{declared.name}")
            yield reasons.BAD_DECLARATION(
                file=file, path=declared.path, cause=cause, section=section
            )
    of_entries = (each for record in knowledge.catalog.records.values() for each in record.findings)
    for finding in (*knowledge.settings_findings, *of_entries):
        file = paths.join(path, finding.file)
        yield reasons.BAD_FILE(file=file, line=finding.line, cause=finding.message)
