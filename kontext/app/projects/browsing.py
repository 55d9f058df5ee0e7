"""Reading projects: the list, one project, and its log."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.app.answers import Answer
from kontext.app.call import Call
from kontext.app.projects.arguments import limit_argument, project_argument
from kontext.app.projects.desk import Desk, open_desk, project_in
from kontext.app.requests import Request, argument, dir_argument
from kontext.domain.projects import reasons
from kontext.domain.projects.activity import Activity
from kontext.domain.projects.project import Project, ProjectRow
from kontext.domain.projects.wording import matches
from kontext.domain.refusals import Refusal
from kontext.domain.text import counted, decode

if TYPE_CHECKING:
    from kontext.app.projects.project_answers import ProjectAnswer


@dataclass(frozen=True)
class ProjectList(Answer):
    projects: PVector[ProjectRow]

    def _lines(self) -> Iterator[str]:
        for row in self.projects:
            state = ", archived" if row.archived else ""
            yield f"{row.id}  {row.name} ({counted(row.tasks, 'task')}{state})"
        if not self.projects:
            yield "No projects found. `kontext project create NAME` makes one."


@dataclass(frozen=True)
class ListRequest(Request[ProjectList]):
    search: str = argument("Words from a name, instructions, todos or assets' names.", "")
    all: bool = argument("Include the archived.", False)
    limit: int | None = limit_argument()
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectList, Refusal]:
        return open_desk(call, self.dir).map(self._list)

    def _list(self, desk: Desk) -> ProjectList:
        with desk.reading() as ledger:
            rows = [row for row, words in ledger.projects() if matches(self.search, words)]
        shown = [row for row in rows if self.all or not row.archived]
        return ProjectList(pvector(shown[: self.limit]))


@dataclass(frozen=True)
class ShowRequest(Request["ProjectAnswer"]):
    project: str = project_argument()
    revision: int | None = argument("Show this revision of the configuration.", None)
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ProjectAnswer, Refusal]:
        from kontext.app.projects.project_answers import show_project  # listing needs none of it

        return Result.do(
            show_project(call, then)
            for desk in open_desk(call, self.dir)
            for project in desk.project(self.project)
            for then in _at_revision(desk, project, self.revision)
        )


def _at_revision(desk: Desk, project: Project, revision: int | None) -> Result[Project, Refusal]:
    if revision is None:
        return Success(project)
    with desk.reading() as ledger:
        configuration = ledger.configuration(project.id, revision)
    if configuration is None:
        facts = {"revision": revision, "latest": project.configuration.revision}
        return Failure(reasons.NO_REVISION(project=project.id, **facts))
    return Success(replace(project, configuration=configuration))


def pinned_text(desk: Desk, project: str, item: str, revision: int | None) -> Result[str, Refusal]:
    """An asset's or a skill's whole text, as a task would be given it."""

    def read(then: Project) -> Result[str, Refusal]:
        for id, name, pin in [*then.assets, *then.configuration.skills]:
            if id == item:
                content = desk.pins.read([pin]).get(pin)
                if content is not None and (text := decode(content)) is not None:
                    return Success(text)
                facts = {"name": name, "revision": pin.commit[:12], "checkout": pin.checkout}
                return Failure(reasons.UNREADABLE_PIN(**facts))
        return Failure(reasons.NO_ITEM(project=project, what="asset or skill", id=item))

    return desk.project(project).bind(lambda now: _at_revision(desk, now, revision)).bind(read)


@dataclass(frozen=True)
class ActivityLog(Answer):
    activity: PVector[Activity]

    def _lines(self) -> Iterator[str]:
        for one in self.activity:
            yield f"{one.time}  {one.subject} {one.action}{': ' * bool(one.detail)}{one.detail}"


@dataclass(frozen=True)
class ActivityRequest(Request[ActivityLog]):
    project: str = project_argument()
    limit: int | None = limit_argument()
    dir: str | None = dir_argument()

    def run(self, call: Call) -> Result[ActivityLog, Refusal]:
        return open_desk(call, self.dir).bind(self._log)

    def _log(self, desk: Desk) -> Result[ActivityLog, Refusal]:
        with desk.reading() as ledger:
            return project_in(ledger, self.project).map(
                lambda project: ActivityLog(pvector(ledger.activity(project.id, self.limit)))
            )
