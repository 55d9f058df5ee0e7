"""The hosts themselves, judged by the requests that reach the stand-in model."""

import json
import os
import shutil
from pathlib import Path

import pytest

from kontext.adapters.hook_listener import find_servers
from tests.agents.headless import Claude, Codex, Copilot, Gemini, OpenCode
from tests.agents.model import Say, StandInModel
from tests.agents.wire import Call, Fill
from tests.integration.program import answer
from tests.repos import add_submodule, entry, new_repo, save

pytestmark = pytest.mark.slow

REPOSITORY = Path(__file__).parents[3]
WAYS = ("prompted", "read", "edited", "shelled")
BRIEF = "Carts expire after a day"


def by_name(*kinds, variants=()):
    slower = (pytest.param(kind, marks=pytest.mark.variant) for kind in variants)
    return pytest.mark.parametrize("kind", [*kinds, *slower], ids=lambda kind: kind.name)


@pytest.fixture
def model():
    with StandInModel() as running:
        yield running


@pytest.fixture
def host(kind, model, tmp_path):
    return kind(tmp_path / "home", model, tmp_path.resolve() / "shop")


@pytest.fixture
def shop(host, tmp_path):
    """Its submodule has an entry for each way in which an agent may come to a file."""
    files = {"other.py": ""}
    for way in WAYS:
        files |= {f"{way}/a.py": "old\n"} | entry(way, f"Mind what is {way}", f"{way}/**")
    own = {"cart/cart.py": ""} | entry("carts", BRIEF, "cart/**")
    root = new_repo(tmp_path.resolve() / "shop", own)
    add_submodule(root, new_repo(tmp_path / "origin", files), "libs/pricing")
    return root


def work(host, model, shop, folder):
    """One run that comes to a file in each way, and then captures."""
    pricing = os.path.relpath(shop / "libs/pricing", folder)
    note = {"kind": "learning", "title": "Rounding drifts", "body": "Seen in an audit."}
    model.script(
        [host.read(shop / "libs/pricing/read/a.py")],
        [host.write(shop / "libs/pricing/edited/new.py")],
        [host.shell(f"cd {pricing} && cat 'shelled/a.py' | wc -l")],
        [host.tool("ctx_capture", **note, paths=[str(shop / "libs/pricing/other.py")])],
    )
    servers = []
    model.on_request = lambda _: servers.append(find_servers(host.environment, str(folder)))
    host.ask(folder, f"Review {pricing}/prompted/a.py, please.")
    # Its server answers the hooks of every tool, also where the tool itself runs in a sandbox.
    counts = [sum(server.answered for server in each) for each in servers[:4]]
    assert counts == sorted(set(counts)), counts
    assert "ctx_capture" in json.dumps(model.requests[0].body["tools"])  # not behind a search
    assert "ctx_task" not in json.dumps(model.requests[0].body["tools"])
    for step, request in enumerate(model.requests[:5]):
        times = {way: request.text.count(f"Mind what is {way}") for way in WAYS}
        assert times == {way: int(at <= step) for at, way in enumerate(WAYS)}
        assert request.text.count(BRIEF) == 1
    assert (shop / "libs/pricing/edited/new.py").exists()
    assert "Rounding drifts" in json.dumps(answer(shop / "libs/pricing", "inbox"))


@by_name(Claude, Codex, Copilot, Gemini, OpenCode)
def test_connect_alone_brings_each_entry_once_and_a_capture_lands(host, model, shop):
    answer(shop, "connect", host.name, "--write", "--hooks")
    work(host, model, shop, shop)


@by_name(variants=[Copilot])
def test_nothing_is_told_twice_where_a_host_loads_two_files(host, model, shop):
    for name in ("claude", "copilot"):
        answer(shop, "connect", name, "--write", "--hooks")
    work(host, model, shop, shop)


@by_name(Claude, variants=[Copilot, OpenCode])
def test_a_subagent_is_told_for_itself(host, model, shop):
    borrowed = "claude" if host.name == "copilot" else host.name
    answer(shop, "connect", borrowed, "--write", "--hooks")
    read = [host.read(shop / "libs/pricing/read/a.py")]
    model.script(read, [host.subagent("Look around")], read, [Say("Seen.")])
    host.ask(shop, "Delegate")
    _, parent, first, second, *_ = (request.text for request in model.requests)
    assert BRIEF in parent and "Mind what is read" in parent
    assert "Delegate" not in model.requests[2].user
    assert BRIEF in first and "Mind what is read" not in first and "Mind what is read" in second


