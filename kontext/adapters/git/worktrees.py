"""Making a worktree, and sheltering the repositories of its submodules.

Git keeps those repositories in `worktrees/ID/modules`, and deletes them with the worktree. So that
folder is made a symlink to a shelter: `worktree remove`, `worktree prune` and `gc` then delete only
the link.
"""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress

from kontext.adapters.disk.files import read_small
from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.disk.writing import lock_clone, write_file
from kontext.adapters.errors import MachineError, begin_change, report_os_errors
from kontext.adapters.git import directories
from kontext.adapters.git.directories import SHELTER_PREFIX
from kontext.adapters.git.identity import claim_token, read_token
from kontext.adapters.git.program import Git
from kontext.adapters.git.targets import TARGET_FILE
from kontext.domain import reasons
from kontext.domain.history.default_branch import LOCAL
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import basename

NO_HOOKS = (f"core.hooksPath={os.devnull}",)
_LANDED_FILE = "kontext-landed-on"


class PlainGit(Git):
    """For commands that run hooks or git in another checkout, which must not get this index."""

    def _environment(self) -> dict[str, str]:
        own = ("GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_LITERAL_PATHSPECS")
        return {name: value for name, value in super()._environment().items() if name not in own}

    def open(self, dirs: GitDirs) -> "PlainGit":
        return PlainGit(dirs, self._inherited)

    def open_at(self, root: str) -> "PlainGit | None":
        dirs = directories.find_checkout_at(root)
        return self.open(dirs) if dirs else None

    def resolve(self, revision: str) -> str | None:
        """The commit that a revision names, if it is here."""
        asked = ("--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        return self.run("rev-parse", *asked, ok=(0, 1, 128)).decode().strip() or None

    def read_branch(self) -> str | None:
        ref = self.line("symbolic-ref", "--quiet", "HEAD")
        return ref and ref.removeprefix(LOCAL)


def is_valid_branch_name(git: PlainGit, name: str) -> bool:
    if "\0" in name or name.startswith("-") or name in ("@", "HEAD"):
        return False
    said = git.run("check-ref-format", "--normalize", LOCAL + name, ok=(0, 1))
    return os.fsdecode(said) == f"{LOCAL}{name}\n"


def list_local_branches(git: PlainGit, *filters: str) -> list[str]:
    listed = git.run("for-each-ref", "--format=%(refname:lstrip=2)", *filters, "refs/heads")
    return os.fsdecode(listed).split("\n")[:-1]


def find_branch_named(git: PlainGit, revision: str) -> str | None:
    """The local branch that a revision such as `HEAD` or `origin/release` stands for."""
    asked = ("--quiet", "--verify", "--symbolic-full-name", "--end-of-options", revision)
    ref = git.line("rev-parse", *asked) or ""
    if ref.startswith(LOCAL):
        return ref.removeprefix(LOCAL)
    return ref.split("/", 3)[-1] if ref.startswith("refs/remotes/") else None


def add_worktree(git: PlainGit, root: str, branch: str | None, start: str) -> PlainGit:
    """Add a worktree at the commit `start`, on a new branch or on none."""
    begin_change()
    on = ("-b", branch) if branch else ("--detach",)
    git.run("worktree", "add", "--quiet", *on, "--", root, start, settings=NO_HOOKS)
    if (new := git.open_at(resolve_real_path(root))) is None:
        raise MachineError(reasons.GIT_FAILED(command="worktree", root=root, cause="it made none"))
    return new


def record_target(worktree: GitDirs, target: str) -> None:
    write_file(worktree.git_dir, TARGET_FILE, os.fsencode(target))


def record_landing(worktree: GitDirs, branch: str) -> None:
    """Note that it lands on a branch that is not its target, which a removal then asks too."""
    write_file(worktree.git_dir, _LANDED_FILE, os.fsencode(branch))


def read_last_landing(worktree: GitDirs) -> str | None:
    return os.fsdecode(read_small(f"{worktree.git_dir}/{_LANDED_FILE}") or b"") or None


def take_back_worktree(git: PlainGit, root: str, branch: str) -> None:
    """Remove a worktree that has just been added, and its branch."""
    if dirs := directories.find_checkout_at(resolve_real_path(root)):
        discard_shelter(dirs)
    steps: Sequence[Sequence[str]] = [
        ("worktree", "remove", "--force", "--force", "--", root),
        ("branch", "--quiet", "-D", branch),
    ]
    for step in steps:
        with suppress(MachineError):
            git.run(*step, settings=NO_HOOKS)


def shelter_modules(worktree: GitDirs, *, expects_more: bool = False) -> None:
    """Move a linked worktree's submodule repositories to where they outlive it. It is repeatable.

    Git refuses to move or remove a worktree that has a `modules` folder, even an empty one, so
    one that has none gets it only if the caller `expects_more` submodules.
    """
    link = f"{worktree.git_dir}/modules"
    if not worktree.is_linked or os.path.islink(link):
        return
    shelter = locate_shelter(worktree, claim_token(worktree))
    kept = f"{shelter}/modules"
    if not (expects_more or os.path.isdir(link) or os.path.isdir(kept)):
        return
    with lock_clone(worktree.common_dir, "modules"), report_os_errors(link):
        if os.path.islink(link):
            return
        if os.path.isdir(link):
            if resolve_real_path(shelter) != shelter:
                return  # at another depth, the repositories would lose their working trees
            os.makedirs(shelter, exist_ok=True)
            os.rename(link, kept)
        os.makedirs(kept, exist_ok=True)
        os.symlink(os.path.relpath(kept, worktree.git_dir), link)


def discard_shelter(worktree: GitDirs) -> None:
    """Only for a worktree in which nothing has been done."""
    if token := read_token(worktree):
        shutil.rmtree(locate_shelter(worktree, token), ignore_errors=True)


def locate_shelter(worktree: GitDirs, token: str) -> str:
    """It is as deep as the worktree's git directory, so each relative `core.worktree` holds."""
    name = f"{SHELTER_PREFIX}{basename(worktree.git_dir)[:40]}-{token}"
    return f"{worktree.common_dir}/kontext/{name}"
