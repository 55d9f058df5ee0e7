"""The notes that a call collects for its answer.

Gathering functions return plain values, and add what the caller should know to `call.notes`. The
table of operations puts those on the answer. To keep some off it, gather inside `apart`:

    with call.notes.apart() as own:
        found = find_entry(call, name, call.dir)
    call.notes.add(*own)  # or leave them out
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Result

from kontext.adapters.errors import MachineError
from kontext.domain.refusals import Note, Refusal, is_successful, make_note

T = TypeVar("T")
U = TypeVar("U")


class Notes:
    """Each note once, in the order of arrival, but that lasting ones come first.

    A lasting note is about something that the call reads only once, such as a checkout's
    knowledge. Nothing would add it again, so `apart` does not hold it back.
    """

    def __init__(self, probe_failures: Collection[Refusal]) -> None:
        self._lasting: dict[Note, None] = {}
        self._notes: dict[Note, None] = {}
        self._probe_failures = probe_failures  # a live view, which grows as paths are probed

    def add(self, *notes: Note | Refusal | None, lasting: bool = False) -> None:
        kept = self._lasting if lasting else self._notes
        for note in notes:
            if note is not None:
                kept[note if isinstance(note, Note) else make_note(note)] = None

    @contextmanager
    def apart(self) -> Iterator[Collection[Note]]:
        """Yield the notes that are added within the block, and keep them off the answer."""
        outer, self._notes = self._notes, {}
        try:
            yield self._notes.keys()
        finally:
            self._notes = outer

    def attempt(self, gather: Callable[[], T], otherwise: U, *, lasting: bool = False) -> T | U:
        """Gather a part that an answer can do without. An error of the machine becomes its note."""
        try:
            with self.apart() as own:
                found = gather()
        except MachineError as error:
            self.add(error.refusal, lasting=lasting)
            return otherwise
        self.add(*own, lasting=lasting)
        return found

    def keep_if_successful(self, gather: Callable[[], Result[T, U]]) -> Result[T, U]:
        """Try one reading of an argument, whose notes must not reach another reading's answer."""
        with self.apart() as own:
            result = gather()
        self.add(*own if is_successful(result) else ())
        return result

    def all(self) -> PVector[Note]:
        failures = map(make_note, self._probe_failures)
        return pvector(dict.fromkeys([*self._lasting, *self._notes, *failures]))


def attempt_quietly(gather: Callable[[], T], otherwise: U) -> T | U:
    """Gather a part whose absence is not worth a note, ignoring an error of the machine."""
    try:
        return gather()
    except MachineError:
        return otherwise