@by_name(variants=[Gemini])
def test_gemini_resumes_with_the_first_prompt_and_one_brief(host, model, shop):
    answer(shop, "connect", host.name, "--write", "--hooks")
    host.ask(shop, "First words")
    host.run(shop, "--resume", "latest", *host.options, "Go on")
    counts = [(it.text.count("First words"), it.text.count(BRIEF)) for it in model.requests]
    assert counts == [(1, 1), (1, 1)]


@by_name(variants=[Gemini])
def test_gemini_tells_a_subagent_and_compacts_unannounced_beside_another_hook(host, model, shop):
    feedback = json.dumps({"decision": "block", "reason": "No, never skip the linter: run it."})
    command = f"test -e blocked || {{ touch blocked; echo '{feedback}'; }}"
    hooks = {"AfterAgent": [{"hooks": [{"type": "command", "command": command}]}]}
    save(shop, {".gemini/settings.json": json.dumps({"hooks": hooks})})
    answer(shop, "connect", host.name, "--write", "--hooks")
    read = [host.read(shop / "libs/pricing/read/a.py")]
    finish = Call("complete_task", {"result": {"response": "Seen."}})
    model.script(read, [host.subagent("Look around")], read, [finish], read)
    model.script([Say(os.urandom(9000).hex())], [*read, Fill()], read, [Say("Linted.")])
    host.ask(shop, "Delegate")
    told = [(BRIEF in it.text, "Mind what is read" in it.text) for it in model.requests]
    assert told[2:4] == [(False, False), (True, True)]  # the subagent
    assert told[7:] == [(False, False), (True, True)]  # after the compaction, and nothing is asked
    assert answer(shop, "learn", "--from", "sessions", env=host.environment)["leads"] == []


@by_name(variants=[Copilot, OpenCode])
def test_a_teammate_without_kontext_works_as_before(host, model, shop):
    for name in ("claude", host.name):
        answer(shop, "connect", name, "--write", "--hooks")
    folders = host.environment["PATH"].split(os.pathsep)
    without = (folder for folder in folders if not shutil.which("kontext", path=folder))
    host.environment["PATH"] = os.pathsep.join(without)
    model.script([host.write(shop / "cart/new.py", "more than a pipe holds\n" * 20_000)])
    host.ask(shop, "Write")
    assert (shop / "cart/new.py").exists() and BRIEF not in model.requests[-1].text


@by_name(Codex)
def test_the_sandbox_sends_a_capture_to_the_tool(host, model, shop):
    model.script([host.shell("kontext capture --kind learning --title Drift --body Seen.")])
    host.ask(shop, "Capture")
    said = model.requests[1].tool_results
    assert "sandbox" in said and "ctx_capture" in said


@by_name(variants=[Codex])
def test_the_first_request_waits_for_a_slow_server(host, model, shop):
    answer(shop, "connect", host.name, "--write")
    file = shop / ".codex/config.toml"
    slow = 'command = "sh"\nargs = ["-c", "sleep 2; exec kontext mcp"]'
    file.write_text(file.read_text().replace('command = "kontext"\nargs = ["mcp"]', slow))
    assert "sleep" in file.read_text()
    host.ask(shop, "Hello")
    assert "ctx_capture" in json.dumps(model.requests[0].body["tools"])


@by_name(Claude, variants=[Codex, Gemini])
def test_one_install_of_the_plugin_serves_a_subfolder_and_is_silent_elsewhere(host, model, shop):
    host.install_plugin(REPOSITORY)
    work(host, model, shop, shop / "libs")
    bare = new_repo(shop / "bare", {"a.py": "", "AGENTS.md": "Hi.\n"})
    model.script([host.read(bare / "a.py")])
    host.ask(bare, "Review a.py")
    said = model.requests[-1].text
    assert not any(sign in said for sign in ("kx:", "Checkout: ", "Team knowledge for"))
