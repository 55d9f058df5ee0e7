"""Nothing that a verify command starts outlives it, or kontext."""

import os
import select
import shutil
import signal
import subprocess
import sys

import pytest

from kontext.adapters.processes import run_command
from tests.integration.faults.machine import HANG_GUARD_SECONDS, Child
from tests.integration.faults.shop import done, workspace
from tests.repos import entry, save

pytestmark = pytest.mark.slow

_PATIENCE_SECONDS = HANG_GUARD_SECONDS / 6


@pytest.fixture
def lifeline(shop):
    """A pipe that the command's processes all hold, so it ends when the last of them does."""
    os.mkfifo(shop / "lifeline")
    descriptor = os.open(shop / "lifeline", os.O_RDONLY | os.O_NONBLOCK)
    yield descriptor
    os.close(descriptor)


def heard(lifeline):
    return (
        os.read(lifeline, 99) if select.select([lifeline], [], [], _PATIENCE_SECONDS)[0] else None
    )


def trusted(shop, script):
    save(shop, entry("slow", "It is checked", verify="sh check.sh"))
    save(shop, {"check.sh": f"exec 9>lifeline; echo up >&9\n{script}\n"})
    opened = workspace(shop)
    done(opened.trust(["slow"], yes=True))
    return opened


def test_a_hanging_command_is_killed_with_all_its_children(shop, lifeline):
    # `timeout` makes a process group of its own, and `setsid` a session.
    escapes = [start for start in ("timeout 30", "setsid") if shutil.which(start.split()[0])]
    children = "".join(f"{start} sleep 30 & " for start in ["", *escapes])
    opened = trusted(shop, f"trap '' TERM INT HUP; (sleep 30 &); {children} wait")
    [result] = done(opened.verify(["slow"], timeout=1)).results
    assert result.outcome == "failed" and "killed after 1 second" in result.detail
    assert [heard(lifeline), heard(lifeline)] == [b"up\n", b""]
    assert "check failing" in done(opened.read("kx:slow")).text


def test_a_command_that_passes_leaves_no_child_and_waits_for_none(shop, lifeline):
    daemon = "setsid sleep 30 & sleep 0.1" if shutil.which("setsid") else ""
    [result] = done(trusted(shop, f"sleep 30 & {daemon}").verify(["slow"])).results
    assert result.outcome == "passed"
    assert [heard(lifeline), heard(lifeline)] == [b"up\n", b""]


def test_killing_kontext_kills_the_command(shop, lifeline):
    opened = trusted(shop, "sleep 30 & sleep 30")
    child = Child(lambda: opened.verify(["slow"]))
    assert heard(lifeline) == b"up\n"
    os.kill(child.pid, signal.SIGKILL)
    assert child.result() == signal.SIGKILL
    assert heard(lifeline) == b""


def test_a_command_passes_only_if_it_ends_by_itself(tmp_path):
    def run(command):
        return run_command(command, str(tmp_path), os.environ, 1).exit_code

    assert run("trap 'exit 0' TERM; sleep 30 & wait") is None
    assert run("trap 'exit 0' TERM; kill $PPID; sleep 30 & wait") == -signal.SIGTERM
    assert run("trap '' TERM; sleep 30 &") == 0  # though its child is ended only after the limit


_ODD_HOST = """
import os, signal, threading
from kontext.adapters.processes import run_command

def fork_worker():
    open("began").read()
    if not os.fork():
        os.close(living)
        os.read(parents_life, 1)
        os._exit(0)

parents_life, living = os.pipe()
os.mkfifo("began")
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
os.close(0)
print(run_command("sleep 0.1; exit 3", ".", os.environ, 30).exit_code)
threading.Thread(target=fork_worker, daemon=True).start()
print(run_command(": >began; sleep 300", ".", os.environ, 1).exit_code)
"""


def test_a_program_that_blocks_signals_has_no_input_and_forks_can_run_a_command(tmp_path):
    host = [sys.executable, "-c", _ODD_HOST]
    said = subprocess.check_output(host, cwd=tmp_path, timeout=HANG_GUARD_SECONDS)
    assert said.split() == [b"3", b"None"]


def test_endless_output_is_cut_and_input_is_empty(shop, lifeline):
    opened = trusted(shop, r"cat; yes $(printf '\033[2J')")
    [result] = done(opened.verify(["slow"], timeout=1)).results
    assert "[2J" in result.output and "\x1b" not in result.output
    assert len(result.output) < 10_000
