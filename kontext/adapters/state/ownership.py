"""The state that owns a checkout's notes, together with its rows in earlier states.

A clone's owner changes when it becomes a submodule, or stops being one. A read merges the rows that
were left behind into a copy in memory. The next write moves them for good.
Each write also keeps a spare copy of a submodule's rows in that submodule's git directory.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from kontext.adapters.errors import allow_cancelling
from kontext.adapters.git.identity import (
    claim_token,
    find_main_root,
    list_worktrees_with_tokens,
    read_previous_owners,
    read_token,
    record_owner,
)
from kontext.adapters.state.file import StateFile
from kontext.adapters.state.spares import find_orphaned_spare, locate_earlier_state, read_label
from kontext.domain.inbox.earlier_states import (
    EarlierState,
    Handover,
    list_former_keepers,
    list_own_state,
    list_tiers,
)
from kontext.domain.inbox.state_owner import StateOwner


class OwnedState(StateFile):
    def __init__(self, owner: StateOwner, submodules: Sequence[StateOwner] = ()) -> None:
        """`submodules` are other checkouts with the same owner, whose rows are wanted too."""
        super().__init__(owner.common_dir)
        self._file = StateFile(owner.common_dir)
        tiers = (tier for each in (*submodules, owner) for tier in list_tiers(each))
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
            from kontext.adapters.state.moved_rows import MovedRows
            from kontext.adapters.state.spare_copying import rescue_rows

            with locate_earlier_state(earlier).reading() as db, allow_cancelling(None):
                if not (parcel := MovedRows(db, _plan_handover(earlier))).is_empty:
                    parcels.append(parcel)
                    rescue_rows(db, earlier)
        with self._file.reading(as_copy=as_copy or bool(parcels)) as db:
            for parcel in parcels:
                parcel.deliver(db, self.common_dir)
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        from kontext.adapters.state.spare_copying import write_with_spares

        self.take_over()
        with write_with_spares(self._file) as db:
            yield db

    def take_over(self) -> None:
        """Move the earlier states' rows here, in an order that loses none if it is interrupted."""
        from kontext.adapters.state.spare_copying import discard_spare, provide_spares

        # The user sees no change in this, so the call can still be cancelled afterwards.
        with allow_cancelling(None):
            for earlier in self._find_former_states():
                self._move_rows_from(earlier)
            for tier in self._tiers:
                record_owner(tier)
            for earlier in self._find_own_states():
                self._move_rows_from(earlier)
            provide_spares(self._file, [tier for tier in self._tiers if tier.superproject])
            for tier in self._tiers:
                if not tier.superproject and read_label(tier.clone.common_dir):
                    discard_spare(tier.clone.common_dir)

    def _find_former_states(self) -> list[EarlierState]:
        """The states of former superprojects, then the spares of those that are gone."""
        trails = read_previous_owners(tier.clone.common_dir for tier in self._tiers)
        found = (each for tier in self._tiers for each in list_former_keepers(tier, trails))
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
        found = (each for tier in self._tiers for each in list_own_state(tier))
        return [each for each in found if StateFile(each.common_dir).exists]

    def _move_rows_from(self, earlier: EarlierState) -> None:
        from kontext.adapters.state.moved_rows import MovedRows
        from kontext.adapters.state.spare_copying import write_with_spares

        source = locate_earlier_state(earlier)
        with source.reading() as db:
            if MovedRows(db, _plan_handover(earlier)).is_empty:
                return
        claim_token(earlier.tier.holder)
        if earlier.is_spare:  # it is replaced or discarded when all has been taken over
            with source.reading() as db, write_with_spares(self._file) as new:
                MovedRows(db, _plan_handover(earlier)).deliver(new, self.common_dir)
            return
        with write_with_spares(source) as old:
            parcel = MovedRows(old, _plan_handover(earlier))
            if earlier.is_kept_in(self.common_dir):  # the submodule has another name
                parcel.deliver(old, self.common_dir)
                return
            with write_with_spares(self._file) as new:
                parcel.deliver(new, self.common_dir)
            parcel.remove(old)


def _plan_handover(earlier: EarlierState) -> Handover:
    tokens = dict(list_worktrees_with_tokens([earlier.common_dir])) if earlier.trail else {}
    tier = earlier.tier
    return Handover(earlier, find_main_root(tier.clone), read_token(tier.holder) or "", tokens)
