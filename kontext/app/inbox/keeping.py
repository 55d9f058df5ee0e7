"""Which clone's state keeps a checkout's notes, and under what name."""

from __future__ import annotations

from typing import NamedTuple

from kontext.adapters.git import directories
from kontext.app.call import Call
from kontext.domain.routing.topology import Checkout


class Keeping(NamedTuple):
    """Removing a worktree deletes its submodules' git directories, so their state lives above."""

    chain: list[tuple[Checkout, tuple[str, ...]]]  # upward, each with the names that lead down
    worktree: Checkout  # the one whose removal would take the checkout with it

    @property
    def top(self) -> Checkout:
        return self.chain[-1][0]

    @property
    def repository(self) -> tuple[str, ...]:
        return self.chain[-1][1]


def keeping(call: Call, checkout: Checkout) -> Keeping:
    chain: list[tuple[Checkout, tuple[str, ...]]] = [(checkout, ())]
    worktree = None
    while True:
        current, names = chain[-1]
        host = _host(call, current)
        if host is None and (main := _main_worktree(call, current)):
            host = _host(call, main)
            worktree = worktree or (current if host else None)
        if host is None or any(host[0] == passed for passed, _ in chain):
            return Keeping(chain, worktree or current)
        chain.append((host[0], (host[1], *names)))


def _host(call: Call, checkout: Checkout) -> tuple[Checkout, str] | None:
    """The superproject and the name there, even while a branch of it lacks the submodule."""
    if mount := call.atlas.mount_of(checkout):
        return mount.parent, mount.name
    dirs = call.survey.dirs[checkout.root]
    for outer in () if dirs.is_linked else call.atlas.enclosing(checkout)[:1]:
        modules = f"{call.survey.dirs[outer.root].git_dir}/modules/"
        if dirs.git_dir.startswith(modules):
            return outer, dirs.git_dir.removeprefix(modules)
    return None


def _main_worktree(call: Call, checkout: Checkout) -> Checkout | None:
    """Of a linked worktree, if it lies inside another checkout and so may be a submodule."""
    dirs = call.survey.dirs[checkout.root]
    main = directories.checkout_of(dirs.common_dir) if dirs.is_linked else None
    if main is None or not directories.is_enclosed(main.root):
        return None
    return call.decide(lambda atlas: atlas.owner(main.root))
