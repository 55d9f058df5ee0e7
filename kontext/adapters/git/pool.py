"""The bounded set of opened repositories that outlives a call."""

import sys
import threading
from collections.abc import Mapping

from kontext.adapters.files import Scanner, always_look
from kontext.adapters.git.repository import Repository
from kontext.domain.routing.git_dirs import GitDirs

CAPACITY = 16


class Pool:
    """Drops the least recently used. A repository in use is out of the pool, so is never shared."""

    def __init__(self, environment: Mapping[str, str], capacity: int = CAPACITY) -> None:
        self.environment = environment
        self.capacity = capacity
        self._keeps_caches_open = False
        self._scanner: Scanner = always_look
        self._idle: dict[GitDirs, Repository] = {}
        self._lock = threading.Lock()

    def stay_ready(self) -> None:
        """For a server: keep files open and folders watched, until the end of the process."""
        self._keeps_caches_open = True
        if sys.platform == "linux":
            from kontext.adapters.folder_watch import FolderWatch

            self._scanner = FolderWatch().scan

    def acquire(self, dirs: GitDirs) -> Repository:
        with self._lock:
            return self._idle.pop(dirs, None) or Repository(dirs, self.environment, self._scanner)

    def release(self, repository: Repository) -> None:
        repository.close(but_the_cache=self._keeps_caches_open)
        with self._lock:
            if (twin := self._idle.pop(repository.dirs, None)) is not None:
                twin.cache.discard()
            self._idle[repository.dirs] = repository
            while len(self._idle) > self.capacity:
                self._idle.pop(next(iter(self._idle))).cache.discard()


class OpenRepositories:
    """The repositories that one call is using."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._acquired: dict[GitDirs, Repository] = {}
        self._open: dict[GitDirs, Repository] = {}

    def get(self, dirs: GitDirs) -> Repository:
        if dirs not in self._acquired:
            self._acquired[dirs] = self._pool.acquire(dirs)
        self._open.pop(dirs, None)
        self._open[dirs] = self._acquired[dirs]
        if len(self._open) > self._pool.capacity:  # hundreds of submodules would use up descriptors
            idle = next(
                d for d, each in self._open.items() if not each.cache.is_in_use or d == dirs
            )
            self._open.pop(idle).close()
        return self._acquired[dirs]

    def release_all(self) -> None:
        # The first acquired are home and its neighbours, which the next call will want too.
        while self._acquired:
            self._pool.release(self._acquired.popitem()[1])
        self._open.clear()
