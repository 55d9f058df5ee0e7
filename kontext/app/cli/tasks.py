"""`kontext task run`, `send` and `history`: the commands that start an agent."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any, NoReturn, TypeVar

import click
from returns.result import Result

from kontext.app.answers import as_json
from kontext.app.cli.commands import finish, refuse, this_session
from kontext.app.session import Session
from kontext.app.table import perform
from kontext.app.tasks.answers import show_task
from kontext.app.tasks.browse import TaskShowRequest
from kontext.app.tasks.edit import QueueRequest, WithdrawRequest
from kontext.domain.projects import reasons
from kontext.domain.projects.conversation import Event, fold
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful

T = TypeVar("T")

_agent = click.option("--agent", help="A preset, or an agent from your settings.")
_mode = click.option("--mode", help="One of the agent's modes; by default one that asks first.")
_model = click.option("--model", help="One of the agent's models; `project agent` lists both.")


def _task_command(function: Callable[..., None]) -> click.Command:
    for decorate in (
        click.argument("id"),
        click.option("--dir", metavar="PATH", help="Any path inside the task's checkout."),
        click.option("--json", "wants_json", is_flag=True, help="Answer in JSON, at the end."),
    ):
        function = decorate(function)
    return click.command()(function)


@_task_command
@_agent
@_mode
@_model
def run(
    id: str,
    agent: str | None,
    mode: str | None,
    model: str | None,
    dir: str | None,
    wants_json: bool,
) -> None:
    """Start a task in an agent, or retry one that failed or was cancelled."""
    _converse(_session(wants_json), id, agent, dir, wants_json, mode=mode, model=model)


@_task_command
@click.option("--message", required=True, help="The follow-up.")
@click.option("--ref", "refs", multiple=True, help="A todo's, asset's or skill's id.")
@_agent
@_mode
@_model
def send(
    id: str,
    message: str,
    refs: tuple[str, ...],
    agent: str | None,
    mode: str | None,
    model: str | None,
    dir: str | None,
    wants_json: bool,
) -> None:
    """Continue a task's conversation. If the task is running, the message waits its turn."""
    session = _session(wants_json)
    request = QueueRequest(id, message, refs=refs, mode=mode, model=model, dir=dir)
    longer = _or_refuse(perform(session, request), wants_json).task
    _converse(session, id, agent, dir, wants_json, queued=longer.messages[-1].number)


@_task_command
def history(id: str, dir: str | None, wants_json: bool) -> None:
    """Show a task's conversation, loaded from its agent."""
    session = _session(wants_json)
    import asyncio

    from kontext.app.agents.runner import load_history
    from kontext.app.cli.transcript import Transcript

    items = _or_refuse(asyncio.run(load_history(session, id, dir=dir)), wants_json)
    if wants_json:
        click.echo(json.dumps({"items": as_json(items), "notes": []}))
    elif not items:
        click.echo("The task has no conversation yet.")
    else:
        transcript = Transcript(live=False)
        for item in items:
            transcript.tell(item)
        transcript.finish()


def _session(wants_json: bool) -> Session:
    if find_spec("acp") is None:
        refuse(reasons.NO_WORKBENCH(), wants_json)
    return _or_refuse(this_session(), wants_json)


def _or_refuse(result: Result[T, Refusal], wants_json: bool) -> T:
    if not is_successful(result):
        refuse(result.failure(), wants_json)
    return result.unwrap()


def _converse(
    session: Session,
    id: str,
    agent: str | None,
    dir: str | None,
    wants_json: bool,
    *,
    queued: int | None = None,
    mode: str | None = None,
    model: str | None = None,
) -> NoReturn:
    from kontext.app.agents.runner import TAKEN_BY_ANOTHER_RUN, Audience, run_task
    from kontext.app.cli.transcript import Transcript, until_interrupted

    transcript = Transcript(live=True)
    events: list[Event] = []
    audience = Audience(events.append if wants_json else transcript.tell, transcript.ask)
    running = run_task(
        session,
        id,
        audience,
        agent=agent,
        mode=mode,
        model=model,
        dir=dir,
        may_retry=queued is None,
    )
    result = until_interrupted(running)
    transcript.finish()
    if result is None:
        shown = _or_refuse(perform(session, TaskShowRequest(id, dir=dir)), wants_json)
        failure = None
    elif queued is not None and not is_successful(result):
        if result.failure().code not in TAKEN_BY_ANOTHER_RUN:
            # A message whose sending was refused must not go out with the next one.
            perform(session, WithdrawRequest(id, queued, dir=dir))
            refuse(result.failure(), wants_json)
        finish(perform(session, TaskShowRequest(id, dir=dir)), wants_json)
    else:
        task, failure = _or_refuse(result, wants_json)
        shown = show_task(task)
    if wants_json:
        error: dict[str, Any] = as_json(failure) or {}
        click.echo(json.dumps(as_json(shown) | {"items": as_json(fold(events))} | error))
    elif failure is not None:
        refuse(failure)
    sys.exit(0 if shown.task.state == "completed" else 1)
