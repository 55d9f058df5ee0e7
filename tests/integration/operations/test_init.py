import subprocess

from tests.integration.program import answer, error, kontext
from tests.repos import commit, git, new_repo, save

ADR = "# 1. Use queues\n\nDate: 2026-01-05\n\n## Status\n\nAccepted\n\n## Decision\n\nQueues.\n"


def test_a_store_is_two_files_and_starting_it_again_changes_nothing(tmp_path):
    git(tmp_path, "init")
    save(tmp_path, {".ai/.gitattributes": "*.bin binary"})
    assert answer(tmp_path, "init")["files"] == [".ai/.gitattributes", ".ai/kontext.toml"]
    attributes = git(tmp_path, "check-attr", "-a", ".ai/confirmations.log", ".ai/x.bin")
    assert "merge: union" in attributes and "binary: set" in attributes
    commit(tmp_path, "Start a store")
    assert "kontext connect" in kontext(tmp_path, "init").stdout
    assert git(tmp_path, "status", "--porcelain") == ""
    assert answer(tmp_path, "status")["problems"] == []


def test_an_adr_folder_is_adopted(tmp_path):
    root = new_repo(tmp_path, {"docs/adr/0001-use-queues.md": ADR, "docs/decisions/x.md": "Hi"})
    assert answer(root, "init")["adopted"] == "docs/adr"
    assert [entry["title"] for entry in answer(root, "log")["entries"]] == ["Use queues"]
    made = answer(root, "capture", "--kind", "adr", "--title", "Cache", "--body", "B.", "--promote")
    assert made and git(root, "diff", "--cached", "--name-only") == "docs/adr/0002-cache.md"


def test_a_package_keeps_its_decisions_unless_the_settings_name_a_folder(tmp_path):
    files = {"docs/adr/0001-a.md": ADR, "mail/docs/adr/0001-b.md": ADR, "mail/send.py": ""}
    root = new_repo(tmp_path, files)

    def promote(title, path):
        asked = ("--kind", "adr", "--title", title, "--body", f"{title}.", "--path", path)
        return answer(root, "capture", *asked, "--promote")["entries"][0]["file"]

    assert answer(root, "init")["adopted"] == "docs/adr"
    assert promote("Bounces", "mail/**") == "mail/docs/adr/0002-bounces.md"
    assert promote("Locks", "*.lock") == "docs/adr/0002-locks.md"
    (root / ".ai/kontext.toml").write_text('[store.kinds.decision]\npath = "docs/adr"\n')
    assert promote("Drafts", "mail/**") == "docs/adr/0003-drafts.md"


def test_no_second_store_is_started(shared_estate, tmp_path):
    refusal = error(shared_estate.legacy, "init")
    assert refusal["code"] == "store_elsewhere" and "git merge main" in refusal["hint"]
    assert not (shared_estate.legacy / ".ai").exists()

    root = new_repo(tmp_path / "one")
    git(root, "worktree", "add", tmp_path / "two")
    answer(root, "init")
    assert str(root) in error(tmp_path / "two", "init")["message"]
    assert answer(tmp_path / "two", "init", "--force")["files"]


def test_nothing_is_written_through_a_link_or_outside_the_workspace(shared_estate, tmp_path):
    root = new_repo(tmp_path / "repo")
    (tmp_path / "elsewhere").mkdir()
    (root / ".ai").symlink_to("../elsewhere")
    assert "symlink" in error(root, "init")["message"]
    assert not list((tmp_path / "elsewhere").iterdir())
    for command in (["init"], ["connect", "claude", "--write"], ["hooks", "install"]):
        assert error(shared_estate.app, *command, "--dir", root)["code"] == "outside_workspace"


def test_an_ignored_store_is_pointed_out(tmp_path):
    root = new_repo(tmp_path, {".gitignore": ".ai/\n"})
    assert [note["code"] for note in answer(root, "init")["notes"]] == ["store_ignored"]
    assert [problem["code"] for problem in answer(root, "status")["problems"]] == ["store_ignored"]


def test_the_printed_capture_lines_run_and_run_nothing_else(tmp_path):
    root = new_repo(tmp_path)
    subject = "--Use it's $(touch pwned) `touch pwned` instead of \x1b[31mred"
    commit(root, f"{subject}\n\nBecause; touch pwned\n\nSigned-off-by: A", {"src/a b.py": ""})
    commit(root, "Add a button", {"ui.py": ""})
    commit(root, "Adopt queues, on the record", {"adr/0001-use-queues.md": ADR})
    printed = kontext(root / "src", "init").stdout
    [line] = [line for line in printed.split("\n") if line.startswith("  kontext capture")]
    subprocess.run(line, shell=True, cwd=root / "src", check=True)
    [item] = answer(root, "inbox", "list")["items"]
    assert "$(touch pwned)" in item["title"] and item["paths"] == ["src/a b.py"]
    assert "\x1b" not in printed and not list(root.rglob("pwned"))
