"""kill -9 before each step of every write: nothing is lost or torn, and a retry finishes."""

import itertools
import os
import signal
import sqlite3
import sys
from pathlib import Path

import pytest
from returns.pipeline import is_successful

from tests.integration.faults.machine import Child
from tests.integration.faults.shop import answers, copy_of, done, files_of, titles, workspace
from tests.repos import commit, entry, git, save

pytestmark = pytest.mark.slow


def die_before_step(number, database):
    steps = itertools.count()

    def step():
        if next(steps) == number:
            os.killpg(0, signal.SIGKILL)

    def watch(event, details):
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_APPEND)
        stages = event == "subprocess.Popen" and "update-index" in details[1]
        if writes or stages or event == "os.rename":
            step()

    def connect(path, *arguments, connect=sqlite3.connect, **options):
        db = connect(path, *arguments, **options)
        if database in str(path):
            db.set_trace_callback(lambda sql: sql.startswith(("COMMIT", "PRAGMA jour")) and step())
        return db

    sqlite3.connect = connect
    sys.addaudithook(watch)


def killed_before(number, write, root, database="state"):
    def work():
        die_before_step(number, database)
        done(write(workspace(root)))

    return Child(work).result() == signal.SIGKILL


def outcome(root):
    """All that a write leaves, less times and ids."""
    files = files_of(root)
    log = files.pop(".ai/confirmations.log", b"").decode().splitlines()
    notes = done(workspace(root).inbox(all=True, closed=True)).items
    return {
        "files": files,
        "confirmed": {line.partition("\t")[2] for line in log},
        "status": git(root, "status", "--porcelain"),
        "notes": sorted((note.title, note.state, note.root) for note in notes),
    }


def supersede(opened, **options):
    return opened.capture("decision", "Sessions last a day", supersedes=["sessions"], **options)


def capture_and_promote(_):
    return lambda opened: supersede(opened, promote=True)


def promote_two(opened):
    ids = [done(opened.capture("learning", title)).id for title in ("Clocks drift", "Disks fill")]
    return lambda opened: opened.promote(ids)


def retire(opened):
    challenge = done(opened.challenge("cookies", "Embeds need lax"))
    return lambda opened: opened.prepare_commit(retire=[challenge.id])


def confirm(opened):
    done(opened.challenge("cookies", "Embeds need lax"))
    return lambda opened: opened.confirm(["cookies"])


def edit(opened):
    note = done(supersede(opened))
    return lambda opened: opened.inbox("edit", [note.id], title="Sessions last a week")


def move(opened):
    note = done(opened.capture("learning", "Round once"))
    return lambda opened: opened.inbox("move", [note.id], to="pricing")


def link(opened):
    root = Path(done(opened.status()).repo.root)
    commit(root, "Decide", entry("brief", "Guides are brief", body="As `web/login.py` is."))
    return lambda opened: opened.link(write=True)


@pytest.mark.parametrize(
    "prepare",
    [
        capture_and_promote,
        retire,
        confirm,
        edit,
        link,
        *(pytest.param(each, marks=pytest.mark.variant) for each in (promote_two, move)),
    ],
)
def test_a_retry_after_a_kill_at_any_step_ends_as_if_undisturbed(shop, tmp_path, prepare):
    write = prepare(workspace(shop))
    saved, before = copy_of(shop, tmp_path / "saved"), outcome(shop)
    done(write(workspace(shop)))
    after = outcome(shop)
    assert after != before

    for step in itertools.count():
        if not killed_before(step, write, copy_of(saved, shop)):
            break
        left = outcome(shop)
        assert len(left["notes"]) >= len(before["notes"]), step
        for name, content in left["files"].items():
            whole = (before["files"].get(name), after["files"].get(name))
            assert content in whole or name.endswith(".kontext-draft"), (step, name)
        assert is_successful(write(workspace(shop))) or left == after, step
        assert outcome(shop) == after, step
    assert step > 0


def test_a_kill_while_the_cache_is_filled_changes_no_answer(shop, pristine_shop):
    expected = answers(workspace(shop))
    for step in itertools.count(0, 5):
        copy_of(pristine_shop, shop)
        if not killed_before(step, lambda opened: opened.search("sessions"), shop, "cache"):
            break
        assert answers(workspace(shop)) == expected, step
    assert step > 8


def test_a_kill_of_the_whole_group_while_git_stages_leaves_no_stale_lock(shop, tmp_path):
    group = tmp_path / "group"
    note = done(supersede(workspace(shop)))
    save(shop, {".git/info/attributes": "*-a-day.md filter=deadly\n"})
    deadly = f"test -f {group} && kill -s KILL -- -$(cat {group}; rm {group}) && sleep 0.2; cat"
    git(shop, "config", "filter.deadly.clean", deadly)

    def work():
        group.write_text(str(os.getpgrp()))
        workspace(shop).promote([note.id])

    assert Child(work).result() == signal.SIGKILL
    [promoted] = done(workspace(shop).promote([note.id])).entries
    assert promoted.file in git(shop, "diff", "--cached", "--name-only")
    assert titles(shop) == []
