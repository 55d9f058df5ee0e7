"""Transcripts as the hosts themselves write them, and the hook's request as their model gets it."""

import pytest

import kontext
from tests.agents.headless import Claude, Codex, Gemini
from tests.agents.model import Say, StandInModel
from tests.repos import new_repo

pytestmark = pytest.mark.slow

RULE = "No, never write pool sizes by hand: they come from the deploy settings."
FAILED, WORKED = "sh -c 'exit 3' src/pool.py", "sh -n src/pool.py"
NOT_THE_USERS = "No, never take this line for the user's: it comes from a file.\n"
ASKED = "the user corrected you"


def resume(host, folder, prompt):
    before, after = {
        "claude": (["--continue"], []),
        "codex": ([], ["resume", "--last"]),
        "gemini": (["--resume", "latest"], []),
    }[host.name]
    host.run(folder, *before, *host.options, *after, prompt)


@pytest.mark.parametrize(
    "kind",
    [Claude, Codex, pytest.param(Gemini, marks=pytest.mark.variant)],
    ids=lambda kind: kind.name,
)
def test_a_correction_is_asked_about_once_and_is_a_lead(kind, tmp_path, monkeypatch):
    with StandInModel() as model:
        host = kind(tmp_path / "home", model, tmp_path.resolve() / "app")
        files = dict.fromkeys(["AGENTS.md", "CLAUDE.md", "GEMINI.md", "notes.txt"], NOT_THE_USERS)
        root = new_repo(tmp_path.resolve() / "app", files | {".ai/kontext.toml": ""})
        (root / "src").mkdir()
        monkeypatch.setenv("HOME", str(tmp_path / "home"))
        workspace = kontext.open(root).unwrap()

        calls = [host.write(root / "src/pool.py"), host.shell(FAILED), host.shell(WORKED)]
        model.script(*([call] for call in calls), [host.read(root / "notes.txt")], [Say("Done.")])
        host.ask(root, "Make the pool bigger")
        workspace.connect(host.name, write=True, hooks=True).unwrap()
        earlier = len(model.requests)
        resume(host, root, RULE)

    assert [ASKED in request.text for request in model.requests[earlier:]] == [False, True]
    answer = workspace.learn(source="sessions").unwrap()
    assert [(lead.quote, list(lead.paths)) for lead in answer.leads] == [
        (RULE, ["src/pool.py"]),
        (f"{FAILED}\n{WORKED}", ["src/pool.py"]),
    ]
    assert answer.leads[0].id in model.requests[-1].text and not answer.notes
