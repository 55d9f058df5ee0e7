"""An agent answers for what its turn changed, by whatever means, and for nothing else."""

import io
import json
import re
import subprocess
import time
from contextlib import redirect_stdout
from unittest.mock import patch
from uuid import uuid4

import pytest

from kontext.app.hooks.main import run_hook
from tests.integration.program import answer
from tests.repos import add_submodule, commit, entry, git, new_repo, save

BAD = "pickle.load(f)\n"
RULE = entry("no-pickle", "Never load pickles", "src/**", forbid="[pickle]")
FILES = RULE | {"src/a.py": "a = 1\n", "make.sh": "echo 'pickle.load(f)' >> src/a.py\n"}


class Session:
    """Claude Code's events, around commands and edits that really happen."""

    def __init__(self, cwd):
        self.cwd, self.id = cwd, uuid4().hex
        self.send("UserPromptSubmit", prompt="Go on")

    def send(self, name, **fields):
        event = {"hook_event_name": name, "session_id": self.id, "cwd": str(self.cwd)} | fields
        stdin = io.TextIOWrapper(io.BytesIO(json.dumps(event).encode()))
        with patch("sys.stdin", stdin), redirect_stdout(io.StringIO()) as said:
            assert run_hook(["--host", "claude"]) == 0
        return said.getvalue()

    def run(self, command, **fields):
        call = {"tool_name": "Bash", "tool_input": {"command": command}} | fields
        self.send("PreToolUse", **call)
        failed = subprocess.run(["sh", "-c", command], cwd=self.cwd, capture_output=True).returncode
        return self.send("PostToolUseFailure" if failed else "PostToolUse", **call)

    def write(self, file, text, **fields):
        call = {"tool_name": "Write", "tool_input": {"file_path": str(self.cwd / file)}} | fields
        said = self.send("PreToolUse", **call)
        save(self.cwd, {file: text})
        return said + self.send("PostToolUse", **call)

    def stop(self, name="Stop", **fields):
        return sorted(re.findall(r"- `(\S+:\d+)`", self.send(name, **fields)))


@pytest.fixture
def app(tmp_path):
    return new_repo(tmp_path / "work/app", FILES)


def test_a_committed_script_edit_is_held_once_and_not_in_the_next_turn(app):
    session = Session(app)
    session.run("sh make.sh && git commit -qam Load && git commit -q --amend -m Again; false")
    session.send("PreCompact")
    session.send("SessionStart", source="compact")
    assert session.stop(stop_hook_active=True) == []
    assert (session.stop(), session.stop()) == (["src/a.py:2"], [])
    session.send("UserPromptSubmit")
    assert session.stop() == []


def test_earlier_work_may_be_moved_and_committed_but_not_copied(app):
    save(app, {"src/a.py": BAD, "src/b.py": BAD})
    session = Session(app)
    assert "breaks" not in session.write("src/a.py", "import os\n" + BAD)
    session.run("mv src/b.py src/c.py && git add -A && git commit -qm Keep")
    assert session.stop() == []
    session.run("sh make.sh")
    assert session.stop() == ["src/a.py:3"]


@pytest.mark.parametrize("bring", ["merge --no-edit", "rebase", "cherry-pick", "checkout"])
def test_what_git_brings_in_is_not_the_turns(app, bring):
    git(app, "checkout", "-b", "theirs")
    commit(app, "Theirs", {"src/theirs.py": BAD})
    git(app, "checkout", "main")
    session = Session(app)
    session.run(f"sh make.sh && git commit -qam Mine && git {bring} theirs")
    assert (app / "src/theirs.py").exists()
    assert session.stop() == ["src/a.py:2"]


@pytest.mark.parametrize(
    "copy",
    [
        "merge --squash theirs && git commit -m 'Take theirs'",
        "cherry-pick -n main..theirs",
        "checkout theirs -- src/theirs.py",
        "restore --source=theirs src",
        "stash pop",
    ],
)
def test_what_git_copies_is_not_the_turns_but_a_second_copy_is(app, copy):
    save(app, {"src/theirs.py": BAD})
    git(app, "add", "--all")
    git(app, "stash")
    git(app, "branch", "theirs", "stash^2")
    session = Session(app)
    session.run(f"git {copy}")
    assert (app / "src/theirs.py").exists() and session.stop() == []
    assert "breaks" not in session.write("src/theirs.py", BAD + "a = 1\n")
    session.run("echo 'pickle.load(f)' | xargs -I% sh -c 'echo \"%\" >> src/theirs.py'")
    assert session.stop() == ["src/theirs.py:3"]


