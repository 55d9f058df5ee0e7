"""A token for each worktree, which tells it from a later one of the same name."""

import os
from collections.abc import Iterable, Iterator

from kontext.adapters.disk_spelling import real_path
from kontext.adapters.errors import using
from kontext.adapters.files import read_small
from kontext.adapters.git.directories import ROOT_NOTE, checkout_at, checkout_of, linked_git_dirs
from kontext.adapters.writing import exclusively, write_file
from kontext.domain.inbox.candidate import MAIN_WORKTREE
from kontext.domain.routing import paths
from kontext.domain.routing.git_dirs import GitDirs

# This file is in the worktree's own git directory, so git moves and deletes it with the worktree.
_TOKEN_FILE = "kontext-worktree"


def token_of(dirs: GitDirs) -> str | None:
    """The worktree's token, or None for a linked worktree that has never been given one."""
    if not dirs.is_linked:
        return MAIN_WORKTREE
    return (read_small(f"{dirs.git_dir}/{_TOKEN_FILE}") or b"").decode(errors="replace") or None


def claim_token(dirs: GitDirs) -> str:
    if not dirs.is_linked and checkout_of(dirs.git_dir) != dirs:
        with exclusively(dirs.common_dir, "identity"):
            write_file(dirs.git_dir, ROOT_NOTE, os.fsencode(dirs.root))
    if token := token_of(dirs):
        return token
    with exclusively(dirs.common_dir, "identity"), using(dirs.git_dir):
        if not (token := token_of(dirs)):
            token = os.urandom(8).hex()
            write_file(dirs.git_dir, _TOKEN_FILE, token.encode())
    return token


def find_holding_worktree(root: str) -> GitDirs | None:
    """The linked worktree that a checkout is, or that has it as a submodule at any depth."""
    if (own := checkout_at(root)) is None or own.is_linked:
        return own
    for outer in filter(None, map(checkout_at, paths.ancestors(paths.parent(root)))):
        if outer.is_linked and paths.is_within(own.git_dir, real_path(f"{outer.git_dir}/modules")):
            return outer
    return None


def claim_token_if_linked(root: str) -> str:
    """The token of a checkout's linked worktree, followed for a submodule by its path there."""
    worktree = find_holding_worktree(root)
    return paths.join(claim_token(worktree), paths.beneath(worktree.root, root)) if worktree else ""


def linked_worktrees(common_dirs: Iterable[str]) -> Iterator[tuple[str, GitDirs]]:
    """Those of these clones' linked worktrees that have a token, each with it."""
    for common_dir in common_dirs:
        for dirs in map(checkout_of, linked_git_dirs(common_dir)):
            if dirs and (token := token_of(dirs)):
                yield token, dirs


def root_with_token(claimed: str, last_seen: str, common_dirs: Iterable[str]) -> str | None:
    """The present root of the checkout that claimed a token, or None if its worktree is gone."""
    token, _, path = claimed.partition("/")
    if (dirs := find_holding_worktree(last_seen)) and token_of(dirs) == token:
        return last_seen
    found = (dirs for own, dirs in linked_worktrees(common_dirs) if own == token)
    return next((paths.join(dirs.root, path) for dirs in found), None)
