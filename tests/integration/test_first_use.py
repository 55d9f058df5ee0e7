"""Each front door and each dependency, once. `scripts/test-install` runs this on fresh installs."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.integration.agents.bench import Bench
from tests.integration.mcp_client import Server
from tests.integration.program import answer, error, kontext
from tests.integration.workbench import serving
from tests.repos import commit, entry, git, save

AGENT = Path(__file__).parents[1] / "agents/scripted.py"


@pytest.fixture
def shop(tmp_path):
    demo = kontext(tmp_path, "demo", "demo")
    assert "kx:pricing/ties-to-even" in demo.stdout, demo.stderr
    return tmp_path / "demo/shop"


def test_the_server_and_a_hook_answer_from_the_submodule(shop):
    with Server(shop) as server:
        assert "Ties round to the even cent" in server.text("ctx_brief", focus=["src/round.ts"])
    event = {"hook_event_name": "PreToolUse", "session_id": "s", "cwd": str(shop)}
    event |= {"tool_name": "Edit", "tool_input": {"file_path": f"{shop}/pricing/src/round.ts"}}
    told = kontext(shop, "hook", "--host", "claude", stdin=json.dumps(event)).stdout
    assert "Ties round to the even cent" in told


def test_a_review_finds_a_violation_and_runs_no_filter(shop, tmp_path):
    rule = entry("no-eval", "Never evaluate text", "src/*.{ts,js}", forbid="['eval\\(']")
    commit(shop, "Forbid eval", rule | {".gitattributes": "*.ts filter=mark\n"})
    git(shop, "config", "filter.mark.clean", f"touch {shlex.quote(str(tmp_path / 'ran'))}; cat")
    save(shop, dict.fromkeys(["src/cart.ts", "src/new.ts"], "eval(text)\n"))
    os.utime(shop / ".git/index", (1, 1))  # Git now doubts every entry, and would read its file.
    report = answer(shop, "review")
    assert [each["file"] for each in report["violations"]] == ["src/new.ts"]
    assert [each["what"] for each in report["unchecked"]] == ["src/cart.ts"]
    assert not (tmp_path / "ran").exists()


def test_records_are_read_and_settings_are_written(shop):
    record = "1. Cafés close at six\n=====================\n\nStatus\n------\n\nAccepted\n"
    (shop / "docs/adr").mkdir(parents=True)
    (shop / "docs/adr/0001-close.rst").write_bytes(record.encode("cp1252"))
    commit(shop, "Decide")
    assert "Cafés close at six" in kontext(shop, "search", "close").stdout
    answer(shop, "connect", "codex", "--write")
    assert "[mcp_servers.kontext]" in (shop / ".codex/config.toml").read_text()


def test_a_task_and_its_follow_up_complete_and_the_page_shows_them(shop, tmp_path):
    own = {"HOME": str(tmp_path), "AGENT_LOG": str(tmp_path / "agent.log")}
    with Bench(shop, os.environ | own) as bench:
        bench.define('agent = "scripted"')
        bench.define_agent("scripted", sys.executable, AGENT)
        task = bench.task("everything")
        assert bench.run("task", "run", task).returncode == 0
        assert "Fine." in bench.run("task", "send", task, "--message", "again").stdout
        sent = [each["params"]["prompt"][0]["text"] for each in bench.sent("session/prompt")]
        assert [text.split()[0] for text in sent] == ["everything", "again"]
        assert "completed" in json.dumps(serving.Server(bench).call("task list"))


@pytest.mark.parametrize("version", ["2.30.2", "2.4.11", "1.99.0"])
def test_an_older_git_is_refused_before_it_reads_a_file(shop, tmp_path, version):
    script = f'case "$*" in *" version") echo git version {version};; *) : >{tmp_path}/ran;; esac'
    save(tmp_path, {"bin/git": f"#!/bin/sh\n{script}\n"})
    (tmp_path / "bin/git").chmod(0o755)
    old = os.environ | {"PATH": f"{tmp_path}/bin:{Path(shutil.which('kontext')).parent}"}
    refused = error(shop, "review", env=old)
    assert refused["code"] == "git_too_old" and f"{version}, and kontext needs 2.31" in str(refused)
    assert "git_too_old" in str(answer(shop, "status", env=old)["problems"])
    assert not (tmp_path / "ran").exists()
