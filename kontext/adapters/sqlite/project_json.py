"""Projects and tasks as JSON. Their fields are part of the state's format, and its version."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from pyrsistent import PVector, pvector

from kontext.domain.projects.project import Configuration, Connector, Pin, Pinned, Project, Todo
from kontext.domain.projects.task import Message, Reference, Task, Tree, Turn
from kontext.domain.routing import paths

_PLACES = ("checkout", "git_dir")


class Documents:
    """Places beneath `anchor` are stored relative to it, so that a clone can be moved whole."""

    def __init__(self, anchor: str) -> None:
        self._anchor = anchor

    def dump(self, value: Project | Configuration | Task) -> str:
        return json.dumps(self._plain(value), separators=(",", ":"))

    def project(self, text: str) -> Project:
        stored = self._load(text)
        stored["configuration"] = _configuration(stored["configuration"])
        stored["todos"] = pvector(Todo(**todo) for todo in stored["todos"])
        stored["assets"] = pvector(map(_pinned, stored["assets"]))
        return Project(**stored)

    def configuration(self, text: str) -> Configuration:
        return _configuration(self._load(text))

    def task(self, text: str) -> Task:
        stored = self._load(text)
        stored["configuration"] = _configuration(stored["configuration"])
        stored["messages"] = pvector(map(_message, stored["messages"]))
        stored["turns"] = pvector(map(_turn, stored.get("turns", ())))
        return Task(**stored)

    def checkout(self, task: str) -> str:
        """Where a stored task is, without decoding the rest of it."""
        root: str = self._anchored(json.loads(task))["checkout"]
        return root

    def carried(
        self, text: str, source: "Documents", moves: Mapping[str, str], ids: Mapping[str, str]
    ) -> str:
        """Another state's document as this one holds it. `moves` maps old folders to new ones."""

        def moved(stored: dict[str, Any]) -> dict[str, Any]:
            for name in source._anchored(stored).keys() & _PLACES:
                place = stored[name]
                if old := next((each for each in moves if paths.is_within(place, each)), None):
                    place = paths.join(moves[old], paths.beneath(old, place))
                stored[name] = self._plain(place, name)
            return stored

        return json.dumps({**json.loads(text, object_hook=moved), **ids}, separators=(",", ":"))

    def _plain(self, value: Any, name: str = "") -> Any:
        if name in _PLACES and paths.is_within(value, self._anchor):
            return paths.beneath(self._anchor, value)
        if is_dataclass(value):
            names = [field.name for field in fields(value)]
        elif hasattr(value, "_fields"):
            names = value._fields
        else:
            return [*map(self._plain, value)] if isinstance(value, PVector | tuple) else value
        return {name: self._plain(getattr(value, name), name) for name in names}

    def _load(self, text: str) -> Any:
        return json.loads(text, object_hook=self._anchored)

    def _anchored(self, stored: dict[str, Any]) -> dict[str, Any]:
        for name in _PLACES:
            if name in stored and not stored[name].startswith("/"):
                stored[name] = paths.join(self._anchor, stored[name])
        return stored


def _pinned(stored: dict[str, Any]) -> Pinned:
    return Pinned(stored["id"], stored["name"], Pin(**stored["pin"]))


def _configuration(stored: dict[str, Any]) -> Configuration:
    return Configuration(
        stored["revision"],
        stored["instructions"],
        pvector(map(_pinned, stored["skills"])),
        pvector(Connector(c["name"], tuple(c["command"]), c["url"]) for c in stored["connectors"]),
    )


def _message(stored: dict[str, Any]) -> Message:
    references = [
        Reference(**reference | {"pin": reference["pin"] and Pin(**reference["pin"])})
        for reference in stored["references"]
    ]
    return Message(**stored | {"references": pvector(references)})


def _turn(stored: dict[str, Any]) -> Turn:
    trees = {when: tuple(Tree(**tree) for tree in stored[when]) for when in ("before", "after")}
    return Turn(**stored | trees)
