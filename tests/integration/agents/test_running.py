"""The runner's faults and finer points, against the scripted agent."""

import asyncio
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from kontext.app.agents.history import load_history
from kontext.app.agents.runner import Audience, run_task
from kontext.app.session import open_session
from kontext.domain.projects.lifecycle import CONTINUATION, REPETITION
from tests.integration.agents.bench import INSTRUCTIONS, eventually, is_gone
from tests.repos import commit, entry, git, new_repo, save

pytestmark = pytest.mark.slow


def prompts(bench):
    return [one["params"]["prompt"][0]["text"] for one in bench.sent("session/prompt")]


def started(bench, task):
    """A run whose agent has the prompt, and that agent's process id."""
    run = bench.start("task", "run", task)
    return run, eventually(lambda: bench.sent("session/prompt"))[0]["pid"]


def test_every_kind_of_item_arrives_and_none_reaches_the_terminal_as_an_escape(bench):
    task = bench.task("everything")
    items = {one["type"]: one for one in bench.answer("task", "run", task)["items"]}
    assert " ".join(items) == "user reasoning plan tool attachment notice answer usage end"
    assert "-old\n+new" in items["tool"]["output"] and items["usage"]["cost"] == 0.5
    assert (items["usage"]["input_tokens"], items["usage"]["output_tokens"]) == (6, 4)
    live = bench.run("task", "send", task, "--message", "everything \x1b[1m")
    assert live.stdout == "Red \ufffd[31m\ufffd alert\n" and "Pondering" in live.stderr
    replayed = bench.run("task", "history", task).stdout
    assert replayed.count("> everything") == 2 and "\x1b" not in replayed + live.stderr


@pytest.mark.parametrize(
    ("agent", "message", "reason"),
    [
        ("absent", "Go", "`no-such-program` was not found"),
        ("unheard-of", "Go", "no agent `unheard-of`"),
        ("quitter", "Go", "exited with status 0"),
        ("no-greeting", "Go", "does not follow"),
        ("no-system", "Go", "takes no system context"),
        ("no-attachments", "Go", "cannot take attached text"),
        ("scripted", "crash", "out of cheese"),
        ("scripted", "ramble", "token limit"),
    ],
)
def test_a_failure_leaves_the_task_failed_with_its_reason(bench, agent, message, reason):
    bench.define_agent("absent", "no-such-program")
    bench.define_agent("quitter", "true")
    task = bench.task(message, bench.asset())
    assert reason in bench.error("task", "run", task, "--agent", agent)["message"]
    assert bench.show(task).state == "failed" and reason in bench.show(task).reason
    eventually(lambda: all(is_gone(one["pid"]) for one in bench.sent()))
    if message == "Go":
        assert not prompts(bench)
        assert bench.answer("task", "run", task, "--agent", "scripted")["task"]["reason"] is None


def test_a_task_without_instructions_needs_no_system_channel(bench):
    task = bench.task("Go", project=bench.new_project(""))
    bench.answer("task", "run", task, "--agent", "no-system")
    assert "systemPrompt" not in bench.sent("session/new")[0]["params"]


def test_a_conversation_stays_with_its_agent_and_is_never_silently_begun_again(bench):
    task = bench.task("Go")
    bench.answer("task", "run", task, "--agent", "no-load")
    assert bench.error("task", "run", task)["code"] == "nothing_to_send"
    assert "cannot reopen" in bench.error("task", "send", task, "--message", "More")["message"]
    assert bench.error("task", "run", task, "--agent", "scripted")["code"] == "session_bound"
    refused = bench.error("task", "send", task, "--message", "Else", "--agent", "scripted")
    assert refused["code"] == "session_bound"
    assert bench.deliveries(task) == ["answered", "queued", "withdrawn"]


def test_an_agent_that_misses_a_moved_conversation_is_not_left_to_begin_afresh(bench, tmp_path):
    first, second = tmp_path.resolve() / "first", tmp_path.resolve() / "second"
    git(bench.root, "worktree", "add", first)
    task = bench.workspace.task_create(bench.project, "Go", dir=str(first)).unwrap().task.id
    bench.answer("task", "run", task)
    git(bench.root, "worktree", "move", first, second)
    (tmp_path / "agent.transcript").write_text("")
    refused = bench.error("task", "send", task, "--message", "More")
    assert refused["code"] == "session_bound" and str(first) in refused["message"]
    assert prompts(bench) == ["Go"]
    git(bench.root, "worktree", "move", second, first)
    bench.answer("task", "run", task)
    assert prompts(bench) == ["Go", "More"]


