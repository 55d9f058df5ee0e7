"""A review as Markdown, for a person, a model, or a CI job's log and summary.

Whatever a user wrote goes through `escape_text` or into code, each piece by itself.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from kontext.domain.knowledge.listing import ListedEntry, marked, quoted_title
from kontext.domain.markup import code_block, escape_text
from kontext.domain.review.entry_changes import EntryChange
from kontext.domain.review.places import LONGEST_CODE, as_code, broken_at
from kontext.domain.review.report import BrokenEntry, Replay, Violation
from kontext.domain.review.upstream import DependentEntry
from kontext.domain.review.verdict import Verdict
from kontext.domain.routing.references import defused
from kontext.domain.text import counted, lines_of, one_line

T = TypeVar("T")

DEPENDENTS = "Local entries to read again"
MOST_LISTED = 20
MOST_GOVERNING = 10
_MOST_PLACES = 10  # for one entry


def section(
    heading: str, items: Sequence[T], line: Callable[[T], str], most: int = MOST_LISTED
) -> Iterator[str]:
    if items:
        yield f"\n### {heading}"
        yield from items_of(items, line, most)


def items_of(
    items: Sequence[T], line: Callable[[T], str], most: int = MOST_LISTED
) -> Iterator[str]:
    yield from (f"- {line(item)}" for item in items[:most])
    yield from _more(len(items) - most, "")


def by_entry(heading: str, violations: Sequence[Violation]) -> Iterator[str]:
    """Each entry with its reason once, and beneath it the places."""
    groups: dict[str, list[Violation]] = {}
    for each in violations:
        groups.setdefault(each.ref, []).append(each)

    def lines(group: Sequence[Violation]) -> str:
        first = group[0]
        reason = f" - {_prose(first.reason)}" if first.reason != first.title else ""
        places = [f"  - {place(each)}" for each in group[:_MOST_PLACES]]
        more = _more(len(group) - _MOST_PLACES, "  ")
        return "\n".join([_titled(first.ref, first.title) + reason, *places, *more])

    return section(heading, list(groups.values()), lines)


def place(violation: Violation) -> str:
    where = broken_at(violation.file, violation.line, violation.rule, violation.pattern)
    quoted = f": {as_code(violation.text)}" if violation.text else ""
    return where + quoted


def listed_entry(each: ListedEntry) -> str:
    return _titled(marked(each.ref, each.marks), each.title)


def entry_change(each: EntryChange) -> str:
    by = f" by {_prose(each.by, 80)}" if each.by else ""
    how = ": ".join(filter(None, (escape_text(each.how), _prose(each.reason, LONGEST_CODE))))
    done = f"**{each.change}**{by}" + (f" ({how})" if how else "")
    return f"{escape_text(each.ref)} {done}: {escape_text(quoted_title(each.title))}"


def dependent_entry(each: DependentEntry) -> str:
    return f"{_titled(each.ref, each.title)} - {escape_text(dependence(each))}"


def dependence(each: DependentEntry) -> str:
    return f"it {each.relation} {each.upstream}, which is {each.change}"


def broken_entry(each: BrokenEntry) -> str:
    return f"{_titled(each.ref, each.title)} - {_prose(each.cause)}"


def verdict(each: Verdict) -> str:
    detail = f": {escape_text(each.detail)}" if each.detail else ""
    # A runner trims a line before it looks for `::`, so indenting would not be enough.
    output = (f"  > {line}" for line in code_block(lines_of(each.output)))
    return "\n".join([f"{escape_text(each.ref)} {each.outcome}{detail}", *output])


def replay_lines(replay: Replay) -> Iterator[str]:
    stopped, examined = len(replay.commits), counted(replay.examined, "commit")
    yield f"## kontext review: {escape_text(replay.ref)} would have stopped {stopped} of {examined}"
    for commit in replay.commits[:MOST_LISTED]:
        yield f"- {_titled(commit.ref, commit.subject)} ({commit.date})"
        others = len(commit.violations) - 1
        yield f"  - {place(commit.violations[0])}" + (f", and {others} more" if others else "")
    yield from _more(stopped - MOST_LISTED, "")


def _titled(ref: str, title: str) -> str:
    return f"{escape_text(ref)} {escape_text(quoted_title(title))}"


def _prose(text: str, longest: int | None = None) -> str:
    return escape_text(defused(one_line(text, longest)))


def _more(count: int, indent: str) -> list[str]:
    return [f"{indent}- {count} more: `review --json` lists all"] if count > 0 else []
