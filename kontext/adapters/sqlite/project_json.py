"""Projects and tasks as JSON. Their fields are part of the state's format, and of its version."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from kontext.adapters.errors import MachineError
from kontext.adapters.typed_json import from_plain, to_plain
from kontext.domain import reasons
from kontext.domain.projects.project import Configuration, Project
from kontext.domain.projects.task import Task
from kontext.domain.routing import paths

Document = TypeVar("Document", Project, Configuration, Task)

_PATH_FIELDS = ("checkout", "git_dir")


class Documents:
    """Paths beneath `anchor` are stored relative to it, so that a clone can be moved whole."""

    def __init__(self, anchor: str, state_path: str) -> None:
        self._anchor = anchor
        self._state_path = state_path  # named in the error for a damaged document

    def dump(self, value: Document) -> str:
        return _dump_compactly(_map_paths(self._make_relative, to_plain(value)))

    def load(self, kind: type[Document], text: str) -> Document:
        with self._reporting_damage():
            return from_plain(kind, _map_paths(self._make_absolute, json.loads(text)))

    def read_checkout(self, task: str) -> str:
        """The checkout of a stored task, without decoding the rest of it."""
        with self._reporting_damage():
            return self._make_absolute(json.loads(task)["checkout"])

    def adopt(
        self, text: str, source: Documents, moves: Mapping[str, str], ids: Mapping[str, str]
    ) -> str:
        """Rewrite another state's document for this one. `moves` maps old folders to new ones."""

        def move(stored: str) -> str:
            path = source._make_absolute(stored)
            if old := next((each for each in moves if paths.is_within(path, each)), None):
                path = paths.join(moves[old], paths.beneath(old, path))
            return self._make_relative(path)

        with source._reporting_damage():
            return _dump_compactly({**_map_paths(move, json.loads(text)), **ids})

    def _make_relative(self, path: str) -> str:
        return paths.beneath(self._anchor, path) if paths.is_within(path, self._anchor) else path

    def _make_absolute(self, path: str) -> str:
        return path if path.startswith("/") else paths.join(self._anchor, path)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise MachineError(reasons.STATE_CORRUPT(path=self._state_path, cause=error)) from error


def _map_paths(change: Callable[[str], str], plain: Any) -> Any:
    if isinstance(plain, dict):
        return {
            name: change(value) if name in _PATH_FIELDS else _map_paths(change, value)
            for name, value in plain.items()
        }
    if isinstance(plain, list | tuple):
        return [_map_paths(change, item) for item in plain]
    return plain


def _dump_compactly(plain: object) -> str:
    return json.dumps(plain, separators=(",", ":"))
