"""What the page can ask for: some of the table's operations, and the driving of agents."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from returns.pipeline import is_successful
from returns.result import Failure, Result, Success

from kontext.app.operations import OPERATIONS, perform
from kontext.app.requests import build, parameters
from kontext.app.workbench import reasons
from kontext.app.workbench.hub import Hub
from kontext.app.workbench.markdown import to_html
from kontext.domain import reasons as core_reasons
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect

Values = Mapping[str, Any]
Outcome = Result[Any, Refusal]

_BY_NAME = {operation.name: operation for operation in OPERATIONS}
_OFFERED = {
    *("inbox", "read", "route", "status", "task context", "task list", "task withdraw"),
    *(name for name in _BY_NAME if name.startswith("project ")),
}
_INBOX_ACTIONS = ("list", "promote", "drop", "restore")


async def act(hub: Hub, name: str, values: Values) -> Outcome:
    if name == "inbox" and values.get("action", "list") not in _INBOX_ACTIONS:
        return Failure(reasons.NOT_OFFERED(name=f"inbox {values['action']}"))
    if name in _OFFERED:
        return await _perform(hub, name, values)
    if name not in _OWN:
        return Failure(reasons.NOT_OFFERED(name=name))
    action, required = _OWN[name]
    for key in (*required, *(["agent"] if values.get("agent") is not None else [])):
        if key not in values:
            return Failure(core_reasons.MISSING_ARGUMENT(name=key))
        if not isinstance(values[key], str):
            return Failure(core_reasons.BAD_ARGUMENT(name=key, value=values[key], wanted="text"))
    return await action(hub, values)


async def _perform(hub: Hub, name: str, values: Values) -> Outcome:
    operation = _BY_NAME[name]

    def run() -> Outcome:
        kind = operation.load()
        return build(kind, values, parameters(kind)).bind(lambda it: perform(hub.session, it))

    outcome = await asyncio.to_thread(run)
    if operation.effect is not Effect.READ:
        hub.wake()
    return outcome


def _then_running(name: str) -> Callable[[Hub, Values], Awaitable[Outcome]]:
    """An operation that answers with a task, followed by a run whose events go to the stream."""

    async def action(hub: Hub, values: Values) -> Outcome:
        if hub.is_closing:
            return Failure(reasons.CLOSING())
        outcome = await _perform(hub, name, {k: v for k, v in values.items() if k != "agent"})
        if is_successful(outcome) and not hub.is_closing:
            hub.conversation(outcome.unwrap().task.id).start(values.get("agent"))
        return outcome

    return action


async def _stop(hub: Hub, values: Values) -> Outcome:
    await hub.conversation(values["id"]).stop()
    shown = await _perform(hub, "task show", values)
    is_live = is_successful(shown) and shown.unwrap().task.state in ("pending", "running")
    return await _perform(hub, "task cancel", values) if is_live else shown


async def _answer(hub: Hub, values: Values) -> Outcome:
    was_asked = hub.conversation(values["id"]).answer(values["question"], values["option"])
    return Success({}) if was_asked else Failure(reasons.NO_QUESTION())


async def _reload(hub: Hub, values: Values) -> Outcome:
    hub.conversation(values["id"]).reload()
    return Success({})


async def _markdown(_: Hub, values: Values) -> Outcome:
    return Success({"html": await asyncio.to_thread(to_html, values["text"])})


# Each with the text arguments that no operation checks for it.
_OWN: Mapping[str, tuple[Callable[[Hub, Values], Awaitable[Outcome]], tuple[str, ...]]] = {
    "task start": (_then_running("task create"), ()),
    "task send": (_then_running("task queue"), ()),
    "task run": (_then_running("task show"), ()),
    "task stop": (_stop, ("id",)),
    "task answer": (_answer, ("id", "question", "option")),
    "task reload": (_reload, ("id",)),
    "markdown": (_markdown, ("text",)),
}
