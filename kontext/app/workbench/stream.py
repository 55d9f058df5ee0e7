"""The server-sent events that keep one page up to date.

A page is shown the end of a conversation. A frame names every visible item, and carries those that
changed, each whole. Applying one twice changes nothing, and a new window starts with all of them,
so reconnecting cannot double a message.
"""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pyrsistent import pvector
from returns.result import Result

from kontext.app.tasks.browse import ShownMessage, ShownTask
from kontext.app.workbench.hub import Conversation, Hub
from kontext.app.workbench.markdown import render_html
from kontext.app.workbench.wording import as_page_json
from kontext.domain.projects.conversation import Event, Text, UserMessage
from kontext.domain.refusals import Refusal, is_successful

_POLL_SECONDS = 1.0  # for changes that other processes make
_FRAME_SECONDS = 0.05  # a model's tokens are gathered for this long


class Window:
    def __init__(self, conversation: Conversation, size: int) -> None:
        self._conversation, self._size = conversation, size
        self._sent: dict[str, Event] = {}
        self._sent_state: dict[str, Any] = {}
        self._source: dict[str, Event] | None = None
        self._first = 0

    async def frame(self, task: ShownTask) -> dict[str, Any] | None:
        """What has changed since the last frame, if anything has."""
        conversation = self._conversation
        if conversation.items is not self._source:  # the agent has replayed it afresh
            self._source = conversation.items
            self._first = max(0, len(conversation.items) - self._size)
        items = list(conversation.items.values())
        visible = {item.id: item for item in items[self._first :]}
        state = {
            "task": as_page_json(replace(task, messages=pvector())),
            "phase": conversation.phase,
            "history": as_page_json(conversation.history),
            "refusal": as_page_json(conversation.refusal),
            "questions": list(conversation.questions),
            "heard": conversation.heard,
            "earlier": self._first,
            "first_turn": _find_last_turn(items[: self._first]),
            "order": list(visible),
            "unanswered": {m.number: m.delivery for m in task.messages if m.delivery != "answered"},
            "unseen": as_page_json(_list_unseen_messages(task, items)[-self._size :]),
        }
        changed = [item for id, item in visible.items() if self._sent.get(id) is not item]
        if not changed and state == self._sent_state:
            return None
        self._sent, self._sent_state = visible, state
        return state | {"items": await asyncio.to_thread(lambda: list(map(_render_item, changed)))}


def _find_last_turn(items: Sequence[Event]) -> int | None:
    return next((item.turn for item in reversed(items) if isinstance(item, UserMessage)), None)


def _list_unseen_messages(task: ShownTask, items: Sequence[Event]) -> list[ShownMessage]:
    """The user's messages that the agent has not shown: all of them, if it has shown none."""
    seen = {item.number for item in items if isinstance(item, UserMessage)}
    left_out = ("withdrawn", "answered", "stopped") if seen else ("withdrawn",)
    return [
        message
        for message in task.messages
        if message.is_set_aside or (message.number not in seen and message.delivery not in left_out)
    ]


def _render_item(item: Event) -> Any:
    if isinstance(item, Text):
        return {"id": item.id, "type": item.type, "text": item.text, "html": render_html(item.text)}
    return as_page_json(item)


async def stream_events(
    hub: Hub, task: str | None, size: int, is_gone: Callable[[], Awaitable[bool]]
) -> AsyncIterator[str]:
    """`pulse` when records change, `conversation` or `refused` for the task, and `closing`."""
    conversation = hub.conversation(task or "")
    window, last_pulse = Window(conversation, size), None
    shown: Result[ShownTask, Refusal] | None = None
    conversation.watchers += 1
    try:
        with hub.listening() as change:
            while not await is_gone():
                change.clear()
                is_last = hub.is_closed
                activity = await asyncio.to_thread(hub.latest_activity)
                if (pulse := {"activity": activity, "asking": hub.asking()}) != last_pulse:
                    last_pulse = pulse
                    if not hub.is_closing:  # the page would ask a server that is about to go
                        yield _format_event("pulse", pulse)
                    shown = await conversation.task() if task else None
                    if shown is not None and not is_successful(shown):
                        yield _format_event("refused", as_page_json(shown.failure()))
                        window = Window(conversation, size)  # the page has forgotten the items
                if shown is not None and is_successful(shown):
                    if not hub.is_closing:
                        conversation.catch_up(shown.unwrap())
                    if frame := await window.frame(shown.unwrap()):
                        yield _format_event("conversation", frame)
                        await asyncio.sleep(_FRAME_SECONDS)
                if is_last:
                    yield _format_event("closing", {})
                    return
                with suppress(TimeoutError):
                    await asyncio.wait_for(change.wait(), _POLL_SECONDS)
    finally:
        conversation.watchers -= 1


def _format_event(name: str, data: object) -> str:
    return f"event: {name}\ndata: {json.dumps(data)}\n\n"
