"""What a change does to the entries themselves."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from kontext.domain.knowledge.confirmations import parse_confirmations
from kontext.domain.knowledge.entry import FIELDS, Entry
from kontext.domain.knowledge.layout import confirmations_file
from kontext.domain.review.change import Change
from kontext.domain.review.rules import Breach, is_enforced
from kontext.domain.review.versions import has_same_text, versions_of
from kontext.domain.routing.paths import join
from kontext.domain.text import counted

Kind = Literal["retired", "removed", "edited", "added", "confirmed"]
_ORDER: Sequence[Kind] = ("retired", "removed", "edited", "added", "confirmed")


@dataclass(frozen=True, slots=True)
class EntryChange:
    ref: str
    change: Kind
    title: str
    file: str
    by: str  # the authors of the commits, or whoever confirmed
    how: str  # of a confirmation: read, bulk, agent or verify
    reason: str = ""  # that a confirmation gives
    lifts_rules: bool = False


def files_to_credit(change: Change) -> list[str]:
    versions = versions_of(change.before.catalog, change.after.catalog, change.files)
    return sorted({entry.file for pair in versions for entry in pair if entry})


def entry_changes(
    change: Change, authors: Mapping[str, str], breaches: Sequence[Breach]
) -> Iterator[EntryChange]:
    """Describe each changed entry. `authors` says who changed each entry's file."""
    old, new = change.before.catalog, change.after.catalog
    for was, now in versions_of(old, new, change.files):
        entry = now or was
        assert entry is not None
        ref = (change.after if now else change.before).ref(entry)
        kind, how = kind_and_how(change, was, now)
        lifts = kind == "retired" and was is not None and is_enforced(old, was)
        if lifted := sum(
            b.rule.ref == ref and b.rule.is_lifted and not b.is_waived for b in breaches
        ):
            how += f"; it lifts {counted(lifted, 'violation')}"
        by = (authors.get(each.file) for each in (entry, *new.successors(entry)))
        file = join(change.path, entry.file)
        yield EntryChange(ref, kind, entry.title, file, next(filter(None, by), ""), how, "", lifts)
    yield from _confirmations(change)


def kind_and_how(change: Change, was: Entry | None, now: Entry | None) -> tuple[Kind, str]:
    old, new = change.before.catalog, change.after.catalog
    if was is None:
        return "added", f"as {new.status(now)}" if now and new.status(now) != "accepted" else ""
    if now is None:
        if was.file in new.records:
            return "removed", "its file can no longer be read"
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


def _confirmations(change: Change) -> Iterator[EntryChange]:
    """The latest line that the change adds to the log for each entry, if that says it holds."""
    log, catalog = confirmations_file(change.after.settings), change.after.catalog
    added = "".join(file.added_text for file in change.files if file.path == log)
    for label, (*_, last) in parse_confirmations(added).items():
        for entry in catalog.namesakes(label)[:1] if last.holds else ():
            ref, file = change.after.ref(entry), join(change.path, entry.file)
            who, reason = ("" if text == "-" else text for text in (last.who, last.reason))
            yield EntryChange(ref, "confirmed", entry.title, file, who, last.how, reason)


def sort_entry_changes(changes: Iterable[EntryChange]) -> list[EntryChange]:
    """Those that lift a rule come first, and then the gravest kinds."""
    return sorted(changes, key=lambda each: (not each.lifts_rules, _ORDER.index(each.change)))
