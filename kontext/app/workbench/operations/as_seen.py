"""The table's edits, each refused if what the person saw is no longer what is there."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import KW_ONLY

from returns.result import Failure, Result, Success

from kontext.app.answers import as_json
from kontext.app.call import Call
from kontext.app.inbox.inbox import InboxRequest
from kontext.app.projects.edit import ConfigureRequest, EditTodoRequest
from kontext.app.requests import argument
from kontext.app.workbench import reasons
from kontext.domain.inbox.listing import list_candidate
from kontext.domain.inbox.snapshot import InboxEntry
from kontext.domain.projects.editing import Edit
from kontext.domain.projects.project import Project
from kontext.domain.refusals import Noted, Refusal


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
    ) -> Result[Noted[Sequence[InboxEntry]], Refusal]:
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
