"""Collecting, within one function, the notes that its result will carry."""

from collections.abc import Callable
from typing import TypeVar

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.adapters.errors import MachineError
from kontext.domain.refusals import Note, Noted, Refusal, make_note

T = TypeVar("T")
U = TypeVar("U")


class Notes:
    def __init__(self, *first: Note | Refusal | None) -> None:
        self._notes: dict[Note, None] = {}
        self.add(*first)

    def add(self, *notes: Note | Refusal | None) -> None:
        for note in notes:
            if note is not None:
                self._notes[note if isinstance(note, Note) else make_note(note)] = None

    def take(self, noted: Noted[T]) -> T:
        self.add(*noted.notes)
        return noted.value

    def attempt(self, gather: Callable[[], T], otherwise: U) -> T | U:
        """For a part that an answer can do without: an error of the machine becomes a note."""
        try:
            return gather()
        except MachineError as error:
            self.add(error.refusal)
            return otherwise

    def all(self) -> PVector[Note]:
        return pvector(self._notes)

    def on(self, value: T) -> Noted[T]:
        return Noted(value, self.all())
