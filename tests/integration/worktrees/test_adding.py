"""`worktree add` and `init`."""

import tempfile

import pytest

import kontext
from tests.repos import add_submodule, commit, git, new_repo, save
from tests.shops import read_head, read_status


def test_a_submodule_is_like_its_original(shop):
    lib = shop.root / "lib"
    git(lib, "config", "user.signingkey", "KEY")
    save(shop.root, {".worktreeinclude": ".env\nlib/a.log\n", ".env": "1", "b.log": ""})
    save(lib, {".env": "2", "a.log": "3", "b.log": ""})
    commit(lib, "Not pinned, nor pushed")
    shop.install_hook(".git/modules/lib", "pre-commit", "echo ran >hook.log")
    owl = shop.add("team/owl")
    assert git(owl / "lib", "branch", "--show-current") == "team/owl" and read_status(owl) == ""
    for asked in (("config", "--get-regexp", "^remote|signingkey"), ("branch", "-rv")):
        assert git(owl / "lib", *asked) == git(lib, *asked)
    commit(owl / "lib", "Work")
    ignored = {name for name in shop.read(owl)[1] if name.endswith((".log", ".env"))}
    assert ignored == {".env", "lib/.env", "lib/a.log", "lib/hook.log"}


def test_the_target_is_the_branch_that_it_was_made_from(shop):
    git(shop.root, "branch", "release")
    git(shop.root, "worktree", "add", "-b", "bee", bee := shop.root.with_name("bee"), "release")
    assert "kontext worktree init" in str(kontext.open(bee).unwrap().brief().unwrap())
    assert "kontext worktree init" in str(shop.workspace.brief([bee / "lib/x.py"]).unwrap())
    assert shop.workspace.worktree_init("bee").unwrap().worktree.target == "release"
    assert shop.workspace.worktree_add("owl", dir=bee / "lib").unwrap().worktree.target == "bee"


def test_a_remote_branch_is_the_target_before_it_has_a_local_one(shop):
    git(shop.root, "update-ref", "refs/remotes/origin/v1/next", shop.work(shop.fox)["."])
    git(shop.root, "worktree", "add", "-b", "bee", shop.root.with_name("bee"), "origin/v1/next")
    assert shop.workspace.worktree_init("bee").unwrap().worktree.target == "v1/next"
    shop.workspace.worktree_remove("bee").unwrap()
    assert shop.workspace.worktree_restore("bee").unwrap().worktree.target == "v1/next"
    shop.work(shop.add("owl", start="origin/v1/next"), 12)
    assert "`v1/next`" in shop.refuse("land", "owl").message
    git(shop.root, "branch", "v1/next", "origin/v1/next")
    assert shop.workspace.worktree_land("owl").unwrap().landed[-1].branch == "v1/next"


@pytest.mark.parametrize(
    ("name", "options", "code"),
    [
        ("fox", {}, "name_taken"),
        ("fox/cub", {}, "name_taken"),
        ("owl", {"path": "lib"}, "name_taken"),
        *((name, {}, "bad_name") for name in ("a..b", "-f", "@{-1}", "/owl", "")),
        ("owl", {"start": "--all"}, "bad_revision"),
        ("owl", {"start": "bad-pin"}, "pin_missing"),
    ],
)
def test_a_refusal_leaves_nothing(shop, name, options, code):
    if code == "pin_missing":
        git(shop.fox, "switch", "-c", "bad-pin")
        git(shop.fox, "update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
        git(shop.fox, "commit", "-m", "Pin what is not here")
    before = git(shop.root, "branch"), git(shop.root, "worktree", "list")
    assert shop.workspace.worktree_add(name, **options).failure().code == code
    assert (git(shop.root, "branch"), git(shop.root, "worktree", "list")) == before


def test_a_branch_that_differs_only_in_case_is_taken_and_is_kept(caseless_folder):
    with tempfile.TemporaryDirectory(dir=caseless_folder) as folder:
        root = new_repo(f"{folder}/app")
        git(root, "branch", "fox")
        assert kontext.open(root).unwrap().worktree_add("Fox").failure().code == "name_taken"
        assert git(root, "branch", "--list", "fox")


def test_the_first_submodule_of_a_project_outlives_the_worktree_that_added_it(tmp_path):
    root = new_repo(tmp_path.resolve() / "app")
    workspace, tree = kontext.open(root).unwrap(), root.with_name("app.worktrees") / "fox"
    workspace.worktree_add("fox").unwrap()
    add_submodule(tree, new_repo(tmp_path / "late"), "late")
    made = commit(tree / "late", "Work")
    commit(tree, "Pin it")
    git(root, "worktree", "remove", "--force", tree)
    workspace.worktree_add("owl", start="fox").unwrap()
    assert read_head(tree.with_name("owl") / "late") == made


def test_an_ignored_file_in_an_empty_submodule_is_not_overwritten(shop):
    git(shop.root, "worktree", "add", owl := shop.root.with_name("owl"))
    save(shop.root / ".git/modules/lib/info", {"exclude": "lines.txt\n"})
    save(owl, {"lib/lines.txt": "mine"})
    assert "lines.txt" in shop.refuse("init", "owl").message
    assert (owl / "lib/lines.txt").read_text() == "mine"
