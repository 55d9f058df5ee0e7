"""Which rules bind a change, and which of its lines break them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from pyrsistent import pvector

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import get_confirmations_file
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.links.renames import MovedPatterns
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import FileIndex, any_covers, attach_exclusions
from kontext.domain.records.patterns import compile_pattern, compile_prefilter
from kontext.domain.review.change import ChangedFile, CheckoutChange, InheritedSides, pair_versions
from kontext.domain.routing import paths

RuleKind = Literal["forbid", "require", "changes_with"]

_WAIVER = r"kontext: ?allow +([^\s,]+(?:, *[^\s,]+)*)"


class Rule(NamedTuple):
    """One version of an entry that has rules."""

    ref: str
    entry: Entry
    catalog: Catalog  # that holds the entry, and knows its names
    is_lifted: bool = False  # the change retires the entry
    source: str = ""  # the path of the checkout that it is inherited from


class Breach(NamedTuple):
    rule: Rule
    kind: RuleKind
    pattern: str
    file: str
    line: int
    text: str  # of a forbidden line
    is_waived: bool

    @property
    def is_binding(self) -> bool:
        return not (self.is_waived or self.rule.is_lifted)


class RuleScope(NamedTuple):
    """The changed files that a rule governs."""

    rule: Rule
    files: Sequence[ChangedFile]
    moved_in: Sequence[ChangedFile]  # renamed from where the entry has no say


def is_enforced(catalog: Catalog, entry: Entry) -> bool:
    """Whether an entry's rules can fail a review. A proposed entry's can only be replayed."""
    return entry.has_rules and catalog.is_active(entry) and entry.status != "proposed"


def collect_rules(
    before: CheckoutKnowledge, after: CheckoutKnowledge, files: Iterable[ChangedFile] = ()
) -> list[Rule]:
    """The rules of both sides, so that a change cannot switch off the rule that it breaks."""
    old, new = before.catalog, after.catalog
    rules = [Rule(after.ref(e), e, new) for e in new.entries if is_enforced(new, e)]
    for was, now in pair_versions(old, new, files) if any(e.has_rules for e in old.entries) else ():
        if was and is_enforced(old, was):
            ref = after.ref(now) if now else before.ref(was)
            rules.append(Rule(ref, was, old, now is not None and not new.is_active(now)))
    return rules


def _collect_inherited_rules(sources: Iterable[InheritedSides]) -> list[Rule]:
    return [
        rule._replace(source=path)
        for before, after, path in sources
        for rule in collect_rules(before, after)
    ]


def collect_binding_rules(change: CheckoutChange) -> list[Rule]:
    return [*_collect_own_rules(change), *_collect_inherited_rules(change.inherited)]


def _collect_own_rules(change: CheckoutChange) -> list[Rule]:
    """The checkout's rules as they will be once merged, with the target branch's later changes."""
    rules = collect_rules(change.before, change.after, change.files)
    if (target := change.target) is None:
        return rules
    lifted, ref = (
        {rule.ref for rule in rules if rule.is_lifted},
        change.before._replace(catalog=target).ref,
    )
    for was, now in pair_versions(change.before.catalog, target, ()):
        if was and was.file not in change.paths:
            rules = [rule for rule in rules if rule.entry.file != was.file or rule.is_lifted]
        if now and is_enforced(target, now):
            rules.append(Rule(ref(now), now, target, ref(now) in lifted))
    return rules


def follow_moved_paths(rules: Iterable[Rule], moved: MovedPatterns) -> list[Rule]:
    """A rule also holds where the files of its `paths` have moved to."""

    def followed(entry: Entry) -> Entry:
        if moved.keys().isdisjoint(entry.paths):
            return entry
        both = (each for old in entry.paths for each in (old, *moved.get(old, ())))
        return replace(entry, paths=pvector(both))

    return [rule._replace(entry=followed(rule.entry)) for rule in rules]


def find_rule_scopes(change: CheckoutChange, rules: Sequence[Rule]) -> list[RuleScope]:
    """Find the changed files that each rule governs, with deleted ones, which `changes_with`
    counts.
    """
    by_path = {file.path: file for file in change.files}
    index, found = FileIndex(by_path), []
    of_the_store = _list_store_files(change) & by_path.keys()
    own = {path for path, file in by_path.items() if not file.is_in_submodule}
    for rule in rules:
        entry = rule.entry
        governed = index.covered_by(entry.paths) if entry.paths else own
        if rule.source:  # the source's own files are reviewed separately
            governed = {path for path in governed if not paths.is_within(path, rule.source)}
        # An entry may quote what it forbids, so a rule must ask for entries by their folder.
        exempt = {entry.file} if _is_about_entries(change.after, entry) else of_the_store
        if files := [by_path[path] for path in sorted(governed - exempt)]:
            found.append(RuleScope(rule, files, _select_moved_in(rule, rules, files)))
    return found


def find_breaches(change: CheckoutChange, rules: Sequence[Rule]) -> list[Breach]:
    """Find the breaches, by file and line. A rule that both sides have is reported once."""
    scopes = find_rule_scopes(change, rules)
    changed = FileIndex([*change.paths, *change.earlier])
    found = [*_find_forbidden_lines(scopes)]
    for scope in scopes:
        found += [*_find_missing_patterns(scope), *_find_missing_changes(scope, changed)]
    unique: dict[tuple[str, int, str, str, str], Breach] = {}
    for each in found:
        pattern = "" if each.kind == "forbid" else each.pattern
        unique.setdefault((each.file, each.line, each.rule.ref, each.kind, pattern), each)
    return [unique[key] for key in sorted(unique)]


def depends_on_other_files(change: CheckoutChange, breach: Breach) -> bool:
    """Whether a look at its file alone may mislead: a new file may be an old one, renamed."""
    is_new = any(file.path == breach.file and file.status == "added" for file in change.files)
    return is_new or breach.kind == "changes_with"


def _has_waiver(text: str, rule: Rule) -> bool:
    """Whether the text has `kontext: allow ID` with a whole name of the rule's entry."""
    for listed in re.findall(_WAIVER, text) if "kontext:" in text else ():
        for word in listed.split(","):
            # A comment's end may touch the id, and a reference has a scheme and a path before it.
            name = re.sub(r"(?:-->|\W)*$", "", word.strip(" `'\"")[:300])
            name = name.removeprefix("kx:").rpartition("/")[2]
            if name == rule.entry.id or rule.entry.file in (
                e.file for e in rule.catalog.namesakes(name)
            ):
                return True
    return False


