"""Whatever an older release cannot read has a version that tells it so."""

import os
import sqlite3
from contextlib import closing
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import kontext
from kontext.adapters.state.migrations import MIGRATIONS
from kontext.adapters.state.spares import Register
from kontext.domain.inbox.candidate import CHALLENGE, Candidate
from kontext.domain.inbox.earlier_states import PreviousOwner, SpareLabel
from kontext.domain.projects.project import Project
from kontext.domain.projects.task import Task
from kontext.domain.records.entry import KINDS, STATUSES
from kontext.domain.refusals import is_successful
from tests.repos import new_repo

SHAPE = Path(__file__).parents[1] / f"published/state-shape-{len(MIGRATIONS)}.txt"
STORED_TYPES = (Candidate, Project, Task, PreviousOwner, SpareLabel, Register)
STORED_WORDS = {"Draft.kind": (*KINDS, CHALLENGE), "Draft.status": STATUSES}
ADVICE = (
    "What is stored has changed, so add a step to MIGRATIONS. If this version is unreleased, "
    f"delete {SHAPE.name} instead. KONTEXT_TEST_UPDATE_SNAPSHOTS=1 then writes the file."
)


def describe_type(kind, lines):
    """Its spelling. Each field of a record in it is added to `lines`."""
    if get_origin(kind) is Literal:
        return " | ".join(sorted(map(repr, get_args(kind))))
    if parts := get_args(kind):
        inner = [describe_type(part, lines) for part in parts if part is not ...]
        return " | ".join(inner) if "None" in inner else f"[{', '.join(inner)}]"
    if is_dataclass(kind) or hasattr(kind, "_fields"):
        hints = get_type_hints(kind)
        for name in [each.name for each in fields(kind)] if is_dataclass(kind) else kind._fields:
            lines.add(f"{kind.__name__}.{name}: {describe_type(hints[name], lines)}")
    return "None" if kind is type(None) else kind.__name__


def describe_tables(db):
    for [table] in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
        for number, name, kind, required, _, key in db.execute(f"PRAGMA table_info({table})"):
            marks = " required" * required + " key" * (key > 0)
            yield f"table {table} {number}: {name} {kind}{marks}"


def test_the_stored_shape_changes_only_with_the_version(tmp_path):
    kontext.open(new_repo(tmp_path)).unwrap().project_create("P").unwrap()
    with closing(sqlite3.connect(tmp_path / ".git/kontext/state.sqlite3")) as db:
        lines = set(describe_tables(db))
    lines |= {
        f"{name} is one of: {' '.join(sorted(words))}" for name, words in STORED_WORDS.items()
    }
    for kind in STORED_TYPES:
        describe_type(kind, lines)
    shape = "".join(f"{line}\n" for line in sorted(lines))
    if os.environ.get("KONTEXT_TEST_UPDATE_SNAPSHOTS") and not SHAPE.exists():
        SHAPE.write_text(shape)
    assert SHAPE.exists() and shape == SHAPE.read_text(), ADVICE


def test_a_newer_state_is_called_newer_whatever_its_shape(tmp_path):
    workspace = kontext.open(new_repo(tmp_path)).unwrap()
    workspace.capture("learning", "Clocks drift").unwrap()
    file = tmp_path / ".git/kontext/state.sqlite3"
    with closing(sqlite3.connect(file)) as db:
        db.executescript(
            f"""UPDATE candidates SET draft = '{{"unheard_of": 1}}';
            DROP TABLE projects;
            PRAGMA user_version = {len(MIGRATIONS) + 1};
            PRAGMA writable_schema = ON;
            UPDATE sqlite_master SET sql = sql || ' FUTURE SYNTAX' WHERE name = 'tasks';"""
        )
    before = file.read_bytes()
    reads = workspace.inbox(), workspace.project_list(), workspace.task_show("task-1")
    writes = workspace.capture("learning", "More"), workspace.project_create("P")
    assert {result.failure().code for result in (*reads, *writes)} == {"newer_format"}
    for result in workspace.status(), workspace.brief(), workspace.search("clocks"):
        assert is_successful(result) and "from a newer kontext" in str(result.unwrap())
        assert "move it aside" not in str(result.unwrap())
    assert file.read_bytes() == before
