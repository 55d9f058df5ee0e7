"""Undoing the removal of a project's item, the dismissal of a lead, or a message's withdrawal."""

from __future__ import annotations

from returns.result import Failure, Result

from kontext.adapters.owned_state import OwnedState
from kontext.adapters.sqlite import closed_leads
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.knowledge.state import state_owner_of
from kontext.app.projects.answers import ProjectAnswer
from kontext.app.projects.edit import RemoveRequest, edit_project
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.app.tasks.answers import TaskAnswer, show_task
from kontext.app.workbench import reasons
from kontext.app.workbench.operations.memory import get_page_memory
from kontext.domain.projects import editing, lifecycle, undoing
from kontext.domain.projects.project import Project
from kontext.domain.projects.task import Task
from kontext.domain.refusals import Refusal
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import printable


class UndoableRemoveRequest(RemoveRequest):
    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        def remove(project: Project) -> editing.Edit:
            if removal := undoing.removal_of(project, self.item).value_or(None):
                get_page_memory(call).removals[self.project, self.item] = removal
            return editing.remove(project, self.item)

        return edit_project(call, self.project, remove)


class PutBackRequest(RemoveRequest):
    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        if (removal := get_page_memory(call).removals.get((self.project, self.item))) is None:
            return Failure(reasons.NOTHING_TO_UNDO())
        return edit_project(call, self.project, lambda now: undoing.put_back(now, removal))


class ResendRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.")
    number: int = argument("The number of a message that was set aside.")

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        def decide(project: Project, task: Task) -> lifecycle.Step:
            return editing.active(project).bind(lambda _: lifecycle.queue_again(task, self.number))

        queued = open_projects(call).bind(lambda store: store.step_with_project(self.id, decide))
        return queued.map(show_task)


class ReopenLeadRequest(Request[Answer]):
    id: str = argument("The id of a lead that was dismissed.")

    def run(self, call: Call) -> Result[Answer, Refusal]:
        def reopen(checkout: Checkout) -> Answer:
            closed_leads.reopen(OwnedState(state_owner_of(call, checkout)), printable(self.id))
            return Answer()

        return call.target().map(reopen)
