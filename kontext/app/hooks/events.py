"""From a host's event to its reply. Most events need none, and load only what shows that."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from kontext.adapters.cache import activity_log
from kontext.adapters.cache.undo import Write
from kontext.adapters.disk.named_files import find_files, find_partial_paths
from kontext.domain import limits
from kontext.domain.hosts.actors import Actor, identify_actor
from kontext.domain.hosts.fields import Fields, get_name, get_object, get_text, parse_fields
from kontext.domain.text import decode

if TYPE_CHECKING:
    from kontext.domain.hosts.events import HookEvent
    from kontext.domain.search.subjects import Query


def answer_event(
    host: str, data: bytes, start: str, compose: Callable[[str, HookEvent], str]
) -> str:
    """The line to print, or nothing. `compose` gives the context for an event in a folder."""
    sent = parse_fields(decode(data))
    if _is_command_without_files(sent, start):
        is_before = get_text(sent, "hook_event_name").lower().startswith("pre")
        folder = os.path.join(start, get_text(sent, "cwd"))
        _log_command(folder, identify_actor(sent), sent, is_before=is_before)
        return ""
    from kontext.domain.hosts.events import format_reply, parse_event
    from kontext.domain.hosts.host import Moment

    if (event := parse_event(host, sent)) is None:
        return ""
    folder, named = os.path.join(start, event.cwd or _choose_root(event.roots, start)), event.named
    if not os.path.isdir(folder):  # The worktree was removed, but absolute paths still have owners.
        folder, named = "/", tuple(each for each in named if os.path.isabs(each.path))
    if event.is_command:
        _log_command(folder, event.actor, sent, is_before=event.moment is Moment.BEFORE_TOOL)
    partial_paths = find_partial_paths(named, folder) if event.moment is Moment.PROMPT else ()
    event = event._replace(named=find_files(named, folder), partial_paths=partial_paths)
    if event.prompt:
        event = event._replace(subject=_read_subject(event.prompt))
    context = "" if event.is_idle else compose(folder, event)
    return format_reply(event, context) if context else ""


def answer_alone(host: str, data: bytes, start: str, abandoned: Sequence[Write]) -> str:
    """Answer in this process, after taking back what a server did for the same event."""
    if abandoned:
        _take_back(abandoned)
    return answer_event(host, data, start, _compose_alone)


def _take_back(writes: Sequence[Write]) -> None:
    from kontext.adapters.cache import hook_memory

    with hook_memory.shorten_lock_wait():
        for kind, *arguments in reversed(writes):
            kept_by = hook_memory if kind == hook_memory.WRITE_KIND else activity_log
            kept_by.take_back(*arguments)


def _compose_alone(folder: str, event: HookEvent) -> str:
    from kontext.app.hooks.agent import compose_context
    from kontext.app.session import open_session

    return open_session(folder, os.environ).map(lambda it: compose_context(it, event)).value_or("")


def _read_subject(prompt: str) -> Query | None:
    from kontext.adapters.cache.stemmer import stem_words
    from kontext.adapters.errors import MachineError
    from kontext.domain.search.subjects import read_prompt

    try:
        return read_prompt(prompt, stem_words)
    except MachineError:  # Without SQLite's stemmer, the files that it names are still answered.
        return None


def _choose_root(roots: Sequence[str], start: str) -> str:
    """Of a workspace's folders, the first with a store, or else the first checkout."""
    marks = ((root, mark) for mark in (".ai", ".git", "") for root in roots)
    return next((it[0] for it in marks if os.path.exists(os.path.join(start, *it))), "")


def _log_command(folder: str, actor: Actor, sent: Fields, *, is_before: bool) -> None:
    """Any command may change any file. Where there are rules, its time will tell whose it was."""
    from kontext.domain.hosts.shell import find_copied_revisions

    if logs := activity_log.find_logs_near(folder):
        copied = find_copied_revisions(get_object(sent, "tool_input"))
        activity_log.append_row(logs, *actor, "before" if is_before else "after", {}, copied)


def _is_command_without_files(sent: Fields, start: str) -> bool:
    """Most events are such commands. No host gets a reply to one, so no host is loaded for it."""
    arguments, cwd = get_object(sent, "tool_input"), get_name(sent, "cwd")
    if get_text(sent, "tool_name").lower() != "bash" or not (arguments and cwd):
        return False
    from kontext.domain.hosts.shell import find_files_in_command

    named = list(islice(find_files_in_command(arguments), limits.PATHS_PER_TOOL_CALL))
    is_complete = len(named) < limits.PATHS_PER_TOOL_CALL
    return is_complete and not find_files(named, os.path.join(start, cwd))
