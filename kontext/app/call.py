"""One call's topology. It grows as the call asks about more paths, and no other call reuses it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from returns.result import Result, Success

from kontext.adapters import clock
from kontext.adapters.disk_probe import DiskProbe
from kontext.adapters.git.repository import OpenRepositories, Repository
from kontext.app.notes import Notes
from kontext.app.session import Session
from kontext.domain.knowledge.snapshot import View
from kontext.domain.refusals import Refusal, collect
from kontext.domain.routing.confinement import Effect, confine
from kontext.domain.routing.relations import Relations, Repo
from kontext.domain.routing.router import Location, Router, locate_dir, locate_root
from kontext.domain.routing.topology import Checkout

if TYPE_CHECKING:
    from kontext.adapters.checkout.reader import CheckoutReader
    from kontext.adapters.git.nearby import FoundClone
    from kontext.domain.knowledge.snapshot import CheckoutKnowledge

T = TypeVar("T")


class Call:
    """The adapters that one operation gathers through, and the snapshots that it has taken."""

    def __init__(self, session: Session, effect: Effect) -> None:
        self.session = session
        self.effect = effect
        self.began, self.began_work = clock.read_ticks(), clock.read_work()
        self.is_cut_short = False  # A hook has left some reading or indexing to the next one.
        self.repositories = OpenRepositories(session.pool)
        self.probe = DiskProbe(session.origin, self.repositories)
        self.knowledge: dict[View, CheckoutKnowledge] = {}  # whoever writes an entry clears this
        self.reads_as_committed = False  # Entries are then read as HEAD has them.
        self.as_committed: dict[View, tuple[CheckoutKnowledge, CheckoutReader]] = {}
        self.nearby_clones: dict[str, list[FoundClone]] = {}  # by the root that they are near
        self._readers: dict[View, CheckoutReader] = {}
        self._live_relations = Relations(self.probe)
        self._frozen: tuple[int, Relations] | None = None
        self.notes = Notes(self.probe.failures.values())
        self.home = self._live_relations.home
        self.dir: Location | None = None

    def __enter__(self) -> Call:
        return self

    def __exit__(self, *_: object) -> None:
        self.repositories.release_all()

    @property
    def base(self) -> Checkout | None:
        """The checkout that the call is asked in: `dir`'s, or home."""
        return self.dir.checkout if self.dir else self.home

    @contextmanager
    def read_entries(self, *, as_committed: bool) -> Iterator[None]:
        """A hook tells entries as they are committed, but reviews a change as it is on disk."""
        before, self.reads_as_committed = self.reads_as_committed, as_committed
        try:
            yield
        finally:
            self.reads_as_committed = before

    def enter(self, dir: str | None) -> Result[Call, Refusal]:
        """Resolve `dir`, and return the call."""
        found = self.place_of(dir)
        self.dir = found.value_or(None)
        self.notes.add(self.dir.refusal if self.dir else None, lasting=True)
        return found.map(lambda _: self)

    def relations(self) -> Relations:
        """The snapshot of all that has been probed so far."""
        if self._frozen is None or self._frozen[0] != self.probe.size:
            for checkout in self.probe.checkouts():
                self._live_relations.enclosing(checkout)  # what its relation depends on
            self._frozen = self.probe.size, Relations(self.probe.freeze())
        return self._frozen[1]

    def relations_for(self, question: Callable[[Relations], object]) -> Relations:
        """Return a frozen snapshot that can answer a pure question.

        The question is first put to the disk, which records every fact that it needs.
        """
        question(self._live_relations)
        return self.relations()

    def decide(self, question: Callable[[Relations], T]) -> T:
        return question(self.relations_for(question))

    def place_of(self, dir: str | None) -> Result[Location | None, Refusal]:
        return self.decide(lambda relations: locate_dir(relations, dir)) if dir else Success(None)

    def locate(
        self, arguments: Sequence[str], dir: Location | None, *, exact: bool = False
    ) -> list[Location]:
        return self.decide(lambda r: list(map(Router(r, exact=exact, dir=dir).locate, arguments)))

    def target(self) -> Result[Checkout, Refusal]:
        """The checkout that `dir` names, or home, if this call's effect may reach it."""
        return self.target_at(self.dir)

    def target_at(self, place: Location | None) -> Result[Checkout, Refusal]:
        """Every way of naming a checkout ends here, so this is where confinement is checked."""
        return confine(self.relations(), self.effect, place)

    def admit(self, checkout: Checkout) -> Result[Checkout, Refusal]:
        return self.target_at(locate_root(checkout))

    def admit_file(self, root: str, file: str) -> Result[Checkout, Refusal]:
        """Check a file to be written, which settings may have put inside another checkout."""
        return self.target_at(*self.locate([f"{root}/{file}"], None, exact=True))

    def admit_files(self, root: str, files: Iterable[str]) -> Result[list[Checkout], Refusal]:
        """Check several such files. A folder such as `.claude` may be a clone of its own."""
        located = self.locate([f"{root}/{file}" for file in files], None, exact=True)
        return collect(map(self.target_at, located))

    def submodule_checkouts(self, checkout: Checkout) -> list[Checkout]:
        return self.decide(lambda relations: relations.submodule_checkouts(checkout))

    def repo(self, checkout: Checkout) -> Repo:
        return self.relations().repo(checkout)

    def view(self, checkout: Checkout) -> View:
        """The view of its working tree."""
        relations, root = self.relations(), checkout.root
        in_workspace = relations.in_workspace(checkout)
        return View(
            root, relations.relative_path(root), self.probe.dirs[root], in_workspace, checkout
        )

    def repository(self, of: Checkout | View) -> Repository:
        return self.repositories.get(of.dirs if isinstance(of, View) else self.probe.dirs[of.root])

    def reader(self, view: View) -> CheckoutReader:
        from kontext.adapters.checkout.reader import CheckoutReader

        if self.reads_as_committed and view in self.as_committed:
            return self.as_committed[view][1]
        return self._readers.setdefault(view, CheckoutReader(self.repository(view), view))
