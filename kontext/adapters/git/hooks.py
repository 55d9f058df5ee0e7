"""The files that git hooks involve: the hooks folder, and the message of a commit being made.

Installing and removing kontext's hooks never loses the hooks that were there before.
"""

import json
import os
import stat
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.writing import write_file
from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git.program import Git
from kontext.domain.git_hooks.installation import (
    DUE_SUFFIX,
    KEPT,
    NAMES,
    HookSlot,
    InstallStep,
    build_shim,
)

_REPLAYS = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD")
_PLACING = ("--no-divider", "--where=end", "--if-exists=addIfDifferent", "--if-missing=add")


class PendingTrailers(NamedTuple):
    """Trailers that wait for the editor to close."""

    trailers: list[str]
    mark: str
    offered: list[str]  # what the message said when the editor opened


class HooksFolder:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._common_dir = git.dirs.common_dir
        self.path = f"{self._common_dir}/hooks"
        self._kept = f"{self._common_dir}/{KEPT}"

    def configured(self) -> str | None:
        """Where `core.hooksPath` leads, if that is somewhere else."""
        setting = self._git.line("config", "--type=path", "--get", "core.hooksPath")
        folder = setting and os.path.realpath(os.path.join(self._git.dirs.root, setting))
        return folder if folder != os.path.realpath(self.path) else None

    def link_target(self) -> str | None:
        return os.path.realpath(self.path) if os.path.islink(self.path) else None

    def slots(self, folder: str | None = None) -> dict[str, HookSlot]:
        def slot(name: str) -> HookSlot:
            place = f"{folder or self.path}/{name}"
            content = (read_small(place) or b"") if os.path.lexists(place) else None
            has_kept = folder is None and self._has_kept(name)
            return HookSlot(name, content, os.access(place, os.X_OK), has_kept)

        return {name: slot(name) for name in NAMES}

    def _has_kept(self, name: str) -> bool:
        """Whether an earlier hook was set aside. A killed install's copy does not count."""
        kept = f"{self._kept}/{name}"
        return os.path.lexists(kept) and not _are_twins(kept, f"{self.path}/{name}")

    def apply(self, slot: HookSlot, steps: Sequence[InstallStep]) -> list[str]:
        """Carry out a plan, keeping modes and links, and return the paths of the retired hooks.

        A hook stays in its place until one rename replaces it, so a kill never leaves none.
        """
        place, kept = f"{self.path}/{slot.name}", f"{self._kept}/{slot.name}"
        retired = []
        with report_os_errors(place):
            for step in steps:
                match step:
                    case "shelve":
                        os.makedirs(self._kept, exist_ok=True)
                        _duplicate(place, kept)
                    case "write":
                        self._write(slot)
                    case "remove":
                        os.unlink(place)
                    case "restore":
                        os.rename(kept, place)
                    case "retire" | "retire-kept":
                        free = (f"{place}.old-{number}" for number in count(1))
                        retired.append(next(path for path in free if not os.path.lexists(path)))
                        set_aside = _duplicate if "restore" in steps else os.rename
                        set_aside(place if step == "retire" else kept, retired[-1])
        return retired

    def _write(self, slot: HookSlot) -> None:
        content = build_shim(slot.name)
        if slot.is_ours:  # it may have been edited, and the slot holds only its start
            with open(f"{self.path}/{slot.name}", "rb") as file:
                content = file.read()
        new = f".{slot.name}.kontext-new"  # since `write_file` would refuse to replace a link
        try:
            write_file(self._common_dir, f"hooks/{new}", content, mode=0o755)
            os.rename(f"{self.path}/{new}", f"{self.path}/{slot.name}")
        except (MachineError, OSError):
            self._remove_twin(slot.name)
            raise

    def _remove_twin(self, name: str) -> None:
        if _are_twins(f"{self._kept}/{name}", f"{self.path}/{name}"):
            os.unlink(f"{self._kept}/{name}")

    def tidy(self) -> None:
        """Remove the folder of earlier hooks. What they wrote beside themselves goes with them."""
        if os.path.islink(self._kept):
            return
        for name in NAMES:
            with suppress(OSError):
                self._remove_twin(name)
                os.unlink(f"{self.path}/.{name}.kontext-new")
        with suppress(OSError):
            for name in set(os.listdir(self._kept)) - set(NAMES):
                if os.path.islink(f"{self._kept}/{name}"):
                    os.unlink(f"{self._kept}/{name}")
                elif not os.path.lexists(f"{self.path}/{name}"):
                    os.rename(f"{self._kept}/{name}", f"{self.path}/{name}")
            os.rmdir(self._kept)


def _duplicate(source: str, target: str) -> None:
    """Give a file or a link a second name, whole or not at all."""
    if _are_twins(source, target):
        return
    if stat.S_ISDIR(os.lstat(source).st_mode):  # git never ran it, and no file can replace it
        os.rename(source, target)
    elif os.path.islink(source):
        os.symlink(os.readlink(source), target)
    else:
        try:
            os.link(source, target)
        except OSError:  # a file system without hard links, or somebody else's file
            import shutil

            os.rename(shutil.copy2(source, f"{target}.kontext-draft"), target)


def _are_twins(one: str, other: str) -> bool:
    import filecmp

    try:
        if os.path.samefile(os.path.dirname(one), os.path.dirname(other)):
            return False
        mode = os.lstat(one).st_mode
        if mode != os.lstat(other).st_mode:
            return False
        if stat.S_ISLNK(mode):
            return os.readlink(one) == os.readlink(other)
        return filecmp.cmp(one, other, shallow=False)
    except OSError:
        return False


class MessageFile:
    def __init__(self, git: Git, path: str) -> None:
        self._git = git
        self._path = os.path.realpath(os.path.join(git.dirs.root, path))

    def read(self) -> str:
        with report_os_errors(self._path), open(self._path, "rb") as file:
            return file.read().decode(errors="surrogateescape")

    def is_replayed(self) -> bool:
        """Whether the change is that of other commits, which have their own trailers."""
        return any(os.path.exists(f"{self._git.dirs.git_dir}/{name}") for name in _REPLAYS)

    def comment_setting(self) -> str | None:
        found = self._git.line("config", "--get-regexp", r"^core\.comment(char|string)$")
        return found.rpartition("\n")[2].partition(" ")[2] if found else None

    def add_trailers(self, message: str, trailers: Sequence[str], mark: str) -> None:
        ended = message if message.endswith("\n") else f"{message}\n"
        added = self._git.run(
            *("-c", f"core.commentChar={mark}", "interpret-trailers", *_PLACING),
            *(f"--trailer={trailer}" for trailer in trailers),
            stdin=ended.encode(errors="surrogateescape"),
        )
        write_file(*os.path.split(self._path), added)

    def leave(self, due: PendingTrailers) -> None:
        write_file(*os.path.split(self._path + DUE_SUFFIX), json.dumps(due).encode())

    def take_due(self) -> PendingTrailers | None:
        with suppress(OSError, ValueError, TypeError), open(self._path + DUE_SUFFIX, "rb") as file:
            os.unlink(file.name)
            return PendingTrailers(*json.load(file))
        return None
