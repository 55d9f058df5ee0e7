"""What every kind of evidence hands to the ranking."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Literal, NamedTuple

from kontext.domain.routing.references import defused
from kontext.domain.text import one_line

_REASONS_SHOWN = 2
_LONGEST_REASON = 120

LinkKind = Literal["cited", "mentioned", "history", "neighbours", "words"]


class Clue(NamedTuple):
    """One kind's case for one entry: how much, in the kind's own unit, and in words."""

    amount: float
    detail: str


Clues = Mapping[str, Clue]  # by entry
NO_CLUES: Clues = MappingProxyType({})


@dataclass(frozen=True, slots=True)
class Because:
    """One reason why an entry is related."""

    kind: LinkKind
    detail: str


def spoken_reasons(because: Sequence[Because], most: int = _REASONS_SHOWN) -> str:
    details = "; ".join(each.detail for each in because[:most])
    return defused(one_line(details, most * _LONGEST_REASON))


class Evidence(NamedTuple):
    """Each kind's clues. Any may be missing, as when there is no index yet."""

    cited: Clues = NO_CLUES
    mentioned: Clues = NO_CLUES
    history: Clues = NO_CLUES
    neighbours: Clues = NO_CLUES
    words: Clues = NO_CLUES
