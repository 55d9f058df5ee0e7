"""The parts of a review's report, as callers see them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import filterfalse

from pyrsistent.typing import PVector

from kontext.domain import limits
from kontext.domain.knowledge.file_gate import check_off_limits
from kontext.domain.records.entry import Entry
from kontext.domain.records.evidence import QuoteMatch
from kontext.domain.records.findings import Finding
from kontext.domain.records.globs import FileIndex, is_exclusion
from kontext.domain.records.names import get_source_file
from kontext.domain.review.change import CheckoutChange
from kontext.domain.review.rules import Breach, RuleKind
from kontext.domain.routing.paths import join
from kontext.domain.secrets.redaction import redact, redact_lines
from kontext.domain.text import fit_line

_LONGEST_LINE = 160
_LONGEST_REASON = 280
_MOST_QUOTED = 200


@dataclass(frozen=True, slots=True)
class Violation:
    ref: str
    file: str  # from the root of the checkout that is reviewed
    line: int
    title: str
    reason: str
    rule: RuleKind
    pattern: str
    text: str  # the forbidden line, without secrets
    _waiver_name: str = ""


@dataclass(frozen=True, slots=True)
class BrokenEntry:
    """An entry whose files or quoted lines the change took away."""

    ref: str
    title: str
    file: str
    field: str  # evidence or paths
    cause: str


@dataclass(frozen=True, slots=True)
class StoppedCommit:
    ref: str
    commit: str
    subject: str
    author: str
    date: str
    violations: PVector[Violation]


@dataclass(frozen=True, slots=True)
class Replay:
    ref: str
    examined: int
    commits: PVector[StoppedCommit]  # that the rules would have stopped, newest first


def list_files_to_quote(breaches: Sequence[Breach]) -> dict[str, list[Breach]]:
    """The forbidden lines that a report shows, by their file."""
    found: dict[str, list[Breach]] = {}
    for each in breaches[:_MOST_QUOTED]:
        if each.text and not check_off_limits(each.file):
            found.setdefault(each.file, []).append(each)
    return found


def describe_violations(
    change: CheckoutChange, breaches: Sequence[Breach], texts: Mapping[str, str]
) -> Iterator[Violation]:
    """Describe breaches for a report.

    `texts` holds the files to quote, and a line that cannot be checked for secrets in its file is
    not shown.
    """
    allowed = change.after.settings.allowed_secrets
    shown = {
        (file, number): line
        for file, own in list_files_to_quote(breaches).items()
        for number, line in _quote_lines(texts.get(file, ""), own, allowed)
    }
    without_secrets = cache(lambda text: redact(text, allowed)[0])
    for rule, kind, pattern, file, line, _, _ in breaches:
        title, path = without_secrets(rule.entry.title), join(change.path, file)
        reason = fit_line(without_secrets(rule.entry.summary) or title, _LONGEST_REASON)
        text = shown.get((file, line), "") if kind == "forbid" else ""
        pattern = without_secrets(pattern)
        yield Violation(rule.ref, path, line, title, reason, kind, pattern, text, rule.waiver_name)


def _quote_lines(
    text: str, breaches: Sequence[Breach], allowed: Sequence[str]
) -> Iterator[tuple[int, str]]:
    lines = dict(enumerate(text.split("\n"), 1))
    # The file may have been saved again since git compared it.
    numbers = [b.line for b in breaches if lines.get(b.line, "").strip() == b.text.strip() != ""]
    if numbers and len(text) <= limits.DOCUMENT_BYTES:
        first = min(numbers)
        safe = redact_lines(text, first, max(numbers), allowed)
        yield from ((n, fit_line(safe[n - first].strip(), _LONGEST_LINE)) for n in numbers)


def list_lost_files(change: CheckoutChange) -> list[str]:
    return [file.old_path for file in change.files if file.status in ("deleted", "renamed")]


def find_emptied_patterns(change: CheckoutChange, tracked: Sequence[str]) -> Iterator[BrokenEntry]:
    """Patterns whose last file the change deletes or moves. `tracked` may lack new files."""
    lost = set(list_lost_files(change))
    new = (file.path for file in change.files if file.status != "deleted")
    gone, left = FileIndex(lost), FileIndex([*(f for f in tracked if f not in lost), *new])
    moved = {file.old_path: file.path for file in change.files if file.status == "renamed"}
    for entry in change.after.catalog.active:
        for pattern in filterfalse(is_exclusion, (*entry.paths, *entry.changes_with)):
            if gone.has_match(pattern) and not left.has_match(pattern):
                first = min(gone.select(pattern))
                fate = f"moved to `{moved[first]}`" if first in moved else "is deleted"
                cause = f"`{pattern}` no longer matches any file: `{first}` {fate}"
                ref, file = change.after.ref(entry), join(change.path, get_source_file(entry.file))
                yield BrokenEntry(ref, entry.title, file, "paths", cause)


def find_lost_evidence(
    change: CheckoutChange,
    entries: Iterable[Entry],
    then: Mapping[str, Sequence[QuoteMatch]],
    now: Mapping[str, Sequence[QuoteMatch]],
) -> Iterator[BrokenEntry]:
    """Find the entries whose quoted lines were there at the base, and which the change removed."""
    changed = change.paths
    for entry in entries:
        was_in = {each.quote: each.found_in for each in then.get(entry.file, ())}
        gone = (was_in.get(each.quote, each.path) for each in now[entry.file] if not each.found_in)
        if path := next((path for path in gone if path in changed), None):
            cause = f"the lines that it quotes are no longer in `{path}`"
            ref, file = change.after.ref(entry), join(change.path, get_source_file(entry.file))
            yield BrokenEntry(ref, entry.title, file, "evidence", cause)


def find_entry_problems(change: CheckoutChange) -> Iterator[Finding]:
    """What is wrong with an entry that the change touches, or with any entry that has rules."""
    changed = change.paths
    for record in change.after.catalog.records.values():
        file = get_source_file(record.file)
        if record.findings and (file in changed or (record.entry and record.entry.has_rules)):
            for each in record.findings:
                yield Finding(each.severity, join(change.path, file), each.line, each.message)


@dataclass(frozen=True, slots=True)
class Verdict:
    """The outcome of confirming, trusting or verifying an entry."""

    ref: str
    outcome: str  # confirmed, passed, failed, trusted or untrusted
    detail: str
    output: str = ""  # the last lines that a failed command printed


def list_verify_commands(change: CheckoutChange) -> list[tuple[str, str]]:
    """List the references and commands that a change calls for.

    As with rules, those of the base count too, unless the change retires their entry.
    """
    new, changed = change.after.catalog, change.paths
    retired = {entry.id for entry in new.entries} - {entry.id for entry in new.active}
    found: dict[tuple[str, str], None] = {}
    for side in (change.after, change.before) if changed else ():
        catalog = side.catalog
        edited = (entry for entry in catalog.active if get_source_file(entry.file) in changed)
        for entry in (*catalog.governing_files(changed), *catalog.general, *edited):
            if entry.command and entry.status != "proposed" and entry.id not in retired:
                found[side.ref(entry), entry.command] = None
    return list(found)
