"""A superproject with nested submodules, for the tests and the benchmark of landing and removal."""

import shutil
import subprocess
from pathlib import Path

from tests.repos import add_submodule, commit, git, new_repo, save

FILE = "lines.txt"
LINES = "".join(f"line {number}\n" for number in range(30))
NESTED = ("lib/deep", "lib", ".")  # deepest first


def build_shop(base, checkouts=NESTED):
    """Each checkout has `FILE` and is on `main`. The submodules' upstreams are gone."""
    files = {FILE: LINES, ".gitignore": ".env\n*.log\nscratch/\n"}
    root = new_repo(base / "shop", files)
    if "lib" in checkouts:
        lib = new_repo(base / "origins/lib", files)
        if "lib/deep" in checkouts:
            add_submodule(lib, new_repo(base / "origins/deep", files), "deep")
        add_submodule(root, lib, "lib")
        for path in checkouts:
            git(root / path, "checkout", "--quiet", "main")
        shutil.rmtree(base / "origins")
    return root


def copy_folder(source, place):
    shutil.rmtree(place, ignore_errors=True)
    subprocess.run(["cp", "-a", source, place], check=True)
    return place


def edit_line(checkout, number, text):
    lines = (checkout / FILE).read_text().splitlines()
    lines[number] = text
    save(checkout, {FILE: "\n".join(lines) + "\n"})


def read_head(checkout):
    return git(checkout, "rev-parse", "HEAD")


def read_status(checkout):
    return git(checkout, "status", "--porcelain", "--ignore-submodules=none")


def commit_everything(root, checkouts=NESTED):
    """The new commit of each checkout that had anything to commit."""
    return {path: commit(root / path, "Work") for path in checkouts if read_status(root / path)}


def read_state(root, checkouts=NESTED):
    """Each checkout's commit, branch and status, and every file."""
    asked = ("status", "--porcelain=2", "--branch", "--no-ahead-behind", "--ignore-submodules=none")
    files = {
        str(file.relative_to(root)): file.read_bytes()
        for file in Path(root).rglob("*")
        if file.is_file() and ".git" not in file.relative_to(root).parts
    }
    return [git(root / path, *asked) for path in checkouts], files


def holds(checkout, commit_id):
    return git(checkout, "rev-list", commit_id, "--not", "HEAD") == ""


def list_locks(root):
    """Git's own lock files, anywhere in the clone."""
    return [file for file in (root / ".git").rglob("*.lock") if file.parent.name != "kontext"]
