"""Running a repository's command with a time limit, and ending child processes with kontext."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from kontext.adapters.disk.files import read_small
from kontext.adapters.errors import report_os_errors, stop_if_cancelled

_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "USER")
_KEPT_BYTES = 16_384
_POLL_SECONDS = 0.05
# This script reads a group's id, then waits for the end of a pipe that only kontext holds.
_WATCHDOG = """
read -r group || exit; read -r _
[ "$0" = 0 ] || { kill -s TERM -- "-$group"; sleep "$0"; }
kill -s KILL -- "-$group"
"""
# The shell tells the watchdog its own id, so the command never runs unwatched.
_WATCHED = 'echo $$ >&0 && exec /bin/sh -c "$1" </dev/null'


class CommandResult(NamedTuple):
    exit_code: int | None  # None if its time ran out
    output: str  # the end of it


class _ProcessIds(NamedTuple):
    parent: int
    group: int
    session: int


@contextmanager
def start_watchdog(grace_seconds: int = 0) -> Iterator[int]:
    """A pipe that takes a line with a group's id. The group ends if kontext dies in the block."""
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG, str(grace_seconds)],
        env={"PATH": os.defpath},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        assert process.stdin is not None
        try:
            yield process.stdin.fileno()
        finally:
            process.kill()


def signal_group(group: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


def run_command(
    command: str, root: str, environment: Mapping[str, str], seconds: int, *, is_users: bool = False
) -> CommandResult:
    """Run a shell command with no input. Nothing that it started is left.

    It gets few variables, unless it `is_users` own and not a repository's.
    """
    passed_on = environment if is_users else _PASSED_ON
    stop_if_cancelled()
    with (
        report_os_errors(root),
        start_watchdog() as pipe,
        subprocess.Popen(
            ["/bin/sh", "-c", _WATCHED, "sh", command],
            cwd=root,
            env={name: environment[name] for name in passed_on if name in environment},
            stdin=pipe,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        ) as process,
    ):
        assert process.stdout is not None
        try:
            output = _read_output(process, process.stdout.fileno(), time.monotonic() + seconds)
            return CommandResult(process.poll(), output.decode(errors="replace"))
        finally:
            for group in _find_groups(process.pid):
                signal_group(group, signal.SIGKILL)


def _find_groups(leader: int) -> set[int]:
    """The leader's process group, and any that its descendants made, as far as /proc tells."""
    known = {}
    for name in filter(str.isdecimal, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        if facts := (read_small(f"/proc/{name}/stat") or b"").rpartition(b")")[2].split():
            known[int(name)] = _ProcessIds(*map(int, facts[1:4]))
    family = {pid for pid, kin in known.items() if kin.session == leader}
    while children := {pid for pid, kin in known.items() if kin.parent in family} - family:
        family |= children
    return {leader, *(known[pid].group for pid in family)} - {0, os.getpgrp()}


def _read_output(process: subprocess.Popen[bytes], pipe: int, deadline: float) -> bytes:
    """Read until the command ends. Its pipe may stay open for longer, held by a child."""
    output, watcher = b"", select.poll()
    watcher.register(pipe, select.POLLIN)
    while time.monotonic() < deadline:
        stop_if_cancelled()
        has_ended = process.poll() is not None
        if watcher.poll(0 if has_ended else _POLL_SECONDS * 1000):
            if chunk := os.read(pipe, 65_536):
                output = (output + chunk)[-_KEPT_BYTES:]
            else:
                watcher.unregister(pipe)
        if has_ended:
            break
    return output
