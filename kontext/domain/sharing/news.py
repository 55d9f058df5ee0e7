"""What the default branch has decided since a branch left it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, CrossCheckoutMarks, View
from kontext.domain.records.entry import Entry
from kontext.domain.records.names import get_source_file
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.topology import Checkout
from kontext.domain.sharing.inheritance import Inheritance
from kontext.domain.text import fit_line


class DefaultBranchChanges(NamedTuple):
    """The default branch's commits since the fork, as far as they concern entries."""

    catalog: Catalog  # the entries that they touched or replaced, as they now stand
    changes: Mapping[str, str]  # by file, git's letter: A, M or D


def wants_news(relations: Relations, checkout: Checkout, inheritance: Inheritance) -> bool:
    """A submodule with a detached HEAD does not, since it is where its superproject wants it."""
    has_knowledge = checkout.has_store or inheritance.heir.catalog.entries or inheritance.sources
    is_pinned = checkout.branch is None and relations.as_submodule(checkout)
    return bool(has_knowledge) and not is_pinned


def collect_branch_changes(theirs: Catalog, changes: Mapping[str, str]) -> DefaultBranchChanges:
    """Only these few entries are kept, so that a branch need not load a second whole store."""
    touched = [entry for entry in theirs.entries if get_source_file(entry.file) in changes]

    def around(entry: Entry) -> Sequence[Entry]:
        return (*theirs.namesakes(entry.id), *theirs.predecessors(entry), *theirs.successors(entry))

    kept = {other.file: other for entry in touched for other in around(entry)}
    records = (
        theirs.records[file]._replace(entry=replace(entry, status=theirs.status(entry)))
        for file, entry in kept.items()
    )
    return DefaultBranchChanges(Catalog(records), changes)


def apply_news(
    own: CheckoutKnowledge, decided: DefaultBranchChanges, tip: View
) -> tuple[CheckoutKnowledge, CheckoutKnowledge | None]:
    """A branch's knowledge with what changed there marked, and the entries that it lacks."""
    branch, theirs = fit_line(tip.revision, 60), decided.catalog
    new = [entry for entry in theirs.active if _is_lacking(own.catalog, entry, decided.changes)]
    news = own._replace(
        view=tip,
        head=tip.commit,
        settings_findings=(),
        catalog=theirs,
        version=f"{tip.commit} {own.head}",
        ties=CrossCheckoutMarks(f"new on {branch}"),
    ).as_seen(new)
    marks, newer = dict(own.ties.marks), dict(own.ties.superseded_by)
    for file, word, successors in _find_outdated(own.catalog, decided):
        marks[file] = [*marks.get(file, ()), f"{word} on {branch}"]
        newer[file] = [*newer.get(file, ()), *map(news.ref, successors)]
    marked = own._replace(ties=own.ties._replace(marks=marks, superseded_by=newer))
    return marked, news if new else None


def _find_counterpart(catalog: Catalog, entry: Entry) -> Entry | None:
    """Find the same entry in another branch's catalog, by its file or else by its id."""
    if record := catalog.records.get(entry.file):
        return record.entry
    return next((other for other in catalog.namesakes(entry.id) if other.id == entry.id), None)


def _is_lacking(ours: Catalog, entry: Entry, changes: Mapping[str, str]) -> bool:
    """Whether the branch lacks an entry.

    One that existed at the fork was removed on purpose, and does not count.
    """
    file = get_source_file(entry.file)
    if mine := _find_counterpart(ours, entry):
        return file in changes and (mine.status, entry.status) == ("proposed", "accepted")
    return changes.get(file) == "A" or (file != entry.file and file in changes)


def _find_outdated(
    ours: Catalog, decided: DefaultBranchChanges
) -> Iterator[tuple[str, str, Collection[Entry]]]:
    theirs, changes = decided
    for entry in theirs.entries:
        if (mine := _find_counterpart(ours, entry)) and ours.is_active(mine):
            is_same = set(theirs.records[entry.file].blobs) & set(ours.records[mine.file].blobs)
            if not theirs.is_active(entry):
                yield mine.file, "retired", theirs.successors(entry)
            elif changes.get(get_source_file(entry.file)) == "M" and not is_same:
                yield mine.file, "edited", ()
    for file in (file for file, letter in changes.items() if letter == "D"):
        mine = ours.records[file].entry if file in ours.records else None
        if mine and ours.is_active(mine) and not _find_counterpart(theirs, mine):
            yield file, "retired", ()
