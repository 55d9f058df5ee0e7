"""Refs that keep objects from `git gc`, and that no push publishes.

Like `refs/stash`, each lies directly in `refs/`. Git leaves such a ref out of `push --mirror` and
of every pattern, and a server refuses to take one. One level deeper, it would be published.
"""

from collections.abc import Iterable

from kontext.adapters.git.program import Git
from kontext.adapters.git.worktrees import NO_HOOKS


def name_private_ref(*words: str) -> str:
    return "-".join(["refs/kontext", *words])


def update_refs(git: Git, commands: Iterable[str]) -> None:
    """Carry out these commands of `update-ref --stdin`, all or none."""
    if listed := "".join(f"{command}\n" for command in commands):
        git.run("update-ref", "--stdin", stdin=listed.encode(), settings=NO_HOOKS)
