import json
import re

import pytest

import kontext
from kontext.app.mcp.service import build_service
from kontext.app.session import open_session
from tests.integration.program import kontext as run
from tests.repos import add_submodule, git, new_repo, save
from tests.transcript_rows import ClaudeRows, CodexRows, GeminiRows, as_lines

RULE = "No, never edit the pool by hand: it comes from the deploy settings."


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    base = tmp_path_factory.mktemp("sessions")
    root = new_repo(base / "app", {".ai/kontext.toml": "", "src/pool.py": "", "src/job.py": ""})
    add_submodule(root, new_repo(base / "lib", {"money.py": ""}), "lib")
    git(root, "worktree", "add", base / "fix")
    new_repo(base / "app-two", {"src/pool.py": ""})
    return root


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


def corrected(host, file, words=RULE):
    return as_lines([*host.begin(), *host.user("Do it"), *host.edit(file), *host.user(words)])


def project(folder):
    return ".claude/projects/" + re.sub(r"[^A-Za-z0-9]", "-", str(folder))


def learn(root, **arguments):
    return kontext.open(root).unwrap().learn(**arguments)


def test_each_hosts_conversations_in_the_workspace_are_found_and_routed(app, home):
    fix, other, gone = app.parent / "fix", app.parent / "app-two", app / ".claude/worktrees/gone"
    codex, gemini = ".codex/sessions/2026/01/02/rollout", ".gemini/tmp/app"
    files = {
        f"{project(fix)}/a.jsonl": corrected(ClaudeRows(fix), "src/pool.py", "No, in a worktree"),
        f"{project(gone)}/a.jsonl": corrected(ClaudeRows(gone), "src/job.py", "No, in a lost one"),
        f"{project(other)}/a.jsonl": corrected(ClaudeRows(other), "src/pool.py"),
        f"{project(app)}/memory/MEMORY.md": "- Jobs in src/job.py must be idempotent\n",
        f"{codex}-a.jsonl": corrected(CodexRows(app), "lib/money.py", "No, in a submodule"),
        f"{codex}-b.jsonl": corrected(CodexRows(other), "src/pool.py"),
        f"{gemini}/.project_root": str(app),
        f"{gemini}/chats/session-a.jsonl": corrected(GeminiRows(app), ".env", "No, with no file"),
    }
    save(home, files)
    leads = learn(app, source="sessions").unwrap().leads
    assert {lead.quote: (list(lead.paths), lead.repo.relation) for lead in leads} == {
        "No, in a worktree": (["src/pool.py"], "home"),
        "No, in a lost one": (["src/job.py"], "home"),
        "No, in a submodule": (["lib/money.py"], "submodule"),
        "No, with no file": ([], "home"),
        "- Jobs in src/job.py must be idempotent": (["src/job.py"], "home"),
    }
    assert [list(lead.paths) for lead in learn(app / "lib").unwrap().leads] == [["money.py"]]
    assert len(learn(app, paths=["src/job.py"]).unwrap().leads) == 2


def test_nothing_of_a_conversation_is_stored_or_committed(app, home):
    words = "No, never use the zebra pool"
    save(
        home, {f"{project(app)}/session-77.jsonl": corrected(ClaudeRows(app), "src/pool.py", words)}
    )
    workspace = kontext.open(app).unwrap()
    [lead] = workspace.learn().unwrap().leads
    made = workspace.capture("learning", "Pools", "Why.", lead=lead.id, promote=True)
    assert list(made.unwrap().paths) == ["src/pool.py"]
    written = (app / made.unwrap().entries[0].file).read_bytes()
    stored = b"".join(
        file.read_bytes() for file in (app / ".git/kontext").iterdir() if file.is_file()
    )
    assert not re.search(rb"zebra|session-77", written + stored) and lead.id.encode() not in written
    assert not workspace.learn().unwrap().leads and not learn(app.parent / "fix").unwrap().leads


