"""Prints the server's operations as TypeScript, so that the page is checked against the real ones.

Arguments come from the request classes. Answers come from their dataclasses, as `as_json` gives
them.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from kontext.app.projects.answers import ProjectAnswer
from kontext.app.requests import list_parameters
from kontext.app.table import OPERATIONS
from kontext.app.workbench.actions import OFFERED
from kontext.domain.projects.conversation import Event

SCALARS = {str: "string", int: "number", float: "number", bool: "boolean", NoneType: "null"}
ARGUMENTS = {"string": "string", "integer": "number", "boolean": "boolean", "array": "string[]"}


class Declarations:
    def __init__(self):
        self.names = {}
        self.lines = []

    def translate(self, hint):
        origin, arguments = get_origin(hint) or hint, get_args(hint)
        if hint is Any:
            return "unknown"
        if hint in SCALARS:
            return SCALARS[hint]
        if hasattr(hint, "__supertype__"):
            return self.translate(hint.__supertype__)
        if origin is Literal:
            return " | ".join(map(json.dumps, arguments))
        if origin in (Union, UnionType):
            return " | ".join(map(self.translate, arguments))
        if is_dataclass(hint):
            return self.names.get(hint) or self.declare(hint)
        if issubclass(origin, Mapping) or origin.__name__ == "PMap":
            return f"Record<string, {self.translate(arguments[1])}>"
        if issubclass(origin, Iterable) or origin.__name__ in ("PVector", "PSet"):
            return f"Array<{self.translate(arguments[0])}>"
        raise TypeError(f"{hint} has no JSON form")

    def declare(self, kind):
        name = kind.__name__
        while name in self.names.values():
            name += "_"
        self.names[kind] = name
        hints = get_type_hints(kind)
        published = [field.name for field in fields(kind) if not field.name.startswith("_")]
        members = " ".join(f"{each}: {self.translate(hints[each])};" for each in published)
        self.lines.append(f"type {name} = {{ {members} }};")
        return name


def list_requests():
    """The offered operations, and those whose arguments `task start` and `task send` take."""
    wrapped = {each.name: each for each in OPERATIONS if each.name in ("task create", "task queue")}
    return {name: operation.load() for name, operation in (OFFERED | wrapped).items()}


def translate_parameter(parameter):
    kind = " | ".join(map(json.dumps, parameter.choices)) or ARGUMENTS[parameter.type]
    name = parameter.name
    return f"{name}: {kind};" if parameter.is_required else f"{name}?: {kind} | null;"


def find_answer(request):
    """The class in the `Result` that the request's `run` gives."""
    # Some modules import these for the type checker alone.
    unimported = {"Call": Any, "Refusal": Any, "ProjectAnswer": ProjectAnswer}
    return get_args(get_type_hints(request.run, localns=unimported)["return"])[0]


def main():
    declarations = Declarations()
    print("declare namespace Server {\ninterface Operations {")
    for name, request in list_requests().items():
        values = " ".join(map(translate_parameter, list_parameters(request)))
        answer = declarations.translate(find_answer(request))
        print(f'"{name}": {{ values: {{ {values} }}; answer: {answer} }};')
    print(f"}}\ntype Event = {declarations.translate(Event)};", *declarations.lines, "}", sep="\n")


if __name__ == "__main__":
    main()
