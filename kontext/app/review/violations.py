"""The rules that a change breaks, and those breaches as a report shows them."""

from collections.abc import Sequence
from typing import NamedTuple

from returns.result import Result

from kontext.adapters.git.default_branch import list_files_changed_on_branch
from kontext.app.call import Call
from kontext.app.review.changes import Range, find_rules, read_changes
from kontext.domain.refusals import Refusal
from kontext.domain.review import reasons
from kontext.domain.review.change import CheckoutChange
from kontext.domain.review.report import Violation, describe_violations, list_files_to_quote
from kontext.domain.review.rules import (
    Breach,
    Rule,
    RuleScope,
    depends_on_other_files,
    find_breaches,
    find_rule_scopes,
)


class Judgement(NamedTuple):
    change: CheckoutChange  # with what had to be read of its files, and why some could not be
    rules: Sequence[Rule] = ()
    scopes: Sequence[RuleScope] = ()
    breaches: Sequence[Breach] = ()


def judge_parts(
    call: Call, parts: Sequence[CheckoutChange], *, is_one_commit: bool = False
) -> list[Judgement]:
    """For one commit of a branch, `changes_with` is also met by the commits before it."""
    found = []
    for part in parts:
        judged = judge_change(call, part, find_rules(call, part))
        lacks_a_change = any(each.kind == "changes_with" for each in judged.breaches)
        if is_one_commit and lacks_a_change and not part.path:
            earlier = list_files_changed_on_branch(call.repository(part.after.view))
            part = judged.change._replace(earlier=[*part.earlier, *earlier])
            judged = judge_change(call, part, judged.rules)
        found.append(judged)
    return found


def judge_change(call: Call, change: CheckoutChange, rules: Sequence[Rule]) -> Judgement:
    """Whatever may excuse a breach is read only once there is one."""
    if not (rules and change.files):
        return Judgement(change, rules)
    from kontext.app.review import contents

    change = contents.add_contents(call, change, rules)
    scopes = find_rule_scopes(change, rules)
    if revealed := contents.read_behind_filters(call, change, scopes):
        change = change.replace_files(revealed)
        scopes = find_rule_scopes(change, rules)
    breaches = find_breaches(change, scopes)
    while filtered := contents.mark_filtered_files(call, change, {it.file for it in breaches}):
        change = change.replace_files(filtered)
        scopes = find_rule_scopes(change, rules)
        breaches = find_breaches(change, scopes)
    if forbidden := [each for each in breaches if each.kind == "forbid"]:
        from kontext.domain.review.excuses import excuse_breaches, list_deleted_files

        deleted = list_deleted_files(scopes, forbidden)
        change = contents.add_surroundings(call, change, {it.file for it in forbidden}, deleted)
        breaches = excuse_breaches(change, scopes, breaches)
    breaches = _add_unwaived_lines(call, change, scopes, breaches, forbidden)
    edited = {file.path: file for file in revealed if file.status != "added"}
    if doubtful := [b for b in breaches if b.file in edited and b.text and b.is_binding]:
        causes = {b.file: reasons.OLD_TEXT_HIDDEN(line=b.line) for b in reversed(doubtful)}
        change = change.replace_files(edited[f]._replace(unread=it) for f, it in causes.items())
        breaches = [each for each in breaches if not (each.file in causes and each.text)]
    return Judgement(change, rules, scopes, breaches)


def _add_unwaived_lines(
    call: Call,
    change: CheckoutChange,
    scopes: Sequence[RuleScope],
    breaches: list[Breach],
    forbidden: Sequence[Breach],
) -> list[Breach]:
    """A line loses its waiver if that goes, a line comes between them, or the line moves away.

    `forbidden` also has the lines that were excused. Old versions are read only for a waiver.
    """
    from kontext.app.review.contents import read_new_texts, read_old_texts

    governed = {
        f.path: f for it in scopes if it.rule.entry.forbid for f in it.files if not f.unread
    }
    suspects = {path for path, file in governed.items() if b"kontext:" in file.removed}
    breached = {each.file for each in forbidden}
    has_moves = len(forbidden) > sum(each.kind == "forbid" for each in breaches)
    edited = {
        path
        for path, file in governed.items()
        if file.old_id and ((file.added and not file.only_replaces) or (has_moves and file.removed))
    }
    present = (path for path, file in governed.items() if file.status != "deleted")
    new = read_new_texts(call, change, {*edited, *suspects, *breached}.intersection(present))
    suspects |= {path for path, text in new.items() if "kontext:" in text}
    if not suspects:
        return breaches
    from kontext.domain.review.lost_waivers import add_unwaived_lines

    old = read_old_texts(call, change, {*suspects, *breached})
    new = {path: text for path, text in new.items() if path in suspects or path in breached}
    return add_unwaived_lines(change, scopes, breaches, old, new)


def find_binding_breaches(call: Call, span: Range) -> Result[list[Judgement], Refusal]:
    """For a hook: each part of the commit being made, with the breaches that stop it."""

    def select_binding(parts: list[CheckoutChange]) -> list[Judgement]:
        judged = judge_parts(call, parts, is_one_commit=True)
        return [it._replace(breaches=[b for b in it.breaches if b.is_binding]) for it in judged]

    found = read_changes(call, span).map(select_binding)
    pairs = ((it.change, each) for it in found.value_or([]) for each in it.breaches)
    if span.only and any(depends_on_other_files(*each) for each in pairs):
        return find_binding_breaches(call, span._replace(only=()))
    return found


def report_violations(
    call: Call, change: CheckoutChange, breaches: Sequence[Breach]
) -> list[Violation]:
    if not breaches:
        return []
    from kontext.app.review.contents import read_new_texts

    texts = read_new_texts(call, change, list_files_to_quote(breaches))
    return list(describe_violations(change, breaches, texts))
