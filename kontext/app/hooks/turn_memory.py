"""What is kept of a session's present turn. Unlike what it was told, this outlasts a compaction."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from kontext.adapters.cache import hook_memory
from kontext.app.call import Call
from kontext.app.hooks.memory import SessionMemory
from kontext.app.notes import attempt_quietly
from kontext.domain.hosts.actors import Actor
from kontext.domain.hosts.events import HookEvent
from kontext.domain.routing.confinement import is_chosen_folder
from kontext.domain.routing.topology import Checkout

T = TypeVar("T")

_BEGAN, _ENDED, _CHECKOUT = "//began", "//ended", "//checkout "


class TurnMemory:
    """The session's keeper holds it, for the agent and its subagents together.

    Nothing is remembered for an event that names no session.
    """

    def __init__(self, call: Call, event: HookEvent) -> None:
        self.actor = event.actor
        self._call, self._roots = call, event.roots
        own = Actor(event.actor.session).listener
        self._session = SessionMemory(call, event._replace(listener=own))
        self._listener = own and f"turn of {own}"

    @cached_property
    def _known(self) -> dict[str, str]:
        if not (self._listener and (keeper := self._session.keeper)):
            return {}
        return hook_memory.recall(self._call.repository(keeper).cache, self._listener)

    @property
    def began(self) -> int:
        """In nanoseconds; 0 if no event has said that a turn began."""
        return int(self._known.get(_BEGAN, 0))

    def list_checkouts(self, *, with_clones: bool = False) -> list[Checkout]:
        """The outermost checkouts that the session is in, or that its turn has reached."""
        call = self._call
        kept = (key.removeprefix(_CHECKOUT) for key in self._known if key.startswith(_CHECKOUT))
        located = call.locate([*self._roots, *kept], None, exact=True)
        found = [call.home, *(each.checkout for each in located)]
        found += self._list_clones() if with_clones or not self.began else ()
        usable = (each for each in found if each and not each._defect)
        return list(dict.fromkeys(map(call.relations().outermost, usable)))

    @property
    def is_remembered(self) -> bool:
        return bool(self._listener and self._session.keeper)

    @property
    def is_awaiting_review(self) -> bool:
        """Whether it has begun where there are rules, and has not ended."""
        starts = (start for key, start in self._known.items() if key.startswith(_CHECKOUT))
        return bool(self.began) and _ENDED not in self._known and any(starts)

    def begin(self, time: int, starts: Mapping[Checkout, str]) -> None:
        """Forget the previous turn."""
        keeper = self._session.keeper
        assert self._listener and keeper
        if self._known:
            hook_memory.forget(self._call.repository(keeper).cache, self._listener, but=())
        self._known = {}
        self.keep_starts(starts, {_BEGAN: str(time)})

    def end(self) -> None:
        if self.is_awaiting_review and not self.actor.agent:
            self._keep({_ENDED: "ended"})

    def select_unsaid(self, lines: Sequence[str]) -> list[str]:
        """The lines that the session has not heard in this turn or an earlier one."""

        def choose(known: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
            new = {f"//said {line}": line for line in lines if f"//said {line}" not in known}
            return list(new.values()), dict.fromkeys(new, "said")

        keeper = self._session.keeper
        return self._session.claim(keeper, choose) if keeper and lines else list(lines)

    def has_seen(self, outermost: Checkout) -> bool:
        return _CHECKOUT + outermost.root in self._known

    def get_start(self, outermost: Checkout) -> str:
        return self._known.get(_CHECKOUT + outermost.root, "")

    def keep_starts(self, starts: Mapping[Checkout, str], more: Mapping[str, str] = {}) -> None:
        """A checkout that has no rules has an empty start."""
        for checkout in starts:
            self._session.enlist(checkout)
        self._keep({**more, **{_CHECKOUT + each.root: start for each, start in starts.items()}})

    def make_key(self, topic: str) -> str:
        """The beginning of the keys under which this agent or subagent remembers a topic."""
        return f"//{topic} {json.dumps(self.actor.agent)} "

    def claim(self, choose: Callable[[Mapping[str, str]], tuple[T, Mapping[str, str]]]) -> T:
        if not (self._listener and (keeper := self._session.keeper)):
            return choose({})[0]
        return hook_memory.claim(self._call.repository(keeper).cache, self._listener, choose)

    def _keep(self, values: Mapping[str, str]) -> None:
        self._known |= values
        self.claim(lambda _: (None, values))

    def _list_clones(self) -> Iterable[Checkout]:
        from kontext.app.clones import find_clones

        if not is_chosen_folder(self._call.probe, self._call.probe.start):
            return ()
        return attempt_quietly(lambda: list(find_clones(self._call).values()), ())
