"""Clients that we did not write, set up by `kontext connect` and nothing else."""

import json
import shutil
import subprocess

import pytest

from kontext.app.table import OPERATIONS
from tests.agents import offline
from tests.agents.model import Call, StandInModel
from tests.integration.program import answer
from tests.repos import commit, entry

pytestmark = pytest.mark.slow


def run(command, folder, environment=None):
    finished = subprocess.run(
        command, cwd=folder, env=environment, input="", capture_output=True, text=True, timeout=120
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def test_the_typescript_sdk_lists_and_calls_every_tool(estate):
    has_sdk = (offline.MODULES / "@modelcontextprotocol/sdk").exists()
    offline.require(has_sdk and shutil.which("node"), f"Node and the MCP SDK: {offline.INSTALL}")
    commit(estate.app, "Decide", entry("checked", "It can be checked", "web/**", verify="true"))
    answer(estate.app, "trust", "checked", "--yes")
    project = answer(estate.app, "project", "create", "Shop")["project"]["id"]
    task = answer(estate.app, "task", "create", project, "--message", "Go")["task"]["id"]
    answer(estate.app, "connect", "claude", "--write")
    server = json.loads((estate.app / ".mcp.json").read_text())["mcpServers"]["kontext"]
    samples = {
        **dict.fromkeys(["query", "title", "body", "why", "reason"], "cents"),
        **dict.fromkeys(["uri", "target", "id"], "kx:checked"),
        "ids": ["kx:checked"],
        "kind": "decision",
        "ctx_brief": {"focus": ["billing/lib"]},
        "ctx_route": {"paths": ["lib/invoice.py"]},
        "ctx_task": {"id": task},
    }
    script = offline.MODULES.with_name("call_every_tool.mjs")
    results = json.loads(run(["node", script, json.dumps(server), json.dumps(samples)], estate.app))
    assert results.keys() == {operation.tool for operation in OPERATIONS if operation.tool}
    assert {name: result for name, result in results.items() if result.get("isError")} == {}
    assert all(result["content"][0]["text"] for result in results.values())
    assert "Money is integer cents" in results["ctx_brief"]["content"][0]["text"]


@pytest.mark.variant
def test_opencode_gets_the_submodules_decision_into_its_next_request(estate, tmp_path):
    with StandInModel() as model:
        agent = offline.opencode(tmp_path / "home", model.url)
        answer(estate.app, "connect", "opencode", "--write")
        model.script([Call("kontext_ctx_brief", {"focus": ["billing/lib/invoice.py"]})])
        run([agent.program, "run", "Change the invoice."], estate.app, agent.environment)
    first, second = model.requests
    assert "integer cents" not in json.dumps(first.body)
    assert "kx:billing/cents Money is integer cents" in second.tool_results
