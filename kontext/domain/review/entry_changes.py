"""What a change does to entries: its checkout's own, inherited ones, and those that name them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from kontext.domain.knowledge.confirmations import parse_confirmations
from kontext.domain.knowledge.layout import get_confirmations_file
from kontext.domain.records.entry import FIELDS, Entry
from kontext.domain.records.names import get_source_file
from kontext.domain.review.change import CheckoutChange, has_same_text, pair_versions
from kontext.domain.review.rules import Breach, is_enforced
from kontext.domain.routing import paths
from kontext.domain.routing.paths import join
from kontext.domain.routing.references import ParsedReference, parse_reference
from kontext.domain.text import format_count

EntryChangeKind = Literal["retired", "removed", "edited", "added", "confirmed"]
_ORDER: Sequence[EntryChangeKind] = ("retired", "removed", "edited", "added", "confirmed")

Dependence = Literal["overrides", "rests on"]


@dataclass(frozen=True, slots=True)
class EntryChange:
    ref: str
    change: EntryChangeKind
    title: str
    file: str
    by: str  # the authors of the commits, or whoever confirmed
    how: str  # of a confirmation: read, bulk, agent or verify
    reason: str = ""  # that a confirmation gives
    lifts_rules: bool = False


def list_files_to_credit(change: CheckoutChange) -> list[str]:
    versions = pair_versions(change.before.catalog, change.after.catalog, change.files)
    return sorted({get_source_file(entry.file) for pair in versions for entry in pair if entry})


def list_entry_changes(change: CheckoutChange, authors: Mapping[str, str]) -> Iterator[EntryChange]:
    """Describe each changed entry. `authors` says who changed each entry's file."""
    old, new = change.before.catalog, change.after.catalog
    for was, now in pair_versions(old, new, change.files):
        entry = now or was
        assert entry is not None
        ref = (change.after if now else change.before).ref(entry)
        kind, how = _classify_entry_change(change, was, now)
        lifts = kind == "retired" and was is not None and is_enforced(old, was)
        by = (authors.get(get_source_file(each.file)) for each in (entry, *new.successors(entry)))
        file = join(change.path, get_source_file(entry.file))
        yield EntryChange(ref, kind, entry.title, file, next(filter(None, by), ""), how, "", lifts)
    yield from _list_confirmations(change)


def _classify_entry_change(
    change: CheckoutChange, was: Entry | None, now: Entry | None
) -> tuple[EntryChangeKind, str]:
    old, new = change.before.catalog, change.after.catalog
    if was is None:
        return "added", f"as {new.status(now)}" if now and new.status(now) != "accepted" else ""
    if now is None:
        if was.file in new.records:
            return "removed", "its file can no longer be read"
        if (log := get_source_file(was.file)) != was.file and log in change.paths:
            return "removed", "its section is gone from the log"
        is_deleted = was.file in change.paths
        return "removed", "its file is deleted" if is_deleted else "its folder is no longer read"
    if old.is_active(was) and not new.is_active(now):
        successors = ", ".join(map(change.after.ref, new.successors(now)))
        return "retired", f"superseded by {successors}" if successors else f"now {new.status(now)}"
    stated = [name for name in FIELDS if getattr(was, name) != getattr(now, name)]
    parts = ["text" if name == "summary" else name for name in stated]
    if not parts and not has_same_text(old, was, new, now):
        parts.append("text")
    parts += ["status"] if old.status(was) != new.status(now) else []
    parts += ["file name"] if was.file != now.file else []
    return "edited", f"changed: {', '.join(dict.fromkeys(parts))}"


def _list_confirmations(change: CheckoutChange) -> Iterator[EntryChange]:
    """The latest line that the change adds to the log for each entry, if that says it holds."""
    log, catalog = get_confirmations_file(change.after.settings), change.after.catalog
    added = "".join(file.added_text for file in change.files if file.path == log)
    for label, (*_, last) in parse_confirmations(added).items():
        for entry in catalog.namesakes(label)[:1] if last.holds else ():
            ref, file = change.after.ref(entry), join(change.path, get_source_file(entry.file))
            who, reason = ("" if text == "-" else text for text in (last.who, last.reason))
            yield EntryChange(ref, "confirmed", entry.title, file, who, last.how, reason)


class LiftedBreach(NamedTuple):
    """A violation that passes only because the change retires the rule's entry."""

    ref: str


