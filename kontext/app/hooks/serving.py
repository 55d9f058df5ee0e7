"""A running server's part in hooks: it answers them, and builds their indexes before they come."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from kontext.adapters import clock
from kontext.adapters.errors import Cancelled, allow_cancelling
from kontext.adapters.hook_listener import listen_for_hooks
from kontext.app.call import Call
from kontext.app.session import Session, open_session
from kontext.domain.routing.confinement import Effect

if TYPE_CHECKING:
    from kontext.domain.hosts.events import HookEvent

# How long an event waits for its turn before it is left to the hook. While the indexes are cold,
# whoever has the turn is building what the event needs, so waiting is cheaper than starting over.
_PATIENCE_SECONDS, _PATIENCE_WHILE_COLD = 0.3, 1.5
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
        was_warm, arrived = self._is_warm, clock.read_ticks()
        with self._count_in(self._calls):
            if not self._turn.acquire(
                timeout=_PATIENCE_SECONDS if was_warm else _PATIENCE_WHILE_COLD
            ):
                raise Cancelled
            try:
                spent = 0 if self._is_warm else clock.read_ticks() - arrived
                served = session._replace(pool=self._session.pool, is_lasting=True)
                return compose_context(served, event, spent)
            finally:
                self._turn.release()

    def _warm_up(self) -> None:
        """What was built before giving way is kept, and the next try goes on from there."""
        with suppress(Exception):  # The call that meets the same fault will report it.
            while not self._is_warm:
                time.sleep(_QUIET_SECONDS / 2)
                if not self._calls and clock.read_ticks() - self._last_call > _QUIET_SECONDS:
                    with self._turn, suppress(Cancelled):
                        self._build_indexes()
                        self._is_warm = True
        self._is_warm = True

    def _build_indexes(self) -> None:
        from kontext.app.hooks.agent import prepare_for_hooks

        def stop_for_events(_doing: str, _done: int, _total: int) -> None:
            if self._calls:
                raise Cancelled

        session = self._session._replace(progress=stop_for_events, is_lasting=True)
        with allow_cancelling(lambda: bool(self._tool_calls)), Call(session, Effect.READ) as call:
            prepare_for_hooks(call)
