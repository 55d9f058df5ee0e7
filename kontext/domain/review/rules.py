"""Which rules bind a change, and which of its lines break them."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Literal, NamedTuple

from pyrsistent import pvector

from kontext.domain.knowledge.catalog import Catalog
from kontext.domain.knowledge.layout import get_confirmations_file
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, ViewMode
from kontext.domain.links.renames import MovedPatterns
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import (
    FileIndex,
    Focus,
    any_covers,
    attach_exclusions,
    compile_glob,
    is_exclusion,
)
from kontext.domain.records.names import get_source_file
from kontext.domain.records.patterns import compile_pattern, compile_prefilter
from kontext.domain.records.rule_keys import is_unapplied_rule
from kontext.domain.review.change import ChangedFile, CheckoutChange, pair_versions
from kontext.domain.review.waivers import find_waivers
from kontext.domain.routing import paths

RuleKind = Literal["forbid", "require", "changes_with"]


class Rule(NamedTuple):
    """One version of an entry that has rules."""

    ref: str
    entry: Entry
    catalog: Catalog  # that holds the entry, and knows its names
    is_lifted: bool = False  # the change retires the entry
    source: str = ""  # the path of the checkout that it is inherited from
    root: str = ""  # of the checkout that holds the entry
    is_former: bool = False  # only the base has this version
    prefix: str = ""  # for a superproject's rule: the path of the changed checkout, from there
    has_local_namesake: bool = False

    @property
    def reads_text(self) -> bool:
        return bool(self.entry.forbid or self.entry.require)

    @property
    def waiver_name(self) -> str:
        name = self.ref.removeprefix("kx:").rpartition("/")[2].partition("@")[0]
        return f"{self.source}/{name}" if self.has_local_namesake else name


_WaiverTest = Callable[[str, Rule], bool]
"""Whether a line has `kontext: allow ID` with a whole name of the rule's entry."""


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
    is_meant = entry.has_rules or any(map(is_unapplied_rule, catalog.records[entry.file].findings))
    return is_meant and catalog.applies(entry) and entry.status != "proposed"


def count_applied_rules(rules: Iterable[Rule]) -> int:
    """The entries that are in force and have a valid rule. Each version of one counts once."""

    def is_applied(rule: Rule) -> bool:
        entry, findings = rule.entry, rule.catalog.records[rule.entry.file].findings
        patterns = (*entry.forbid, *entry.require)
        return bool(entry.changes_with or not findings or any(map(compile_pattern, patterns)))

    return len({rule.ref for rule in rules if not rule.is_lifted and is_applied(rule)})


def collect_rules(
    before: CheckoutKnowledge, after: CheckoutKnowledge, files: Iterable[ChangedFile] = ()
) -> list[Rule]:
    """The rules of both sides, so that a change cannot switch off the rule that it breaks."""
    old, new = before.catalog, after.catalog
    root = after.view.root
    rules = [Rule(after.ref(e), e, new, root=root) for e in new.entries if is_enforced(new, e)]
    for was, now in pair_versions(old, new, files) if any(e.has_rules for e in old.entries) else ():
        if was and is_enforced(old, was):
            ref = after.ref(now) if now else before.ref(was)
            is_lifted = now is not None and not new.is_active(now)
            rules.append(Rule(ref, was, old, is_lifted, root=root, is_former=True))
    return rules


def collect_binding_rules(change: CheckoutChange) -> list[Rule]:
    """The rules as they will be once merged, with the target branch's later changes."""
    own = collect_rules(change.before, change.after, change.files)
    if change.target is not None:
        target = change.before._replace(catalog=change.target)
        own = _apply_target(own, change.before.catalog, target, change.paths)
    return [*own, *_collect_inherited_rules(change, own), *_collect_superproject_rules(change)]


def _apply_target(
    rules: list[Rule], fork: Catalog, target: CheckoutKnowledge, touched: Collection[str]
) -> list[Rule]:
    """`touched` are the files that the change edits, whose rules the target cannot take back."""
    lifted, root = {rule.entry.id for rule in rules if rule.is_lifted}, target.view.root
    for was, now in pair_versions(fork, target.catalog, ()):
        if was and was.file not in touched:
            rules = [rule for rule in rules if rule.entry.file != was.file or rule.is_lifted]
        if now and is_enforced(target.catalog, now):
            rules.append(Rule(target.ref(now), now, target.catalog, now.id in lifted, root=root))
    return rules


