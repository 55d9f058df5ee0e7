"""A host is one module and one line in the registry."""

import json
import os
import subprocess
import sys
from pathlib import Path

from tests.repos import entry, new_repo, save

PROGRAM = [sys.executable, str(Path(__file__).with_name("acme.py"))]


def test_a_made_up_host_is_connected_told_exported_to_and_learnt_from(tmp_path):
    files = {"src/cart.ts": "", **entry("carts", "Carts expire", "src/**")}
    root = new_repo(tmp_path / "repo", files)
    environment = os.environ | {"ACME_HOME": str(tmp_path / "acme")}

    def run(*arguments, **event):
        options = {"cwd": root, "env": environment, "input": json.dumps(event), "text": True}
        return subprocess.check_output([*PROGRAM, *arguments], **options)

    assert "Start Acme here." in run("connect", "acme", "--write", "--hooks")
    assert "kontext" in json.loads((root / ".acme/tools.json").read_text())["helpers"]
    [hook] = json.loads((root / ".acme/hooks.json").read_text())["hooks"]["onTool"]
    assert hook["command"].startswith("kontext hook --host acme")
    assert "Agents: acme (with hooks)" in run("status")

    for tool, given in ("peek", {"document": "src/cart.ts"}), ("terminal", {"cmd": "wc src/*"}):
        said = run("hook", "--host", "acme", acmeEvent="onTool", tool_name=tool, tool_input=given)
        assert "Carts expire" in json.loads(said)["hint"]

    run("export", "acme", "--write")
    [rule] = (root / ".acme/rules").glob("*.rule")
    assert rule.read_text().startswith("---\nscope: src/**\n---\n")

    rows = [{"call": {"document": "src/cart.ts"}}, {"said": "No, never store prices in a cart"}]
    lines = "".join(json.dumps({"acme_folder": str(root)} | row) + "\n" for row in rows)
    save(tmp_path, {"acme/chats/one.log": lines})
    [lead] = json.loads(run("learn", "--from", "sessions", "--json"))["leads"]
    assert lead["paths"] == ["src/cart.ts"] and "in Acme" in lead["reason"]
