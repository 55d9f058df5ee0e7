"""What the git hooks do to a commit."""

from collections.abc import Sequence

from kontext.adapters.git.hooks import MessageFile, PendingTrailers
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.review.before_after import read_staged
from kontext.app.session import Session
from kontext.domain.git_hooks import messages
from kontext.domain.knowledge.trailers import render_trailers
from kontext.domain.routing.confinement import Effect


def report_staged_violations(session: Session) -> str:
    """The report on the staged change, if it breaks a rule."""
    from kontext.app.review.changes import Range
    from kontext.app.review.violations import find_binding_breaches

    with Call(session, Effect.READ) as call:
        if (home := call.home) is None:
            return ""
        span = Range(call.view(home), call.repository(home).head().commit, is_staged=True)
        found = find_binding_breaches(call, span).value_or(())
        if not any(breaches for _, breaches in found):
            return ""
        from kontext.app.review.violations import report_violations

        parts = [change for change, _ in found]
        shown = [
            each
            for change, breaches in found
            for each in report_violations(call, change, breaches, parts, is_staged=True)
        ]
    from kontext.domain.review import formats
    from kontext.domain.review.warnings import explain_waiver

    lines = formats.format_violations("This commit breaks the team's rules", shown)
    return "\n".join([*lines, explain_waiver({each.ref for each in shown})]).lstrip()


def prepare_message(session: Session, arguments: Sequence[str]) -> None:
    """Add the trailers now, or, to a message that is yet to be written, once it has been.

    Trailers would make an empty message or an untouched template count as a message.
    """
    # The pre-commit framework passes the source in the environment.
    file, source, *_ = *arguments, session.environment.get("PRE_COMMIT_COMMIT_MSG_SOURCE", "")
    with Call(session, Effect.READ) as call:
        if (home := call.home) is None:
            return
        message_file = MessageFile(call.repository(home).git, file)
        message_file.take_due()
        if source == "merge" or message_file.is_replayed():
            return
        knowledge = read_knowledge(call, home)
        staged = read_staged(call, knowledge)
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
