"""How a task and its messages move from state to state."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from pyrsistent import pvector
from returns.result import Failure, Result, Success

from kontext.domain.projects import reasons
from kontext.domain.projects.editing import require_active
from kontext.domain.projects.project import (
    NAME_BYTES,
    Activity,
    LoggedChange,
    Project,
    check_text,
    log_change,
)
from kontext.domain.projects.task import (
    Authors,
    Delivery,
    Message,
    State,
    Task,
    Tree,
    Turn,
    WorktreeOutcome,
    find_message,
    fix_references,
    has_arrived,
    has_conversation,
    is_in_session,
    list_waiting_messages,
    was_answered,
)
from kontext.domain.refusals import Refusal

Step = Result[LoggedChange[Task], Refusal]

CONTINUATION = "Your last turn was cut off. Continue from where you stopped."
"""What a retry sends in place of a message that the agent has already."""

REPETITION = "If you have this message already, take it as one request, and not as a second."
"""What a retry adds for an agent that cannot show whether the message arrived."""

TRANSITIONS: Mapping[State, tuple[State, ...]] = {
    "pending": ("running", "cancelled"),
    "running": ("completed", "failed", "cancelled"),
    "completed": ("running",),
    "failed": ("running",),
    "cancelled": ("running",),
}
_DELIVERY_AT_END: Mapping[State, Delivery] = {
    "completed": "answered",
    "failed": "failed",
    "cancelled": "stopped",
}


def compose_message(project: Project, text: str, ids: Sequence[str]) -> Result[Message, Refusal]:
    """A message with its references fixed as the project has them now."""
    return Result.do(
        Message(1, words, references)
        for _ in require_active(project)
        for words in check_text("message", text)
        for references in fix_references(project, ids)
    )


def create(id: str, project: Project, message: Message, checkout: str, worktree: str = "") -> Step:
    task = Task(id, project.id, project.name, project.configuration, checkout, pvector([message]))
    task = replace(task, worktree=worktree)
    return require_active(project).map(lambda _: log_change(task, id, "created", task.title))


def record_outcome(outcome: WorktreeOutcome, task: Task) -> Step:
    """Record what became of the task's work, when its worktree is removed."""
    return Success(
        log_change(replace(task, worktree_outcome=outcome), task.id, outcome, task.title)
    )


def queue_follow_up(task: Task, message: Message) -> LoggedChange[Task]:
    """Queue a message, setting aside any that was cancelled before it was sent."""
    cleared = _set_messages_aside(
        task, [one for one in list_waiting_messages(task) if one.number == task.held_back]
    )
    number = len(task.messages) + 1
    messages = cleared.value.messages.append(replace(message, number=number))
    longer = replace(cleared.value, messages=messages, held_back=0)
    return cleared.then(log_change(longer, task.id, "queued", f"message {number}"))


def find_logged_message(task: Task, change: Activity) -> Message | None:
    """The message that a change of the task added, if it added one."""
    if change.action == "queued":
        return task.messages[int(change.detail.removeprefix("message ")) - 1]
    return task.messages[0] if change.action == "created" else None


def queue_again(task: Task, number: int) -> Step:
    """Queue a copy of a message that was set aside, with the references that it had."""

    def apply(message: Message) -> Step:
        if not message.is_set_aside:
            return _refuse_as_not_waiting(task, message)
        copy = replace(message, delivery="queued", is_set_aside=False)
        return Success(queue_follow_up(_mark_delivery(task, [message], "withdrawn"), copy))

    return find_message(task, number).bind(apply)


def choose_mode_and_model(so_far: LoggedChange[Task], mode: str | None, model: str | None) -> Step:
    """Set the mode and model of the coming turns. None keeps one; an empty string resets it."""
    task = so_far.value

    def check_id(what: str, given: str | None, old: str) -> Result[str, Refusal]:
        return check_text(what, old if given is None else given, limit=NAME_BYTES, required=False)

    def apply(new: Task) -> LoggedChange[Task]:
        said = f"mode {new.mode or 'by default'}, model {new.model or 'by default'}"
        return so_far if new == task else so_far.then(log_change(new, task.id, "configured", said))

    return Result.do(
        apply(replace(task, mode=new_mode, model=new_model))
        for new_mode in check_id("mode", mode, task.mode)
        for new_model in check_id("model", model, task.model)
    )


def withdraw(task: Task, number: int) -> Step:
    """An agent cannot forget a message, so a session that holds only this one is given up."""

    def apply(message: Message) -> Step:
        if message not in list_waiting_messages(task) and not message.is_set_aside:
            return _refuse_as_not_waiting(task, message)
        without = _mark_delivery(task, [message], "withdrawn")
        if [one for one in task.messages if is_in_session(task, one)] == [message]:
            without = replace(_forget_session(without), opened_with=0)
        return Success(log_change(without, task.id, "withdrawn", f"message {number}"))

    return find_message(task, number).bind(apply)


