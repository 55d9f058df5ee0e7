"""A task's worktree: what outlives it, who may have its folder, and what its agent is told."""

import os
import shutil
from pathlib import Path

import pytest

import kontext
from tests.repos import add_submodule, commit, entry, git, new_repo, save


@pytest.fixture(params=["system", "new"])
def any_git(request, monkeypatch):
    """Git does not document that it leaves a link's target alone, so two versions are asked."""
    if request.param == "new":
        if not (folder := os.environ.get("KONTEXT_TEST_NEW_GIT")):
            pytest.skip("KONTEXT_TEST_NEW_GIT names no folder with a newer git")
        monkeypatch.setenv("PATH", folder, prepend=os.pathsep)


def opened(root):
    return kontext.open(root).unwrap()


def new_library(folder):
    return new_repo(folder, {"b.py": "one\n"} | entry("small", "Keep it small", "b.py"))


@pytest.fixture
def app(tmp_path):
    root = new_repo(tmp_path.resolve() / "app", {"a.py": "one\n"} | entry("own", "Own it", "a.py"))
    opened(root).project_create("P").unwrap()
    return root


@pytest.fixture
def with_lib(app):
    add_submodule(app, new_library(app.parent / "lib"), "lib")
    return app


def create_task(root, **options):
    task = opened(root).task_create("project-1", "Mend", worktree=True, **options).unwrap().task
    return task.id, Path(task.checkout)


def fetch_kept(root, name):
    """The commit that a removed worktree's submodule was at, fetched as the manual says."""
    [kept] = root.glob(f".git/kontext/worktree-*/modules/{name}")
    git(root, "config", "--file", kept / "config", "--unset", "core.worktree")
    git(root, "fetch", "--no-recurse-submodules", kept, "HEAD")
    return git(root, "rev-parse", "FETCH_HEAD")


@pytest.mark.usefixtures("any_git")
@pytest.mark.parametrize("way", ["remove", "prune"])
def test_nested_and_later_submodules_outlive_the_worktree(app, way):
    lib = new_library(app.parent / "lib")
    add_submodule(lib, new_repo(app.parent / "deep"), "deep")
    add_submodule(app, lib, "lib")
    add_submodule(app, new_repo(app.parent / "later"), "later")
    git(app, "submodule", "deinit", "later")
    _, tree = create_task(app)
    git(tree, "submodule", "update", "--init", "later")
    places = {"lib/modules/deep": "lib/deep", "lib": "lib", "later": "later"}
    made = {name: commit(tree / path, f"Mend {name}") for name, path in places.items()}
    if way == "remove":
        git(app, "worktree", "remove", "--force", tree)
    else:
        shutil.rmtree(tree)
    git(app, "worktree", "prune")
    git(app, "gc", "--prune=now")
    assert {name: fetch_kept(app, name) for name in places} == made


@pytest.mark.usefixtures("any_git")
@pytest.mark.parametrize("is_cut_short", [False, True])
def test_repositories_in_gits_own_place_are_moved_when_the_task_is_next_used(app, is_cut_short):
    task, tree = create_task(app)
    lib = new_library(app.parent / "lib")
    add_submodule(lib, new_repo(app.parent / "deep"), "deep")
    add_submodule(tree, lib, "lib")
    opened(tree / "lib").capture("learning", "Noted before").unwrap()
    asset = opened(tree).project_add_asset("project-1", "lib/b.py").unwrap().asset.id
    opened(app).task_queue(task, "More", refs=[asset]).unwrap()
    if is_cut_short:
        (app / ".git/worktrees/mend/modules").unlink()
        opened(app).task_configure(task).unwrap()

    made = commit(tree / "lib/deep", "Mend")
    assert git(tree, "status", "--porcelain") == " M lib"
    assert [item.title for item in opened(tree / "lib").inbox().unwrap().items] == ["Noted before"]
    git(app, "worktree", "remove", "--force", tree)
    assert fetch_kept(app, "lib/modules/deep") == made
    assert "one" in opened(app).task_context(task, number=2).unwrap().references[0].text


