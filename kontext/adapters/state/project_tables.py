"""Projects, their configuration revisions, tasks and activity, as rows of the state.

Each project and task is one JSON document. The fields of those types are therefore part of the
state's format, and changing one needs a new version.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from kontext.adapters import clock
from kontext.adapters.errors import MachineError
from kontext.adapters.state.file import StateFile
from kontext.adapters.typed_json import from_plain, to_plain
from kontext.domain import reasons
from kontext.domain.projects.project import (
    Activity,
    ActivityEvent,
    Configuration,
    LoggedChange,
    Project,
    ProjectRow,
    build_searchable_text,
)
from kontext.domain.projects.task import Task, TaskRow
from kontext.domain.routing import paths

Document = TypeVar("Document", Project, Configuration, Task)

_PATH_FIELDS = ("checkout", "git_dir")
_LARGEST = 2**63 - 1


class ProjectDocuments:
    """Paths beneath `anchor` are stored relative to it, so that a clone can be moved whole."""

    def __init__(self, anchor: str, state_path: str) -> None:
        self._anchor = anchor
        self._state_path = state_path  # named in the error for a damaged document

    def dump(self, value: Document) -> str:
        return _dump_compactly(_map_paths(self._make_relative, to_plain(value)))

    def load(self, kind: type[Document], text: str) -> Document:
        with self._reporting_damage():
            return from_plain(kind, _map_paths(self._make_absolute, json.loads(text)))

    def read_checkout(self, task: str) -> str:
        """The checkout of a stored task, without decoding the rest of it."""
        with self._reporting_damage():
            return self._make_absolute(json.loads(task)["checkout"])

    def adopt(
        self, text: str, source: ProjectDocuments, moves: Mapping[str, str], ids: Mapping[str, str]
    ) -> str:
        """Rewrite another state's document for this one. `moves` maps old folders to new ones."""

        def move(stored: str) -> str:
            path = source._make_absolute(stored)
            if old := next((each for each in moves if paths.is_within(path, each)), None):
                path = paths.join(moves[old], paths.strip_folder(old, path))
            return self._make_relative(path)

        with source._reporting_damage():
            return _dump_compactly({**_map_paths(move, json.loads(text)), **ids})

    def _make_relative(self, path: str) -> str:
        return (
            paths.strip_folder(self._anchor, path) if paths.is_within(path, self._anchor) else path
        )

    def _make_absolute(self, path: str) -> str:
        return path if path.startswith("/") else paths.join(self._anchor, path)

    @contextmanager
    def _reporting_damage(self) -> Iterator[None]:
        try:
            yield
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise MachineError(reasons.STATE_CORRUPT(path=self._state_path, cause=error)) from error


def _map_paths(change: Callable[[str], str], plain: Any) -> Any:
    if isinstance(plain, dict):
        return {
            name: change(value) if name in _PATH_FIELDS else _map_paths(change, value)
            for name, value in plain.items()
        }
    if isinstance(plain, list | tuple):
        return [_map_paths(change, item) for item in plain]
    return plain


def _dump_compactly(plain: object) -> str:
    return json.dumps(plain, separators=(",", ":"))


def allocate_id(db: sqlite3.Connection, kind: str) -> str:
    """Ids are never reused, so that a stale one cannot name something else."""
    db.execute("INSERT OR IGNORE INTO id_counters VALUES (?, 0)", (kind,))
    db.execute("UPDATE id_counters SET last = last + 1 WHERE kind = ?", (kind,))
    [last] = db.execute("SELECT last FROM id_counters WHERE kind = ?", (kind,)).fetchone()
    return f"{kind}-{last}"


