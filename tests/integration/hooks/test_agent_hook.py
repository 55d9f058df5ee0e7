import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

import pytest

from kontext.adapters.cache import hook_memory
from kontext.adapters.cache.file import Cache
from tests.integration.program import answer, kontext
from tests.repos import add_submodule, commit, entry, git, new_repo, save
from tests.transcript_rows import GeminiRows


class Agent:
    """One session of Claude Code, as its hook sees it."""

    def __init__(self, cwd, host="claude"):
        self.host, self.fields = host, {"cwd": str(cwd), "session_id": uuid4().hex}

    def send(self, name, **fields):
        event = json.dumps({"hook_event_name": name} | self.fields | fields)
        finished = kontext("/", "hook", "--host", self.host, stdin=event)
        assert (finished.returncode, finished.stderr) == (0, "")
        if not finished.stdout:
            return ""
        reply = json.loads(finished.stdout)
        if self.host == "cursor":
            assert reply.keys() == {"additional_context"}
            return reply["additional_context"]
        text = reply["hookSpecificOutput"]["additionalContext"]
        assert reply.pop("hookSpecificOutput") == {"hookEventName": name, "additionalContext": text}
        assert reply in ({}, {"additionalContext": text})
        return text

    def run(self, command):
        return self.send("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def edit(self, file, **fields):
        return self.send("PreToolUse", tool_input={"file_path": str(file)}, **fields)


def refs(text):
    return re.findall(r"^- (kx:\S+)", text, re.MULTILINE)


def test_a_file_is_told_by_its_owner_once_wherever_the_agent_moves(shared_estate):
    agent = Agent(shared_estate.app)
    said = agent.edit("billing/lib/new.py")
    assert refs(said) == ["kx:billing/cents", "kx:tagged-billing"] and "Floats drift" in said
    assert agent.edit("lib/invoice.py", cwd=str(shared_estate.billing)) == ""
    assert refs(agent.edit("billing/lib/new.py", agent_id="sub")) == refs(said)
    assert refs(agent.edit("web/login.py")) == ["kx:sessions"]
    assert refs(agent.edit("web/login.py", cwd=str(shared_estate.topic))) == ["kx:passkeys"]


def test_pins_and_the_lending_branch_speak_and_are_labelled(shared_estate):
    assert "pinned commit" in Agent(shared_estate.topic).edit("billing/lib/invoice.py")
    said = Agent(shared_estate.legacy).edit("web/login.py")
    assert "from branch main" in said
    assert "last an hour" in answer(shared_estate.legacy, "read", *refs(said))["text"]


@pytest.mark.parametrize("start", ["app", "base"])
def test_compaction_forgets_in_every_clone_and_resuming_does_not(shared_estate, start):
    agent, file = Agent(getattr(shared_estate, start)), shared_estate.sdk / "client.py"
    assert "timeout" in agent.edit(file)
    agent.send("SessionStart", source="resume")
    assert agent.edit(file) == ""
    agent.send("SessionStart", source="compact")
    assert "timeout" in agent.edit(file)


def test_codex_patches_and_cursor_events(shared_estate):
    patch = "*** Begin Patch\n*** Update File: web/login.py\n*** Add File: ../sdk/client.py\n"
    codex = Agent(shared_estate.app, "codex")
    said = codex.send("PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
    assert refs(said) == ["kx:sessions", "kx:../sdk/timeouts"]
    assert codex.edit("../sdk/client.py") == ""

    cursor = Agent("", "cursor")
    cursor.fields = {"conversation_id": "one", "workspace_roots": [str(shared_estate.app)]}
    read = {"tool_input": json.dumps({"path": "web/login.py"})}
    assert "Sessions last an hour" in cursor.send("sessionStart")
    assert refs(cursor.send("postToolUse", **read)) == ["kx:sessions"]
    assert cursor.send("postToolUse", **read) == cursor.send("preCompact") == ""
    assert [bool(cursor.send("postToolUse", **read)) for _ in range(2)] == [True, False]


def test_a_command_and_a_prompt_are_answered_and_nothing_is_run(shared_estate):
    agent = Agent(shared_estate.app)
    assert refs(agent.run("cd billing && cat lib/*.py > ../ran"))[0] == "kx:billing/cents"
    assert refs(agent.send("UserPromptSubmit", prompt="Fix @web/login.py.")) == ["kx:sessions"]
    assert agent.run("cat web/login.py") == "" and not (shared_estate.app / "ran").exists()


def test_a_prompt_may_name_a_file_by_an_ending_that_no_other_has(shared_estate, tmp_path):
    root = new_repo(tmp_path, {"web/a.py": "", "api/a.py": ""} | entry("web", "Web", "web/**"))
    add_submodule(root, shared_estate.sdk, "sdk")

    def told(prompt):
        return refs(Agent(root).send("UserPromptSubmit", prompt=prompt))

    assert told("Why is client.py slow, e.g. in Node.js?") == ["kx:sdk/timeouts"]
    assert told("Fix a.py, ient.py, eb/a.py and ./client.py") == []


def test_a_host_that_sends_no_start_after_compaction_gets_the_brief_again(shared_estate):
    agent = Agent(shared_estate.app, "copilot")
    brief = agent.send("SessionStart")
    assert agent.send("PreCompact") == agent.send("PreCompact") == ""
    said = agent.edit("billing/lib/new.py")
    assert said.startswith(brief) and said.count("kx:billing/cents") == 1
    assert refs(agent.edit("web/login.py")) == ["kx:sessions"]
    assert agent.send("PreCompact") == "" and agent.send("SessionStart", source="compact")
    assert refs(agent.edit("billing/lib/new.py")) == ["kx:billing/cents", "kx:tagged-billing"]


def test_gemini_hears_again_after_its_own_compaction_and_in_each_subagent(shared_estate, tmp_path):
    agent, transcript = Agent(shared_estate.app, "gemini"), tmp_path / "chats/session-a.jsonl"
    transcript.parent.mkdir()
    agent.fields["transcript_path"] = str(transcript)

    def start(source):
        assert agent.send("SessionStart", source=source) == ""
        return agent.send("BeforeAgent", prompt="Go")

    brief = start("startup")
    assert brief == Agent(shared_estate.app).send("SessionStart")
    assert start("resume") == "" and start("clear") == brief

    def hears_again(*rows):
        with transcript.open("a") as file:
            file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)
        given = {"file_path": "billing/lib/new.py"}
        said = agent.send("AfterTool", tool_name="write_file", tool_input=given)
        return [said.startswith(brief), "kx:billing/cents" in said.removeprefix(brief)]

    compaction = GeminiRows("/a").compact("Go")
    assert hears_again() == [False, True]
    quoted = {"content": json.dumps(compaction, separators=(",", ":")) * 1000}
    assert hears_again(quoted) == [False, False]
    assert hears_again(*compaction) == [True, True] and hears_again() == [False, False]
    for _ in range(2):
        assert agent.send("BeforeTool", tool_name="invoke_agent") == ""
        assert hears_again() == [True, True]
        agent.send("AfterTool", tool_name="invoke_agent")


def test_of_two_files_that_ask_for_one_event_one_is_answered(shared_estate):
    agent, twin = Agent(shared_estate.app), Agent(shared_estate.app, "copilot")
    twin.fields = agent.fields
    for source in ("startup", "resume", "compact"):
        with ThreadPoolExecutor(2) as pool:
            send = partial(Agent.send, name="SessionStart", source=source)
            assert sorted(map(bool, pool.map(send, [agent, twin]))) == [False, True]
    assert agent.send("PreCompact") == "" and twin.send("SessionStart", source="compact")
    assert "Sessions last an hour" in agent.send("SubagentStart", agent_id="sub")


def test_one_budget_spans_clones_and_compaction_renews_it(tmp_path):
    files = {".ai/kontext.toml": "[brief]\nsession_tokens = 500\n"}
    for number in range(10):
        files |= entry(f"e{number}", f"Rule {number}", "a.py", summary="A reason. " * 10)
    agent, _ = Agent(new_repo(tmp_path / "home", files)), new_repo(tmp_path / "other", files)
    first, second = agent.edit("../other/a.py"), agent.edit("a.py")
    assert len(refs(first)) == 10 and f"- {10 - len(refs(second))} more are past" in second
    assert len(first + second) <= 2000 and agent.edit("a.py") == ""
    agent.send("PostCompact")
    assert len(refs(agent.edit("a.py"))) == 10


def test_only_a_repository_with_knowledge_gets_a_brief(shared_estate, tmp_path):
    root = new_repo(tmp_path, {"AGENTS.md": "Hi.\n"})
    assert Agent(root).send("SessionStart") == ""
    add_submodule(root, shared_estate.sdk, "sdk")
    assert "sdk" in Agent(root).send("SessionStart")


def test_only_committed_accepted_entries_are_told_and_a_change_is_told_again(tmp_path):
    root = new_repo(
        tmp_path,
        entry("firm", "Firm", "a.py")
        | entry("edited", "Reviewed", "a.py")
        | entry("odd", "Unreviewed odd", "a.py", status="who knows"),
    )
    save(root, entry("new", "Unreviewed file", "a.py") | entry("edited", "Unreviewed edit", "a.py"))
    answer(root, "capture", "--kind", "rule", "--title", "Unreviewed note", "--body", "B.")
    agent = Agent(root)
    start = agent.send("SessionStart", source="startup")
    for said in (start, Agent(root).edit("a.py")):
        assert refs(said) == ["kx:edited", "kx:firm"] and "Unreviewed" not in said
    assert "- kx:firm Firm\n" in start and "Firm - So it was decided." in agent.edit("a.py")
    commit(root, "Change it", entry("firm", "Firmer", "a.py"))
    assert refs(agent.edit("a.py")) == ["kx:edited", "kx:firm", "kx:new"]


def test_no_uncommitted_change_silences_or_rewords_an_entry(tmp_path):
    names = ["broken", "deleted", "moved", "replaced", "retired"]
    files = {f: text for n in names for f, text in entry(n, f"Rule {n}", "a.py").items()}
    root = new_repo(tmp_path, files | entry("moved", "Webhook payloads are signed", "a.py"))
    broken, deleted, *_ = files
    (root / deleted).unlink()
    save(
        root,
        {broken: "---\n: [Unreviewed"}
        | entry("moved", "Unreviewed paths", "b.py")
        | entry("retired", "Unreviewed end", "a.py", status="deprecated")
        | entry("newer", "Unreviewed heir", "a.py", supersedes="replaced"),
    )
    agent = Agent(root)
    told = agent.edit("a.py")
    for said in (told, Agent(root).send("SessionStart")):
        assert [ref[3:].partition("@")[0] for ref in refs(said)] == names
        assert "unre" not in said.lower() and "[" not in said
    assert "Rule deleted" in answer(root, "read", refs(told)[1])["text"]
    assert agent.edit("b.py") == ""
    prompt = Agent(root).send("UserPromptSubmit", prompt="Add signed webhook payloads")
    assert refs(prompt) == ["kx:moved"] and "Unreviewed" not in prompt
    agent.send("UserPromptSubmit", prompt="Go on")
    assert "kx:retired" in agent.edit("a.py", tool_name="Edit")
    assert "Unreviewed paths" in answer(root, "brief", "--focus", "b.py")["text"]
    assert "Uncommitted: 1 new entry," in kontext(root, "status").stdout
    commit(root, "Change them all")
    assert "Uncommitted" not in kontext(root, "status").stdout
    assert refs(Agent(root).edit("a.py")) == ["kx:newer"]


def test_a_folder_of_records_is_told_until_its_removal_is_committed(tmp_path):
    record = "# 1. Sign webhooks\n\nStatus: accepted\n\n## Decision\n\nEach has an HMAC.\n"
    root = new_repo(tmp_path, {"team/adr/0001-sign.md": record, "a.py": "# See ADR-0001.\n"})
    assert "Sign webhooks" in Agent(root).edit("a.py")
    git(root, "rm", "-r", "team")
    assert "Sign webhooks" in Agent(root).edit("a.py")
    commit(root, "Drop the records")
    assert Agent(root).edit("a.py") == ""


def test_parallel_hooks_share_out_what_does_not_fit_one_reply(tmp_path):
    files = {".ai/kontext.toml": "[brief]\nbudget_tokens = 90000\nsession_tokens = 90000\n"}
    for number in range(60):
        files |= entry(f"e{number}", f"Rule {number}", "a.py", summary="長い理由 " * 25)
    agent = Agent(new_repo(tmp_path, files))
    start = agent.send("SessionStart")
    in_full = refs("\n".join(line for line in start.splitlines() if "(governs" in line))
    with ThreadPoolExecutor(6) as pool:
        replies = list(pool.map(agent.edit, ["a.py"] * 6))
    assert sorted([*in_full, *refs("\n".join(replies))]) == sorted(f"kx:e{n}" for n in range(60))
    assert refs(start) and all(len(said.encode()) <= 8000 for said in [start, *replies])
    assert any(f"- {60 - len(in_full) - len(refs(said))} more" in said for said in replies)


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], "{}"),
        (["--host"], "{}"),
        (["--host", "unknown"], '{"hook_event_name": "SessionStart"}'),
        (["--host", "claude", "--new"], '{"hook_event_name": "SessionStart"}'),
        (["--host=claude"], "[" * 100_000),
        (["--host=claude"], '{"hook_event_name": "SessionStart", "cwd": "/no/such/place"}'),
        (["prepare-commit-msg"], ""),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_never_blocks(shared_estate, arguments, stdin):
    for before in ([], ["-C", "."]):
        finished = kontext(shared_estate.app, *before, "hook", *arguments, stdin=stdin)
        assert (finished.returncode, finished.stdout) == (0, "")


