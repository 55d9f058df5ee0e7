"""Removing a worktree so that it can be brought back.

`kontext/removed/ID` gets a record, the files that git could not give back, and the worktree's own
git directory. A private ref keeps its commits and its index from `gc`. Its submodules'
repositories stay whole in their shelter. The folder then goes with one rename, so it is never
half there.
The files are hard links, so on one file system even a large one takes no time and no more room.
"""

import os
import shutil
import stat
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import NamedTuple

from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.spelling import list_names, spell_like_git
from kontext.adapters.disk.writing import lock_clone
from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git import checkouts, directories, submodules
from kontext.adapters.git.identity import read_token
from kontext.adapters.git.journal import Journal, read_record, write_record
from kontext.adapters.git.objects import GITLINK
from kontext.adapters.git.private_refs import name_private_ref
from kontext.adapters.git.program import Git, split_paths
from kontext.adapters.git.worktrees import NO_HOOKS, PlainGit
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import basename, is_within, join, parent
from kontext.domain.worktrees import reasons
from kontext.domain.worktrees.removal import (
    LARGE_BYTES,
    RECORD_VERSION,
    LooseFile,
    Removal,
    SavedCheckout,
)

_FOLDER, _RECORD = "kontext/removed", "record.json"
_CACHE_TAG, _CACHE_SIGNATURE = "CACHEDIR.TAG", b"Signature: 8a477f597d28d172789f06886806bc55"
_SKIP_UNCOPIED = shutil.ignore_patterns("*.lock", "*.ipc")  # locks, and the socket of fsmonitor
_AUTHOR = {
    f"GIT_{role}_{it}": "kontext" for role in ("AUTHOR", "COMMITTER") for it in ("NAME", "EMAIL")
}


class Contents(NamedTuple):
    checkouts: list[SavedCheckout]
    files: list[LooseFile]
    nested: list[str]  # the roots of linked worktrees, of any clone
    operations: list[tuple[str, str]]


def read_contents(top: PlainGit) -> Contents:
    """Everything in a worktree's folder that its indexes do not have."""
    found = Contents([], [], [], [])
    if top.dirs.root == top.dirs.git_dir:  # the folder has been deleted by hand
        found.checkouts.append(SavedCheckout("", None, ()))
        return found
    with report_os_errors(top.dirs.root):
        _read_checkout(top, top, "", found)
    return found


def _read_checkout(top: PlainGit, git: PlainGit, path: str, found: Contents) -> None:
    root, tracked = git.dirs.root, checkouts.list_index(git)
    status = checkouts.read_status(git)
    pins = {it for it, (_, item) in tracked.items() if item.mode == GITLINK}
    clean = {
        it for it, (tag, _) in tracked.items() if tag == "H" and status.get(it, "  ")[1] == " "
    }
    if path and is_within(git.dirs.git_dir, top.dirs.root):
        clean = set()  # its repository is among the files, so they are all kept as they are
    else:
        git_dir = os.path.relpath(git.dirs.git_dir, top.dirs.common_dir) if path else None
        found.checkouts.append(SavedCheckout(path, git_dir, sorted(tracked.keys() - clean)))
    if operation := checkouts.find_operation(git.dirs):
        found.operations.append((root, operation))
    loose: list[LooseFile] = []

    def walk(folder: str, cache: str | None) -> None:
        names = spell_like_git(os.listdir(join(root, folder)))
        dirs = (
            directories.find_checkout_at(join(root, folder)) if folder and ".git" in names else None
        )
        if dirs and dirs.is_linked:
            found.nested.append(dirs.root)
        elif dirs and folder in pins:
            _read_checkout(top, git.open(dirs), join(path, folder), found)
        elif not names:
            loose.append(LooseFile(folder, 0, False, cache))
        else:
            if dirs:  # a clone that lies in a cache is somebody's work
                cache = None
            elif folder and not cache and _CACHE_TAG in names and _is_cache(f"{root}/{folder}"):
                cache = join(path, folder)
            for file in (join(folder, name) for name in names):
                if file in clean and file not in pins:
                    continue
                if stat.S_ISDIR((seen := os.lstat(f"{root}/{file}")).st_mode):
                    walk(file, cache)
                elif file != ".git" and (stat.S_ISREG(seen.st_mode) or stat.S_ISLNK(seen.st_mode)):
                    loose.append(LooseFile(file, seen.st_size, False, cache))

    walk("", None)
    bulk = set(checkouts.list_ignored(git, [it.path for it in loose if it.size > LARGE_BYTES]))
    found.files.extend(
        it._replace(path=join(path, it.path), is_bulk=it.path in bulk) for it in loose
    )