def test_a_revert_and_the_resolution_of_a_rebase_are_the_turns(app):
    commit(app, "Load", {"src/b.py": BAD})
    mended = commit(app, "Mend", {"src/b.py": ""})
    git(app, "checkout", "-b", "theirs")
    commit(app, "Theirs", {"src/a.py": "a = 2\n", "src/theirs.py": BAD})
    git(app, "checkout", "main")
    commit(app, "Ours", {"src/a.py": "a = 3\n"})
    session = Session(app)
    session.run("git checkout theirs && git rebase main")
    session.run("echo pickle > src/a.py; git add -A; git -c core.editor=true rebase --continue")
    session.run(f"git revert --no-edit {mended}")
    assert session.stop() == ["src/a.py:1", "src/b.py:1"]


def test_a_commit_on_a_branch_that_the_turn_has_left(app):
    session, other = Session(app), Session(app)
    session.run(
        "git checkout -qb fix && sh make.sh && git commit -qam Load && git checkout -q main"
    )
    assert other.stop() == []
    said = session.send("Stop")
    assert (
        "`src/a.py:2` matches `pickle` on the branch `fix`" in said and "allow no-pickle`" in said
    )


def test_a_commit_on_a_branch_that_the_turn_has_left_in_a_submodule(app, tmp_path):
    add_submodule(outer := new_repo(tmp_path / "outer"), app, "lib")
    save(outer, {"lib/src/earlier.py": BAD})
    session, other = Session(outer), Session(outer)
    commit_all = "sh make.sh && git add -A && git commit -qm Load"
    session.run(f"cd lib && git checkout -qb fix && {commit_all} && git checkout -q -")
    assert (other.stop(), session.stop()) == ([], ["lib/src/a.py:2"])


def test_only_what_an_edit_made_is_called_the_agents(app):
    session = Session(app)
    session.write("src/b.py", BAD)
    command = {"tool_name": "Bash", "tool_input": {"command": "make test"}}
    session.send("PreToolUse", **command)
    save(app, {"src/meanwhile.py": BAD, "src/committed.py": BAD})
    session.send("PostToolUse", **command)
    session.run("git add src/c* && git commit -qm Keep")
    time.sleep(0.02)  # The clock that stamps files lags behind the one of the log.
    save(app, {"src/by_hand.py": BAD, "src/edited.py": BAD})
    said = [session.write(f"src/{name}.py", BAD + "a = 1\n") for name in ("edited", "committed")]
    assert "this edit breaks" not in "".join(said)
    own, unknown = json.loads(session.send("Stop"))["reason"].split("\n\n")
    assert "your changes" in own and re.findall(r"src/(\w+)", own) == ["b"]
    assert re.findall(r"src/(\w+)", unknown) == ["by_hand", "committed", "edited", "meanwhile"]
    assert "leave it" in unknown and "Mend it" not in unknown


def test_two_sessions_each_answer_for_their_own(app):
    mine, theirs = Session(app), Session(app)
    theirs.run("ls *.sh | xargs sh")
    assert "breaks" not in mine.write("src/a.py", "a = 2\n" + BAD)
    assert "src/b.py:1" in theirs.write("src/b.py", BAD)
    assert "breaks" not in mine.write("src/b.py", BAD + "b = 1\n")
    assert "src/c.py:1" in mine.run("echo pickle > src/c.py; false")
    assert (mine.stop(), theirs.stop()) == (["src/c.py:1"], ["src/a.py:2", "src/b.py:1"])


def test_a_missing_change_is_laid_at_the_file_that_the_turn_changed(tmp_path):
    rule = entry("noted", "Changes are noted", "src/**", changes_with="[NEWS]")
    root = new_repo(tmp_path, rule | {"src/a.py": "", "src/b.py": ""})
    mine, theirs, idle = Session(root), Session(root), Session(root)
    theirs.write("src/a.py", "a = 1\n")
    assert "src/b.py:1" in mine.write("src/b.py", "b = 1\n")
    assert (mine.stop(), theirs.stop(), idle.stop()) == (["src/b.py:1"], ["src/a.py:1"], [])


def test_a_subagent_answers_for_itself_and_its_parent_for_both(app):
    session = Session(app)
    session.write("src/b.py", BAD)
    session.run("sh make.sh", agent_id="writer")
    assert session.stop("SubagentStop", agent_id="reader") == []
    assert session.stop("SubagentStop", agent_id="writer") == ["src/a.py:2"]
    assert session.stop() == ["src/a.py:2", "src/b.py:1"]


def test_a_folder_of_clones_a_submodule_and_a_checkout_elsewhere(app, tmp_path):
    add_submodule(new_repo(tmp_path / "work/outer"), app, "lib")
    save(new_repo(tmp_path / "far", FILES), {"src/earlier.py": BAD})
    session = Session(app.parent)
    session.run("cd outer/lib && sh make.sh && git commit -qam Load")
    session.run("cd ../far && sh make.sh")
    assert session.stop() == [
        f"{tmp_path}/far/src/a.py:2",
        f"{app.parent}/outer/lib/src/a.py:2",
    ]
    session.cwd = app
    session.write("src/b.py", BAD)
    assert session.stop() == ["src/b.py:1"]


