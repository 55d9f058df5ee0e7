"""Keeping tasks' agents between turns, for a bounded time and number, and what they offer.

An agent stays after a turn that it completed, or a history that it replayed. Codex lets one
process at a time open a session, so whoever opens one first evicts the agent that any other
kontext keeps for it.
"""

import asyncio
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field

from returns.result import Result, Success

from kontext.adapters import liveness
from kontext.adapters.acp.launch import Launch
from kontext.adapters.acp.session import AgentSession, connect
from kontext.adapters.errors import report_os_errors
from kontext.domain.projects.agents import Agent, Menus
from kontext.domain.projects.task import Task
from kontext.domain.refusals import Refusal, is_successful

MOST_IDLE = 3
_POLL_SECONDS = 0.25


@dataclass
class _Kept:
    session: AgentSession
    resources: AsyncExitStack
    is_evicted: Callable[[], bool]
    folder: int | None  # its checkout's inode, since another may take the same path
    is_dismissed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def is_usable(self) -> bool:
        is_in_place = _identify_folder(self.session.launch.checkout) == self.folder
        return self.session.is_ready and is_in_place and not self.is_evicted()


def _identify_folder(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


class KeptAgents:
    def __init__(self, runners_folder: str) -> None:
        # What a new session begins with, by agent and checkout.
        self.menus: dict[tuple[Agent, str], Menus] = {}
        self._runners_folder = runners_folder
        self._idle: dict[str, _Kept] = {}  # by task; the first has waited longest
        self._watchers: dict[asyncio.Task[None], str] = {}

    @asynccontextmanager
    async def borrow(
        self, task: Task, launch: Launch
    ) -> AsyncIterator[Result[AgentSession, Refusal]]:
        """The task's agent with its session open, or else a new one with none."""
        kept = self._idle.get(task.id)
        is_same = kept and (kept.session.launch, kept.session.id) == (launch, task.session)
        async with AsyncExitStack() as resources:
            if kept and is_same and kept.is_usable:
                del self._idle[task.id]
                resources.push_async_exit(kept.resources.pop_all())
                kept.is_dismissed.set()  # which now ends nothing but its watcher
                connected: Result[AgentSession, Refusal] = Success(kept.session)
                is_evicted = kept.is_evicted
            else:
                await self.dismiss(task.id)
                await asyncio.to_thread(liveness.evict_agent, self._runners_folder, task.id)
                with report_os_errors(self._runners_folder):
                    lock = liveness.hold_agent_lock(self._runners_folder, task.id)
                    is_evicted = resources.enter_context(lock)
                connected = await resources.enter_async_context(connect(launch))
            folder = _identify_folder(launch.checkout)
            yield connected
            if is_successful(connected) and (session := connected.unwrap()).is_ready:
                self._keep(task.id, _Kept(session, resources.pop_all(), is_evicted, folder))

    def _keep(self, task: str, kept: _Kept) -> None:
        kept.session.rest()
        if len(self._idle) >= MOST_IDLE:
            # Leafing through histories must not end all the agents that the user works with.
            spare = min(self._idle, key=lambda id: self._idle[id].session.has_worked)
            self._idle.pop(spare).is_dismissed.set()
        self._idle[task] = kept
        watcher = asyncio.create_task(self._watch(task, kept))
        self._watchers[watcher] = task
        watcher.add_done_callback(self._watchers.pop)

    async def _watch(self, task: str, kept: _Kept) -> None:
        began, patience = time.monotonic(), kept.session.launch.agent.idle_seconds
        dismissal = asyncio.create_task(kept.is_dismissed.wait())
        async with kept.resources:
            while not dismissal.done() and kept.is_usable and time.monotonic() - began < patience:
                await asyncio.wait([dismissal], timeout=_POLL_SECONDS)
            dismissal.cancel()
            if self._idle.get(task) is kept:
                del self._idle[task]

    async def dismiss(self, task: str | None = None) -> None:
        """End a task's idle agent, or all of them, and wait until they are gone."""
        for id in [id for id in self._idle if task in (None, id)]:
            self._idle.pop(id).is_dismissed.set()
        if ending := [watcher for watcher, id in self._watchers.items() if task in (None, id)]:
            await asyncio.wait(ending)
