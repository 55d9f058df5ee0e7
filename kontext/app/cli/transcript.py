"""A conversation in a terminal: answers on standard output, the rest on standard error."""

import asyncio
import os
import signal
import sys
import termios
from collections.abc import Coroutine
from contextlib import suppress
from typing import TypeVar

import click

from kontext.app.tasks.answers import chips_line
from kontext.domain.projects import conversation as said
from kontext.domain.projects.conversation import Event, Permission, Text
from kontext.domain.text import one_line, printable

T = TypeVar("T")

_LONGEST_LINE = 200
_OUTPUT_LINES = 8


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
        elif (line := _line(event)) and self._lines.get(event.id) != line:
            self._lines[event.id] = line
            self.finish()
            self._write(event, line + "\n")

    def finish(self) -> None:
        if self._writing is not None and not self._writing.text.endswith("\n"):
            self._write(self._writing, "\n")
        self._writing = None

    def _write(self, event: Event, text: str) -> None:
        is_aside = event.type not in ("answer", "user")
        shown = printable(text.replace("\r\n", "\n"))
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
                f"The agent asks permission: {one_line(permission.title)}",
                *(f"    {printable(line)}" for line in permission.input.splitlines()),
                *(f"  {number}. {one_line(option.name)}" for number, option in options.items()),
            ]
            termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed earlier is no answer
            click.echo(
                "\n".join([*lines, "Choose a number, or Enter to deny: "]), nl=False, err=True
            )
            chosen = options.get((await _typed_line()).strip())
            return None if chosen is None else chosen.id


async def _typed_line() -> str:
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


def _line(event: Event) -> str:
    match event:
        case said.UserMessage():
            return "> " + event.text.replace("\n", "\n> ") + chips_line(event.chips)
        case said.ToolCall():
            return _tool_lines(event)
        case said.Attachment():
            return f"[attachment] {one_line(event.name, _LONGEST_LINE)} {one_line(event.mime_type)}"
        case said.Plan():
            return "\n".join(f"[plan, {step.status}] {one_line(step.text)}" for step in event.steps)
        case said.Permission():
            return (
                f"[{event.answer}] {one_line(event.title, _LONGEST_LINE)}" if event.answer else ""
            )
        case said.Usage():
            counts = {"in": event.input_tokens, "out": event.output_tokens}
            counts["in context"] = event.context_used
            label = "[tokens of the last request] " if event.is_of_last_request else "[tokens] "
            return label + ", ".join(f"{n} {what}" for what, n in counts.items() if n)
        case said.Notice():
            return f"[{one_line(event.severity)}] {one_line(event.text)}"
        case said.TurnEnd():
            return f"[{event.state}{f' after {event.seconds} s' * bool(event.seconds)}]"
        case said.Text():
            return event.text


def _tool_lines(call: said.ToolCall) -> str:
    if call.status == "pending":
        return ""
    heading = f"[tool, {call.status.replace('_', ' ')}] {one_line(call.title, _LONGEST_LINE)}"
    output = [] if call.status == "in_progress" else call.output.splitlines()
    shown = [f"    {line[:_LONGEST_LINE]}" for line in output[:_OUTPUT_LINES]]
    more = [f"    ... {len(output) - len(shown)} more lines"] if len(output) > len(shown) else []
    return "\n".join([heading, *shown, *more])


def until_interrupted(work: Coroutine[object, None, T]) -> T | None:
    """Return the work's result, or None once it has tidied up after Ctrl-C, a kill or a hangup."""

    async def attend() -> T | None:
        working = asyncio.create_task(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                asyncio.get_running_loop().add_signal_handler(number, working.cancel)
        await asyncio.wait([working])
        return None if working.cancelled() else working.result()

    return asyncio.run(attend())
