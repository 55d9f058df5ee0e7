"""`kontext hook NAME`, as git and the pre-commit framework run it."""

import os
import sys
from collections.abc import Sequence

from kontext.app.session import Session, open_session


def run_git_hook(arguments: Sequence[str], start: str) -> int:
    """The exit status. Nothing but a failed check may stop a commit."""
    try:
        session = open_session(start, os.environ).value_or(None)
        return _run_named_hook(session, *arguments) if session else 0
    except Exception as error:
        print(f"kontext: {arguments[0]} was skipped: {error}", file=sys.stderr)
        return 0


def _run_named_hook(session: Session, name: str, *arguments: str) -> int:
    if name == "pre-commit":
        return _run_pre_commit(session, arguments)
    from kontext.app.hooks.git import finish_message, prepare_message

    if not arguments:
        raise ValueError("git passes it the file that holds the message")
    (finish_message if name == "commit-msg" else prepare_message)(session, arguments)
    return 0


def _run_pre_commit(session: Session, files: Sequence[str]) -> int:
    from kontext.app.hooks.git import has_unstaged_among, review_staged

    start, end = (session.environment.get(f"PRE_COMMIT_{it}_REF") for it in ("FROM", "TO"))
    if start or (
        files and "PRE_COMMIT" in session.environment and has_unstaged_among(session, files)
    ):
        from kontext.app.hooks.pre_commit_run import review_commits

        report, has_failed = review_commits(session, start, end)
    elif _check_staged_entries(session):
        return 1
    else:
        report, has_failed = review_staged(session)
    if report:
        print(report, file=sys.stderr)
    return int(has_failed)


def _check_staged_entries(session: Session) -> int:
    from kontext.app.review.check import CheckRequest
    from kontext.app.table import perform
    from kontext.domain.refusals import is_successful

    checked = perform(session, CheckRequest(staged=True))
    if not is_successful(checked):
        print(f"kontext: pre-commit was skipped: {checked.failure()}", file=sys.stderr)
    elif checked.unwrap()._has_failed():
        advice = "kontext: mend and stage these, or skip the check with `git commit --no-verify`."
        print(f"{checked.unwrap()}\n{advice}", file=sys.stderr)
        return 1
    elif checked.unwrap()._has_renames:
        print(checked.unwrap(), file=sys.stderr)
    return 0
