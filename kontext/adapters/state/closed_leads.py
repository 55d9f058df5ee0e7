"""The leads that were used or dismissed. Only their ids are stored, never their text."""

import json
import sqlite3
from collections.abc import Sequence

from kontext.adapters.state.file import StateFile
from kontext.domain.learning.leads import mark_as_used

LeadRow = tuple[str, str]  # the repository, as in `candidates`, and the id


def read_rows(db: sqlite3.Connection) -> list[LeadRow]:
    return db.execute("SELECT repository, id FROM closed_leads").fetchall()


def add_rows(db: sqlite3.Connection, rows: Sequence[LeadRow]) -> None:
    db.executemany("INSERT OR IGNORE INTO closed_leads VALUES (?, ?)", rows)


def read_closed_leads(state: StateFile, repository: Sequence[str]) -> dict[str, bool]:
    """Each closed id, and whether it was closed for this repository and not only for another."""
    with state.reading() as db:
        rows, own = read_rows(db), json.dumps(repository)
    return {id: False for _, id in rows} | {id: True for names, id in rows if names == own}


def close_lead(state: StateFile, repository: Sequence[str], *ids: str) -> None:
    with state.writing() as db:
        add_rows(db, [(json.dumps(repository), id) for id in ids])


def reopen_lead(state: StateFile, id: str) -> None:
    with state.writing() as db:
        db.execute("DELETE FROM closed_leads WHERE id IN (?, ?)", (id, mark_as_used(id)))
