"""Keeping pinned texts from `git gc`, and reading them back."""

import math
import os
import zlib
from collections.abc import Iterable, Mapping

from kontext.adapters.disk.files import WorkingTree, read_small
from kontext.adapters.disk.spelling import list_names
from kontext.adapters.disk.writing import lock_clone, write_file
from kontext.adapters.git import directories
from kontext.adapters.git.object_readers import read_blobs
from kontext.adapters.git.private_refs import name_private_ref, update_refs
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain.knowledge.record_reader import compute_blob_ids
from kontext.domain.projects.project import Pin
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import basename, is_within

# This file is in a checkout's own git directory, so it follows the checkout when that moves.
_ROOTS_FILE = "kontext-pinned-roots"
_OLD_REFS = "refs/kontext"  # where 0.1.0 kept `pins/COMMIT` and `blobs/BLOB`
_MOST_PACKED_BYTES = 2**20


def read_former_roots(dirs: GitDirs) -> set[str]:
    """Where a checkout was, each time that one of its files was pinned."""
    recorded = split_paths(read_small(f"{dirs.git_dir}/{_ROOTS_FILE}") or b"")
    return {os.path.normpath(os.path.join(dirs.common_dir, root)) for root in recorded}


def find_pin_fork(repository: Repository, pinned: str, head: str) -> str | None:
    """The last commit that both have. None if they share none, or the pinned one is gone."""

    def ask() -> str:
        is_present = repository.objects.commit(pinned) is not None
        return (is_present and repository.find_fork_point(pinned, head)) or ""

    return repository.cache.remember(f"fork:{pinned}", [head], ask) or None


def _record_root(dirs: GitDirs) -> None:
    # The relative form holds when the clone moves too, and the absolute one when only `.git` does.
    forms = {dirs.root, os.path.relpath(dirs.root, dirs.common_dir)}
    with lock_clone(dirs.common_dir, "identity"):
        old = read_small(f"{dirs.git_dir}/{_ROOTS_FILE}") or b""
        if new := sorted(forms - set(split_paths(old))):
            added = b"".join(os.fsencode(root) + b"\0" for root in new)
            write_file(dirs.git_dir, _ROOTS_FILE, old + added)


def _name_ref(git_dir: str, keeper: str, blob: str) -> str:
    """Several clones' projects may pin one text, so each `keeper` of projects has its own ref."""
    way = os.fsencode(os.path.relpath(keeper, git_dir))
    return name_private_ref("pin", f"{zlib.crc32(way):08x}", blob)


def replace_old_refs(git: Git) -> None:
    """Replace the refs of 0.1.0, which `git push --mirror` publishes with all their history.

    A commit's ref does not say which files are pinned, or by whose projects, so its tree is kept.
    """
    home = git.dirs.common_dir
    packed = read_small(f"{home}/packed-refs", _MOST_PACKED_BYTES) or b""
    may_be_packed = len(packed) == _MOST_PACKED_BYTES or _OLD_REFS.encode() + b"/" in packed
    if not (may_be_packed or any(list_names(f"{home}/{it}") for it in (_OLD_REFS, "reftable"))):
        return
    asked = ("--format=%(refname) %(objectname) %(tree)", f"{_OLD_REFS}/pins", f"{_OLD_REFS}/blobs")
    rows = [row.split(" ") for row in git.run("for-each-ref", *asked).decode().splitlines()]
    new = {
        name_private_ref("pin", tree) if tree else _name_ref(home, home, basename(ref)): tree or id
        for ref, id, tree in rows
    }
    update_refs(git, (f"update {ref} {id}" for ref, id in new.items()))
    update_refs(git, (f"delete {ref}" for ref, _, _ in rows))


class Pins:
    """The pins of the projects that are kept in `common_dir`."""

    def __init__(self, common_dir: str, environment: Mapping[str, str]) -> None:
        self._common_dir = common_dir
        self._environment = environment

    def keep(self, git: Git, pin: Pin) -> None:
        """Keep the pinned text alone. Its commit and its history may go."""
        if (content := self.read([pin]).get(pin)) is None:
            return
        self._keep_text(git, pin, content)
        _record_root(git.dirs)
        # The repository of a worktree's submodule may be deleted with the worktree, or after it.
        holders = (f"{self._common_dir}/worktrees", f"{self._common_dir}/kontext")
        doomed = any(is_within(pin.git_dir, holder) for holder in holders)
        # A clone that became a submodule in place takes its repository along when it moves.
        may_move = pin.git_dir != self._common_dir and is_within(pin.git_dir, pin.checkout)
        if (doomed or may_move) and (keeper := self._open_git(self._common_dir)):
            self._keep_text(keeper, pin, content)

    def _keep_text(self, git: Git, pin: Pin, content: bytes) -> None:
        blob = git.run("hash-object", "-w", "--stdin", stdin=content).decode().strip()
        update_refs(git, [f"update {self._name_ref(git.dirs.common_dir, pin)} {blob}"])

    def release(self, pin: Pin, source: Git | None) -> None:
        """Leave a text to `git gc`, here and in the repository that it was pinned from."""
        for git in filter(None, [source, self._open_git(self._common_dir)]):
            update_refs(git, [f"delete {self._name_ref(git.dirs.common_dir, pin)}"])

    def read(self, pins: Iterable[Pin]) -> dict[Pin, bytes]:
        """The content of each pin that can still be read. It goes by id, so needs no commit."""
        wanted, home = set(pins), self._common_dir
        found: dict[Pin, bytes] = {}
        for git_dir in {pin.git_dir for pin in wanted}:
            found |= self._read_blobs(git_dir, {p: p.blob for p in wanted if p.git_dir == git_dir})
        for pin in wanted - found.keys():
            for name in (self._name_ref(home, pin), f"{_OLD_REFS}/blobs/{pin.blob}", pin.blob):
                found |= {} if pin in found else self._read_blobs(home, {pin: name})
            if pin not in found and (saved := _read_unchanged_file(pin)) is not None:
                found[pin] = saved
        return found

    def _name_ref(self, git_dir: str, pin: Pin) -> str:
        return _name_ref(git_dir, self._common_dir, pin.blob)

    def _read_blobs(self, git_dir: str, names: Mapping[Pin, str]) -> dict[Pin, bytes]:
        if (git := self._open_git(git_dir)) is None:
            return {}
        found = read_blobs(git, names.values(), largest=math.inf)
        return {pin: data for pin, name in names.items() if (data := found.get(name)) is not None}

    def _open_git(self, git_dir: str) -> Git | None:
        dirs = directories.find_repository_at(git_dir)
        return None if dirs is None else Git(dirs, self._environment)


def _read_unchanged_file(pin: Pin) -> bytes | None:
    """The file on the disk, if it has the pinned text, as after a commit is undone."""
    saved = WorkingTree(pin.checkout).read(pin.path).value_or(None)
    return saved if saved is not None and pin.blob.startswith(compute_blob_ids(saved)) else None
