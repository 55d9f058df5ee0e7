"""Running a repository's command with a time limit, and starting the `supervisor` of a command."""

import fcntl
import marshal
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import NamedTuple

from kontext.adapters import supervisor
from kontext.adapters.errors import report_os_errors, stop_if_cancelled

_PASSED_ON = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "USER")
_KEPT_BYTES = 16_384
_POLL_SECONDS = 0.05


class CommandResult(NamedTuple):
    exit_code: int | None  # None if its time ran out
    output: str  # the end of it


class Supervision:
    """How to start `supervisor`, and kontext's end of its socket. Closing that ends the command."""

    def __init__(self) -> None:
        import socket  # slow to import, and most reviews run no command

        self._ours, theirs = socket.socketpair()
        with theirs:  # It may have the number of a standard stream that this program has closed.
            number = fcntl.fcntl(theirs, fcntl.F_DUPFD_CLOEXEC, 3)
        self._theirs = socket.socket(fileno=number)
        self.program = (sys.executable, "-I", "-S", supervisor.__file__, str(number))
        self.descriptors = (number,)

    def begin(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        """As arguments, the command would get the supervisor killed by whoever looks for it."""
        self._theirs.close()
        variables = {os.fsencode(name): os.fsencode(value) for name, value in environment.items()}
        with suppress(ConnectionError):  # a supervisor that could not start has printed why
            self._ours.sendall(marshal.dumps((list(map(os.fsencode, command)), variables)))

    def close(self) -> None:
        import socket

        with self._theirs, self._ours, suppress(OSError):
            self._ours.shutdown(socket.SHUT_WR)  # also for any fork of this process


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
        closing(Supervision()) as supervision,
        subprocess.Popen(
            supervision.program,
            cwd=root,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=supervision.descriptors,
            start_new_session=True,
        ) as process,
        closing(supervision),  # before the process is waited for
    ):
        assert process.stdout is not None
        variables = {name: environment[name] for name in passed_on if name in environment}
        supervision.begin(["/bin/sh", "-c", command], variables)
        output = _read_output(process, process.stdout.fileno(), time.monotonic() + seconds)
        is_late = process.poll() is None
    # The command may have ended in time, and the supervisor have waited for what it left behind.
    was_stopped = is_late and process.returncode == -signal.SIGTERM
    code = None if was_stopped else process.returncode
    return CommandResult(code, output.decode(errors="replace"))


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
