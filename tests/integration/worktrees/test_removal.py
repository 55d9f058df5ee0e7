"""`worktree remove` and `restore`."""

import json
import os
import shutil
import subprocess
import tempfile
import time

import pytest

from kontext.adapters.git.removals import delete_expired_files
from tests import shops
from tests.integration.mcp_client import Server
from tests.integration.program import kontext
from tests.repos import add_submodule, commit, git, list_objects, list_published, new_repo, save
from tests.shops import FILE, read_head

LARGE = b"x" * 2**21
CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"


def collect_garbage(shop):
    for path in shop.checkouts:
        git(shop.root / path, "reflog", "expire", "--expire=now", "--all")
        git(shop.root / path, "gc", "--prune=now")


def test_a_mirror_push_publishes_nothing_that_was_discarded(shop):
    shop.work(shop.fox)
    save(shop.fox, {"staged.md": "Never committed.\n"})
    git(shop.fox, "add", "staged.md")
    discarded = {read_head(shop.fox / path) for path in shop.checkouts}
    discarded -= {read_head(shop.root / path) for path in shop.checkouts}
    discarded.add(git(shop.fox, "rev-parse", ":staged.md"))
    shop.workspace.worktree_remove("fox", discard=True).unwrap()
    collect_garbage(shop)
    roots = [shop.root / path for path in shop.checkouts]
    assert len(discarded) > 2 and discarded <= set().union(*map(list_objects, roots))
    assert discarded.isdisjoint(set().union(*map(list_published, roots)))


def test_whatever_was_there_is_restored(shop):
    fox, lib = shop.fox, shop.fox / "lib"
    shop.work(fox)
    git(fox, "config", "branch.fox.description", "Kept")
    git(fox, "switch", "--detach")
    left = commit(fox, "On no branch")
    git(fox, "switch", "fox")
    git(lib, "branch", "side")
    shops.edit_line(lib, 12, "stashed")
    git(lib, "stash")
    git(lib, "update-index", "--skip-worktree", FILE)
    shops.edit_line(lib, 22, "hidden")
    shops.edit_line(fox, 12, "staged")
    git(fox, "add", FILE)
    (fox / FILE).unlink()
    clone = new_repo(fox / "scratch/clone", {"a": "a\n"})
    save(fox, {f"{FILE}/inner": "a folder now", ".env": "A=1", "lib/big.bin": LARGE})
    save(fox, {"scratch/db/data": LARGE, "scratch/db/CACHEDIR.TAG": "not the signature"})
    save(fox, {"scratch/target/CACHEDIR.TAG": CACHE_TAG})
    save(new_repo(fox / "scratch/target/src", {".gitignore": "*.db"}), {"own.db": LARGE})
    (fox / "scratch/db").chmod(0o700)
    (fox / "link").symlink_to("nowhere")
    before = shop.read(fox), read_head(clone)
    save(fox, {"scratch/target/debug/app": LARGE, "unwanted.log": LARGE})
    inode = (fox / "scratch/db/data").stat().st_ino

    assert shop.refuse("remove", "fox").code == "not_landed"
    kept, thinned = shop.workspace.worktree_remove("fox", discard=True).unwrap().notes
    [files] = shop.root.glob(".git/kontext/removed/*/files")
    assert kept.message.startswith(f"6 MiB of large ignored files are kept in {files}: scratch/db")
    assert ": scratch/target." in thinned.message and not list(fox.parent.iterdir())
    (files / "unwanted.log").unlink()
    assert shop.workspace.worktree_remove(fox).unwrap().removed.branch == "fox"
    collect_garbage(shop)
    shop.workspace.worktree_restore("fox").unwrap()
    assert (shop.read(fox), read_head(clone)) == before and (fox / "link").is_symlink()
    assert "staged" in git(fox, "show", f":{FILE}") and "stashed" in git(lib, "stash", "show", "-p")
    assert git(fox, "cat-file", "-t", left) == "commit" and git(lib, "branch", "--list", "side")
    assert git(fox, "config", "branch.fox.description") == "Kept"
    assert (fox / "scratch/db/data").stat().st_ino == inode, "it was copied"
    assert (fox / "scratch/db").stat().st_mode & 0o777 == 0o700
    assert (fox / "scratch/target/src/own.db").exists()
    assert not (fox / "scratch/target/debug/app").exists()


