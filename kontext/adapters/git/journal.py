"""The journal by which a landing or a removal that was killed is finished.

Each git command that changes something runs as a step. The step's file names the repository, and is
touched for as long as kontext lives. Git inherits a lock on that file, so the next command can wait
for a git that outlived kontext. It then clears the lock files that appeared during the step, and
takes back a half-written checkout.
"""

from __future__ import annotations

import fcntl
import glob
import hashlib
import json
import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.writing import lock_clone, write_file
from kontext.adapters.errors import MachineError, begin_change, report_os_errors
from kontext.adapters.git import checkouts, directories, overwriting
from kontext.adapters.git.program import GitKilled
from kontext.adapters.git.worktrees import PlainGit
from kontext.adapters.typed_json import from_plain, to_plain
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.worktrees import reasons

T = TypeVar("T")

_STEP_FILE = "landing-step.json"
_BEAT_SECONDS = 0.05
_LAG_SECONDS = 1  # how long git may have gone on after the last touch
_SETTLING_SECONDS = 0.2  # a lock of a git that is alive is mostly gone by then
_WAIT_SECONDS = 120
_MOST_BYTES = 256 * 1024 * 1024


@dataclass(frozen=True, slots=True)
class _Step:
    root: str
    git_dir: str
    common_dir: str
    branches: Sequence[str]
    head: str | None
    incoming: str | None
    is_merge: bool
    earlier_locks: Sequence[str]
    earlier_edits: Sequence[str]


@dataclass(frozen=True, slots=True)
class Delivery:
    """A landing that has passed its gates, and has begun to move the target."""

    root: str
    branch: str  # for a submodule's commits, where no branch takes them
    target: str
    before: str
    after: str


class _UsersGit(PlainGit):
    """Runs hooks as the user's own git would, for as long as they take."""

    seconds = 24 * 3600

    def _environment(self) -> dict[str, str]:
        environment = super()._environment()
        for name in ("LC_ALL", "GIT_ALLOW_PROTOCOL"):
            del environment[name]
            environment |= {name: self._inherited[name]} if name in self._inherited else {}
        # Maintenance would go on in the background, with the step's lock.
        quiet = self.override_settings({"gc.auto": "0", "maintenance.auto": "false"})
        return environment | quiet | {"LANGUAGE": "en", "GIT_EDITOR": ":"}


def read_record(kind: type[T], file: str) -> T | None:
    try:
        return from_plain(kind, json.loads(read_small(file, _MOST_BYTES) or b""))
    except ValueError:
        return None


def write_record(folder: str, name: str, record: object) -> None:
    write_file(folder, name, json.dumps(to_plain(record)).encode())


@contextmanager
def open_journal(git: PlainGit) -> Iterator[Journal]:
    """Wait for the clone's other landings and removals, and clear up after one that was killed."""
    with lock_clone(git.dirs.common_dir, "landing"):
        journal = Journal(git.dirs.common_dir, git._inherited)
        journal.recover()
        yield journal


