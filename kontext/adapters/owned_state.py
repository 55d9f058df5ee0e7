"""The state that owns a checkout's notes, together with its rows in earlier states.

A clone's owner changes when it becomes a submodule, or stops being one. A read merges the rows that
were left behind into a copy in memory. The next write moves them for good.
Each write also keeps a spare copy of a submodule's rows in that submodule's git directory.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kontext.adapters.cancellation import cancellable
from kontext.adapters.git.identity import claim_token, linked_worktrees, token_of
from kontext.adapters.git.trails import follow_trails, leave_trail, main_root
from kontext.adapters.sqlite.spares import file_of, find_orphaned_spare, read_label
from kontext.adapters.sqlite.state import StateFile
from kontext.domain.inbox.earlier_states import (
    EarlierState,
    Handover,
    former_keepers,
    own_state,
    tiers_of,
)
from kontext.domain.inbox.state_owner import StateOwner


class OwnedState(StateFile):
    def __init__(self, owner: StateOwner, submodules: Sequence[StateOwner] = ()) -> None:
        """`submodules` are other checkouts with the same owner, whose rows are wanted too."""
        super().__init__(owner.common_dir)
        self._file = StateFile(owner.common_dir)
        tiers = (tier for each in (*submodules, owner) for tier in tiers_of(each))
        self._tiers = list({tier.clone.common_dir: tier for tier in tiers}.values())

    @property
    def exists(self) -> bool:
        return self._file.exists or bool(self._find_former_states() or self._find_own_states())

    def clones(self) -> list[str]:
        """The common directories of the clones that it serves."""
        return [tier.clone.common_dir for tier in self._tiers]

    def earlier_keepers(self) -> list[str]:
        return [each.common_dir for each in (*self._find_former_states(), *self._find_own_states())]

    @contextmanager
    def reading(self, *, as_copy: bool = False) -> Iterator[sqlite3.Connection]:
        # Read the earlier states first, so that rows that move meanwhile are never missed.
        parcels = []
        for earlier in (*self._find_former_states(), *self._find_own_states()):
            from kontext.adapters.spare_copying import rescue_rows
            from kontext.adapters.sqlite.parcel import Parcel

            with file_of(earlier).reading() as db, cancellable(None):
                if not (parcel := Parcel(db, _plan_handover(earlier))).is_empty:
                    parcels.append(parcel)
                    rescue_rows(db, earlier)
        with self._file.reading(as_copy=as_copy or bool(parcels)) as db:
            for parcel in parcels:
                parcel.deliver(db, self.common_dir)
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        from kontext.adapters.spare_copying import writing_with_spares

        self.take_over()
        with writing_with_spares(self._file) as db:
            yield db

    def take_over(self) -> None:
        """Move the earlier states' rows here, in an order that loses none if it is interrupted."""
        from kontext.adapters.spare_copying import discard_spare, provide_spares

        # The user sees no change in this, so the call can still be cancelled afterwards.
        with cancellable(None):
            for earlier in self._find_former_states():
                self._move_rows_from(earlier)
            for tier in self._tiers:
                leave_trail(tier)
            for earlier in self._find_own_states():
                self._move_rows_from(earlier)
            provide_spares(self._file, [tier for tier in self._tiers if tier.superproject])
            for tier in self._tiers:
                if not tier.superproject and read_label(tier.clone.common_dir):
                    discard_spare(tier.clone.common_dir)

    def _find_former_states(self) -> list[EarlierState]:
        """The states of former superprojects, then the spares of those that are gone."""
        trails = follow_trails(tier.clone.common_dir for tier in self._tiers)
        found = (each for tier in self._tiers for each in former_keepers(tier, trails))
        former = [
            each
            for each in found
            if (each.common_dir, each.names) != (self.common_dir, each.tier.names)
            and StateFile(each.common_dir).exists
        ]
        keepers = [self.common_dir, *(each.common_dir for each in former)]
        return [*former, *filter(None, (find_orphaned_spare(t, keepers) for t in self._tiers))]

    def _find_own_states(self) -> list[EarlierState]:
        """The states that the clones had before they became submodules."""
        found = (each for tier in self._tiers for each in own_state(tier))
        return [each for each in found if StateFile(each.common_dir).exists]

    def _move_rows_from(self, earlier: EarlierState) -> None:
        from kontext.adapters.spare_copying import writing_with_spares
        from kontext.adapters.sqlite.parcel import Parcel

        source = file_of(earlier)
        with source.reading() as db:
            if Parcel(db, _plan_handover(earlier)).is_empty:
                return
        claim_token(earlier.tier.holder)
        if earlier.is_spare:  # it is replaced or discarded when all has been taken over
            with source.reading() as db, writing_with_spares(self._file) as new:
                Parcel(db, _plan_handover(earlier)).deliver(new, self.common_dir)
            return
        with writing_with_spares(source) as old:
            parcel = Parcel(old, _plan_handover(earlier))
            if earlier.is_kept_in(self.common_dir):  # the submodule has another name
                parcel.deliver(old, self.common_dir)
                return
            with writing_with_spares(self._file) as new:
                parcel.deliver(new, self.common_dir)
            parcel.remove(old)


def _plan_handover(earlier: EarlierState) -> Handover:
    tokens = dict(linked_worktrees([earlier.common_dir])) if earlier.trail else {}
    tier = earlier.tier
    return Handover(earlier, main_root(tier.clone), token_of(tier.holder) or "", tokens)
