"""What an agent sends during a turn, turned into conversation events and questions for the user."""

import asyncio
import difflib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import count
from typing import Any, Literal

from acp import schema

from kontext.domain.projects.changes import FILE_KINDS
from kontext.domain.projects.conversation import (
    Ask,
    Attachment,
    Event,
    Notice,
    Option,
    Permission,
    Plan,
    PlanStep,
    Tell,
    Text,
    ToolCall,
    Usage,
    find_refusing_option,
)

TextType = Literal["answer", "reasoning", "prompt"]


class Translator:
    """Gives the chunks of one message one id, and merges a tool call's partial updates."""

    def __init__(self, prefix: str, checkout: str) -> None:
        self._prefix, self._checkout = prefix, checkout
        self._plan = f"{prefix}-plan"  # a turn has one, which each new version replaces
        self._numbers = count(1)
        self._tools: dict[str, ToolCall] = {}
        self._earlier: set[str] = set()  # the ids of a replay's earlier turns, which may be reused
        self._announced: set[str] = set()  # the others are known only from a permission request
        self._open: tuple[TextType, str | None, str] | None = None  # the text still being written
        self.usage = Usage(f"{prefix}-usage")
        self.last_words = ""
        self.pieces = 0  # how many chunks of answers, reasoning and plans have come
        self.broken = self.has_held_error = False

    def event(self, update: object) -> Event | None:
        match update:
            case schema.UserMessageChunk():
                prompt = self._read_prompt(update)
                self._plan, self._earlier = f"{prompt.id}-plan", set(self._tools)
                return prompt
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)) if (
                self.broken
            ):
                self.last_words, self.has_held_error = text, True  # the turn's end reports it
            case schema.AgentMessageChunk():
                return self._read_chunk("answer", update.message_id, update.content)
            case schema.AgentThoughtChunk():
                return self._read_chunk("reasoning", update.message_id, update.content)
            case schema.ToolCallStart() | schema.ToolCallProgress():
                return self._read_tool(update)
            case schema.AgentPlanUpdate():
                self.pieces += 1
                steps = tuple(PlanStep(entry.content, entry.status) for entry in update.entries)
                return Plan(self._plan, steps)
            case schema.UsageUpdate(used=used, size=size, cost=cost):
                self.usage = replace(self.usage, context_used=used, context_size=size)
                if cost is not None:
                    self.usage = replace(self.usage, cost=cost.amount, currency=cost.currency)
            case schema.SessionUpdateTokenUsage(usage=tokens):
                self.count_tokens(tokens)
            case schema.SessionUpdateNotice():
                text = "\n".join(filter(None, [update.title, update.description]))
                return Notice(self._start_event(), text, update.severity)
            case schema.SessionInfoUpdate():
                # Codex ends a turn normally when its model fails, and says so only here.
                if status := _get_nested_text(update.field_meta, "codex", "threadStatus", "type"):
                    self.broken = status == "systemError"
            case _:
                pass
        return None

    @property
    def has_tools(self) -> bool:
        return bool(self._tools)

    def count_tokens(self, tokens: schema.Usage) -> None:
        def add(so_far: int | None, more: int | None) -> int | None:
            return so_far if more is None else (so_far or 0) + more

        self.usage = replace(
            self.usage,
            input_tokens=add(self.usage.input_tokens, tokens.input_tokens),
            output_tokens=add(self.usage.output_tokens, tokens.output_tokens),
        )

    def stop_tools(self) -> list[ToolCall]:
        """Mark the unfinished calls as stopped, whatever the agent goes on to say of them."""
        unfinished = {
            id: replace(call, status="stopped")
            for id, call in self._tools.items()
            if call.status in ("pending", "in_progress")
        }
        self._tools |= unfinished
        return [call for id, call in unfinished.items() if id in self._announced]

    def permission(
        self, call: schema.ToolCallUpdate, options: list[schema.PermissionOption]
    ) -> Permission:
        """An edit's arguments say what its diff says, so of those only the switches are shown."""
        raw = call.raw_input if isinstance(call.raw_input, Mapping) else {}
        own_diff = _get_nested_text(raw, "diff") if call.kind == "edit" else ""  # OpenCode's
        tool = self._update_tool(call.model_copy(update={"raw_input": None}) if own_diff else call)
        if diff := own_diff or tool.diff:
            shown = [_format_raw({key: True for key in raw if raw[key] is True}), diff]
        else:
            shown = [tool.input, tool.output]
        choices = tuple(Option(option.option_id, option.name, option.kind) for option in options)
        return Permission(self._start_event(), tool.title, "\n".join(filter(None, shown)), choices)

    def _start_event(self) -> str:
        self._open = None
        return f"{self._prefix}-{next(self._numbers)}"

    def _continue_text(self, type: TextType, message_id: str | None, text: str) -> Text:
        if self._open is None or self._open[:2] != (type, message_id):
            self._open = (type, message_id, self._start_event())
        return Text(self._open[2], text, type)

    def _read_prompt(self, update: schema.UserMessageChunk) -> Event:
        content = update.content
        if isinstance(content, schema.TextContentBlock):
            text = content.text
        elif (attachment := _read_attachment("", content)).name.startswith("kontext://"):
            text = attachment.name
        else:
            return replace(attachment, id=self._start_event())
        if update.message_id is None and "kontext://" not in text:
            self._open = None  # without ids, only an attachment is known to continue a message
        return self._continue_text("prompt", update.message_id, text + "\n")

    def _read_chunk(self, type: TextType, message_id: str | None, content: object) -> Event:
        if not isinstance(content, schema.TextContentBlock):
            self.pieces += 1
            return _read_attachment(self._start_event(), content)
        self.pieces += 1
        self.last_words = content.text
        return self._continue_text(type, message_id, content.text)

    def _read_tool(self, update: schema.ToolCallStart | schema.ToolCallProgress) -> Event | None:
        """OpenCode's plan is a call of its tool `todowrite`, and is shown once that has run."""
        if isinstance(update, schema.ToolCallStart) and update.tool_call_id in self._earlier:
            self._earlier.remove(update.tool_call_id)
            del self._tools[update.tool_call_id]
        call = self._update_tool(update)
        if (steps := _read_todos(update.raw_output)) is not None:
            return Plan(self._plan, steps)
        is_plan = call.title == "todowrite" or call.input.startswith('{"todos": ')
        if is_plan and call.status in ("pending", "in_progress"):
            return None
        self._announced.add(update.tool_call_id)
        return call

    def _name_files(self, call: ToolCall) -> str:
        """The title of a change of files, which agents may call just "write" or "Edit files"."""
        is_named = any(os.path.basename(path) in call.title for path in call.paths)
        if (
            call.kind not in FILE_KINDS
            or not call.paths
            or (is_named and call.title not in call.paths)
        ):
            return call.title
        return ", ".join(path.removeprefix(f"{self._checkout}/") for path in call.paths)

    def _update_tool(
        self, patch: schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate
    ) -> ToolCall:
        old = self._tools.get(patch.tool_call_id) or ToolCall(self._start_event())
        output = (
            "\n".join(filter(None, map(_format_tool_content, patch.content or []))) or old.output
        )
        # Codex sends a command's output beside the content.
        for key in ("terminal_output", "terminal_output_delta"):
            output += _get_nested_text(patch.field_meta, key, "data")
        edits = [
            each for each in patch.content or [] if isinstance(each, schema.FileEditToolCallContent)
        ]
        status = _read_command_status(patch.raw_output) or patch.status or old.status
        new = replace(
            old,
            title=patch.title or old.title,
            kind=patch.kind or old.kind,
            status=old.status if old.status == "stopped" else status,
            input=_format_raw(patch.raw_input) or old.input,
            output=output or _format_raw(patch.raw_output),
            diff="\n".join(map(_format_tool_content, edits)) or old.diff,
            paths=tuple(each.path for each in patch.locations or edits) or old.paths,
        )
        self._tools[patch.tool_call_id] = new = replace(new, title=self._name_files(new))
        return new