def test_over_mcp_only_the_users_settings_open_conversations(app, home):
    save(home, {f"{project(app)}/a.jsonl": corrected(ClaudeRows(app), "src/pool.py")})
    save(app, {".ai/kontext.toml": "[learn]\nsessions = true\n"})
    tools = build_service(
        open_session(app, {"HOME": str(home)} | {"PATH": "/usr/bin:/bin"}).unwrap()
    ).tools
    [tool] = [each for each in tools if each.name == "ctx_learn"]

    def call(**arguments):
        return repr(tool.call(arguments, lambda *_: None))

    assert RULE not in call() and "sessions_not_allowed" in call(source="sessions")
    assert "bad_argument" in call(transcript=str(home / project(app) / "a.jsonl"))
    save(home, {".config/kontext/settings.toml": "[learn]\nsessions = true\n"})
    assert RULE in call() and "outside_workspace" in call(source="sessions", dir="../app-two")
    git(app, "checkout", ".ai/kontext.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_damaged_transcript_gives_what_can_be_read(app, tmp_path, encoding):
    text = '{"type": "new"}\n[1]\nnot JSON\n' + corrected(ClaudeRows(app), "src/pool.py") + '{"cut'
    (tmp_path / "a.jsonl").write_text(text, encoding, newline="\r\n")
    answer = learn(app, transcript=tmp_path / "a.jsonl").unwrap()
    assert [lead.quote for lead in answer.leads] == [RULE]
    assert [note.message.split(" of ")[0] for note in answer.notes] == ["2 rows"]


@pytest.mark.parametrize(
    "file", ["app/.gemini/settings.json", ".gemini/settings.json", "linked/hooks/hooks.json"]
)
def test_beside_another_hook_a_gemini_lead_needs_proof_that_the_user_wrote_it(app, home, file):
    host, kept = GeminiRows(app), ".gemini/tmp/app"
    link = {".gemini/extensions/a/.gemini-extension-install.json": {"source": f"{home}/linked"}}
    link[f"{kept}/logs.json"] = [{"type": "user", "message": "No, typed in a terminal"}]
    before = {
        "No, after a turn": [],
        "No, typed in a terminal": [],
        "No, after stopping it": host.interrupt(),
        "No, on resuming": [{"$set": {"sessionId": "a"}}, {"$set": {}}],
    }
    rows = [*host.begin(), *host.user("Do it")]
    for words, between in before.items():
        rows += [*host.edit("src/pool.py"), *host.reply("Done."), *between, *host.user(words)]
    save(home, {name: json.dumps(value) for name, value in link.items()})
    transcript = f"{kept}/chats/session-a.jsonl"
    save(home, {transcript: as_lines(rows), f"{kept}/.project_root": f"{home}/app"})

    def quotes(command):
        hooks = {"AfterAgent": [{"hooks": [{"type": "command", "command": command}]}]}
        save(home, {file: f"// Ours\n{json.dumps({'hooks': hooks})}"})
        return {lead.quote for lead in learn(app, transcript=home / transcript).unwrap().leads}

    ours = "kontext hook --host gemini 2>/dev/null; exit 0"
    assert quotes(ours) == before.keys()
    assert quotes("./lint") == quotes(f"./lint && {ours}") == before.keys() - {"No, after a turn"}


def test_what_is_no_transcript_is_named(app, home, tmp_path):
    save(
        home / project(app), {"a.jsonl": '{"v": 2}\n', "b.jsonl": '{"type": "t", "sessionId": "b"}'}
    )
    assert [note.code for note in learn(app).unwrap().notes] == ["unknown_format"]
    save(tmp_path, {"other.jsonl": '{"speaker": "me", "line": "secret"}\n', "a.txt": "Hello"})
    refusal = learn(app, transcript=tmp_path / "other.jsonl").failure()
    assert refusal.code == "unknown_format" and "speaker, line" in refusal.message
    codes = [learn(app, transcript=tmp_path / name).failure().code for name in ("a.txt", "", "no")]
    assert codes == ["unknown_format", "bad_transcript", "bad_transcript"]


def test_the_hook_asks_once_after_a_correction_unless_it_is_turned_off(app, home):
    host, file = ClaudeRows(app), home / "a.jsonl"

    def stop(session, *rows, **more):
        file.write_text(corrected(host, "src/pool.py") + as_lines(row for r in rows for row in r))
        event = {"hook_event_name": "Stop", "session_id": session, "transcript_path": str(file)}
        return run(app, "hook", "--host", "claude", stdin=json.dumps(event | more)).stdout

    asked = json.loads(stop("one", host.edit("src/job.py", "long " * 100_000)))
    assert asked["decision"] == "block" and "deploy" not in asked["reason"]
    assert learn(app, transcript=file).unwrap().leads[0].id in asked["reason"]
    assert stop("one") == ""
    assert stop("feedback", prompt="The user's words, where a hook's came later") == ""
    assert stop("later", host.reply("Sorry."), host.user("Now add a test")) == ""
    assert stop("captured", host.call("mcp__kontext__ctx_capture", {}, "Filed")) == ""
    save(home, {".config/kontext/settings.toml": "[learn]\nask = false\n"})
    assert stop("off") == ""


def test_a_lead_about_another_clone_is_routed_there_and_dismissed_here(app, home):
    rows = corrected(ClaudeRows(app), "../app-two/src/pool.py", "No, not in the other clone")
    save(home, {f"{project(app)}/a.jsonl": rows})
    [lead] = learn(app).unwrap().leads
    assert (lead.repo.relation, list(lead.paths)) == ("sibling", ["../app-two/src/pool.py"])
    learn(app, dismiss=[lead.id]).unwrap()
    assert not learn(app).unwrap().leads
