"""The rules that a change breaks, and those breaches as a report shows them."""

from collections.abc import Iterable, Sequence

from returns.result import Result

from kontext.adapters.git.default_branch import list_files_changed_on_branch
from kontext.adapters.git.object_readers import read_texts
from kontext.app.call import Call
from kontext.app.review.changes import Range, find_rules, read_changes
from kontext.domain.refusals import Refusal
from kontext.domain.review.change import CheckoutChange
from kontext.domain.review.report import Violation, describe_violations, list_files_to_quote
from kontext.domain.review.rules import Breach, depends_on_other_files, find_breaches
from kontext.domain.routing import paths


def find_change_breaches(
    call: Call, change: CheckoutChange, *, is_one_commit: bool = False
) -> list[Breach]:
    """For one commit of a branch, `changes_with` is also met by the commits before it."""
    rules = find_rules(call, change)
    found = find_breaches(change, rules) if rules else []
    if is_one_commit and any(each.kind == "changes_with" for each in found):
        earlier = list_files_changed_on_branch(call.repository(change.after.view))
        return find_breaches(change._replace(earlier=earlier), rules)
    return found


def find_binding_breaches(
    call: Call, span: Range
) -> Result[Sequence[tuple[CheckoutChange, list[Breach]]], Refusal]:
    """For a hook: each part of the commit being made, with the breaches that stop it."""

    def binding(change: CheckoutChange) -> list[Breach]:
        breaches = find_change_breaches(call, change, is_one_commit=not change.path)
        return [each for each in breaches if each.is_binding]

    found = read_changes(call, span).map(lambda parts: [(it, binding(it)) for it in parts])
    pairs = ((change, each) for change, breaches in found.value_or([]) for each in breaches)
    if span.only and any(depends_on_other_files(*each) for each in pairs):
        return find_binding_breaches(call, span._replace(only=()))
    return found


def report_violations(
    call: Call,
    change: CheckoutChange,
    breaches: Sequence[Breach],
    parts: Sequence[CheckoutChange],
    *,
    is_staged: bool,
) -> list[Violation]:
    """`parts` is the whole change, since a file may be one of a submodule's."""
    wanted = {paths.join(change.path, file): file for file in list_files_to_quote(breaches)}
    texts: dict[str, str] = {}
    for part in parts if wanted else ():
        own = (file.path for file in part.files if not file.is_in_submodule)
        names = {
            file: wanted[path] for file in own if (path := paths.join(part.path, file)) in wanted
        }
        span = Range(part.after.view, part.base, is_staged and not part.path)
        texts |= {names[file]: text for file, text in read_changed(call, span, names).items()}
    return list(describe_violations(change, breaches, texts))


def read_changed(call: Call, span: Range, files: Iterable[str]) -> dict[str, str]:
    """The files as the range leaves them. One that cannot be read is empty or left out."""
    if span.is_read_from_disk():
        return {file: call.reader(span.view).text(file) for file in files}
    names = {f"{span.view.commit or ':0'}:{file}": file for file in files}
    texts = read_texts(call.repository(span.view).git, names)
    return {names[name]: text for name, text in texts.items()}
