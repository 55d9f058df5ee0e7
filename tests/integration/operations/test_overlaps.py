"""What the list and the hook say of other worktrees, which git made here."""

import os
import time
from itertools import count

import pytest

import kontext
from kontext.app.hooks.agent import compose_context
from kontext.app.session import open_session
from kontext.domain.hosts.events import parse_event
from tests.repos import add_submodule, commit, git, new_repo, save

TEXT = "".join(f"line {number}\n" for number in range(1, 21))


@pytest.fixture
def main(tmp_path):
    files = {"a.txt": TEXT, "dir/b.txt": TEXT.upper(), ".gitignore": ".env\n"}
    return new_repo(tmp_path.resolve() / "main", files)


def add(main, name, start="HEAD"):
    git(main, "worktree", "add", "-b", name, main.with_name(name), start)
    return main.with_name(name)


def edit(root, number, file="a.txt"):
    save(root, {file: (root / file).read_text().replace(f"line {number}\n", f"{root.name}\n")})


def list_overlaps(root):
    found = kontext.open(root).unwrap().worktree_list().unwrap().overlaps
    return {(*sorted(each.branches), each.file): each.conflict for each in found}


def hear(root, file="a.txt", *, is_edit=False, session="one"):
    sent = {"hook_event_name": "PostToolUse" if is_edit else "PreToolUse", "session_id": session}
    sent |= {"tool_name": "Edit", "tool_input": {"file_path": str(root / file)}, "cwd": str(root)}
    return compose_context(open_session(root, os.environ).unwrap(), parse_event("claude", sent))


def test_a_conflict_stays_when_one_side_is_squashed_into_the_target(main):
    fox, owl = add(main, "fox"), add(main, "owl")
    edit(fox, 5), edit(owl, 5), commit(fox, "Work")
    assert list_overlaps(main) == {("fox", "owl", "a.txt"): True}
    git(main, "merge", "--squash", "fox"), commit(main, "Squash")
    assert list_overlaps(main) == {("main", "owl", "a.txt"): True}
    said = hear(owl, is_edit=True)
    assert "(branch main) has changed line 5" in said and "conflict" in said and "fox" not in said
    git(main, "switch", "--create", "other", "HEAD~")
    assert list_overlaps(main) == {("main", "owl", "a.txt"): True}


def test_work_that_git_converts_is_judged_alike_when_another_has_changed_since(main):
    commit(main, "Convert", {".gitattributes": "*.txt text\n"})
    fox, owl, bee, ant = (add(main, name) for name in ("fox", "owl", "bee", "ant"))
    edit(fox, 2), edit(owl, 7), edit(bee, 12), edit(ant, 17)
    save(owl, {"a.txt": (owl / "a.txt").read_text().replace("\n", "\r\n")})
    save(bee, {'new "\n': ""}), (bee / "dir/b.txt").unlink()
    assert list(list_overlaps(main).values()) == [False] * 6
    edit(fox, 13)
    assert [key for key, it in list_overlaps(main).items() if it] == [("bee", "fox", "a.txt")]


def test_the_list_the_hook_and_a_landing_agree_about_merge_drivers(main):
    fox, sessions = add(main, "fox"), map(str, count())
    edit(fox, 5), commit(fox, "Work"), edit(main, 5), commit(main, "Work")

    def conflicts():
        listed = list_overlaps(main)["fox", "main", "a.txt"]
        heard = [hear(root, is_edit=True, session=next(sessions)) for root in (main, fox)]
        landing = kontext.open(main).unwrap().worktree_land("fox", dry_run=True)
        assert ["now conflict" in each for each in heard] == [listed] * 2
        assert (landing.value_or(None) is None) == listed
        return listed

    commit(fox, "Name a driver", {".gitattributes": "a.txt merge=mine\n"})
    assert conflicts()
    git(main, "config", "merge.mine.driver", "true")
    assert not conflicts()
    git(main, "config", "--remove-section", "merge.mine")
    commit(fox, "Take both sides", {".gitattributes": "a.txt merge=union\n"})
    assert not conflicts()


def test_commits_that_two_worktrees_share_are_no_overlap(main):
    fox = add(main, "fox")
    edit(fox, 5)
    owl = add(main, "owl", commit(fox, "Work"))
    assert list_overlaps(main) == {} and hear(owl) == ""


