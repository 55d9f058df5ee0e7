"""`kontext hook`, which hosts and git run. It starts often, so it does without click."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING

from kontext.adapters.cache import activity_log
from kontext.adapters.disk.named_files import find_files, find_partial_paths
from kontext.domain import limits
from kontext.domain.hosts.actors import Actor, identify_actor
from kontext.domain.hosts.fields import Fields, get_name, get_object, get_text, parse_fields
from kontext.domain.text import decode

if TYPE_CHECKING:
    from kontext.app.session import Session
    from kontext.domain.search.subjects import Query

_GIT_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg")
_LARGEST_EVENT = 64 * 1024 * 1024  # one may hold the whole file that is being written


def run_hook(arguments: Sequence[str], start: str = ".") -> int:
    """The exit status. Nothing but a failed check may stop an agent's tool or a commit."""
    if arguments and arguments[0] in _GIT_HOOKS:
        try:
            session = _open_session(start)
            return _run_git_hook(session, *arguments) if session else 0
        except Exception as error:
            print(f"kontext: {arguments[0]} was skipped: {error}", file=sys.stderr)
            return 0
    with suppress(Exception):
        _run_agent_hook([word for each in arguments for word in each.split("=", 1)], start)
    return 0


def _open_session(start: str) -> Session | None:
    from kontext.app.session import open_session

    return open_session(start, os.environ).value_or(None)


def _run_agent_hook(arguments: Sequence[str], start: str) -> None:
    if len(arguments) != 2 or arguments[0] != "--host" or sys.stdin.isatty():
        return
    sent = parse_fields(decode(sys.stdin.buffer.read(_LARGEST_EVENT)))
    if _is_command_without_files(sent, start):
        is_before = get_text(sent, "hook_event_name").lower().startswith("pre")
        _log_command(
            os.path.join(start, get_text(sent, "cwd")), identify_actor(sent), is_before=is_before
        )
        return
    from kontext.domain.hosts.events import format_reply, parse_event
    from kontext.domain.hosts.host import Moment

    if (event := parse_event(arguments[1], sent)) is None:
        return
    folder, named = os.path.join(start, event.cwd or _choose_root(event.roots)), event.named
    if not os.path.isdir(folder):  # The worktree was removed, but absolute paths still have owners.
        folder, named = "/", tuple(each for each in named if os.path.isabs(each.path))
    if event.is_command:
        _log_command(folder, event.actor, is_before=event.moment is Moment.BEFORE_TOOL)
    partial_paths = find_partial_paths(named, folder) if event.moment is Moment.PROMPT else ()
    event = event._replace(named=find_files(named, folder), partial_paths=partial_paths)
    if event.prompt:
        event = event._replace(subject=_read_subject(event.prompt))
    if event.is_idle or not (session := _open_session(folder)):
        return
    from kontext.app.hooks.agent import compose_context

    if context := compose_context(session, event):
        print(format_reply(event, context), flush=True)


def _read_subject(prompt: str) -> Query | None:
    from kontext.adapters.cache.stemmer import stem_words
    from kontext.adapters.errors import MachineError
    from kontext.domain.search.subjects import read_prompt

    try:
        return read_prompt(prompt, stem_words)
    except MachineError:  # Without SQLite's stemmer, the files that it names are still answered.
        return None


def _choose_root(roots: Sequence[str]) -> str:
    """Of a workspace's folders, the first with a store, or else the first checkout."""
    marked = (r for mark in (".ai", ".git", "") for r in roots if os.path.exists(f"{r}/{mark}"))
    return next(marked, "")


def _log_command(folder: str, actor: Actor, *, is_before: bool) -> None:
    """Any command may change any file. Where there are rules, its time will tell whose it was."""
    logs = activity_log.find_logs_near(folder)
    activity_log.append_row(logs, *actor, "before" if is_before else "after")


def _is_command_without_files(sent: Fields, start: str) -> bool:
    """Most events are such commands. No host gets a reply to one, so no host is loaded for it."""
    arguments, cwd = get_object(sent, "tool_input"), get_name(sent, "cwd")
    if get_text(sent, "tool_name").lower() != "bash" or not (arguments and cwd):
        return False
    from kontext.domain.hosts.shell import find_files_in_command

    named = list(islice(find_files_in_command(arguments), limits.PATHS_PER_TOOL_CALL))
    is_complete = len(named) < limits.PATHS_PER_TOOL_CALL
    return is_complete and not find_files(named, os.path.join(start, cwd))


def _run_git_hook(session: Session, name: str, *arguments: str) -> int:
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
