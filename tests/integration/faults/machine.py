"""Processes under hardship, in ways that hold for root as well as for other users."""

import os
import pickle
import resource
import signal
import subprocess
import time
import traceback
from contextlib import suppress

import pytest

HANG_GUARD_SECONDS = 60


class Child:
    """A forked copy of this process, in its own process group, running `work`."""

    def __init__(self, work):
        self._outcome, sending = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os.setsid()
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.alarm(HANG_GUARD_SECONDS)
                try:
                    outcome = work(), None
                except BaseException:
                    outcome = None, traceback.format_exc()
                with open(sending, "wb") as pipe:
                    pickle.dump(outcome, pipe)
            finally:
                os._exit(0)
        os.close(sending)

    def result(self):
        """What `work` returned, or `signal.SIGKILL` if that ended it."""
        with open(self._outcome, "rb") as pipe:
            sent = pipe.read()
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        if status == -signal.SIGKILL:
            return signal.SIGKILL
        assert status == 0, f"it hung or crashed: {status}"
        value, failure = pickle.loads(sent)
        assert failure is None, failure
        return value


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


def cap_file_size(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def works(*command):
    with suppress(FileNotFoundError):
        return subprocess.run(command, capture_output=True).returncode == 0
    return False


def without_privilege():
    """The start of a command that has to obey file permissions."""
    prefix = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    if not works(*prefix, "true"):
        pytest.skip("root cannot give up its capabilities here")
    return prefix


def with_own_mounts(folder):
    """The start of a command that may mount what it likes, unseen by other processes."""
    prefix = ["unshare", "--map-root-user", "--mount"]
    if not works(*prefix, "mount", "-t", "tmpfs", "tmpfs", folder):
        pytest.skip("private mounts are not allowed here")
    return prefix


def eventually(condition):
    deadline = time.monotonic() + HANG_GUARD_SECONDS / 4
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()
