"""A real host tells its model of a broken rule after the edit, and once more before it stops."""

import pytest

from tests.agents.headless import Codex
from tests.agents.model import StandInModel
from tests.integration.program import answer
from tests.repos import entry, new_repo

pytestmark = pytest.mark.slow


def test_the_model_hears_twice(tmp_path):
    rule = entry("no-pickle", "Never load pickles", "src/**", forbid="[pickle]")
    root = new_repo(tmp_path.resolve() / "shop", rule | {"src/old.py": ""})
    with StandInModel() as model:
        host = Codex(tmp_path / "home", model, root)
        answer(root, "connect", host.name, "--write", "--hooks")
        model.script([host.shell("echo 'pickle.load(f)' > src/a.py")])
        host.ask(root, "Write")
        assert [request.text.count("src/a.py:1") for request in model.requests] == [0, 1, 2]
