"""What a session has been told, which each clone keeps for its own entries."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from typing import TypeVar

from kontext.adapters import clock
from kontext.adapters.cache import hook_memory
from kontext.adapters.cache.file import Cache
from kontext.adapters.disk.files import read_from, read_stamp
from kontext.app.call import Call
from kontext.app.notes import attempt_quietly
from kontext.domain import limits
from kontext.domain.hosts import hook_context
from kontext.domain.hosts.events import HookEvent
from kontext.domain.routing.topology import Checkout

T = TypeVar("T")

_MOST_ASKED = 8  # of a folder's clones, for the keeper that the session has


class SessionMemory:
    """The outermost clone remembers, since an agent moves in and out of submodules.

    One clone, the keeper, also remembers what holds for the whole session, and which other clones
    have told it something. Those name the keeper in turn, since the agent may `cd` into one.

    Nothing is remembered for an event that names no session.
    """

    def __init__(self, call: Call, event: HookEvent) -> None:
        self._call, self._listener, self._occasion = call, event.listener, event.occasion
        self._is_first: bool | None = None
        self.holds_the_brief = False  # This hook has taken it on, so no other will give it.

    @cached_property
    def keeper(self) -> Checkout | None:
        """The outermost checkout where the session began, or the first clone of that folder."""
        if self._named_keeper:
            return self._named_keeper
        return self._candidates[0] if self._candidates else None

    @property
    def loaded(self) -> Checkout | None:
        """The checkout whose rules files the host has loaded, if the agent is still in it."""
        return None if self._named_keeper else self._call.home

    @cached_property
    def _candidates(self) -> list[Checkout]:
        if home := self._call.home:
            return [self._call.relations().outermost(home)]
        from kontext.adapters.disk.permissions import is_read_only

        clones = self._list_folder_clones()
        return [each for each in clones if not (each._defect or is_read_only(each.common_dir))]

    @cached_property
    def _named_keeper(self) -> Checkout | None:
        for candidate in self._candidates[:_MOST_ASKED]:
            if root := self.recall(candidate).get(hook_context.KEEPER):
                [found] = self._call.locate([root], None, exact=True)
                if found.checkout and found.checkout.root == root:
                    return found.checkout
        return None

    def _list_folder_clones(self) -> list[Checkout]:
        from kontext.app.clones import find_clones

        return list(attempt_quietly(lambda: find_clones(self._call), {}).values())

    def enlist(self, outermost: Checkout) -> None:
        """Let a clone and the keeper know of each other."""
        keeper, listener = self.keeper, self._listener
        if not (keeper and listener) or (
            self._call.home and keeper.common_dir == outermost.common_dir
        ):
            return
        hook_memory.record_other_clone(self._get_cache(keeper), listener, outermost.common_dir)
        named = {hook_context.KEEPER: keeper.root}
        hook_memory.claim(self._get_cache(outermost), listener, lambda _: (None, named))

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
        self.enlist(outermost)
        return hook_memory.claim(self._get_cache(outermost), self._listener, choose)

    def is_first_copy(self, outermost: Checkout) -> bool:
        """Only one copy of an event may reply. Call this once there is something to say."""
        if self._is_first is None:
            answer = partial(hook_context.claim_first_copy, self._occasion, clock.read_ticks())
            self._is_first = self.claim(outermost, answer)
        return self._is_first

    def spent_elsewhere(self, outermost: Checkout) -> int:
        """What the other clones have told, as far as the keeper knows of them."""
        if not (self.keeper and self._listener):
            return 0
        others = {self.keeper.common_dir, *hook_memory.list_other_clones(self.recall(self.keeper))}
        recall = partial(hook_memory.recall, listener=self._listener)
        return sum(
            _use_cache(each, lambda cache: hook_context.count_spent(recall(cache)), 0)
            for each in others - {outermost.common_dir}
        )

    def owe_the_brief(self, *, was_missed: bool = False) -> None:
        if self.keeper:
            self.claim(self.keeper, partial(hook_context.record_brief_owed, was_missed))

    def notice_compaction(self, transcript: str, mark: bytes) -> None:
        """Forget what was told, if the transcript has gained the mark of a compaction."""

        def search(known: Mapping[str, str]) -> tuple[bool, dict[str, str]]:
            searched = hook_context.count_searched(transcript, known)
            offset, rest = read_from(transcript, searched, limits.TRANSCRIPT_BYTES)
            return hook_context.record_search(transcript, offset, rest, mark)

        if not (self._listener and self.keeper and search(self.recall(self.keeper))[1]):
            return  # This is the usual case, and it needs no write.
        if self.claim(self.keeper, search):
            self.owe_the_brief()
            self.forget()

    def mark_files(self, files: Iterable[str], *, are_owed: bool) -> None:
        marks = {hook_context.OWED_FILE + file: "yes" * are_owed for file in files}
        if self.keeper and marks:
            self.claim(self.keeper, lambda _: (None, marks))

    def list_owed_files(self) -> list[str]:
        known, mark = self.recall(self.keeper) if self.keeper else {}, hook_context.OWED_FILE
        return [key[len(mark) :] for key in known if key.startswith(mark) and known[key]]

    def is_owed_the_brief(self, *, at_first: bool) -> bool:
        keeper = self.keeper
        return bool(keeper and hook_context.is_owed_the_brief(at_first, self.recall(keeper)))

    def take_on_the_brief(self, *, at_first: bool = False) -> bool:
        if not (self.keeper and self.is_owed_the_brief(at_first=at_first)):
            return False  # This is the usual case, and it needs no write.
        is_taken = self.claim(self.keeper, partial(hook_context.take_on_the_brief, at_first))
        self.holds_the_brief |= is_taken
        return is_taken

    def forget(self) -> None:
        if self._listener is None:
            return
        if self.keeper is None:
            return
        self.is_first_copy(self.keeper)  # The next start must not count as a copy of the last.
        clones = [each.common_dir for each in (self.keeper, *self._list_folder_clones())]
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
