"""Which clone's state keeps a checkout's notes, and under what name.

Removing a worktree can delete its submodules' git directories, so a submodule's state is kept by
its outermost superproject.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.relations import Relations
from kontext.domain.routing.topology import Checkout

STATE_FILE = "kontext/state.sqlite3"
TRAIL_FILE = "kontext/superproject.json"
"""In a submodule's git directory: says who keeps its state, should it stop being one."""


class StateOwner(NamedTuple):
    # The checkout, then its superprojects, each with the submodule names that lead down from it.
    chain: Sequence[tuple[GitDirs, tuple[str, ...]]]
    worktree: GitDirs  # the one whose removal would take the checkout with it

    @property
    def common_dir(self) -> str:
        return self.chain[-1][0].common_dir

    @property
    def repository(self) -> tuple[str, ...]:
        """The checkout's name in that state."""
        return self.chain[-1][1]


def choose_state_owner(
    relations: Relations,
    checkout: Checkout,
    dirs: Mapping[str, GitDirs],
    main_worktrees: Mapping[str, Checkout | None],
    modules_folders: Mapping[str, str],
) -> StateOwner:
    """Follow the superprojects outward from a checkout.

    A linked worktree belongs wherever its main worktree does. The mappings are keyed by root.
    """

    def superproject_of(inner: Checkout) -> tuple[Checkout, str] | None:
        if submodule := relations.as_submodule(inner):
            return submodule.parent, submodule.name
        # The superproject may be on a branch that lacks the submodule.
        own = dirs[inner.root]
        for outer in () if own.is_linked else relations.enclosing(inner)[:1]:
            if own.git_dir.startswith(modules := f"{modules_folders[outer.root]}/"):
                return outer, own.git_dir.removeprefix(modules)
        return None

    chain: dict[GitDirs, tuple[str, ...]] = {dirs[checkout.root]: ()}
    worktree = None
    while True:
        own, above = dirs[checkout.root], superproject_of(checkout)
        if above is None and (main := main_worktrees.get(checkout.root)):
            above = superproject_of(main)
            worktree = worktree or (own if above else None)
        if above is None or dirs[above[0].root] in chain:
            return StateOwner(tuple(chain.items()), worktree or own)
        checkout, name = above
        chain[dirs[checkout.root]] = (name, *chain[own])


def find_submodule(relations: Relations, root: str, names: Sequence[str]) -> Checkout | None:
    """The checkout that a chain of submodule names leads to from `root`."""
    checkout = relations.owner(root)
    for name in names:
        declared = relations.declared_submodules(checkout).values() if checkout else ()
        checkout = next((relations.checkout_of(s) for s in declared if s.name == name), None)
    return checkout
