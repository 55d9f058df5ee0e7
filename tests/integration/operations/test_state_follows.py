"""Notes, trust, projects and pins stay with a clone as it joins, moves in and leaves another."""

import shutil
from unittest import mock

import pytest

import kontext
from kontext.adapters.state.moved_rows import MovedRows
from tests.integration.operations.test_reads_write_nothing import states
from tests.repos import add_submodule, commit, entry, git, new_repo, save

FILES = {"a.py": "one\n"} | entry("rule", "Rule", "a.py", verify="exit 0")


def opened(root):
    return kontext.open(root).unwrap()


def work_in(root, name):
    workspace = opened(root)
    workspace.capture("learning", name, paths=["a.py"]).unwrap()
    workspace.trust(["rule"], yes=True).unwrap()
    project = workspace.project_create(name).unwrap().project.id
    asset = workspace.project_add_asset(project, "a.py").unwrap().asset.id
    workspace.task_create(project, f"Task of {name}", refs=[asset]).unwrap()


def notes(root):
    return sorted(item.title for item in opened(root).inbox().unwrap().items)


def projects(root):
    return {row.name: row.id for row in opened(root).project_list().unwrap().projects}


def assert_has(root, own, shared=()):
    """All of the work that was done in it, by reads that write no state."""
    before, workspace = states(root.parent), opened(root)
    assert notes(root) == sorted(own)
    assert sorted(projects(root)) == sorted([*own, *shared])
    for name in own:
        project = projects(root)[name]
        [task] = workspace.task_list(project=project).unwrap().tasks
        assert (task.title, task.project) == (f"Task of {name}", project)
        assert workspace.task_show(task.id).unwrap().task.checkout == str(root)
        assert "one" in str(workspace.task_context(task.id).unwrap())
        assert workspace.project_show(project).unwrap().project.assets[0].root == str(root)
    assert workspace.verify(["rule"]).unwrap().results[0].outcome == "passed"
    assert states(root.parent) == before


@pytest.fixture
def joined(tmp_path):
    outer = new_repo(tmp_path / "outer", FILES)
    inner = new_repo(outer / "inner", FILES)
    work_in(outer, "Outer")
    work_in(inner, "Early")
    git(outer, "submodule", "add", "./inner", "inner")
    return outer, inner


@pytest.mark.parametrize("is_absorbed", [False, True])
def test_a_clone_brings_its_work_and_ids_that_are_taken_change_once(joined, is_absorbed):
    outer, inner = joined
    if is_absorbed:
        git(outer, "submodule", "absorbgitdirs")
    assert_has(inner, ["Early"], ["Outer"])
    seen = projects(inner)
    assert seen == projects(outer) == {"Outer": "project-1", "Early": "project-2"}
    opened(outer).project_create("Later").unwrap()
    assert projects(inner) == seen | {"Later": "project-3"}
    assert_has(inner, ["Early"], ["Outer", "Later"])


@pytest.mark.parametrize("way", ["in place", "renamed", "to another"])
def test_a_clone_takes_its_work_when_it_leaves(joined, tmp_path, way):
    outer, inner = joined
    work_in(inner, "Between")
    git(outer, "reset", "--hard")
    if way != "in place":
        parent = outer if way == "renamed" else new_repo(tmp_path / "other")
        inner = inner.rename(parent / "second")
        git(parent, "submodule", "add", "./second", "second")
    shared = ["Outer"] if way == "renamed" else []
    assert_has(inner, ["Early", "Between"], shared)
    seen = projects(inner)
    work_in(inner, "Late")
    assert_has(inner, ["Early", "Between", "Late"], shared)
    assert seen.items() <= projects(inner).items()
    assert notes(outer) == ["Outer"] and "Outer" in projects(outer)
    if not shared:
        shutil.rmtree(outer / ".git")
        assert_has(inner, ["Early", "Between", "Late"])


