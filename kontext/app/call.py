"""One call's view of the world: a topology that grows as the call asks, and is never reused."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from returns.result import Failure, Result, Success

from kontext.adapters.faults import Fault
from kontext.adapters.git.pool import Loans
from kontext.adapters.git.repository import Repository
from kontext.adapters.survey import Survey
from kontext.app.answers import Repo
from kontext.app.session import Session
from kontext.domain import reasons
from kontext.domain.refusals import Note, Refusal, as_note
from kontext.domain.routing.atlas import Atlas, Mount
from kontext.domain.routing.confinement import Effect, confine
from kontext.domain.routing.router import Location, Router, locate_dir, root_of
from kontext.domain.routing.topology import Checkout

T = TypeVar("T")
U = TypeVar("U")


class Call:
    def __init__(self, session: Session, effect: Effect) -> None:
        self.session = session
        self.effect = effect
        self.loans = Loans(session.pool)
        self.survey = Survey(session.origin, self.loans)
        self._notes: dict[Note, None] = {}
        self._gathering = Atlas(self.survey)
        self._frozen: tuple[int, Atlas] | None = None

    def __enter__(self) -> Call:
        return self

    def __exit__(self, *_: object) -> None:
        self.loans.give_back()

    @property
    def atlas(self) -> Atlas:
        """The snapshot of all that has been gathered so far."""
        if self._frozen is None or self._frozen[0] != self.survey.size:
            for checkout in self.survey.checkouts():
                self._gathering.enclosing(checkout)  # what its relation depends on
            self._frozen = self.survey.size, Atlas(self.survey.freeze())
        return self._frozen[1]

    def gather(self, question: Callable[[Atlas], object]) -> None:
        """Rehearse a question against the disk, so that the snapshot holds the facts it needs."""
        question(self._gathering)

    def decide(self, question: Callable[[Atlas], T]) -> T:
        """Gather what a pure question needs, and answer it from the snapshot."""
        self.gather(question)
        return question(self.atlas)

    def place_of(self, dir: str | None) -> Result[Location | None, Refusal]:
        """Where `dir` leads, if it was given."""
        if not dir:
            return Success(None)
        return self.decide(lambda atlas: locate_dir(atlas, dir))

    def locate(
        self, arguments: Sequence[str], dir: Location | None, *, exact: bool = False
    ) -> list[Location]:
        return self.decide(lambda a: list(map(Router(a, exact=exact, dir=dir).locate, arguments)))

    def base(self, dir: Location | None) -> Checkout | None:
        """The checkout that a call is asked in: `dir`'s, or home."""
        return dir.checkout if dir else self.atlas.home

    def target(self, dir: str | None) -> Result[Checkout, Refusal]:
        """The checkout that `dir` names, or home, if this call's effect may reach it."""
        return self.place_of(dir).bind(self.target_at)

    def target_at(self, place: Location | None) -> Result[Checkout, Refusal]:
        """Every way of naming a checkout ends here, so this is where confinement is checked."""
        checkout = self.base(place)
        if checkout is None:
            return Failure((place and place.remark) or reasons.NO_HOME(start=self.survey.start))
        if place and place.remark:
            if place.dormant and self.effect is Effect.CHANGE:
                return Failure(place.remark)
            self.note(place.remark)
        link = place.argument if place and place.basis == "link" else None
        return confine(self.atlas, self.effect, checkout, link)

    def admit(self, checkout: Checkout) -> Result[Checkout, Refusal]:
        """`target_at`, for a checkout that was found by other means than a path."""
        return self.target_at(root_of(checkout))

    def admit_file(self, root: str, file: str) -> Result[Checkout, Refusal]:
        """`target_at`, for a file to be written: settings may put it inside another checkout."""
        return self.target_at(*self.locate([f"{root}/{file}"], None, exact=True))

    def follow(self, way: str, dir: Location | None) -> Result[Location | None, Refusal]:
        """Where a reference's way leads: from home as it was printed, else from `dir`."""
        if not way:
            return Success(dir)
        home = self.atlas.home
        for origin in (root_of(home) if home else None, dir):
            [found] = self.locate([way], origin, exact=True)
            if found.basis in ("link", "uninitialized") or (found.checkout and found.path == "."):
                return Success(found)
        return Failure(reasons.UNKNOWN_WAY(way=way))

    def submodules(self, checkout: Checkout) -> list[Checkout]:
        return self.decide(lambda atlas: atlas.submodules(checkout))

    def mounted(self, mount: Mount) -> Checkout | None:
        return self.decide(lambda atlas: atlas.mounted(mount))

    def repository(self, checkout: Checkout) -> Repository:
        return self.loans.get(self.survey.dirs[checkout.root])

    def repo(self, checkout: Checkout) -> Repo:
        atlas = self.atlas
        root = checkout.root
        return Repo(root, atlas.relation(checkout), checkout.branch, atlas.dir_value(root))

    def note(self, remark: Refusal | Note) -> None:
        self._notes[remark if isinstance(remark, Note) else as_note(remark)] = None

    def notes(self) -> list[Note]:
        return list(self._notes | dict.fromkeys(map(as_note, self.survey.troubles.values())))

    def attempt(self, gather: Callable[[], T], otherwise: U) -> T | U:
        """For a part that the answer can do without: a fault becomes a note."""
        try:
            return gather()
        except Fault as fault:
            self.note(fault.refusal)
            return otherwise