def test_a_moved_folder_conflicts_with_a_file_that_is_added_to_it(main):
    fox, owl = add(main, "fox"), add(main, "owl")
    (fox / "dir").rename(fox / "moved")
    (fox / "a.txt").unlink()
    save(owl, {"dir/new.txt": "new\n"})
    assert list_overlaps(main) == {("fox", "owl", "moved/new.txt"): True}
    assert "has moved dir/b.txt to moved/b.txt" in hear(owl, "dir/b.txt")
    assert "has deleted a.txt" in hear(owl)


def test_the_hook_tells_where_and_never_what(main):
    fox = add(main, "fox")
    save(fox, {"a.txt": TEXT.replace("line 5\nline 6", "private words"), ".env": "A\n"})
    save(main, {".env": "B\n"})
    assert hear(main, ".env") == ""
    assert hear(main).splitlines()[1:] == [f"- {fox} (branch fox) has changed lines 5-6 of a.txt."]
    edit(main, 15)
    assert hear(main, is_edit=True) == ""
    edit(main, 6)
    assert "conflict" in hear(main, is_edit=True) and hear(main, is_edit=True) == ""


def test_a_worktree_that_has_been_idle_for_two_weeks_is_not_mentioned(main):
    fox, long_ago = add(main, "fox"), time.time() - 15 * 24 * 3600
    edit(fox, 5)
    os.utime(fox / "a.txt", (long_ago, long_ago))
    assert hear(main) == ""
    save(fox, {"new.txt": ""})
    assert "fox" in hear(main, session="two")


def test_files_with_a_filter_are_not_changed_in_a_new_worktree(main):
    git(main, "config", "filter.rot.clean", "tr a-z b-za")
    git(main, "config", "filter.rot.smudge", "tr b-za a-z")
    commit(main, "Filter", {".gitattributes": "*.rot filter=rot\n", "z.rot": "text\n"})
    add(main, "fox")
    listed = kontext.open(main).unwrap().worktree_list().unwrap().worktrees
    assert [(each.dirty, each.landed) for each in listed] == [(False, True)] * 2


@pytest.mark.parametrize("place", ["home", "condition", "worktree"])
def test_the_list_runs_no_filter_wherever_it_is_set(main, monkeypatch, place):
    commit(main, "Filter", {".gitattributes": "a.txt filter=mine\n"})
    fox, home = add(main, "fox"), main.with_name("home")
    setting = f'[filter "mine"]\nclean = touch {home}/ran\n'
    condition = '[includeIf "onbranch:fox"]\npath = more\n'
    users = {"home": setting, "condition": condition}.get(place, "")
    save(home, {".gitconfig": users, "more": setting})
    monkeypatch.setenv("HOME", str(home))
    if place == "worktree":
        git(main, "config", "extensions.worktreeConfig", "true")
        git(fox, "config", "--worktree", "include.path", home / "more")
    save(fox, {"a.txt": TEXT.upper()})  # of the same size, so git has to read it
    assert list_overlaps(main) == {} and not (home / "ran").exists()


def test_a_submodules_path_in_a_worktree_is_never_taken_for_the_superprojects_in_silence(main):
    add_submodule(main, new_repo(main.with_name("lib"), {"c.txt": TEXT}), "lib")
    fox = add(main, "fox")
    edit(main, 5, "lib/c.txt")
    file, workspace = fox / "lib/c.txt", kontext.open(main).unwrap()
    [group] = kontext.plan(kontext.snapshot(main, [file]).unwrap(), [file])
    assert "not checked out" in group.notes[0]
    for words in ("not checked out", "is in a submodule"):
        captured = workspace.capture("learning", words, paths=["lib/c.txt"], dir=str(fox)).unwrap()
        assert words in captured.notes[0].message and "fox/lib" in captured.notes[0].message
        workspace.worktree_init("fox").unwrap()
    assert "(branch main) has changed line 5 of lib/c.txt" in hear(fox, "lib/c.txt")


def test_a_repository_with_no_commit_lists_its_files(tmp_path):
    git(tmp_path, "init", "new"), save(tmp_path, {"new/a.txt": TEXT})
    [listed] = kontext.open(tmp_path / "new").unwrap().worktree_list().unwrap().worktrees
    assert (listed.changed, listed.dirty, listed.landed) == (["a.txt"], True, False)
