"""The bounded set of opened repositories that outlives a call."""

from __future__ import annotations

import threading
from collections.abc import Mapping

from kontext.adapters.git.directories import GitDirs
from kontext.adapters.git.repository import Repository

CAPACITY = 16


class Pool:
    """Least recently used, by real path. A lent repository is out of the pool, so never shared."""

    def __init__(self, environment: Mapping[str, str], capacity: int = CAPACITY) -> None:
        self.environment = environment
        self.capacity = capacity
        self.keeps_caches_open = False  # for a server, whose end closes them
        self._idle: dict[GitDirs, Repository] = {}
        self._lock = threading.Lock()

    def lend(self, dirs: GitDirs) -> Repository:
        with self._lock:
            return self._idle.pop(dirs, None) or Repository(dirs, self.environment)

    def take_back(self, repository: Repository) -> None:
        repository.close(but_the_cache=self.keeps_caches_open)
        with self._lock:
            if (twin := self._idle.pop(repository.dirs, None)) is not None:
                twin.cache.discard()
            self._idle[repository.dirs] = repository
            while len(self._idle) > self.capacity:
                self._idle.pop(next(iter(self._idle))).cache.discard()


class Loans:
    """The repositories that one call has borrowed."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._borrowed: dict[GitDirs, Repository] = {}
        self._open: dict[GitDirs, Repository] = {}

    def get(self, dirs: GitDirs) -> Repository:
        if dirs not in self._borrowed:
            self._borrowed[dirs] = self._pool.lend(dirs)
        self._open.pop(dirs, None)
        self._open[dirs] = self._borrowed[dirs]
        if len(self._open) > self._pool.capacity:  # hundreds of submodules would use up descriptors
            idle = next(
                d for d, each in self._open.items() if not each.cache.is_in_use or d == dirs
            )
            self._open.pop(idle).close()
        return self._borrowed[dirs]

    def give_back(self) -> None:
        # The first borrowed are home and its neighbours, which the next call will want too.
        while self._borrowed:
            self._pool.take_back(self._borrowed.popitem()[1])
        self._open.clear()
