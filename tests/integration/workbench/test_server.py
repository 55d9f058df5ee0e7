"""The server, with no browser: whom it answers, what it offers, and how it ends."""

import json
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from kontext.app.workbench.markdown import render_html
from tests.integration.agents.bench import eventually, is_gone
from tests.repos import add_submodule, commit, entry, git, new_repo

pytestmark = pytest.mark.slow


def status(server, *arguments, **headers):
    with server.request(*arguments, **headers) as response:
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        return response.status


def test_only_its_own_page_with_the_token_is_answered(server):
    listing = ("POST", "/api/project/list", "{}")
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}", server.address)
    for asked in [("GET", "/"), ("GET", "/static/main.js"), ("GET", "/api/events"), listing]:
        assert status(server, *asked) == 200
        assert status(server, *asked, Authorization="") == 401
        assert status(server, *asked, Authorization="Bearer é") == 401
        assert status(server, *asked, Host=f"foreign.example:{server.port}") == 403
        for origin in ("http://foreign.example", "null", f"http://127.0.0.1:{server.port + 1}"):
            assert status(server, *asked, Origin=origin) == 403

    with server.request("GET", f"/?token={server.token}", Authorization="") as opened:
        cookie = opened.headers["Set-Cookie"].partition(";")[0]
    assert server.token not in cookie
    assert status(server, "GET", "/?project=project-1", Authorization="", Cookie=cookie) == 200
    assert status(server, *listing, Authorization="", Cookie=cookie) == 401
    for query in ("token=wrong", f"token=wrong&token={server.token}"):
        assert status(server, "GET", f"/?{query}", Authorization="", Cookie=cookie) == 401


def test_an_entry_that_cannot_be_staged_leaves_nothing_behind(bench, server):
    def accept(title, promote=True):
        return server.call("learn accept", kind="learning", title=title, body="B", promote=promote)

    def list_left():
        kept = bench.workspace.inbox(closed=True).unwrap().items
        return [(each.title, each.state) for each in kept], git(bench.root, "status", "-s", "-uall")

    assert "error" in accept("With no store") and list_left() == ([], "")
    commit(bench.root, "Start", {".ai/kontext.toml": "", ".gitattributes": ".ai/*/* filter=no"})
    git(bench.root, "config", "filter.no.required", "true")  # so git refuses the written file
    assert "error" in accept("Not staged") and list_left() == ([], "")
    accept("Filed before", promote=False)
    assert "error" in accept("Filed before") and list_left() == ([("Filed before", "open")], "")
    git(bench.root, "config", "filter.no.required", "false")
    assert accept("Not staged")["entries"]


def test_bad_requests_are_refused_by_name(server):
    for operation in ("trust", "verify", "connect", "hooks install", "task report", "nothing"):
        assert server.call(operation)["error"]["code"] == "unknown_operation"
    assert server.call("inbox", action="edit")["error"]["code"] == "unknown_operation"
    for body in ("", "[]", "{", b"\xff", "[" * 100_000):
        assert status(server, "POST", "/api/project/list", body) == 400
    assert status(server, "POST", "/api/markdown", json.dumps({"text": "x" * 2**20})) == 413
    assert status(server, "GET", "/api/events?size=none") == 400
    for operation, values in [
        ("project list", {"dri": "."}),
        ("project create", {"name": {}}),
        ("task stop", {}),
        ("knowledge list", {"kind": "rumour"}),
        ("knowledge judge", {"ref": "kx:a"}),
        ("task run", {"id": "task-1", "agent": []}),
    ]:
        assert server.call(operation, **values)["error"]["code"] == "bad_argument"
    assert server.call("task stop", id="task-9")["error"]["code"] == "unknown_task"
    unasked = server.call("task answer", id="task-9", question="q", option="yes")
    assert unasked["error"]["code"] == "unknown_question"


