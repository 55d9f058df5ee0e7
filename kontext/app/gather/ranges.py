"""What a range of commits changed, in a checkout and in the submodules that it moved."""

from collections.abc import Sequence
from typing import NamedTuple

from kontext.adapters import clock
from kontext.adapters.git import history
from kontext.adapters.git.objects import GITLINK
from kontext.app.gather.knowledge import knowledge_of
from kontext.app.gather.notes import Notes
from kontext.app.gather.revisions import pinned
from kontext.app.gather.topology import Call
from kontext.domain import limits, reasons
from kontext.domain.knowledge.fallback_branch import fallback_branches
from kontext.domain.knowledge.freshness import CommitChange
from kontext.domain.knowledge.snapshot import CheckoutKnowledge
from kontext.domain.knowledge.view import View
from kontext.domain.refusals import Noted
from kontext.domain.review.drift import Span, default_base, through_gitlinks


class ChangedCheckout(NamedTuple):
    knowledge: CheckoutKnowledge
    span: Span
    changes: Sequence[CommitChange]  # with the files that changed in moved submodules


def base_of(call: Call, knowledge: CheckoutKnowledge, asked: str | None) -> str | None:
    """Where HEAD left the commit that was asked for, or by default the default branch."""
    repository, head = call.repository(knowledge.view), knowledge.head
    if head is None:
        return asked

    def fork_point(commit: str) -> str:
        return repository.git.line("merge-base", commit, head) or commit

    if asked:
        return fork_point(asked)
    default = fallback_branches(repository.objects.branches(), None)[:1]
    forked = fork_point(default[0][1]) if default else None
    return default_base(head, forked, repository.objects.commit("HEAD~1"))


def changed_checkouts(
    call: Call, view: View, base: str, tip: str, depth: int = limits.SUBMODULE_DEPTH
) -> Noted[list[ChangedCheckout]]:
    """The submodules whose gitlinks the range moved, then the checkout itself."""
    knowledge, notes, found, moved = knowledge_of(call, view), Notes(), [], {}
    span = _span(call, knowledge, base, tip)
    changes, objects = span.changes(clock.utc()), call.repository(view).objects
    touched = {file for change in changes for file in change.files} if depth else set()
    pins = {p: i.id for p, i in objects.files(tip).items() if i.mode == GITLINK and p in touched}
    for path, before in sorted(objects.items(base, pins).items()):
        if before.mode != GITLINK or before.id == pins[path]:
            continue
        inner = _checkout_at_or_after(call, view, path, pins[path]) or pinned(
            call, view, path, pins[path]
        )
        if inner and call.repository(inner).objects.commit(before.id):
            found += notes.take(changed_checkouts(call, inner, before.id, pins[path], depth - 1))
            moved[path] = sorted({file for change in found[-1].changes for file in change.files})
        else:
            lacking = before.id if inner else pins[path]
            notes.add(reasons.PIN_UNREADABLE(commit=lacking[:12], path=path))
    return notes.on([*found, ChangedCheckout(knowledge, span, through_gitlinks(changes, moved))])


def _span(call: Call, knowledge: CheckoutKnowledge, base: str, tip: str) -> Span:
    repository, head = call.repository(knowledge.view), knowledge.head or tip

    def between(older: str, newer: str) -> list[CommitChange]:
        parents = history.ancestry(repository.git, newer, older)
        return history.changes(repository, parents, call.session.progress) if parents else []

    ancestry = history.ancestry(repository.git, head)
    return Span(tip, ancestry, between(base, tip), between(tip, head), between(tip, base))


def _checkout_at_or_after(call: Call, outer: View, path: str, commit: str) -> View | None:
    """The submodule's working tree, if its HEAD descends from the commit."""
    declared = outer.checkout and call.relations().declared_submodules(outer.checkout).get(path)
    if not declared or not (checkout := call.decide(lambda r: r.checkout_of(declared))):
        return None
    repository, head = call.repository(checkout), knowledge_of(call, checkout).head
    is_known = head is not None and repository.objects.commit(commit) is not None
    descends = is_known and repository.git.line("merge-base", commit, head or "") == commit
    return call.view(checkout) if descends else None