def imports_of_hook(folder, **fields):
    finished = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "kontext", "hook", "--host", "claude"],
        cwd=folder,
        input=json.dumps({"hook_event_name": "PreToolUse", **fields}),
        capture_output=True,
        text=True,
    )
    return finished.stdout, set(re.findall(r"\| +(\S+)$", finished.stderr, re.MULTILINE))


def test_a_warm_hook_starts_no_process_and_imports_nothing_heavy(shared_estate):
    given = {"file_path": "billing/lib/a.py"}
    for _ in range(2):
        said, imported = imports_of_hook(shared_estate.app, tool_input=given)
    assert "kx:billing/cents" in said
    assert not imported & {"click", "pygit2", "yaml", "markdown_it", "subprocess", "tomlkit"}


def test_a_command_that_names_no_file_imports_no_dependency(shared_estate):
    given = {"command": "git status --short && ls web 2>/dev/null"}
    said, imported = imports_of_hook(shared_estate.app, tool_name="Bash", tool_input=given)
    assert said == "" and "kontext.domain.hosts.fields" in imported
    assert not imported & {"returns", "pyrsistent", "sqlite3", "dataclasses"}


def test_the_record_of_what_was_told_is_bounded(tmp_path):
    cache = Cache(str(tmp_path), str(tmp_path))
    hook_memory.claim(cache, "old", lambda _: (None, {"a": "1"}))
    hook_memory.claim(
        cache, "new", lambda _: (None, dict.fromkeys(map(str, range(hook_memory.MOST_ROWS)), "1"))
    )
    assert (
        hook_memory.recall(cache, "old") == {}
        and len(hook_memory.recall(cache, "new")) == hook_memory.MOST_ROWS
    )
    cache.discard()
