"""An operation as a command: its request's fields become the flags."""

import json
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

import click
from returns.result import Result

from kontext.app.answers import Answer, as_json
from kontext.app.cli.extras import EXTRAS, Extra
from kontext.app.requests import Parameter, parameters
from kontext.app.session import Session, open_session
from kontext.app.table import Operation, perform
from kontext.domain.refusals import Refusal
from kontext.domain.results import is_successful


def command_for(operation: Operation) -> click.Command:
    kind, extra = operation.load(), EXTRAS.get(operation.name, Extra())

    def run(wants_json: bool, **values: Any) -> None:
        def answer(session: Session) -> Result[Answer, Refusal]:
            if dialogue := extra.dialogues.get(values.get("action", "")):
                return dialogue(session, values)
            prepared = extra.prepare(session, values)
            return prepared.bind(lambda given: perform(session, kind(**given)))

        finish(_watched(answer) if sys.stderr.isatty() else this_session().bind(answer), wants_json)

    as_json_flag = click.Option(["--json", "wants_json"], is_flag=True, help="Answer in JSON.")
    offered = [
        p._replace(choices=(*p.choices, *extra.dialogues)) if p.name == "action" else p
        for p in parameters(kind)
    ]
    params = [*map(_parameter, offered), *extra.options(), as_json_flag]
    described = [f"{p.name.upper()}: {p.help}" for p in parameters(kind) if p.positional]
    help = "\n\n".join([operation.summary, *described])
    return click.Command(operation.name.split()[-1], callback=run, params=params, help=help)


def this_session() -> Result[Session, Refusal]:
    """The session that `-C`, or the process's directory, asks for."""
    return open_session(click.get_current_context().obj, os.environ)


def finish(result: Result[Answer, Refusal], wants_json: bool = False) -> NoReturn:
    """Print an answer or a refusal, and exit with the status that goes with it."""
    if not is_successful(result):
        refuse(result.failure(), wants_json)
    answer = result.unwrap()
    if wants_json:
        click.echo(json.dumps(as_json(answer), indent=2 if sys.stdout.isatty() else None))
    elif sys.stdout.isatty():
        from kontext.app.cli.terminal import show

        show(answer)
    elif text := str(answer):
        click.echo(text)
    sys.exit(1 if answer._has_failed() else 0)


def refuse(refusal: Refusal, wants_json: bool = False) -> NoReturn:
    if wants_json:
        click.echo(json.dumps(as_json(refusal)))
    else:
        label = click.style(f"error ({refusal.code}):", fg="red", bold=True)
        click.echo(
            f"{label} {refusal.message}\n{click.style('hint:', bold=True)} {refusal.hint}", err=True
        )
    sys.exit(1)


def _watched(answer: Callable[[Session], Result[Answer, Refusal]]) -> Result[Answer, Refusal]:
    from kontext.app.cli.progress import ProgressLine

    with ProgressLine() as progress:
        return this_session().bind(
            lambda session: answer(session._replace(progress=progress, ask=_ask))
        )


def _ask(question: str) -> bool:
    return sys.stdin.isatty() and click.confirm(question, err=True)


def _parameter(parameter: Parameter) -> click.Parameter:
    is_list = parameter.type == "array"
    details: dict[str, Any] = {"required": parameter.is_required}
    if not parameter.is_required and not is_list:
        details["default"] = parameter.default
    if parameter.choices:
        details["type"] = click.Choice(parameter.choices)
    elif parameter.type == "integer":
        details["type"] = click.INT
    elif parameter.name in ("dir", "paths", "focus", "target", "to"):
        details |= {"metavar": None if parameter.positional else "PATH", "shell_complete": _files}
    if parameter.positional:
        return click.Argument([parameter.name], nargs=-1 if is_list else 1, **details)
    flag = parameter.flag or f"--{parameter.name.replace('_', '-')}"
    option = partial(click.Option, [flag, parameter.name], help=parameter.help, **details)
    return option(is_flag=True) if parameter.type == "boolean" else option(multiple=is_list)


def _files(_context: click.Context, _parameter: click.Parameter, begun: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    return [CompletionItem(begun, type="file")]