def _collect_inherited_rules(change: CheckoutChange, own: Sequence[Rule]) -> list[Rule]:
    ours = {sides.path: sides for sides in change.inherited}
    by_source = {way: collect_rules(sides.before, sides.after) for way, sides in ours.items()}
    for fork, target, way in change.inherited_by_target:
        touched: set[str] = set()
        if sides := ours.get(way):
            versions = pair_versions(sides.before.catalog, sides.after.catalog, ())
            touched = {entry.file for pair in versions for entry in pair if entry}
        # References name no commit, so that a rule which both branches have is reported once.
        target = target._replace(view=target.view._replace(mode=ViewMode.PIN))
        by_source[way] = _apply_target(by_source.get(way, []), fork.catalog, target, touched)
    local = {rule.entry.id for rule in own}
    return [
        rule._replace(source=way, has_local_namesake=rule.entry.id in local)
        for way, rules in by_source.items()
        for rule in rules
    ]


def _collect_superproject_rules(change: CheckoutChange) -> Iterator[Rule]:
    """A file of the superproject that must change too is left to the superproject's review."""
    for outer in change.superprojects:
        prefix = paths.strip_folder(outer.after.view.root, change.after.view.root)
        for rule in collect_binding_rules(outer):
            if reaches_into(rule, prefix):
                due = [_spell_within(prefix, pattern) for pattern in rule.entry.changes_with]
                kept = list(filter(None, due))
                kept = [] if all(map(is_exclusion, kept)) else kept
                entry = replace(rule.entry, changes_with=pvector(kept))
                if entry.has_rules or not rule.entry.has_rules:
                    yield rule._replace(entry=entry, source="", prefix=prefix)


def _spell_within(folder: str, pattern: str) -> str | None:
    sign, plain = ("!", pattern[1:]) if is_exclusion(pattern) else ("", pattern)
    plain = plain.removeprefix("./").lstrip("/")
    return sign + plain.removeprefix(folder) if plain.startswith(f"{folder}/") else None


def reaches_into(rule: Rule, submodule: str) -> bool:
    """Whether a rule may govern a submodule's files. A source's own files are not its heir's."""
    if rule.source and paths.is_within(submodule, rule.source):
        return False
    focus = Focus(paths.join(rule.prefix, submodule), is_folder=True)
    patterns = attach_exclusions(rule.entry.paths)
    # A pattern such as `*.py` matches at any depth, unless the submodule is excluded.
    excluded = [each for each in rule.entry.paths if is_exclusion(each)]
    is_open = any_covers(["**", *excluded], paths.join(focus.path, "_"))
    return any(it.overlaps(focus) or (it.floats and is_open) for it in map(compile_glob, patterns))


def follow_moved_paths(rules: Iterable[Rule], moved: MovedPatterns) -> list[Rule]:
    """A rule also holds where the files of its `paths` have moved to."""

    def followed(entry: Entry) -> Entry:
        if moved.keys().isdisjoint(entry.paths):
            return entry
        both = (each for old in entry.paths for each in (old, *moved.get(old, ())))
        return replace(entry, paths=pvector(both))

    return [rule if rule.prefix else rule._replace(entry=followed(rule.entry)) for rule in rules]


def find_rule_scopes(change: CheckoutChange, rules: Sequence[Rule]) -> list[RuleScope]:
    """Find the changed files that each rule governs, with deleted ones, which `changes_with`
    counts.
    """
    by_path = {file.path: file for file in change.files}
    index, found = cache(lambda prefix: FileIndex(paths.join(prefix, p) for p in by_path)), []
    of_the_store = _list_store_files(change) & by_path.keys()
    own = {path for path, file in by_path.items() if not file.is_in_submodule}
    for rule in rules:
        entry = rule.entry
        governed = index(rule.prefix).covered_by(entry.paths) if entry.paths else own
        if rule.prefix:
            governed = {paths.strip_folder(rule.prefix, path) for path in governed}
        if rule.source:  # the source's own files are reviewed separately
            governed = {path for path in governed if not paths.is_within(path, rule.source)}
        # An entry may quote what it forbids, so a rule must ask for entries by their folder.
        exempt = (
            {get_source_file(entry.file)}
            if _is_about_entries(change.after, entry)
            else of_the_store
        )
        if files := [by_path[path] for path in sorted(governed - exempt)]:
            found.append(RuleScope(rule, files, _select_moved_in(rule, rules, files)))
    return found


