"""Claude Code behind its ACP adapter, set up to run offline."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.agents.offline import INSTALL, MODULES, OfflineAgent, require
from tests.repos import isolated_environment

_SWITCHES = (
    *("DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING"),
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
)


def claude_acp(home, model_url):
    """With the adapter on PATH, as the preset expects it, beside the Node 22 that it needs."""
    program = MODULES / ".bin/claude-agent-acp"
    require(program.exists(), f"the Claude adapter: {INSTALL}")
    node = shutil.which("node", path=os.environ.get("KONTEXT_TEST_NEW_NODE"))
    version = subprocess.check_output([node, "--version"], text=True) if node else "v0"
    is_new = int(version[1:].partition(".")[0]) >= 22
    require(is_new, "Node 22 or later, on PATH or in the folder $KONTEXT_TEST_NEW_NODE")
    folder = Path(home, "bin")
    folder.mkdir(parents=True)
    for each in (program, Path(node)):
        (folder / each.name).symlink_to(each)
    environment = isolated_environment(home) | dict.fromkeys(_SWITCHES, "1")
    environment["PATH"] = os.pathsep.join([str(folder), environment["PATH"]])
    model = {"ANTHROPIC_BASE_URL": model_url.removesuffix("/v1"), "ANTHROPIC_API_KEY": "dummy"}
    return OfflineAgent(str(folder / program.name), environment | model)
