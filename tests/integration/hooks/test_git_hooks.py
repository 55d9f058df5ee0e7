import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

import kontext as library
from kontext.adapters.git import amending
from kontext.adapters.git.directories import find_checkout_at
from kontext.adapters.git.program import Git
from kontext.domain.git_hooks.installation import NAMES
from tests.integration.program import answer, error
from tests.repos import commit, entry, git, new_repo, save

BROKEN = {".ai/decisions/first.md": "---\ntitle: T\n<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n---\n"}
NEW = entry("new", "New", "a.py")


@pytest.fixture
def root(tmp_path):
    return new_repo(tmp_path / "a repo", {"a.py": ""} | entry("first", "First", "a.py"))


@pytest.fixture
def hooked(root):
    library.open(root).unwrap().hooks_install().unwrap()
    return root


def stage(root, files):
    save(root, files)
    git(root, "add", "--all")


def commits(root, *options, **environment):
    command = ["git", "commit", *options]
    finished = subprocess.run(command, cwd=root, env=os.environ | environment, capture_output=True)
    assert b"skipped" not in finished.stderr, finished.stderr
    return finished.returncode == 0


def message(root):
    return git(root, "log", "-1", "--format=%B")


def script(place, text, mode=0o755):
    save(place.parent, {place.name: text})
    place.chmod(mode)


def contents(folder):
    return {
        path: (path.lstat().st_mode, os.readlink(path) if path.is_symlink() else path.read_bytes())
        for path in folder.glob("hooks*/*")
    }


def test_what_is_checked_is_what_is_committed(hooked):
    save(hooked, BROKEN | {"a.py": "changed"})
    assert not commits(hooked, "-am", "All")
    assert not commits(hooked, "-m", "Part", ".ai")
    git(hooked, "add", ".ai")
    assert commits(hooked, "-m", "Only the code", "a.py") and message(hooked) == "Only the code"
    save(hooked, entry("first", "Mended, but not staged", "a.py"))
    assert not commits(hooked, "-m", "Staged")
    assert commits(hooked, "-am", "All") and message(hooked) == "All\n\nDecision: first"


def test_trailers_are_added_once(hooked):
    stage(hooked, NEW)
    assert commits(hooked, "-m", "#12 Decide\n\n---\nWhy.")
    stage(hooked, entry("new", "Newer") | entry("tip", "Tip", folder="learnings"))
    assert commits(hooked, "--amend", "--no-edit")
    assert message(hooked) == "#12 Decide\n\n---\nWhy.\n\nDecision: new\nLearning: tip"


def test_an_amend_that_replaces_the_message_keeps_them(hooked, tmp_path):
    assert commits(hooked, "--amend", "-m", "Root") and message(hooked) == "Root\n\nDecision: first"
    commit(hooked, "Decide", NEW | entry("regret", "Regret"))
    git(hooked, "rm", "--quiet", ".ai/decisions/regret.md")
    save(tmp_path, {"text": "Again"})
    git(hooked, "config", "alias.redo", "commit --amen")
    git(hooked, "redo", "-F", tmp_path / "text")
    assert message(hooked) == "Again\n\nDecision: new"
    assert commits(hooked, "--allow-empty", "-qm", "--amend") and message(hooked) == "--amend"


@pytest.mark.parametrize("has_proc", [True, False])
def test_an_amend_is_told_from_words_that_look_like_one(root, monkeypatch, has_proc):
    """Git waits in its hook, while its command line is read from here."""
    if not has_proc:
        if not os.path.exists("/bin/ps"):
            pytest.skip("needs /bin/ps")
        monkeypatch.setattr(amending, "read_small", lambda *_: None)
    git(root, "commit", "--amend", "--no-edit", "--date", "2020-01-01T00:00Z")
    os.mkfifo(pipe := root.with_name("pipe"))
    script(root / ".git/hooks/pre-commit", f'echo "$GIT_AUTHOR_DATE" >&2; cat "{pipe}"; exit 1')
    for line, expected in {
        "--amend --reset-author -m x": True,
        "-m 'two words' --am": True,
        "-m 'Mend --amend at last'": False,
        "--mess --amend": False,
        "--amend --no-amend -m x": False,
    }.items():
        command = ["git", "commit", *shlex.split(line)]
        with subprocess.Popen(command, cwd=root, stderr=subprocess.PIPE, text=True) as process:
            environment = os.environ | {"GIT_AUTHOR_DATE": process.stderr.readline().strip()}
            with open(pipe, "w"):
                monkeypatch.setattr(os, "getppid", lambda: process.pid)
                found = amending.is_amending(Git(find_checkout_at(str(root)), environment))
        assert found == expected, line


@pytest.mark.parametrize("comment", ["#", ";"])
def test_a_message_from_the_editor_gets_them_unless_it_is_given_up(hooked, tmp_path, comment):
    script(tmp_path / "editor", '#!/bin/sh\n{ echo Typed; cat "$1"; } >"$1~" && mv "$1~" "$1"\n')
    save(tmp_path, {"template": "Area: what\n"})
    git(hooked, "config", "core.commentChar", comment)
    stage(hooked, NEW)
    assert not commits(hooked, "-vs", GIT_EDITOR="true")
    assert not commits(hooked, "-t", tmp_path / "template", GIT_EDITOR="true")
    assert not commits(hooked, "-m", "")
    assert commits(hooked, "-v", GIT_EDITOR=str(tmp_path / "editor"))
    assert message(hooked) == "Typed\n\nDecision: new"


