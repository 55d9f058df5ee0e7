"""Running a repository's command with a time limit, and starting the `supervisor` of a command."""

import marshal
import os
import select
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
    """How to start `supervisor`, and kontext's end of its pipe. Closing that ends the command."""

    def __init__(self) -> None:
        reading, writing = os.pipe()
        self._theirs, self._ours = open(reading, "rb"), open(writing, "wb")  # noqa: SIM115
        self.program = (sys.executable, "-I", "-S", supervisor.__file__, str(reading))
        self.descriptors = (reading,)

    def begin(self, command: Sequence[str], environment: Mapping[str, str]) -> None:
        """As arguments, the command would get the supervisor killed by whoever looks for it."""
        self._theirs.close()
        variables = {os.fsencode(name): os.fsencode(value) for name, value in environment.items()}
        self._ours.write(marshal.dumps((list(map(os.fsencode, command)), variables)))
        self._ours.flush()

    def close(self) -> None:
        self._theirs.close()
        with suppress(BrokenPipeError):
            self._ours.close()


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
        return CommandResult(process.poll(), output.decode(errors="replace"))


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
