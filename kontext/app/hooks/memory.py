"""What a session has been told, which each clone keeps for its own entries."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from kontext.adapters import clock
from kontext.adapters.cache import hook_memory
from kontext.adapters.cache.file import Cache
from kontext.adapters.disk.files import WorkingTree, read_stamp
from kontext.adapters.git import directories
from kontext.app.call import Call
from kontext.domain.hosts import hook_context
from kontext.domain.hosts.events import HookEvent
from kontext.domain.routing import paths
from kontext.domain.routing.topology import Checkout

T = TypeVar("T")

_MOST_NEIGHBOURS = 500


class SessionMemory:
    """The outermost clone remembers, since an agent moves in and out of submodules.

    Nothing is remembered for an event that names no session.
    """

    def __init__(self, call: Call, event: HookEvent) -> None:
        self._call, self._listener, self._occasion = call, event.listener, event.occasion
        self._home = call.home and call.relations().outermost(call.home)
        self._is_first: bool | None = None

    def recall(self, outermost: Checkout) -> dict[str, str]:
        return (
            hook_memory.recall(self._get_cache(outermost), self._listener) if self._listener else {}
        )

    def claim(
        self,
        outermost: Checkout,
        choose: Callable[[Mapping[str, str]], tuple[T, Mapping[str, str]]],
    ) -> T:
        if self._listener is None:
            return choose({})[0]
        if self._home and self._home.common_dir != outermost.common_dir:
            hook_memory.record_other_clone(
                self._get_cache(self._home), self._listener, outermost.common_dir
            )
        return hook_memory.claim(self._get_cache(outermost), self._listener, choose)

    def is_first_copy(self, outermost: Checkout) -> bool:
        """Only one copy of an event may reply. Call this once there is something to say."""
        if self._is_first is None:
            answer = partial(hook_context.claim_first_copy, self._occasion, clock.read_ticks())
            self._is_first = self.claim(outermost, answer)
        return self._is_first

    def spent_elsewhere(self, outermost: Checkout) -> int:
        """What the other clones have told, as far as home knows of them."""
        if not (self._home and self._listener):
            return 0
        others = {self._home.common_dir, *hook_memory.list_other_clones(self.recall(self._home))}
        recall = partial(hook_memory.recall, listener=self._listener)
        return sum(
            _use_cache(each, lambda cache: hook_context.count_spent(recall(cache)), 0)
            for each in others - {outermost.common_dir}
        )

    def owe_the_brief(self) -> None:
        if self._home:
            self.claim(self._home, hook_context.record_brief_owed)

    def take_on_the_brief(self) -> bool:
        if not (self._home and hook_context.is_owed_the_brief(self.recall(self._home))):
            return False  # This is the usual case, and it needs no write.
        return self.claim(self._home, hook_context.take_on_the_brief)

    def forget(self) -> None:
        if self._listener is None:
            return
        if self._home:
            self.is_first_copy(self._home)  # The next start must not count as a copy of the last.
            clones = [self._home.common_dir]
        else:  # The session is in a folder that holds several clones.
            start = self._call.probe.start
            names = sorted(WorkingTree(start).names(""))[:_MOST_NEIGHBOURS]
            found = (directories.find_checkout_at(paths.join(start, name)) for name in names)
            clones = [dirs.common_dir for dirs in found if dirs]
        kept = hook_context.NEVER_FORGOTTEN
        forget = partial(hook_memory.forget, listener=self._listener, but=kept)
        # Each clone names the others that it pointed to and forgets them, so this loop ends.
        for common_dir in clones:
            clones += _use_cache(common_dir, forget, [])

    def _get_cache(self, outermost: Checkout) -> Cache:
        return self._call.repository(outermost).cache


def _use_cache(common_dir: str, use: Callable[[Cache], T], otherwise: T) -> T:
    """Use the cache of a clone that this call has not opened, without creating one."""
    cache = Cache(common_dir, common_dir)
    try:
        return use(cache) if read_stamp(cache.path) else otherwise
    finally:
        cache.discard()
