"""Reading projects: the list, one project, and its log."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.adapters.state.project_store import ProjectStore, require_project
from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.store import open_projects
from kontext.app.requests import Request, argument
from kontext.domain.projects import reasons
from kontext.domain.projects.project import Activity, Project, ProjectRow, matches_project
from kontext.domain.refusals import Refusal
from kontext.domain.text import format_count

if TYPE_CHECKING:
    from kontext.app.projects.answers import ProjectAnswer


@dataclass(frozen=True)
class ProjectList(Answer):
    projects: PVector[ProjectRow]

    def _lines(self) -> Iterator[str]:
        for row in self.projects:
            state = ", archived" if row.archived else ""
            yield f"{row.id}  {row.name} ({format_count(row.tasks, 'task')}{state})"
        if not self.projects:
            yield "No projects found. `kontext project create NAME` makes one."


class ProjectListRequest(Request[ProjectList]):
    _: KW_ONLY
    search: str = argument("Words from a name, instructions, todos or assets' names.", default="")
    all: bool = argument("Include the archived.", default=False)
    limit: int | None = argument("List no more than this many.", default=None, bounds=(1, 2**31))

    def run(self, call: Call) -> Result[ProjectList, Refusal]:
        return open_projects(call).map(self._list)

    def _list(self, store: ProjectStore) -> ProjectList:
        with store.reading() as transaction:
            rows = [
                row
                for row, words in transaction.list_projects()
                if matches_project(self.search, words)
            ]
        shown = [row for row in rows if self.all or not row.archived]
        return ProjectList(pvector(shown[: self.limit]))


class ProjectShowRequest(Request["ProjectAnswer"]):
    project: str = argument("The project's id.", positional=True)
    _: KW_ONLY
    revision: int | None = argument("Show this revision of the configuration.", default=None)

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        from kontext.app.projects.answers import show_project  # listing needs none of it

        return Result.do(
            show_project(call, then)
            for store in open_projects(call)
            for project in store.project(self.project)
            for then in read_project_at(store, project, self.revision)
        )


def read_project_at(
    store: ProjectStore, project: Project, revision: int | None
) -> Result[Project, Refusal]:
    if revision is None:
        return Success(project)
    with store.reading() as transaction:
        configuration = transaction.read_configuration(project.id, revision)
    if configuration is None:
        facts = {"revision": revision, "latest": project.configuration.revision}
        return Failure(reasons.NO_REVISION(project=project.id, **facts))
    return Success(replace(project, configuration=configuration))


@dataclass(frozen=True)
class ActivityLog(Answer):
    activity: PVector[Activity]

    def _lines(self) -> Iterator[str]:
        for one in self.activity:
            yield f"{one.time}  {one.subject} {one.action}{': ' * bool(one.detail)}{one.detail}"


class ActivityRequest(Request[ActivityLog]):
    project: str = argument("The project's id.", positional=True)
    _: KW_ONLY
    limit: int | None = argument("List no more than this many.", default=None, bounds=(1, 2**31))

    def run(self, call: Call) -> Result[ActivityLog, Refusal]:
        return open_projects(call).bind(self._log)

    def _log(self, store: ProjectStore) -> Result[ActivityLog, Refusal]:
        with store.reading() as transaction:
            return require_project(transaction, self.project).map(
                lambda project: ActivityLog(
                    pvector(transaction.list_activity(project.id, self.limit))
                )
            )
