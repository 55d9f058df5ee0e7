"""A task: messages for an agent, and the turns in which they were sent.

What a message refers to is fixed when it is written. A turn records the checkouts' files before
and after it, which tells which files the task changed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from pyrsistent import pvector
from pyrsistent.typing import PVector
from returns.result import Failure, Result, Success

from kontext.domain.projects import reasons
from kontext.domain.projects.agents import Topic
from kontext.domain.projects.project import Configuration, Pin, Project
from kontext.domain.refusals import Refusal
from kontext.domain.text import fit_line

State = Literal["pending", "running", "completed", "failed", "cancelled"]
Delivery = Literal["queued", "sending", "answered", "failed", "stopped", "withdrawn"]
Kind = Literal["todo", "asset", "skill"]
WorktreeOutcome = Literal["landed", "discarded"]

TASK_VARIABLE = "KONTEXT_TASK"  # tells the kontext that serves an agent which task that is on
_LONGEST_TITLE = 80


@dataclass(frozen=True, slots=True)
class Reference:
    kind: Kind
    id: str
    name: str
    pin: Pin | None = None  # an asset's or a skill's
    text: str = ""  # a todo's text, copied because the todo may be edited later


@dataclass(frozen=True, slots=True)
class Message:
    """What the user sent. The agent's replies are in the agent's session and nowhere else."""

    number: int
    text: str
    references: PVector[Reference] = pvector()
    brief: str = ""
    delivery: Delivery = "queued"
    is_set_aside: bool = False  # withdrawn by a stop, and neither sent again nor taken back since


@dataclass(frozen=True, slots=True)
class Tree:
    """One checkout's files at one moment."""

    checkout: str
    id: str
    head: str  # empty before the first commit
    time: int = 0  # in nanoseconds


@dataclass(frozen=True, slots=True)
class Authors:
    """Who is known to have edited which files in a turn. Paths are from the task's checkout."""

    reported: tuple[str, ...] = ()  # as its edits, by the task's agent
    is_report_whole: bool = False  # the agent ran nothing else that could change a file
    of_other_sessions: tuple[str, ...] = ()  # as their hooks tell


@dataclass(frozen=True, slots=True)
class Turn:
    """One sending of a message, with what an agent's replay leaves out."""

    number: int  # the message's
    state: State = "running"
    reason: str = ""
    before: tuple[Tree, ...] = ()
    after: tuple[Tree, ...] = ()
    is_in_session: bool = True  # False once the task has begun another session
    is_answered: bool = False  # the agent has begun to reply or to work, however the turn ended
    has_arrived: bool = False  # it got no reply, yet the agent's replay holds the message
    mode: str = ""  # this and the next are what it ran with; empty if the agent has none
    model: str = ""
    usual: tuple[Topic, ...] = ()  # those of the two that nobody had chosen
    authors: Authors = Authors()

    @property
    def has_changes(self) -> bool:
        return any(list_spans([self], ()))


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    project: str
    project_name: str
    configuration: Configuration
    checkout: str
    messages: PVector[Message]
    state: State = "pending"
    outcome: str = ""  # why it failed, or what an orchestrator reported
    agent: str = ""
    session: str = ""
    runner: str = ""  # while running: a token for checking that the runner process is alive
    stopping: bool = False
    opened_with: int = 0  # the number of the first message sent, or 0 before any is
    held_back: int = 0  # while cancelled: the number of the message that only a retry sends
    mode: str = ""  # this and the next are ids of the agent's; empty for the default
    model: str = ""
    turns: PVector[Turn] = pvector()
    worktree: str = ""  # the token of its linked worktree, which may be moved, removed or replaced
    worktree_outcome: WorktreeOutcome | None = None  # as it was when kontext last removed it
    session_folder: str = ""  # where its last turn ran, which stays as it is if the checkout moves

    @property
    def opening(self) -> Message:
        """The message that gives the title and the system context. It is fixed once it is sent."""
        if self.opened_with or self.session:
            return self.messages[(self.opened_with or 1) - 1]
        kept = (message for message in self.messages if message.delivery != "withdrawn")
        return next(kept, self.messages[-1])

    @property
    def title(self) -> str:
        return fit_line(self.opening.text, _LONGEST_TITLE)


@dataclass(frozen=True, slots=True)
class TaskRow:
    """A task in a list."""

    id: str
    project: str
    title: str
    state: State
    created: str
    updated: str


@dataclass(frozen=True, slots=True)
class Chip:
    """A reference as it is shown."""

    kind: Kind
    id: str
    name: str
    revision: str


def list_chips(message: Message) -> tuple[Chip, ...]:
    return tuple(
        Chip(one.kind, one.id, one.name, "" if one.pin is None else one.pin.commit)
        for one in message.references
    )


