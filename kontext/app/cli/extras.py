"""What some commands add to their operation: standard input, shorthands, questions."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import click
from returns.result import Result, Success

from kontext.app.session import Session
from kontext.domain.refusals import Refusal

Values = dict[str, Any]


def _unchanged(_session: Session, values: Values) -> Result[Values, Refusal]:
    return Success(values)


class Extra(NamedTuple):
    options: Callable[[], list[click.Parameter]] = list
    prepare: Callable[[Session, Values], Result[Values, Refusal]] = _unchanged


def _route_options() -> list[click.Parameter]:
    return [
        click.Option(["--stdin"], is_flag=True, help="Also read paths from standard input."),
        click.Option(
            ["-z", "nul"], is_flag=True, help="There, they end in NUL and not in newline."
        ),
    ]


def _route_paths(_session: Session, values: Values) -> Result[Values, Refusal]:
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


EXTRAS = {
    "route": Extra(_route_options, _route_paths),
}