class Journal:
    def __init__(self, common_dir: str, environment: Mapping[str, str]) -> None:
        self._folder = f"{common_dir}/kontext"
        self._file = f"{self._folder}/{_STEP_FILE}"
        self._environment = environment

    def read_delivery(self, target: str) -> Delivery | None:
        return read_record(Delivery, f"{self._folder}/{_name_delivery(target)}")

    def list_deliveries(self) -> list[Delivery]:
        files = glob.glob(f"{glob.escape(self._folder)}/landing-on-*.json")
        return [found for file in files if (found := read_record(Delivery, file))]

    def begin_delivery(self, delivery: Delivery) -> None:
        write_record(self._folder, _name_delivery(delivery.target), delivery)

    def end_delivery(self, target: str) -> None:
        with report_os_errors(self._folder), suppress(FileNotFoundError):
            os.unlink(f"{self._folder}/{_name_delivery(target)}")

    @contextmanager
    def step(
        self,
        git: PlainGit,
        incoming: str | None = None,
        *,
        is_merge: bool = False,
        branch: str = "",
        locks_in: str = "",
    ) -> Iterator[PlainGit]:
        """Give a git for one change. It may check out `incoming`, and move `branch` or its own.

        `locks_in` is the git directory that the change is made to, if that is another.
        """
        begin_change()
        dirs = GitDirs(locks_in, locks_in, locks_in) if locks_in else git.dirs
        branches = list(filter(None, [branch, git.read_branch()]))
        head = git.resolve("HEAD") if incoming else None
        edits = list(checkouts.read_status(git)) if incoming else []
        step = _Step(
            *dirs[:3], branches, head, incoming, is_merge, _list_locks(dirs, branches), edits
        )
        write_record(self._folder, _STEP_FILE, step)
        try:
            with self._keep_alive() as descriptor:
                users = _UsersGit(git.dirs, self._environment)
                users.kept_open = (descriptor,)
                yield users
        except (MachineError, KeyboardInterrupt) as error:
            with suppress(MachineError):  # the step's file then stays, for the next command
                was_killed = isinstance(error, GitKilled | KeyboardInterrupt)
                self._repair(step, time.time(), was_killed=was_killed)
            raise
        self._end_step()

    @contextmanager
    def _keep_alive(self) -> Iterator[int]:
        with report_os_errors(self._file):
            descriptor = os.open(self._file, os.O_RDWR)
        has_ended = threading.Event()

        def beat() -> None:
            while not has_ended.wait(_BEAT_SECONDS):
                with suppress(OSError):
                    os.utime(descriptor)

        heart = threading.Thread(target=beat, daemon=True)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            heart.start()
            yield descriptor
        finally:
            has_ended.set()
            if heart.is_alive():
                heart.join()
            os.close(descriptor)

    def recover(self) -> None:
        if (step := read_record(_Step, self._file)) is None:
            return
        deadline = time.monotonic() + _WAIT_SECONDS
        with report_os_errors(self._file), open(self._file, "rb") as file:
            ended = os.fstat(file.fileno()).st_mtime + _LAG_SECONDS
            while not _try_lock(file.fileno()):
                if time.monotonic() > deadline:
                    raise MachineError(reasons.STILL_RUNNING(root=step.root))
                time.sleep(_BEAT_SECONDS)
        self._repair(step, ended, was_killed=True)

    def _repair(self, step: _Step, ended: float, *, was_killed: bool) -> None:
        dirs = GitDirs(step.root, step.git_dir, step.common_dir)
        if was_killed:
            _clear_locks(dirs, step, ended)
        if step.incoming and directories.find_checkout_at(step.root) == dirs:
            # A repair can be killed too, so it counts as part of the step.
            with self._keep_alive():
                _undo(PlainGit(dirs, self._environment), step, step.incoming, ended, was_killed)
        self._end_step()

    def _end_step(self) -> None:
        with report_os_errors(self._file):
            os.unlink(self._file)


def _name_delivery(target: str) -> str:
    return f"landing-on-{hashlib.sha256(os.fsencode(target)).hexdigest()[:16]}.json"


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _list_locks(dirs: GitDirs, branches: Sequence[str]) -> list[str]:
    """The lock files that a step could have made. Those of other branches are never among them."""
    own, common = glob.escape(dirs.git_dir), glob.escape(dirs.common_dir)
    shared = ["packed-refs", "config", "shallow", "reftable/*", "refs/kontext-*"]
    shared += (glob.escape(LOCAL + branch) for branch in branches)
    patterns = [f"{own}/*", f"{own}/reftable/*", *(f"{common}/{each}" for each in shared)]
    found = {file for pattern in patterns for file in glob.glob(f"{pattern}.lock")}
    return sorted(found.union(glob.glob(f"{common}/packed-refs.new")))


def _read_identity(file: str) -> tuple[int, float] | None:
    try:
        seen = os.lstat(file)
    except OSError:
        return None
    return seen.st_ino, seen.st_mtime


def _clear_locks(dirs: GitDirs, step: _Step, ended: float) -> None:
    new = set(_list_locks(dirs, step.branches)).difference(step.earlier_locks)
    own = {file: seen for file in new if (seen := _read_identity(file)) and seen[1] <= ended}
    time.sleep(_SETTLING_SECONDS if own else 0)
    for file, seen in own.items():
        if _read_identity(file) == seen:
            with report_os_errors(file):
                os.unlink(file)


def _undo(git: PlainGit, step: _Step, incoming: str, ended: float, was_killed: bool) -> None:
    merging = _read_identity(f"{git.dirs.git_dir}/MERGE_HEAD")
    operation = checkouts.find_operation(git.dirs)
    is_own_merge = step.is_merge and merging is not None and merging[1] <= ended
    if operation and not is_own_merge:
        return  # somebody has begun another since
    if git.resolve("HEAD") == step.head:
        if is_own_merge and not was_killed:  # after a kill, this could drop what was staged since
            git.run("merge", "--abort", ok=(0, 1, 128))
        overwriting.undo_checkout(git, incoming, step.earlier_edits, is_merge=step.is_merge)
    if step.is_merge:
        git.run("merge", "--quit")