@pytest.mark.slow
def test_files_on_another_file_system_are_copied_or_nothing_is_removed(shop):
    if not os.path.isdir("/dev/shm") or os.stat("/dev/shm").st_dev == shop.root.stat().st_dev:
        pytest.skip("needs /dev/shm as a second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        owl = shop.add("owl", path=f"{other}/owl")
        save(owl, {"data.log": LARGE})
        command = "ulimit -f 1000; exec kontext worktree remove owl"
        full = subprocess.run(["sh", "-c", command], cwd=shop.root, capture_output=True, text=True)
        assert "was not removed" in full.stderr and (owl / "data.log").exists()
        assert not list(shop.root.glob(".git/kontext/removed/*"))
        shop.workspace.worktree_remove("owl").unwrap()
        shop.workspace.worktree_restore("owl").unwrap()
        assert (owl / "data.log").read_bytes() == LARGE


@pytest.mark.parametrize("code", ["locked", "nested_worktree", "task_busy", "in_progress"])
def test_what_is_in_use_is_never_removed(shop, code):
    if code == "locked":
        git(shop.root, "worktree", "lock", shop.fox)
    elif code == "nested_worktree":
        git(shop.root, "worktree", "add", shop.fox / "scratch/inner")
    elif code == "task_busy":
        shop.workspace.project_create("P").unwrap()
        shop.workspace.task_create("project-1", "Mend", dir=shop.fox / "lib").unwrap()
        shop.workspace.task_report("task-1", "running").unwrap()
    else:
        git(shop.fox / "lib", "rebase", "--exec", "false", "--root", check=False)
    assert shop.refuse("remove", "fox", discard=True).code == code and shop.fox.exists()


def test_pins_outlast_the_thirty_days(shop, monkeypatch):
    replaced = shop.work(shop.fox)["lib"]
    git(shop.fox / "lib", "commit", "--amend", "-m", "Amended")
    commit(shop.fox, "Pin again")
    git(shop.root, "merge", "fox")
    save(shop.fox, {"data.log": LARGE})
    shop.workspace.worktree_remove("fox").unwrap()
    [kept] = shop.root.glob(".git/kontext/removed/*/files/data.log")
    delete_expired_files(str(shop.root / ".git"))
    assert kept.exists()
    later = time.time() + 31 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    owl = shop.add("owl")
    assert not kept.exists()
    git(shop.root, "worktree", "remove", "--force", owl)
    assert shop.refuse("restore", "fox").code == "not_found"
    assert not [
        *shop.root.glob(".git/kontext/worktree-fox-*"),
        *shop.root.glob(".git/kontext/removed/*"),
    ]
    collect_garbage(shop)
    git(shop.root, "submodule", "update", "--no-fetch")
    assert git(shop.root / "lib", "cat-file", "-t", replaced) == "commit"


@pytest.mark.slow
def test_a_server_frees_the_room_of_an_old_removal(shop):
    save(shop.fox, {"data.log": LARGE})
    shop.workspace.worktree_remove("fox").unwrap()
    [record] = shop.root.glob(".git/kontext/removed/*/record.json")
    record.write_text(json.dumps(json.loads(record.read_text()) | {"time": 1.0}))
    with Server(shop.root):
        deadline = time.monotonic() + 60
        while record.with_name("files").exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.mark.slow
def test_a_target_is_kept_and_a_name_can_be_used_again(shop):
    shop.add("owl", start="fox")
    save(shop.fox, {".env": "first"})
    shop.workspace.worktree_remove("fox").unwrap()
    git(shop.root, "branch", "--move", "fox", "base")
    commit(shop.add("fox"), "Second", {"new": ""})
    assert shop.refuse("restore", "fox").code == "name_taken"
    git(shop.root, "worktree", "remove", "--force", shop.fox.with_name("owl"))
    [note] = shop.workspace.worktree_remove("fox", discard=True).unwrap().notes
    shop.workspace.worktree_restore(note.message.split()[-1]).unwrap()
    assert (shop.fox / ".env").read_text() == "first"


@pytest.mark.slow
def test_a_submodule_that_was_cloned_by_hand(shop):
    late = new_repo(shop.root.with_name("late"), {"a": "a"})
    add_submodule(late, new_repo(shop.root.with_name("deep"), {"b": "b"}), "deep")
    git(shop.fox, "clone", "--recurse-submodules", late, "late")
    add_submodule(shop.fox, late, "late")
    before = shop.read(shop.fox)
    assert kontext(shop.fox, "worktree", "remove", "fox", "--discard").returncode == 0
    shop.workspace.worktree_restore("fox").unwrap()
    assert shop.read(shop.fox) == before


def test_a_worktree_whose_folder_was_deleted_by_hand(shop):
    made = shop.work(shop.fox)
    shutil.rmtree(shop.fox)
    assert shop.refuse("remove", "fox").code == "not_landed"
    shop.workspace.worktree_remove("fox", discard=True).unwrap()
    shop.workspace.worktree_restore("fox").unwrap()
    shop.workspace.worktree_init("fox").unwrap()
    assert {path: read_head(shop.fox / path) for path in made} == made
