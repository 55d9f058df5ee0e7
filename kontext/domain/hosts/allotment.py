"""Which of the entries that bear on a file are told with their text, and which by title alone.

The choice does not depend on what a session has been told. Otherwise each look at a file would
bring the texts that the one before had no room for.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import Focus, attach_exclusions, compile_glob

# Sizes are in quarters of a token, and leave out the reply's first line.
MOST_FOR_A_FILE = 1250  # Titles that would pass this wait for the next reply.
_FILE_ROOM = 1100
_ROOM_FOR_TEXTS = _FILE_ROOM * 2 // 3  # The closest entries have this, however many titles follow.
_FEW = 4  # More entries with equally wide globs get their texts all together or not at all.
_WHOLE_PATH = 1000  # the depth of a pattern that names the file itself


class Claim(NamedTuple):
    """One entry's claim to room, with the sizes of its two forms."""

    entry: Entry
    title: int
    text: int  # what the text adds to the title
    depth: int = 0  # of its closest pattern, from `measure_depth`
    is_linked: bool = False  # by a citation, or by a strong link beside its globs
    is_stated: bool = True  # It governs the file or holds everywhere.

    @property
    def is_tied(self) -> bool:
        return self.is_linked or self.depth == _WHOLE_PATH


def measure_depth(entry: Entry, foci: Sequence[Focus]) -> int:
    """How many folders the entry's closest pattern names. `**` and `src/**` are equally broad."""
    depths = [1]
    for glob in map(compile_glob, attach_exclusions(entry.paths)):
        if met := [focus.path for focus in foci if glob.overlaps(focus)]:
            names = [spelling.rpartition("/")[2] for spelling in glob.spellings()]
            is_named = any(path.rpartition("/")[2] in names for path in met)
            depths.append(_WHOLE_PATH if is_named else glob.specificity()[0])
    return max(depths)


def choose_texts(
    claims: Sequence[Claim],
    files: int,
    score_subjects: Callable[[Sequence[Entry]], Mapping[int, float]],
) -> Collection[int]:
    """The positions of the claims that get their text.

    `score_subjects` gives, by position, the entries whose subject the files share. It reads the
    files, so it is asked only where there is too little room for all.
    """
    room = _FILE_ROOM * files - sum(claim.title for claim in claims)
    if len(claims) == 1 or sum(claim.text for claim in claims) <= room:
        return range(len(claims))
    shared = score_subjects([claim.entry for claim in claims])

    def rank(n: int) -> tuple[bool, bool, bool, float, int]:
        claim = claims[n]
        is_rule = claim.is_stated and claim.entry.has_rules
        return is_rule, claim.is_tied, claim.is_stated, shared.get(n, 0), claim.depth

    ranked = sorted(range(len(claims)), key=rank, reverse=True)
    close = [n for n in ranked if n in shared or claims[n].is_tied or not claims[n].is_stated]
    rest = [n for n in ranked if n not in close]
    chosen: list[int] = []
    spent = 0
    for n in close:
        if not chosen or spent + claims[n].text <= max(room, _ROOM_FOR_TEXTS * files):
            chosen.append(n)
            spent += claims[n].text
    for (is_rule, *_), equals in groupby(rest, key=rank):
        group = list(equals)
        for together in ([n] for n in group) if is_rule or len(group) <= _FEW else [group]:
            size = sum(claims[n].text for n in together)
            if spent + size <= (max(room, _ROOM_FOR_TEXTS * files) if is_rule else room):
                chosen += together
                spent += size
    return chosen
