"""What the git hooks do to a commit."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kontext.adapters.git.hooks import MessageFile, PendingTrailers
from kontext.adapters.git.index import list_staged_changes
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.review.before_after import read_staged
from kontext.app.session import Session
from kontext.domain.git_hooks import messages
from kontext.domain.knowledge.trailers import render_trailers
from kontext.domain.refusals import is_successful
from kontext.domain.routing.confinement import Effect

if TYPE_CHECKING:
    from kontext.app.review.violations import Judgement
    from kontext.domain.review.change import CheckoutChange
    from kontext.domain.review.report import Violation


def has_unstaged_among(session: Session, files: Sequence[str]) -> bool:
    """The pre-commit framework names only staged files, unless it is told to look at others."""
    with Call(session, Effect.READ) as call:
        staged = list_staged_changes(call.repository(call.home).git) if call.home else {}
    return not staged.keys() >= set(files)


def review_staged(session: Session) -> tuple[str, bool]:
    """What to print, and whether the commit is stopped. Only a violation stops it."""
    from kontext.app.review.changes import find_uncommitted_range, read_changes
    from kontext.domain.review.unchecked import find_unchecked, mark_unchecked

    with Call(session, Effect.READ) as call:
        if (home := call.home) is None:
            return "", False
        parts = read_changes(call, find_uncommitted_range(call, home, is_staged=True))
        unchecked = [] if is_successful(parts) else [mark_unchecked("this commit", parts.failure())]
        shown: list[Violation] = []
        for change, rules, scopes, breaches in _judge_commit(call, parts.value_or([])):
            unchecked += find_unchecked(change, rules, scopes)
            if binding := [each for each in breaches if each.is_binding]:
                from kontext.app.review.violations import report_violations

                shown += report_violations(call, change, binding)
    if not (shown or unchecked):
        return "", False
    from kontext.domain.review import formats

    lines = [
        *formats.format_violations("This commit breaks the team's rules", shown),
        *formats.advise_on_violations(shown),
        *formats.format_unchecked(list(dict.fromkeys(unchecked)), "kontext could not check"),
    ]
    return "\n".join(lines).lstrip(), bool(shown)


def _judge_commit(call: Call, parts: Sequence[CheckoutChange]) -> list[Judgement]:
    """The commit that an amend replaces counts for `changes_with`, on any branch."""
    from kontext.app.review.violations import judge_parts

    found = judge_parts(call, parts, is_one_commit=True)
    if not found or all(each.kind != "changes_with" for each in found[0].breaches):
        return found
    from kontext.adapters.git import amending, diffs

    own = parts[0]
    git = call.repository(own.after.view).git
    if not (own.base and amending.is_amending(git)):
        return found
    amended = diffs.diff_each_commit(git, [own.base])
    earlier = [file.path for file in amended.get(own.base, ())]
    return judge_parts(call, [own._replace(earlier=earlier), *parts[1:]], is_one_commit=True)


def prepare_message(session: Session, arguments: Sequence[str]) -> None:
    """Add the trailers now, or, to a message that is yet to be written, once it has been.

    Trailers would make an empty message or an untouched template count as a message.
    """
    from kontext.adapters.git.amending import find_base_of_amend, is_amending

    file, *origin = arguments
    # The pre-commit framework passes the message's origin in the environment.
    names = ("PRE_COMMIT_COMMIT_MSG_SOURCE", "PRE_COMMIT_COMMIT_OBJECT_NAME")
    source, *commit = origin or [session.environment.get(name, "") for name in names]
    with Call(session, Effect.READ) as call:
        if (home := call.home) is None:
            return
        git = call.repository(home).git
        message_file = MessageFile(git, file)
        message_file.take_due()
        if source == "merge" or message_file.is_replayed():
            return
        knowledge = read_knowledge(call, home)
        # An amend that replaces the message loses its trailers, so the whole commit is read.
        is_new_message = source == "message" or (source == "commit" and commit != ["HEAD"])
        base = find_base_of_amend(git) if is_new_message and is_amending(git) else None
        staged = read_staged(call, knowledge, base)
        if not (trailers := render_trailers(staged.catalog, staged.contents, knowledge.settings)):
            return
        message = message_file.read()
        # git sets GIT_EDITOR to `:` for its hooks when it will open no editor.
        is_final = source in ("message", "commit") and session.environment.get("GIT_EDITOR") == ":"
        setting = None if is_final else message_file.comment_setting()
        mark = messages.find_comment_mark(message, setting, is_final=is_final)
        said = messages.list_message_lines(message, mark)
        if not said or source == "template":
            message_file.leave(PendingTrailers(trailers, mark, said))
        elif lacking := messages.list_missing_trailers(trailers, said):
            message_file.add_trailers(message, lacking, mark)


def finish_message(session: Session, arguments: Sequence[str]) -> None:
    """Add the trailers that waited for the editor, unless the author gave up."""
    with Call(session, Effect.READ) as call:
        if (home := call.home) is None:
            return
        message_file = MessageFile(call.repository(home).git, arguments[0])
        if (due := message_file.take_due()) is None:
            return
        message = message_file.read()
        said = messages.list_message_lines(message, due.mark)
        if (
            said
            and said != due.offered
            and (lacking := messages.list_missing_trailers(due.trailers, said))
        ):
            message_file.add_trailers(message, lacking, due.mark)
