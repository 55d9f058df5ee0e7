"""A SQLite that lacks FTS5, played by one that is asked for a module that it does not have."""

import sqlite3

import pytest

import kontext
from kontext.adapters.cache import stemmer
from tests.integration.faults.machine import Child
from tests.repos import entry, new_repo

pytestmark = pytest.mark.slow


class Lacking(sqlite3.Connection):
    def execute(self, statement, *values):
        return super().execute(statement.replace("USING fts5", "USING absent"), *values)


def test_search_names_the_cause_and_the_rest_carries_on(tmp_path):
    root = new_repo(tmp_path, {"a.py": ""} | entry("mail", "Mail is retried", "a.py"))

    def work():
        connect = sqlite3.connect
        sqlite3.connect = lambda *given, **named: connect(*given, **named, factory=Lacking)
        stemmer._open_stemmer.cache_clear()
        workspace = kontext.open(root).unwrap()
        answers = [workspace.capture("learning", "Mail bounces"), workspace.brief(["retries"])]
        notes = [[note.code for note in each.unwrap().notes] for each in answers]
        return workspace.search("mail").failure().code, notes

    assert Child(work).result() == ("no_fts5", [["no_fts5"], ["no_fts5"]])