def list_due_messages(task: Task) -> list[Message]:
    """What a run would send: the waiting messages or, lacking those, the one that was stopped."""
    return list_waiting_messages(task) or [
        message for message in _find_last_message(task) if message.delivery == "stopped"
    ]


def can_run(task: Task) -> bool:
    return task.state != "running" and bool(list_due_messages(task))


def start(
    task: Task,
    runner: str,
    agent: str,
    checkout: str,
    worktree: str = "",
    *,
    may_retry: bool = True,
) -> Step:
    """Hand the task to a runner. Only a retry takes up again what was stopped."""
    if task.state == "running":
        return Failure(reasons.TASK_BUSY(id=task.id))
    if (agent, checkout) != (task.agent, task.checkout):
        if has_conversation(task):
            bound = reasons.SESSION_BOUND(id=task.id, agent=task.agent, checkout=task.checkout)
            return Failure(bound)
        task = replace(_forget_session(task), agent=agent, checkout=checkout)
    has_new_message = any(
        message.number != task.held_back for message in list_waiting_messages(task)
    )
    if not (has_new_message or (may_retry and list_due_messages(task))):
        return Failure(reasons.NOTHING_TO_SEND(id=task.id))
    task = _mark_delivery(
        task, [] if list_waiting_messages(task) else list_due_messages(task), "queued"
    )
    return _change_state(replace(task, runner=runner, worktree=worktree), "running", "")


def replace_messages(task: Task, messages: Sequence[Message]) -> Task:
    """Replace the task's messages that have the same numbers as these."""
    by_number = {message.number: message for message in messages}
    return replace(task, messages=pvector(by_number.get(m.number, m) for m in task.messages))


def begin_turn(task: Task, turn: Turn, session: str) -> Step:
    """Record the agent's session, and mark the turn's message as being sent."""
    number = turn.number
    message = task.messages[number - 1]
    if task.state != "running" or message not in list_waiting_messages(task):
        return _refuse_as_not_waiting(task, message)
    sending = _mark_as_sending(task, [message])
    turns = (sending if session == task.session else _forget_session(sending)).turns
    sending = replace(
        sending, session=session, session_folder=task.checkout, turns=turns.append(turn)
    )
    return Success(log_change(sending, task.id, "sent", f"message {number} to {task.agent}"))


def record_answer(task: Task, is_answered: bool) -> Step:
    """Record whether the agent has begun to answer, so that no failure has the message sent again.

    It is taken back if the agent's only words turn out to be the report of an error.
    """
    last = task.turns[-1]
    if last.state != "running" or last.is_answered == is_answered:
        return Success(LoggedChange(task))
    noted = replace(task, turns=task.turns.set(-1, replace(last, is_answered=is_answered)))
    action = "received" if is_answered else "unanswered"
    return Success(log_change(noted, task.id, action, f"message {last.number}"))


def is_in_doubt(task: Task, number: int) -> bool:
    """Whether a message was sent and got no reply, so that only the agent knows if it arrived."""
    was_sent = any(turn.number == number and turn.is_in_session for turn in task.turns)
    return was_sent and not has_arrived(task.turns, number)


def record_arrival(task: Task, number: int) -> Step:
    """Record that the agent's session holds a message that was in doubt."""
    last = max(position for position, turn in enumerate(task.turns) if turn.number == number)
    noted = replace(task, turns=task.turns.set(last, replace(task.turns[last], has_arrived=True)))
    return Success(log_change(noted, task.id, "received", f"message {number}"))


def decide_end_state(task: Task, state: State) -> State:
    """The state that a turn ends in: cancelled, if all that it had to send was withdrawn."""
    is_void = all(message.delivery == "stopped" for message in _find_last_message(task))
    return (
        "cancelled"
        if state == "completed" and is_void and not list_waiting_messages(task)
        else state
    )


