"""An operation as a command: its request's fields become the flags.

A few commands add to their operation, with standard input, a shorthand or a dialogue. `EXTRAS`
lists those.
"""

import json
import os
import sys
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple, NoReturn

import click
from returns.result import Result, Success

from kontext.app.answers import Answer, as_json
from kontext.app.requests import Parameter, list_parameters
from kontext.app.session import Session, open_session
from kontext.app.table import Operation, perform
from kontext.domain import limits
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.text import decode

FlagValues = dict[str, Any]


def build_command(operation: Operation) -> click.Command:
    kind, extra = operation.load(), EXTRAS.get(operation.name, Extra())

    def run(wants_json: bool, **values: Any) -> None:
        def answer(session: Session) -> Result[Answer, Refusal]:
            if dialogue := extra.dialogues.get(values.get("action", "")):
                return dialogue(session, values)
            prepared = extra.prepare(session, values)
            return prepared.bind(lambda given: perform(session, kind(**given)))

        finish(
            _run_with_progress(answer) if sys.stderr.isatty() else open_cli_session().bind(answer),
            wants_json,
        )

    as_json_flag = click.Option(["--json", "wants_json"], is_flag=True, help="Answer in JSON.")
    offered = [
        p._replace(choices=(*p.choices, *extra.dialogues)) if p.name == "action" else p
        for p in list_parameters(kind)
    ]
    params = [*map(_build_parameter, offered), *extra.options(), as_json_flag]
    described = [f"{p.name.upper()}: {p.help}" for p in list_parameters(kind) if p.positional]
    help = "\n\n".join([operation.summary, *described])
    return click.Command(operation.name.split()[-1], callback=run, params=params, help=help)


def open_cli_session() -> Result[Session, Refusal]:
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


def _run_with_progress(
    answer: Callable[[Session], Result[Answer, Refusal]],
) -> Result[Answer, Refusal]:
    from kontext.app.cli.terminal import ProgressLine

    with ProgressLine() as progress:
        return open_cli_session().bind(
            lambda session: answer(session._replace(progress=progress, ask=_ask))
        )


def _ask(question: str) -> bool:
    return sys.stdin.isatty() and click.confirm(question, err=True)


def _build_parameter(parameter: Parameter) -> click.Parameter:
    is_list = parameter.type == "array"
    details: dict[str, Any] = {"required": parameter.is_required}
    if not parameter.is_required and not is_list:
        details["default"] = parameter.default
    if parameter.choices:
        details["type"] = click.Choice(parameter.choices)
    elif parameter.type == "integer":
        details["type"] = click.INT
    elif parameter.name in ("dir", "paths", "focus", "target", "to"):
        details |= {
            "metavar": None if parameter.positional else "PATH",
            "shell_complete": _complete_files,
        }
    if parameter.positional:
        return click.Argument([parameter.name], nargs=-1 if is_list else 1, **details)
    flag = parameter.flag or f"--{parameter.name.replace('_', '-')}"
    option = partial(click.Option, [flag, parameter.name], help=parameter.help, **details)
    return option(is_flag=True) if parameter.type == "boolean" else option(multiple=is_list)


def _complete_files(_context: click.Context, _parameter: click.Parameter, begun: str) -> list[Any]:
    from click.shell_completion import CompletionItem

    return [CompletionItem(begun, type="file")]


def _keep_values(_session: Session, values: FlagValues) -> Result[FlagValues, Refusal]:
    return Success(values)


class Extra(NamedTuple):
    options: Callable[[], list[click.Parameter]] = list
    prepare: Callable[[Session, FlagValues], Result[FlagValues, Refusal]] = _keep_values
    # Further values of `action`, which ask a person and so belong to no other front door.
    dialogues: Mapping[str, Callable[[Session, FlagValues], Result[Answer, Refusal]]] = {}


def _list_route_options() -> list[click.Parameter]:
    return [
        click.Option(["--stdin"], is_flag=True, help="Also read paths from standard input."),
        click.Option(
            ["-z", "nul"], is_flag=True, help="There, they end in NUL and not in newline."
        ),
    ]


def _read_route_paths(_session: Session, values: FlagValues) -> Result[FlagValues, Refusal]:
    stdin, nul = values.pop("stdin"), values.pop("nul")
    if stdin or (nul and not values["paths"]):
        text = os.fsdecode(sys.stdin.buffer.read())
        given = (
            text.split("\0")
            if nul
            else text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
        )
        values["paths"] = [*values["paths"], *(given if given[-1] else given[:-1])]
    return Success(values)


def _list_capture_options() -> list[click.Parameter]:
    return [click.Option(["--private"], is_flag=True, help="The same as --visibility private.")]


def _read_note_values(_session: Session, values: FlagValues) -> Result[FlagValues, Refusal]:
    if values.pop("private", False):
        values["visibility"] = "private"
    if values["body"] == "-":
        # Enough for the limit to be passed in any encoding, and no more.
        data = sys.stdin.buffer.read(4 * limits.CAPTURE_BYTES + 8)
        values["body"] = decode(data) or data.decode(errors="replace")
    return Success(values)


def _review_inbox(session: Session, values: FlagValues) -> Result[Answer, Refusal]:
    from kontext.app.cli.inbox_review import review_inbox

    return review_inbox(session, values["ids"], values["all"], values["dir"])


EXTRAS = {
    "capture": Extra(_list_capture_options, _read_note_values),
    "inbox": Extra(prepare=_read_note_values, dialogues={"review": _review_inbox}),
    "route": Extra(_list_route_options, _read_route_paths),
}
