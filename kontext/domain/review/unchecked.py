"""What a review could not check. A gate fails for it, as it does for a violation.

Either some rules are unknown, as when a source is not fetched or an entry cannot be read, or a
known rule cannot be applied, because its pattern is invalid or a file that it governs is not there.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from kontext.domain.knowledge import layout
from kontext.domain.knowledge.catalog import Record
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.records.findings import Finding
from kontext.domain.records.globs import any_covers
from kontext.domain.records.rule_keys import is_unapplied_rule, report_unapplied_rule
from kontext.domain.refusals import Refusal, make_note
from kontext.domain.review import reasons
from kontext.domain.review.change import CheckoutChange
from kontext.domain.review.rules import Rule, RuleScope, reaches_into
from kontext.domain.routing import paths
from kontext.domain.sharing.inheritance import Inheritance

_HIDES_NO_RULE = (
    r"(?!.*` is no setting)"
    r"(?:`(?:brief|freshness|secrets|sources)\.|`store\.kinds\.\w+\.(?:style|numbering|trailer)`)"
)

Gaps = dict[str, Refusal]
"""Why rules may be missing, by the absolute path of the file or the source that would hold them."""


@dataclass(frozen=True, slots=True)
class Unchecked:
    what: str  # a file or a source, from the root of the checkout that is reviewed; or commits
    reason: str  # the cause, and the next step
    _is_about_its_lines: bool = False  # and so concerns only whoever changed that file


def mark_unchecked(what: str, cause: Refusal) -> Unchecked:
    return Unchecked(what, make_note(cause).message)


def explain_lost_base(asked: str | None, refusal: Refusal) -> Refusal | None:
    """Why the clone lacks the base. None for any other refusal, such as of a mistyped name."""
    if refusal.code in ("shallow", "partial_clone") or refusal == reasons.NO_DEFAULT_BRANCH():
        return refusal
    named = re.fullmatch(r"origin/(\w[\w./-]*)|[0-9a-f]{7,64}", asked or "")
    is_absent = refusal.code == "unknown_revision" and refusal != reasons.NO_COMMON_HISTORY(
        base=asked
    )
    if not (named and is_absent):
        return None
    wanted = f"+{named[1]}:refs/remotes/{asked}" if named[1] else asked
    return reasons.COMMIT_NOT_FETCHED(base=asked, fetch=f"git fetch origin {wanted}")


def find_gaps(side: Inheritance) -> Gaps:
    """Whatever may hide a rule of a checkout or of its sources, as the change leaves them."""
    # A circle is no gap: every checkout in it has been read.
    unread = (
        (edge.target or paths.join(root, edge.setting.source), edge.problem)
        for root, node in side.graph.items()
        for edge in node.edges
    )
    gaps = {place: problem for place, problem in unread if problem}
    return gaps | {place: _explain_flaw(flaw) for place, flaw in _list_flaws(side)}


def find_other_gaps(side: Inheritance, base: Inheritance, where: str) -> Gaps:
    """The gaps of the base, or of the branch that it is on.

    A mistake that the base already had is left out, or no change that mends it could pass.
    """
    known = set(_list_flaws(base))
    unfetched = {
        edge.target: reasons.OTHER_PIN_NOT_FETCHED(cause=edge.problem.message, where=where)
        for node in side.graph.values()
        for edge in node.edges
        if edge.problem and edge.problem.code == "source_not_fetched"
    }
    return unfetched | {
        place: _explain_flaw(flaw, f" on {where}")
        for place, flaw in _list_flaws(side)
        if (place, flaw) not in known or flaw.message == str(FileError.NOT_FETCHED)
    }


def _list_flaws(side: Inheritance) -> Iterator[tuple[str, Finding]]:
    for root, node in side.graph.items():
        for each in (*_select_setting_flaws(node.knowledge), *node.knowledge.catalog.unreadable):
            yield paths.join(root, each.file), each


def _select_setting_flaws(knowledge: CheckoutKnowledge) -> Iterator[Finding]:
    """A bad setting takes its default, which hides the folder or the source that it named."""
    for each in knowledge.settings_findings:
        if each.severity == "error" and not re.match(_HIDES_NO_RULE, each.message):
            yield each


def _explain_flaw(flaw: Finding, where: str = "") -> Refusal:
    if flaw.message == str(FileError.NOT_FETCHED):
        return reasons.RULES_NOT_FETCHED(where=where)
    return reasons.RULES_UNREADABLE(line=flaw.line, where=where, cause=flaw.message)


def select_unread_in_store(known: CheckoutKnowledge, files: Iterable[str]) -> list[str]:
    """Those in the store that no folder of entries holds, and that the settings do not exclude."""
    store = f"{known.settings.store_dir}/"
    return [
        file
        for file in sorted({file for file in files if file.startswith(store)})
        if not any(folder.holds(file) for folder in known.entry_folders)
        if not layout.is_excluded(known.settings, file)
    ]


def report_misplaced_rules(
    unread: Iterable[Record], store: str, changed: Sequence[str] | None
) -> list[Finding]:
    """With `changed`, only the rules that would govern one of these files, or stand in one."""
    cause = f"the rule is in no folder of entries, such as `{store}/conventions`"
    return [
        report_unapplied_rule(record.file, 1, cause)
        for record in unread
        if (entry := record.entry) and entry.has_rules and entry.status == "accepted"
        if changed is None
        or any(file == record.file or any_covers(entry.paths or ["**"], file) for file in changed)
    ]


def find_unchecked(
    change: CheckoutChange, rules: Sequence[Rule], scopes: Sequence[RuleScope]
) -> list[Unchecked]:
    """A rule or a file that cannot be read counts only where the rule governs the file."""
    root = change.after.view.root
    found = list(change.gaps.items()) if change.files else []
    for rule in (scope.rule for scope in scopes if not scope.rule.is_former):
        flaws = filter(is_unapplied_rule, rule.catalog.records[rule.entry.file].findings)
        place = paths.join(rule.root, rule.entry.file)
        found += [(place, reasons.RULE_NOT_APPLIED(line=f.line, cause=f.message)) for f in flaws]
    ways = ((paths.relative_path(root, place), cause) for place, cause in found)
    return [
        *(mark_unchecked(paths.join(change.path, way), cause) for way, cause in ways),
        *(
            Unchecked(paths.join(change.path, file.path), make_note(file.unread).message, True)
            for file in change.files
            if file.unread
            if file.content != "gitlink" or any(reaches_into(rule, file.path) for rule in rules)
        ),
    ]


def list_binaries(change: CheckoutChange, scopes: Sequence[RuleScope]) -> set[str]:
    """The real binaries that a pattern would have been tried on."""
    return {
        paths.join(change.path, file.path)
        for scope in scopes
        if scope.rule.reads_text
        for file in scope.files
        if file.content == "binary" and file.status != "deleted" and not file.unread
    }