def end_turn(
    task: Task,
    state: State,
    outcome: str = "",
    after: tuple[Tree, ...] = (),
    authors: Authors | None = None,
) -> Step:
    """Record how a turn ended. A completed one leaves the task running if more messages wait."""
    sending = [message for message in task.messages if message.delivery == "sending"]
    # A failed message waits for the next run, which one that the agent has acted on must not.
    is_cut_off = state == "failed" and any(was_answered(task.turns, one.number) for one in sending)
    ended = _mark_delivery(task, sending, "stopped" if is_cut_off else _DELIVERY_AT_END[state])
    if sending and task.turns and (last := task.turns[-1]).state == "running":
        closed = replace(
            last, state=state, reason=outcome, after=after, authors=authors or Authors()
        )
        ended = replace(ended, turns=task.turns.set(-1, closed))
    if state == "completed" and list_waiting_messages(ended) and task.state == "running":
        if not task.stopping:
            return Success(
                log_change(ended, task.id, "answered") if sending else LoggedChange(task)
            )
        state = "cancelled"
    if state == "cancelled":
        # Set the queue aside. If nothing was being sent, keep its first message for a retry.
        ended = _set_messages_aside(
            ended, list_waiting_messages(ended)[0 if sending else 1 :]
        ).value
        ended = replace(
            ended, held_back=next((one.number for one in list_waiting_messages(ended)), 0)
        )
    return _change_state(ended, state, outcome)


def cancel(task: Task, *, attended: bool) -> Step:
    """Cancel the task. If kontext's own runner has it (`attended`), ask that runner to stop."""
    if task.state == "running" and attended:
        asked = log_change(replace(task, stopping=True), task.id, "stopping")
        return Success(LoggedChange(task) if task.stopping else asked)
    return end_turn(task, "cancelled")


def call_off(task: Task) -> Step:
    """Set aside what was queued for a run that was stopped before it began."""
    queued = [message for message in task.messages if message.delivery == "queued"]
    return Success(
        _set_messages_aside(task, [one for one in queued if one.number != task.held_back])
    )


def report(task: Task, state: str, outcome: str, runner: str) -> Step:
    """Record the state that an outside orchestrator reports for a task that it runs."""

    def take() -> Step:
        return _change_state(
            replace(_mark_as_sending(task, list_due_messages(task)), runner=runner), "running", ""
        )

    def finish(end: State, words: str) -> Step:
        if task.state != "pending" or end == "cancelled":
            return end_turn(task, end, words)
        return Result.do(
            taken.then(ended) for taken in take() for ended in end_turn(taken.value, end, words)
        )

    if state == "running":
        return take()
    for end in _DELIVERY_AT_END:
        if end == state:
            return Result.do(
                change
                for words in check_text("outcome", outcome, required=end == "failed")
                for change in finish(end, words)
            )
    choices = ", ".join(["running", *_DELIVERY_AT_END])
    return Failure(reasons.UNKNOWN_CHOICE(given=state, what="state to report", choices=choices))


def abandon(task: Task) -> Step:
    """Fail a task whose runner process has died."""
    return end_turn(task, "failed", describe_failure(reasons.RUNNER_DIED()))


def describe_failure(failure: Refusal) -> str:
    """A cause in an agent's own words may lack its full stop."""
    return f"{failure.message}{'.' * failure.message[-1:].isalnum()} {failure.hint}"


def _change_state(task: Task, state: State, outcome: str) -> Step:
    legal = TRANSITIONS[task.state]
    if state not in legal:
        facts = {"id": task.id, "state": task.state, "wanted": state, "choices": ", ".join(legal)}
        return Failure(reasons.ILLEGAL_TRANSITION(**facts))
    runner = task.runner if state == "running" else ""
    moved = replace(task, state=state, outcome=outcome, runner=runner, stopping=False)
    moved = moved if state == "cancelled" else replace(moved, held_back=0)
    return Success(log_change(moved, task.id, state, outcome))


def _find_last_message(task: Task) -> list[Message]:
    return [message for message in task.messages if message.delivery != "withdrawn"][-1:]


def _refuse_as_not_waiting(task: Task, message: Message) -> Step:
    return Failure(
        reasons.NOT_WAITING(id=task.id, number=message.number, delivery=message.delivery)
    )


def _forget_session(task: Task) -> Task:
    turns = pvector(replace(turn, is_in_session=False) for turn in task.turns)
    return replace(task, session="", session_folder="", turns=turns)


def _set_messages_aside(task: Task, messages: Sequence[Message]) -> LoggedChange[Task]:
    """Withdraw messages because of a stop. Those that were never sent can be queued again."""
    change = LoggedChange(task)
    for message in messages:
        kept = replace(message, delivery="withdrawn", is_set_aside=not is_in_session(task, message))
        without = replace(task, messages=change.value.messages.set(message.number - 1, kept))
        change = change.then(log_change(without, task.id, "withdrawn", f"message {message.number}"))
    return change


def _mark_as_sending(task: Task, messages: Sequence[Message]) -> Task:
    opened = replace(task, opened_with=task.opening.number) if messages else task
    return _mark_delivery(opened, messages, "sending")


def _mark_delivery(task: Task, messages: Sequence[Message], delivery: Delivery) -> Task:
    every = task.messages
    for message in messages:
        every = every.set(
            message.number - 1, replace(message, delivery=delivery, is_set_aside=False)
        )
    return replace(task, messages=every)
