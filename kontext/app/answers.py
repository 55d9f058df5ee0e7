"""What every answer carries, and its two forms: JSON and text."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from typing import Any

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.domain.markup import escape_for_ci, escape_text
from kontext.domain.refusals import Note, Refusal
from kontext.domain.routing.relations import Repo
from kontext.domain.text import fit_line, make_printable


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The attributes are the JSON fields, and `str()` gives the text for a person or a model."""

    notes: PVector[Note] = pvector()

    def _lines(self) -> Iterable[str]:
        return ()

    def _has_failed(self) -> bool:
        """Whether the answer is that a check did not pass, which is exit status 1."""
        return False

    def _inline(self, text: str) -> str:
        """Text that may be a user's, as part of a line of this answer."""
        return fit_line(text)

    def __str__(self) -> str:
        repo: Repo | None = getattr(self, "repo", None)
        source = [f"From {self._inline(str(repo))}"] if repo and repo.relation != "home" else []
        notes = [f"Note: {self._inline(note.message)}" for note in self.notes]
        return make_printable("\n".join([*source, *self._lines(), *notes]))


@dataclass(frozen=True, kw_only=True)
class Report(Answer):
    """An answer that CI logs and renders as Markdown. Its `_lines` must escape users' text."""

    def _inline(self, text: str) -> str:
        return escape_text(text)

    def __str__(self) -> str:
        return escape_for_ci(super().__str__())


def as_json(value: object, adapt: Callable[[object], object] | None = None) -> Any:
    """Plain lists and dictionaries. Fields that begin with `_` are not published.

    `adapt` may put another value in the place of any dataclass.
    """
    if value is None or isinstance(value, str | int | float):
        return value
    value = adapt(value) if adapt and is_dataclass(value) else value
    if isinstance(value, Refusal):
        return {"error": {"code": value.code, "message": value.message, "hint": value.hint}}
    kind: Any = type(value)
    if is_dataclass(value):
        return {name: as_json(getattr(value, name), adapt) for name in _list_published_fields(kind)}
    if isinstance(value, Mapping):
        return {key: as_json(item, adapt) for key, item in sorted(value.items())}
    if isinstance(value, Iterable):
        return [as_json(item, adapt) for item in value]
    raise TypeError(f"{type(value).__name__} has no JSON form")


@cache
def _list_published_fields(kind: Any) -> list[str]:
    names = [field.name for field in fields(kind) if not field.name.startswith("_")]
    return sorted(names, key=lambda name: name == "notes")
