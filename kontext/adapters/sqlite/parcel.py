"""Moving a clone's rows from one state to another. Delivering them twice changes nothing."""

import json
import sqlite3
from functools import cache

from kontext.adapters.errors import MachineError
from kontext.adapters.sqlite import closed_leads
from kontext.adapters.sqlite.project_parcel import ProjectParcel
from kontext.adapters.sqlite.spares import file_of
from kontext.domain import reasons
from kontext.domain.inbox.earlier_states import Handover

_CANDIDATE = "id, repository, worktree, stage, fingerprint, is_challenge, created, file, draft"


class Parcel:
    def __init__(self, db: sqlite3.Connection, handover: Handover) -> None:
        self._handover, self._earlier = handover, handover.earlier
        self._rename = cache(self._translate_name)
        self._candidates = [
            row
            for row in db.execute(f"SELECT {_CANDIDATE} FROM candidates ORDER BY rowid")
            if self._rename(row[1]) and handover.worktree(row[2]) is not None
        ]
        trusted = db.execute("SELECT repository, command, pinned FROM trusted_commands")
        self._trusted = [row for row in trusted if self._rename(row[0])]
        self._leads = [row for row in closed_leads.rows_in(db) if self._rename(row[0])]
        self._projects = ProjectParcel(db, handover, self._rename)

    @property
    def is_empty(self) -> bool:
        return not (self._candidates or self._trusted or self._leads) and self._projects.is_empty

    def deliver(self, db: sqlite3.Connection, common_dir: str) -> None:
        """A candidate that is already there is left as it is."""
        if self._earlier.is_kept_in(common_dir):
            self.remove(db)
        db.executemany(
            f"INSERT OR IGNORE INTO candidates ({_CANDIDATE}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (id, self._rename(names), self._handover.worktree(token), *rest)
                for id, names, token, *rest in self._candidates
            ],
        )
        db.executemany(
            "INSERT OR IGNORE INTO trusted_commands VALUES (?, ?, ?)",
            [(self._rename(names), *rest) for names, *rest in self._trusted],
        )
        closed_leads.add_rows(db, [(str(self._rename(names)), id) for names, id in self._leads])
        self._projects.deliver(db, common_dir)

    def remove(self, db: sqlite3.Connection) -> None:
        db.executemany("DELETE FROM candidates WHERE id = ?", [r[:1] for r in self._candidates])
        if not self._earlier.trail:  # a superproject's other worktrees may still have the submodule
            db.execute("DELETE FROM trusted_commands")
            db.execute("DELETE FROM closed_leads")
        self._projects.remove(db)

    def _translate_name(self, stored: str) -> str | None:
        """A repository's name in the new state, or None if its rows stay where they are."""
        try:
            names = self._handover.name(tuple(json.loads(stored)))
        except (ValueError, TypeError) as error:
            path = file_of(self._earlier).path
            raise MachineError(reasons.STATE_CORRUPT(path=path, cause=error)) from error
        return None if names is None else json.dumps(names)
