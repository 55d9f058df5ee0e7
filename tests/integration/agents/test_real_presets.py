"""Each preset in a repository that `connect` has set up: its task, its mode, model and login."""

import asyncio
import json

import pytest

from kontext.app.agents.keeping import KeptAgents
from kontext.app.agents.runner import Audience, run_task
from kontext.app.session import open_session
from tests.agents import offline
from tests.agents.claude_acp import claude_acp
from tests.agents.model import Call, Say, StandInModel
from tests.integration.agents.bench import INSTRUCTIONS, Bench
from tests.integration.agents.test_removed_worktrees import replay
from tests.repos import git, new_repo

pytestmark = pytest.mark.slow

SPEC = "Discounts come before tax."
AGENTS = {"opencode": offline.opencode, "codex": offline.codex, "claude": claude_acp}


@pytest.fixture
def model():
    with StandInModel() as running:
        yield running


@pytest.fixture
def bench(name, model, tmp_path):
    agent = AGENTS[name](tmp_path / "home", model.url)
    with Bench(new_repo(tmp_path.resolve() / "shop", {"spec.md": SPEC}), agent.environment) as made:
        if name != "claude":
            made.define_agent(name, agent.program, *["acp"] * (name == "opencode"))
        if name == "codex":  # which reads a project's own configuration only if it is trusted
            with (tmp_path / "home/.codex/config.toml").open("a") as settings:
                settings.write(f'\n[projects."{made.root}"]\ntrust_level = "trusted"\n')
        made.workspace.connect(name, write=True).unwrap()
        yield made


def ask_for_task(name):
    if name == "codex":
        return Call("ctx_task", {}, "mcp__kontext")
    return Call("kontext_ctx_task" if name == "opencode" else "mcp__kontext__ctx_task", {})


def write(name, file):
    if name == "codex":
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {file}\n+text\n*** End Patch")
    if name == "opencode":
        return Call("write", {"filePath": str(file), "content": "text"})
    return Call("Write", {"file_path": str(file), "content": "text"})


def answers(ran):
    return [item["answer"] for item in ran["items"] if item["type"] == "permission"]


def results(request):
    """Claude's tool results are parts of the user's messages."""
    return request.tool_results + str(request.body.get("messages", [])[2:])


@pytest.mark.parametrize("name", [pytest.param("opencode", marks=pytest.mark.variant), "codex"])
def test_the_agent_can_ask_for_its_task_and_must_ask_before_it_edits(name, bench, model):
    file = bench.root / "new.txt"
    model.script([ask_for_task(name)], [write(name, file)])
    choice = ["--model", "gpt-5.5"] * (name == "codex")  # an unknown model gets no `apply_patch`
    ran = bench.run("task", "run", bench.task("Work"), "--agent", name, "--json", *choice)
    assert INSTRUCTIONS in model.requests[1].tool_results
    assert answers(json.loads(ran.stdout)) == ["denied"] and not file.exists()
    items = json.loads(ran.stdout)["items"]
    edits = [one for one in items if one["type"] == "permission" or one.get("kind") == "edit"]
    assert [one["title"] for one in edits] == ["new.txt"] * 2
    assert edits[1]["input"].count("+text") == 1


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_always_allow_lasts_to_the_next_turn_and_the_terminal_can_take_over(name, bench, model):
    file, asked = bench.root / "new.txt", []
    model.script(*[[write(name, file)], [Say("Written.")]] * 2)
    chosen = "gpt-5.5" if name == "codex" else "haiku"
    task = bench.workspace.task_create(bench.project, "Work", model=chosen).unwrap().task.id
    session = open_session(bench.root, bench.environment).unwrap()
    kept = KeptAgents(str(bench.root / ".git/kontext/runners"))

    async def ask(permission):
        asked.append(permission)
        return next(one.id for one in permission.options if one.kind == "allow_always")

    async def run(events):
        ending = await run_task(session, task, Audience(events.append, ask), agent=name, kept=kept)
        assert ending.unwrap().failure is None
        return {event.type: event for event in events}

    async def serve():
        try:
            first = await run([])
            file.unlink()
            bench.workspace.task_queue(task, "Again").unwrap()
            second = await run([])
            assert len(asked) == 1 and file.exists()
            assert second["usage"].input_tokens == first["usage"].input_tokens
            assert second["user"].has_grants and second["user"].model == chosen
            bench.workspace.task_queue(task, "As usual", model="").unwrap()
            assert (await run([]))["user"].model not in (chosen, "default")
            assert chosen not in model.requests[-1].body["model"]
            return await asyncio.to_thread(bench.answer, "task", "history", task)
        finally:
            await kept.dismiss()

    said = [one["text"] for one in asyncio.run(serve())["items"] if one["type"] == "answer"]
    assert said == ["Written.", "Written.", "Understood."], "no notice passes for its words"


