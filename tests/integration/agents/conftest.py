import sys
from pathlib import Path

import pytest

from tests.integration.agents.bench import Bench
from tests.repos import isolated_environment, new_repo

SCRIPTED = Path(__file__).parents[2] / "agents/scripted.py"
QUIRKS = (
    *("no-system", "no-attachments", "no-load", "no-greeting", "no-login"),
    *("version-2", "modes", "odd-modes", "older"),
)


@pytest.fixture
def bench(tmp_path):
    """A repository with a project in it, and the scripted agent as the user's default."""
    root = new_repo(tmp_path.resolve() / "shop", {"spec.md": "Discounts come before tax.\n"})
    log = {"AGENT_LOG": str(tmp_path / "agent.log")}
    with Bench(root, isolated_environment(tmp_path / "home") | log) as made:
        made.define('agent = "scripted"')
        for quirk in ("scripted", *QUIRKS):
            made.define_agent(quirk, sys.executable, SCRIPTED, quirk)
        yield made
