"""A server that runs for days: it stays flat, and no message ends it."""

import gc
import os
import re
from pathlib import Path

import pytest

from kontext.adapters.git.repository import CAPACITY
from kontext.app.call import Call
from tests.integration.faults.shop import READS, copy_of, done, workspace
from tests.integration.mcp_client import Server
from tests.repos import entry, new_repo

pytestmark = pytest.mark.slow


def usage(process):
    """Resident kibibytes, threads and open files."""
    status = Path(f"/proc/{process.pid}/status").read_text()
    resident, threads = (int(re.search(rf"{n}:\s*(\d+)", status)[1]) for n in ("VmRSS", "Threads"))
    return resident, threads, len(os.listdir(f"/proc/{process.pid}/fd"))


@pytest.mark.skipif(not os.path.exists("/proc/self/status"), reason="it is measured in /proc")
@pytest.mark.variant
def test_memory_and_open_files_stay_flat_across_more_checkouts_than_the_pool_holds(shop, tmp_path):
    # Large enough that keeping each checkout's entries would show.
    heavy = entry("heavy", "Heavy", "src/**", summary="word " * 60_000)
    original = new_repo(tmp_path / "original", heavy | {"src/a.py": ""})
    clones = [str(copy_of(original, tmp_path / f"clone{n}")) for n in range(5 * CAPACITY)]

    def visit(server, roots):
        for root in roots:
            for _ in range(2):
                assert "Heavy" in server.text("ctx_brief", focus=f"{root}/src/a.py")
            assert "Heavy" in server.text("ctx_log", dir=root, at="HEAD")
            assert server.text("ctx_search", query="begin", kinds="commit", dir=root)
        return usage(server.process)

    with Server(shop) as server:
        resident, threads, files = visit(server, clones[: 3 * CAPACITY])
        later = visit(server, clones[3 * CAPACITY :])
    # The heap takes a few rounds of the pool to settle. Keeping 32 checkouts would add over 30 MB.
    assert later[0] - resident < 12_000
    assert later[1] <= threads + 1 and later[2] == files


@pytest.mark.parametrize("name", READS)
def test_a_call_is_freed_without_waiting_for_the_collector(shop, name):
    def calls():
        return sum(isinstance(each, Call) for each in gc.get_objects())

    opened = workspace(shop)
    gc.collect()
    gc.disable()
    try:
        before = calls()
        done(READS[name](opened))
        assert calls() == before
    finally:
        gc.enable()


def test_broken_messages_do_not_end_the_server(shop):
    with Server(shop) as server:
        for line in (b"", b"not json", b"\xff\xfe", b"[]", b"{}", b"[" * 100_000):
            server.write(line + b"\n")
        for arguments in ({"focus": {"a": 1}}, {"focus": [[1]]}, {"budget_tokens": 1e308}):
            assert "bad_argument" in server.call("ctx_brief", **arguments).text
        assert server.call("ctx_brief", dir="a\0b").is_error
        assert server.call("ctx_log", at="a\0b").is_error
        assert "kx:sessions" in server.text("ctx_brief", focus="web")
