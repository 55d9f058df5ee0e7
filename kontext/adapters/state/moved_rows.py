"""Moving a clone's candidates, trusted commands, leads and projects from one state to another.

Delivering the same rows twice changes nothing, so an interrupted move can be repeated.
"""

import json
import sqlite3
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

from kontext.adapters import clock
from kontext.adapters.errors import MachineError
from kontext.adapters.state import closed_leads
from kontext.adapters.state.file import StateFile
from kontext.adapters.state.spares import locate_earlier_state
from kontext.domain import reasons
from kontext.domain.inbox.earlier_states import Handover
from kontext.domain.routing import paths

_Row = tuple[Any, ...]
_CANDIDATE_COLUMNS = (
    "id, repository, worktree, stage, fingerprint, is_challenge, created, file, draft"
)


class _ProjectRows(NamedTuple):
    repository: str  # its clone's name in the state that it is going to
    row: _Row
    configurations: list[_Row]
    tasks: list[_Row]
    activity: list[_Row]


class _MovedProjects:
    def __init__(
        self, db: sqlite3.Connection, handover: Handover, rename: Callable[[str], str | None]
    ) -> None:
        self._handover = handover
        clones = {project: names for project, names, _ in _read_clones(db)}
        self._projects = [
            _read_project(db, id, repository)
            for [id] in db.execute("SELECT id FROM projects ORDER BY rowid").fetchall()
            if (repository := rename(clones.get(id, "[]")))
        ]
        self._counters = db.execute("SELECT kind, last FROM id_counters").fetchall()

    @property
    def is_empty(self) -> bool:
        return not self._projects

    def deliver(self, db: sqlite3.Connection, common_dir: str) -> None:
        """A project or a task keeps its id, unless the new state already uses that id."""
        if self.is_empty:
            return
        import hashlib

        db.executemany(
            "INSERT INTO id_counters VALUES (?1, ?2)"
            " ON CONFLICT (kind) DO UPDATE SET last = max(last, ?2)",
            self._counters,
        )
        arrived = {arrival for _, _, arrival in _read_clones(db)}
        for project in self._projects:
            arrival = hashlib.sha256(json.dumps(project).encode()).hexdigest()
            if arrival not in arrived:
                id = self._insert(db, project, common_dir)
                row = (id, project.repository, arrival)
                db.execute("REPLACE INTO project_clones VALUES (?, ?, ?)", row)

    def remove(self, db: sqlite3.Connection) -> None:
        ids = [project.row[:1] for project in self._projects]
        tasks = "SELECT id FROM tasks WHERE project = ?"
        db.executemany(f"DELETE FROM task_documents WHERE id IN ({tasks})", ids)
        for table in ("tasks", "configurations", "activity", "project_clones"):
            db.executemany(f"DELETE FROM {table} WHERE project = ?", ids)
        db.executemany("DELETE FROM projects WHERE id = ?", ids)

    def _insert(self, db: sqlite3.Connection, project: _ProjectRows, common_dir: str) -> str:
        from kontext.adapters.state.project_tables import ProjectDocuments, allocate_id

        def choose_id(kind: str, id: str) -> str:
            is_taken = db.execute(f"SELECT 1 FROM {kind}s WHERE id = ?", (id,)).fetchone()
            return allocate_id(db, kind) if is_taken else id

        anchor, moves = self._handover.places()
        source = ProjectDocuments(anchor, locate_earlier_state(self._handover.earlier).path)
        target = ProjectDocuments(paths.parent(common_dir), StateFile(common_dir).path)

        def adopt(text: str, **ids: str) -> str:
            return target.adopt(text, source, moves, ids)

        old, name, archived, updated, words, document = project.row
        id = choose_id("project", old)
        ids = {old: id} | {task[0]: choose_id("task", task[0]) for task in project.tasks}
        for revision, text in project.configurations:
            db.execute("INSERT INTO configurations VALUES (?, ?, ?)", (id, revision, adopt(text)))
        for task, *row, text in project.tasks:
            db.execute("INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?)", (ids[task], id, *row))
            text = adopt(text, id=ids[task], project=id)
            db.execute("INSERT INTO task_documents VALUES (?, ?)", (ids[task], text))
        activity = [
            (at, ids.get(subject, subject), *rest) for at, subject, *rest in project.activity
        ]
        activity += [
            (clock.format_utc(), b, "renumbered", f"was {a}") for a, b in ids.items() if a != b
        ]
        rows = [(id, *row) for row in activity]
        db.executemany("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?)", rows)
        db.execute(
            "INSERT INTO projects VALUES (?, ?, ?, ?, last_insert_rowid(), ?, ?)",
            (id, name, archived, updated, words.replace(old, id, 1), adopt(document, id=id)),
        )
        return id


def _read_clones(db: sqlite3.Connection) -> list[_Row]:
    return db.execute("SELECT project, repository, arrival FROM project_clones").fetchall()


def _read_project(db: sqlite3.Connection, id: str, repository: str) -> _ProjectRows:
    [row], configurations, tasks, activity = (
        db.execute(query, (id,)).fetchall()
        for query in (
            "SELECT id, name, archived, updated, words, document FROM projects WHERE id = ?",
            "SELECT revision, document FROM configurations WHERE project = ? ORDER BY revision",
            """SELECT id, title, state, runner, created, updated, document
               FROM tasks JOIN task_documents USING (id) WHERE project = ? ORDER BY tasks.rowid""",
            "SELECT time, subject, action, detail FROM activity WHERE project = ? ORDER BY number",
        )
    )
    return _ProjectRows(repository, row, configurations, tasks, activity)


class MovedRows:
    def __init__(self, db: sqlite3.Connection, handover: Handover) -> None:
        self._handover, self._earlier = handover, handover.earlier
        self._rename = cache(self._translate_name)
        self._candidates = [
            row
            for row in db.execute(f"SELECT {_CANDIDATE_COLUMNS} FROM candidates ORDER BY rowid")
            if self._rename(row[1]) and handover.worktree(row[2]) is not None
        ]
        trusted = db.execute("SELECT repository, command, pinned FROM trusted_commands")
        self._trusted = [row for row in trusted if self._rename(row[0])]
        self._leads = [row for row in closed_leads.read_rows(db) if self._rename(row[0])]
        self._projects = _MovedProjects(db, handover, self._rename)

    @property
    def is_empty(self) -> bool:
        return not (self._candidates or self._trusted or self._leads) and self._projects.is_empty

    def deliver(self, db: sqlite3.Connection, common_dir: str) -> None:
        """A candidate that is already there is left as it is."""
        if self._earlier.is_kept_in(common_dir):
            self.remove(db)
        db.executemany(
            f"INSERT OR IGNORE INTO candidates ({_CANDIDATE_COLUMNS})"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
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
            path = locate_earlier_state(self._earlier).path
            raise MachineError(reasons.STATE_CORRUPT(path=path, cause=error)) from error
        return None if names is None else json.dumps(names)
