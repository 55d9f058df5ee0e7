"""Whether what a commit did to a file is still there."""

from collections.abc import Mapping
from typing import NamedTuple

from kontext.domain.learning.leads import LeadClue

_SHORTEST_DISTINCTIVE = 12  # characters; shorter lines recur by chance
_MOSTLY = 4  # a change is a removal if it removes this many times the lines that it adds
_LEAST_SHARE = 0.25
_FEWEST_JUDGED, _SMALL_CHANGE = 2, 15  # lines
_FORMATTING = str.maketrans("", "", " \t\r\n\"',;")


class Survival(NamedTuple):
    changed: int  # lines
    surviving: int


def survival_of(before: str, after: str, today: str) -> Survival:
    """Count the added lines that are still there, or for a removal, the lines that are not back."""
    old, new = set(before.split("\n")), set(after.split("\n"))
    lost, gained = _select_distinctive(old - new), _select_distinctive(new - old)
    added, removed = gained - lost, lost - gained
    today = today.translate(_FORMATTING)  # a formatter may since have wrapped a line
    if len(removed) > _MOSTLY * len(added):
        return Survival(len(removed), sum(line not in today for line in removed))
    return Survival(len(added), sum(line in today for line in added))


def as_it_stands(clue: LeadClue, survivals: Mapping[str, Survival]) -> LeadClue | None:
    """The lead with only the files that still hold its change, most first. None if it is gone."""
    known = {file: survivals.get(file, Survival(0, 0)) for file in clue.paths}
    changed, surviving = (sum(it[side] for it in known.values()) for side in (0, 1))
    if changed < _FEWEST_JUDGED:
        return clue._replace(score=clue.score * (0.5 if surviving < changed else 1))
    if surviving < _LEAST_SHARE * changed:
        return None
    kept = (file for file, it in known.items() if it.surviving or not it.changed)
    # A few lines that took a paragraph to explain are the ones that someone will undo.
    worth = (0.7 + 0.3 * surviving / changed) * min(1, _SMALL_CHANGE / changed) ** 0.12
    paths = sorted(kept, key=lambda file: -known[file].surviving)
    return clue._replace(paths=paths, score=clue.score * worth)


def _select_distinctive(lines: set[str]) -> set[str]:
    bare = (line.translate(_FORMATTING) for line in lines)
    return {line for line in bare if len(line) >= _SHORTEST_DISTINCTIVE}
