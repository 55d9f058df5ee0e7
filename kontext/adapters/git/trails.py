"""A file in a submodule's git directory that says which superproject keeps its state."""

import json
import os
from collections.abc import Iterable

from kontext.adapters.files import read_small, stamp
from kontext.adapters.git import directories
from kontext.adapters.git.identity import claim_token
from kontext.adapters.writing import exclusively, remove_file, write_file
from kontext.domain.inbox.earlier_states import Tier, Trail
from kontext.domain.inbox.state_owner import TRAIL_FILE
from kontext.domain.routing.git_dirs import GitDirs


def follow_trails(common_dirs: Iterable[str]) -> dict[str, Trail]:
    """The record of each of these clones, of the superprojects that those name, and so on."""
    found: dict[str, Trail] = {}
    pending = list(common_dirs)
    for place in pending:  # the list grows while it is walked
        if place not in found and (trail := _read_trail(place)):
            found[place] = trail
            pending.append(trail.keeper)
    return found


def leave_trail(tier: Tier) -> None:
    """Record which superproject keeps the clone's state, or remove the record if none does."""
    place = tier.clone.common_dir
    wanted = tier.superproject and _encode_trail(tier, tier.superproject.common_dir)
    if read_small(f"{place}/{TRAIL_FILE}") != wanted:
        with exclusively(place, "identity"):
            if wanted:
                write_file(place, TRAIL_FILE, wanted)
            elif stamp(f"{place}/{TRAIL_FILE}"):
                remove_file(place, TRAIL_FILE)


def main_root(clone: GitDirs) -> str:
    main = directories.checkout_of(clone.common_dir) if clone.is_linked else None
    return (main or clone).root


def _encode_trail(tier: Tier, keeper: str) -> bytes:
    # Places are relative to the keeper, so that the two can be moved or copied together.
    places = (main_root(tier.clone), tier.clone.common_dir)
    root, common_dir = (os.path.relpath(place, keeper) for place in places)
    trail = Trail(keeper, tier.names[-1], claim_token(tier.holder), root, common_dir)
    return json.dumps(trail._asdict()).encode()


def _read_trail(place: str) -> Trail | None:
    try:
        stored = Trail(**json.loads(read_small(f"{place}/{TRAIL_FILE}") or b""))
    except (ValueError, TypeError, RecursionError):
        return None  # the notes stay with the keeper, whose `inbox --all` lists them
    if not all(isinstance(field, str) and field and "\0" not in field for field in stored):
        return None
    keeper = stored.keeper
    old_root, was_at = _resolve_places(keeper, stored)
    others = directories.checkout_of(was_at), directories.checkout_at(old_root)
    # A copy, or a clone that another has replaced, must not take the notes of the one in its place.
    is_rival = any(dirs and dirs.common_dir != place for dirs in others)
    if is_rival or not os.path.isdir(keeper):
        keeper = os.path.normpath(f"{place}/{os.path.relpath(keeper, was_at)}")
        if keeper == stored.keeper:
            return None
    return Trail(keeper, stored.name, stored.worktree, *_resolve_places(keeper, stored))


def _resolve_places(keeper: str, stored: Trail) -> list[str]:
    return [os.path.normpath(f"{keeper}/{each}") for each in (stored.root, stored.common_dir)]
