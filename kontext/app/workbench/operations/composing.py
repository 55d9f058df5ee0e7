"""What the composer asks: an agent's modes and models, and whether a message was received."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass

from returns.result import Failure, Result, Success

from kontext.adapters.state.project_store import ProjectStore
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.choices import AgentRequest
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.app.workbench import reasons
from kontext.app.workbench.operations.memory import get_page_memory
from kontext.domain.projects.agents import Agent, Menus
from kontext.domain.projects.lifecycle import find_logged_message
from kontext.domain.refusals import Refusal, is_successful

_LATEST_CHANGES = 1000


class RememberedAgentRequest(AgentRequest):
    _: KW_ONLY
    may_start: bool = argument("Start the agent if its offer is not known.", default=False)

    def _find_menus(self, call: Call, agent: Agent, checkout: str) -> Result[Menus, Refusal]:
        memory = get_page_memory(call).menus
        known = {root: menus for (each, root), menus in memory.copy().items() if each == agent}
        if known:
            return Success(known.get(checkout) or list(known.values())[-1])
        if not self.may_start:
            return Failure(reasons.NOT_ASKED(name=agent.name))
        found = super()._find_menus(call, agent, checkout)
        if is_successful(found):
            memory[agent, checkout] = found.unwrap()
        return found


@dataclass(frozen=True)
class Receipt(Answer):
    task: str | None  # None if the message was not received


class ReceiptRequest(Request[Receipt]):
    project: str = argument("The project's id.")
    message: str = argument("The text that was sent.")
    after: int = argument("The number of the last change that the page knew of by then.")
    id: str | None = argument("The task that it continues, if any.", default=None)

    def run(self, call: Call) -> Result[Receipt, Refusal]:
        return open_projects(call).map(self._search)

    def _search(self, store: ProjectStore) -> Receipt:
        with store.reading() as transaction:
            for change in transaction.list_activity(self.project, _LATEST_CHANGES):
                if change.number <= self.after or self.id not in (None, change.subject):
                    continue
                task = transaction.read_task(change.subject)
                message = task and find_logged_message(task, change)
                is_of_its_kind = message and (message.number == 1) == (self.id is None)
                if message and is_of_its_kind and message.text == self.message.strip():
                    return Receipt(change.subject)
        return Receipt(None)
