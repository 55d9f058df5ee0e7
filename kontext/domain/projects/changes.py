"""Which files a task changed: those that differ between the start and the end of its turns."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kontext.domain.projects.task import Tree, Turn


class Span(NamedTuple):
    """Two states of one checkout."""

    checkout: str
    before: str
    after: str


def is_open_ended(turns: Sequence[Turn]) -> bool:
    """Whether the last turn is running, or its runner died before it recorded the files."""
    return bool(turns and turns[-1].before and not turns[-1].after)


def spans_of(turns: Sequence[Turn], now: Sequence[Tree]) -> Iterator[Span]:
    """In order. A turn with no recorded end runs to the next that has a start, or to `now`."""
    for index, turn in enumerate(turns):
        later = (each.before for each in turns[index + 1 :] if each.before)
        ends = {tree.checkout: tree.id for tree in turn.after or next(later, tuple(now))}
        for start in turn.before:
            if (end := ends.get(start.checkout, start.id)) != start.id:
                yield Span(start.checkout, start.id, end)


def by_file(changed: Iterable[tuple[Span, Iterable[str]]]) -> dict[Span, set[str]]:
    """Group files by the span from the first turn that changed each to the last that did."""
    whole: dict[tuple[str, str], Span] = {}
    for span, files in changed:
        for file in files:
            first = whole.get((span.checkout, file), span)
            whole[span.checkout, file] = first._replace(after=span.after)
    grouped: dict[Span, set[str]] = {}
    for (_, file), span in whole.items():
        grouped.setdefault(span, set()).add(file)
    return grouped
