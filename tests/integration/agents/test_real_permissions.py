"""In the default mode, a real agent keeps the user's denials, and it and its subagents ask."""

import asyncio
import json

import pytest

from kontext.app.agents.runner import Audience, run_task
from kontext.app.session import open_session
from tests.agents import offline
from tests.agents.claude_acp import claude_acp
from tests.agents.model import Call, Say, StandInModel
from tests.integration.agents.bench import Bench
from tests.repos import new_repo, save

pytestmark = pytest.mark.slow

HELPER = """---
description: Helps
mode: subagent
permission:
  edit:
    "*": allow
    "helpers-*": deny
---
Help.
"""


@pytest.fixture
def model():
    with StandInModel() as running:
        yield running


@pytest.fixture
def root(tmp_path):
    return new_repo(tmp_path.resolve() / "shop")


def opencode_bench(root, model, **settings):
    agent = offline.opencode(root.parent / "home", model.url, **settings)
    bench = Bench(root, agent.environment)
    bench.define_agent("opencode", agent.program, "acp")
    return bench


def converse(bench, agent, mode=None, kind="allow_once"):
    """Run a task, and allow whatever does not name rejected.txt. Gives the questions."""
    asked = []

    async def ask(permission):
        asked.append(permission)
        allowing = next(one.id for one in permission.options if one.kind == kind)
        return None if "rejected" in permission.title + permission.input else allowing

    session = open_session(bench.root, bench.environment).unwrap()
    running = run_task(session, bench.task("Work"), Audience(ask=ask), agent=agent, mode=mode)
    assert asyncio.run(asyncio.wait_for(running, 120)).unwrap().failure is None
    return asked


def write(root, name):
    return [Call("write", {"filePath": str(root / name), "content": "text"})]


def touch(name):
    return [Call("bash", {"command": f"touch {name}", "description": "Make it"})]


def delegate(subagent):
    return [Call("task", {"description": "Help", "prompt": "Do it", "subagent_type": subagent})]


def made(root):
    return sorted(file.name for file in root.glob("*.txt"))


def test_opencode_keeps_denials_from_every_place_and_asks_for_the_rest(root, model):
    edits = {"*": "allow", "global-*": "deny", "global-but.txt": "allow"}
    own = {"build": {"permission": {"edit": {"agents-*": "deny"}, "webfetch": "deny"}}}
    save(root, {"opencode.jsonc": '{"permission": {"bash": {"touch project*": "deny"}}} // ours'})
    model.script(
        *(write(root, f"{name}.txt") for name in ("free", "global-a", "agents-a", "global-but")),
        *map(touch, ("touched.txt", "project.txt", "touched.txt", "other.txt")),
    )
    with opencode_bench(root, model, permission={"edit": edits}, agent=own) as bench:
        asked = converse(bench, "opencode", kind="allow_always")  # which lifts no denial
    assert made(root) == ["free.txt", "global-but.txt", "other.txt", "touched.txt"]
    assert [one.title for one in asked] == ["free.txt", "touch touched.txt", "touch other.txt"]
    assert "webfetch" not in model.requests[0].tools


@pytest.mark.parametrize(
    "settings",
    [
        {"permission": {"edit": "deny", "bash": "deny"}},
        {"permission": {"*": "deny", "read": "allow"}},
        {"tools": {"write": False, "bash": False}},
        {"agent": {"ask-first": {"permission": {"edit": "deny", "bash": "deny"}}}},
    ],
)
@pytest.mark.variant
def test_opencode_keeps_a_denial_of_a_whole_tool(root, model, settings):
    model.script(write(root, "written.txt"), touch("touched.txt"))
    with opencode_bench(root, model, **settings) as bench:
        assert not converse(bench, "opencode")
    assert not made(root) and not {"write", "edit", "bash"} & set(model.requests[0].tools)


def test_opencodes_subagents_ask_for_each_edit_and_keep_their_denials(root, model):
    save(root, {".opencode/agents/helper.md": HELPER})
    offline.skip_opencode_install(root / ".opencode")
    model.script(
        *(delegate("general"), write(root, "first.txt"), touch("second.txt"), [Say("Done.")]),
        *(delegate("helper"), write(root, "helpers-a.txt"), write(root, "rejected.txt")),
    )
    with opencode_bench(root, model) as bench:
        asked = converse(bench, "opencode")
    assert made(root) == ["first.txt", "second.txt"]
    assert [one.title for one in asked if one.title.startswith("Subagent")] == [
        "Subagent: edit first.txt",
        "Subagent: bash touch second.txt",
        "Subagent: edit rejected.txt",
    ]
    assert "+text" in asked[1].input


@pytest.mark.variant
def test_opencodes_subagents_do_not_ask_in_a_mode_that_does_not(root, model):
    model.script(delegate("general"), write(root, "first.txt"))
    with opencode_bench(root, model) as bench:
        assert not converse(bench, "opencode", mode="build")
    assert made(root) == ["first.txt"]


def test_claude_keeps_a_denial_and_its_subagent_asks(root, model):
    agent = claude_acp(root.parent / "home", model.url)
    denials = {"permissions": {"deny": ["Edit(denied.txt)", "mcp__kontext__ctx_task"]}}
    save(root, {".claude/settings.json": json.dumps(denials)})
    denied, rejected = (
        [Call("Write", {"file_path": str(root / name), "content": "text"})]
        for name in ("denied.txt", "rejected.txt")
    )
    helping = {"description": "Help", "prompt": "Do it", "run_in_background": False}
    model.script(denied, [Call("Agent", helping | {"subagent_type": "general-purpose"})], rejected)
    with Bench(root, agent.environment) as bench:
        [asked] = converse(bench, "claude")
    assert "rejected.txt" in asked.input and not made(root)
    assert "mcp__kontext__ctx_task" not in model.requests[0].tools
