"""What the page can ask for: some of the table's operations, and the driving of agents."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.app.requests import build, parameters
from kontext.app.table import OPERATIONS, PAGE_OPERATIONS, perform
from kontext.app.tasks.answers import show_task
from kontext.app.workbench import reasons
from kontext.app.workbench.hub import Hub
from kontext.app.workbench.markdown import to_html
from kontext.domain import reasons as core_reasons
from kontext.domain.projects import lifecycle
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful
from kontext.domain.routing.confinement import Effect

Values = Mapping[str, Any]
Outcome = Result[Any, Refusal]
Action = Callable[[Hub, Values], Awaitable[Outcome]]

_BY_NAME = {operation.name: operation for operation in OPERATIONS + PAGE_OPERATIONS}
_ALIASES = {"setup init": "init", "setup connect": "connect"}
_OFFERED = {
    *("brief", "capture", "learn", "route", "status"),
    *("task changes", "task configure", "task context", "task list", "task withdraw"),
    *(name for name in _BY_NAME if name.startswith("project ")),
    *(operation.name for operation in PAGE_OPERATIONS),
    *_ALIASES,
}
_INBOX_ACTIONS = ("list", "promote", "drop", "restore")


async def act(hub: Hub, name: str, values: Values) -> Outcome:
    if name == "inbox" and values.get("action", "list") not in _INBOX_ACTIONS:
        return Failure(reasons.NOT_OFFERED(name=f"inbox {values['action']}"))
    if name in _OFFERED and name not in _DRIVING:
        return await _perform(hub, name, values)
    if name not in _DRIVING:
        return Failure(reasons.NOT_OFFERED(name=name))
    action, required = _DRIVING[name]
    for key in (*required, *(["agent"] if values.get("agent") is not None else [])):
        if key not in values:
            return Failure(core_reasons.MISSING_ARGUMENT(name=key))
        if not isinstance(values[key], str):
            return Failure(core_reasons.BAD_ARGUMENT(name=key, value=values[key], wanted="text"))
    return await action(hub, values)


async def _perform(hub: Hub, name: str, values: Values) -> Outcome:
    operation = _BY_NAME[_ALIASES.get(name, name)]
    kind = operation.load()
    request = build(kind, values, parameters(kind), keeps_empty=True)
    outcome: Outcome = await asyncio.to_thread(request.bind, partial(perform, hub.session))
    if operation.effect is not Effect.READ:
        hub.wake()
    return outcome


def _then_running(name: str, *, may_retry: bool = False) -> Action:
    """An operation that answers with a task, followed by a run whose events go to the stream."""

    async def action(hub: Hub, values: Values) -> Outcome:
        if hub.is_closing:
            return Failure(reasons.CLOSING())
        outcome = await _perform(hub, name, {k: v for k, v in values.items() if k != "agent"})
        if is_successful(outcome) and not hub.is_closing:
            hub.conversation(outcome.unwrap().task.id).start(
                values.get("agent"), may_retry=may_retry
            )
        return outcome

    return action


def _in_turn(action: Action) -> Action:
    """A stop withdraws what is queued, so what is sent during one must wait for its end."""

    async def waiting(hub: Hub, values: Values) -> Outcome:
        async with hub.conversation(values["id"]).steering:
            return await action(hub, values)

    return waiting


async def _stop(hub: Hub, values: Values) -> Outcome:
    await hub.conversation(values["id"]).stop()
    shown = await _perform(hub, "task show", values)
    if not is_successful(shown):
        return shown
    if shown.unwrap().task.state in ("pending", "running"):
        return await _perform(hub, "task cancel", values)
    called_off = await _in_store(lambda: hub.store.step(values["id"], lifecycle.call_off))
    hub.wake()
    return called_off.map(show_task)


async def _in_store(work: Callable[[], Outcome]) -> Outcome:
    try:
        return await asyncio.to_thread(work)
    except MachineError as error:
        return Failure(error.refusal)


async def _answer(hub: Hub, values: Values) -> Outcome:
    was_asked = hub.conversation(values["id"]).answer(values["question"], values["option"])
    return Success({}) if was_asked else Failure(reasons.NO_QUESTION())


async def _reload(hub: Hub, values: Values) -> Outcome:
    hub.conversation(values["id"]).reload()
    return Success({})


async def _markdown(_: Hub, values: Values) -> Outcome:
    return Success({"html": await asyncio.to_thread(to_html, values["text"])})


# Each with the text arguments that no operation checks for it.
_DRIVING: Mapping[str, tuple[Action, tuple[str, ...]]] = {
    "task start": (_then_running("task create"), ()),
    "task send": (_in_turn(_then_running("task queue")), ("id",)),
    "task resend": (_in_turn(_then_running("task resend")), ("id",)),
    "task run": (_in_turn(_then_running("task show", may_retry=True)), ("id",)),
    "task stop": (_in_turn(_stop), ("id",)),
    "task answer": (_answer, ("id", "question", "option")),
    "task reload": (_reload, ("id",)),
    "markdown": (_markdown, ("text",)),
}
