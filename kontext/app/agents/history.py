"""A task's conversation, which only its agent stores and so has to replay."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from returns.result import Failure, Result, Success

from kontext.adapters import liveness
from kontext.adapters.acp import session as agents
from kontext.adapters.acp.launch import Launch
from kontext.adapters.errors import report_os_errors
from kontext.adapters.state.project_store import ProjectStore
from kontext.app.agents import launch as launch_plans
from kontext.app.agents.admission import admit_task, check_sendable, explain_exception
from kontext.app.agents.keeping import KeptAgents
from kontext.app.session import Session
from kontext.domain.projects import reasons
from kontext.domain.projects.conversation import (
    Event,
    outline_history,
    restore_history,
)
from kontext.domain.projects.task import (
    Task,
    has_session_moved,
)
from kontext.domain.refusals import Refusal, is_successful
from kontext.domain.routing.paths import list_ancestors


async def load_history(
    session: Session, id: str, *, dir: str | None = None, kept: KeptAgents | None = None
) -> Result[list[Event], Refusal]:
    """The conversation as the agent replays it. A task that never reached one has none.

    Codex lets one process at a time open a session, so let this finish before running the task.
    If the task can go on, its agent stays among the `kept`.
    """
    try:
        return await _replay(session, id, dir, kept)
    except Exception as error:
        return Failure(explain_exception(error))


async def _replay(
    session: Session, id: str, dir: str | None, kept: KeptAgents | None
) -> Result[list[Event], Refusal]:
    admitted = await asyncio.to_thread(admit_task, session, id, dir, to_run=False)
    if not is_successful(admitted):
        return Failure(admitted.failure())
    store, task, _ = admitted.unwrap()
    if not task.session:
        return Success([])
    if kept and (history := await _replay_and_keep(kept, store, task)) is not None:
        return Success(history)
    launch = launch_plans.prepare_replay(task, store.environment)
    if not is_successful(launch):
        return Failure(launch.failure())
    if task.state != "running":
        await asyncio.to_thread(liveness.evict_agent, store.runners_folder, id)
    with _stand_in_for_folder(task.checkout):
        async with agents.connect(launch.unwrap()) as connected:
            if not is_successful(connected):
                return Failure(connected.failure())
            agent = connected.unwrap()
            replayed = await agent.load(task.session)
    if task.state == "running" and not is_successful(replayed):
        return Failure(reasons.SESSION_IN_USE(id=id, agent=task.agent))
    return replayed.map(lambda events: build_history(agent, task, events))


async def _replay_and_keep(kept: KeptAgents, store: ProjectStore, task: Task) -> list[Event] | None:
    """Ask the agent that the next turn would start. None if no such agent can be had."""
    if task.state == "running" or has_session_moved(task) or store.has_lost_worktree(task):
        return None

    def prepare() -> Result[Launch, Refusal]:
        return Result.do(
            launch
            for _ in check_sendable(store, task)
            for context in store.context(task, task.opening)
            for launch in launch_plans.prepare_launch(task, context, store.environment)
        )

    if not is_successful(launch := await asyncio.to_thread(prepare)):
        return None
    await kept.dismiss(task.id)  # one that has the session open would replay nothing
    async with kept.borrow(task, launch.unwrap()) as connected:
        if not is_successful(connected):
            return None
        agent = connected.unwrap()
        if not is_successful(replayed := await agent.load(task.session)):
            return None
        launch_plans.remember_plain_menus(kept, agent, task)
        return build_history(agent, task, replayed.unwrap())


def build_history(agent: agents.AgentSession, task: Task, replayed: Sequence[Event]) -> list[Event]:
    return restore_history(task, replayed) if agent.can_replay else outline_history(task)


@contextmanager
def _stand_in_for_folder(root: str) -> Iterator[None]:
    """Agents file a conversation under its folder, and cannot start in one that is gone."""
    missing = [folder for folder in list_ancestors(root) if not os.path.lexists(folder)]
    try:
        with report_os_errors(root):
            os.makedirs(root, exist_ok=True)
        yield
    finally:
        with suppress(OSError):  # the worktree may have been restored meanwhile
            for folder in missing:
                os.rmdir(folder)