@pytest.mark.parametrize("way", ["deleted", "absorbed", "made anew", "joins the new one"])
def test_work_outlives_a_superproject_that_is_deleted_before_any_call(joined, tmp_path, way):
    outer, inner = joined
    if way == "absorbed":
        git(outer, "submodule", "absorbgitdirs")
    work_in(inner, "Between")
    alone = inner.rename(tmp_path / "alone")
    if way == "absorbed":
        (alone / ".git").unlink()
        (outer / ".git/modules/inner").rename(alone / ".git")
        git(tmp_path, "config", "--file", alone / ".git/config", "--unset", "core.worktree")
    shutil.rmtree(outer)
    assert not any(b"Outer" in file.read_bytes() for file in alone.glob(".git/kontext/spare*"))
    shared = []
    if way in ("made anew", "joins the new one"):
        work_in(new_repo(outer, FILES), "Another")
    if way == "joins the new one":
        alone, shared = alone.rename(inner), ["Another"]
        git(outer, "submodule", "add", "./inner", "inner")
    assert_has(alone, ["Early", "Between"], shared)
    work_in(alone, "Late")
    assert_has(alone, ["Early", "Between", "Late"], shared)


def test_what_was_changed_from_elsewhere_outlives_the_superproject(joined, tmp_path):
    outer, inner = joined
    commit(inner, "Use tuples instead of lists\n\nWe decided so because of a race.", {"a.py": "()"})
    commit(outer, "Add inner")
    [lead] = opened(inner).learn().unwrap().leads
    opened(outer).learn(dismiss=[lead.id], dir="inner").unwrap()
    [note] = opened(inner).inbox().unwrap().items
    opened(outer).inbox("edit", [f"inbox:inner/{note.id}"], title="Edited").unwrap()
    git(outer, "worktree", "add", side := tmp_path / "side")
    opened(side).project_add_todo(projects(outer)["Early"], "From the side").unwrap()
    alone = inner.rename(tmp_path / "alone")
    shutil.rmtree(outer)
    assert notes(alone) == ["Edited"] and not opened(alone).learn().unwrap().leads
    assert "From the side" in str(opened(alone).project_show(projects(alone)["Early"]).unwrap())


@pytest.mark.parametrize("leaves", ["outer", "outer/inner"])
def test_nested_work_outlives_the_outermost_superproject(joined, tmp_path, leaves):
    outer, _ = joined
    commit(outer, "Add inner")
    top = new_repo(tmp_path / "top")
    outer.rename(top / "outer")
    git(top, "submodule", "add", "./outer", "outer")
    work_in(top / "outer/inner", "Between")
    alone = (top / leaves).rename(tmp_path / "alone")
    shutil.rmtree(top)
    inner, shared = (alone / "inner", ["Outer"]) if leaves == "outer" else (alone, [])
    assert_has(inner, ["Early", "Between"], shared)
    opened(alone).capture("learning", "A write", dir=str(alone)).unwrap()
    assert sorted(projects(alone)) == ["Between", "Early", *shared]


@pytest.mark.parametrize("loss", ["never made", "damaged"])
def test_a_spare_is_made_again(joined, tmp_path, loss):
    outer, inner = joined
    work_in(inner, "Between")
    if loss == "damaged":
        save(inner, {".git/kontext/spare.sqlite3": b"noise" * 1000})
        opened(inner).project_add_todo(projects(inner)["Between"], "More").unwrap()
    alone = inner.rename(tmp_path / "alone")
    if loss == "never made":  # as an earlier release leaves it: a read is then enough
        for file in [*alone.glob(".git/kontext/spare*"), *outer.glob(".git/kontext/spare*")]:
            file.unlink()
        assert_has(alone, ["Early", "Between"])
    shutil.rmtree(outer)
    assert_has(alone, ["Early", "Between"])


def test_a_copy_takes_nothing_from_the_original(joined, tmp_path):
    outer, inner = joined
    work_in(inner, "Between")
    work_in(shutil.copytree(inner, tmp_path / "copy"), "Copy")
    work_in(shutil.copytree(outer, tmp_path / "backup") / "inner", "Backup")
    assert_has(inner, ["Early", "Between"], ["Outer"])
    assert notes(tmp_path / "copy") == ["Copy"]
    assert notes(tmp_path / "backup/inner") == ["Backup", "Between", "Early"]


