"""The events of a conversation, and matching an agent's replay with the task's own messages.

Every event has an `id`. A `Text` adds to the item with its id; any other event replaces it.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from kontext.domain.projects.context import build_reference_uri, format_message, list_attachments
from kontext.domain.projects.lifecycle import CONTINUATION
from kontext.domain.projects.task import Chip, Message, State, Task, Turn, has_arrived, list_chips


@dataclass(frozen=True, slots=True)
class UserMessage:
    id: str
    text: str
    chips: tuple[Chip, ...]
    number: int | None  # None if it was not sent through kontext
    type: Literal["user"] = "user"
    turn: int | None = None  # which of the task's turns it began, counted from 1
    mode: str = ""  # this and the next are what that turn ran with
    model: str = ""
    has_grants: bool = False  # an "always allow" still held, whatever the mode; not in a replay


@dataclass(frozen=True, slots=True)
class Text:
    """A piece of Markdown. `prompt` is the agent's raw replay of a user's message."""

    id: str
    text: str
    type: Literal["answer", "reasoning", "prompt"]


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    title: str = ""
    kind: str = "other"
    status: str = "pending"  # then in_progress, and completed, failed or stopped
    input: str = ""
    output: str = ""
    type: Literal["tool"] = "tool"
    diff: str = ""  # of an edit, if the agent gave one at any point
    paths: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Attachment:
    id: str
    name: str
    mime_type: str = ""
    text: str = ""
    data: str = ""  # base64
    type: Literal["attachment"] = "attachment"


@dataclass(frozen=True, slots=True)
class PlanStep:
    text: str
    status: str


@dataclass(frozen=True, slots=True)
class Plan:
    id: str
    steps: tuple[PlanStep, ...]
    type: Literal["plan"] = "plan"


@dataclass(frozen=True, slots=True)
class Option:
    id: str
    name: str
    kind: str  # allow_once, allow_always, reject_once or reject_always


@dataclass(frozen=True, slots=True)
class Permission:
    """An agent's request for permission. It is emitted again once `answer` is known."""

    id: str
    title: str
    input: str
    options: tuple[Option, ...]
    answer: Literal["allowed", "denied", "unanswered"] | None = None
    type: Literal["permission"] = "permission"


@dataclass(frozen=True, slots=True)
class Usage:
    """Tokens and cost. A field is None if the agent does not report it."""

    id: str
    input_tokens: int | None = None
    output_tokens: int | None = None
    context_used: int | None = None
    context_size: int | None = None
    cost: float | None = None
    currency: str | None = None
    type: Literal["usage"] = "usage"
    is_of_last_request: bool = False  # the tokens leave out the turn's earlier requests


@dataclass(frozen=True, slots=True)
class Notice:
    id: str
    text: str
    severity: str
    type: Literal["notice"] = "notice"


@dataclass(frozen=True, slots=True)
class TurnEnd:
    id: str
    state: State
    reason: str  # the error, if it failed
    seconds: float  # 0 in a replay
    type: Literal["end"] = "end"


Event = UserMessage | Text | ToolCall | Attachment | Plan | Permission | Usage | Notice | TurnEnd
Tell = Callable[[Event], None]
Ask = Callable[[Permission], Awaitable[str | None]]
"""Puts a question to the person, and gives the id of the chosen option, or None to deny."""


def fold_events(events: Iterable[Event]) -> list[Event]:
    """One item for each id, in the order of first appearance."""
    items: dict[str, Event] = {}
    pieces: dict[str, list[str]] = {}
    for event in events:
        items[event.id] = event
        if isinstance(event, Text):
            pieces.setdefault(event.id, []).append(event.text)
    return [
        replace(item, text="".join(pieces[id])) if isinstance(item, Text) else item
        for id, item in items.items()
    ]


def build_user_message(id: str, task: Task, position: int) -> UserMessage:
    """What the agent was told in the task's turn at `position`."""
    turn = task.turns[position]
    said = (
        UserMessage(id, CONTINUATION, (), None)
        if has_arrived(task.turns[:position], turn.number)
        else _show_message(id, task.messages[turn.number - 1])
    )
    return replace(said, turn=position + 1, mode=turn.mode, model=turn.model)


