"""The part of a landing that happens in the worktree: committing, and merging the target in."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from kontext.adapters.errors import MachineError
from kontext.adapters.git import checkouts, overwriting, submodules
from kontext.adapters.git.checkouts import contains
from kontext.adapters.git.journal import Journal
from kontext.adapters.git.prediction import Predictor
from kontext.adapters.git.submodule_folders import empty_replaced_submodules, omit_replaceable
from kontext.adapters.git.worktrees import PlainGit
from kontext.domain.routing.git_dirs import GitDirs
from kontext.domain.routing.paths import join, strip_folder
from kontext.domain.worktrees import reasons
from kontext.domain.worktrees.landing import Commit, Merge, Move, Part, Pins, Sides

Step = Commit | Move | Merge


def read_pins(git: PlainGit, commit: str | None) -> dict[str, str]:
    """By the submodules' names, which a move leaves alone."""
    return {it.name: it.pin for it in submodules.list_pinned(git, commit)} if commit else {}


def read_part(
    git: PlainGit,
    head: str,
    theirs: str | None,
    path: str = "",
    pin: str = "",
    copies: Sequence[GitDirs] = (),
) -> Part:
    """A checkout's uncommitted work. `theirs` is the commit that the target has for it.

    Each submodule is given both sides' pins, which a person needs too for a merge by hand.
    """
    own, their_pins = submodules.list_pinned(git), read_pins(git, theirs)
    parts = []
    for it in own:
        if (inner := submodules.open_submodule(git, it)) and (at := inner.resolve("HEAD")):
            place, their_pin = join(path, it.path), their_pins.get(it.name)
            holders = submodules.list_copies([*copies, git.dirs], it)
            for commit in {it.pin, their_pin or at} - {at}:
                _require_commit(inner, holders, commit, place)
            parts.append(read_part(inner, at, their_pin, place, it.pin, holders))
    status = checkouts.read_status(git, [it.path for it in own])
    has_moved = pin not in ("", head)
    is_behind = has_moved and contains(git, pin, head)
    is_merged_in = has_moved and not is_behind and _is_merged_in(git, head, pin, theirs)
    return Part(
        path,
        head,
        pin_ahead=pin if is_behind else None,
        has_unpinned_work=has_moved and not is_behind and not is_merged_in,
        has_unpinned_merge=is_merged_in and contains(git, head, pin),
        edited=list(status),
        operation=checkouts.find_operation(git.dirs)
        or ("merge" if checkouts.has_unmerged_files(status) else None),
        submodules=parts,
    )


def _require_commit(git: PlainGit, holders: Sequence[GitDirs], commit: str, path: str) -> None:
    if not submodules.bring_commit(git, holders, commit):
        raise MachineError(reasons.PIN_MISSING(path=path, pin=commit))


def _is_merged_in(git: PlainGit, head: str, pin: str, theirs: str | None) -> bool:
    """Whether a submodule has left its pin only for the target's, or for a merge of the two."""
    if theirs is None:
        return False
    is_merge = contains(git, head, pin) and checkouts.has_only_merges(git, head, pin, theirs)
    return is_merge or contains(git, theirs, head)


def read_sides(
    git: PlainGit, head: str, ours: str, theirs: str, path: str = "", copies: Sequence[GitDirs] = ()
) -> Sides:
    """What each checkout has to merge. The commits that it lacks for that are fetched."""
    fork = checkouts.find_fork(git, ours, theirs)
    own = submodules.list_pinned(git, ours)
    base, their_pins = (read_pins(git, it if own else None) for it in (fork, theirs))
    found = []
    for pinned in own:
        if not (inner := submodules.open_submodule(git, pinned)) or not (
            at := inner.resolve("HEAD")
        ):
            continue
        place = join(path, pinned.path)
        holders = submodules.list_copies([*copies, git.dirs], pinned)
        one, other = Pins(
            base.get(pinned.name), pinned.pin, their_pins.get(pinned.name)
        ).choose_sides()
        for commit in {one, other} - {at}:
            _require_commit(inner, holders, commit, place)
        if one != other != at and contains(inner, at, one):
            one = at  # an earlier landing has merged here
        found.append(read_sides(inner, at, one, other, place, holders))
    return Sides(path, head, ours, theirs, fork, found)


def list_tracked_edits(top: PlainGit) -> list[str]:
    """The uncommitted paths at any depth, other than untracked ones."""
    return [
        strip_folder(top.dirs.root, join(git.dirs.root, path))
        for git in submodules.walk_checkouts(top)
        for path, letters in checkouts.read_status(git).items()
        if letters != "??"
    ]


def _open_part(top: PlainGit, path: str) -> PlainGit:
    return top.open_at(join(top.dirs.root, path)) or top


def find_hidden_in_the_way(top: PlainGit, steps: Iterable[Step]) -> list[str]:
    """What the steps would overwrite that `git status` does not show, and so was not committed."""
    found: list[str] = []
    with Predictor(use_drivers=True) as predictor:
        for step in steps:
            if isinstance(step, Commit):
                continue
            git = _open_part(top, step.path)
            # A merge follows renamed folders, so it may write a path that neither side has.
            reader, result = (
                predictor.write_merge(git, step.start, step.commit)
                if isinstance(step, Merge)
                else (git, step.commit)
            )
            written = overwriting.list_incoming(reader, step.start, result, with_deleted=False)
            obstacles = overwriting.find_obstacles(git, written, ())
            if obstacles := omit_replaceable(git, step.commit, obstacles):
                shown = checkouts.read_status(git)
                found += (join(step.path, it) for it in obstacles if it not in shown)
    return found


def perform_steps(journal: Journal, top: PlainGit, steps: Iterable[Step], message: str) -> None:
    for step in steps:
        part = _open_part(top, step.path)
        if not isinstance(step, Commit):
            empty_replaced_submodules(part, step.commit)
        if isinstance(step, Move):
            with journal.step(part, step.commit) as git:
                checkouts.move_head(git, step.commit)
            continue
        pins = {
            strip_folder(step.path, path) if step.path else path: head
            for path in step.pins
            if (head := _open_part(top, path).resolve("HEAD"))
        }
        if isinstance(step, Merge):
            with journal.step(part, step.commit, is_merge=True) as git:
                checkouts.merge_commit(git, step.commit, message, pins)
        else:
            with journal.step(part) as git:
                checkouts.commit_all(
                    git, message, [it.path for it in submodules.list_pinned(git)], pins
                )
