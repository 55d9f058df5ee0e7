"""One checkout's inbox: its own candidates, its other worktrees', and those left ownerless."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from kontext.adapters.files import WorkingTree
from kontext.adapters.git import directories
from kontext.adapters.git.identity import claim_token, token_of
from kontext.adapters.sqlite.candidates import Candidates
from kontext.app.inbox.fate import committed_anywhere, held_here
from kontext.app.inbox.keeping import keeping
from kontext.domain.inbox.candidate import MAIN_WORKTREE, Address, Candidate, Standing, standing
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
        view = self.inbox.view
        elsewhere = None if self.is_here else self.holder
        way = view.call.atlas.way(elsewhere.root) if elsewhere else view.way
        return reference("inbox", way, self.candidate.id)


class Inbox:
    def __init__(self, view: View, checkout: Checkout) -> None:
        self.view = view
        self.checkout = checkout
        self._keeping = keeping(view.call, checkout)
        self.top, self.repository = self._keeping.top, self._keeping.repository
        self.table = Candidates(self.top.common_dir)
        self._holders: dict[Address, Checkout | None] = {}

    def address(self) -> Address:
        """Where a new candidate goes."""
        return Address(self.repository, claim_token(self._worktree_dirs))

    def notes(self, *, closed_too: bool = False) -> list[Held]:
        """The repository's candidates, whichever worktree holds them, oldest first."""
        held = self.assess(
            self.table.of(self.repository, dropped_too=closed_too), exactly=closed_too
        )
        return [each for each in held if closed_too or each.standing == "open"]

    @cached_property
    def open_notes(self) -> Mapping[str, Held]:
        """By id, for reads, which go on without them if the state is unusable or not theirs."""
        call = self.view.call
        notes = call.attempt(self.notes, ()) if call.atlas.in_workspace(self.checkout) else ()
        return {held.candidate.id: held for held in notes}

    @cached_property
    def challenged_files(self) -> set[str | None]:
        call = self.view.call
        if not call.atlas.in_workspace(self.checkout):
            return set()
        found = call.attempt(lambda: self.table.challenges(self.repository), ())
        return {challenge.draft.about for challenge in found}

    def assess(self, candidates: Sequence[Candidate], *, exactly: bool = False) -> list[Held]:
        """Unless `exactly`, an entry in the working tree counts as promoted without asking git."""
        call = self.view.call
        promoted = [c for c in candidates if c.stage in ("promoting", "promoted")]
        held = held_here(self.view, [c for c in promoted if self._is_ours(c)])
        held |= {c.id for c in promoted if not self._is_ours(c) and self._is_held_there(c)}
        unsure = [c for c in promoted if exactly or c.stage == "promoting" or c.id not in held]
        committed = (
            call.attempt(lambda: committed_anywhere(self.view, unsure), ()) if unsure else ()
        )

        def stands(candidate: Candidate) -> Standing:
            if self._is_answered(candidate):
                return "promoted"
            id = candidate.id
            return standing(candidate, is_held=id in held, is_committed=id in committed)

        return [Held(self, c, stands(c), self.holder(c.address)) for c in candidates]

    def _is_ours(self, candidate: Candidate) -> bool:
        return self.holder(candidate.address) in (None, self.checkout)

    def _is_held_there(self, candidate: Candidate) -> bool:
        holder = self.holder(candidate.address)
        return holder is not None and WorkingTree(holder.root).is_file(candidate.file or "")

    def _is_answered(self, candidate: Candidate) -> bool:
        """A challenge is, for as long as its entry is retired, replaced or deleted."""
        about, catalog = candidate.draft.about, self.view.catalog
        if about is None or candidate.stage == "dropped":
            return False
        if candidate.address.repository != self.repository:
            return False
        if (record := catalog.records.get(about)) is None:
            return self.holder(candidate.address) == self.checkout
        return record.entry is not None and not catalog.is_active(record.entry)

    def holder(self, address: Address) -> Checkout | None:
        """The checkout at an address, if it still exists."""
        if address not in self._holders:
            self._holders[address] = self._find(address)
        return self._holders[address]

    def _find(self, address: Address) -> Checkout | None:
        if address == (self.repository, token_of(self._worktree_dirs)):
            return self.checkout
        if (worktree := self._worktrees.get(address.worktree)) is None:
            return None
        root, depth = worktree
        return self.view.call.decide(
            lambda atlas: _descend(atlas, root, address.repository[depth:])
        )

    def counterpart(self, repository: tuple[str, ...]) -> Checkout | None:
        """This checkout's own copy of a submodule beneath it."""
        root, names = self.checkout.root, repository[len(self.repository) :]
        return self.view.call.decide(lambda atlas: _descend(atlas, root, names))

    @property
    def _worktree_dirs(self) -> directories.GitDirs:
        return self.view.call.survey.dirs[self._keeping.worktree.root]

    @cached_property
    def _worktrees(self) -> dict[str | None, tuple[str, int]]:
        """By token: each one's root, and how many submodule names lie above it."""
        return {  # the top comes last, so the main worktree's token is its own
            token_of(dirs): (dirs.root, len(self.repository) - len(names_down))
            for checkout, names_down in self._keeping.chain
            for dirs in directories.worktrees(self.view.call.survey.dirs[checkout.root])
            if dirs.is_linked or checkout == self.top
        }

    def take_over_own_state(self) -> None:
        """Bring in what was captured while this checkout was not yet a submodule."""
        own = Candidates(self.checkout.common_dir)
        names = self.repository
        if left := own.every() if self.top.common_dir != self.checkout.common_dir else []:
            main = self.address().worktree
            self.table.put(
                c._replace(
                    address=Address((*names, *beneath), main if token == MAIN_WORKTREE else token)
                )
                for c in left
                for beneath, token in [c.address]
            )
            own.remove(candidate.id for candidate in left)


def _descend(atlas: Atlas, root: str, names: Sequence[str]) -> Checkout | None:
    checkout = atlas.owner(root)
    for name in names:
        mounts = atlas.mounts(checkout).values() if checkout else ()
        checkout = next((atlas.mounted(mount) for mount in mounts if mount.name == name), None)
    return checkout
