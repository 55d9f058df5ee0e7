"""Real git repositories for tests, out of reach of the developer's own configuration."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

_GIT_SETTINGS = {
    "user.name": "Tester",
    "user.email": "tester@example.invalid",
    "init.defaultBranch": "main",
    "protocol.file.allow": "always",
    "gc.auto": "0",
    "maintenance.auto": "false",
}


def isolated_environment(home):
    """An environment with a private home, fixed git settings, and this Python's scripts."""
    environment = {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_CONFIG_COUNT": str(len(_GIT_SETTINGS)),
    }
    for index, (key, value) in enumerate(_GIT_SETTINGS.items()):
        environment[f"GIT_CONFIG_KEY_{index}"] = key
        environment[f"GIT_CONFIG_VALUE_{index}"] = value
    return environment


def git(folder, *arguments, stdin=None, check=True):
    finished = subprocess.run(
        ["git", "-C", str(folder), *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
    )
    if check and finished.returncode:
        raise AssertionError(f"git {arguments} in {folder}: {finished.stderr}")
    return finished.stdout.rstrip("\n")


def save(root, files):
    for name, content in files.items():
        target = Path(root, name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.encode() if isinstance(content, str) else content)


def commit(root, message, files=()):
    save(root, dict(files))
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "--quiet", "--message", message)
    return git(root, "rev-parse", "HEAD")


def new_repo(root, files=(), options=()):
    Path(root).mkdir(parents=True, exist_ok=True)
    git(root, "init", "--quiet", *options)
    commit(root, "Begin", files)
    return Path(root)


def add_submodule(root, origin, path):
    git(root, "submodule", "--quiet", "add", "--", origin, path)
    git(root, "submodule", "--quiet", "update", "--init", "--recursive")
    commit(root, f"Add {path}")


def entry(name, title, paths="", body="So it was decided.", folder="decisions", **fields):
    """One entry file, as `{path: text}`."""
    lines = [f"title: {title}", f"paths: [{paths}]", *(f"{k}: {v}" for k, v in fields.items())]
    return {f".ai/{folder}/{name}.md": "\n".join(["---", *lines, "---", "", body, ""])}


def list_objects(root):
    return set(git(root, "cat-file", "--batch-all-objects", "--batch-check=%(objectname)").split())


def list_published(root):
    """The objects that `git push --mirror` gives to an empty repository."""
    with tempfile.TemporaryDirectory() as mirror:
        kind = git(root, "rev-parse", "--show-object-format")
        git(mirror, "init", "--bare", f"--object-format={kind}")
        git(root, "push", "--mirror", mirror)
        return list_objects(mirror)
