"""Which leads are still to be offered."""

from collections.abc import Iterable, Sequence

from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.globs import Focus, anchored, glob
from kontext.domain.learning.leads import MOST_PATHS, LeadClue
from kontext.domain.learning.wording import title_of

_MANY_LEADS = 50
_PADDING = 1.6  # a score below which a commit has seldom given a reason that lasts


def without_padding(history: Sequence[LeadClue]) -> Sequence[LeadClue]:
    """Drop the weak leads of a long history, where chance words alone could fill a list."""
    if len(history) < _MANY_LEADS:
        return history
    least = min(_PADDING, max(clue.score for clue in history) / 2)
    return [clue for clue in history if clue.score >= least]


def unrecorded(clues: Iterable[LeadClue], entries: Sequence[Entry]) -> list[LeadClue]:
    """Drop the leads that an entry cites, so that one which a teammate has used is gone too."""
    titles = {entry.title.casefold() for entry in entries}
    commits = {commit[:7] for entry in entries for commit in entry.commits}
    passages = {ref.partition(":")[2].partition(":")[2] for e in entries for ref in e.external_refs}

    def is_recorded(clue: LeadClue) -> bool:
        if clue.passage:
            file, first, last = clue.passage
            spellings = (f"L{first}-{last}", f"L{first}" if first == last else "")
            return any(f"{file}#{lines}" in passages for lines in spellings)
        return len(clue.commits) == 1 and (
            clue.commits[0][:7] in commits or title_of(clue.title).casefold() in titles
        )

    return [clue for clue in clues if not (entries and is_recorded(clue))]


def about(clue: LeadClue, foci: Sequence[Focus], most: int | None = MOST_PATHS) -> LeadClue | None:
    """The lead with the paths that were asked about first; None if it has none of them."""

    def is_asked(path: str) -> bool:
        spelt = path if path.endswith("/**") else anchored(path)
        return any(map(glob(spelt).overlaps, foci))

    asked = list(filter(is_asked, clue.paths)) if foci else []
    if foci and not asked:
        return None
    return clue._replace(paths=list(dict.fromkeys([*asked, *clue.paths]))[:most])