def test_an_agent_that_only_resumes_and_has_the_older_list_of_models(bench, tmp_path):
    task = bench.task("Go")
    bench.answer("task", "run", task, "--agent", "older")
    bench.answer("task", "send", task, "--message", "More", "--model", "large")
    assert prompts(bench) == ["Go", "More"]
    sent = (tmp_path / "agent.log").read_text()
    assert sent.count("session/new") == 1 and '"modelId": "large"' in sent
    history = bench.run("task", "history", task).stdout
    assert history.endswith("cannot show them.\n> Go\n[model small]\n> More\n[model large]\n")

    bench.error("task", "send", task, "--message", "ramble")
    bench.error("task", "run", task)
    assert prompts(bench)[2:] == ["ramble", f"ramble\n\n{REPETITION}"]


@pytest.mark.parametrize(
    ("command", "has_arrived", "sent"),
    [
        (["run"], True, [CONTINUATION]),
        (["send", "--message", "Shorter"], True, ["Shorter"]),
        (["send", "--message", "Shorter"], False, ["ramble"]),
    ],
)
def test_an_unanswered_message_goes_again_only_if_the_agent_lacks_it(
    bench, tmp_path, command, has_arrived, sent
):
    task = bench.task("ramble")
    bench.error("task", "run", task)
    if not has_arrived:
        (tmp_path / "agent.transcript").write_text("")
    assert (bench.run("task", command[0], task, *command[1:]).returncode == 0) == has_arrived
    assert prompts(bench) == ["ramble", *sent]
    assert bench.show(task).can_run != has_arrived


def test_tokens_are_shown_that_an_agent_counts_only_in_its_reply(bench):
    assert "[tokens] 20 in, 10 out" in bench.run("task", "run", bench.task("count")).stderr


def test_a_message_that_was_partly_answered_is_not_sent_again(bench):
    task = bench.task("falter", bench.asset())
    assert "out of breath" in bench.error("task", "run", task)["message"]
    assert bench.deliveries(task) == ["stopped"]
    bench.answer("task", "run", task)
    assert len(bench.sent("session/prompt")[1]["params"]["prompt"]) == 1, "no attachment either"
    bench.error("task", "send", task, "--message", "falter again")
    bench.answer("task", "send", task, "--message", "Next")
    assert prompts(bench)[1:] == [CONTINUATION, "falter again", "Next"]
    items = bench.answer("task", "history", task)["items"]
    told = [one.get("number", one.get("state")) for one in items if one["type"] != "answer"]
    assert told == [1, "failed", None, 2, "failed", 3]


@pytest.mark.parametrize(
    ("command", "sent"), [(["run"], CONTINUATION), (["send", "--message", "Next"], "Next")]
)
def test_a_message_that_arrived_before_kontext_died_is_not_sent_again(bench, command, sent):
    task = bench.task("brood")
    run, agent = started(bench, task)
    eventually(Path(bench.environment["AGENT_LOG"]).with_suffix(".brooding").exists)
    run.kill()
    eventually(lambda: is_gone(agent))
    assert bench.answer("task", command[0], task, *command[1:])["task"]["state"] == "completed"
    assert prompts(bench) == ["brood", sent]


@pytest.mark.parametrize(
    ("message", "faulty"), [("Go", "answer"), ("count", "usage"), ("ask", "permission")]
)
def test_an_unexpected_exception_is_reported_as_that_and_repeats_nothing(bench, message, faulty):
    task, session = bench.task(message), open_session(bench.root, bench.environment).unwrap()

    def tell(event):
        if event.type == faulty:
            raise LookupError("no such thing")

    ending = asyncio.run(run_task(session, task, Audience(tell))).unwrap()
    assert ending.failure.code == "internal_error" and bench.show(task).state == "failed"
    assert "LookupError: no such thing" in bench.show(task).reason
    bench.answer("task", "send", task, "--message", "Next")
    assert prompts(bench) == [message, "Next"]