def test_a_merged_pin_is_read_from_a_removed_worktrees_repository(with_lib):
    _, tree = create_task(with_lib)
    commit(tree / "lib", "Decide", entry("late", "Decided late", "b.py"))
    git(with_lib, "submodule", "deinit", "lib")
    git(with_lib, "merge", commit(tree, "Pin it"))
    git(with_lib, "worktree", "remove", "--force", tree)
    assert "Decided late" in opened(with_lib).brief(["lib/b.py"]).unwrap().text


def test_a_submodule_keeps_its_notes_on_a_branch_that_lacks_it(with_lib):
    _, tree = create_task(with_lib)
    opened(tree / "lib").capture("learning", "Before").unwrap()
    git(tree, "switch", "--detach", "HEAD~")
    opened(tree / "lib").capture("learning", "After").unwrap()
    assert len(opened(with_lib).inbox(all=True).unwrap().items) == 2


def test_a_refused_task_leaves_no_repository_behind(with_lib):
    opened(with_lib).task_create("project-1", "Mend", worktree=True, mode="x" * 5000).failure()
    assert not list(with_lib.glob(".git/kontext/worktree-*"))


@pytest.mark.parametrize("way", ["removed", "moved", "of a submodule's task"])
def test_a_folder_that_a_task_has_used_is_never_given_to_another(app, way):
    if way == "of a submodule's task":
        add_submodule(app, new_library(app.parent / "lib"), "lib")
    task, _ = create_task(app, dir="lib" if (app / "lib").exists() else None)
    tree = app.parent / "app.worktrees/mend"
    if way == "moved":
        git(app, "worktree", "move", tree, tree := app.parent / "elsewhere")
        opened(app).task_queue(task, "More").unwrap()
    git(app, "worktree", "remove", "--force", tree)
    git(app, "branch", "-D", "task-mend")
    assert create_task(app)[1].name == "mend-2"


@pytest.mark.parametrize("dir", [None, "lib"])
@pytest.mark.parametrize("successor", [None, "worktree", "clone"])
def test_a_task_whose_worktree_was_removed_takes_no_more_work(with_lib, dir, successor):
    task, _ = create_task(with_lib, dir=dir)
    workspace, tree = opened(with_lib), with_lib.parent / "app.worktrees/mend"
    git(with_lib, "worktree", "remove", "--force", tree)
    if successor == "worktree":
        git(with_lib, "worktree", "add", "--detach", tree)
        git(tree, "submodule", "update", "--init")
    elif successor == "clone":
        git(with_lib, "clone", "--recurse-submodules", with_lib, tree)
    for result in workspace.task_queue(task, "More"), workspace.task_report(task, "running"):
        assert result.failure().code == "bad_dir" and "was removed" in result.failure().message
    shown = workspace.task_show(task).unwrap().task
    assert (shown.state, len(shown.messages)) == ("pending", 1)


def test_no_agent_is_started_in_the_worktree_that_replaced_the_tasks(bench):
    task = bench.workspace.task_create(bench.project, "Hello", worktree=True).unwrap().task
    git(bench.root, "worktree", "remove", task.checkout)
    git(bench.root, "worktree", "add", "--detach", task.checkout)
    assert "was removed" in bench.error("task", "run", task.id)["message"] and not bench.sent()
    bench.answer("task", "send", task.id, "--message", "Here then", "--dir", bench.root)
    assert bench.sent("session/new")[0]["cwd"] == str(bench.root)


@pytest.mark.parametrize(
    ("dir", "names"),
    [
        (None, ["a.py", "lib/b.py", "../../lib/b.py"]),
        ("lib", ["../a.py", "b.py", "../../../lib/b.py"]),
    ],
)
def test_every_message_is_given_as_seen_from_the_worktree(with_lib, dir, names):
    workspace = opened(with_lib)
    files = ("a.py", "lib/b.py", "../lib/b.py")
    refs = [workspace.project_add_asset("project-1", file).unwrap().asset.id for file in files]
    save(with_lib, entry("draft", "Only in the main checkout", "a.py"))
    task, place = create_task(with_lib, refs=refs, dir=dir)
    workspace.task_queue(task, "More", refs=refs).unwrap()
    expected = opened(place).brief(names).unwrap().text
    assert "Keep it small" in expected and "Only in the main" not in expected
    for number in (1, 2):
        *assets, brief = workspace.task_context(task, number=number).unwrap().references
        assert [asset.name for asset in assets] == names and expected in brief.text
