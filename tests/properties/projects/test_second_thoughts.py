"""What is sent after the user has cancelled or withdrawn something."""

import pytest

from kontext.domain.projects import editing, lifecycle
from kontext.domain.projects.conversation import Text, ToolCall, restore_history
from kontext.domain.projects.task import (
    Turn,
    has_conversation,
    is_in_session,
    list_waiting_messages,
)
from tests.properties.projects.samples import context_of, new_project, new_task

PROJECT = editing.add_todo(new_project(), "todo-1", "Old plan").unwrap().value
PROJECT = editing.add_todo(PROJECT, "todo-2", "New plan").unwrap().value


def after(task, step, *arguments):
    return step(task, *arguments).unwrap().value


def followed(task, *ids):
    return lifecycle.queue_follow_up(
        task, lifecycle.compose_message(PROJECT, "Rather", ids).unwrap()
    ).value


def started(task):
    return after(task, lifecycle.start, "runner", "agent", "/app")


def deliveries(task):
    return [message.delivery for message in task.messages]


@pytest.mark.parametrize("task", [new_task(PROJECT), started(new_task(PROJECT))])
def test_only_a_retry_sends_a_message_that_was_cancelled_before_it_left(task):
    task = after(task, lifecycle.end_turn, "cancelled")
    assert lifecycle.can_run(task) and deliveries(followed(started(task))) == ["queued", "queued"]
    assert deliveries(followed(followed(task))) == ["withdrawn", "queued", "queued"]
    assert after(task, lifecycle.call_off) == task
    assert deliveries(after(followed(task), lifecycle.call_off)) == ["withdrawn", "withdrawn"]
    refused = lifecycle.start(task, "runner", "agent", "/app", may_retry=False)
    assert refused.failure().code == "nothing_to_send"


def test_a_withdrawn_first_message_gives_nothing_even_if_it_failed():
    task = followed(new_task(PROJECT, "Look", ["todo-1"]), "todo-2")
    unsent = after(task, lifecycle.withdraw, 1)
    context = context_of(unsent, 2).unwrap()
    assert unsent.title == "Rather" and not context.references
    assert "New plan" in context.system and "Old plan" not in context.system

    sent = after(started(task), lifecycle.begin_turn, Turn(1), "session")
    failed = after(after(sent, lifecycle.end_turn, "failed"), lifecycle.withdraw, 1)
    assert not failed.session and failed.title == "Rather"
    assert context_of(failed, 2) == context_of(unsent, 2)


def test_a_later_message_that_failed_stays_in_the_session():
    task = started(followed(new_task(PROJECT)))
    for number, state in [(1, "completed"), (2, "failed")]:
        task = after(
            after(task, lifecycle.begin_turn, Turn(number), "s"), lifecycle.end_turn, state
        )
    task = after(task, lifecycle.withdraw, 2)
    assert has_conversation(task) and is_in_session(task, task.messages[1])


def test_a_message_that_arrived_gives_way_to_the_next_but_goes_to_another_agent():
    def waiting(task):
        return [message.number for message in list_waiting_messages(task)]

    task = after(started(new_task(PROJECT)), lifecycle.begin_turn, Turn(1), "s")
    task = after(after(task, lifecycle.end_turn, "failed"), lifecycle.record_arrival, 1)
    assert waiting(task) == [1]
    task = followed(task)
    assert waiting(task) == [2]
    assert waiting(after(task, lifecycle.withdraw, 2)) == [1]
    assert waiting(after(task, lifecycle.start, "runner", "another", "/app")) == [1, 2]


def test_a_replay_tells_a_retry_from_the_same_words_sent_again():
    task = followed(new_task(PROJECT, "Rather"))
    for number, state in [(1, "failed"), (1, "completed"), (2, "cancelled")]:
        task = task if task.state == "running" else started(task)
        task = after(
            after(task, lifecycle.begin_turn, Turn(number), "s"), lifecycle.end_turn, state
        )
    replayed = [*(Text(id, "Rather", "prompt") for id in "abc"), ToolCall("d", status="failed")]
    told = [
        getattr(it, "number", 0) or getattr(it, "state", "") or it.status
        for it in restore_history(task, replayed)
    ]
    assert told == [1, "failed", 1, 2, "stopped", "cancelled"]


def test_withdrawing_the_only_message_while_the_agent_starts_completes_nothing():
    task = started(new_task(PROJECT))
    assert (
        lifecycle.decide_end_state(after(task, lifecycle.withdraw, 1), "completed") == "cancelled"
    )
    sent = after(task, lifecycle.begin_turn, Turn(1), "session")
    assert lifecycle.decide_end_state(sent, "completed") == "completed"
