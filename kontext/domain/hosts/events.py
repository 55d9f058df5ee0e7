"""The events that hosts send to a hook, and the files that their tool calls name.

A hook runs at every tool call, so this module and those that it imports stay light.
"""

import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from kontext.domain import limits
from kontext.domain.hosts.actors import Actor, identify_actor
from kontext.domain.hosts.fields import (
    Fields,
    get_name,
    get_text,
    get_texts,
    is_usable_name,
    parse_fields,
)
from kontext.domain.hosts.host import Dialect, Moment, Notice
from kontext.domain.hosts.named_files import (
    NamedFile,
    find_files_in_prompt,
    find_patched_files,
    strip_hook_text,
)
from kontext.domain.hosts.registry import HOSTS

if TYPE_CHECKING:
    from kontext.domain.search.subjects import Query

# Hosts run each other's hooks, so every host's names count in any call.
_TOOLS = [host.tools for host in HOSTS.values()]
_SHELLS = {"bash", *(name for tools in _TOOLS for name in tools.shells)}
_PATHS = dict.fromkeys(["file_path", *(name for tools in _TOOLS for name in tools.paths)])
_PATH_LISTS = [name for tools in _TOOLS for name in tools.path_lists]
_EDIT_LISTS = [name for tools in _TOOLS for name in tools.edit_lists]
_PATCHES = ("command", "input", "patch", "patchText")
_EDITING_WORDS = ("edit", "write", "replace", "create", "patch", "insert")


_ABOUT_FILES = (Moment.PROMPT, Moment.BEFORE_TOOL, Moment.AFTER_TOOL)
_COMPACTIONS = ("compact", "compress")
_STARTS_AFRESH = (*_COMPACTIONS, "clear")  # the `source` of a start with an empty context


class HookEvent(NamedTuple):
    dialect: Dialect
    name: str
    moment: Moment
    cwd: str | None
    listener: str | None  # whose context a reply lands in; None if the host does not say
    occasion: str | None = None  # the same for each copy, where two files ask for one event
    named: tuple[NamedFile, ...] = ()
    partial_paths: tuple[str, ...] = ()  # a prompt's words that may name files in other folders
    is_fresh_start: bool = False  # the session starts again, compacted or cleared
    is_compacted: bool = False
    transcript: str | None = None
    is_prolonged: bool = False  # a hook has already kept this turn from ending
    prompt: str = ""
    turn_prompt: str = ""  # what the user began the turn with, if the host repeats it at the end
    subject: "Query | None" = None  # what the prompt is about, unless it is a chore
    actor: Actor = Actor()
    roots: tuple[str, ...] = ()  # the folders of the host's workspace, if it names them
    tool: str = ""
    is_command: bool = False  # the tool is a shell

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.path for each in self.named))

    @property
    def edited(self) -> tuple[str, ...]:
        """The files that the tool has just changed."""
        return self.being_edited if self.moment is Moment.AFTER_TOOL else ()

    @property
    def being_edited(self) -> tuple[str, ...]:
        """The files that the tool is about to change, or has just changed."""
        return tuple(dict.fromkeys(each.path for each in self.named if each.is_edited))

    @property
    def begins_turn(self) -> bool:
        """A subagent's prompt, and the start that follows a compaction, come within a turn."""
        if self.moment is Moment.START:
            return not self.is_compacted
        return not self.actor.agent and self.moment in (Moment.PROMPT, Moment.TURN_START)

    @property
    def is_idle(self) -> bool:
        return self.moment in (Moment.BEFORE_TOOL, Moment.AFTER_TOOL) and not self.named


def parse_event(flag: str, sent: Fields) -> HookEvent | None:
    """None for an event that kontext has no part in. `flag` is the word after `--host`."""
    if (recognised := _recognise_sender(flag, _use_common_names(sent))) is None:
        return None
    dialect, fields = recognised
    name = fields["hook_event_name"]
    if (moment := dialect.moments.get(name)) is None:
        return None
    if moment is Moment.SUBAGENT_END and not get_name(fields, "agent_id"):
        moment = Moment.CONTEXT_LOST  # What it was told has counted as told to its parent.
    named = (each for each in _find_files(dialect, moment, fields) if is_usable_name(each.path))
    actor = identify_actor(fields)
    is_unnamed_subagent = moment is Moment.SUBAGENT_START and "agent_id" not in fields
    event = HookEvent(
        dialect,
        name,
        moment,
        cwd=get_name(fields, "cwd"),
        listener=None if is_unnamed_subagent else actor.listener,
        named=tuple(islice(dict.fromkeys(named), limits.PATHS_PER_TOOL_CALL)),
        is_fresh_start=moment is Moment.START and fields.get("source") in _STARTS_AFRESH,
        is_compacted=fields.get("source") in _COMPACTIONS,
        actor=actor,
        roots=tuple(filter(is_usable_name, get_texts(fields, "roots"))),
        tool=(tool := get_name(fields, "tool_name") or ""),
        is_command=is_shell(tool),
        is_prolonged=bool(fields.get("stop_hook_active")),
        transcript=get_name(fields, "transcript_path"),
        prompt=_get_prompt(fields) if moment is Moment.PROMPT else "",
        turn_prompt=get_text(fields, "prompt") if moment is Moment.TURN_END else "",
    )
    if event.is_idle and not event.is_command:
        return None
    return event._replace(occasion=_identify_occasion(event, fields))