@pytest.mark.parametrize("name", ["claude"])
def test_claude_gets_its_context_and_edits_unasked_only_in_a_mode_for_that(name, bench, model):
    file, task = bench.root / "new.txt", bench.task("Work", bench.asset())
    model.script([ask_for_task(name)], [write(name, file)])

    ran = bench.answer("task", "run", task, "--agent", name)

    first = model.requests[0]
    assert INSTRUCTIONS in first.system and INSTRUCTIONS not in first.user
    assert SPEC in first.user and SPEC not in first.system
    assert INSTRUCTIONS in results(model.requests[1])
    assert answers(ran) == ["denied"] and not file.exists()

    model.script([write(name, file)], [Say("Written.")])
    choices = ["--mode", "acceptEdits", "--model", "haiku"]
    sent = bench.answer("task", "send", task, "--message", "Go ahead", *choices)

    last = model.requests[-1]
    assert not answers(sent) and file.read_text() == "text"
    assert "haiku" in last.body["model"] and "haiku" not in first.body["model"]
    assert INSTRUCTIONS in last.system and SPEC in last.user
    items = bench.answer("task", "history", task)["items"]
    assert [item["text"] for item in items if item["type"] == "user"] == ["Work", "Go ahead"]


@pytest.mark.parametrize("name", ["claude"])
@pytest.mark.variant
def test_claude_without_a_key_names_the_command_that_logs_in(name, bench, model):
    key, task = bench.environment.pop("ANTHROPIC_API_KEY"), bench.task("Work", bench.asset())
    error = bench.error("task", "run", task, "--agent", name)
    assert error["code"] == "login_required"
    assert "claude-agent-acp --cli auth login --console" in error["message"]
    bench.environment["ANTHROPIC_API_KEY"] = key
    bench.answer("task", "run", task)
    assert model.requests[-1].user.count(SPEC) == 1


@pytest.mark.parametrize(
    "name", ["claude", "codex", pytest.param("opencode", marks=pytest.mark.variant)]
)
def test_the_conversation_is_read_after_its_worktree_is_gone(name, bench, model):
    task = bench.workspace.task_create(bench.project, "Work", worktree=True).unwrap().task
    model.script([Say("All done here.")])
    bench.answer("task", "run", task.id, "--agent", name)
    bench.workspace.worktree_remove(task.checkout, discard=True).unwrap()
    assert "All done here." in replay(bench, task)


@pytest.mark.variant
@pytest.mark.parametrize("name", AGENTS)
def test_after_a_move_the_conversation_goes_on_there_or_is_refused(name, bench, model, tmp_path):
    task = (
        bench.workspace.task_create(bench.project, "Mind the walrus", worktree=True).unwrap().task
    )
    bench.answer("task", "run", task.id, "--agent", name)
    git(bench.root, "worktree", "move", task.checkout, tmp_path / "moved")
    if name == "opencode":
        assert bench.error("task", "send", task.id, "--message", "More")["code"] == "session_bound"
        git(bench.root, "worktree", "move", tmp_path / "moved", task.checkout)
        bench.answer("task", "run", task.id)
    else:
        bench.answer("task", "send", task.id, "--message", "More")
    assert "walrus" in model.requests[-1].user and "More" in model.requests[-1].user
