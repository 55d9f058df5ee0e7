"""What is staged or changed, and staging. Always the git program: it runs clean filters."""

import os
import time
from collections.abc import Collection, Iterable, Mapping, Sequence

from kontext.adapters.cancellation import begin_change
from kontext.adapters.errors import MachineError
from kontext.adapters.git import config, directories
from kontext.adapters.git.objects import ProgramObjects, TreeItem
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import Repository
from kontext.adapters.sqlite.cache import signature
from kontext.domain.inbox.candidate import Candidate
from kontext.domain.inbox.status import has_its_reason
from kontext.domain.knowledge.file_errors import FileError
from kontext.domain.routing.paths import parent
from kontext.domain.text import decode

_UNSHARED = ("--exclude=refs/stash", "--exclude=refs/kontext/*")
_LOCK_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # an editor's `git status` holds the lock briefly


def staged(git: Git) -> dict[str, TreeItem | None]:
    """What the next commit would change; None for a path that it removes."""
    plain = (
        "--raw",
        "-z",
        "--no-renames",
        "--no-abbrev",
        "--no-ext-diff",
        "--ignore-submodules=dirty",
    )
    rows = split_paths(git.run("diff", "--cached", *plain, "--"))
    changes = (
        (path, details.split(" ")) for details, path in zip(rows[::2], rows[1::2], strict=True)
    )
    return {
        path: TreeItem(int(row[1], 8), row[3]) if int(row[1]) else None for path, row in changes
    }


def changed(git: Git) -> list[str]:
    """Every path that differs from HEAD or is untracked. Submodules are not looked into."""
    asked = (
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--ignore-submodules=dirty",
    )
    rows = split_paths(git.run_on_files("status", *asked))
    return [row[3:] for row in rows if not row.endswith("/")]  # that would be a nested clone


def stage(git: Git, files: Iterable[str]) -> None:
    """Exactly these files, whatever `.gitignore` says. No hook of the repository runs."""
    _update(git, b"".join(os.fsencode(file) + b"\0" for file in files), "--stdin")


def beneath_edits(git: Git, files: Collection[str]) -> dict[str, TreeItem]:
    """What the index holds of those files that have unstaged changes."""
    rows = split_paths(git.run_on_files("diff-files", "--raw", "-z", "--ignore-submodules"))
    edits = ((path, row[1:].split(" ")) for row, path in zip(rows[::2], rows[1::2], strict=True))
    return {path: TreeItem(int(row[0], 8), row[2]) for path, row in edits if path in files}


def stage_content(git: Git, file: str, mode: int, data: bytes) -> None:
    """Whatever the working tree holds."""
    blob = git.run("hash-object", "-w", "--stdin", stdin=data).strip()
    _update(git, b"%o %b\t%b\0" % (mode, blob, os.fsencode(file)), "--index-info")


def _update(git: Git, listed: bytes, form: str) -> None:
    begin_change()
    for wait in (*_LOCK_WAITS, None):
        try:
            git.run(
                *("update-index", "--add", "-z", form),
                stdin=listed,
                settings=[f"core.hooksPath={os.devnull}"],
                outlives_us=True,  # killed with our process group, it would leave index.lock
            )
            return
        except MachineError as error:
            if wait is None or error.refusal.code != "index_locked":
                raise
            time.sleep(wait)


def ever_committed(repository: Repository, folders: Iterable[str]) -> Mapping[str, Sequence[str]]:
    """Every version of each file beneath these folders, on any ref or worktree.

    The stash does not count, nor do the refs that keep projects' pins: nobody will merge those.
    """
    wanted = sorted(set(folders))

    def ask() -> dict[str, list[str]]:
        every = (*_UNSHARED, "--all", "--full-history", "--format=")
        raw = ("--raw", "--no-abbrev", "--no-renames", "-z")
        rows = split_paths(repository.git.run("log", *every, *raw, "--", *wanted))
        versions: dict[str, list[str]] = {}
        for details, path in zip(rows[::2], rows[1::2], strict=True):
            blob = details.split(" ")[3]
            versions.setdefault(path, []).extend([blob] if blob.strip("0") else [])
        return versions

    dirs = repository.dirs
    git_dirs = [dirs.common_dir, *directories.linked_git_dirs(dirs.common_dir)]
    heads = [directories.packed_refs_stamp(dirs._replace(git_dir=each)) for each in git_dirs]
    key = [wanted, heads, *directories.refs_stamp(dirs)]
    try:
        return repository.cache.remember("versions", key, ask) if wanted else {}
    except MachineError as error:
        if error.refusal.code != "git_failed" or not config.is_partial(dirs):
            raise
        # A clone that fetched no earlier trees knows only what it has checked out.
        head = repository.head().commit or "HEAD"
        return {path: [item.id] for path, item in repository.objects.files(head, *wanted).items()}


def staged_contents(git: Git, items: Mapping[str, TreeItem]) -> dict[str, bytes | FileError]:
    blobs = ProgramObjects(git).blobs(item.id for item in items.values() if item.is_file)

    def content(item: TreeItem) -> bytes | FileError:
        if item.id not in blobs:
            return FileError.NOT_FETCHED if item.is_file else FileError.IS_LINK
        data = blobs[item.id]
        return FileError.TOO_LARGE if data is None else data

    return {file: content(item) for file, item in items.items()}


def committed_among(repository: Repository, promoted: Sequence[Candidate]) -> Sequence[str]:
    """The ids of the candidates whose entry some commit has, or had."""
    versions = ever_committed(repository, {parent(c.file or "") for c in promoted})
    suspects = {
        c.id: (c.draft, versions[c.file]) for c in promoted if c.file and c.file in versions
    }

    def ask() -> list[str]:
        blobs = ProgramObjects(repository.git).blobs(b for _, ids in suspects.values() for b in ids)
        texts = {blob: decode(data or b"") or "" for blob, data in blobs.items()}
        # A version that a partial clone lacks is given the benefit of the doubt.
        return [
            id
            for id, (draft, ids) in suspects.items()
            if any(blob not in texts or has_its_reason(draft, texts[blob]) for blob in ids)
        ]

    return repository.cache.remember("promoted", signature(suspects), ask) if suspects else []
