"""A clone's projects, with their tasks and activity, on their way from one state to another."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any, NamedTuple

from kontext.adapters import clock
from kontext.adapters.sqlite.spares import file_of
from kontext.adapters.sqlite.state import StateFile
from kontext.domain.inbox.earlier_states import Handover
from kontext.domain.routing import paths

_Row = tuple[Any, ...]


class _ProjectRows(NamedTuple):
    repository: str  # its clone's name in the state that it is going to
    row: _Row
    configurations: list[_Row]
    tasks: list[_Row]
    activity: list[_Row]


class ProjectParcel:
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
        from kontext.adapters.sqlite.project_json import Documents
        from kontext.adapters.sqlite.projects import new_id

        def choose_id(kind: str, id: str) -> str:
            is_taken = db.execute(f"SELECT 1 FROM {kind}s WHERE id = ?", (id,)).fetchone()
            return new_id(db, kind) if is_taken else id

        anchor, moves = self._handover.places()
        source = Documents(anchor, file_of(self._handover.earlier).path)
        target = Documents(paths.parent(common_dir), StateFile(common_dir).path)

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
        activity += [(clock.utc(), b, "renumbered", f"was {a}") for a, b in ids.items() if a != b]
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
