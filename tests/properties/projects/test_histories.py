"""What holds after any sequence of changes to a project and its tasks."""

from dataclasses import replace

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from returns.pipeline import is_successful
from returns.result import Success

from kontext.domain.projects import editing, lifecycle
from kontext.domain.projects.project import Connector, Pinned
from kontext.domain.projects.task import (
    Turn,
    is_in_session,
    list_offered_references,
    list_waiting_messages,
)
from tests.properties.projects.samples import context_of, new_project, new_task, pin

LEGAL = {
    ("pending", "running"),
    ("pending", "cancelled"),
    *(("running", end) for end in ("completed", "failed", "cancelled")),
    *((end, "running") for end in ("completed", "failed", "cancelled")),
}
STATES = ["pending", "running", "completed", "failed", "cancelled"]
words = st.sampled_from(["one", "two", " ", "three"])
files = st.sampled_from(["a", "b"])
ids = st.sampled_from(["asset-a", "asset-b", "skill-a", "skill-b", "todo-1", "todo-2", "docs"])
numbers = st.integers(0, 3)


class Histories(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.project = new_project()
        self.todos = 0
        self.has_sent = False
        self.configurations = {}
        self.task = new_task(self.project)
        self.given = [context_of(self.task).unwrap()]

    def pins(self):
        return {one.id: one.pin for one in list_offered_references(self.project) if one.pin}

    def edit(self, result, may_move=None):
        if not is_successful(result):
            return
        change, before, pins = result.unwrap(), self.project, self.pins()
        self.project = change.value
        assert bool(change.events) == (self.project != before), "the log has every change"
        assert not (before.archived and self.project.archived and change.events)
        moved = {id for id, now in self.pins().items() if pins.get(id, now) != now}
        assert moved <= {may_move}, "a pin moves only on request"

    def step(self, result, taken_back=None):
        if not is_successful(result):
            return
        change, state = result.unwrap(), self.task.state
        for event in change.events:
            if event.action in STATES:
                assert (state, event.action) in LEGAL
                state = event.action
        assert change.value.state == state, "no transition is left out of the log"
        assert bool(change.events) == (change.value != self.task)
        for old, new in zip(self.task.messages, change.value.messages, strict=False):
            is_in_view = new.is_set_aside or is_in_session(self.task, old)
            if new != old and new.delivery == "withdrawn" and old.number != taken_back:
                assert is_in_view, "only the user makes a message vanish"
        if taken_back and self.task.session and not change.value.session:
            self.has_sent = False  # it starts afresh
        is_reopened = change.value.opening.number != self.task.opening.number
        assert not (is_reopened and self.has_sent)
        self.task = change.value
        self.has_sent |= any(message.delivery == "sending" for message in self.task.messages)
        if is_reopened:
            self.given = [context_of(self.task, n + 1).unwrap() for n in range(len(self.given))]

    @rule(text=words)
    def instruct_and_rename(self, text):
        self.edit(editing.set_instructions(self.project, text))
        self.edit(editing.rename(self.project, text))

    @rule(name=files, version=numbers)
    def add_pins(self, name, version):
        asset, skill = pin(name, version), pin(f"{name}/SKILL.md", version)
        self.edit(editing.add_asset(self.project, Pinned(f"asset-{name}", name, asset)))
        self.edit(editing.add_skill(self.project, Pinned(f"skill-{name}", name, skill)))

    @rule(id=ids, version=numbers)
    def update_to_latest(self, id, version):
        if id in self.pins():
            latest = pin(self.pins()[id].path, version)
            self.edit(editing.move_pin(self.project, id, latest), may_move=id)
            assert self.project.archived or self.pins()[id] == latest

    @rule(word=words)
    def choose_connector(self, word):
        before = self.project.configuration.connectors
        self.edit(editing.add_connector(self.project, Connector("docs", (word,))))
        assert not before or self.project.configuration.connectors == before

    @rule(text=words, id=ids, done=st.booleans())
    def plan(self, text, id, done):
        self.todos += 1
        self.edit(editing.add_todo(self.project, f"todo-{self.todos}", text))
        self.edit(editing.edit_todo(self.project, id, text, done))

    @rule(id=ids, undo=st.booleans())
    def remove(self, id, undo):
        before, removal = self.project, editing.record_removal(self.project, id)
        self.edit(editing.remove(self.project, id))
        if undo and is_successful(removal):
            for _ in range(2):
                self.edit(editing.put_back(self.project, removal.unwrap()))
            now = replace(self.project.configuration, revision=before.configuration.revision)
            assert replace(self.project, configuration=now) == before

    @rule(archived=st.sampled_from([False, False, True]))
    def archive(self, archived):
        self.edit((editing.archive if archived else editing.restore)(self.project))

    @precondition(lambda self: not self.project.archived)
    @rule(first=st.booleans())
    def write_message(self, first):
        everything = [one.id for one in list_offered_references(self.project)]
        if first:
            self.task, self.given = new_task(self.project, ids=everything), []
            self.has_sent = False
        else:
            message = lifecycle.compose_message(self.project, "More", everything).unwrap()
            self.step(Success(lifecycle.queue_follow_up(self.task, message)))
        self.given.append(context_of(self.task, len(self.task.messages)).unwrap())

    @rule(agent=files)
    def start(self, agent):
        self.step(lifecycle.start(self.task, "runner", agent, "/app"))

    @precondition(lambda self: self.task.state == "running" and list_waiting_messages(self.task))
    @rule()
    def begin_turn(self):
        turn = Turn(list_waiting_messages(self.task)[0].number)
        self.step(lifecycle.begin_turn(self.task, turn, "session"))

    @rule()
    def find_in_replay(self):
        for message in list_waiting_messages(self.task)[:1]:
            if lifecycle.is_in_doubt(self.task, message.number):
                self.step(lifecycle.record_arrival(self.task, message.number))

    @rule(state=st.sampled_from(STATES[2:]))
    def end_turn(self, state):
        self.step(lifecycle.end_turn(self.task, state, "why"))

    @rule(state=st.sampled_from(STATES), outcome=words)
    def report(self, state, outcome):
        self.step(lifecycle.report(self.task, state, outcome, "orchestrator"))

    @rule(attended=st.booleans())
    def cancel(self, attended):
        self.step(lifecycle.cancel(self.task, attended=attended))

    @rule(number=numbers)
    def withdraw(self, number):
        self.step(lifecycle.withdraw(self.task, number), taken_back=number)

    @rule(number=numbers)
    def queue_again(self, number):
        if is_successful(queued := lifecycle.queue_again(self.task, number)):
            self.step(queued, taken_back=number)
            assert self.task.messages[-1].references == self.task.messages[number - 1].references
            self.given[len(self.task.messages) - 1 :] = [
                context_of(self.task, len(self.task.messages)).unwrap()
            ]

    @invariant()
    def a_task_keeps_what_it_was_given(self):
        for number, given in enumerate(self.given, 1):
            assert context_of(self.task, number).unwrap() == given

    @invariant()
    def a_revision_never_changes(self):
        now = self.project.configuration
        assert self.configurations.setdefault(now.revision, now) == now

    @invariant()
    def only_a_running_task_has_a_runner_or_a_message_under_way(self):
        running = self.task.state == "running"
        assert bool(self.task.runner) == running
        assert running or all(message.delivery != "sending" for message in self.task.messages)


TestHistories = Histories.TestCase