def test_it_says_why_it_cannot_start(bench, server, tmp_path):
    assert "port_unavailable" in bench.run("workbench", "--no-open", "--port", server.port).stderr
    assert "-C DIR" in bench.run("-C", tmp_path, "workbench", "--no-open").stderr
    program = "import sys, kontext.__main__ as it; sys.modules['uvicorn'] = None; it.main()"
    bare = subprocess.run([sys.executable, "-c", program, "workbench"], capture_output=True)
    assert bare.returncode == 1 and b"`workbench` extra" in bare.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_stopping_the_server_stops_its_agents(bench, server, number):
    task = server.call("task start", project=bench.project, message="wait")["task"]["id"]
    agent = eventually(lambda: bench.sent("session/prompt"))[0]["pid"]
    with server.request("GET", f"/api/events?task={task}") as stream:
        assert server.stop(number) == 0
        assert stream.read().endswith(b"event: closing\ndata: {}\n\n")
    assert is_gone(agent) and bench.show(task).state == "cancelled"


def test_a_turn_that_the_terminal_ran_is_loaded_from_the_agent(bench, server):
    task = server.call("task start", project=bench.project, message="One")["task"]["id"]
    server.frame(task, lambda frame: frame["task"]["state"] == "completed" and not frame["phase"])
    assert bench.run("task", "send", task, "--message", "Two").returncode == 0
    frame = server.frame(task, lambda frame: len(frame["order"]) == 4)
    assert [item["text"] for item in frame["items"]] == ["One", "Fine.", "Two", "Fine."]


def test_a_message_sent_during_a_stop_goes_after_it_and_alone(bench, server):
    task = server.call("task start", project=bench.project, message="deaf")["task"]["id"]
    eventually(lambda: bench.sent("session/prompt"))
    with ThreadPoolExecutor() as pool:
        pool.submit(server.call, "task stop", id=task)
        server.frame(task, lambda frame: frame["phase"] in ("stopping", None))
        server.call("task send", id=task, message="Instead")
    eventually(lambda: bench.deliveries(task)[1] not in ("queued", "sending"))
    assert bench.deliveries(task) == ["stopped", "answered"]


def test_pinned_text_is_whole_and_instructions_can_be_cleared(bench, server):
    git(bench.root, "worktree", "add", "-b", "side", side := bench.root.parent / "side")
    commit(side, "Explain", {"long.md": (text := "Many words.\n" * 3000)})
    asset = bench.asset(side / "long.md")
    git(bench.root, "worktree", "remove", side)
    assert server.call("project pinned-text", project=bench.project, item=asset)["text"] == text
    cleared = server.call("project configure", project=bench.project, instructions="")
    assert cleared["project"]["instructions"] == ""


def test_the_library_has_what_can_be_pinned(bench, tmp_path):
    files = {"a/SKILL.md": "Do.", ".env": "A=1"} | entry("cents", "Money is in cénts")
    add_submodule(bench.root, new_repo(tmp_path / "origin", files), "sub")

    def names(*arguments):
        return [item["name"] for item in bench.answer("project", "library", *arguments)["items"]]

    assert names() == ["sub/.ai/decisions/cents.md", ".gitmodules", "spec.md", "sub/a/SKILL.md"]
    assert names("--search", "MONEY in cents") == ["sub/.ai/decisions/cents.md"]
    assert names("--skills") == ["sub/a/SKILL.md"]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "[a](javascript:alert(1)) <javascript:alert(1)> [b](/api/x) [c](//host.example)",
        "![a](https://host.example/a.png) ![b](data:image/png;base64,AA)",
        '[a](https://host.example/"onclick="x\ud83d)',
        '```"><script>\nx\n```',
        "| a |\n|--:|\n| b |",
    ],
)
def test_markdown_runs_nothing_and_loads_nothing(text):
    for tag, attributes in re.findall(r"<(\w+)([^>]*)>", render_html(text)):
        assert tag not in ("script", "img")
        named = dict(re.findall(r'(\w+)="([^"]*)"', attributes))
        assert set(named) <= {"href", "title", "target", "rel", "class"}
        assert named.get("href", "https://").startswith("https://")