def _is_cache(folder: str) -> bool:
    """Cargo, uv and others tag a folder so that backups skip it: https://bford.info/cachedir."""
    return read_small(f"{folder}/{_CACHE_TAG}", len(_CACHE_SIGNATURE)) == _CACHE_SIGNATURE


def list_abandoned(clone: GitDirs) -> Iterator[tuple[str, GitDirs]]:
    """The root and the git directory of each worktree whose folder is gone."""
    for git_dir in directories.list_linked_git_dirs(clone.common_dir):
        if (root := directories.read_recorded_root(git_dir)) and not os.path.lexists(root):
            yield root, GitDirs(git_dir, git_dir, clone.common_dir)


def read_branch_settings(git: PlainGit, branch: str | None) -> list[tuple[str, str]]:
    rows = (
        row.partition("\n") for row in split_paths(git.run("config", "-z", "--local", "--list"))
    )
    return [(key, value) for key, _, value in rows if key.rpartition(".")[0] == f"branch.{branch}"]


def _delete_folder(folder: str) -> None:
    """Some tools make their caches read-only."""
    with suppress(FileNotFoundError):
        try:
            shutil.rmtree(folder)
        except PermissionError:
            for place, names, _ in os.walk(folder):
                for inner in (f"{place}/{name}" for name in names):
                    if not os.path.islink(inner):
                        os.chmod(inner, stat.S_IRWXU)
            shutil.rmtree(folder)


def _link_or_copy(source: str, place: str) -> None:
    try:
        os.link(source, place, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, place, follow_symlinks=False)


def _copy_files(source: str, folder: str, paths: Sequence[str]) -> None:
    os.makedirs(folder)
    made = {""}

    def copy_path(path: str) -> None:
        if (outer := os.path.dirname(path)) not in made:
            copy_path(outer)
        if stat.S_ISDIR(mode := os.lstat(f"{source}/{path}").st_mode):
            os.mkdir(f"{folder}/{path}")
            # A folder of keys stays private, and a database refuses to start in one that is not.
            os.chmod(f"{folder}/{path}", stat.S_IMODE(mode) | stat.S_IRWXU)
            made.add(path)
        else:
            _link_or_copy(f"{source}/{path}", f"{folder}/{path}")

    for path in paths:
        if path not in made:
            copy_path(path)


def delete_expired_files(common_dir: str) -> None:
    """Free the room of removals that can no longer be restored, without running git.

    The next removal or restore clears the rest, and reports what could not be deleted here.
    """
    with suppress(OSError, MachineError):
        for name in list_names(f"{common_dir}/{_FOLDER}"):
            folder = f"{common_dir}/{_FOLDER}/{name}"
            if _has_expired_files(folder):
                with lock_clone(common_dir, "worktrees"):
                    if _has_expired_files(folder):  # a new removal may have taken the same id
                        _delete_folder(f"{folder}/files")


def _has_expired_files(folder: str) -> bool:
    has_files = os.path.isdir(f"{folder}/files")
    removal = read_record(Removal, f"{folder}/{_RECORD}") if has_files else None
    return bool(removal and removal.version <= RECORD_VERSION and removal.has_expired(time.time()))