class Listener:
    """The client's side of the protocol. It offers the agent no files and no terminal."""

    def __init__(self, checkout: str, *, keeps_grants: bool) -> None:
        """With `keeps_grants`, "always" is remembered here, and the agent only hears "once"."""
        self._grants: set[str] | None = set() if keeps_grants else None
        self.has_grants = False
        self.fault: asyncio.Future[Exception] = asyncio.Future()
        self.translator = Translator("history", checkout)
        self.tell: Tell = lambda _: None
        self.ask: Ask | None = None
        self.questions: set[asyncio.Future[str | None]] = set()

    @contextmanager
    def noting_faults(self) -> Iterator[None]:
        """The SDK only logs what a callback raises, and the turn would go on as if all was well."""
        try:
            yield
        except Exception as error:
            if not self.fault.done():
                self.fault.set_result(error)
            raise

    async def session_update(self, session_id: str, update: object, **_: object) -> None:
        with self.noting_faults():
            if (event := self.translator.event(update)) is not None:
                self.tell(event)

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: object,
    ) -> schema.RequestPermissionResponse:
        with self.noting_faults():
            permission = self.translator.permission(tool_call, options)
            if self._grants is None:
                chosen = await self._put_question(permission)
            else:
                chosen = await self._ask_unless_granted(permission, tool_call, self._grants)
        return schema.RequestPermissionResponse(
            outcome=schema.DeniedOutcome(outcome="cancelled")
            if chosen is None
            else schema.AllowedOutcome(outcome="selected", option_id=chosen.id)
        )

    async def _ask_unless_granted(
        self, permission: Permission, call: schema.ToolCallUpdate, grants: set[str]
    ) -> Option | None:
        """A grant covers every edit, or else one request exactly as it was made."""
        is_edit = call.kind == "edit"
        grant = "edit" if is_edit else _format_raw([call.kind, call.title, call.raw_input])
        once = next((one for one in permission.options if one.kind == "allow_once"), None)
        if grant in grants and self.ask is not None:
            return once
        name = "Always allow edits" if is_edit else "Always allow this"
        options = (
            replace(it, name=name) if it.kind == "allow_always" else it for it in permission.options
        )
        chosen = await self._put_question(replace(permission, options=tuple(options)))
        if chosen is None or chosen.kind != "allow_always":
            return chosen
        grants.add(grant)
        return once

    async def _put_question(self, permission: Permission) -> Option | None:
        self.tell(permission)
        chosen, is_answered = None, False
        if self.ask is not None:
            question = asyncio.ensure_future(self.ask(permission))
            self.questions.add(question)
            try:
                await asyncio.wait([question])
            finally:
                self.questions.discard(question)
                question.cancel()
            if is_answered := not question.cancelled():
                named = [option for option in permission.options if option.id == question.result()]
                chosen = named[0] if named else find_refusing_option(permission)
        self.has_grants |= chosen is not None and chosen.kind == "allow_always"
        allowed = chosen is not None and chosen.kind.startswith("allow")
        if is_answered:
            self.tell(replace(permission, answer="allowed" if allowed else "denied"))
        else:
            self.tell(replace(permission, answer="unanswered"))
        return chosen

    def stop_asking(self) -> None:
        self.ask = None
        for question in self.questions:
            question.cancel()


