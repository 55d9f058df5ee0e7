"""What the page can ask for: some of the table's operations, and control of running agents."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any

from returns.result import Failure, Result, Success

from kontext.adapters.errors import MachineError
from kontext.app.requests import build_request, list_parameters
from kontext.app.table import OPERATIONS, PAGE_OPERATIONS, perform
from kontext.app.tasks.browse import show_task
from kontext.app.workbench import reasons
from kontext.app.workbench.hub import Hub
from kontext.app.workbench.markdown import render_html
from kontext.domain import reasons as core_reasons
from kontext.domain.projects import lifecycle
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.confinement import Effect

Values = Mapping[str, Any]
Outcome = Result[Any, Refusal]
Action = Callable[[Hub, Values], Awaitable[Outcome]]

_BY_NAME = {operation.name: operation for operation in OPERATIONS + PAGE_OPERATIONS}
_ALIASES = {"setup init": "init", "setup connect": "connect"}
_OFFERED_NAMES = {
    *("brief", "route", "status"),
    *("task changes", "task configure", "task context", "task list", "task withdraw"),
    *("worktree remove", "worktree restore"),
    *(name for name in _BY_NAME if name.startswith("project ")),
    *(operation.name for operation in PAGE_OPERATIONS),
    *_ALIASES,
}
OFFERED = {name: _BY_NAME[_ALIASES.get(name, name)] for name in _OFFERED_NAMES}
_INBOX_ACTIONS = ("list", "promote", "drop", "restore")


async def perform_action(hub: Hub, name: str, values: Values) -> Outcome:
    if name == "inbox" and values.get("action", "list") not in _INBOX_ACTIONS:
        return Failure(reasons.NOT_OFFERED(name=f"inbox {values['action']}"))
    if name in OFFERED and name not in _ACTIONS:
        return await _perform(hub, name, values)
    if name not in _ACTIONS:
        return Failure(reasons.NOT_OFFERED(name=name))
    action, required = _ACTIONS[name]
    for key in (*required, *(["agent"] if values.get("agent") is not None else [])):
        if key not in values:
            return Failure(core_reasons.MISSING_ARGUMENT(name=key))
        if not isinstance(values[key], str):
            return Failure(core_reasons.BAD_ARGUMENT(name=key, value=values[key], wanted="text"))
    return await action(hub, values)


async def _perform(hub: Hub, name: str, values: Values) -> Outcome:
    operation = OFFERED.get(name) or _BY_NAME[name]
    kind = operation.load()
    request = build_request(kind, values, list_parameters(kind), keeps_empty=True)
    outcome: Outcome = await asyncio.to_thread(request.bind, partial(perform, hub.session))
    if operation.effect is not Effect.READ:
        hub.wake()
    return outcome


def _then_run(name: str, *, may_retry: bool = False) -> Action:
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


def _one_at_a_time(action: Action) -> Action:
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
    called_off = await _use_store(lambda: hub.store.step(values["id"], lifecycle.call_off))
    hub.wake()
    return called_off.map(show_task)


async def _use_store(work: Callable[[], Outcome]) -> Outcome:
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


async def _render_markdown(_: Hub, values: Values) -> Outcome:
    return Success({"html": await asyncio.to_thread(render_html, values["text"])})


# The actions that are not plain operations, each with the text arguments that `act` must check.
_ACTIONS: Mapping[str, tuple[Action, tuple[str, ...]]] = {
    "task start": (_then_run("task create"), ()),
    "task send": (_one_at_a_time(_then_run("task queue")), ("id",)),
    "task resend": (_one_at_a_time(_then_run("task resend")), ("id",)),
    "task run": (_one_at_a_time(_then_run("task configure", may_retry=True)), ("id",)),
    "task stop": (_one_at_a_time(_stop), ("id",)),
    "task answer": (_answer, ("id", "question", "option")),
    "task reload": (_reload, ("id",)),
    "markdown": (_render_markdown, ("text",)),
}