def find_breaches(change: CheckoutChange, scopes: Sequence[RuleScope]) -> list[Breach]:
    """Find the breaches, by file and line. A rule that both sides have is reported once."""
    scopes = [_omit_unread_files(scope) for scope in scopes]
    changed, is_waiver = FileIndex([*change.paths, *change.earlier]), make_waiver_test(change)
    found = [*_find_forbidden_lines(scopes, is_waiver)]
    for scope in scopes:
        found += _find_missing_patterns(scope, is_waiver)
        found += _find_missing_changes(scope, changed, is_waiver)
    unique: dict[tuple[str, int, str, str, str], Breach] = {}
    for each in found:
        pattern = "" if each.kind == "forbid" else each.pattern
        unique.setdefault((each.file, each.line, each.rule.ref, each.kind, pattern), each)
    return [unique[key] for key in sorted(unique)]


def depends_on_other_files(change: CheckoutChange, breach: Breach) -> bool:
    """Whether a look at its file alone may mislead: a new file may be an old one, renamed."""
    is_new = any(file.path == breach.file and file.status == "added" for file in change.files)
    return is_new or breach.kind == "changes_with"


def _omit_unread_files(scope: RuleScope) -> RuleScope:
    """They are reported as not checked. A gitlink has changed, whatever lies behind it."""
    return scope._replace(files=[f for f in scope.files if not f.unread or f.content == "gitlink"])


def make_waiver_test(change: CheckoutChange) -> _WaiverTest:
    """A name with a path means that checkout's entry alone. A bare one prefers a local entry."""
    start = change.after.view.root
    known = {start, *(each.after.view.root for each in change.inherited)}

    def is_waiver(text: str, rule: Rule) -> bool:
        return any(
            waiver.leads_to(rule.root, start, known) if waiver.way else not rule.has_local_namesake
            for waiver in find_waivers(text)
            if waiver.name == rule.entry.id
            or rule.entry.file in (entry.file for entry in rule.catalog.namesakes(waiver.name))
        )

    return is_waiver


def _list_store_files(change: CheckoutChange) -> set[str]:
    sides = (change.before, change.after)
    return {
        f for side in sides for f in (*side.catalog.files, get_confirmations_file(side.settings))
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
    former = ((file, paths.join(rule.prefix, file.old_path)) for file in renamed)
    return [file for file, path in former if not any(any_covers(each, path) for each in versions)]


def _treat_moved_as_new(scope: RuleScope) -> Sequence[ChangedFile]:
    new = {file.path: file.as_new() for file in scope.moved_in if file.whole is not None}
    return [new.get(file.path, file) for file in scope.files] if new else scope.files


def _find_forbidden_lines(scopes: Sequence[RuleScope], is_waiver: _WaiverTest) -> Iterator[Breach]:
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
                        is_waived = is_waiver(line, rule)
                        yield Breach(rule, "forbid", pattern, file.path, number, line, is_waived)


def _find_missing_patterns(scope: RuleScope, is_waiver: _WaiverTest) -> Iterator[Breach]:
    rule = scope.rule
    for file in _treat_moved_as_new(scope) if rule.entry.require else ():
        if file.status == "added" and file.content == "text":
            for pattern in rule.entry.require:
                if (matches := compile_pattern(pattern)) and not matches(file.added_text):
                    yield _make_file_breach(rule, "require", pattern, file, is_waiver)


def _find_missing_changes(
    scope: RuleScope, changed: FileIndex, is_waiver: _WaiverTest
) -> Iterator[Breach]:
    """Report a missing change once, at the first file that calls for it and does not waive it."""
    for pattern in attach_exclusions(scope.rule.entry.changes_with):
        if not changed.has_match(pattern):
            shown = pattern.partition("\0")[0]
            found = [
                _make_file_breach(scope.rule, "changes_with", shown, file, is_waiver)
                for file in scope.files
            ]
            yield from (each for each in found if each.is_waived)
            yield from [each for each in found if not each.is_waived][:1]


def _make_file_breach(
    rule: Rule, kind: RuleKind, pattern: str, file: ChangedFile, is_waiver: _WaiverTest
) -> Breach:
    waiver = next((number for number, line in file.added_lines() if is_waiver(line, rule)), None)
    first = file.added[0].first_line if file.added else 1
    return Breach(rule, kind, pattern, file.path, waiver or first, "", waiver is not None)


def split_breaches(breaches: Sequence[Breach]) -> tuple[list[Breach], list[Breach]]:
    """Those that bind, and those that are waived. A lifted rule's breaches are neither."""
    waived = [each for each in breaches if each.is_waived and not each.rule.is_lifted]
    return [each for each in breaches if each.is_binding], waived
