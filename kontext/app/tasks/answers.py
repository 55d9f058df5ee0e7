"""A task as callers see it."""

from collections.abc import Iterator
from dataclasses import dataclass

from pyrsistent import pvector
from pyrsistent.typing import PVector

from kontext.app.answers import Answer
from kontext.domain.projects.lifecycle import can_run
from kontext.domain.projects.task import Chip, Delivery, State, Task, chips_of, has_conversation
from kontext.domain.refusals import Note
from kontext.domain.text import one_line


@dataclass(frozen=True, slots=True)
class ShownMessage:
    number: int
    text: str
    chips: tuple[Chip, ...]
    delivery: Delivery
    is_set_aside: bool = False  # a stop withdrew it before it was sent


@dataclass(frozen=True, slots=True)
class ShownTask:
    id: str
    project: str
    title: str
    state: State
    reason: str | None  # why it failed
    outcome: str | None  # what an orchestrator said of any other ending
    revision: int
    checkout: str
    agent: str | None
    session: str | None
    can_run: bool
    can_change_agent: bool
    messages: PVector[ShownMessage]
    mode: str | None = None  # this and the next are as chosen; None leaves it to the default
    model: str | None = None


@dataclass(frozen=True)
class TaskAnswer(Answer):
    task: ShownTask

    def _lines(self) -> Iterator[str]:
        task = self.task
        yield f"# {task.id} is {task.state}: {task.title}"
        if said := task.reason or task.outcome:
            yield f"  {one_line(said)}"
        agent = f", by {task.agent}" if task.agent else ""
        mode = f", in mode {task.mode}" if task.mode else ""
        model = f", with model {task.model}" if task.model else ""
        where = one_line(f"in {task.checkout}{agent}{mode}{model}")
        yield f"Of {task.project} at configuration revision {task.revision}, {where}"
        for message in task.messages:
            words = f"{one_line(message.text, 100)}{chips_line(message.chips)}"
            yield f"{message.number}. ({message.delivery}) {words}"


def show_task(task: Task, *notes: Note) -> TaskAnswer:
    has_failed = task.state == "failed"
    messages = (
        ShownMessage(m.number, m.text, chips_of(m), m.delivery, m.is_set_aside)
        for m in task.messages
    )
    return TaskAnswer(
        ShownTask(
            task.id,
            task.project,
            task.title,
            task.state,
            task.outcome if has_failed else None,
            None if has_failed else task.outcome or None,
            task.configuration.revision,
            task.checkout,
            task.agent or None,
            task.session or None,
            can_run(task),
            not has_conversation(task),
            pvector(messages),
            task.mode or None,
            task.model or None,
        ),
        notes=pvector(notes),
    )


def chips_line(chips: tuple[Chip, ...]) -> str:
    return "".join(f" [@{chip.name}]" for chip in chips)
