"""A server that watches its folders sees every change at its next call, as a fresh look would."""

import mmap
import os
import shutil
import sys
import time
from pathlib import Path

import pytest

from kontext.adapters.disk.files import WorkingTree
from tests.integration.mcp_client import Server
from tests.repos import entry, new_repo, save

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux is watched")
SETTLING_SECONDS = 2.2


def write_in_place(folder):
    file, before = folder / "1.md", (folder / "1.md").stat()
    with file.open("r+") as opened:
        opened.write("new")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def write_through_memory(folder):
    with (folder / "1.md").open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[:3] = b"new"


def replace_a_file(folder):
    (folder.parent / "draft").write_text("new")
    (folder.parent / "draft").replace(folder / "1.md")


def replace_the_folder(folder):
    folder.rename(folder.with_name("former"))
    save(folder, {"1.md": "new"})


def replace_its_parent(folder):
    folder.parent.rename(folder.parent.with_name("former"))
    save(folder, {"1.md": "new"})


def remake_the_folder(folder):
    shutil.rmtree(folder)
    save(folder, {"1.md": "new"})


def link_the_folder(folder):
    folder.symlink_to(folder.rename(folder.with_name("former")))


CHANGES = {
    "create": lambda folder: (folder / "new.md").touch(),
    "delete": lambda folder: (folder / "1.md").unlink(),
    "move away": lambda folder: (folder / "1.md").rename(folder.parent / "1.md"),
    "truncate": lambda folder: os.truncate(folder / "1.md", 0),
    "forbid": lambda folder: (folder / "1.md").chmod(0),
    "new subfolder": lambda folder: save(folder, {"more/1.md": "new"}),
    "write in a subfolder": lambda folder: write_in_place(folder / "inner"),
    "write by a hard link": lambda folder: (folder.parent / "twin").write_text("new"),
    **{
        change.__name__: change
        for change in (
            write_in_place,
            write_through_memory,
            replace_a_file,
            replace_the_folder,
            replace_its_parent,
            remake_the_folder,
            link_the_folder,
        )
    },
}


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    """Folders whose files are old enough to be watched."""
    from kontext.adapters.disk import folder_watch

    base = tmp_path_factory.mktemp("watched").resolve()
    descriptor = os.open(base, os.O_RDONLY)
    disk = folder_watch.read_disk_type(descriptor)
    os.close(descriptor)
    assert disk
    if disk not in folder_watch.LOCAL_DISKS:
        pytest.skip(f"{disk} is not watched")
    for name in (*CHANGES, "untouched", "remote"):
        save(base / name / "docs/adr", {f"{n}.md": "old" for n in (*range(30), "inner/1")})
    linked = base / "write by a hard link/docs"
    (linked / "twin").hardlink_to(linked / "adr/1.md")
    entries = (entry(f"rule-{n}", f"Rule {n}", f"src/{n}.py") for n in range(30))
    new_repo(base / "app", {file: text for each in entries for file, text in each.items()})
    time.sleep(SETTLING_SECONDS)
    return base


@pytest.fixture
def watch():
    from kontext.adapters.disk.folder_watch import FolderWatch

    return FolderWatch()


def looks_in_a_second_scan(watch, root):
    looked = []

    def scanner(descriptor, folder, look):
        return watch.scan(descriptor, folder, lambda: looked.append(folder) or look())

    tree = WorkingTree(str(root), scanner)
    first = tree.scan("docs/adr")
    looked.clear()
    assert tree.scan("docs/adr") == first
    return looked


def test_a_large_folder_is_not_looked_at_again_while_nothing_changes(base, watch):
    assert looks_in_a_second_scan(watch, base / "untouched") == ["docs/adr/inner"]


def test_a_watch_that_has_run_out_costs_one_look(base, watch, monkeypatch):
    monkeypatch.setattr("kontext.adapters.disk.folder_watch._TRUSTED_SECONDS", 0)
    assert looks_in_a_second_scan(watch, base / "untouched") == ["docs/adr", "docs/adr/inner"]


def test_a_disk_that_others_may_write_is_looked_at_every_time(base, watch, monkeypatch):
    monkeypatch.setattr("kontext.adapters.disk.folder_watch.LOCAL_DISKS", ())
    assert looks_in_a_second_scan(watch, base / "remote") == ["docs/adr", "docs/adr/inner"]


@pytest.mark.parametrize("name", CHANGES)
def test_the_next_scan_has_the_change(base, watch, name):
    watched, plain = WorkingTree(str(base / name), watch.scan), WorkingTree(str(base / name))
    before = watched.scan("docs/adr")
    assert before == plain.scan("docs/adr")

    CHANGES[name](base / name / "docs/adr")

    after = watched.scan("docs/adr")
    assert after != before
    assert after.keys() == plain.scan("docs/adr").keys()


def test_a_server_watches_its_entries_and_answers_from_an_edit_at_once(base):
    with Server(base / "app") as server:
        assert "Rule 7" in server.text("ctx_brief", focus=["src/7.py"])
        open_files = Path(f"/proc/{server.process.pid}/fdinfo").iterdir()
        assert any("inotify wd:" in each.read_text() for each in open_files)

        save(base / "app", entry("rule-7", "Rule X", "src/7.py"))

        assert "Rule X" in server.text("ctx_brief", focus=["src/7.py"])
        assert "Rule X" in server.text("ctx_search", query="rule-7")
