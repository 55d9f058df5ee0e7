"""Matching an agent's replay of a session with the task's own messages and turns."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from kontext.domain.projects.context import attached, spoken, uri_of
from kontext.domain.projects.conversation import (
    Event,
    Text,
    ToolCall,
    TurnEnd,
    UserMessage,
    as_sent,
    fold,
)
from kontext.domain.projects.lifecycle import CONTINUATION
from kontext.domain.projects.task import Message, State, Task, Turn, was_answered


class _Sending(NamedTuple):
    turn: Turn
    message: Message | None  # None if the agent was only told to continue
    marks: list[str]  # what its replay must hold


def history(task: Task, replayed: Iterable[Event]) -> list[Event]:
    """The agent's replay, with the user's messages restored, and the turns that were cut off.

    Agents replay attachments as pasted text, each in a wrapper of its own. Recognising the
    message that was sent needs no knowledge of those wrappers.
    """
    items: list[Event] = []
    coming = _list_sendings(task)
    current: _Sending | None = None
    for item in fold(replayed):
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
            message = current.message if current else None
            item = as_sent(item.id, message) if message else UserMessage(item.id, text, (), None)
        items.append(item)
    _mark_cut_off_turn(items, current)
    return items


def holds_message(task: Task, replayed: Iterable[Event], number: int) -> bool:
    items = history(task, replayed)
    return any(isinstance(item, UserMessage) and item.number == number for item in items)


def _list_sendings(task: Task) -> list[_Sending]:
    turns, sendings = _list_session_turns(task), []
    for position, turn in enumerate(turns):
        message = task.messages[turn.number - 1]
        if was_answered(turns[:position], turn.number):
            sendings.append(_Sending(turn, None, [CONTINUATION]))
        else:
            sendings.append(_Sending(turn, message, _list_marks(task, message)))
    return sendings


def _list_session_turns(task: Task) -> list[Turn]:
    """Earlier releases recorded no turns, so those are inferred from the messages' deliveries."""
    states: dict[str, State] = {"stopped": "cancelled", "failed": "failed"}
    recorded = {turn.number for turn in task.turns}
    # A withdrawn message was most likely never sent, so another with the same text is preferred.
    kept = {message.text for message in task.messages if message.delivery != "withdrawn"}
    earlier = [
        Turn(message.number, states.get(message.delivery, "completed"))
        for message in task.messages
        if message.number not in recorded and message.delivery != "queued"
        if message.delivery != "withdrawn" or message.text not in kept
    ]
    return [*earlier, *(turn for turn in task.turns if turn.is_in_session)]


def _mark_cut_off_turn(items: list[Event], sending: _Sending | None) -> None:
    """Say how a turn ended, if it was cut off. Codex replays a killed command as a failed one."""
    if sending is None or (turn := sending.turn).state not in ("failed", "cancelled"):
        return
    last = items[-1]
    if turn.state == "cancelled" and isinstance(last, ToolCall) and last.status != "completed":
        items[-1] = replace(last, status="stopped")
    items.append(TurnEnd(f"{last.id}-end", turn.state, turn.reason, 0))


def _list_marks(task: Task, message: Message) -> list[str]:
    return [spoken(message), *(uri_of(task, message, one.id) for one in attached(task, message))]


def _has_marks(text: str, marks: Sequence[str]) -> bool:
    words, *uris = marks
    return words in text and all(uri in text for uri in uris) if uris else words == text
