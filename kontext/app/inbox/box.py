"""One checkout's inbox: its own candidates, its other worktrees', and those left ownerless."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from kontext.adapters.files import WorkingTree
from kontext.adapters.git import directories
from kontext.adapters.git.identity import claim_token, token_of
from kontext.adapters.sqlite.candidates import Candidates
from kontext.domain.inbox.candidate import MAIN_WORKTREE, Address, Candidate, Standing, standing
from kontext.domain.routing import paths
from kontext.domain.routing.atlas import Atlas
from kontext.domain.routing.references import reference
from kontext.domain.routing.topology import Checkout

if TYPE_CHECKING:
    from kontext.app.knowledge.view import View


class Held(NamedTuple):
    """A candidate, as one inbox sees it."""

    inbox: Inbox
    candidate: Candidate
    standing: Standing
    holder: Checkout | None  # None once its worktree is gone

    @property
    def is_here(self) -> bool:
        """Whether this inbox's checkout may act on it."""
        return self.holder in (None, self.inbox.checkout)

    @property
    def ref(self) -> str:
        root = (self.holder or self.inbox.checkout).root
        return reference("inbox", self.inbox.view.call.atlas.way(root), self.candidate.id)


class Inbox:
    def __init__(self, view: View, checkout: Checkout) -> None:
        self.view = view
        self.checkout = checkout
        lineage = view.call.atlas.lineage(checkout)
        # Removing a worktree deletes its submodules' git directories, so their state lives above.
        self.top = view.call.atlas.outermost(checkout)
        self.repository = tuple(mount.name for mount in reversed(lineage))
        self.table = Candidates(self.top.common_dir)
        self._holders: dict[Address, Checkout | None] = {}

    def address(self) -> Address:
        """Where a new candidate goes."""
        return Address(self.repository, claim_token(self.view.call.survey.dirs[self.top.root]))

    def notes(self, *, closed_too: bool = False) -> list[Held]:
        """The repository's candidates, whichever worktree holds them, oldest first."""
        held = self.assess(
            self.table.of(self.repository, dropped_too=closed_too), exactly=closed_too
        )
        return [each for each in held if closed_too or each.standing == "open"]

    @cached_property
    def open_notes(self) -> Sequence[Held]:
        """For reads, which go on without them if the state is unusable or not theirs to see."""
        call = self.view.call
        return call.attempt(self.notes, ()) if call.atlas.in_workspace(self.checkout) else ()

    def challenged_files(self) -> set[str | None]:
        call = self.view.call
        if not call.atlas.in_workspace(self.checkout):
            return set()
        found = call.attempt(lambda: self.table.challenges(self.repository), ())
        return {challenge.draft.about for challenge in found}

    def assess(self, candidates: Sequence[Candidate], *, exactly: bool = False) -> list[Held]:
        """Unless `exactly`, an entry in the working tree counts as promoted without asking git."""
        written = [c for c in candidates if c.file and c.stage != "dropped"]
        held = {c.file for c in written if c.file and self._holds(c, c.file)}
        unsure = [
            c.file
            for c in written
            if c.file and (exactly or c.stage == "promoting" or c.file not in held)
        ]
        committed: set[str] = set()
        if unsure:
            from kontext.adapters.git.index import ever_committed

            folders = {paths.parent(file) for file in unsure}
            committed = self.view.call.attempt(
                lambda: ever_committed(self.view.repository, folders), committed
            )
        return [
            Held(
                self,
                c,
                self._settled(c) or standing(c, held=held, committed=committed),
                self.holder(c.address),
            )
            for c in candidates
        ]

    def _holds(self, candidate: Candidate, file: str) -> bool:
        return WorkingTree((self.holder(candidate.address) or self.checkout).root).is_file(file)

    def _settled(self, candidate: Candidate) -> Standing | None:
        """A challenge is answered for as long as its entry is retired or replaced."""
        if candidate.draft.about is None or candidate.stage == "dropped":
            return None
        record = self.view.catalog.records.get(candidate.draft.about)
        return (
            "promoted"
            if record and record.entry and not self.view.catalog.is_active(record.entry)
            else None
        )

    def holder(self, address: Address) -> Checkout | None:
        """The checkout at an address, if it still exists."""
        if address not in self._holders:
            root = self._worktrees.get(address.worktree)
            found = root and self.view.call.decide(
                lambda atlas: _descend(atlas, root, address.repository)
            )
            self._holders[address] = found or None
        return self._holders[address]

    @cached_property
    def _worktrees(self) -> dict[str | None, str]:
        found = directories.worktrees(self.view.call.survey.dirs[self.top.root])
        return {token_of(dirs): dirs.root for dirs in found}

    def take_over_own_state(self) -> None:
        """Bring in what was captured while this checkout was not yet, or not then, a submodule."""
        own = Candidates(self.checkout.common_dir)
        left = (
            [c for c in own.every() if c.address.worktree == MAIN_WORKTREE]
            if self.repository
            else []
        )
        if left:
            names, token = self.address()
            self.table.put(
                c._replace(address=Address((*names, *c.address.repository), token)) for c in left
            )
            own.remove(candidate.id for candidate in left)


def _descend(atlas: Atlas, root: str, names: Sequence[str]) -> Checkout | None:
    checkout = atlas.owner(root)
    for name in names:
        mounts = atlas.mounts(checkout).values() if checkout else ()
        checkout = next((atlas.mounted(mount) for mount in mounts if mount.name == name), None)
    return checkout
