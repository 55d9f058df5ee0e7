"""Reading and writing the index. The git program does it, since pygit2 skips clean filters."""

import os
import time
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from kontext.adapters.cache.file import compute_signature
from kontext.adapters.errors import MachineError, begin_change
from kontext.adapters.git import config, directories
from kontext.adapters.git.objects import TreeItem, get_content
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.repository import Repository
from kontext.domain.inbox.candidate import Candidate
from kontext.domain.inbox.snapshot import has_its_reason
from kontext.domain.knowledge.file_gate import FileError
from kontext.domain.routing.paths import parent
from kontext.domain.text import decode

_UNSHARED = ("--exclude=refs/stash", "--exclude=refs/kontext[-/]*")
_LOCK_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # an editor's `git status` holds the lock briefly


def list_staged_changes(git: Git, base: str | None = None) -> dict[str, TreeItem | None]:
    """What the next commit would change in `base`, or else HEAD; None for a removed path."""
    plain = (
        "--raw",
        "-z",
        "--no-renames",
        "--no-abbrev",
        "--no-ext-diff",
        "--ignore-submodules=dirty",
    )
    changes = parse_raw(git.run("diff", "--cached", *plain, *filter(None, [base]), "--"))
    return {path: new if new.mode else None for path, _, new in changes}


def parse_raw(output: bytes) -> Iterator[tuple[str, TreeItem, TreeItem]]:
    """Each path in a `--raw -z` diff, with its old and new versions. An absent one has mode 0."""
    rows = split_paths(output)
    for details, path in zip(rows[::2], rows[1::2], strict=True):
        old_mode, new_mode, old_id, new_id, _ = details.partition(":")[2].split(" ")
        yield path, TreeItem(int(old_mode, 8), old_id), TreeItem(int(new_mode, 8), new_id)


def list_changed_files(git: Git, *places: str, index_file: str = "") -> list[str]:
    """Every path that differs from HEAD or is untracked. Submodules are not looked into."""
    return read_status(git, *places, index_file=index_file)[0]


def read_status(
    git: Git, *places: str, index_file: str = "", filters: Sequence[str] | None = None
) -> tuple[list[str], list[str]]:
    """The changed files, and the untracked folders that are checkouts of their own."""
    asked = (
        "--porcelain",
        "-z",
        "--no-renames",
        "--untracked-files=all",
        "--ignore-submodules=dirty",
    )
    said = git.run_on_files("status", *asked, "--", *places, index_file=index_file, filters=filters)
    rows = split_paths(said)
    clones = [row[3:-1] for row in rows if row.endswith("/")]
    return [row[3:] for row in rows if not row.endswith("/")], clones


def stage_files(git: Git, files: Iterable[str]) -> None:
    """Stage exactly these files, whatever `.gitignore` says. No hook of the repository runs."""
    _update_index(git, b"".join(os.fsencode(file) + b"\0" for file in files), "--stdin")


def read_index_of_edited(git: Git, files: Collection[str]) -> dict[str, TreeItem]:
    """What the index holds of those files that have unstaged changes."""
    edits = parse_raw(git.run_on_files("diff-files", "--raw", "-z", "--ignore-submodules"))
    return {path: indexed for path, indexed, _ in edits if path in files}


def read_items(git: Git, files: Collection[str]) -> dict[str, TreeItem]:
    """What the index holds of these files, unless they are in conflict."""
    rows = (row.split("\t", 1) for row in split_paths(git.run("ls-files", "--stage", "-z")))
    found = ((path, *details.split()) for details, path in rows if path in files)
    return {path: TreeItem(int(mode, 8), id) for path, mode, id, stage in found if stage == "0"}


def stage_contents(git: Git, contents: Iterable[tuple[str, int, bytes]]) -> None:
    """Stage each file with this mode and these bytes, whatever the working tree holds."""
    listed = b""
    for file, mode, data in contents:
        blob = git.run("hash-object", "-w", "--stdin", stdin=data).strip()
        listed += b"%o %b\t%b\0" % (mode, blob, os.fsencode(file))
    _update_index(git, listed, "--index-info")


def wait_for_lock(git: Git) -> None:
    """Fail as staging would if the index stays locked, but before any file has been written."""
    if os.path.lexists(f"{git.index_file}.lock"):
        _update_index(git, b"", "--force-write-index")


def _update_index(git: Git, listed: bytes, form: str) -> None:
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


def list_committed_versions(
    repository: Repository, folders: Iterable[str]
) -> Mapping[str, Sequence[str]]:
    """Every version of each file beneath these folders, on any ref or worktree.

    The stash does not count, nor do the refs that keep projects' pins: nobody will merge those.
    """
    wanted = sorted(set(folders))

    def ask() -> dict[str, list[str]]:
        every = (*_UNSHARED, "--all", "--full-history", "--format=")
        raw = ("--raw", "--no-abbrev", "--no-renames", "-z")
        versions: dict[str, list[str]] = {}
        for path, _, new in parse_raw(repository.git.run("log", *every, *raw, "--", *wanted)):
            versions.setdefault(path, []).extend([new.id] if new.mode else [])
        return versions

    dirs = repository.dirs
    git_dirs = [dirs.common_dir, *directories.list_linked_git_dirs(dirs.common_dir)]
    heads = [directories.stamp_packed_refs(dirs._replace(git_dir=each)) for each in git_dirs]
    key = [wanted, heads, *directories.stamp_refs(dirs)]
    try:
        return repository.cache.remember("versions", key, ask) if wanted else {}
    except MachineError as error:
        if error.refusal.code != "git_failed" or not config.is_partial(dirs):
            raise
        # A clone that fetched no earlier trees knows only what it has checked out.
        head = repository.head().commit or "HEAD"
        return {path: [item.id] for path, item in repository.objects.files(head, *wanted).items()}


def read_staged_contents(
    repository: Repository, items: Mapping[str, TreeItem]
) -> dict[str, bytes | FileError]:
    blobs = repository.objects.blobs(item.id for item in items.values() if item.is_file)
    return {
        file: get_content(blobs, item.id) if item.is_file else FileError.IS_LINK
        for file, item in items.items()
    }


def find_committed_candidates(
    repository: Repository, promoted: Sequence[Candidate]
) -> Sequence[str]:
    """The ids of the candidates whose entry some commit has, or had."""
    versions = list_committed_versions(repository, {parent(c.file or "") for c in promoted})
    suspects = {
        c.id: (c.draft, versions[c.file]) for c in promoted if c.file and c.file in versions
    }

    def ask() -> list[str]:
        blobs = repository.objects.blobs(b for _, ids in suspects.values() for b in ids)
        texts = {blob: decode(data or b"") or "" for blob, data in blobs.items()}
        # A version that a partial clone lacks is given the benefit of the doubt.
        return [
            id
            for id, (draft, ids) in suspects.items()
            if any(blob not in texts or has_its_reason(draft, texts[blob]) for blob in ids)
        ]

    return (
        repository.cache.remember("promoted", compute_signature(suspects), ask) if suspects else []
    )