def test_a_message_sent_during_a_turn_waits_for_it(bench):
    task = bench.task("wait")
    run, _ = started(bench, task)
    assert bench.error("task", "run", task)["code"] == "task_running"
    assert bench.error("task", "report", task, "completed")["code"] == "task_running"
    bench.answer("task", "send", task, "--message", "Next")
    assert bench.deliveries(task) == ["sending", "queued"]
    bench.release()
    assert run.wait(60) == 0 and prompts(bench) == ["wait", "Next"]


def test_cancel_ends_an_agent_that_does_not_listen_and_drops_the_queue(bench):
    task = bench.task("deaf")
    run, agent = started(bench, task)
    bench.workspace.task_queue(task, "Next").unwrap()
    assert bench.workspace.task_cancel(task).unwrap().task.state == "cancelled"
    assert run.wait(60) == 1 and is_gone(agent)
    assert bench.deliveries(task) == ["stopped", "withdrawn"]


@pytest.mark.parametrize(
    ("number", "state"), [(signal.SIGTERM, "cancelled"), (signal.SIGKILL, "failed")]
)
def test_the_agent_does_not_outlive_kontext(bench, number, state):
    task = bench.task("wait")
    run, agent = started(bench, task)
    assert run.stdout.read(len("Waiting.")) == "Waiting."
    run.send_signal(number)
    assert "Traceback" not in run.communicate(timeout=60)[1]
    assert [row.state for row in bench.workspace.task_list().unwrap().tasks] == [state]
    eventually(lambda: is_gone(agent))
    bench.release()
    assert bench.answer("task", "run", task)["task"]["state"] == "completed"
    assert prompts(bench) == ["wait", CONTINUATION]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans over")
@pytest.mark.parametrize("victim", ["agent", "kontext"])
def test_what_an_agent_started_ends_with_it(bench, victim):
    run, agent = started(bench, bench.task("spawn"))
    command = int(run.stdout.readline())
    assert not is_gone(command)
    os.kill(agent if victim == "agent" else run.pid, signal.SIGKILL)
    assert ("killed by signal 9" in run.communicate(timeout=60)[1]) == (victim == "agent")
    eventually(lambda: is_gone(command))