def _show_message(id: str, message: Message) -> UserMessage:
    return UserMessage(id, message.text, list_chips(message), message.number)


def find_refusing_option(permission: Permission) -> Option | None:
    """The option that denies one request. Only the user may choose to deny always."""
    return next((option for option in permission.options if option.kind == "reject_once"), None)


class _Sending(NamedTuple):
    turn: Turn
    said: UserMessage
    marks: list[str]  # what its replay must hold


def restore_history(task: Task, replayed: Iterable[Event]) -> list[Event]:
    """The agent's replay, with the user's messages restored, and the turns that were cut off.

    Agents replay attachments as pasted text, each in a wrapper of its own. Recognising the
    message that was sent needs no knowledge of those wrappers.
    """
    items: list[Event] = []
    coming = _list_sendings(task)
    current: _Sending | None = None
    for item in fold_events(replayed):
        if isinstance(item, Text) and item.type == "prompt":
            text = item.text.strip()
            _mark_cut_off_turn(items, current)
            # The same words may have been sent twice, and a retry repeats a message.
            at = next(
                (n for n, sending in enumerate(coming) if _has_marks(text, sending.marks)), None
            )
            if at is not None:
                current, coming = coming[at], coming[at + 1 :]
            elif current and not _has_marks(text, current.marks):
                current = None
            item = replace(current.said if current else UserMessage("", text, (), None), id=item.id)
        items.append(item)
    _mark_cut_off_turn(items, current)
    return items


def outline_history(task: Task) -> list[Event]:
    """The user's side of the conversation, for an agent that replays nothing."""
    said = f"{task.agent} remembers the earlier turns, but cannot show them."
    items: list[Event] = [Notice("unreplayed", said, "info")]
    for position, sending in enumerate(_list_sendings(task)):
        items.append(replace(sending.said, id=f"unreplayed-{position}"))
        _mark_cut_off_turn(items, sending)
    return items


def holds_message(task: Task, replayed: Iterable[Event], number: int) -> bool:
    items = restore_history(task, replayed)
    return any(isinstance(item, UserMessage) and item.number == number for item in items)


def _list_sendings(task: Task) -> list[_Sending]:
    turns = [
        *((turn, _show_message("", task.messages[turn.number - 1])) for turn in _infer_turns(task)),
        *(
            (turn, build_user_message("", task, position))
            for position, turn in enumerate(task.turns)
            if turn.is_in_session
        ),
    ]
    return [_Sending(turn, said, _list_marks(task, said)) for turn, said in turns]


def _infer_turns(task: Task) -> list[Turn]:
    """Earlier releases recorded no turns, so those are inferred from the messages' deliveries."""
    states: dict[str, State] = {"stopped": "cancelled", "failed": "failed"}
    recorded = {turn.number for turn in task.turns}
    # A withdrawn message was most likely never sent, so another with the same text is preferred.
    kept = {message.text for message in task.messages if message.delivery != "withdrawn"}
    return [
        Turn(message.number, states.get(message.delivery, "completed"))
        for message in task.messages
        if message.number not in recorded and message.delivery != "queued"
        if message.delivery != "withdrawn" or message.text not in kept
    ]


def _mark_cut_off_turn(items: list[Event], sending: _Sending | None) -> None:
    """Say how a turn ended, if it was cut off. Codex replays a killed command as a failed one."""
    if sending is None or (turn := sending.turn).state not in ("failed", "cancelled"):
        return
    last = items[-1]
    if turn.state == "cancelled" and isinstance(last, ToolCall) and last.status != "completed":
        items[-1] = replace(last, status="stopped")
    items.append(TurnEnd(f"{last.id}-end", turn.state, turn.reason, 0))


def _list_marks(task: Task, said: UserMessage) -> list[str]:
    if said.number is None:
        return [said.text]
    message = task.messages[said.number - 1]
    return [
        format_message(message),
        *(build_reference_uri(task, message, one.id) for one in list_attachments(task, message)),
    ]


def _has_marks(text: str, marks: Sequence[str]) -> bool:
    words, *uris = marks
    return words in text and all(uri in text for uri in uris) if uris else words == text