def format_reply(event: HookEvent, text: str) -> str:
    """A reply holds only text, because a permission decision would skip the user's own prompt."""
    if isinstance(text, Notice) and event.dialect.shows_notices:
        return json.dumps({"systemMessage": text})
    return json.dumps(event.dialect.build_reply(event.name, event.moment, text))


def is_shell(tool: str) -> bool:
    return tool.lower() in _SHELLS


def find_files_in_call(tool: str, arguments: Fields) -> Iterator[NamedFile]:
    if is_shell(tool):
        from kontext.domain.hosts.shell import find_files_in_command

        yield from find_files_in_command(arguments)
    elif not tool.lower().startswith("mcp"):  # An MCP tool's paths may be another machine's.
        is_edit = any(word in tool.lower() for word in _EDITING_WORDS)
        for path in _list_paths(arguments):
            yield NamedFile(path, is_certain=True, is_edited=is_edit)
        for name in _PATCHES:
            for text in get_texts(arguments, name):
                yield from find_patched_files(text)


def _list_paths(arguments: Fields) -> Iterator[str]:
    lists = (edits for edits in map(arguments.get, _EDIT_LISTS) if isinstance(edits, list))
    for each in [arguments, *(edit for edits in lists for edit in edits)]:
        if isinstance(each, dict):
            yield from (each[name] for name in _PATHS if isinstance(each.get(name), str))
    for name in _PATH_LISTS:
        yield from get_texts(arguments, name)


def _use_common_names(sent: Fields) -> Fields:
    names = (pair for host in HOSTS.values() for pair in host.field_names.items())
    renamed = {common: sent[own] for own, common in names if sent.get(own)}
    return {"hook_event_name": "", **sent, **renamed}


def _recognise_sender(flag: str, fields: Fields) -> tuple[Dialect, Fields] | None:
    """Hosts run each other's files, so the event says more about its sender than `--host` does."""
    usual = HOSTS[flag].dialect if flag in HOSTS else None
    if usual is None or not isinstance(fields["hook_event_name"], str):
        return None
    claims = (host.claim_event(flag, fields) for host in HOSTS.values() if host.claim_event)
    return next(filter(None, claims), (usual, fields))


def _identify_occasion(event: HookEvent, fields: Fields) -> str | None:
    if not event.dialect.may_send_copies:
        return None
    if event.moment in (Moment.START, Moment.SUBAGENT_START):
        start = "start again" if fields.get("source") == "resume" else "start"
        return "afresh" if event.is_fresh_start else start
    stamp = get_name(fields, "tool_use_id") or get_name(fields, "timestamp")
    return stamp and json.dumps([event.name, stamp, *event.files[:1]])


def _get_prompt(fields: Fields) -> str:
    prompt = fields.get("prompt")
    is_short = isinstance(prompt, str) and len(prompt) <= limits.HOOK_TEXT_CHARACTERS
    return strip_hook_text(str(prompt)) if is_short else ""


def _find_files(dialect: Dialect, moment: Moment, fields: Fields) -> Iterable[NamedFile]:
    if moment is Moment.PROMPT:
        return find_files_in_prompt(_get_prompt(fields))
    if moment not in _ABOUT_FILES:
        return ()
    tool, given = get_name(fields, "tool_name") or "", fields.get("tool_input")
    arguments = given if isinstance(given, dict) else parse_fields(given) or {"command": given}
    named = find_files_in_call(tool, arguments)
    if moment is Moment.AFTER_TOOL and is_shell(tool) and dialect.is_asked_before_tools:
        # The files that it only read were answered before it ran, and those that it made exist.
        return (each._replace(is_certain=False) for each in named if each.is_edited)
    return named
