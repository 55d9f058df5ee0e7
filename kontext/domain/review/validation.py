"""What `check` and `status` find wrong with entries, settings and submodule declarations."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from shlex import quote

from kontext.domain import reasons
from kontext.domain.knowledge.catalog import Catalog, Record, find_dangling_links
from kontext.domain.knowledge.layout import SETTINGS_FILES
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.renames import (
    NO_MOVES,
    MovedPatterns,
    Rename,
    find_idle_patterns,
    format_patterns,
)
from kontext.domain.records.entry import RELATIONS, STATUSES, Entry
from kontext.domain.records.findings import Finding, Severity, quote_value
from kontext.domain.records.globs import FileIndex
from kontext.domain.records.names import (
    find_series,
    get_record_folder,
    get_record_stem,
    get_source_file,
)
from kontext.domain.records.rule_keys import is_unapplied_rule
from kontext.domain.refusals import Refusal
from kontext.domain.review.change import StagedCommit
from kontext.domain.routing import paths
from kontext.domain.routing.relations import explain_invalid_declaration
from kontext.domain.routing.topology import Checkout
from kontext.domain.secrets.redaction import Secret, find_secrets
from kontext.domain.text import decode, fit_line, fold_text

_LONGEST_QUOTE = 300


class Rivals:
    """Finds entries that compete: two successors of one entry, or two with one title or number."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    @cached_property
    def _by_title(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self._catalog.active:
            found.setdefault(_normalize_title(entry), []).append(entry)
        return found

    @cached_property
    def _sharing_a_number(self) -> dict[str, str]:
        """For each record, another in its folder and series that has its number."""
        found: dict[tuple[str, str, int], list[str]] = {}
        files = (entry.file for entry in self._catalog.entries if entry.style != "frontmatter")
        for file, (prefix, number) in find_series(files).items():
            found.setdefault((get_record_folder(file), prefix.lower(), number), []).append(file)
        shared = (files for (*_, number), files in found.items() if number and len(files) > 1)
        return {file: files[n - 1] for files in shared for n, file in enumerate(files)}

    def find_conflicts(self, entry: Entry) -> Iterator[tuple[str, str]]:
        """Yield warnings, each after a piece of text by which its line can be found."""
        catalog = self._catalog
        if not catalog.is_active(entry):
            return
        if namesake := self._sharing_a_number.get(entry.file):
            yield entry.title, f"its number is also that of {namesake}, so a citation means both"
        for old in catalog.predecessors(entry):
            others = (e for e in catalog.successors(old) if e is not entry and catalog.is_active(e))
            if other := next(others, None):
                name, rival = catalog.label(old), catalog.label(other)
                yield name, f"it supersedes `{name}`, and so does `{rival}`; both are active"
        twins = (e for e in self._by_title.get(_normalize_title(entry), ()) if e.file != entry.file)
        if twin := next((e for e in twins if _is_same_series(entry, e)), None):
            yield entry.title, f"its title is also that of {twin.file}"


def _normalize_title(entry: Entry) -> str:
    return " ".join(fold_text(entry.title).rstrip(".").split())


def _is_same_series(one: Entry, other: Entry) -> bool:
    """Whether equal titles are suspect.

    ADR folders may each have their own first record, such as "Record architecture decisions".
    """
    are_adrs = "frontmatter" not in (one.style, other.style)
    return not are_adrs or get_record_folder(one.file) == get_record_folder(other.file)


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
        found += check_record(
            record, text, catalog, knowledge.settings.allowed_secrets, is_inherited
        )
        found += _find_warnings(record, text, catalog, rivals, is_inherited)
        if record.entry and catalog.is_active(record.entry) and tracked:
            idle = find_idle_patterns(
                [*record.entry.paths, *record.entry.changes_with], index, submodules
            )
            found += report_unmatched_patterns(record.entry, text, idle, moved)
    return found


def check_staged(
    staged: StagedCommit,
    allowed_secrets: Sequence[str],
    is_inherited: Callable[[str], bool] = _is_never,
) -> list[Finding]:
    """Check only this commit's files, so that nobody is stopped by another's mistake."""
    catalog = staged.catalog
    found: list[Finding] = []
    rivals = Rivals(catalog)
    for file, data in staged.contents.items():
        if file in SETTINGS_FILES:
            from kontext.domain.knowledge.settings_reader import parse_settings

            found += parse_settings(file, data)[1]
        else:
            text = decode(data) or ""
            found += check_record(
                catalog.records[file], text, catalog, allowed_secrets, is_inherited
            )
            found += _find_warnings(catalog.records[file], text, catalog, rivals, is_inherited)
    return [*found, *report_dangling_names(catalog, staged.removed)]


def check_record(
    record: Record,
    text: str,
    catalog: Catalog,
    allowed_secrets: Sequence[str],
    is_inherited: Callable[[str], bool] = _is_never,
) -> Iterator[Finding]:
    entry = record.entry
    severity = _choose_severity(entry)
    is_lenient = severity == "warning" and not any(map(is_unapplied_rule, record.findings))
    yield from (replace(f, severity="warning") if is_lenient else f for f in record.findings)
    yield from (
        _report_secret(record.file, secret) for secret in find_secrets(text, allowed_secrets)
    )
    for needle, message in _find_inconsistencies(entry, catalog, is_inherited) if entry else ():
        yield Finding(severity, get_source_file(record.file), _find_line(text, needle), message)


def add_quoted_secrets(
    found: Sequence[Finding], quoted: Mapping[str, Sequence[Secret]]
) -> list[Finding]:
    """Adds, by entry file, the secrets that only the quoted files give away."""
    more = dict.fromkeys(
        _report_secret(file, each) for file, secrets in quoted.items() for each in secrets
    )
    return [*found, *(finding for finding in more if finding not in found)]


def _report_secret(file: str, secret: Secret) -> Finding:
    advice = "remove it, or list it under `[secrets] allow`"
    return Finding(
        "error", get_source_file(file), secret.line, f"it holds a secret ({secret.rule}); {advice}"
    )


def _find_warnings(
    record: Record, text: str, catalog: Catalog, rivals: Rivals, is_inherited: Callable[[str], bool]
) -> Iterator[Finding]:
    """Find what may be intended, and so is only a warning."""
    if (entry := record.entry) is None:
        return
    dangling = [
        (f"[[{n}", f"{_quote(f'[[{n}]]')} names no entry here")
        for n in find_dangling_links(catalog, entry)
        if not is_inherited(n)
    ]
    for needle, message in (*dangling, *rivals.find_conflicts(entry)):
        yield Finding("warning", get_source_file(record.file), _find_line(text, needle), message)


def report_unmatched_patterns(
    entry: Entry, text: str, idle: Iterable[str], moved: MovedPatterns
) -> Iterator[Finding]:
    """Patterns that match nothing, as after a rename. Only a warning: the file may be to come."""
    for pattern in idle:
        message = f"{_quote(pattern)} matches no tracked file"
        if pattern in moved:
            message += f": it is now {format_patterns(moved[pattern])}"
            message += f"; `kontext link --write {quote(entry.id)}` mends the entry"
        yield Finding("warning", get_source_file(entry.file), _find_line(text, pattern), message)


def report_moved_file(entry: Entry, text: str, rename: Rename) -> Finding:
    """Warn that a file left an entry's paths. It is no error, since that may be the intent."""
    old, new = rename
    message = f"`{old}` is now `{new}`, outside the paths of {entry.id}; add it if that still holds"
    return Finding(
        "warning", get_source_file(entry.file), _find_line(text, entry.paths[0]), fit_line(message)
    )


def report_dangling_names(catalog: Catalog, removed: Sequence[str]) -> Iterator[Finding]:
    """The entries that still name a file which a commit deletes."""
    stems = {get_record_stem(file): file for file in removed}
    for entry in catalog.entries if stems else ():
        for name in (*entry.supersedes, *entry.superseded_by, *entry.extends):
            if name in stems and catalog.referent(name, entry) is None:
                message = f"it names `{name}`, and this commit deletes {stems[name]}"
                yield Finding(_choose_severity(entry), get_source_file(entry.file), 1, message)


def _choose_severity(entry: Entry | None) -> Severity:
    """ADRs that were there before kontext fail only if they are unreadable or hold a secret."""
    return "warning" if entry and entry.style != "frontmatter" else "error"


def _find_inconsistencies(
    entry: Entry, catalog: Catalog, is_inherited: Callable[[str], bool]
) -> Iterator[tuple[str, str]]:
    """Yield messages, each after a piece of text by which its line can be found."""
    if entry.status not in STATUSES:
        yield entry.status, f"the status `{entry.status}` is none of {', '.join(STATUSES)}"
    if twins := [other.file for other in catalog.namesakes(entry.id) if other.file != entry.file]:
        yield entry.id, f"its id {_quote(entry.id)} is also that of {twins[0]}"
    for field in RELATIONS:
        for name in getattr(entry, field):
            if catalog.referent(name, entry) is None and not is_inherited(name):
                yield name, f"`{field}` names {_quote(name)}, which is not one other entry here"
    if catalog.is_in_circle(entry):
        yield "supersede", "it is part of a circle of entries that supersede one another"
    for pattern in (*entry.paths, *entry.changes_with):
        if ".." in pattern.removeprefix("!").split("/"):
            yield pattern, f"{_quote(pattern)} leads out of the checkout"


def _quote(value: str) -> str:
    return f"`{quote_value(value, _LONGEST_QUOTE)}`"


def _find_line(text: str, needle: str) -> int:
    start = len(text) - len(text.lstrip("\n"))  # a log's section has blank lines above it
    return text.count("\n", 0, max(text.find(needle), start)) + 1


def list_checkout_problems(
    checkout: Checkout, knowledge: CheckoutKnowledge, path: str
) -> Iterator[Refusal]:
    """List what `status` reports of a checkout. `path` leads to it from the one that was asked."""
    for declared in checkout.declarations:
        if cause := explain_invalid_declaration(declared):
            file, section = paths.join(path, ".gitmodules"), quote(f"submodule.{declared.name}")
            yield reasons.BAD_DECLARATION(
                file=file, path=declared.path, cause=cause, section=section
            )
    of_entries = (each for record in knowledge.catalog.records.values() for each in record.findings)
    for finding in (*knowledge.settings_findings, *of_entries):
        file = paths.join(path, finding.file)
        yield reasons.BAD_FILE(file=file, line=finding.line, cause=finding.message)