def unwrap_error(text: str) -> str:
    """The text, with a model's error in JSON cut down to its message."""
    start = text.find("{")
    try:
        body, end = json.JSONDecoder().raw_decode(text, max(start, 0))
    except (ValueError, RecursionError):
        return text
    places = (["error", "message"], ["error"], ["message"], ["detail"])
    message = next(filter(None, (_get_nested_text(body, *keys) for keys in places)), "")
    return text[:start] + unwrap_error(message) + text[end:] if message else text


def _read_todos(raw_output: object) -> tuple[PlanStep, ...] | None:
    details = raw_output.get("metadata") if isinstance(raw_output, Mapping) else None
    todos = details.get("todos") if isinstance(details, Mapping) else None
    if not isinstance(todos, list):
        return None
    return tuple(
        PlanStep(_get_nested_text(todo, "content"), _get_nested_text(todo, "status"))
        for todo in todos
    )


def _read_command_status(raw_output: object) -> str:
    """OpenCode calls a command completed however it ended, and gives the truth only here."""
    details = raw_output.get("metadata") if isinstance(raw_output, Mapping) else None
    if not isinstance(details, Mapping) or details.get("exit", 0) == 0:
        return ""
    is_aborted = details["exit"] is None and "User aborted" in _get_nested_text(details, "output")
    return "stopped" if is_aborted else "failed"


def _read_attachment(id: str, content: object) -> Attachment:
    match content:
        case schema.ImageContentBlock() | schema.AudioContentBlock():
            return Attachment(id, content.type, content.mime_type, data=content.data)
        case schema.ResourceContentBlock():
            return Attachment(id, content.uri, content.mime_type or "")
        case schema.EmbeddedResourceContentBlock(resource=schema.TextResourceContents() as text):
            return Attachment(id, text.uri, text.mime_type or "", text=text.text)
        case schema.EmbeddedResourceContentBlock(resource=schema.BlobResourceContents() as blob):
            return Attachment(id, blob.uri, blob.mime_type or "", data=blob.blob)
        case _:
            return Attachment(id, "unknown content")


def _format_tool_content(part: object) -> str:
    match part:
        case schema.ContentToolCallContent(content=schema.TextContentBlock(text=text)):
            return text
        case schema.ContentToolCallContent(content=content):
            attachment = _read_attachment("", content)
            return attachment.text or f"[{attachment.name}]"
        case schema.FileEditToolCallContent(path=path, old_text=old, new_text=new):
            before, after = (old or "").splitlines(), new.splitlines()
            return "\n".join(difflib.unified_diff(before, after, path, path, lineterm=""))
        case _:
            return ""


def _format_raw(raw: object) -> str:
    if raw is None or raw == {}:
        return ""
    return raw if isinstance(raw, str) else json.dumps(raw, ensure_ascii=False)


def _get_nested_text(meta: Mapping[str, Any] | None, *keys: str) -> str:
    value: object = meta
    for key in keys:
        value = value.get(key) if isinstance(value, Mapping) else None
    return value if isinstance(value, str) else ""
