"""`kontext task run`, `send` and `history`, which show a conversation in a terminal.

The agent's answers go to standard output, and everything else to standard error.
"""

from __future__ import annotations

import asyncio
import json
import os
import signal
import sys
import termios
from collections.abc import Callable, Coroutine
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, NoReturn, TypeVar

import click
from returns.result import Result

from kontext.app.answers import as_json
from kontext.app.cli.commands import finish, open_cli_session, refuse
from kontext.app.session import Session
from kontext.app.table import perform
from kontext.app.tasks.browse import TaskShowRequest, format_chips, show_task
from kontext.app.tasks.edit import QueueRequest, WithdrawRequest
from kontext.domain.projects import conversation as said
from kontext.domain.projects import reasons
from kontext.domain.projects.conversation import Event, Permission, Text, fold_events
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.text import fit_line, make_printable

T = TypeVar("T")

_agent = click.option("--agent", help="A preset, or an agent from your settings.")
_mode = click.option("--mode", help="One of the agent's modes; by default one that asks first.")
_model = click.option("--model", help="One of the agent's models; `project agent` lists both.")

_LONGEST_LINE = 200
_OUTPUT_LINES = 8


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
    _converse(_open_agent_session(wants_json), id, agent, dir, wants_json, mode=mode, model=model)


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
    session = _open_agent_session(wants_json)
    request = QueueRequest(id, message, refs=refs, mode=mode, model=model, dir=dir)
    longer = _unwrap_or_refuse(perform(session, request), wants_json).task
    _converse(session, id, agent, dir, wants_json, queued=longer.messages[-1].number)


@_task_command
def history(id: str, dir: str | None, wants_json: bool) -> None:
    """Show a task's conversation, loaded from its agent."""
    session = _open_agent_session(wants_json)

    from kontext.app.agents.history import load_history

    items = _unwrap_or_refuse(asyncio.run(load_history(session, id, dir=dir)), wants_json)
    if wants_json:
        click.echo(json.dumps({"items": as_json(items), "notes": []}))
    elif not items:
        click.echo("The task has no conversation yet.")
    else:
        transcript = Transcript(live=False)
        for item in items:
            transcript.tell(item)
        transcript.finish()


def _open_agent_session(wants_json: bool) -> Session:
    if find_spec("acp") is None:
        refuse(reasons.NO_WORKBENCH(), wants_json)
    return _unwrap_or_refuse(open_cli_session(), wants_json)


def _unwrap_or_refuse(result: Result[T, Refusal], wants_json: bool) -> T:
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
    result = _run_until_interrupted(running)
    transcript.finish()
    if result is None:
        shown = _unwrap_or_refuse(perform(session, TaskShowRequest(id, dir=dir)), wants_json)
        failure = None
    elif queued is not None and not is_successful(result):
        if result.failure().code not in TAKEN_BY_ANOTHER_RUN:
            # A message whose sending was refused must not go out with the next one.
            perform(session, WithdrawRequest(id, queued, dir=dir))
            refuse(result.failure(), wants_json)
        finish(perform(session, TaskShowRequest(id, dir=dir)), wants_json)
    else:
        task, failure = _unwrap_or_refuse(result, wants_json)
        shown = show_task(task)
    if wants_json:
        error: dict[str, Any] = as_json(failure) or {}
        click.echo(json.dumps(as_json(shown) | {"items": as_json(fold_events(events))} | error))
    elif failure is not None:
        refuse(failure)
    sys.exit(0 if shown.task.state == "completed" else 1)


