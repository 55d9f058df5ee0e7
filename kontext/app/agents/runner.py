"""Running a task in its agent, for the terminal and for any asyncio server alike."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

from returns.result import Failure, Result, Success

from kontext.adapters import liveness
from kontext.adapters.acp import session as agents
from kontext.adapters.acp.launch import Launch
from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git.identity import claim_token_if_linked
from kontext.adapters.state.project_store import ProjectStore
from kontext.app.agents import launch as launch_plans
from kontext.app.agents.admission import admit_task, explain_exception
from kontext.app.agents.history import build_history
from kontext.app.agents.keeping import KeptAgents
from kontext.app.agents.launch import apply_mode_and_model, find_usual_menus
from kontext.app.call import Call
from kontext.app.session import Session
from kontext.app.tasks.messages import situate_message
from kontext.app.tasks.recording import record_authors, record_trees
from kontext.domain.projects import conversation, editing, lifecycle, reasons
from kontext.domain.projects.agents import Preference, name_model
from kontext.domain.projects.context import Context
from kontext.domain.projects.conversation import (
    Ask,
    Event,
    Tell,
    TurnEnd,
    holds_message,
)
from kontext.domain.projects.lifecycle import Step
from kontext.domain.projects.task import (
    Authors,
    Message,
    State,
    Task,
    Tree,
    Turn,
    has_arrived,
    has_conversation,
    has_session_moved,
    list_waiting_messages,
)
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.confinement import Effect

TAKEN_BY_ANOTHER_RUN = (reasons.TASK_BUSY.code, reasons.NOTHING_TO_SEND.code)
_POLL_SECONDS = 0.2


def _ignore(_: object) -> None:
    """With nobody watching, events are dropped."""


async def _deny(_: conversation.Permission) -> None:
    """With nobody to ask, the answer is no."""


@dataclass(frozen=True)
class Audience:
    """Whoever watches a run. These are called on the event loop, and must not block it."""

    tell: Tell = _ignore
    ask: Ask = _deny
    recall: Callable[[Sequence[Event]], None] = _ignore  # once: the turns before this run


class Ending(NamedTuple):
    task: Task
    failure: Refusal | None


async def run_task(
    session: Session,
    id: str,
    audience: Audience,
    *,
    agent: str | None = None,
    mode: str | None = None,
    model: str | None = None,
    dir: str | None = None,
    may_retry: bool = True,
    kept: KeptAgents | None = None,
) -> Result[Ending, Refusal]:
    """Send the task's waiting messages, and any that are queued meanwhile. It also retries.

    A refusal means that nothing started. Cancelling this coroutine cancels the task. If it
    completes, its agent stays among the `kept`; without those, it is ended.
    """
    try:
        admitted = await asyncio.to_thread(admit_task, session, id, dir, to_run=True)
        if not is_successful(admitted):
            return Failure(admitted.failure())
        store, task, checkout = admitted.unwrap()
        name = agent or launch_plans.choose_usual_agent(task, store.environment)
        worktree = claim_token_if_linked(checkout)
        is_moved = checkout != task.checkout
        moved = (
            await asyncio.to_thread(_situate_messages, session, task, checkout) if is_moved else []
        )
        with (
            report_os_errors(store.runners_folder),
            liveness.hold_runner_lock(store.runners_folder) as mark,
        ):
            started = store.step_with_project(
                id,
                lambda project, now: Result.do(
                    chosen
                    for _ in editing.require_active(project)
                    for running in lifecycle.start(
                        lifecycle.replace_messages(now, moved),
                        mark,
                        name,
                        checkout,
                        worktree,
                        may_retry=may_retry,
                    )
                    for chosen in lifecycle.choose_mode_and_model(running, mode, model)
                ),
            )
            if not is_successful(started):
                return Failure(started.failure())
            keeper = kept or KeptAgents(store.runners_folder)
            run = _Run(session, store, started.unwrap(), audience, keeper)
            try:
                return await run.run_to_end()
            finally:
                if kept is None or not run.has_completed:
                    await keeper.dismiss(id)
    except Exception as error:
        return Failure(explain_exception(error))


def _situate_messages(session: Session, task: Task, checkout: str) -> list[Message]:
    """A task that is run in another checkout gets that one's brief and names."""
    with Call(session, Effect.READ) as call:
        return [situate_message(call, each, checkout) for each in lifecycle.list_due_messages(task)]


