"""Keeping the submodules' spare copies as new as the state that they are copied from.

A spare holds the rows that its clone would take along if it left, and nothing of the superproject.
"""

import json
import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from kontext.adapters.disk.writing import lock_clone, write_file
from kontext.adapters.errors import MachineError, report_os_errors
from kontext.adapters.git.directories import find_checkout_using
from kontext.adapters.git.identity import claim_token, find_main_root, list_worktrees_with_tokens
from kontext.adapters.state.file import StateFile
from kontext.adapters.state.moved_rows import MovedRows
from kontext.adapters.state.spares import (
    LABEL_FILE,
    REGISTER_FILE,
    Register,
    locate_spare,
    read_label,
    read_register,
)
from kontext.domain import reasons
from kontext.domain.inbox.earlier_states import EarlierState, Handover, SpareLabel, Tier
from kontext.domain.routing.git_dirs import GitDirs

_TABLES_BY_REPOSITORY = ("candidates", "trusted_commands", "closed_leads", "project_clones")
_EVENTS = (("INSERT", "new"), ("UPDATE", "new"), ("UPDATE", "old"), ("DELETE", "old"))


@contextmanager
def write_with_spares(state: StateFile) -> Iterator[sqlite3.Connection]:
    """A transaction that ends by copying again the spares whose rows it has changed."""
    with state.writing() as db:
        register = read_register(state.common_dir)
        if not register.clones:
            yield db
            return
        _watch_changes(db)
        yield db
        rows = db.execute("SELECT DISTINCT repository FROM temp.changed").fetchall()
        changed = [tuple(json.loads(names)) for [names] in rows]
        for place, label in _find_holders(state.common_dir, register) if any(changed) else ():
            if any(names[: len(label.names)] == label.names for names in changed):
                _copy_rows(db, state.common_dir, place, label)


def provide_spares(state: StateFile, submodules: Sequence[Tier]) -> None:
    """Give a spare of `state` to each of these clones that lacks one, or has moved since."""
    keeper = state.common_dir

    def make_label(tier: Tier, id: str) -> SpareLabel:
        places = find_main_root(tier.clone), tier.clone.common_dir
        return SpareLabel(keeper, id, tier.names, claim_token(tier.holder), *places)

    def lacks_spare(tier: Tier, register: Register) -> bool:
        place = tier.clone.common_dir
        is_registered = os.path.relpath(place, keeper) in register.clones
        is_labelled = read_label(place) == make_label(tier, register.id)
        return not (is_registered and is_labelled and locate_spare(place).exists)

    register = read_register(keeper)
    if not (lacking := [tier for tier in submodules if lacks_spare(tier, register)]):
        return
    with state.writing() as db:  # the state's write lock also guards the register
        register = read_register(keeper)
        id = register.id or os.urandom(8).hex()
        places = {place for place, _ in _find_holders(keeper, register)}
        places |= {tier.clone.common_dir for tier in lacking}
        clones = sorted(os.path.relpath(place, keeper) for place in places)
        write_file(keeper, REGISTER_FILE, json.dumps(Register(id, clones)._asdict()).encode())
        for tier in lacking:
            _make_spare(db, tier.clone.common_dir, make_label(tier, id))


def rescue_rows(db: sqlite3.Connection, earlier: EarlierState) -> None:
    """Make a spare for a clone that left its superproject with none, if its disk allows that."""
    place, trail = earlier.tier.clone.common_dir, earlier.trail
    if trail and read_label(place) is None:
        keeper, id = earlier.common_dir, read_register(earlier.common_dir).id
        label = SpareLabel(keeper, id, earlier.names, trail.worktree, trail.root, trail.common_dir)
        with suppress(MachineError):
            _make_spare(db, place, label)


def discard_spare(common_dir: str) -> None:
    _remove_files(f"{common_dir}/{LABEL_FILE}")
    _remove_database(locate_spare(common_dir))


def _watch_changes(db: sqlite3.Connection) -> None:
    """Collect in `temp.changed` the repository of each row that this connection changes."""
    db.execute("PRAGMA temp_store = MEMORY")
    db.execute("CREATE TEMP TABLE changed (repository TEXT)")
    watched = [
        (table, event, f"SELECT {row}.repository")
        for table in _TABLES_BY_REPOSITORY
        for event, row in _EVENTS
    ]
    # Every change to a project or to one of its tasks is logged as activity.
    of_project = "SELECT repository FROM project_clones WHERE project = new.project"
    for number, (table, event, query) in enumerate([*watched, ("activity", "INSERT", of_project)]):
        db.execute(
            f"""CREATE TEMP TRIGGER watch_{number} AFTER {event} ON main.{table}
                BEGIN INSERT INTO changed {query}; END"""
        )


def _find_holders(keeper: str, register: Register) -> Iterator[tuple[str, SpareLabel]]:
    """The registered clones that are still checked out, and still hold a spare of this state."""
    for relative in register.clones:
        place = os.path.normpath(f"{keeper}/{relative}")
        label = read_label(place)
        if label and label.keeper_id == register.id and find_checkout_using(place):
            yield place, label


def _make_spare(db: sqlite3.Connection, place: str, label: SpareLabel) -> None:
    _copy_rows(db, label.keeper, place, label)
    with lock_clone(place, "identity"):
        write_file(place, LABEL_FILE, json.dumps(label._asdict()).encode())


def _copy_rows(db: sqlite3.Connection, keeper: str, place: str, label: SpareLabel) -> None:
    """Names and paths are copied unchanged. The label says how to read them later."""
    clone = GitDirs(label.root, label.common_dir, label.common_dir)
    earlier = label.as_earlier_state(Tier(clone, label.names, None, clone))
    tokens = dict(list_worktrees_with_tokens([keeper]))
    parcel, spare = (
        MovedRows(db, Handover(earlier, label.root, label.worktree, tokens)),
        locate_spare(place),
    )

    def replace_rows() -> None:
        with spare.writing() as copy:
            tables = copy.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            for [table] in tables:
                copy.execute(f'DELETE FROM "{table}"')
            parcel.deliver(copy, label.keeper)

    try:
        replace_rows()
    except MachineError as error:
        if error.refusal.code != reasons.STATE_CORRUPT.code:
            raise
        _remove_database(spare)  # nothing is lost, since the original is at hand
        replace_rows()


def _remove_database(file: StateFile) -> None:
    _remove_files(file.path, f"{file.path}-wal", f"{file.path}-shm")


def _remove_files(*places: str) -> None:
    for place in places:
        with report_os_errors(place), suppress(FileNotFoundError):
            os.unlink(place)
