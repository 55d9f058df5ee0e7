"""Files in a git directory by which a checkout is recognised after it has moved.

A worktree has a token, which tells it from a later worktree of the same name. A submodule has a
record of the superproject that keeps its state.
"""

import json
import os
from collections.abc import Iterable, Iterator

from kontext.adapters.disk.files import read_small, read_stamp
from kontext.adapters.disk.spelling import resolve_real_path
from kontext.adapters.disk.writing import lock_clone, remove_file, write_file
from kontext.adapters.errors import report_os_errors
from kontext.adapters.git import directories
from kontext.adapters.git.directories import (
    ROOT_NOTE,
    find_checkout_at,
    find_checkout_using,
    list_linked_git_dirs,
)
from kontext.domain.inbox.candidate import MAIN_WORKTREE
from kontext.domain.inbox.earlier_states import PreviousOwner, Tier
from kontext.domain.inbox.state_owner import TRAIL_FILE
from kontext.domain.routing import paths
from kontext.domain.routing.git_dirs import GitDirs

# This file is in the worktree's own git directory, so git moves and deletes it with the worktree.
_TOKEN_FILE = "kontext-worktree"


def read_token(dirs: GitDirs) -> str | None:
    """The worktree's token, or None for a linked worktree that has never been given one."""
    if not dirs.is_linked:
        return MAIN_WORKTREE
    return (read_small(f"{dirs.git_dir}/{_TOKEN_FILE}") or b"").decode(errors="replace") or None


def claim_token(dirs: GitDirs) -> str:
    if not dirs.is_linked and find_checkout_using(dirs.git_dir) != dirs:
        with lock_clone(dirs.common_dir, "identity"):
            write_file(dirs.git_dir, ROOT_NOTE, os.fsencode(dirs.root))
    if token := read_token(dirs):
        return token
    with lock_clone(dirs.common_dir, "identity"), report_os_errors(dirs.git_dir):
        if not (token := read_token(dirs)):
            token = os.urandom(8).hex()
            write_file(dirs.git_dir, _TOKEN_FILE, token.encode())
    return token


def find_holding_worktree(root: str) -> GitDirs | None:
    """The linked worktree that a checkout is, or that has it as a submodule at any depth."""
    if (own := find_checkout_at(root)) is None or own.is_linked:
        return own
    for outer in filter(None, map(find_checkout_at, paths.list_ancestors(paths.parent(root)))):
        if outer.is_linked and paths.is_within(
            own.git_dir, resolve_real_path(f"{outer.git_dir}/modules")
        ):
            return outer
    return None


def claim_token_if_linked(root: str) -> str:
    """The token of a checkout's linked worktree, followed for a submodule by its path there."""
    worktree = find_holding_worktree(root)
    return (
        paths.join(claim_token(worktree), paths.strip_folder(worktree.root, root))
        if worktree
        else ""
    )


def list_worktrees_with_tokens(common_dirs: Iterable[str]) -> Iterator[tuple[str, GitDirs]]:
    """Those of these clones' linked worktrees that have a token, each with it."""
    for common_dir in common_dirs:
        for dirs in map(find_checkout_using, list_linked_git_dirs(common_dir)):
            if dirs and (token := read_token(dirs)):
                yield token, dirs


def find_root_with_token(claimed: str, last_seen: str, common_dirs: Iterable[str]) -> str | None:
    """The present root of the checkout that claimed a token, or None if its worktree is gone."""
    token, _, path = claimed.partition("/")
    if (dirs := find_holding_worktree(last_seen)) and read_token(dirs) == token:
        return last_seen
    found = (dirs for own, dirs in list_worktrees_with_tokens(common_dirs) if own == token)
    return next((paths.join(dirs.root, path) for dirs in found), None)


def read_previous_owners(common_dirs: Iterable[str]) -> dict[str, PreviousOwner]:
    """The record of each of these clones, of the superprojects that those name, and so on."""
    found: dict[str, PreviousOwner] = {}
    pending = list(common_dirs)
    for place in pending:  # the list grows while it is walked
        if place not in found and (owner := _read_owner(place)):
            found[place] = owner
            pending.append(owner.keeper)
    return found


def record_owner(tier: Tier) -> None:
    """Record which superproject keeps the clone's state, or remove the record if none does."""
    place = tier.clone.common_dir
    wanted = tier.superproject and _encode_owner(tier, tier.superproject.common_dir)
    if read_small(f"{place}/{TRAIL_FILE}") != wanted:
        with lock_clone(place, "identity"):
            if wanted:
                write_file(place, TRAIL_FILE, wanted)
            elif read_stamp(f"{place}/{TRAIL_FILE}"):
                remove_file(place, TRAIL_FILE)


def find_main_root(clone: GitDirs) -> str:
    main = directories.find_checkout_using(clone.common_dir) if clone.is_linked else None
    return (main or clone).root


def _encode_owner(tier: Tier, keeper: str) -> bytes:
    # Places are relative to the keeper, so that the two can be moved or copied together.
    places = (find_main_root(tier.clone), tier.clone.common_dir)
    root, common_dir = (os.path.relpath(place, keeper) for place in places)
    owner = PreviousOwner(keeper, tier.names[-1], claim_token(tier.holder), root, common_dir)
    return json.dumps(owner._asdict()).encode()


def _read_owner(place: str) -> PreviousOwner | None:
    try:
        stored = PreviousOwner(**json.loads(read_small(f"{place}/{TRAIL_FILE}") or b""))
    except (ValueError, TypeError, RecursionError):
        return None  # the notes stay with the keeper, whose `inbox --all` lists them
    if not all(isinstance(field, str) and field and "\0" not in field for field in stored):
        return None
    keeper = stored.keeper
    old_root, was_at = _resolve_places(keeper, stored)
    others = directories.find_checkout_using(was_at), directories.find_checkout_at(old_root)
    # A copy, or a clone that another has replaced, must not take the notes of the one in its place.
    is_rival = any(dirs and dirs.common_dir != place for dirs in others)
    if is_rival or not os.path.isdir(keeper):
        keeper = os.path.normpath(f"{place}/{os.path.relpath(keeper, was_at)}")
        if keeper == stored.keeper:
            return None
    return PreviousOwner(keeper, stored.name, stored.worktree, *_resolve_places(keeper, stored))


def _resolve_places(keeper: str, stored: PreviousOwner) -> list[str]:
    return [os.path.normpath(f"{keeper}/{each}") for each in (stored.root, stored.common_dir)]