def list_offered_references(project: Project) -> list[Reference]:
    """Everything that a message can refer to, as it is now."""
    return [
        *(
            Reference("todo", todo.id, fit_line(todo.text, _LONGEST_TITLE), text=todo.text)
            for todo in project.todos
        ),
        *(Reference("asset", it.id, it.name, it.pin) for it in project.assets),
        *(Reference("skill", it.id, it.name, it.pin) for it in project.configuration.skills),
    ]


def fix_references(project: Project, ids: Sequence[str]) -> Result[PVector[Reference], Refusal]:
    offered = {reference.id: reference for reference in list_offered_references(project)}
    for id in ids:
        if id not in offered:
            return Failure(reasons.NO_ITEM(project=project.id, what="todo, asset or skill", id=id))
    return Success(pvector(offered[id] for id in dict.fromkeys(ids)))


def find_message(task: Task, number: int) -> Result[Message, Refusal]:
    if not 1 <= number <= len(task.messages):
        return Failure(reasons.NO_MESSAGE(id=task.id, number=number, count=len(task.messages)))
    return Success(task.messages[number - 1])


def list_waiting_messages(task: Task) -> list[Message]:
    """The messages that the next run sends, in order."""
    unsent = (message for message in task.messages if message.delivery in ("queued", "failed"))
    return [message for message in unsent if not is_passed_over(task, message)]


def is_passed_over(task: Task, message: Message) -> bool:
    """Whether the agent holds a message that it never answered, and a later one takes its turn."""
    return has_arrived(task.turns, message.number) and any(
        later.delivery != "withdrawn" for later in task.messages[message.number :]
    )


def has_conversation(task: Task) -> bool:
    """Whether the session holds a turn that would be lost by starting another."""
    had_turn = any(message.delivery in ("answered", "stopped") for message in task.messages)
    had_turn |= any(turn.is_answered and turn.is_in_session for turn in task.turns)
    return had_turn and bool(task.session)


def has_session_moved(task: Task) -> bool:
    """Whether the checkout has been moved since the agent last worked in the session."""
    return task.session_folder not in ("", task.checkout)


def was_answered(turns: Sequence[Turn], number: int) -> bool:
    """Whether the agent began to answer a message in one of these turns of its session."""
    return any(turn.number == number and turn.is_answered and turn.is_in_session for turn in turns)


def has_arrived(turns: Sequence[Turn], number: int) -> bool:
    """Whether the agent is known to have a message, which is then never sent again."""
    own = (turn for turn in turns if turn.number == number and turn.is_in_session)
    return any(turn.is_answered or turn.has_arrived for turn in own)


def is_in_session(task: Task, message: Message) -> bool:
    """Whether the agent has been given the message, and gives it to its model with every turn."""
    was_sent = any(turn.number == message.number and turn.is_in_session for turn in task.turns)
    return bool(task.session) and (was_sent or message.delivery not in ("queued", "withdrawn"))


def asks_for_work(before: Task, after: Task) -> bool:
    """Whether a step adds a message, or starts the task."""
    is_started = after.state == "running" and before.state != "running"
    return is_started or len(after.messages) > len(before.messages)


def locate_worktree(task: Task) -> str:
    """The root of the task's worktree, whose submodule the task's checkout may be."""
    _, slash, path = task.worktree.partition("/")
    return task.checkout.removesuffix(slash + path)


def move_task(task: Task, root: str) -> Task:
    """The task, with what its turns recorded, after its checkout has been moved."""

    def moved(trees: tuple[Tree, ...]) -> tuple[Tree, ...]:
        return tuple(replace(t, checkout=root) if t.checkout == task.checkout else t for t in trees)

    turns = (replace(t, before=moved(t.before), after=moved(t.after)) for t in task.turns)
    return replace(task, checkout=root, turns=pvector(turns))


class Span(NamedTuple):
    """Two states of one checkout."""

    checkout: str
    before: Tree
    after: Tree


def is_open_ended(turns: Sequence[Turn]) -> bool:
    """Whether the last turn is running, or its runner died before it recorded the files."""
    return bool(turns and turns[-1].before and not turns[-1].after)


def list_spans(
    turns: Sequence[Turn], now: Sequence[Tree], only: int | None = None
) -> Iterator[Span]:
    """In order, of all turns or `only` one, counted from 1.

    A turn with no recorded end runs to the next that has a start, or to `now`.
    """
    for index, turn in enumerate(turns):
        if only not in (None, index + 1):
            continue
        later = (each.before for each in turns[index + 1 :] if each.before)
        ends = {tree.checkout: tree for tree in turn.after or next(later, tuple(now))}
        for start in turn.before:
            if (end := ends.get(start.checkout, start)).id != start.id:
                yield Span(start.checkout, start, end)
