"""Reviewing each clone of a folder by its own rules and from its own base, for one report."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, TypeVar

from pyrsistent import PVector, pvector
from returns.result import Failure, Result

from kontext.adapters.errors import MachineError
from kontext.domain.knowledge.listing import ListedEntry
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.review import reasons
from kontext.domain.review.unchecked import Unchecked, mark_unchecked
from kontext.domain.routing import paths
from kontext.domain.routing.git_dirs import explain_defect
from kontext.domain.routing.topology import Checkout

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

R = TypeVar("R", bound="DataclassInstance")


def add_clone_reviews(
    own: R,
    clones: Mapping[str, Checkout],
    damaged: Sequence[str],
    review: Callable[[Checkout], Result[R, Refusal]],
) -> R:
    """Join the clones' findings to `own`. One that cannot be reviewed is listed as unchecked."""
    unchecked = [mark_unchecked(way, reasons.DAMAGED_CLONE()) for way in damaged]
    reports = {"": own}
    for way, clone in clones.items():
        try:
            found = (
                Failure(explain_defect(clone.root, clone._defect))
                if clone._defect
                else review(clone)
            )
        except MachineError as error:
            found = Failure(error.refusal)
        if is_successful(found):
            reports[way] = found.unwrap()
        else:
            unchecked.append(mark_unchecked(way, found.failure()))
    joined = dict(_join_fields(own, reports))
    joined["unchecked"] += pvector(sorted(unchecked, key=lambda each: each.what))
    return replace(own, **joined)


def _join_fields(own: R, reports: Mapping[str, R]) -> Iterator[tuple[str, Any]]:
    yield "rules", sum(vars(report)["rules"] for report in reports.values())
    for name in (each.name for each in fields(own)):
        if isinstance(getattr(own, name), PVector):
            items = ((way, it) for way, report in reports.items() for it in getattr(report, name))
            yield name, pvector(_spell_from_folder(way, it) for way, it in items)


def _spell_from_folder(way: str, item: Any) -> Any:
    """References already lead to their clone, and a listed entry names its root."""
    if isinstance(item, str):
        return paths.join(way, item)
    if isinstance(item, Unchecked):
        return replace(item, what=paths.join(way, item.what))
    if isinstance(item, ListedEntry) or not hasattr(item, "file"):
        return item
    return replace(item, file=paths.join(way, item.file))