def test_a_worktree_that_the_agent_moves_into(app, tmp_path):
    session = Session(app)
    git(app, "worktree", "add", "-b", "topic", tmp_path / "topic")
    session.cwd = tmp_path / "topic"
    session.run("sh make.sh && git commit -qam Load")
    assert session.stop() == ["src/a.py:2"]


def test_a_worktree_that_one_command_makes_and_uses(app):
    git(app, "checkout", "-qb", "theirs")
    commit(app, "Theirs", {"src/theirs.py": BAD})
    git(app, "checkout", "main")
    session, other = Session(app), Session(app)
    session.run(
        "git worktree add ../topic theirs && cd ../topic && sh make.sh && git commit -qam Load"
    )
    session.run("cat ../topic/src/a.py")
    assert (other.stop(), session.stop()) == ([], ["../topic/src/a.py:2"])
    session.send("UserPromptSubmit")
    assert session.stop() == []


def test_a_first_commit(tmp_path):
    git(tmp_path, "init")
    save(tmp_path, FILES)
    session = Session(tmp_path)
    session.run("sh make.sh && git add -A && git commit -qm First")
    assert session.stop() == ["src/a.py:2"]


def test_with_no_earlier_event_the_turn_starts_at_head(app):
    save(app, {"src/a.py": BAD})
    assert Session(app).stop(session_id="new") == ["src/a.py:1"]


def test_without_rules_a_warm_turn_runs_no_git(tmp_path):
    root = new_repo(tmp_path, entry("style", "Be brief", "src/**") | {"src/a.py": ""})
    time.sleep(0.05)  # Nothing is cached about a file that was written within a tick of the clock.
    session = Session(root)
    with patch("subprocess.Popen", wraps=subprocess.Popen) as started:
        session.send("UserPromptSubmit")
        assert session.stop() == []
    assert started.call_args_list == [] and not (root / ".git/kontext/activity").exists()


def test_reminders_come_at_a_files_first_edit_in_a_turn(app):
    [exported] = answer(app, "export", "claude", "--write")["changes"]
    session = Session(app)
    assert session.write("src/a.py", "a = 2\n").count("kx:no-pickle") == 1
    assert session.write("src/a.py", "a = 3\n") == ""
    session.send("UserPromptSubmit")
    assert session.write("src/a.py", "a = 4\n").count("kx:no-pickle Never load pickles") == 1
    assert session.write(exported["file"], "Mine.\n").count("is generated") == 1
    git(app, "add", ".claude")
    commit(app, "Export", {exported["file"]: exported["text"]})
    save(app, {exported["file"]: "Mine.\n"})
    edit = {"tool_name": "Write", "tool_input": {"file_path": exported["file"]}}
    assert "is generated" in session.send("PostToolUse", session_id="new", **edit)


def test_a_prompt_within_a_turn_forgives_the_user_and_not_the_agent(app):
    session = Session(app)
    session.run("sh make.sh && git commit -qam Load")
    session.write("src/b.py", BAD)
    time.sleep(0.02)  # The clock that stamps files lags behind the one of the log.
    save(app, {"src/by_hand.py": BAD})
    session.send("UserPromptSubmit")
    session.send("UserPromptSubmit")
    assert session.stop() == ["src/a.py:2", "src/b.py:1"]
    session.send("UserPromptSubmit")
    assert session.stop() == []


def test_a_rule_that_only_main_has_binds_a_turn(tmp_path):
    root = new_repo(tmp_path, {"src/a.py": "a = 1\n", "make.sh": FILES["make.sh"]})
    git(root, "branch", "older")
    commit(root, "Decide", RULE)
    git(root, "checkout", "-q", "older")
    save(root, {"src/earlier.py": BAD})
    session = Session(root)
    assert "src/b.py:1" in session.write("src/b.py", BAD)
    session.run("sh make.sh && git commit -qam Load")
    assert session.stop() == ["src/a.py:2", "src/b.py:1"]


def test_the_user_hears_once_what_could_not_be_checked(tmp_path):
    root = new_repo(tmp_path, FILES | entry("no-pickle", "None", "src/**", forbids="[pickle]"))
    session = Session(root)
    assert session.send("Stop") == ""
    replies = []
    for _ in range(2):
        session.send("UserPromptSubmit")
        session.run("sh make.sh")
        replies.append(json.loads(session.send("Stop") or "{}"))
    assert [list(each) for each in replies] == [["systemMessage"], []]
    assert "forbids" in replies[0]["systemMessage"]


