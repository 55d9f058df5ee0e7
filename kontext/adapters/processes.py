"""Running a command from a repository, on a short leash."""

from __future__ import annotations

import os
import select
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from kontext.adapters.faults import using
from kontext.adapters.files import read_small

_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "USER")
_KEPT_BYTES = 16_384
_POLL_SECONDS = 0.05
# A watcher waits for the end of a pipe that only kontext holds, so even kill -9 ends the command.
_WATCHED = """
exec 3<&0 </dev/null
( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-
"""


class Outcome(NamedTuple):
    exit_code: int | None  # None if its time ran out
    output: str  # the end of it


class _Kin(NamedTuple):
    parent: int
    group: int
    session: int


def run_command(command: str, root: str, environment: Mapping[str, str], seconds: int) -> Outcome:
    """Run a shell command with no input and few variables. Nothing that it started is left."""
    with using(root):
        process = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHED, "sh", command],
            cwd=root,
            env={name: environment[name] for name in _PASSED_ON if name in environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    with process:
        assert process.stdout is not None
        try:
            output = _read(process, process.stdout.fileno(), time.monotonic() + seconds)
            exit_code = process.poll()
        finally:
            for group in _groups_of(process.pid):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal.SIGKILL)
    return Outcome(exit_code, output.decode(errors="replace"))


def _groups_of(leader: int) -> set[int]:
    """Its group and, where /proc tells, those that its descendants made, as `timeout` does."""
    known = {}
    for name in filter(str.isdecimal, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        if facts := (read_small(f"/proc/{name}/stat") or b"").rpartition(b")")[2].split():
            known[int(name)] = _Kin(*map(int, facts[1:4]))
    family = {pid for pid, kin in known.items() if kin.session == leader}
    while children := {pid for pid, kin in known.items() if kin.parent in family} - family:
        family |= children
    return {leader, *(known[pid].group for pid in family)} - {0, os.getpgrp()}


def _read(process: subprocess.Popen[bytes], pipe: int, deadline: float) -> bytes:
    """Until the command ends, which is not when its pipe closes: a child may hold that open."""
    output, watcher = b"", select.poll()
    watcher.register(pipe, select.POLLIN)
    while time.monotonic() < deadline:
        has_ended = process.poll() is not None
        if watcher.poll(0 if has_ended else _POLL_SECONDS * 1000):
            if chunk := os.read(pipe, 65_536):
                output = (output + chunk)[-_KEPT_BYTES:]
            else:
                watcher.unregister(pipe)
        if has_ended:
            break
    return output
