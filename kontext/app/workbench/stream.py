"""The server-sent events that keep one page up to date."""

import asyncio
import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

from returns.result import Result

from kontext.app.answers import as_json
from kontext.app.tasks.answers import ShownTask
from kontext.app.workbench.hub import Hub
from kontext.app.workbench.window import Window
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful

_POLL_SECONDS = 1.0  # for changes that other processes make
_FRAME_SECONDS = 0.05  # a model's tokens are gathered for this long


async def events(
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
                        yield _format_event("refused", as_json(shown.failure()))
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
