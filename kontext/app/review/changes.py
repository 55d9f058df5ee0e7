"""The change that is reviewed: where it starts, and its files in a checkout and its submodules."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.adapters.git import config, diffs, directories, index
from kontext.adapters.git.default_branch import (
    find_default_branch,
    find_fork_from_default,
    find_newest_tip,
)
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.links.renames import gather_moved_patterns
from kontext.app.review.before_after import read_knowledge_at_base, read_knowledge_in_index
from kontext.app.review.rule_presence import find_branch_with_other_rules
from kontext.app.review.rule_sources import add_rule_sources, add_superprojects
from kontext.domain import limits, reasons
from kontext.domain.history.default_branch import REMOTES, has_several_branches
from kontext.domain.knowledge.layout import ADR_POINTERS, SETTINGS_FILES
from kontext.domain.knowledge.snapshot import CheckoutKnowledge, View, ViewMode
from kontext.domain.knowledge.well_known_files import list_adr_pointers
from kontext.domain.refusals import Refusal
from kontext.domain.review import reasons as review_reasons
from kontext.domain.review.base import (
    BranchPosition,
    choose_asked_base,
    choose_default_base,
    explain_doubtful_base,
    explain_missing_base,
)
from kontext.domain.review.change import (
    ChangedFile,
    CheckoutChange,
    select_merge_changes,
)
from kontext.domain.review.rules import (
    Rule,
    collect_binding_rules,
    follow_moved_paths,
)
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout


class Range(NamedTuple):
    """What is reviewed: from `base` to the view's commit, the index or the working tree."""

    view: View
    base: str | None
    is_staged: bool = False
    path: str = ""  # of the view, from the checkout that is reviewed
    only: Sequence[str] = ()  # uncommitted files to look at, in place of all
    target: str | None = None  # the tip of the branch that the base is on
    target_fork: str | None = None  # where the base left that tip, if it has unpushed commits
    doubt: Refusal | None = None  # why commits before the base may belong to the change too

    def is_read_from_disk(self) -> bool:
        return self.view.commit is None and not self.is_staged


def read_changes(call: Call, span: Range) -> Result[list[CheckoutChange], Refusal]:
    """The checkout's own part first, then its submodules'."""
    try:
        return Success(_read_changes(call, span, limits.SUBMODULE_DEPTH))
    except MachineError as error:
        if error.refusal.code == "git_failed" and config.is_partial(span.view.dirs):
            return Failure(review_reasons.CONTENTS_NOT_FETCHED(base=(span.base or "HEAD")[:12]))
        raise


def _read_changes(call: Call, span: Range, depth: int) -> list[CheckoutChange]:
    known = read_knowledge(call, span.view)
    own = _list_own_files(call, span, known.head)
    files, inner, gaps = {file.path: file for file in own}, [], {}
    for path, part, unread in _list_submodule_ranges(call, span, own):
        if part and not depth:
            part, unread = None, review_reasons.NESTED_TOO_DEEP(limit=limits.SUBMODULE_DEPTH)
        if unread and path in files:
            files[path] = files[path]._replace(unread=unread)
        if part:
            top, *deeper = _read_changes(call, part, depth - 1)
            seen = (file.seen_from(path, top.get_origin(file)) for file in top.files)
            files |= {file.path: file for file in seen}
            inner += [top, *deeper] if top.files else []
            if unread and collect_binding_rules(top):
                gaps[part.view.root] = unread
    if span.is_staged:
        known, unstaged = _set_aside_unstaged_settings(call, known)
        gaps |= unstaged
    after = read_knowledge_in_index(call, known) if span.is_staged else known
    before = read_knowledge_at_base(call, known, span.base, own)
    change = CheckoutChange(
        before, after, span.base, list(files.values()), span.path, is_staged=span.is_staged
    )
    if files or not span.path:
        change = add_rule_sources(call, change, span.target, span.target_fork)
        change = change._replace(gaps={**gaps, **change.gaps})
    return [change if span.path else add_superprojects(call, change), *inner]


def _set_aside_unstaged_settings(
    call: Call, known: CheckoutKnowledge
) -> tuple[CheckoutKnowledge, dict[str, Refusal]]:
    """Settings say where the rules are, so an edit that is not staged must not decide that.

    They can be read from the disk or from HEAD. If the index agrees with neither, that is a gap.
    """
    view, git = known.view, call.repository(known.view).git
    files = (*SETTINGS_FILES, *ADR_POINTERS, *list_adr_pointers(known.well_known))
    if not (changed := index.list_changed_files(git, *files)):
        return known, {}
    staged = index.list_staged_changes(git).keys() & changed
    if known.head and not staged:
        committed = read_knowledge(call, view.at(ViewMode.REVISION, known.head))
        return committed._replace(view=view), {}
    unstaged = {*index.read_index_of_edited(git, changed), *(set(changed) - staged)}
    cause = review_reasons.SETTINGS_PARTLY_STAGED()
    return known, {paths.join(view.root, file): cause for file in sorted(unstaged) if staged}


def find_rules(call: Call, change: CheckoutChange) -> list[Rule]:
    """The rules that bind a change. Most commits of most repositories have none."""
    if not (rules := collect_binding_rules(change)) or not change.files:
        return rules
    return follow_moved_paths(
        rules, gather_moved_patterns(call, read_knowledge(call, change.after.view))
    )


