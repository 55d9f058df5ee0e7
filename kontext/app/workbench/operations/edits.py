"""The page's edits: some are refused if what was shown has changed, and some undo another."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import KW_ONLY

from returns.result import Failure, Result, Success

from kontext.app.answers import as_json
from kontext.app.call import Call
from kontext.app.inbox.inbox import InboxRequest
from kontext.app.projects.answers import ProjectAnswer
from kontext.app.projects.edit import ConfigureRequest, EditTodoRequest, RemoveRequest, edit_project
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.app.tasks.browse import TaskAnswer, show_task
from kontext.app.workbench import reasons
from kontext.app.workbench.operations.memory import get_page_memory
from kontext.domain.inbox.listing import list_candidate
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.projects import editing, lifecycle
from kontext.domain.projects.editing import Edit
from kontext.domain.projects.project import Project
from kontext.domain.projects.task import Task
from kontext.domain.refusals import Refusal


def _require_unchanged(what: str, seen: str | None, now: str | None) -> Result[None, Refusal]:
    return Success(None) if seen in (None, now) else Failure(reasons.CHANGED(what=what))


class SeenConfigureRequest(ConfigureRequest):
    _: KW_ONLY
    seen: str | None = argument("The instructions, or the name, being replaced.", default=None)

    def decide(self, project: Project) -> Edit:
        now = project.name if self.instructions is None else project.configuration.instructions
        edit = super().decide(project)
        return _require_unchanged("text", self.seen, now).bind(lambda _: edit)


class SeenEditTodoRequest(EditTodoRequest):
    _: KW_ONLY
    seen: str | None = argument("The words being replaced.", default=None)

    def decide(self, project: Project) -> Edit:
        now = next((todo.text for todo in project.todos if todo.id == self.todo), self.seen)
        edit = super().decide(project)
        return _require_unchanged("todo", self.seen, now).bind(lambda _: edit)


class SeenInboxRequest(InboxRequest):
    _: KW_ONLY
    seen: str | None = argument("The one candidate, in JSON, as it was listed.", default=None)

    def _act(
        self, call: Call, found: Sequence[InboxEntry]
    ) -> Result[Sequence[InboxEntry], Refusal]:
        if self.seen is None:
            return super()._act(call, found)
        if [as_json(list_candidate(entry)) for entry in found] != [_parse_json(self.seen)]:
            return Failure(reasons.CHANGED(what="candidate"))
        return super()._act(call, [entry._replace(must_be_unchanged=True) for entry in found])


def _parse_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


class UndoableRemoveRequest(RemoveRequest):
    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        def remove(project: Project) -> editing.Edit:
            if removal := editing.record_removal(project, self.item).value_or(None):
                get_page_memory(call).removals[self.project, self.item] = removal
            return editing.remove(project, self.item)

        return edit_project(call, self.project, remove)


class PutBackRequest(RemoveRequest):
    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        if (removal := get_page_memory(call).removals.get((self.project, self.item))) is None:
            return Failure(reasons.NOTHING_TO_UNDO())
        return edit_project(call, self.project, lambda now: editing.put_back(now, removal))


class ResendRequest(Request[TaskAnswer]):
    id: str = argument("The task's id.")
    number: int = argument("The number of a message that was set aside.")

    def run(self, call: Call) -> Result[TaskAnswer, Refusal]:
        def decide(project: Project, task: Task) -> lifecycle.Step:
            return editing.require_active(project).bind(
                lambda _: lifecycle.queue_again(task, self.number)
            )

        queued = open_projects(call).bind(lambda store: store.step_with_project(self.id, decide))
        return queued.map(show_task)
