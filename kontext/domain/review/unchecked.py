"""What a review could not check. A gate fails for it, as it does for a violation."""

from dataclasses import dataclass

from kontext.domain.refusals import Refusal


@dataclass(frozen=True, slots=True)
class Unchecked:
    what: str  # a file or a source, from the root of the checkout that is reviewed; or a base
    reason: str  # the cause, and the next step


def mark_unchecked(what: str, cause: Refusal) -> Unchecked:
    return Unchecked(what, f"{cause.message} {cause.hint}")
