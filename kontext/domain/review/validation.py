"""What `check` finds wrong with entries."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from shlex import quote

from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.knowledge.entry import RELATIONS, STATUSES, Entry
from kontext.domain.knowledge.file_index import FileIndex
from kontext.domain.knowledge.findings import Finding, Severity
from kontext.domain.knowledge.foundations import dangling_links
from kontext.domain.knowledge.layout import SETTINGS_FILES
from kontext.domain.knowledge.patterns import has_invalid_pattern
from kontext.domain.knowledge.record_names import record_stem
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.renames import (
    NO_MOVES,
    MovedPatterns,
    Rename,
    idle_among,
    spoken_patterns,
)
from kontext.domain.review.rivals import Rivals
from kontext.domain.review.staged import Staged
from kontext.domain.secrets import Secret, find_secrets
from kontext.domain.text import decode, one_line


def _is_never(_name: str) -> bool:
    return False


def check_saved(
    knowledge: CheckoutKnowledge,
    texts: Mapping[str, str],
    tracked: Sequence[str],
    submodules: Sequence[str],
    moved: MovedPatterns = NO_MOVES,
    is_inherited: Callable[[str], bool] = _is_never,
) -> list[Finding]:
    """Check the settings, and the entries whose texts are given."""
    catalog, found = knowledge.catalog, list(knowledge.settings_findings)
    index, rivals = FileIndex(tracked), Rivals(catalog)
    for file, text in texts.items():
        record = catalog.records[file]
        found += findings_in(
            record, text, catalog, knowledge.settings.allowed_secrets, is_inherited
        )
        found += _doubts(record, text, catalog, rivals, is_inherited)
        if record.entry and catalog.is_active(record.entry) and tracked:
            idle = idle_among([*record.entry.paths, *record.entry.changes_with], index, submodules)
            found += idle_patterns(record.entry, text, idle, moved)
    return found


def check_staged(
    staged: Staged, allowed_secrets: Sequence[str], is_inherited: Callable[[str], bool] = _is_never
) -> list[Finding]:
    """Check only this commit's files, so that nobody is stopped by another's mistake."""
    catalog = staged.catalog
    found: list[Finding] = []
    rivals = Rivals(catalog)
    for file, data in staged.contents.items():
        if file in SETTINGS_FILES:
            from kontext.domain.documents.config import parse_settings

            found += parse_settings(file, data)[1]
        else:
            text = decode(data) or ""
            found += findings_in(
                catalog.records[file], text, catalog, allowed_secrets, is_inherited
            )
            found += _doubts(catalog.records[file], text, catalog, rivals, is_inherited)
    return [*found, *left_dangling(catalog, staged.removed)]


def findings_in(
    record: Record,
    text: str,
    catalog: Catalog,
    allowed_secrets: Sequence[str],
    is_inherited: Callable[[str], bool] = _is_never,
) -> Iterator[Finding]:
    entry = record.entry
    severity = _severity(entry)
    is_lenient = severity == "warning" and not (entry and has_invalid_pattern(entry))
    yield from (replace(f, severity="warning") if is_lenient else f for f in record.findings)
    yield from (_holds(record.file, secret) for secret in find_secrets(text, allowed_secrets))
    for needle, message in _inconsistencies(entry, catalog, is_inherited) if entry else ():
        yield Finding(severity, record.file, _line_of(text, needle), message)


def with_quoted_secrets(
    found: Sequence[Finding], quoted: Mapping[str, Sequence[Secret]]
) -> list[Finding]:
    """Adds, by entry file, the secrets that only the quoted files give away."""
    more = dict.fromkeys(_holds(file, each) for file, secrets in quoted.items() for each in secrets)
    return [*found, *(finding for finding in more if finding not in found)]


def _holds(file: str, secret: Secret) -> Finding:
    advice = "remove it, or list it under `[secrets] allow`"
    return Finding("error", file, secret.line, f"it holds a secret ({secret.rule}); {advice}")


def _doubts(
    record: Record, text: str, catalog: Catalog, rivals: Rivals, is_inherited: Callable[[str], bool]
) -> Iterator[Finding]:
    """Find what may be intended, and so is only a warning."""
    if (entry := record.entry) is None:
        return
    dangling = [
        (f"[[{n}", f"`[[{n}]]` names no entry here")
        for n in dangling_links(catalog, entry)
        if not is_inherited(n)
    ]
    for needle, message in (*dangling, *rivals.find_conflicts(entry)):
        yield Finding("warning", record.file, _line_of(text, needle), message)


def idle_patterns(
    entry: Entry, text: str, idle: Iterable[str], moved: MovedPatterns
) -> Iterator[Finding]:
    """Patterns that match nothing, as after a rename. Only a warning: the file may be to come."""
    for pattern in idle:
        message = f"`{pattern}` matches no tracked file"
        if pattern in moved:
            message += f": it is now {spoken_patterns(moved[pattern])}"
            message += f"; `kontext link --write {quote(entry.id)}` mends the entry"
        yield Finding("warning", entry.file, _line_of(text, pattern), message)


def left_by_a_file(entry: Entry, text: str, rename: Rename) -> Finding:
    """Warn that a file left an entry's paths. It is no error, since that may be the intent."""
    old, new = rename
    message = f"`{old}` is now `{new}`, outside the paths of {entry.id}; add it if that still holds"
    return Finding("warning", entry.file, _line_of(text, entry.paths[0]), one_line(message))


def left_dangling(catalog: Catalog, removed: Sequence[str]) -> Iterator[Finding]:
    """The entries that still name a file which a commit deletes."""
    stems = {record_stem(file): file for file in removed}
    for entry in catalog.entries if stems else ():
        for name in (*entry.supersedes, *entry.superseded_by, *entry.extends):
            if name in stems and catalog.referent(name, entry) is None:
                message = f"it names `{name}`, and this commit deletes {stems[name]}"
                yield Finding(_severity(entry), entry.file, 1, message)


def _severity(entry: Entry | None) -> Severity:
    """ADRs that were there before kontext fail only if they are unreadable or hold a secret."""
    return "warning" if entry and entry.style != "frontmatter" else "error"


def _inconsistencies(
    entry: Entry, catalog: Catalog, is_inherited: Callable[[str], bool]
) -> Iterator[tuple[str, str]]:
    """Yield messages, each after a piece of text by which its line can be found."""
    if entry.status not in STATUSES:
        yield entry.status, f"the status `{entry.status}` is none of {', '.join(STATUSES)}"
    if twins := [other.file for other in catalog.namesakes(entry.id) if other.file != entry.file]:
        yield entry.id, f"its id `{entry.id}` is also that of {twins[0]}"
    for field in RELATIONS:
        for name in getattr(entry, field):
            if catalog.referent(name, entry) is None and not is_inherited(name):
                yield name, f"`{field}` names `{name}`, which is not one other entry here"
    if catalog.is_in_circle(entry):
        yield "supersede", "it is part of a circle of entries that supersede one another"
    for pattern in (*entry.paths, *entry.changes_with):
        if ".." in pattern.removeprefix("!").split("/"):
            yield pattern, f"`{pattern}` leads out of the checkout"


def _line_of(text: str, needle: str) -> int:
    return text.count("\n", 0, max(text.find(needle), 0)) + 1
