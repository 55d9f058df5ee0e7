"""Keeping pinned revisions from `git gc`, and reading them back."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from kontext.adapters.git import directories
from kontext.adapters.git.program import Git
from kontext.domain.projects.project import Pin
from kontext.domain.routing.paths import is_within


class Pins:
    """The pins of the projects that are kept in `common_dir`."""

    def __init__(self, common_dir: str, environment: Mapping[str, str]) -> None:
        self._common_dir = common_dir
        self._environment = environment

    def keep(self, git: Git, pin: Pin, content: bytes) -> None:
        git.run("update-ref", f"refs/kontext/pins/{pin.commit}", pin.commit)
        # Removing a worktree deletes its submodules' repositories, and their refs with them.
        doomed = is_within(pin.git_dir, f"{self._common_dir}/worktrees")
        if doomed and (keeper := self._git(self._common_dir)):
            copy = keeper.run("hash-object", "-w", "--stdin", stdin=content).decode().strip()
            keeper.run("update-ref", _spare(pin), copy)

    def read(self, pins: Iterable[Pin]) -> dict[Pin, bytes]:
        """The contents of those that can be read."""
        wanted = set(pins)
        found: dict[Pin, bytes] = {}
        for git_dir in {pin.git_dir for pin in wanted}:
            found |= self._blobs(git_dir, {p: p.blob for p in wanted if p.git_dir == git_dir})
        if lost := wanted - found.keys():
            found |= self._blobs(self._common_dir, {pin: _spare(pin) for pin in lost})
        return found

    def _blobs(self, git_dir: str, names: Mapping[Pin, str]) -> dict[Pin, bytes]:
        if (git := self._git(git_dir)) is None:
            return {}
        asked = "".join(f"{name}\n" for name in names.values()).encode()
        # A replace ref would put other text behind the pinned id.
        exact = {"GIT_NO_REPLACE_OBJECTS": "1"}
        output = git.run("cat-file", "--batch", stdin=asked, ok=(0, 128), extra=exact)
        found, at = {}, 0
        for pin in names:
            if (end := output.find(b"\n", at)) < 0:
                break
            header, at = output[at:end].split(), end + 1
            if header[-1].isdigit():
                size = int(header[-1])
                if at + size < len(output):  # git stops part way at a damaged object
                    found[pin] = output[at : at + size]
                at += size + 1
        return found

    def _git(self, git_dir: str) -> Git | None:
        dirs = directories.repository_at(git_dir)
        return None if dirs is None else Git(dirs, self._environment)


def _spare(pin: Pin) -> str:
    return f"refs/kontext/blobs/{pin.blob}"