class Removals:
    """The removed worktrees of one clone."""

    def __init__(self, journal: Journal, clone: PlainGit) -> None:
        self._journal, self._clone = journal, clone
        self._common_dir = clone.dirs.common_dir
        self._folder = f"{self._common_dir}/{_FOLDER}"

    def locate_files(self, removal: Removal) -> str:
        return f"{self._folder}/{removal.id}/files"

    def settle(self) -> list[Removal]:
        """Finish or take back what a kill has left, and return those that can be restored."""
        found = []
        with report_os_errors(self._folder):
            for name in list_names(self._folder):
                file = f"{self._folder}/{name}/{_RECORD}"
                removal, git_dir = read_record(Removal, file), self._find_git_dir(name)
                if os.path.lexists(file) and (not removal or removal.version > RECORD_VERSION):
                    continue
                if removal is None or (git_dir and directories.find_checkout_using(git_dir)):
                    self._forget(name)
                else:
                    is_whole = removal.is_finished and git_dir is None  # or a restore was cut short
                    found.append(removal if is_whole else self._finish(removal))
        return found

    def _find_git_dir(self, id: str) -> str | None:
        linked = directories.list_linked_git_dirs(self._common_dir)
        return next(
            (it for it in linked if read_token(GitDirs(it, it, self._common_dir)) == id), None
        )

    def _forget(self, id: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(f"{self._folder}/{id}/{_RECORD}")
        with self._journal.step(self._clone) as git:
            git.run("update-ref", "-d", name_private_ref("removed", id), settings=NO_HOOKS)
        _delete_folder(f"{self._folder}/{id}")

    def remove(self, worktree: PlainGit, removal: Removal, saved: Sequence[str]) -> None:
        folder = f"{self._folder}/{removal.id}"
        with report_os_errors(folder):
            os.makedirs(folder, mode=0o700)
            with self._journal.step(worktree) as git:
                _rescue_commits(git, removal)
            try:
                _copy_files(removal.root, self.locate_files(removal), saved)
            except OSError as error:  # on another file system they are copied, and may not fit
                _delete_folder(self.locate_files(removal))
                self._forget(removal.id)
                raise MachineError(
                    reasons.FILES_NOT_COPIED(root=removal.root, folder=self._folder, cause=error)
                ) from error
            shutil.copytree(worktree.dirs.git_dir, f"{folder}/git", True, _SKIP_UNCOPIED)
            write_record(folder, _RECORD, removal)
            if os.path.lexists(removal.root):
                os.rename(removal.root, _name_draft(removal))
            self._finish(removal)

    def _finish(self, removal: Removal) -> Removal:
        folder = f"{self._folder}/{removal.id}"
        if git_dir := self._find_git_dir(removal.id):
            _delete_folder(f"{folder}/trash")
            os.rename(git_dir, f"{folder}/trash")
        if removal.deletes_branch:
            with self._journal.step(self._clone, branch=removal.branch or "") as git:
                ref = f"{LOCAL}{removal.branch}"
                if git.resolve(ref) == removal.head:
                    git.run("update-ref", "-d", ref, removal.head, settings=NO_HOOKS)
                if removal.branch_settings and not git.resolve(ref):
                    git.run("config", "--remove-section", f"branch.{removal.branch}", ok=(0, 128))
        for saved in removal.checkouts:
            if saved.git_dir:
                self._configure(saved.git_dir, "--unset", "core.worktree")
        _delete_folder(_name_draft(removal))
        _delete_folder(f"{folder}/trash")
        write_record(folder, _RECORD, finished := replace(removal, is_finished=True))
        return finished

    def _configure(self, git_dir: str, *arguments: str) -> None:
        place = os.path.normpath(f"{self._common_dir}/{git_dir}")
        # Git runs in the clone, since it cannot start in a repository whose folder is gone.
        with self._journal.step(self._clone, locks_in=place) as git:
            git.run("config", "--file", f"{place}/config", *arguments, ok=(0, 5))

    def expire(self, removal: Removal) -> None:
        shelter = f"{self._common_dir}/{removal.shelter}"
        repositories = (
            f"{self._common_dir}/{it.git_dir}" for it in removal.checkouts if it.git_dir
        )
        with report_os_errors(shelter):
            _delete_folder(self.locate_files(removal))
            if not any(map(directories.list_linked_git_dirs, repositories)):
                _delete_folder(shelter)
                self._forget(removal.id)

    def restore(self, removal: Removal, branch: str | None) -> None:
        """Build the folder beside its place, and move it there last."""
        draft = _name_draft(removal)
        with report_os_errors(removal.root):
            _delete_folder(draft)
            os.makedirs(files := self.locate_files(removal), exist_ok=True)  # it may be deleted
            shutil.copytree(files, draft, symlinks=True, copy_function=_link_or_copy)
            git_dir = self._put_git_dir_back(removal, branch)
            for saved in removal.checkouts:
                self._check_out(removal, saved, git_dir)
            if branch and not self._clone.resolve(LOCAL + branch):
                with self._journal.step(self._clone, branch=branch) as git:
                    for key, value in removal.branch_settings:
                        git.run("config", "--replace-all", "--", key, value)
                    git.run("update-ref", LOCAL + branch, removal.head, "", settings=NO_HOOKS)
            os.rename(draft, removal.root)
            self._forget(removal.id)

    def _put_git_dir_back(self, removal: Removal, branch: str | None) -> str:
        folder = f"{self._folder}/{removal.id}"
        first = f"{self._common_dir}/worktrees/{removal.git_name}"
        places = (f"{first}{number or ''}" for number in count())
        git_dir = next(place for place in places if not os.path.lexists(place))
        _delete_folder(copy := f"{folder}/git-copy")
        shutil.copytree(f"{folder}/git", copy, symlinks=True)
        if branch != removal.branch:
            with open(f"{copy}/HEAD", "w") as head:
                head.write(f"{removal.head}\n")
        os.makedirs(parent(git_dir), exist_ok=True)
        os.rename(copy, git_dir)
        return git_dir

    def _check_out(self, removal: Removal, saved: SavedCheckout, own_git_dir: str) -> None:
        root, final = join(_name_draft(removal), saved.path), join(removal.root, saved.path)
        os.makedirs(root, exist_ok=True)
        git_dir = own_git_dir
        if saved.git_dir:
            git_dir = os.path.normpath(f"{self._common_dir}/{saved.git_dir}")
            self._configure(saved.git_dir, "core.worktree", os.path.relpath(final, git_dir))
            submodules.link_checkout(root, os.path.relpath(git_dir, final))
        else:
            submodules.link_checkout(root, git_dir)
        git = Git(GitDirs(root, git_dir, git_dir), self._clone._inherited)
        tracked = checkouts.list_index(git)
        clean = {it for it, (tag, _) in tracked.items() if tag == "H"}.difference(saved.edited)
        with self._journal.step(self._clone, locks_in=git_dir):
            writing = ("checkout-index", "--force", "--index", "-z", "--stdin")
            git.run(*writing, stdin=checkouts.join_paths(clean), settings=NO_HOOKS)


def _name_draft(removal: Removal) -> str:
    return f"{parent(removal.root)}/.kontext-{removal.id}"


def _rescue_commits(git: PlainGit, removal: Removal) -> None:
    """Make one commit whose parents are its tips, and whose tree has its staged files."""
    logs = ["HEAD", *([LOCAL + removal.branch] if removal.branch else [])]
    visited = git.run("rev-list", "--walk-reflogs", *logs, "--", ok=(0, 128))
    own = git.run("for-each-ref", "--format=%(objectname)", "refs/worktree", "refs/bisect")
    walk = git.run("rev-list", "--parents", "--stdin", "--not", removal.head, stdin=visited + own)
    rows = [row.split() for row in walk.decode().splitlines()]
    tips = {row[0] for row in rows}.difference(*(row[1:] for row in rows))
    # A tree of its own is made, since `write-tree` refuses an index that has conflicts.
    tree = git.run("mktree", "--missing", stdin=_list_staged_blobs(git)).decode().strip()
    parents = [word for tip in (removal.head, *sorted(tips)) for word in ("-p", tip)]
    message = f"Keep the removed worktree {basename(removal.root)}"
    commit = git.run("commit-tree", "--no-gpg-sign", *parents, "-m", message, tree, extra=_AUTHOR)
    ref = name_private_ref("removed", removal.id)
    git.run("update-ref", ref, commit.decode().strip(), settings=NO_HOOKS)


def _list_staged_blobs(git: PlainGit) -> bytes:
    """Each staged version that HEAD lacks, as a tree's entry that is named by its id."""
    staged = {
        row.split()[1]
        for row in split_paths(git.run("ls-files", "-z", "--stage"))
        if not row.startswith("160000")
    }
    committed = {row.split()[2] for row in split_paths(git.run("ls-tree", "-r", "-z", "HEAD"))}
    return "".join(f"100644 blob {it}\t{it}\n" for it in staged - committed).encode()