class _Run:
    """One period of running: a turn for each waiting message."""

    def __init__(
        self,
        session: Session,
        store: ProjectStore,
        task: Task,
        audience: Audience,
        kept: KeptAgents,
    ) -> None:
        self._session, self._store, self._task, self._audience = session, store, task, audience
        self._kept = kept
        self._calls: dict[str, conversation.ToolCall] = {}  # of the turn, by their ids
        # The files as the last turn left them, and who is known to have edited them.
        self._after: tuple[tuple[Tree, ...], Authors | None] = ((), None)
        self._has_recalled = False

    @property
    def has_completed(self) -> bool:
        return self._task.state == "completed"

    async def run_to_end(self) -> Result[Ending, Refusal]:
        run, turns = self._task.runner[-8:], count(1)
        while True:
            prefix, began = f"{run}-{next(turns)}", time.monotonic()
            try:
                result = await self._run_turn_until_stopped(prefix)
            except asyncio.CancelledError:
                self._end_turn(prefix, began, Success("cancelled"))
                raise
            except Exception as error:
                result = Failure(explain_exception(error))
            ended = self._end_turn(prefix, began, result)
            if not is_successful(ended):
                return Failure(ended.failure())
            if self._task.state != "running":
                failure = None if is_successful(result) else result.failure()
                return Success(Ending(self._task, failure))

    def _end_turn(
        self, prefix: str, began: float, result: Result[State, Refusal]
    ) -> Result[Task, Refusal]:
        state: State = result.value_or("failed")
        reason = "" if is_successful(result) else lifecycle.describe_failure(result.failure())
        ended = self._step(
            lambda task: lifecycle.end_turn(
                task, lifecycle.decide_end_state(task, state), reason, *self._after
            )
        )
        seconds = round(time.monotonic() - began, 1)
        self._audience.tell(
            TurnEnd(f"{prefix}-end", lifecycle.decide_end_state(self._task, state), reason, seconds)
        )
        return ended

    async def _run_turn_until_stopped(self, prefix: str) -> Result[State, Refusal]:
        """A request to stop may come from any process, so it is looked for in the state."""
        turn = asyncio.create_task(self._run_recorded_turn(prefix))
        try:
            while not turn.done() and not await asyncio.to_thread(self._is_asked_to_stop):
                await asyncio.wait([turn], timeout=_POLL_SECONDS)
        except asyncio.CancelledError:
            with suppress(MachineError):  # so that a follow-up from any process waits for the end
                self._step(lambda task: lifecycle.cancel(task, attended=True))
            raise
        finally:
            turn.cancel()
            await asyncio.wait([turn])  # for the agent to be gone
        return Success("cancelled") if turn.cancelled() else turn.result()

    def _is_asked_to_stop(self) -> bool:
        return self._store.task(self._task.id).map(lambda task: task.stopping).value_or(True)

    async def _run_recorded_turn(self, prefix: str) -> Result[State, Refusal]:
        self._after, self._calls, earlier = ((), None), {}, len(self._task.turns)
        try:
            while (result := await self._run_turn(prefix)) is None:
                pass
            return result
        finally:
            if len(self._task.turns) > earlier:
                looking = asyncio.ensure_future(asyncio.to_thread(self._record_end))
                try:
                    await asyncio.shield(looking)
                finally:  # a stop at this moment must not lose it
                    self._after = await looking

    def _record_trees(self) -> tuple[Tree, ...]:
        """A turn goes ahead even if git cannot say what it changes."""
        with suppress(MachineError), Call(self._session, Effect.READ) as call:
            return record_trees(call, self._task.checkout)
        return ()

    def _record_end(self) -> tuple[tuple[Tree, ...], Authors | None]:
        with suppress(MachineError), Call(self._session, Effect.READ) as call:
            trees = record_trees(call, self._task.checkout)
            return trees, record_authors(call, self._task, trees, list(self._calls.values()))
        return (), None

    async def _run_turn(self, prefix: str) -> Result[State, Refusal] | None:
        """None if it must be begun again, as when the agent turns out to have the message."""
        message = list_waiting_messages(self._task)[0]
        context = await asyncio.to_thread(self._assemble_context, message)
        launch = await asyncio.to_thread(context.bind, self._prepare_launch)
        if not is_successful(launch):
            return Failure(launch.failure())
        if is_in_doubt := lifecycle.is_in_doubt(self._task, message.number):
            await self._kept.dismiss(self._task.id)  # only a replay tells whether it arrived
        async with self._kept.borrow(self._task, launch.unwrap()) as connected:
            if not is_successful(connected):
                return Failure(connected.failure())
            agent = connected.unwrap()
            was_kept, earlier = bool(agent.id), len(self._task.turns)
            opened = await self._open(agent, context.unwrap())
            if not is_successful(opened):
                return Failure(opened.failure())
            if is_in_doubt and holds_message(self._task, opened.unwrap(), message.number):
                noted = self._step(lambda task: lifecycle.record_arrival(task, message.number))
                return None if is_successful(noted) else Failure(noted.failure())
            given = context.unwrap()
            if is_in_doubt and not agent.can_replay:
                given = given._replace(message=f"{given.message}\n\n{lifecycle.REPETITION}")
            sent = await self._send(agent, message.number, given, prefix)
            # A kept agent may have just died, or no longer list the model that it began with.
            is_stale = was_kept and not agent.is_ready and len(self._task.turns) == earlier
            return None if is_stale else sent

    async def _send(
        self, agent: agents.AgentSession, number: int, context: Context, prefix: str
    ) -> Result[State, Refusal]:
        wanted = Preference(self._task.mode, self._task.model).over(agent.launch.agent.preference)
        menus = await find_usual_menus(self._kept, agent, self._task, wanted)
        if not is_successful(menus):
            return Failure(menus.failure())
        tuned = await apply_mode_and_model(agent, menus.unwrap(), wanted)
        if not is_successful(tuned):
            return Failure(tuned.failure())
        before = await asyncio.to_thread(self._record_trees)
        (mode, model), usual = agent.in_use, wanted.list_open_topics()
        model = name_model(agent.menus.models, model)
        turn = Turn(number, before=before, mode=mode, model=model, usual=usual)
        if not is_successful(self._step(lambda task: lifecycle.begin_turn(task, turn, agent.id))):
            return Success("completed")  # the message was withdrawn while the agent started
        position = len(self._task.turns) - 1
        said = conversation.build_user_message(f"{prefix}-user", self._task, position)
        self._audience.tell(replace(said, has_grants=agent.has_grants))
        if warning := tuned.unwrap():
            self._audience.tell(conversation.Notice(f"{prefix}-mode", warning, "warning"))
        return await self._prompt(agent, context, prefix)

    async def _prompt(
        self, agent: agents.AgentSession, context: Context, prefix: str
    ) -> Result[State, Refusal]:
        def record_answer() -> None:
            if agent.has_answered != self._task.turns[-1].is_answered:
                self._step(lambda task: lifecycle.record_answer(task, agent.has_answered))

        def tell(event: Event) -> None:
            record_answer()  # at once, since this process may be killed before the turn ends
            if isinstance(event, conversation.ToolCall):
                self._calls[event.id] = event
            self._audience.tell(event)

        try:
            return await agent.prompt(context, prefix, tell, self._audience.ask)
        finally:
            record_answer()

    def _assemble_context(self, message: Message) -> Result[Context, Refusal]:
        context = self._store.context(self._task, message)
        if has_arrived(self._task.turns, message.number):
            return context.map(
                lambda it: it._replace(message=lifecycle.CONTINUATION, references=())
            )
        return context

    def _prepare_launch(self, context: Context) -> Result[Launch, Refusal]:
        return launch_plans.prepare_launch(self._task, context, self._store.environment)

    async def _open(
        self, agent: agents.AgentSession, context: Context
    ) -> Result[Sequence[Event], Refusal]:
        """Reopen the task's session or begin one, and give what the agent replays of it."""
        if (shortcoming := agent.shortcoming(context)) is not None:
            return Failure(shortcoming)
        if agent.id:
            return Success([])  # it was kept, with its session open
        if self._task.session:
            replayed = await self._reopen(agent)
            if is_successful(replayed):
                self._recall(build_history(agent, self._task, replayed.unwrap()))
            # An agent that died in its first turn may never have saved the session.
            if is_successful(replayed) or has_conversation(self._task):
                return replayed
        begun = await agent.begin()
        if is_successful(begun):
            self._kept.menus[agent.launch.agent, agent.launch.checkout] = agent.menus
            self._recall([])
        return begun.map(lambda _: [])

    async def _reopen(self, agent: agents.AgentSession) -> Result[list[Event], Refusal]:
        """An agent may file a conversation under its folder, and so miss it after a move."""
        task = self._task
        if not has_session_moved(task):
            return await agent.load(task.session)
        cause = ""
        if agent.launch.agent.dialect != "opencode":  # which loads it, but fails at the next turn
            replayed = await agent.load(task.session)
            if is_successful(replayed):
                if replayed.unwrap() or not agent.can_replay:
                    return replayed
            elif replayed.failure().code == reasons.AGENT_ERROR.code:
                cause = f" {replayed.failure().message}"
            else:
                return replayed
        places = {"earlier": task.session_folder, "checkout": task.checkout}
        return Failure(
            reasons.SESSION_LEFT_BEHIND(id=task.id, agent=task.agent, cause=cause, **places)
        )

    def _recall(self, history: Sequence[Event]) -> None:
        if not self._has_recalled:
            self._has_recalled = True
            self._audience.recall(history)

    def _step(self, decide: Callable[[Task], Step]) -> Result[Task, Refusal]:
        """Write on the loop's own thread, so that no write outlives a cancelled coroutine."""
        stepped = self._store.step(self._task.id, decide)
        self._task = stepped.value_or(self._task)
        return stepped