def test_a_merge_claims_no_entries(hooked):
    git(hooked, "switch", "-c", "side")
    commit(hooked, "Decide", NEW)
    git(hooked, "switch", "main")
    git(hooked, "merge", "--no-ff", "--no-commit", "side")
    assert commits(hooked, "-m", "Merge") and message(hooked) == "Merge"


def test_a_rebase_rewords_nothing(root):
    git(root, "switch", "-c", "side")
    commit(root, "Decide", NEW)
    answer(root, "hooks", "install")
    git(root, "rebase", "--force-rebase", "main")
    assert message(root) == "Decide"


def test_worktrees_and_submodules_are_covered(estate):
    answer(estate.app, "hooks", "install")
    for checkout in (estate.topic, estate.ledger):
        commit(checkout, "Decide", NEW)
        assert message(checkout) == "Decide\n\nDecision: new"
    answer(estate.topic, "hooks", "uninstall")
    answer(estate.app, "hooks", "uninstall")
    assert not list((estate.app / ".git").rglob("pre-commit"))


def test_without_kontext_they_do_nothing(hooked):
    stage(hooked, BROKEN)
    path = os.path.dirname(shutil.which("git"))
    assert commits(hooked, "-m", "Plain", PATH=path) and message(hooked) == "Plain"


def test_earlier_hooks_run_as_before_and_come_back_as_they_were(root):
    hooks = root / ".git/hooks"
    script(hooks / "lib.sh", 'note() { echo "$1" >>"$(dirname "$0")/../ran"; }\n', 0o644)
    script(root / "any", '#!/bin/sh\n. "$(dirname "$0")/lib.sh"\nnote "${0##*/}"\n[ ! -e veto ]\n')
    (hooks / "pre-commit").symlink_to("../../any")
    (hooks / "post-commit").symlink_to("pre-commit")
    script(hooks / "prepare-commit-msg", b"#!/bin/sh\r\nexit 1 # \xff", 0o640)
    script(hooks / "commit-msg", 'echo "Change-Id: 1" >>"$1"\n', 0o700)
    before = contents(root / ".git")
    answer(root, "hooks", "install")
    installed = contents(root / ".git")
    assert answer(root, "hooks", "install")["installed"] and contents(root / ".git") == installed

    commit(root, "Decide", NEW)
    assert message(root) == "Decide\n\nDecision: new\nChange-Id: 1"
    assert (root / ".git/ran").read_text() == "pre-commit\npost-commit\n"
    stage(root, {"veto": ""})
    assert not commits(root, "-m", "Vetoed")
    assert not answer(root, "hooks", "uninstall")["installed"]
    assert contents(root / ".git") == before and not list(root.glob(".git/hooks.*"))


def test_no_hook_is_ever_lost(root):
    hook = root / ".git/hooks/pre-commit"
    script(hook, "# first\n")
    answer(root, "hooks", "install")
    script(hook, "# second\n")
    assert [p["code"] for p in answer(root, "status")["problems"]] == ["broken_git_hook"]
    answer(root, "hooks", "install")
    script(hook, hook.read_text() + "# third\n")
    answer(root, "hooks", "uninstall")
    last_lines = [
        path.read_text().split("\n")[-2] for path in sorted(hook.parent.glob("pre-commit*"))
    ]
    assert last_lines[:3] == ["# second", "# first", "# third"]


def test_with_a_hooks_path_the_printed_lines_work(root):
    git(root, "config", "core.hooksPath", "githooks")
    before = contents(root / ".git")
    refusal = error(root, "hooks", "install")
    assert "core.hooksPath" in refusal["message"] and contents(root / ".git") == before
    lines = [line.strip() for line in refusal["hint"].split("\n")[1:]]
    for name, line in zip(lines[::2], lines[1::2], strict=True):
        script(root / "githooks" / name.rstrip(":"), f"#!/bin/sh\n{line}\n")
    commit(root, "Decide", NEW)
    assert message(root) == "Decide\n\nDecision: new"
    assert answer(root, "hooks", "install")["installed"]
    assert answer(root, "status")["problems"] == []


@pytest.mark.parametrize(
    ("signature", "settings"),
    [
        ("# File generated by pre-commit", ".pre-commit-config.yaml"),
        ('call_lefthook run "pre-commit"', "lefthook.yml"),
    ],
)
def test_a_hook_manager_is_given_its_own_lines(root, signature, settings):
    for name in NAMES:
        script(root / ".git/hooks" / name, f"#!/bin/sh\n{signature}\n")
    lines = error(root, "hooks", "install")["hint"].partition("\n")[2]
    assert yaml.safe_load(lines)
    save(root, {settings: lines})
    assert answer(root, "hooks", "install")["installed"]
    assert signature in (root / ".git/hooks/pre-commit").read_text()


def test_the_shipped_pre_commit_hooks_name_real_commands():
    shipped = yaml.safe_load((Path(__file__).parents[3] / ".pre-commit-hooks.yaml").read_text())
    assert [hook["entry"] for hook in shipped] == [f"kontext hook {name}" for name in NAMES]
    assert [hook["stages"] for hook in shipped] == [[name] for name in NAMES]
