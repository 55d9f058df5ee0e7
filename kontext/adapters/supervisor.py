"""A program that runs one command, and sees to it that nothing which the command started is left.

It reads the command from a socket that only kontext can write to. When that socket closes or the
command ends, every descendant is asked to end, and is killed if it does not. Then this program
ends in the way that the command did, or by SIGTERM if the command had to be stopped.

A descendant may have a session of its own, and a parent that is dead. Linux hands such orphans to
this process, so it signals only its own children, whose ids nobody else can get until it has
collected them. Other systems hand over nothing, and there only the command's group is ended.

It is run by its path, without site packages, and so imports nothing of kontext.
"""

import marshal
import os
import resource
import select
import signal
import sys
import time
from contextlib import suppress

GRACE_SECONDS = 1.0
_KILLING_SECONDS = 1.0  # after which it gives up on a process that it may not kill, such as root's
_POLL_SECONDS = 0.01
_NOT_STARTED = 127
_PR_SET_PDEATHSIG, _PR_SET_CHILD_SUBREAPER = 1, 36
_STOPS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


class _Family:
    """The command's process, and the orphans among its descendants."""

    def __init__(self, leader: int, *, adopts: bool) -> None:
        self._leader, self._adopts = leader, adopts
        self.status: int | None = None  # the leader's; a negative one is a signal

    def collect(self) -> bool:
        """Collect the children that have ended, and say whether any is left."""
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                if ended[0] == self._leader and self.status is None:
                    self.status = os.waitstatus_to_exitcode(ended[1])
                    if not self._adopts:  # A group's id stays taken while it has members.
                        _send_signal(-self._leader, signal.SIGKILL)
            return True
        return False

    def end(self) -> None:
        began, asked = time.monotonic(), set[int]()
        while self.collect() and time.monotonic() - began < GRACE_SECONDS + _KILLING_SECONDS:
            targets, is_late = self._find_targets(), time.monotonic() - began > GRACE_SECONDS
            for target in targets if is_late else targets - asked:
                _send_signal(target, signal.SIGKILL if is_late else signal.SIGTERM)
            asked = targets
            time.sleep(_POLL_SECONDS)

    def _find_targets(self) -> set[int]:
        children = set(_find_children()) if self._adopts else set()
        return children if self.status is not None else children - {self._leader} | {-self._leader}


def _find_children() -> list[int]:
    """The system is asked about each process, since /proc may number them for another namespace."""
    children = []
    for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        with suppress(ChildProcessError):
            os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
            children.append(pid)
    return children


def _send_signal(target: int, number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.kill(target, number)


def _set_process_option(option: int, value: int) -> bool:
    """False on a system that has no such options."""
    with suppress(ImportError, AttributeError, OSError):
        import ctypes

        return bool(ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))) == 0)
    return False


def _start_command(command: list[bytes], environment: dict[bytes, bytes]) -> int:
    """It has its session by the time that this returns."""
    started, starting = os.pipe()
    if pid := os.fork():
        os.close(starting)
        os.read(started, 1)
        return pid
    try:
        os.setsid()
        _set_process_option(_PR_SET_PDEATHSIG, signal.SIGTERM)  # for when this program is killed
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execvpe(command[0], command, environment)
    except (OSError, ValueError) as error:
        os.write(2, f"it cannot be started: {error}\n".encode(errors="replace"))
    finally:
        os._exit(_NOT_STARTED)


def _supervise(orders: int) -> int:
    os.set_inheritable(orders, False)
    with open(orders, "rb", closefd=False) as pipe:
        try:
            command, environment = marshal.load(pipe)
        except EOFError:
            return _NOT_STARTED
    signals, signalled = os.pipe()
    os.set_blocking(signalled, False)
    signal.set_wakeup_fd(signalled, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, *_STOPS):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # the thread that started it may block some
    adopts = os.path.isdir("/proc/self") and _set_process_option(_PR_SET_CHILD_SUBREAPER, 1)
    family = _Family(_start_command(command, environment), adopts=adopts)
    for stream in (0, 1):  # so that kontext notices when the command closes them
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    watcher = select.poll()
    for source in (orders, signals):
        watcher.register(source, select.POLLIN)
    while family.collect() and family.status is None:
        if orders in dict(watcher.poll()) or not set(os.read(signals, 512)).isdisjoint(_STOPS):
            break
    # A command that is stopped may exit with 0, and must not pass for one that has finished.
    status = -signal.SIGTERM if family.status is None else family.status
    family.end()
    return status


def _exit_with(status: int) -> None:
    if status < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # SIGKILL takes no handler
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(status)


if __name__ == "__main__":
    _exit_with(_supervise(int(sys.argv[1])))
