"""What the server holds between requests: conversations, agents, and who waits for a change.

A conversation is held in memory, and never written down.
"""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal

from returns.result import Result

from kontext.adapters.errors import MachineError
from kontext.adapters.state.project_store import ProjectStore
from kontext.app.agents import runner
from kontext.app.agents.history import load_history
from kontext.app.agents.keeping import KeptAgents
from kontext.app.session import Session
from kontext.app.table import perform
from kontext.app.tasks.browse import ShownTask, TaskShowRequest
from kontext.app.workbench.operations.memory import PageMemory
from kontext.domain.projects.conversation import (
    Event,
    Permission,
    TurnEnd,
    UserMessage,
    fold_events,
)
from kontext.domain.refusals import Refusal, is_successful

Phase = Literal["starting", "working", "asking", "stopping"]
_Progress = tuple[tuple[int, str], ...]

_IDLE_CONVERSATIONS_KEPT = 20


class Conversation:
    def __init__(
        self, session: Session, id: str, agents: KeptAgents, on_change: Callable[[], None]
    ) -> None:
        self._session, self._id, self._agents, self._on_change = session, id, agents, on_change
        self._agent: str | None = None  # the one that the next run is asked to use
        self.items: dict[str, Event] = {}
        self.questions: dict[str, asyncio.Future[str]] = {}
        self.watchers = 0
        self.steering = asyncio.Lock()  # held to send or to stop, so that each waits for the other
        self.history: Literal["loading", "ready"] | Refusal = "loading"
        self.refusal: Refusal | None = None  # why the last run did not start
        self.heard = 0.0  # when the agent last said anything, in seconds since the epoch
        self._loaded_at: _Progress | None = None
        self._is_wanted = self._is_in_turn = False
        self._loading: asyncio.Task[None] | None = None
        self._attending: asyncio.Task[None] | None = None
        self._running: asyncio.Task[None] | None = None

    @property
    def phase(self) -> Phase | None:
        """What this server is doing with the task. Another process's run has no phase."""
        if self._attending is None:
            return None
        if self._running is not None and self._running.cancelling():
            return "stopping"
        if self.questions:
            return "asking"
        return "working" if self._is_in_turn else "starting"

    @property
    def is_idle(self) -> bool:
        is_at_work = self._attending is not None or self._loading is not None
        return not (self.watchers or is_at_work or self.steering.locked())

    async def task(self) -> Result[ShownTask, Refusal]:
        shown = await asyncio.to_thread(perform, self._session, TaskShowRequest(self._id))
        return shown.map(lambda answer: answer.task)

    def catch_up(self, task: ShownTask) -> None:
        """Ask the agent for the history, if the task has moved on without this server."""
        is_busy = self._attending is not None or self._loading is not None
        # Another process is about to open the session, which Codex refuses while a replay has it.
        is_busy |= task.state == "running" and all(m.delivery != "sending" for m in task.messages)
        if not is_busy and _summarise_progress(task) != self._loaded_at:
            self._loading = asyncio.create_task(self._load())
            self._loading.add_done_callback(self._end_loading)

    def reload(self) -> None:
        self._loaded_at = None
        self._on_change()

    def start(self, agent: str | None, *, may_retry: bool) -> None:
        """Send what waits. During a run, make sure that a message queued at its end is seen."""
        self._is_wanted, self._agent, self.refusal = True, agent, None
        if self._attending is None:
            self._attending = asyncio.create_task(self._attend(may_retry))
        self._on_change()

    def answer(self, question: str, option: str) -> bool:
        waiting = self.questions.get(question)
        if waiting is None or waiting.done():
            return False
        waiting.set_result(option)
        return True

    async def stop(self) -> None:
        """Returns once no agent of this conversation is left."""
        self._is_wanted = False
        for work in (self._running, self._loading):
            if work is not None and not work.cancelling():  # twice would cut its clean-up short
                work.cancel()
        self._on_change()
        if unfinished := [work for work in (self._attending, self._loading) if work is not None]:
            await asyncio.wait(unfinished)
        await self._agents.dismiss(self._id)

    async def _read_progress(self) -> _Progress | None:
        return (await self.task()).map(_summarise_progress).value_or(None)

    async def _load(self) -> None:
        # Read again: the caller's view may be from before this server's own run ended.
        if (progress := await self._read_progress()) == self._loaded_at:
            return
        self.history = "loading"
        self._on_change()
        loaded = await load_history(self._session, self._id, kept=self._agents)
        self._loaded_at = progress
        if is_successful(loaded):
            self._recall(loaded.unwrap())
        else:
            self.history = loaded.failure()

    def _end_loading(self, _: object) -> None:
        self._loading = None
        self._on_change()

    async def _attend(self, may_retry: bool) -> None:
        try:
            while self._is_wanted:
                self._is_wanted = False
                self._running = running = asyncio.create_task(self._run(self._agent, may_retry))
                may_retry = False
                await asyncio.wait([running])
                if not running.cancelled():
                    running.result()
                if self._loaded_at is not None and self.history == "ready":
                    self._loaded_at = await self._read_progress()
        finally:
            self._attending = self._running = None
            self._on_change()

    async def _run(self, agent: str | None, may_retry: bool) -> None:
        if self._loading is not None:
            await asyncio.wait([self._loading])  # Codex lets one process at a time open a session
        progress = await self._read_progress()
        if progress == ():
            self._loaded_at = progress
            self._recall([])
        elif progress != self._loaded_at or self.history != "ready":
            self._loaded_at = None

        def recall(earlier: Sequence[Event]) -> None:
            # What was seen live is kept, since agents replay no times, token use or permissions.
            if self._loaded_at is None:
                self._loaded_at = progress
                self._recall(earlier)

        audience = runner.Audience(self._tell, self._ask, recall)
        ending = await runner.run_task(
            self._session, self._id, audience, agent=agent, may_retry=may_retry, kept=self._agents
        )
        if is_successful(ending):
            self._is_wanted &= ending.unwrap().task.state != "failed"
        elif ending.failure().code not in runner.TAKEN_BY_ANOTHER_RUN:
            self.refusal = ending.failure()

    def _recall(self, events: Sequence[Event]) -> None:
        self.items, self.history = {event.id: event for event in events}, "ready"
        self._on_change()

    def _tell(self, event: Event) -> None:
        if isinstance(event, TurnEnd) and not self._is_in_turn:
            # No message was sent, so the page shows the task's own status in place of this.
            return
        self.heard = time.time()
        if event.id in self.items:
            [event] = fold_events([self.items[event.id], event])
        if isinstance(event, UserMessage | TurnEnd):
            self._is_in_turn = isinstance(event, UserMessage)
        self.items[event.id] = event
        self._on_change()

    async def _ask(self, permission: Permission) -> str:
        self.questions[permission.id] = answer = asyncio.Future[str]()
        self._on_change()
        try:
            return await answer
        finally:
            del self.questions[permission.id]
            self._on_change()


