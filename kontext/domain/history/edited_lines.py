"""Which committed lines some lines of a file stand for, while it is being edited."""

from collections.abc import Sequence
from typing import NamedTuple

from kontext.domain.routing.path_arguments import Lines

_PAST_THE_END = 10**9  # git cuts a range to the file


class UnchangedRun(NamedTuple):
    """A run of lines: where it began in the commit, where it begins now, and how many it has."""

    then: int
    now: int
    length: int


def map_to_committed_lines(lines: Lines, runs: Sequence[UnchangedRun]) -> Lines | None:
    """An edited line stands for what it replaced. None if the lines were only put in between."""
    first, last = lines
    starts = (run.then + min(first - run.now, run.length) for run in runs if run.now <= first)
    ends = (run.then + max(last - run.now, -1) for run in runs if run.now + run.length > last)
    start, end = max(starts, default=1), min(ends, default=_PAST_THE_END)
    return (start, end) if start <= end else None
