"""Copying the commits that a superproject pins into the main clone's own submodules."""

import os
from collections.abc import Iterable, Iterator, Sequence

from kontext.adapters.errors import report_os_errors
from kontext.adapters.git import submodules
from kontext.adapters.git.index import parse_raw
from kontext.adapters.git.journal import Journal
from kontext.adapters.git.objects import GITLINK
from kontext.adapters.git.private_refs import name_private_ref, update_refs
from kontext.adapters.git.submodules import Pinned
from kontext.adapters.git.worktrees import PlainGit
from kontext.domain.routing.git_dirs import GitDirs

ALL_BRANCHES = "--branches"
_RAW_DIFFS = (
    "-m",
    "-z",
    "--format=",
    "--raw",
    "--no-abbrev",
    "--no-renames",
    "--ignore-submodules=none",
)
_EACH_PARENT = ("log.diffMerges=separate",)
_LITERAL = {"GIT_LITERAL_PATHSPECS": "1"}


def keep_pinned_commits(
    journal: Journal, keeper: PlainGit, sources: Sequence[GitDirs], revisions: Sequence[str]
) -> None:
    """Keep for good what these `revisions` of the main clone pin, at any depth.

    `sources` are the other repositories of the same project, beneath which the commits are.
    """
    for pinned, pins in _list_pins(keeper, revisions):
        copies = submodules.list_copies([keeper.dirs, *sources], pinned)
        if not copies:
            continue
        inner = _open_main_copy(journal, keeper, pinned, copies)
        with journal.step(inner) as git:
            missing = pins - _select_present(git, pins)
            for copy in copies:
                if missing and (found := _select_present(submodules.open_bare(git, copy), missing)):
                    submodules.fetch_commits(git, copy, *found)
                    missing -= found
            _keep_reachable(git, pins - missing)
        if any(os.path.isdir(f"{copy.git_dir}/modules") for copy in copies):
            every = [each for each in revisions if each == ALL_BRANCHES]
            keep_pinned_commits(journal, inner, copies, [*(pins - missing), *every])


def _list_pins(git: PlainGit, revisions: Sequence[str]) -> Iterator[tuple[Pinned, set[str]]]:
    """Each submodule that the history has, with every commit that it was pinned at."""
    flags = [each for each in revisions if each == ALL_BRANCHES]
    listed = "".join(f"{each}\n" for each in revisions if each not in flags).encode()
    walk = (*flags, "--stdin", "--full-history")

    def read_history(*arguments: str) -> bytes:
        command, *rest = arguments
        return git.run(command, *walk, *rest, stdin=listed, extra=_LITERAL, settings=_EACH_PARENT)

    if not revisions:
        return
    declaring = read_history("rev-list", "-1") + read_history("rev-list", "--", ".gitmodules")
    declared = {
        (pinned.name, pinned.path): pinned
        for commit in dict.fromkeys(declaring.decode().split())
        for pinned in submodules.list_pinned(git, commit)
    }
    paths = {path for _, path in declared}
    said = read_history("log", *_RAW_DIFFS, "--", *paths) if paths else b""
    changes = [(path, new.id) for path, _, new in parse_raw(said) if new.mode == GITLINK]
    for pinned in declared.values():
        if pins := {commit for path, commit in changes if path == pinned.path}:
            yield pinned, pins


def _open_main_copy(
    journal: Journal, keeper: PlainGit, pinned: Pinned, copies: Sequence[GitDirs]
) -> PlainGit:
    """The main clone's repository of a submodule. One that a worktree added is made here."""
    if dirs := submodules.find_main_copy(keeper.dirs, pinned):
        return submodules.open_bare(keeper, dirs)
    git_dir = f"{keeper.dirs.common_dir}/modules/{pinned.name}"
    with (
        journal.step(submodules.open_bare(keeper, copies[0])) as original,
        report_os_errors(git_dir),
    ):
        submodules.clone_repository(original, git_dir, is_lasting=True)
    return keeper.open(GitDirs(git_dir, git_dir, git_dir))


def _select_present(git: PlainGit, commits: Iterable[str]) -> set[str]:
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    rows = git.run("cat-file", "--batch-check", stdin=asked).decode().splitlines()
    return {row.split()[0] for row in rows if row.split()[1] == "commit"}


def _keep_reachable(git: PlainGit, commits: Iterable[str]) -> None:
    """Give refs to the fewest commits that keep the rest. No branch counts, as any may go."""
    asked = "".join(f"{commit}\n" for commit in commits).encode()
    kept = name_private_ref("pinned", "*")
    walk = ("--parents", "--stdin", "--not", "--remotes", f"--glob={kept}")
    rows = [row.split() for row in git.run("rev-list", *walk, stdin=asked).decode().splitlines()]
    tips = {row[0] for row in rows}.difference(*(row[1:] for row in rows))
    update_refs(git, (f"update {name_private_ref('pinned', tip)} {tip}" for tip in tips))
