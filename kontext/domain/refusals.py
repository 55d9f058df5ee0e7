"""Expected failures and notes, as data that one place puts into words.

The two helpers for `Result` stand in for those of `returns`, which take 4 ms to import.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from pyrsistent import pmap
from pyrsistent.typing import PMap
from returns.result import Failure, Result, Success

from kontext.domain.text import fit_line

_LONGEST_FACT = 600

T = TypeVar("T")
E = TypeVar("E")


class Reason(NamedTuple):
    """One row of a wording table. Call it with the facts that its templates name."""

    code: str
    cause: str
    next_step: str

    def __call__(self, **facts: object) -> Refusal:
        # Facts quote users' text, which must not be able to add a line or a terminal escape.
        shown = {name: fit_line(str(fact), _LONGEST_FACT) for name, fact in facts.items()}
        return Refusal(self, pmap(shown))


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a call was not carried out. `code` is stable; `message` and `hint` are for people."""

    _reason: Reason
    _facts: PMap[str, str]

    @property
    def code(self) -> str:
        return self._reason.code

    @property
    def message(self) -> str:
        return self._reason.cause.format_map(self._facts)

    @property
    def hint(self) -> str:
        return self._reason.next_step.format_map(self._facts)

    def __str__(self) -> str:
        return f"{self.code}: {self.message} {self.hint}"

    def __repr__(self) -> str:
        return f"Refusal({str(self)!r})"


@dataclass(frozen=True, slots=True)
class Note:
    """Something that the caller should know about an answer that was still given."""

    code: str
    message: str


def make_note(refusal: Refusal) -> Note:
    """Turn the refusal of one part of an answer into a note on the whole."""
    return Note(refusal.code, f"{refusal.message} {refusal.hint}")


def is_successful(result: Result[object, object]) -> bool:
    return isinstance(result, Success)


def collect(results: Iterable[Result[T, E]]) -> Result[list[T], E]:
    """Every value, or the first failure."""
    values = []
    for result in results:
        if not is_successful(result):
            return Failure(result.failure())
        values.append(result.unwrap())
    return Success(values)