class ProjectTransaction:
    """Reading and writing projects and tasks within one transaction."""

    def __init__(self, db: sqlite3.Connection, documents: ProjectDocuments) -> None:
        self._db = db
        self._documents = documents

    def new_id(self, kind: str) -> str:
        return allocate_id(self._db, kind)

    def assign_repository(self, project: str, repository: tuple[str, ...]) -> None:
        """Record a project's submodule, which takes the project along if it is moved out."""
        if repository:
            row = (project, json.dumps(repository))
            self._db.execute("REPLACE INTO project_clones VALUES (?, ?, NULL)", row)

    def read_project(self, id: str) -> Project | None:
        text = self._select_value("SELECT document FROM projects WHERE id = ?", id)
        return None if text is None else self._documents.load(Project, text)

    def read_configuration(self, project: str, revision: int) -> Configuration | None:
        query = "SELECT document FROM configurations WHERE project = ? AND revision = ?"
        text = self._select_value(query, project, min(revision, _LARGEST))
        return None if text is None else self._documents.load(Configuration, text)

    def read_task(self, id: str) -> Task | None:
        text = self._select_value("SELECT document FROM task_documents WHERE id = ?", id)
        return None if text is None else self._documents.load(Task, text)

    def list_projects(self) -> list[tuple[ProjectRow, str]]:
        """Each with its searchable text, the most recently active first."""
        rows = self._db.execute(
            """SELECT id, name, archived, updated,
                      (SELECT count(*) FROM tasks WHERE project = projects.id), words
               FROM projects ORDER BY last_activity DESC"""
        )
        return [
            (ProjectRow(id, name, bool(archived), updated, tasks), words)
            for id, name, archived, updated, tasks, words in rows
        ]

    def list_tasks(
        self, project: str | None, state: str | None, limit: int | None
    ) -> list[TaskRow]:
        """The newest first."""
        given = {"project": project, "state": state}
        filters = {column: value for column, value in given.items() if value is not None}
        where = "".join(f" AND {column} = ?" for column in filters)
        rows = self._db.execute(
            f"""SELECT id, project, title, state, created, updated FROM tasks
                WHERE true{where} ORDER BY rowid DESC LIMIT ?""",
            (*filters.values(), min(limit or _LARGEST, _LARGEST)),
        )
        return [TaskRow(*row) for row in rows]

    def list_task_checkouts(self) -> set[str]:
        """Every place in which a task is or has been."""
        former = self._db.execute("SELECT root FROM former_checkouts").fetchall()
        tasks = self._db.execute("SELECT document FROM task_documents")
        present = {self._documents.read_checkout(text) for [text] in tasks}
        return present | {json.loads(root) for [root] in former}

    def refers_to_blob(self, blob: str) -> bool:
        """Whether a project, an earlier configuration or a task has a pin of this text."""
        return any(
            self._select_value(f"SELECT 1 FROM {table} WHERE instr(document, ?)", f'"{blob}"')
            for table in ("projects", "configurations", "task_documents")
        )

    def list_runners(self) -> list[tuple[str, str]]:
        """The id and the runner of each running task."""
        return self._db.execute("SELECT id, runner FROM tasks WHERE state = 'running'").fetchall()

    def list_activity(self, project: str, limit: int | None) -> list[Activity]:
        """The newest first."""
        rows = self._db.execute(
            """SELECT number, time, subject, action, detail FROM activity
               WHERE project = ? ORDER BY number DESC LIMIT ?""",
            (project, min(limit or _LARGEST, _LARGEST)),
        )
        return [Activity(*row) for row in rows]

    def read_latest_activity(self) -> int:
        """The number of the last change to any project or task."""
        number: int = self._select_value("SELECT coalesce(max(number), 0) FROM activity")
        return number

    def save_project(self, change: LoggedChange[Project]) -> Project:
        project, dump = change.value, self._documents.dump
        if change.events:
            self._db.execute(
                "INSERT OR REPLACE INTO projects VALUES (?, ?, ?, '', 0, ?, ?)",
                (
                    project.id,
                    project.name,
                    project.archived,
                    build_searchable_text(project),
                    dump(project),
                ),
            )
            self._db.execute(
                "INSERT OR IGNORE INTO configurations VALUES (?, ?, ?)",
                (project.id, project.configuration.revision, dump(project.configuration)),
            )
            self._log(project.id, change.events)
        return project

    def save_task(self, change: LoggedChange[Task]) -> Task:
        task, now = change.value, clock.format_utc()
        if change.events:
            self._record_move(task)
            self._db.execute(
                """INSERT INTO tasks VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE
                   SET title = excluded.title, state = excluded.state, runner = excluded.runner,
                       updated = excluded.updated""",
                (task.id, task.project, task.title, task.state, task.runner, now, now),
            )
            document = (task.id, self._documents.dump(task))
            self._db.execute("INSERT OR REPLACE INTO task_documents VALUES (?, ?)", document)
            self._log(task.project, change.events)
        return task

    def _record_move(self, task: Task) -> None:
        stored = self._select_value("SELECT document FROM task_documents WHERE id = ?", task.id)
        if stored and (root := self._documents.read_checkout(stored)) != task.checkout:
            self._db.execute("REPLACE INTO former_checkouts VALUES (?)", (json.dumps(root),))

    def _log(self, project: str, events: Sequence[ActivityEvent]) -> None:
        now = clock.format_utc()
        rows = [(project, now, *event) for event in events]
        self._db.executemany("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?)", rows)
        touch = "UPDATE projects SET updated = ?, last_activity = last_insert_rowid() WHERE id = ?"
        self._db.execute(touch, (now, project))

    def _select_value(self, query: str, *values: object) -> Any:
        try:
            row = self._db.execute(query, values).fetchone()
        except UnicodeEncodeError:  # no stored id has bytes that are not UTF-8
            return None
        return None if row is None else row[0]


class ProjectState:
    def __init__(self, state: StateFile) -> None:
        self._state = state
        self._documents = ProjectDocuments(paths.parent(state.common_dir), state.path)

    @contextmanager
    def reading(self) -> Iterator[ProjectTransaction]:
        with self._state.reading() as db:
            yield ProjectTransaction(db, self._documents)

    @contextmanager
    def scratch_copy(self) -> Iterator[ProjectTransaction]:
        with self._state.reading(as_copy=True) as db:
            yield ProjectTransaction(db, self._documents)

    @contextmanager
    def writing(self) -> Iterator[ProjectTransaction]:
        with self._state.writing() as db:
            yield ProjectTransaction(db, self._documents)
