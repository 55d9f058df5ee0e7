"""The library's methods for projects and tasks. Each imports its use case when it is called."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from kontext.app.operations import perform

if TYPE_CHECKING:
    from returns.result import Result

    from kontext.app.projects.browsing import ActivityLog, ProjectList
    from kontext.app.projects.choices import Choices
    from kontext.app.projects.pinnable import Library
    from kontext.app.projects.project_answers import (
        AssetAnswer,
        ProjectAnswer,
        SkillAnswer,
        TodoAnswer,
    )
    from kontext.app.projects.task_answers import TaskAnswer
    from kontext.app.projects.task_reading import TaskContext, TaskList
    from kontext.app.session import Session
    from kontext.domain.refusals import Refusal


class ProjectMethods:
    _session: Session

    def project_create(
        self,
        name: str,
        *,
        instructions: str | None = None,
        template: str = "empty",
        dir: str | None = None,
    ) -> Result[ProjectAnswer, Refusal]:
        """A new project, empty or from a template."""
        from kontext.app.projects.changing import CreateRequest

        return perform(self._session, CreateRequest(name, instructions, template, dir))

    def project_list(
        self,
        *,
        search: str = "",
        all: bool = False,
        limit: int | None = None,
        dir: str | None = None,
    ) -> Result[ProjectList, Refusal]:
        """Projects, the most recently active first."""
        from kontext.app.projects.browsing import ListRequest

        return perform(self._session, ListRequest(search, all, limit, dir))

    def project_show(
        self, project: str, *, revision: int | None = None, dir: str | None = None
    ) -> Result[ProjectAnswer, Refusal]:
        """A project, with its configuration as it is or as it was."""
        from kontext.app.projects.browsing import ShowRequest

        return perform(self._session, ShowRequest(project, revision, dir))

    def project_choices(self, *, dir: str | None = None) -> Result[Choices, Refusal]:
        """The templates, and the user's agents and connectors."""
        from kontext.app.projects.choices import ChoicesRequest

        return perform(self._session, ChoicesRequest(dir))

    def project_library(
        self, *, search: str = "", skills: bool = False, limit: int = 50, dir: str | None = None
    ) -> Result[Library, Refusal]:
        """Entries and tracked files that can be added as assets or skills."""
        from kontext.app.projects.pinnable import LibraryRequest

        return perform(self._session, LibraryRequest(search, skills, limit, dir))

    def project_configure(
        self,
        project: str,
        *,
        instructions: str | None = None,
        name: str | None = None,
        dir: str | None = None,
    ) -> Result[ProjectAnswer, Refusal]:
        """Change the instructions, the name or both."""
        from kontext.app.projects.changing import ConfigureRequest

        return perform(self._session, ConfigureRequest(project, instructions, name, dir))

    def project_add_todo(
        self, project: str, text: str, *, dir: str | None = None
    ) -> Result[TodoAnswer, Refusal]:
        """Add a todo."""
        from kontext.app.projects.changing import AddTodoRequest

        return perform(self._session, AddTodoRequest(project, text, dir))

    def project_edit_todo(
        self,
        project: str,
        todo: str,
        *,
        text: str | None = None,
        status: str | None = None,
        dir: str | None = None,
    ) -> Result[ProjectAnswer, Refusal]:
        """Reword a todo, or set its status to `done` or `open`."""
        from kontext.app.projects.changing import EditTodoRequest

        return perform(self._session, EditTodoRequest(project, todo, text, status, dir))

    def project_add_asset(
        self, project: str, path: str, *, at: str | None = None, dir: str | None = None
    ) -> Result[AssetAnswer, Refusal]:
        """Pin a committed file or entry."""
        from kontext.app.projects.equipping import AddAssetRequest

        return perform(self._session, AddAssetRequest(project, path, at, dir))

    def project_add_skill(
        self, project: str, path: str, *, at: str | None = None, dir: str | None = None
    ) -> Result[SkillAnswer, Refusal]:
        """Pin a committed SKILL.md."""
        from kontext.app.projects.equipping import AddSkillRequest

        return perform(self._session, AddSkillRequest(project, path, at, dir))

    def project_add_connector(
        self, project: str, name: str, *, dir: str | None = None
    ) -> Result[ProjectAnswer, Refusal]:
        """Give new tasks an MCP server from the user's settings."""
        from kontext.app.projects.equipping import AddConnectorRequest

        return perform(self._session, AddConnectorRequest(project, name, dir))

    def project_update(
        self, project: str, item: str, *, dir: str | None = None
    ) -> Result[ProjectAnswer, Refusal]:
        """Update an asset, a skill or a connector to latest."""
        from kontext.app.projects.equipping import UpdateRequest

        return perform(self._session, UpdateRequest(project, item, dir))

    def project_remove(
        self, project: str, item: str, *, dir: str | None = None
    ) -> Result[ProjectAnswer, Refusal]:
        """Remove a todo, an asset, a skill or a connector."""
        from kontext.app.projects.changing import RemoveRequest

        return perform(self._session, RemoveRequest(project, item, dir))

    def project_activity(
        self, project: str, *, limit: int | None = None, dir: str | None = None
    ) -> Result[ActivityLog, Refusal]:
        """Every change to a project and its tasks, the newest first."""
        from kontext.app.projects.browsing import ActivityRequest

        return perform(self._session, ActivityRequest(project, limit, dir))

    def project_archive(
        self, project: str, *, dir: str | None = None
    ) -> Result[ProjectAnswer, Refusal]:
        """Put a project away."""
        from kontext.app.projects.changing import ArchiveRequest

        return perform(self._session, ArchiveRequest(project, dir))

    def project_restore(
        self, project: str, *, dir: str | None = None
    ) -> Result[ProjectAnswer, Refusal]:
        """Bring an archived project back."""
        from kontext.app.projects.changing import RestoreRequest

        return perform(self._session, RestoreRequest(project, dir))

    def task_create(
        self, project: str, message: str, *, refs: Sequence[str] = (), dir: str | None = None
    ) -> Result[TaskAnswer, Refusal]:
        """A pending task, with its configuration and references fixed."""
        from kontext.app.projects.task_writing import CreateRequest

        return perform(self._session, CreateRequest(project, message, refs, dir))

    def task_list(
        self,
        project: str | None = None,
        *,
        state: str | None = None,
        limit: int | None = None,
        dir: str | None = None,
    ) -> Result[TaskList, Refusal]:
        """Tasks, the newest first."""
        from kontext.app.projects.task_reading import ListRequest

        return perform(self._session, ListRequest(project, state, limit, dir))

    def task_show(self, id: str, *, dir: str | None = None) -> Result[TaskAnswer, Refusal]:
        """A task's state and messages."""
        from kontext.app.projects.task_reading import ShowRequest

        return perform(self._session, ShowRequest(id, dir))

    def task_context(
        self, id: str, *, number: int | None = None, dir: str | None = None
    ) -> Result[TaskContext, Refusal]:
        """What the model is to be given with one of a task's messages."""
        from kontext.app.projects.task_reading import ContextRequest

        return perform(self._session, ContextRequest(id, number, dir))

    def task_queue(
        self, id: str, message: str, *, refs: Sequence[str] = (), dir: str | None = None
    ) -> Result[TaskAnswer, Refusal]:
        """Add a follow-up for whoever runs the task."""
        from kontext.app.projects.task_writing import QueueRequest

        return perform(self._session, QueueRequest(id, message, refs, dir))

    def task_withdraw(
        self, id: str, number: int, *, dir: str | None = None
    ) -> Result[TaskAnswer, Refusal]:
        """Take back a queued or failed message."""
        from kontext.app.projects.task_writing import WithdrawRequest

        return perform(self._session, WithdrawRequest(id, number, dir))

    def task_cancel(self, id: str, *, dir: str | None = None) -> Result[TaskAnswer, Refusal]:
        """Stop a task, whichever process runs it."""
        from kontext.app.projects.task_writing import CancelRequest

        return perform(self._session, CancelRequest(id, dir))

    def task_report(
        self,
        id: str,
        state: str,
        *,
        outcome: str = "",
        pid: int | None = None,
        dir: str | None = None,
    ) -> Result[TaskAnswer, Refusal]:
        """Record what became of a task that the caller runs by its own means."""
        from kontext.app.projects.task_writing import ReportRequest

        return perform(self._session, ReportRequest(id, state, outcome, pid, dir))