def test_a_clone_that_was_replaced_leaves_the_notes_to_the_submodule(joined, tmp_path):
    outer, inner = joined
    work_in(inner, "Between")
    old = inner.rename(tmp_path / "old")
    git(outer, "clone", "--separate-git-dir", tmp_path / "new.git", old, inner)
    work_in(old, "Old")
    assert (notes(inner), notes(old)) == (["Between", "Early"], ["Old"])


@pytest.mark.parametrize("text", ['{"keeper": 1}', "[" * 60_000], ids=["fields", "depth"])
def test_a_damaged_trail_is_written_again(joined, text):
    outer, inner = joined
    save(inner, {".git/kontext/superproject.json": text})
    opened(inner).capture("learning", "Between").unwrap()
    git(outer, "reset", "--hard")
    assert notes(inner) == ["Between", "Early"]


def test_a_move_that_is_cut_short_doubles_nothing(joined):
    _, inner = joined
    with mock.patch.object(MovedRows, "remove", side_effect=SystemExit), pytest.raises(SystemExit):
        opened(inner).project_create("Never")
    assert_has(inner, ["Early"], ["Outer"])
    work_in(inner, "Late")
    assert_has(inner, ["Early", "Late"], ["Outer"])


def test_work_follows_through_two_superprojects(joined, tmp_path):
    outer, inner = joined
    work_in(inner, "Between")
    commit(outer, "Add inner")
    git(tmp_path, "init")
    git(tmp_path, "submodule", "add", "./outer", "outer")
    opened(outer).capture("learning", "Moves all to the top").unwrap()
    git(outer, "reset", "--hard", "HEAD~")
    assert_has(inner, ["Early", "Between"])


def test_what_a_clone_brought_into_a_worktree_outlives_it(tmp_path):
    outer, side = new_repo(tmp_path / "outer"), tmp_path / "side"
    git(outer, "worktree", "add", side)
    work_in(new_repo(side / "inner", FILES), "Early")
    git(side, "submodule", "add", "./inner", "inner")
    opened(side / "inner").capture("learning", "Late").unwrap()
    assert notes(side / "inner") == ["Early", "Late"]
    git(outer, "worktree", "remove", "--force", side)
    assert [item.title for item in opened(outer).inbox(all=True).unwrap().items] == [
        "Early",
        "Late",
    ]
    assert list(projects(outer)) == ["Early"]


@pytest.mark.parametrize("kind", ["submodule", "adopted", "worktree"])
def test_a_pin_follows_its_checkout_through_two_moves(tmp_path, kind):
    root = new_repo(tmp_path / "app", FILES | {".gitignore": ""})
    if kind == "worktree":
        git(root, "worktree", "add", "first")
    elif kind == "adopted":
        add_submodule(root, new_repo(root / "first", FILES), "first")
    else:
        add_submodule(root, new_repo(tmp_path / "origin", FILES), "first")
    workspace = opened(root)
    workspace.project_create("P").unwrap()
    workspace.project_add_asset("project-1", "first/a.py").unwrap()
    for old, new in (("first", "second"), ("second", "third")):
        git(root, *(["worktree", "move"] if kind == "worktree" else ["mv"]), old, new)
        commit(root / new, "Change", {"a.py": new})
        workspace.task_create("project-1", "It can still be read", refs=["asset-1"]).unwrap()
        assert workspace.project_show("project-1").unwrap().project.assets[0].has_newer
        [asset] = workspace.project_update("project-1", "asset-1").unwrap().project.assets
        assert (asset.name, asset.revision) == (f"{new}/a.py", git(root / new, "rev-parse", "HEAD"))


def test_a_pin_does_not_hide_the_note_of_a_deleted_branch(tmp_path):
    root = new_repo(tmp_path, FILES)
    git(root, "switch", "-c", "spike")
    opened(root).capture("decision", "Keep me", promote=True).unwrap()
    commit(root, "Spike")
    opened(root).project_create("P").unwrap()
    opened(root).project_add_asset("project-1", "a.py").unwrap()
    git(root, "switch", "main")
    git(root, "branch", "-D", "spike")
    assert notes(root) == ["Keep me"]
