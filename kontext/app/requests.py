"""A request is a frozen dataclass. Its fields are the flags, the tool's schema and the method's."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar, dataclass_transform

from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer
from kontext.domain import reasons
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing.confinement import Effect

if TYPE_CHECKING:
    from kontext.app.call import Call

A_co = TypeVar("A_co", bound=Answer, covariant=True)
R = TypeVar("R", bound="Request[Answer]")

_LONGEST_LIST = 20_000
_TYPES = {"str": "string", "int": "integer", "bool": "boolean", "Sequence[str]": "array"}
_WANTED = {"string": "text", "boolean": "true or false", "array": "a list of strings"}


class Parameter(NamedTuple):
    name: str
    type: str  # as JSON Schema names it
    default: Any
    help: str
    flag: str | None = None  # where it is not the name
    positional: bool = False
    choices: Sequence[str] = ()
    bounds: tuple[int, int] = (0, 2**31)
    tool_help: str | None = ""  # for the model, who pays for it every turn; None hides the argument

    @property
    def is_required(self) -> bool:
        return self.default is MISSING


def argument(help: str, *, default: Any = MISSING, kw_only: Any = MISSING, **details: Any) -> Any:
    """Declare a request's field. `details` are the later fields of `Parameter`."""
    return field(default=default, kw_only=kw_only, metadata={"help": help, **details})


def declare_at_argument() -> Any:
    help = "Answer from this revision's git objects."
    return argument(help, default=None, tool_help="revision")


@dataclass_transform(frozen_default=True, field_specifiers=(argument,))
class _Dataclass:
    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, eq=False, repr=False)(cls)  # each method takes time to generate


class Request(_Dataclass, Generic[A_co]):
    dir: str | None = argument(
        "Any path inside the checkout that shall answer.", default=None, kw_only=True
    )

    def run(self, call: Call) -> Result[A_co, Refusal]:
        raise NotImplementedError

    def effect(self, usual: Effect) -> Effect:
        """The table's effect, unless these arguments ask for more."""
        return usual

    def select_notes(self, call: Call) -> PVector[Note]:
        """The notes for the answer: all of the call's, unless it shows some in another way."""
        return call.notes.all()


def list_parameters(kind: type[Request[Answer]]) -> list[Parameter]:
    return [
        Parameter(f.name, _TYPES[str(f.type).removesuffix(" | None")], f.default, **f.metadata)
        for f in sorted(fields(kind), key=lambda f: f.name == "dir")
    ]


def build_request(
    kind: type[R],
    values: Mapping[str, object],
    known: Sequence[Parameter],
    *,
    keeps_empty: bool = False,
) -> Result[R, Refusal]:
    """A request from a model's arguments. A misspelt `dir` would misroute, so it is refused.

    Models send an empty string for an argument that they mean to leave out; a form does not.
    """
    names = [parameter.name for parameter in known]
    for name in values:
        if name not in names:
            return Failure(reasons.UNKNOWN_ARGUMENT(name=name, known=", ".join(names)))
    given: dict[str, Any] = {}
    for parameter in known:
        value = values.get(parameter.name)
        if value is not None and (value != "" or parameter.is_required or keeps_empty):
            given[parameter.name] = _decode_list(parameter, value)
        elif parameter.is_required:
            return Failure(reasons.MISSING_ARGUMENT(name=parameter.name))
    return Success(kind(**given))


def validate_request(request: R) -> Result[R, Refusal]:
    """The request with each value in its declared type, as leniently as is unambiguous."""
    tidy = {}
    for parameter in list_parameters(type(request)):
        value = getattr(request, parameter.name)
        if value is None and not parameter.is_required:
            tidy[parameter.name] = parameter.default
        elif (converted := _convert_value(parameter, value)) is not None:
            tidy[parameter.name] = converted
        else:
            wanted = _WANTED.get(parameter.type) or "a whole number from {} to {}".format(
                *parameter.bounds
            )
            wanted = f"one of {', '.join(parameter.choices)}" if parameter.choices else wanted
            return Failure(reasons.BAD_ARGUMENT(name=parameter.name, value=value, wanted=wanted))
    return Success(replace(request, **tidy))


def _decode_list(parameter: Parameter, value: object) -> object:
    """A list from the one string that a model may send for it."""
    if parameter.type != "array" or not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):  # `[id].tsx` is a path
            return json.loads(value)
    # In a path or a glob, a comma by itself may be part of the name.
    comma = r", (?![^{]*\})" if parameter.name in ("paths", "focus") else ","
    items = re.split(rf"\n|{comma}", value) if len(value) < _LONGEST_LIST else [value]
    return [item.strip() for item in items if item.strip()]


def _convert_value(parameter: Parameter, value: object) -> object:
    if parameter.type == "boolean":
        return {"true": True, "false": False}.get(str(value).lower())
    if parameter.type == "integer":
        digits, (least, most) = str(value).removesuffix(".0"), parameter.bounds
        is_number = digits.isdecimal() and len(digits) < 12
        return int(digits) if is_number and least <= int(digits) <= most else None
    if parameter.type == "array":
        if isinstance(value, str | bytes | Mapping) or not isinstance(value, Iterable):
            value = [value]
        items = tuple(map(_convert_to_text, value))
        return None if None in items else items
    text = _convert_to_text(value)
    return text if not parameter.choices or text in parameter.choices else None


def _convert_to_text(value: object) -> str | None:
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    return str(value) if type(value) is int else None  # an ADR's number
