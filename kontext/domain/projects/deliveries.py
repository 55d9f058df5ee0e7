"""Marking what has become of a task's messages."""

from collections.abc import Sequence
from dataclasses import replace

from pyrsistent import pvector

from kontext.domain.projects.activity import Change, changed
from kontext.domain.projects.task import Delivery, Message, Task, is_in_session


def without_session(task: Task) -> Task:
    turns = pvector(replace(turn, is_in_session=False) for turn in task.turns)
    return replace(task, session="", turns=turns)


def setting_aside(task: Task, messages: Sequence[Message]) -> Change[Task]:
    """Withdraw messages because of a stop. Those that were never sent can be queued again."""
    change = Change(task)
    for message in messages:
        kept = replace(message, delivery="withdrawn", is_set_aside=not is_in_session(task, message))
        without = replace(task, messages=change.value.messages.set(message.number - 1, kept))
        change = change.then(changed(without, task.id, "withdrawn", f"message {message.number}"))
    return change


def on_their_way(task: Task, messages: Sequence[Message]) -> Task:
    opened = replace(task, opened_with=task.opening.number) if messages else task
    return marked(opened, messages, "sending")


def marked(task: Task, messages: Sequence[Message], delivery: Delivery) -> Task:
    every = task.messages
    for message in messages:
        every = every.set(
            message.number - 1, replace(message, delivery=delivery, is_set_aside=False)
        )
    return replace(task, messages=every)
