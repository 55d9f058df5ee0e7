"""The plugin packages say what `connect` would write."""

import json
import os
from pathlib import Path

import pytest

from kontext import __version__
from kontext.app.mcp.prompts import PROMPTS
from kontext.domain.hosts.hook_edits import merge_hooks
from kontext.domain.hosts.registry import HOSTS
from kontext.domain.hosts.server_edits import merge_server

PLUGINS = Path(__file__).parents[3] / "plugins"


@pytest.mark.parametrize(
    ("name", "manifest", "servers"),
    [
        ("claude", ".claude-plugin/plugin.json", ".mcp.json"),
        ("codex", ".codex-plugin/plugin.json", ".mcp.json"),
        ("gemini", "gemini-extension.json", "gemini-extension.json"),
    ],
)
def test_a_plugin_has_the_hooks_and_the_server_of_its_host(name, manifest, servers):
    def read(file):
        return json.loads((PLUGINS / name / file).read_text())

    host = HOSTS[name]._replace(files=(servers,), servers_key="mcpServers")
    assert read("hooks/hooks.json") == json.loads(merge_hooks(host.hooks, "").unwrap().text)
    connected = json.loads(merge_server(host, "runs", "").unwrap().text)
    assert read(servers)["mcpServers"] == connected["mcpServers"]
    assert read(manifest)["version"] == __version__


@pytest.mark.parametrize("host", ["claude", "codex", "gemini"])
@pytest.mark.parametrize("name", ["bootstrap", "audit"])
def test_a_plugins_skill_is_the_servers_prompt(host, name):
    [(_, description, text)] = [prompt for prompt in PROMPTS if prompt.name == name]
    skill = f"---\nname: {name}\ndescription: {description}\n---\n\n{text}\n"
    file = PLUGINS / host / "skills" / name / "SKILL.md"
    if os.environ.get("KONTEXT_TEST_UPDATE_SNAPSHOTS") == "1":
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(skill)
    assert file.read_text() == skill
