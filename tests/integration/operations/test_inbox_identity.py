"""Whose note it is, and which file is its entry, where names alone would mislead."""

import pytest

import kontext
from tests.repos import commit, entry, git, new_repo, save

STORE = {".ai/kontext.toml": "", "a.py": ""}
ADR = "# 1. One\n\n## Status\n\nAccepted\n\n## Context\n\nThen.\n"


def opened(root):
    return kontext.open(root).unwrap()


def capture(root, title, *paths, kind="learning", **options):
    return (
        opened(root).capture(kind, title, "It failed twice on Monday.", paths, **options).unwrap()
    )


def titles(root, **options):
    return [item.title for item in opened(root).inbox(**options).unwrap().items]


def test_a_note_from_a_worktree_of_a_submodule_outlives_it(estate):
    side = estate.base / "billing-side"
    git(estate.billing, "worktree", "add", "-b", "side", side)
    capture(side, "From the side", "lib")
    capture(estate.app, "From the submodule", "billing/lib")
    assert (titles(side), titles(estate.billing)) == (["From the side"], ["From the submodule"])
    git(estate.billing, "worktree", "remove", side)
    assert titles(estate.app, all=True) == ["From the side", "From the submodule"]


def test_a_submodule_keeps_its_notes_on_a_branch_that_lacks_it(estate):
    capture(estate.billing, "Kept", "lib")
    git(estate.app, "checkout", "--detach", "legacy")
    assert titles(estate.billing) == ["Kept"]


def test_a_main_checkout_with_a_separate_git_directory_keeps_its_own(tmp_path):
    root = new_repo(tmp_path / "main", STORE, ["--separate-git-dir", tmp_path / "git"])
    git(root, "worktree", "add", tmp_path / "side")
    capture(root, "Main's")
    assert (titles(root), titles(tmp_path / "side")) == (["Main's"], [])


def test_an_orphan_of_a_submodule_is_filed_where_its_paths_hold(estate):
    git(estate.topic, "submodule", "update", "--init")
    first, second = (capture(estate.topic, title, "billing/lib/invoice.py") for title in "AB")
    git(estate.app, "worktree", "remove", "--force", estate.topic)
    [written] = opened(estate.app).promote([first.id]).unwrap().entries
    assert (written.root, written.paths) == (str(estate.billing), ["lib/invoice.py"])
    git(estate.app, "submodule", "deinit", "--force", "billing")
    [moved] = opened(estate.app).inbox("move", [second.id]).unwrap().items
    assert (moved.root, moved.paths) == (str(estate.app), ["billing/lib/invoice.py"])


@pytest.mark.parametrize("where", ["saved", "committed", "on a branch"])
def test_another_entry_of_the_same_name_neither_hides_a_note_nor_is_overwritten(tmp_path, where):
    root = new_repo(tmp_path, STORE)
    made = capture(root, "Flaky tests", promote=True)
    git(root, "reset", "--hard")
    git(root, "switch", "-c", "theirs")
    theirs = entry(
        "flaky-tests", "Flaky tests" if where == "on a branch" else "Theirs", folder="learnings"
    )
    save(root, theirs) if where == "saved" else commit(root, "Theirs", theirs)
    git(root, "switch", "main" if where == "on a branch" else "theirs")
    assert titles(root) == ["Flaky tests"]
    assert opened(root).promote([made.id]).unwrap().entries[0].id == "flaky-tests-2"


def test_an_entry_that_was_renamed_or_reworded_is_still_its_notes(tmp_path):
    root = new_repo(tmp_path, STORE)
    renamed, _ = (
        capture(root, title, promote=True).entries[0] for title in ("Renamed", "Reworded")
    )
    git(root, "mv", renamed.file, ".ai/learnings/better.md")
    save(root, entry("reworded", "Reworded", body="In other words.", folder="learnings"))
    assert titles(root) == []
    git(root, "stash")
    assert titles(root) == ["Renamed", "Reworded"]


def test_a_second_promotion_takes_a_free_number_and_never_doubles_an_entry(tmp_path):
    root = new_repo(tmp_path, {"doc/adr/0001-one.md": ADR})
    made = capture(root, "Mine", kind="decision", promote=True)
    git(root, "reset", "--hard")
    commit(root, "Theirs", {"doc/adr/0002-theirs.md": ADR})
    for action in ("promote", "drop", "restore", "promote"):
        opened(root).inbox(action, [made.id]).unwrap()
    assert git(root, "status", "--porcelain") == "A  doc/adr/0003-mine.md"


def test_a_reference_in_supersedes_means_what_it_means_from_home(estate):
    commit(estate.billing, "Namesake", entry("sessions", "Billing's own"))
    stayed = capture(estate.app, "New", "billing/**", supersedes=["kx:sessions"])
    assert (stayed.moved, stayed.paths, stayed.notes[0].code) == (False, ["billing/**"], "stayed")
    assert not capture(estate.app, "New", "billing/**", supersedes=["tagged-billing"]).moved
    assert capture(estate.app, "New", "billing/**", supersedes=["sessions"]).moved
    [moved] = opened(estate.app).inbox("move", [stayed.id], to="billing").unwrap().items
    assert (moved.paths, moved.supersedes) == (["**"], [])


def test_moving_and_editing_keep_what_paths_mean(estate):
    made = capture(estate.billing, "Typed", "*.py", "lib/next.py")
    [moved] = opened(estate.app).inbox("move", [f"inbox:billing/{made.id}"]).unwrap().items
    assert moved.paths == ["billing/**/*.py", "billing/lib/next.py"]
    edit = opened(estate.app / "web").inbox(
        "edit", [made.id], paths=["login.py"], visibility="private"
    )
    assert [(item.paths, item.visibility) for item in edit.unwrap().items] == [
        (["web/login.py"], "private")
    ]


def test_a_challenge_from_another_worktree_is_retired_in_the_one_that_commits(estate):
    workspace = opened(estate.app)
    challenge = workspace.challenge("sessions", "Too short", dir=".trees/topic").unwrap()
    report = workspace.prepare_commit(retire=[challenge.ref]).unwrap()
    assert ([e.status for e in report.entries], report.challenges) == (["deprecated"], [])
    assert git(estate.topic, "status", "--porcelain") == ""
    assert workspace.challenge("sessions", "Again").failure().code == "not_active"
    for judge in (workspace.confirm, workspace.verify):
        assert judge(["sessions"]).failure().code == "not_active"
    assert report.entries[0].marks == ["deprecated", "uncommitted"]


@pytest.mark.parametrize("challenged_in", [".", ".trees/topic"])
def test_retiring_in_a_worktree_answers_the_challenge_until_that_is_undone(estate, challenged_in):
    workspace = opened(estate.app)
    workspace.challenge("sessions", "Too short", dir=challenged_in).unwrap()
    workspace.prepare_commit(retire=["sessions"], dir=".trees/topic").unwrap()
    assert workspace.inbox(all=True).unwrap().items == []
    git(estate.topic, "reset", "--hard")
    assert len(workspace.prepare_commit().unwrap().challenges) == 1
