"""Projects and tasks come back from the state as they went in, or the damage is reported."""

import json
import sqlite3
from contextlib import closing

import pytest
from pyrsistent import pvector

import kontext
from kontext.adapters.state.project_tables import ProjectDocuments
from kontext.domain.projects.project import Configuration, Connector, Pin, Pinned
from kontext.domain.projects.task import Message, Reference, Task, Tree, Turn
from tests.repos import new_repo


def make_task(root):
    pin = Pin(f"{root}/caf\udce9", "na\udcefve.md", "c" * 40, "b" * 40, "/elsewhere/.git")
    skills, connectors = [Pinned("skill-1", "tidy", pin)], [Connector("db", ("serve", "-q"))]
    references = [Reference("asset", "asset-1", pin.path, pin), Reference("todo", "todo-1", "Do")]
    return Task(
        "task-1",
        "project-1",
        "P",
        Configuration(2, "Be brief", pvector(skills), pvector(connectors)),
        root,
        pvector([Message(1, "Go", pvector(references))]),
        turns=pvector([Turn(1, before=(Tree(root, "t", ""),))]),
    )


def test_a_task_follows_its_clone_with_names_that_are_not_utf8():
    text = ProjectDocuments("/old", "state").dump(make_task("/old"))
    assert json.loads(text)["turns"][0]["before"][0]["checkout"] == "."
    assert ProjectDocuments("/new", "state").load(Task, text) == make_task("/new")


@pytest.mark.parametrize("document", ["{", "[]", '{"id": "project-1", "name": "P", "todos": [1]}'])
def test_a_damaged_document_is_reported(tmp_path, document):
    workspace = kontext.open(new_repo(tmp_path)).unwrap()
    workspace.project_create("P").unwrap()
    with closing(sqlite3.connect(tmp_path / ".git/kontext/state.sqlite3")) as db, db:
        db.execute("UPDATE projects SET document = ?", (document,))
    assert workspace.project_show("project-1").failure().code == "state_corrupt"