def _list_store_files(change: CheckoutChange) -> set[str]:
    sides = (change.before, change.after)
    return {
        f for side in sides for f in (*side.catalog.records, get_confirmations_file(side.settings))
    }


def _is_about_entries(knowledge: CheckoutKnowledge, entry: Entry) -> bool:
    folders = [knowledge.settings.store_dir, *(each.path for each in knowledge.entry_folders)]
    return any(paths.is_within(p.lstrip("/"), folder) for p in entry.paths for folder in folders)


def _select_moved_in(
    rule: Rule, rules: Sequence[Rule], files: Sequence[ChangedFile]
) -> list[ChangedFile]:
    renamed = [file for file in files if file.status == "renamed"]
    versions = (
        [other.entry.paths or ["**"] for other in rules if other.ref == rule.ref] if renamed else []
    )
    return [f for f in renamed if not any(any_covers(each, f.old_path) for each in versions)]


def _treat_moved_as_new(scope: RuleScope) -> Sequence[ChangedFile]:
    new = {file.path: file.as_new() for file in scope.moved_in if file.whole is not None}
    return [new.get(file.path, file) for file in scope.files] if new else scope.files


def _find_forbidden_lines(scopes: Sequence[RuleScope]) -> Iterator[Breach]:
    """One pass over a file's added text tells which patterns are worth trying on each line."""
    by_pattern: dict[str, list[tuple[Rule, Mapping[int, ChangedFile]]]] = {}
    every: dict[int, ChangedFile] = {}  # by identity, since a moved file may be seen in two ways
    for scope in (scope for scope in scopes if scope.rule.entry.forbid):
        files = {id(file): file for file in _treat_moved_as_new(scope)}
        every |= files
        for pattern in scope.rule.entry.forbid:
            by_pattern.setdefault(pattern, []).append((scope.rule, files))
    if not every:
        return
    worth_trying = compile_prefilter(by_pattern)
    for key, file in every.items():
        for pattern in sorted(worth_trying(file.added_text)) if file.added else ():
            rules = [rule for rule, files in by_pattern[pattern] if key in files]
            if rules and (matches := compile_pattern(pattern)):
                for number, line in (each for each in file.added_lines() if matches(each[1])):
                    for rule in rules:
                        is_waived = _has_waiver(line, rule)
                        yield Breach(rule, "forbid", pattern, file.path, number, line, is_waived)


def _find_missing_patterns(scope: RuleScope) -> Iterator[Breach]:
    rule = scope.rule
    for file in _treat_moved_as_new(scope) if rule.entry.require else ():
        if file.status == "added" and file.content == "text":
            for pattern in rule.entry.require:
                if (matches := compile_pattern(pattern)) and not matches(file.added_text):
                    yield _make_file_breach(rule, "require", pattern, file)


def _find_missing_changes(scope: RuleScope, changed: FileIndex) -> Iterator[Breach]:
    """Report a missing change once, at the first file that calls for it and does not waive it."""
    for pattern in attach_exclusions(scope.rule.entry.changes_with):
        if not changed.has_match(pattern):
            shown = pattern.partition("\0")[0]
            found = [
                _make_file_breach(scope.rule, "changes_with", shown, file) for file in scope.files
            ]
            yield from (each for each in found if each.is_waived)
            yield from [each for each in found if not each.is_waived][:1]


def _make_file_breach(rule: Rule, kind: RuleKind, pattern: str, file: ChangedFile) -> Breach:
    waiver = next((number for number, line in file.added_lines() if _has_waiver(line, rule)), None)
    first = file.added[0].first_line if file.added else 1
    return Breach(rule, kind, pattern, file.path, waiver or first, "", waiver is not None)


def split_breaches(breaches: Sequence[Breach]) -> tuple[list[Breach], list[Breach]]:
    """Those that bind, and those that are waived. A lifted rule's breaches are neither."""
    waived = [each for each in breaches if each.is_waived and not each.rule.is_lifted]
    return [each for each in breaches if each.is_binding], waived
