"""A running server's part in hooks: it answers them, and builds their indexes before they come."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from kontext.adapters import clock
from kontext.adapters.cache.hook_memory import shorten_lock_wait
from kontext.adapters.disk.files import read_stamp
from kontext.adapters.errors import Cancelled, OutOfTime, allow_cancelling
from kontext.adapters.hook_listener import listen_for_hooks
from kontext.app.brief.sources import gather_sources
from kontext.app.call import Call
from kontext.app.knowledge.snapshot import read_knowledge
from kontext.app.session import Session, open_session
from kontext.app.sharing.inheritance import read_inheritance
from kontext.domain.routing.confinement import Effect
from kontext.domain.routing.paths import is_within
from kontext.domain.routing.router import locate_root

if TYPE_CHECKING:
    from kontext.domain.hosts.events import HookEvent

# How long an event waits for its turn before it is left to the hook. While the server is cold,
# whoever has the turn for the same folder is making what the event needs, and the hook would only
# have to make the same.
_PATIENCE_SECONDS, _PATIENCE_WHILE_COLD = 0.3, 6.0
_QUIET_SECONDS = 0.2  # without a call, before the indexes are worked on
# A thread that has waited for the disk gets the interpreter back this soon. A hook waits a hundred
# times, so the default would add half a second whenever a long call is running.
_SWITCH_SECONDS = 0.0005


class HookServer:
    """Events take turns, so that each finds the repositories as the last one left them loaded."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._turn = threading.Lock()
        self._calls: set[object] = set()  # the client's, and the events that wait for the turn
        self._tool_calls: set[object] = set()
        self._last_call = clock.read_ticks()
        self._is_warm = False
        self._work = "/", _PATIENCE_SECONDS  # where the turn is used, and the patience it is worth

    @contextmanager
    def run(self) -> Iterator[None]:
        sys.setswitchinterval(_SWITCH_SECONDS)
        with listen_for_hooks(self._answer, self._session.environment, self._session.origin.start):
            threading.Thread(target=self._warm_up, daemon=True).start()
            yield

    @contextmanager
    def give_way(self) -> Iterator[None]:
        """Around a tool's call, which stops the building at once."""
        with self._count_in(self._calls), self._count_in(self._tool_calls):
            yield

    @contextmanager
    def _count_in(self, calls: set[object]) -> Iterator[None]:
        calls.add(call := object())
        try:
            yield
        finally:
            self._last_call = clock.read_ticks()
            calls.remove(call)

    def _answer(self, host: str, event: bytes, start: str) -> str:
        from kontext.app.hooks.events import answer_event

        return answer_event(host, event, start, self._compose)

    def _compose(self, folder: str, event: "HookEvent") -> str:
        from kontext.app.hooks.agent import compose_context

        # It is the session that the hook would open, but for what has been loaded.
        if not (session := open_session(folder, self._session.environment).value_or(None)):
            return ""
        start, arrived = session.origin.start, clock.read_ticks()
        served = session._replace(pool=self._session.pool, is_lasting=True)
        with self._count_in(self._calls), self._take_turn(start):
            spent = 0 if self._is_warm else clock.read_ticks() - arrived
            try:
                return compose_context(served, event, spent)
            except OutOfTime:  # The hook has had its time, and would only take as long again.
                return ""

    @contextmanager
    def _take_turn(self, folder: str) -> Iterator[None]:
        """Raises `Cancelled` once waiting no longer pays."""
        arrived = clock.read_ticks()
        while not self._turn.acquire(timeout=_PATIENCE_SECONDS):
            other, patience = self._work
            is_shared = is_within(folder, other) or is_within(other, folder)
            if not is_shared or clock.read_ticks() - arrived >= patience:
                raise Cancelled
        self._work = folder, _PATIENCE_SECONDS if self._is_warm else _PATIENCE_WHILE_COLD
        try:
            yield
        finally:
            self._turn.release()

    def _warm_up(self) -> None:
        """What was built before giving way is kept, and the next try goes on from there."""
        with suppress(Exception):  # The call that meets the same fault will report it.
            while not self._is_warm:
                time.sleep(_QUIET_SECONDS / 2)
                if not self._calls and clock.read_ticks() - self._last_call > _QUIET_SECONDS:
                    with suppress(Cancelled), self._take_turn(self._session.origin.start):
                        self._build_indexes()
                        self._is_warm = True
        self._is_warm = True
        with suppress(Exception):
            self._clear_old_removals()

    def _clear_old_removals(self) -> None:
        """Someone who has stopped using worktrees would otherwise keep their files for good."""
        with Call(self._session, Effect.READ) as call:
            common_dir = call.home.common_dir if call.home else None
        if common_dir:
            from kontext.adapters.git.removals import delete_expired_files

            delete_expired_files(common_dir)

    def _build_indexes(self) -> None:
        from kontext.app.hooks.subjects import list_answering_checkouts, prepare_vectors
        from kontext.app.links.subjects import prepare_links

        def stop_for_events(*_progress: object) -> None:
            if self._calls:
                raise Cancelled

        session = self._session._replace(progress=stop_for_events, is_lasting=True)
        with (
            allow_cancelling(lambda: bool(self._tool_calls)),
            shorten_lock_wait(),
            Call(session, Effect.READ) as call,
        ):
            # Nobody has asked for anything yet, so a folder's unused clones are left alone.
            checkouts = [
                each
                for each in list_answering_checkouts(call)
                if each == call.home
                or each.has_store
                or read_stamp(call.repository(each).cache.path)
            ]
            for checkout in checkouts:  # Entries come first, and a submodule's with its clone's.
                if call.relations().outermost(checkout) == checkout:
                    stop_for_events()
                gather_sources(call, [locate_root(checkout)])
            for checkout in checkouts:
                prepare_links(call, read_inheritance(call, read_knowledge(call, checkout)))
            self._work = session.origin.start, _PATIENCE_SECONDS  # A hook needs no model.
            prepare_vectors(call, checkouts)
