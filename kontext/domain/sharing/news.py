"""What the default branch has decided since a branch left it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.entry import Entry
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, Ties
from kontext.domain.knowledge.view import View
from kontext.domain.text import one_line


class Decided(NamedTuple):
    """The default branch's commits since the fork, as far as they concern entries."""

    catalog: Catalog  # the entries that they touched or replaced, as they now stand
    changes: Mapping[str, str]  # by file, git's letter: A, M or D


def decided_in(theirs: Catalog, changes: Mapping[str, str]) -> Decided:
    """Only these few entries are kept, so that a branch need not load a second whole store."""
    touched = [entry for entry in theirs.entries if entry.file in changes]

    def around(entry: Entry) -> Sequence[Entry]:
        return (*theirs.namesakes(entry.id), *theirs.predecessors(entry), *theirs.successors(entry))

    kept = {other.file: other for entry in touched for other in around(entry)}
    records = (
        theirs.records[file]._replace(entry=replace(entry, status=theirs.status(entry)))
        for file, entry in kept.items()
    )
    return Decided(Catalog(records), changes)


def with_news(
    own: CheckoutKnowledge, decided: Decided, tip: View
) -> tuple[CheckoutKnowledge, CheckoutKnowledge | None]:
    """A branch's knowledge with what changed there marked, and the entries that it lacks."""
    branch, theirs = one_line(tip.revision, 60), decided.catalog
    new = [entry for entry in theirs.active if _is_lacking(own.catalog, entry, decided.changes)]
    news = own._replace(
        view=tip,
        head=tip.commit,
        settings_findings=(),
        catalog=theirs,
        version=f"{tip.commit} {own.head}",
        ties=Ties(f"new on {branch}"),
    ).as_seen(new)
    marks, newer = dict(own.ties.marks), dict(own.ties.superseded_by)
    for file, word, successors in _outdated(own.catalog, decided):
        marks[file] = [*marks.get(file, ()), f"{word} on {branch}"]
        newer[file] = [*newer.get(file, ()), *map(news.ref, successors)]
    marked = own._replace(ties=own.ties._replace(marks=marks, superseded_by=newer))
    return marked, news if new else None


def _counterpart(catalog: Catalog, entry: Entry) -> Entry | None:
    """Find the same entry in another branch's catalog, by its file or else by its id."""
    if record := catalog.records.get(entry.file):
        return record.entry
    return next((other for other in catalog.namesakes(entry.id) if other.id == entry.id), None)


def _is_lacking(ours: Catalog, entry: Entry, changes: Mapping[str, str]) -> bool:
    """Whether the branch lacks an entry.

    One that existed at the fork was removed on purpose, and does not count.
    """
    if mine := _counterpart(ours, entry):
        return entry.file in changes and (mine.status, entry.status) == ("proposed", "accepted")
    return changes.get(entry.file) == "A"


def _outdated(ours: Catalog, decided: Decided) -> Iterator[tuple[str, str, Collection[Entry]]]:
    theirs, changes = decided
    for entry in theirs.entries:
        if (mine := _counterpart(ours, entry)) and ours.is_active(mine):
            is_same = set(theirs.records[entry.file].blobs) & set(ours.records[mine.file].blobs)
            if not theirs.is_active(entry):
                yield mine.file, "retired", theirs.successors(entry)
            elif changes.get(entry.file) == "M" and not is_same:
                yield mine.file, "edited", ()
    for file in (file for file, letter in changes.items() if letter == "D"):
        mine = ours.records[file].entry if file in ours.records else None
        if mine and ours.is_active(mine) and not _counterpart(theirs, mine):
            yield file, "retired", ()
