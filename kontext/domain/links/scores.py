"""What signals say of the entries, and the reasons that a reader is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kontext.domain.routing.references import escape_references
from kontext.domain.text import fit_line

_REASONS_SHOWN = 2
_LONGEST_REASON = 120


class Score(NamedTuple):
    """One signal's case for one entry: an amount in the signal's own unit, and a reason."""

    amount: float
    detail: str  # It is empty where the amount adds weight, but would be no reason by itself.
    is_firm: bool = False  # It says something of this very file, and not only of its surroundings.


Scores = Mapping[str, Score]
"""One signal's scores, by the entry's file."""

SignalScores = Mapping[str, Scores]
"""The scores for one file or folder, by the kind of signal. Any kind may be missing."""


@dataclass(frozen=True, slots=True)
class LinkReason:
    """One reason why an entry is related. Its `kind` is that of a signal."""

    kind: str
    detail: str


def format_link_reasons(because: Sequence[LinkReason], most: int = _REASONS_SHOWN) -> str:
    details = "; ".join(each.detail for each in because[:most])
    return escape_references(fit_line(details, most * _LONGEST_REASON))