def list_lifted_breaches(breaches: Iterable[Breach]) -> list[LiftedBreach]:
    return [LiftedBreach(b.rule.ref) for b in breaches if b.rule.is_lifted and not b.is_waived]


def _drop_revision(ref: str) -> ParsedReference:
    """An inherited entry is named with its commit in one part of a change, and not in another."""
    return parse_reference(ref, "kx")._replace(revision=None)


def list_lifted_rules(
    changes: Iterable[EntryChange], breaches: Iterable[LiftedBreach]
) -> list[str]:
    """A rule that a superproject is retiring shows only in the breaches."""
    refs = [*(each.ref for each in changes if each.lifts_rules), *(each.ref for each in breaches)]
    return sorted({_drop_revision(ref): ref for ref in reversed(refs)}.values())


def add_lifted_counts(
    changes: Iterable[EntryChange], breaches: Iterable[LiftedBreach]
) -> Iterator[EntryChange]:
    counts = Counter(_drop_revision(each.ref) for each in breaches)
    for each in changes:
        count = counts[_drop_revision(each.ref)] if each.lifts_rules else 0
        more = f"; it lifts {format_count(count, 'violation')}" if count else ""
        yield replace(each, how=each.how + more)


def sort_entry_changes(changes: Iterable[EntryChange]) -> list[EntryChange]:
    """Those that lift a rule come first, and then the gravest kinds."""
    return sorted(changes, key=lambda each: (not each.lifts_rules, _ORDER.index(each.change)))


@dataclass(frozen=True, slots=True)
class DependentEntry:
    """A local entry that names one which a moved gitlink changes."""

    ref: str
    title: str
    file: str
    relation: Dependence
    upstream: str  # a reference
    change: str  # edited, retired or removed


def find_dependents(changes: Sequence[CheckoutChange]) -> Iterator[DependentEntry]:
    for outer in changes:
        for inner in changes:
            if inner is not outer and paths.is_within(inner.after.view.root, outer.after.view.root):
                yield from _find_dependents_of(outer, inner)


def _find_dependents_of(outer: CheckoutChange, inner: CheckoutChange) -> Iterator[DependentEntry]:
    old, catalog = inner.before.catalog, outer.after.catalog
    changed = {
        str(was.file): (was, now)
        for was, now in pair_versions(old, inner.after.catalog, inner.files)
        if was
    }
    way = paths.strip_folder(outer.after.view.root, inner.after.view.root)
    is_inherited = any(each.path == way for each in outer.inherited)

    def named(name: str) -> Sequence[Entry]:
        path, _, label = name.removeprefix("kx:").rpartition("/")
        is_bare = not path and is_inherited and not catalog.namesakes(label)
        return old.namesakes(label) if path == way or is_bare else ()

    for entry in catalog.active if changed else ():
        relations: dict[str, Dependence] = {}
        for name in (*entry.supersedes, *entry.extends, *catalog.records[entry.file].links):
            for other in (other for other in named(name) if other.file in changed):
                relations.setdefault(
                    other.file, "overrides" if name in entry.supersedes else "rests on"
                )
        for file, relation in relations.items():
            was, now = changed[file]
            yield DependentEntry(
                outer.after.ref(entry),
                entry.title,
                paths.join(outer.path, get_source_file(entry.file)),
                relation,
                inner.after.ref(now) if now else inner.before.ref(was),
                _classify_entry_change(inner, was, now)[0],
            )


def list_switched_off(change: CheckoutChange) -> Iterator[EntryChange]:
    """The inherited entries that the change overrides, and the rules that it stops inheriting."""
    for before, after, way in change.inherited:
        old, new = before.catalog, after.catalog
        for was, now in pair_versions(old, new, ()):
            if was is None or not old.is_active(was):
                continue
            file, had_rules = paths.join(change.path, f"{way}/{was.file}"), is_enforced(old, was)
            by = after.ties.superseded_by.get(now.file) if now else None
            if now and by and not new.is_active(now):
                how = f"overridden here by {', '.join(by)}"
                yield EntryChange(
                    after.ref(now), "retired", now.title, file, "", how, "", had_rules
                )
            elif now is None and had_rules and (was.file in new.records or not new.records):
                how = "it is no longer inherited"
                yield EntryChange(before.ref(was), "removed", was.title, file, "", how)