def test_a_committed_edit_that_a_patch_does_not_show(app):
    commit(app, "Waive", {"src/a.py": "# kontext: allow no-pickle\n" + BAD})
    session = Session(app)
    session.run(r"sed -i 1d src/a.py; printf 'pickle\0' >src/b.py; git add -A; git commit -qm Go")
    assert session.stop() == ["src/a.py:1", "src/b.py:1"]


TOPIC = "git worktree add -q {} && cd ../topic && sh make.sh && git commit -qam Load"
REMOVE = "cd ../app && git worktree remove ../topic"


@pytest.mark.parametrize(
    ("made", "then", "where"),
    [
        ("-b fix ../topic theirs", REMOVE, " on the branch `fix`"),
        (
            "--detach ../topic",
            "git branch fix && cd ../app && rm -r ../topic",
            " on the branch `fix`",
        ),
        (
            "-b fix ../topic origin/far",
            f"git push origin HEAD:far && {REMOVE}",
            " on the branch `fix`",
        ),
        (
            "-b fix ../topic origin/far",
            f"git push origin HEAD:far && {REMOVE} && git branch -D fix",
            " on the branch `origin/far`",
        ),
        (
            "--detach ../topic origin/far",
            f"git push origin HEAD:refs/heads/new && {REMOVE}",
            " on the branch `origin/new`",
        ),
        (
            "-b fix ../topic origin/far",
            f"{REMOVE} && git merge fix && git branch -D fix && git push origin HEAD:far",
            "",
        ),
    ],
    ids=["kept", "detached", "pushed", "only_pushed", "pushed_anew", "merged_and_deleted"],
)
def test_a_worktree_that_the_turn_makes_and_removes(tmp_path, made, then, where):
    origin = new_repo(tmp_path / "origin", FILES)
    git(origin, "checkout", "-qb", "far")
    commit(origin, "Far", {"src/far.py": BAD})
    git(origin, "checkout", "-q", "main")
    git(tmp_path, "clone", origin, app := tmp_path / "app")
    git(app, "checkout", "-qb", "theirs")
    commit(app, "Theirs", {"src/theirs.py": BAD})
    git(app, "checkout", "-q", "main")
    session, other = Session(app), Session(app)
    session.run(f"{TOPIC.format(made)} && {then}")
    assert not (tmp_path / "topic").exists() and other.stop() == []
    assert re.findall(r"- (`.*?): kx:", session.send("Stop")) == [
        f"`src/a.py:2` matches `pickle`{where}"
    ]


def test_pushing_earlier_work_does_not_make_it_the_turns(app, tmp_path):
    git(tmp_path, "clone", app, clone := tmp_path / "clone")
    git(clone, "checkout", "-qb", "theirs")
    commit(clone, "Theirs", {"src/theirs.py": BAD})
    git(clone, "checkout", "-q", "main")
    session = Session(clone)
    session.run("git push origin theirs && git branch -D theirs")
    assert git(app, "branch", "--list", "theirs") and session.stop() == []


def test_commits_in_a_worktree_that_stays_are_not_this_checkouts(app):
    git(app, "worktree", "add", "-b", "theirs", topic := app.with_name("topic"))
    session = Session(app)
    commit(topic, "Theirs", {"src/theirs.py": BAD})
    git(topic, "checkout", "--detach")
    assert session.stop() == []
    session.run("git merge theirs")
    assert (app / "src/theirs.py").exists() and session.stop() == []


@pytest.mark.parametrize(
    ("earlier", "command", "held"),
    [
        ("src/b.py", "git merge main && sh make.sh", ["src/a.py:2"]),
        (
            "src/b.py",
            "sh make.sh; git commit -am A; git rebase main; git checkout -q main^",
            ["src/a.py:2"],
        ),
        ("src/b.py", "git merge main && sh make.sh && echo Mine >> NEWS && git commit -am A", []),
        ("NEWS", "git merge -X theirs main && sh make.sh", []),
        ("NEWS", "sh make.sh && git commit -am A && git checkout main", []),
    ],
    ids=["merged", "rebased_and_left", "noted", "noted_earlier", "noted_earlier_and_left"],
)
def test_a_companion_that_git_brought_in_does_not_count(tmp_path, earlier, command, held):
    rule = entry("noted", "Changes are noted", "src/**", changes_with="[NEWS]")
    root = new_repo(tmp_path, rule | {file: FILES[file] for file in ("src/a.py", "make.sh")})
    commit(root, "Theirs", {"NEWS": "Theirs\n"})
    git(root, "checkout", "-qb", "topic", "main^")
    commit(root, "Earlier", {earlier: "Earlier\n"})
    session = Session(root)
    session.run(command)
    assert session.stop() == held