@pytest.mark.parametrize(("typed", "chosen"), [("1\n", "yes"), ("\n", "no"), (None, "no")])
def test_permission_is_asked_on_a_terminal_and_denied_without_one(bench, typed, chosen):
    task = bench.task("ask")
    if typed is None:
        run = bench.start("task", "run", task, stdin=subprocess.PIPE)
        assert run.communicate("1\n", timeout=60)[0] == f"You chose {chosen}.\n"
        return
    keyboard, terminal = pty.openpty()
    bench.callback(os.close, keyboard)
    run = bench.start("task", "run", task, stdin=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    while b"Enter to deny" not in shown:
        shown += os.read(keyboard, 4096)
    os.write(keyboard, typed.encode())
    assert b"Delete it all" in shown and run.stdout.read() == f"You chose {chosen}.\n"


def test_a_server_can_drive_the_runner_and_cancel_it_during_a_question(bench):
    task, session = bench.task("Go"), open_session(bench.root, bench.environment).unwrap()
    events, recalled = [], []

    async def serve():
        asked = asyncio.Event()

        async def never_answer(_):
            asked.set()
            await asyncio.Future()

        assert (await load_history(session, task)).unwrap() == []
        await run_task(session, task, Audience())
        bench.workspace.task_queue(task, "ask").unwrap()
        audience = Audience(events.append, never_answer, recalled.extend)
        running = asyncio.create_task(run_task(session, task, audience))
        await asked.wait()
        running.cancel()
        await asyncio.wait([running])

    asyncio.run(asyncio.wait_for(serve(), 60))
    assert [item.text for item in recalled] == ["Go", "Fine."]
    assert [event.type for event in events] == ["user", "permission", "permission", "end"]
    assert bench.show(task).state == "cancelled" and bench.sent("session/cancel")


def test_the_agent_works_in_the_chosen_checkout_with_the_pinned_connectors(bench, tmp_path):
    git(bench.root, "worktree", "add", "-b", "side", side := bench.root.parent / "side")
    bench.define('connectors.docs = {command = ["true", "v1"], env.TOKEN = "hunter22"}')
    bench.answer("project", "add-connector", bench.project, "docs")
    bench.settings.write_text(bench.settings.read_text().replace("v1", "v2"))
    task = bench.answer("task", "create", bench.project, "--message", "Go", "--dir", side)["task"]
    [shown] = bench.answer("project", "show", bench.project)["project"]["connectors"]
    [moved] = bench.answer("project", "update", bench.project, "docs")["project"]["connectors"]
    assert (shown["has_newer"], moved["has_newer"]) == (True, False)

    bench.answer("task", "run", task["id"])

    [new] = bench.sent("session/new")
    assert new["cwd"] == new["params"]["cwd"] == str(side)
    assert new["params"]["systemPrompt"]["mode"] == "append" and INSTRUCTIONS in str(new)
    ours, docs = new["params"]["mcpServers"]
    assert ours["name"] == "kontext" and docs["args"] == ["v1"] and "hunter22" in str(docs["env"])
    assert b"hunter22" not in (bench.root / ".git/kontext/state.sqlite3").read_bytes()
    git(bench.root, "worktree", "remove", side)
    assert "Fine." in bench.run("task", "history", task["id"]).stdout
    assert str(side) in bench.error("task", "send", task["id"], "--message", "More")["message"]


def test_a_repository_cannot_supply_the_agent(bench):
    bench.settings.unlink()
    planted = {"opencode": "#!/bin/sh\n: > ran\n", ".ai/kontext.toml": 'agent = "opencode"\n'}
    save(bench.root, planted | {"kontext/settings.toml": 'agents.opencode.command = ["sh"]\n'})
    (bench.root / "opencode").chmod(0o755)
    path = f".::{os.path.dirname(sys.executable)}:{os.defpath}"
    bench.environment |= {"PATH": path, "XDG_CONFIG_HOME": "."}
    assert bench.error("task", "run", bench.task("Go"))["code"] == "agent_missing"
    assert not (bench.root / "ran").exists()


def test_bad_input_is_refused_by_name_before_any_agent_starts(bench):
    sibling = new_repo(bench.root.parent / "lib")
    commit(sibling, "Explain", {"why.md": "Because.\n"})
    lost, plain = bench.task("Go", bench.asset("../lib/why.md")), bench.task("Go")
    git(sibling, "reset", "--hard", "HEAD~")
    commit(sibling, "Explain again", {"why.md": "For other reasons.\n"})
    git(sibling, "reflog", "expire", "--expire=now", "--all")
    git(sibling, "gc", "--prune=now")
    for command in ("run", "context"):
        error = bench.error("task", command, lost)
        assert error["code"] == "pin_unreadable" and "../lib/why.md" in error["message"]
    assert bench.error("task", "run", plain, "--dir", sibling)["code"] == "outside_workspace"
    bench.answer("project", "archive", bench.project)
    for command in (["run"], ["send", "--message", "More"], ["report", "running"]):
        assert "Till" in bench.error("task", command[0], plain, *command[1:])["message"]
    assert not bench.sent() and bench.show(lost).state == bench.show(plain).state == "pending"


def test_a_task_that_is_run_in_another_checkout_gets_its_brief(bench):
    task, side = bench.task("Go", bench.asset()), bench.root.with_name("side")
    git(bench.root, "worktree", "add", "-b", "side", side)
    commit(side, "Decide", entry("side", "Decided on the side", "spec.md"))
    bench.answer("task", "run", task, "--dir", side)
    assert "Decided on the side" in str(bench.sent("session/prompt"))


def test_without_the_extra_only_running_is_refused(bench):
    def without_extra(*arguments):
        program = "import sys; sys.modules['acp'] = None; import kontext.__main__ as m; m.main()"
        command = [sys.executable, "-c", program, *arguments]
        return subprocess.run(command, cwd=bench.root, capture_output=True, text=True)

    task = bench.task("Go", bench.asset())
    assert "before tax" in without_extra("task", "context", task).stdout
    assert "`workbench` extra" in without_extra("task", "send", task, "--message", "x").stderr
    assert bench.deliveries(task) == ["queued"]


def test_other_commands_import_none_of_this(bench):
    bench.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = bench.run("brief").stderr
    assert "kontext.app.table" in imported
    assert not any(name in imported for name in (".projects", "acp", "asyncio"))
