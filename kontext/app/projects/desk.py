"""One clone's projects. It holds nothing open, so it may outlive a call and serve any thread."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from returns.result import Failure, Result, Success

from kontext.adapters import liveness
from kontext.adapters.faults import Fault
from kontext.adapters.git.pins import Pins
from kontext.adapters.sqlite.projects import Ledger, ProjectState
from kontext.app.call import Call
from kontext.app.inbox.keeping import keeping
from kontext.domain.projects import lifecycle, reasons
from kontext.domain.projects.context import Context, assemble, pins_needed
from kontext.domain.projects.editing import Edit
from kontext.domain.projects.lifecycle import Step
from kontext.domain.projects.project import Project
from kontext.domain.projects.task import Message, Task
from kontext.domain.refusals import Refusal
from kontext.domain.routing.confinement import Effect, confine
from kontext.domain.routing.topology import Checkout
from kontext.domain.text import decode


class Desk:
    def __init__(self, common_dir: str, environment: Mapping[str, str]) -> None:
        self.environment = environment
        self.pins = Pins(common_dir, environment)
        self.runners_folder = f"{common_dir}/kontext/runners"
        self._state = ProjectState(common_dir)

    @contextmanager
    def reading(self) -> Iterator[Ledger]:
        """A view in which no task is running whose process has died."""
        with self._state.reading() as ledger:
            if not self._abandoned(ledger):
                yield ledger
                return
        with suppress(Fault), self.writing():  # where the state is read-only, reads still answer
            pass
        with self._state.reading() as ledger:
            yield ledger

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        with self._state.writing() as ledger:
            for id in self._abandoned(ledger):
                task_in(ledger, id).bind(lifecycle.abandon).map(ledger.save_task)
            yield ledger

    def _abandoned(self, ledger: Ledger) -> list[str]:
        folder = self.runners_folder
        return [id for id, runner in ledger.runners() if not liveness.is_alive(folder, runner)]

    def project(self, id: str) -> Result[Project, Refusal]:
        with self.reading() as ledger:
            return project_in(ledger, id)

    def task(self, id: str) -> Result[Task, Refusal]:
        with self.reading() as ledger:
            return task_in(ledger, id)

    def edit(self, id: str, decide: Callable[[Project, Ledger], Edit]) -> Result[Project, Refusal]:
        """Read, decide and save in one transaction, so that concurrent changes all land."""
        with self.writing() as ledger:
            return Result.do(
                ledger.save_project(change)
                for project in project_in(ledger, id)
                for change in decide(project, ledger)
            )

    def step(self, id: str, decide: Callable[[Task], Step]) -> Result[Task, Refusal]:
        with self.writing() as ledger:
            return task_in(ledger, id).bind(decide).map(ledger.save_task)

    def context(self, task: Task, message: Message) -> Result[Context, Refusal]:
        contents = self.pins.read(pins_needed(task, message))
        texts = {pin: decode(content) for pin, content in contents.items()}
        return assemble(task, message, {pin: t for pin, t in texts.items() if t is not None})


def open_desk(call: Call, dir: str | None) -> Result[Desk, Refusal]:
    return call.target(dir).bind(lambda checkout: desk_of(call, checkout))


def desk_of(call: Call, checkout: Checkout) -> Result[Desk, Refusal]:
    """Projects are as private as private notes: outside the workspace they are not even read."""
    return confine(call.atlas, Effect.CHANGE, checkout).map(
        lambda _: Desk(keeping(call, checkout).top.common_dir, call.session.environment)
    )


def project_in(ledger: Ledger, id: str) -> Result[Project, Refusal]:
    project = ledger.project(id)
    return Failure(reasons.NO_PROJECT(id=id)) if project is None else Success(project)


def task_in(ledger: Ledger, id: str) -> Result[Task, Refusal]:
    task = ledger.task(id)
    return Failure(reasons.NO_TASK(id=id)) if task is None else Success(task)
