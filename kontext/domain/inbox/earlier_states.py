"""Where a clone's notes, trust and projects lie when its state's owner has changed.

A clone that became a submodule has them in its own state. One that stopped being a submodule has
them in its former superproject's, and knows that from the trail in its own git directory. If that
state is gone, it has them in the spare copy beside the trail.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from kontext.domain.inbox.candidate import MAIN_WORKTREE
from kontext.domain.inbox.state_owner import StateOwner
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import is_within, parent

Names = tuple[str, ...]


class PreviousOwner(NamedTuple):
    """What a submodule was when it last wrote to its superproject's state."""

    keeper: str  # the superproject's common directory
    name: str
    worktree: str  # the token that its main checkout's notes have there
    root: str
    common_dir: str


class Tier(NamedTuple):
    """One clone on the way from a checkout to its state's owner."""

    clone: GitDirs
    names: Names  # its name in the owning state
    superproject: GitDirs | None
    holder: GitDirs  # the worktree whose token its main checkout's notes have in that state


class EarlierState(NamedTuple):
    tier: Tier
    common_dir: str
    names: Names  # the clone's name there: none in its own state
    trail: PreviousOwner | None = None
    is_spare: bool = False  # the rows are read from the clone's spare copy of that state

    def is_kept_in(self, common_dir: str) -> bool:
        return self.common_dir == common_dir and not self.is_spare


class SpareLabel(NamedTuple):
    """Whose rows a spare copy holds, and how they are spelt. It must do without any other file."""

    keeper: str  # the common directory of the state that they were copied from
    keeper_id: str  # tells that state from a later one in its place; empty if it had no id
    names: Names  # the clone's name there
    worktree: str  # this and the rest are as in a trail
    root: str
    common_dir: str

    def as_earlier_state(self, tier: Tier) -> EarlierState:
        trail = PreviousOwner(
            self.keeper, self.names[-1], self.worktree, self.root, self.common_dir
        )
        return EarlierState(tier, self.keeper, self.names, trail, is_spare=True)


class Handover(NamedTuple):
    """Which of an earlier state's rows are a clone's, and how the owning state spells them."""

    earlier: EarlierState
    root: str  # of the clone's main checkout
    token: str  # that its notes get
    worktrees: Collection[str]  # the tokens of the earlier state's linked worktrees that remain

    def name(self, names: Names) -> Names | None:
        """None for a repository that is neither the clone nor beneath it."""
        there, here = self.earlier.names, self.earlier.tier.names
        return (*here, *names[len(there) :]) if names[: len(there)] == there else None

    def worktree(self, token: str) -> str | None:
        """None for a former superproject's other worktrees, whose submodules are other clones."""
        trail = self.earlier.trail
        if token == (trail.worktree if trail else MAIN_WORKTREE):
            return self.token
        return None if trail and (token == MAIN_WORKTREE or token in self.worktrees) else token

    def places(self) -> tuple[str, dict[str, str]]:
        """What the earlier state's places are relative to, and where those that moved are now."""
        (clone, _, superproject, _), common_dir, _, trail, _ = self.earlier
        if trail:
            return parent(common_dir), {trail.common_dir: clone.common_dir, trail.root: self.root}
        if superproject and is_within(common_dir, superproject.common_dir):
            # `git submodule absorbgitdirs` moved the state, with the rest of `.git`.
            return self.root, {f"{self.root}/.git": common_dir}
        return parent(common_dir), {}


def list_tiers(owner: StateOwner) -> list[Tier]:
    tiers = []
    for number, (clone, names_down) in enumerate(owner.chain, 1):
        above = [dirs for dirs, _ in owner.chain[number:]]
        main = (above or [clone])[-1]
        holder = next((d for d in above if d.is_linked), main._replace(git_dir=main.common_dir))
        names = owner.repository[: len(owner.repository) - len(names_down)]
        tiers.append(Tier(clone, names, above[0] if above else None, holder))
    return tiers


def list_former_keepers(tier: Tier, trails: Mapping[str, PreviousOwner]) -> Iterator[EarlierState]:
    """A former superproject, and whichever kept that one's state. `trails` is by common dir."""
    place = tier.clone.common_dir
    names: Names = ()
    first = trails.get(place)
    if first is None or (
        tier.superproject
        and (first.keeper, first.name) == (tier.superproject.common_dir, tier.names[-1])
    ):
        return
    seen = {place}
    while (trail := trails.get(place)) and trail.keeper not in seen:
        place, names = trail.keeper, (trail.name, *names)
        seen.add(place)
        yield EarlierState(tier, place, names, first._replace(worktree=trail.worktree))


def list_own_state(tier: Tier) -> Iterator[EarlierState]:
    if tier.superproject:
        yield EarlierState(tier, tier.clone.common_dir, ())