def _list_own_files(call: Call, span: Range, head: str | None) -> list[ChangedFile]:
    repository = call.repository(span.view)
    git = repository.git

    def since(base: str | None) -> list[ChangedFile]:
        if span.view.commit and base:
            return diffs.diff_commits(git, base, span.view.commit)
        return (
            diffs.diff_index(git, base)
            if span.is_staged
            else diffs.diff_working_tree(git, base, span.only)
        )

    files = since(span.base)
    for parent in repository.list_merging() if span.base == head and not span.view.commit else ():
        files = select_merge_changes(files, since(parent))
    return files


def _list_submodule_ranges(
    call: Call, outer: Range, own: Sequence[ChangedFile]
) -> Iterator[tuple[str, Range | None, Refusal | None]]:
    """Each runs from the old pin to the new one or to the working tree, unless one is not fetched.

    A submodule that was just added starts at its own HEAD, since its files are not new work.
    """
    view, moved = outer.view, {file.path: file for file in own if file.content == "gitlink"}
    live = {}
    if view.checkout and outer.is_read_from_disk():
        for path, declared in call.relations().declared_submodules(view.checkout).items():
            is_asked = not outer.only or any(paths.is_within(f, path) for f in outer.only)
            if is_asked and (checkout := call.decide(lambda r: r.checkout_of(declared))):  # noqa: B023
                live[str(path)] = call.view(checkout)
    for path in sorted({*live, *moved}):
        link = moved.get(path, ChangedFile(path, "modified", path))
        inner = live.get(path)
        if inner is None and link.old_id and link.new_id:
            from kontext.app.knowledge.revisions import open_pin

            inner = open_pin(call, view, path, link.new_id)
            if inner is None:
                unread = reasons.PIN_UNREADABLE(commit=link.new_id[:12], path=path)
                call.notes.add(unread)
                yield path, None, unread
        if inner is None:
            continue
        repository, base, doubt = call.repository(inner), link.old_id, None
        if base and not repository.objects.commit(base):
            doubt = review_reasons.OLD_PIN_NOT_FETCHED(commit=base[:12], path=path)
            call.notes.add(doubt)
            base = None
        only = [
            paths.strip_folder(path, file) for file in outer.only if paths.is_within(file, path)
        ]
        base = base or inner.commit or repository.head().commit
        yield path, Range(inner, base, False, paths.join(outer.path, path), only), doubt


def find_range(call: Call, view: View, asked: str | None) -> Result[Range, Refusal]:
    """From where HEAD left `asked`, or else the default branch, to the working tree.

    If the view is of a commit, that takes the place of both, and `asked` must be given.
    """
    return _find_asked_range(call, view, asked) if asked else _find_default_range(call, view)


def find_uncommitted_range(call: Call, checkout: Checkout, *, is_staged: bool = False) -> Range:
    """From HEAD, under the rules that the default branch has adopted or retired meanwhile."""
    span = Range(call.view(checkout), call.repository(checkout).head().commit, is_staged)
    ahead = find_branch_with_other_rules(call, checkout)
    return span._replace(target=ahead.tip, target_fork=ahead.fork) if ahead else span


def _find_asked_range(call: Call, view: View, asked: str) -> Result[Range, Refusal]:
    repository, is_shallow = call.repository(view), directories.is_shallow(view.dirs)
    tip, head = repository.objects.commit(asked), view.commit or repository.head().commit
    if tip is None and is_shallow:
        return Failure(explain_missing_base(asked, has_its_tip=False))
    if tip is None:
        from kontext.app.knowledge.revisions import resolve_commit

        return resolve_commit(call, view, asked).map(lambda commit: Range(view, commit))
    fork = repository.find_fork_point(tip, head, *repository.list_merging()) if head else tip
    base = choose_asked_base(asked, fork, is_shallow=is_shallow)
    return base.map(lambda commit: Range(view, commit, target=tip if tip != commit else None))


def _find_default_range(call: Call, view: View) -> Result[Range, Refusal]:
    repository = call.repository(view)
    if (position := find_position(call, view, *repository.list_merging())) is None:
        return Success(Range(view, None))

    def add_target(base: str) -> Range:
        if position.default is None or base != position.fork:  # only the last commit is reviewed
            return Range(view, base, doubt=explain_doubtful_base(position))
        tips = position.default.list_tips_apart_from(position.branch)
        tip = find_newest_tip(repository, tips).commit
        fork = repository.find_fork_point(tip, base)
        return Range(view, base, target=None if fork == tip else tip, target_fork=fork)

    return choose_default_base(position).map(add_target)


def find_position(call: Call, view: View, *merging: str) -> BranchPosition | None:
    """Where HEAD stands towards the default branch. None before the first commit."""
    repository = call.repository(view)
    branch, head = repository.head()
    if head is None:
        return None
    default = find_default_branch(repository)
    fork = find_fork_from_default(repository, default, *merging) if default else None
    branches = {} if default else repository.objects.list_branches()
    return BranchPosition(
        branch=branch,
        head=head,
        parent=repository.objects.commit(f"{head}~1") if fork in (None, head) else None,
        default=default,
        fork=fork,
        is_ambiguous=has_several_branches(branches),
        is_shallow=directories.is_shallow(view.dirs),
        is_only_copy=bool(branches) and not any(ref.startswith(REMOTES) for ref in branches),
    )
