"""A real host keeps its model working, once, for a rule that the turn has broken."""

from itertools import pairwise

import pytest

from tests.agents.headless import Claude, Codex, Copilot, Gemini
from tests.agents.model import Say, StandInModel
from tests.integration.program import answer
from tests.repos import entry, new_repo, save

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", [Claude, Codex, Copilot, Gemini], ids=lambda kind: kind.name)
def test_the_model_hears_after_a_failing_command_and_at_the_end(kind, tmp_path):
    rule = entry("no-pickle", "Never load <pickles>", "src/**", forbid="[pickle]")
    script = {"make.sh": "echo pickle > src/made.py\n"}
    root = new_repo(tmp_path.resolve() / "shop", rule | script | {"src/old.py": ""})
    save(root, {"src/old.py": "pickle\n"})
    with StandInModel() as model:
        host = kind(tmp_path / "home", model, root)
        answer(root, "connect", host.name, "--write", "--hooks")
        model.script([host.shell("echo pickle > src/a.py; sh make.sh; false")])
        if kind is Claude:
            model.script([host.subagent("Look")], [host.shell("echo pickle | tee src/sub.py")])
            model.script([Say("Seen.")], [Say("Seen again.")])
        host.ask(root, "Write beside src/old.py")  # The entry is told for the file that is named.

    def count(text):
        """1 for each request that adds the text. Claude Code gives a hook's reason twice."""
        times = [0, *(request.text.count(text) for request in model.requests)]
        return [int(later > earlier) for earlier, later in pairwise(times)]

    assert not any(count("src/old.py:1")) and "As you were told" in model.requests[1].text
    if kind is Claude:
        assert count("src/sub.py:1") == [0, 0, 0, 1, 1, 0, 1]
        del model.requests[2:6]
    assert (count("src/a.py:1"), count("src/made.py:1")) == ([0, 1, 1], [0, 0, 1])
    first = model.requests[0].text
    assert ("stand for the less-than" in first) == ("&lt;pickles" in first) == (kind is Gemini)
