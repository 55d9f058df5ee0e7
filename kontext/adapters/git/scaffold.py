"""Making repositories from nothing, whatever the user's own git settings are."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping

from kontext.adapters.disk.writing import write_file
from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git.program import run_program
from kontext.domain import reasons

_SETTINGS = (
    "user.name=kontext demo",
    "user.email=demo@example.invalid",
    "protocol.file.allow=always",
)


class Scaffold:
    """Fills an empty folder, and empties it again if that fails."""

    def __init__(self, folder: str, environment: Mapping[str, str]) -> None:
        self._folder = folder
        self._environment = {
            "PATH": environment.get("PATH", os.defpath),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def __enter__(self) -> Scaffold:
        with report_os_errors(self._folder):
            os.makedirs(self._folder, exist_ok=True)
            if os.listdir(self._folder):
                raise MachineError(reasons.NOT_EMPTY(path=self._folder))
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for name in os.listdir(self._folder) if failure else ():
            shutil.rmtree(os.path.join(self._folder, name), ignore_errors=True)

    def _run(self, name: str, *arguments: str) -> None:
        options = [word for setting in _SETTINGS for word in ("-c", setting)]
        run_program(os.path.join(self._folder, name), options, arguments, self._environment)

    def repository(self, name: str, message: str, files: Mapping[str, str]) -> None:
        self._run(".", "init", "--initial-branch=main", name)
        self.commit(name, message, files)

    def commit(self, name: str, message: str, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            write_file(os.path.join(self._folder, name), path, text.encode())
        self._run(name, "add", "--all")
        self._run(name, "commit", "--message", message)

    def add_submodule(self, name: str, url: str, path: str) -> None:
        self._run(name, "submodule", "add", url, path)

    def add_remote(self, name: str, url: str) -> None:
        self._run(name, "remote", "add", "origin", url)

    def add_worktree(self, name: str, branch: str, path: str) -> None:
        self._run(name, "worktree", "add", "-b", branch, path)
