"""The cache hides damage to its file, and nothing else."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import kontext
from kontext.adapters.cache.file import Cache
from tests.repos import entry, new_repo

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("mistake", [KeyError, TypeError, ValueError, ZeroDivisionError])
def test_a_mistake_in_a_callback_is_raised_at_once_and_costs_no_row(tmp_path, mistake):
    cache, runs = Cache(str(tmp_path), str(tmp_path)), []
    cache.keep("name", "key", "value")

    def work(_):
        runs.append(1)
        raise mistake

    with pytest.raises(mistake):
        cache.use(work)
    cache.discard()
    assert len(runs) == 1 and cache.recall("name", "key") == "value"
    cache.discard()


def test_a_change_to_a_parser_rebuilds_the_cache_and_a_copy_of_the_same_code_does_not(tmp_path):
    root = new_repo(tmp_path / "app", entry("rule", "Rule"))
    copy = shutil.copytree(Path(kontext.__file__).parent, tmp_path / "lib/kontext")

    def layout(**variables):
        command = [sys.executable, "-m", "kontext", "log"]
        subprocess.run(command, cwd=root, env=os.environ | variables, check=True)
        with closing(sqlite3.connect(root / ".git/kontext/cache.sqlite3")) as db:
            return db.execute("PRAGMA user_version").fetchone()

    assert layout() == layout(PYTHONPATH=str(copy.parent))
    with (copy / "domain/records/parse.py").open("a") as parser:
        parser.write("CHANGED = True\n")
    assert layout() != layout(PYTHONPATH=str(copy.parent))