def _summarise_progress(task: ShownTask) -> _Progress:
    """What changes whenever the agent's session gains a turn."""
    unsent = ("queued", "withdrawn")
    return tuple((m.number, m.delivery) for m in task.messages if m.delivery not in unsent)


class Hub:
    def __init__(self, session: Session, store: ProjectStore) -> None:
        self._agents = KeptAgents(store.runners_folder)
        self.session = session._replace(memory=PageMemory(menus=self._agents.menus))
        self.is_closing = self.is_closed = False
        self.store = store
        self._conversations: dict[str, Conversation] = {}
        self._listeners: set[asyncio.Event] = set()

    def conversation(self, task: str) -> Conversation:
        found = self._conversations.pop(task, None) or Conversation(
            self.session, task, self._agents, self.wake
        )
        idle = [id for id, each in self._conversations.items() if each.is_idle]
        for id in idle[:-_IDLE_CONVERSATIONS_KEPT]:
            del self._conversations[id]
        self._conversations[task] = found
        return found

    def asking(self) -> list[str]:
        """The tasks whose agents wait for a permission."""
        return sorted(id for id, each in self._conversations.items() if each.questions)

    def latest_activity(self) -> int | None:
        """Moves when any process changes a project or a task. None if the state is unreadable."""
        try:
            with self.store.reading() as transaction:
                return transaction.read_latest_activity()
        except MachineError:
            return None  # the page's next request gets the refusal

    def wake(self) -> None:
        for listener in self._listeners:
            listener.set()

    @contextmanager
    def listening(self) -> Iterator[asyncio.Event]:
        self._listeners.add(listener := asyncio.Event())
        try:
            yield listener
        finally:
            self._listeners.discard(listener)

    async def close(self) -> None:
        """End the agents first, so that the pages are told how their tasks ended."""
        self.is_closing = True
        await asyncio.gather(*(each.stop() for each in self._conversations.values()))
        await self._agents.dismiss()
        self.is_closed = True
        self.wake()
