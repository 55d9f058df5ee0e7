"""One clone's projects. It holds nothing open, so it may outlive a call and serve any thread."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from returns.result import Failure, Result, Success

from kontext.adapters import clock, liveness
from kontext.adapters.errors import MachineError
from kontext.adapters.git.identity import find_holding_worktree, find_root_with_token
from kontext.adapters.git.pins import Pins
from kontext.adapters.git.snapshots import list_kept_repositories
from kontext.adapters.git.worktrees import shelter_modules
from kontext.adapters.state.ownership import OwnedState
from kontext.adapters.state.project_tables import ProjectState, ProjectTransaction
from kontext.domain.inbox.state_owner import StateOwner
from kontext.domain.projects import lifecycle, reasons
from kontext.domain.projects.context import Context, assemble_context, list_needed_pins
from kontext.domain.projects.editing import Edit
from kontext.domain.projects.lifecycle import Step
from kontext.domain.projects.project import LoggedChange, Project
from kontext.domain.projects.task import Message, Task, asks_for_work, move_task
from kontext.domain.refusals import Refusal
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.text import decode

_RUNNERS = "kontext/runners"


class ProjectStore:
    def __init__(
        self, owner: StateOwner, submodules: Sequence[StateOwner], environment: Mapping[str, str]
    ) -> None:
        common_dir = owner.common_dir
        self.repository = owner.repository
        self.environment = environment
        self.pins = Pins(common_dir, environment)
        self.runners_folder = f"{common_dir}/{_RUNNERS}"
        self._file = OwnedState(owner, submodules)
        self._state = ProjectState(self._file)

    @contextmanager
    def reading(self) -> Iterator[ProjectTransaction]:
        """A view in which a task whose runner has died appears as failed."""
        with self._state.reading() as transaction:
            if not self._find_abandoned(transaction):
                yield transaction
                return
        with self._state.scratch_copy() as transaction:  # the next write records it for good
            self._fail_abandoned(transaction)
            yield transaction

    @contextmanager
    def writing(self) -> Iterator[ProjectTransaction]:
        with self._state.writing() as transaction:
            for runner in self._fail_abandoned(transaction):
                liveness.remove_runner_lock(self.runners_folder, runner)
            yield transaction

    def _fail_abandoned(self, transaction: ProjectTransaction) -> Iterable[str]:
        abandoned = self._find_abandoned(transaction)
        for id in abandoned:
            require_task(transaction, id).bind(lifecycle.abandon).map(transaction.save_task)
        return abandoned.values()

    def _find_abandoned(self, transaction: ProjectTransaction) -> dict[str, str]:
        """The dead runners, by the ids of their tasks."""
        return {
            id: runner for id, runner in transaction.list_runners() if not self._is_alive(runner)
        }

    def _is_alive(self, runner: str) -> bool:
        """A runner's lock is beside the state that kept the task when the run began."""
        return liveness.is_alive(self.runners_folder, runner) or any(
            liveness.is_alive(f"{keeper}/{_RUNNERS}", runner)
            for keeper in self._file.earlier_keepers()
        )

    def _follow_worktree(self, task: Task) -> Task:
        """Update the task's checkout if `git worktree move` has moved it."""
        root = task.worktree and find_root_with_token(
            task.worktree, task.checkout, self._file.clones()
        )
        return move_task(task, root) if root and root != task.checkout else task

    def has_lost_worktree(self, task: Task) -> bool:
        """Whether its worktree was removed, even if another checkout has taken the place."""
        clones = self._file.clones()
        return bool(task.worktree) and not find_root_with_token(
            task.worktree, task.checkout, clones
        )

    def project(self, id: str) -> Result[Project, Refusal]:
        with self.reading() as transaction:
            return require_project(transaction, id)

    def task(self, id: str) -> Result[Task, Refusal]:
        with self.reading() as transaction:
            return require_task(transaction, id).map(self._follow_worktree)

    def list_tasks_in_worktrees(self, project: str | None = None) -> list[Task]:
        with self.reading() as transaction:
            rows = transaction.list_tasks(project, None, None)
            tasks = [transaction.read_task(row.id) for row in rows]
        return [self._follow_worktree(task) for task in tasks if task and task.worktree]

    def list_tasks_between(self, since: int, until: int) -> list[Task]:
        """Those that may have run between two times, which are in nanoseconds."""
        first, last = (clock.format_utc(each // 10**9) for each in (since, until))
        with self.reading() as transaction:
            tasks = [
                transaction.read_task(row.id)
                for row in transaction.list_tasks(None, None, None)
                if row.created <= last and (row.updated >= first or row.state == "running")
            ]
        return [self._follow_worktree(task) for task in tasks if task and task.turns]

    def list_kept_repositories(self, task: Task) -> list[GitDirs]:
        """The repositories that may have the objects of a task whose worktree is gone."""
        token = task.worktree.partition("/")[0]
        return [it for clone in self._file.clones() for it in list_kept_repositories(clone, token)]

    def edit(
        self, id: str, decide: Callable[[Project, ProjectTransaction], Edit]
    ) -> Result[Project, Refusal]:
        """Read, decide and save in one transaction, so that concurrent changes all land."""
        with self.writing() as transaction:
            return Result.do(
                transaction.save_project(change)
                for project in require_project(transaction, id)
                for change in decide(project, transaction)
            )

    def step(self, id: str, decide: Callable[[Task], Step]) -> Result[Task, Refusal]:
        return self._step(id, lambda _, task: decide(task))

    def step_with_project(
        self, id: str, decide: Callable[[Project, Task], Step], *, may_move: bool = False
    ) -> Result[Task, Refusal]:
        """Take a step that depends on the project, which another process may be archiving.

        It cannot ask for work in a worktree that is gone, unless the task `may_move` before that.
        """

        def check_place(task: Task, change: LoggedChange[Task]) -> Step:
            stays = not may_move and change.value.checkout == task.checkout
            if stays and asks_for_work(task, change.value) and self.has_lost_worktree(task):
                return Failure(reasons.WORKTREE_GONE(id=id, checkout=task.checkout))
            return Success(change)

        return self._step(
            id,
            lambda transaction, task: Result.do(
                checked
                for project in require_project(transaction, task.project)
                for change in decide(project, task)
                for checked in check_place(task, change)
            ),
        )

    def _step(
        self, id: str, decide: Callable[[ProjectTransaction, Task], Step]
    ) -> Result[Task, Refusal]:
        with self.writing() as transaction:
            before = require_task(transaction, id).map(self._follow_worktree)
            after = before.bind(lambda task: decide(transaction, task)).map(transaction.save_task)
        seen = [task for task in (before.value_or(None), after.value_or(None)) if task]
        if any(task.state != "running" for task in seen):  # so no agent is at work there
            self._shelter_submodules(seen[-1])
        return after

    def _shelter_submodules(self, task: Task) -> None:
        """Keep the submodule repositories of a task's worktree outside its git directory.

        This is needed if an earlier release made the worktree, or it has gained a submodule.
        The step has been saved, so a failure must not refuse it. The next step tries again.
        """
        if not self.has_lost_worktree(task) and (worktree := find_holding_worktree(task.checkout)):
            with suppress(MachineError):
                shelter_modules(worktree)

    def context(self, task: Task, message: Message) -> Result[Context, Refusal]:
        contents = self.pins.read(list_needed_pins(task, message))
        texts = {pin: decode(content) for pin, content in contents.items()}
        return assemble_context(
            task, message, {pin: t for pin, t in texts.items() if t is not None}
        )


def require_project(transaction: ProjectTransaction, id: str) -> Result[Project, Refusal]:
    project = transaction.read_project(id)
    return Failure(reasons.NO_PROJECT(id=id)) if project is None else Success(project)


def require_task(transaction: ProjectTransaction, id: str) -> Result[Task, Refusal]:
    task = transaction.read_task(id)
    return Failure(reasons.NO_TASK(id=id)) if task is None else Success(task)
