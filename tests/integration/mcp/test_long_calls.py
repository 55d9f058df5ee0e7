"""Calls that are long in time or in text: cancelling, progress and pages."""

import os
import re
from contextlib import suppress
from urllib.parse import quote

import pytest

import kontext
from kontext.adapters.errors import Cancelled, allow_cancelling
from kontext.adapters.state.file import StateFile
from tests.integration.faults.machine import eventually
from tests.integration.mcp_client import Server
from tests.repos import entry, git, new_repo, save

LONG = "".join(f"Line {number} of a long reason.\n" for number in range(2000))


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """With a git that hangs, and gives its process id, for as long as the file `hang` exists."""
    base = tmp_path_factory.mktemp("long")
    files = {"a.py": ""} | entry("long", "Long", body=LONG, folder="learnings")
    files |= entry("quick", "Quick", folder="learnings", verify="exit 0")
    files |= entry("slow", "Slow", folder="learnings", verify="echo $$ >../pid; exec sleep 100")
    for number in range(300):
        files |= entry(f"rule-{number}", f"Mail {number} " + "is retried " * 6)
    root = new_repo(base / "app", files)
    kontext.open(root).unwrap().trust(["quick", "slow"], yes=True).unwrap()
    hang = f"[ -e {base}/hang ] && echo $$ >{base}/pid && exec sleep 100"
    save(base, {"bin/git": f'#!/bin/sh\n{hang}\nPATH=${{PATH#*:}} exec git "$@"\n'})
    (base / "bin/git").chmod(0o755)
    with Server(root, env=os.environ | {"PATH": f"{base}/bin:{os.environ['PATH']}"}) as server:
        yield server, root


def cancel_once_running(server, root, pending):
    file = root.parent / "pid"
    pid = int(eventually(lambda: file.exists() and file.read_text()))
    file.unlink()
    server.notify("notifications/cancelled", requestId=pending.id)

    def has_ended():
        try:
            os.kill(pid, 0)
        except ProcessLookupError:
            return True
        return False

    assert eventually(has_ended)


def test_a_cancelled_verify_is_killed_and_records_nothing(served):
    server, root = served
    cancel_once_running(server, root, server.start("ctx_verify", ids=["quick", "slow"]))
    server.text("ctx_inbox")
    assert git(root, "status", "--porcelain") == ""


def test_a_cancelled_call_ends_its_git_and_begins_no_change(served):
    server, root = served
    save(root.parent, {"hang": ""})
    cancel_once_running(server, root, server.start("ctx_confirm", ids=["quick"]))
    (root.parent / "hang").unlink()
    server.text("ctx_inbox")
    assert git(root, "status", "--porcelain") == ""


@pytest.mark.parametrize("is_early", [True, False])
def test_a_capture_is_cancelled_whole_or_carried_out_whole(tmp_path, is_early):
    workspace = kontext.open(new_repo(tmp_path, {".ai/kontext.toml": ""})).unwrap()
    state = StateFile(f"{tmp_path}/.git")

    def is_cancelled():
        if is_early:
            return state.exists
        with state.reading() as db:
            return bool(db.execute("SELECT 1 FROM candidates").fetchone())

    with suppress(Cancelled), allow_cancelling(is_cancelled):
        workspace.capture("learning", "Whole", promote=True)
    states = [item.state for item in workspace.inbox(closed=True).unwrap().items]
    assert states == ([] if is_early else ["promoted"])


def test_a_first_index_reports_progress_that_only_grows(served):
    server, _ = served
    call = {"name": "ctx_search", "arguments": {"query": "mail"}, "_meta": {"progressToken": "t"}}
    assert "rule-" in server.request("tools/call", call)["result"]["content"][0]["text"]
    steps = [each["params"] for each in server.notifications]
    assert [step["progress"] for step in steps] == list(range(1, len(steps) + 1))
    assert any(step["message"].startswith("Indexing app") for step in steps)


def test_the_pages_of_a_log_hold_every_entry_once(served):
    server, root = served
    pages = [server.text("ctx_log")]
    while more := re.search(r"Pass offset (\d+)", pages[-1]):
        pages.append(server.text("ctx_log", offset=int(more[1])))
    whole = [each.ref for each in kontext.open(root).unwrap().log().unwrap().entries]
    assert len(pages) > 1 and max(map(len, pages)) < 20_200
    assert re.findall(r"kx:rule-\d+", "\n".join(pages)) == whole and len(whole) == 300
    assert "past the 300" in server.text("ctx_log", offset=300)
    last = server.request("resources/list", {"cursor": "200"})["result"]["resources"]
    assert len(last) == 104


@pytest.mark.parametrize("ref", ["kx:long", "long"])
def test_a_resource_is_a_whole_entry(served, ref):
    read = served[0].request("resources/read", {"uri": f"kontext://entry/{quote(ref)}"})
    assert LONG.strip() in read["result"]["contents"][0]["text"]


@pytest.mark.parametrize(
    "uri", ["a.py", "kx:long", "file:a.py", "kontext://entry/file%3Aa.py", "kontext://entry/a.py"]
)
def test_nothing_else_is_a_resource(served, uri):
    assert "error" in served[0].request("resources/read", {"uri": uri})
