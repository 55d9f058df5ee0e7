"""What the server holds between requests: conversations, and who waits for a change."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from kontext.adapters.errors import MachineError
from kontext.adapters.project_store import ProjectStore
from kontext.app.session import Session
from kontext.app.workbench.conversation import Conversation
from kontext.app.workbench.operations.memory import PageMemory

_IDLE_CONVERSATIONS_KEPT = 20


class Hub:
    def __init__(self, session: Session, store: ProjectStore) -> None:
        self.session = session._replace(memory=PageMemory())
        self.is_closing = self.is_closed = False
        self.store = store
        self._conversations: dict[str, Conversation] = {}
        self._listeners: set[asyncio.Event] = set()

    def conversation(self, task: str) -> Conversation:
        found = self._conversations.pop(task, None) or Conversation(self.session, task, self.wake)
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
        self.is_closed = True
        self.wake()