class Transcript:
    def __init__(self, *, live: bool) -> None:
        self._live = live  # a history is one document, and all of it goes to standard output
        self._writing: Text | None = None  # the text whose last line is still open
        self._lines: dict[str, str] = {}
        self._asking = asyncio.Lock()

    def tell(self, event: Event) -> None:
        if isinstance(event, Text):
            if self._writing is not None and self._writing.id != event.id:
                self.finish()
            self._write(event, event.text)
            self._writing = event
        elif (line := _format_event(event)) and self._lines.get(event.id) != line:
            self._lines[event.id] = line
            self.finish()
            self._write(event, line + "\n")

    def finish(self) -> None:
        if self._writing is not None and not self._writing.text.endswith("\n"):
            self._write(self._writing, "\n")
        self._writing = None

    def _write(self, event: Event, text: str) -> None:
        is_aside = event.type not in ("answer", "user")
        shown = make_printable(text.replace("\r\n", "\n"))
        if is_aside and not os.environ.get("NO_COLOR"):
            shown = click.style(shown, dim=True)
        with suppress(OSError):  # a reader that has left, like `head`, does not fail the task
            click.echo(shown, nl=False, err=self._live and event.type != "answer")

    async def ask(self, permission: Permission) -> str | None:
        """The option that the person picks. With no terminal there is nobody to say yes."""
        if not (sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()):
            return None
        async with self._asking:
            self.finish()
            options = {str(number): option for number, option in enumerate(permission.options, 1)}
            lines = [
                f"The agent asks permission: {fit_line(permission.title)}",
                *(f"    {make_printable(line)}" for line in permission.input.splitlines()),
                *(f"  {number}. {fit_line(option.name)}" for number, option in options.items()),
            ]
            termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed earlier is no answer
            click.echo(
                "\n".join([*lines, "Choose a number, or Enter to deny: "]), nl=False, err=True
            )
            chosen = options.get((await _read_typed_line()).strip())
            return None if chosen is None else chosen.id


async def _read_typed_line() -> str:
    """A line from the terminal, waited for in a way that a cancel can end."""
    loop, ready, terminal = asyncio.get_running_loop(), asyncio.Event(), sys.stdin.fileno()
    loop.add_reader(terminal, ready.set)
    try:
        await ready.wait()
        return os.read(terminal, 1024).decode(errors="replace")
    except OSError:
        return ""
    finally:
        loop.remove_reader(terminal)


def _format_event(event: Event) -> str:
    match event:
        case said.UserMessage():
            quoted = "> " + event.text.replace("\n", "\n> ") + format_chips(event.chips)
            used = {"model": event.model, "mode": event.mode}
            facts = ", ".join(f"{topic} {fit_line(id)}" for topic, id in used.items() if id)
            return f"{quoted}\n[{facts}]" if facts else quoted
        case said.ToolCall():
            return _format_tool_call(event)
        case said.Attachment():
            return f"[attachment] {fit_line(event.name, _LONGEST_LINE)} {fit_line(event.mime_type)}"
        case said.Plan():
            return "\n".join(f"[plan, {step.status}] {fit_line(step.text)}" for step in event.steps)
        case said.Permission():
            return (
                f"[{event.answer}] {fit_line(event.title, _LONGEST_LINE)}" if event.answer else ""
            )
        case said.Usage():
            counts = {"in": event.input_tokens, "out": event.output_tokens}
            counts["in context"] = event.context_used
            label = "[tokens of the last request] " if event.is_of_last_request else "[tokens] "
            return label + ", ".join(f"{n} {what}" for what, n in counts.items() if n)
        case said.Notice():
            return f"[{fit_line(event.severity)}] {fit_line(event.text)}"
        case said.TurnEnd():
            return f"[{event.state}{f' after {event.seconds} s' * bool(event.seconds)}]"
        case said.Text():
            return event.text


def _format_tool_call(call: said.ToolCall) -> str:
    if call.status == "pending":
        return ""
    heading = f"[tool, {call.status.replace('_', ' ')}] {fit_line(call.title, _LONGEST_LINE)}"
    output = [] if call.status == "in_progress" else call.output.splitlines()
    shown = [f"    {line[:_LONGEST_LINE]}" for line in output[:_OUTPUT_LINES]]
    more = [f"    ... {len(output) - len(shown)} more lines"] if len(output) > len(shown) else []
    return "\n".join([heading, *shown, *more])


def _run_until_interrupted(work: Coroutine[object, None, T]) -> T | None:
    """Return the work's result, or None once it has tidied up after Ctrl-C, a kill or a hangup."""

    async def attend() -> T | None:
        working = asyncio.create_task(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, working.cancel)
        await asyncio.wait([working])
        return None if working.cancelled() else working.result()

    return asyncio.run(attend())
