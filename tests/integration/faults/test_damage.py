"""A damaged cache is rebuilt unnoticed. Damaged or newer state is reported and kept."""

import os
import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from returns.pipeline import is_successful

from tests.integration.faults.shop import (
    READS,
    answers,
    done,
    governing,
    refusal,
    titles,
    workspace,
)
from tests.integration.program import answer

pytestmark = pytest.mark.slow

CACHE, STATE = ".git/kontext/cache.sqlite3", ".git/kontext/state.sqlite3"


def execute(file, *statements):
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        for statement in statements:
            db.execute(statement)


def rewriting(change):
    return lambda file: file.write_bytes(change(file.read_bytes()))


def noise(size):
    return random.Random(size).randbytes(size)


DAMAGE = {
    "noise": rewriting(lambda data: noise(len(data))),
    "a word": rewriting(lambda data: b"broken"),
    "a byte": rewriting(lambda data: b"\n"),
    "halved": rewriting(lambda data: data[: len(data) // 2]),
    "noise after the header": rewriting(lambda data: data[:100] + noise(len(data) - 100)),
    "noise after a page": rewriting(lambda data: data[:4096] + noise(len(data) - 4096)),
    "schema that is not text": rewriting(lambda d: d.replace(b"CREATE TABLE", b"CREATE \xffABLE")),
}
CACHE_DAMAGE = DAMAGE | {
    "deleted": os.unlink,
    "its folder deleted": lambda file: shutil.rmtree(file.parent),
    "its folder a file": lambda file: shutil.rmtree(file.parent) or file.parent.touch(),
    "emptied": rewriting(lambda data: b""),
    "a folder": lambda file: file.unlink() or file.mkdir(),
    "a pipe": lambda file: file.unlink() or os.mkfifo(file),
    "a stray journal": lambda file: file.with_name(f"{file.name}-journal").write_bytes(noise(9999)),
    "another version": lambda file: execute(file, "PRAGMA user_version = 999"),
    "a table lost": lambda file: execute(file, "DROP TABLE units"),
    "values changed": lambda file: execute(file, "UPDATE memo SET value = CAST('[]' AS BLOB)"),
    "texts of another shape": lambda file: execute(file, "UPDATE texts SET unit = '[1]'"),
    "counts lost": lambda file: execute(file, "UPDATE sections SET texts = NULL, skipped = NULL"),
}


@pytest.mark.parametrize("damage", CACHE_DAMAGE)
def test_no_damage_to_the_cache_changes_an_answer(shop, damage):
    running = workspace(shop)
    expected = answers(running)
    CACHE_DAMAGE[damage](shop / CACHE)
    assert answers(workspace(shop)) == expected
    assert done(running.search("sessions")).hits


def test_status_names_a_damaged_cache_once(shop):
    answers(workspace(shop))
    DAMAGE["noise"](shop / CACHE)
    [problem] = done(workspace(shop).status()).problems
    assert "cache.sqlite3 was damaged" in problem.message
    assert not done(workspace(shop).status()).problems


def test_losing_the_cache_loses_no_note(shop):
    done(workspace(shop).capture("learning", "Clocks drift"))
    DAMAGE["noise"](shop / CACHE)
    assert done(workspace(shop).search("clocks")).hits[0].kind == "inbox"


STATE_DAMAGE = DAMAGE | {
    "a table lost": lambda file: execute(file, "DROP TABLE candidates"),
    "newer": lambda file: execute(file, "PRAGMA user_version = 999"),
}


@pytest.mark.parametrize("damage", STATE_DAMAGE)
def test_unusable_state_is_reported_and_never_written(shop, damage):
    opened = workspace(shop)
    note = done(opened.capture("learning", "Clocks drift"))
    sound = (shop / STATE).read_bytes()
    STATE_DAMAGE[damage](shop / STATE)
    damaged, code = (shop / STATE).read_bytes(), "state_corrupt"
    code = "newer_format" if damage == "newer" else code

    for result in (opened.capture("learning", "More"), opened.inbox(), opened.promote([note.id])):
        assert refusal(result).code == code
        assert STATE in refusal(result).message
    assert code in [problem.code for problem in done(opened.status()).problems]
    assert code in [refusal.code for refusal in done(opened.brief(["web"])).notes]
    assert governing(shop, "web/login.py") == ["kx:cookies", "kx:sessions"]
    answers(opened)
    assert (shop / STATE).read_bytes() == damaged

    (shop / STATE).write_bytes(sound)
    assert titles(shop) == ["Clocks drift"]


@pytest.mark.parametrize("file", [CACHE, STATE])
def test_stray_bytes_never_raise(shop, file):
    opened = workspace(shop)
    note = done(opened.capture("learning", "Sessions drift", paths=["web"], tags=["time"]))
    answers(opened)
    sound, chance = (shop / file).read_bytes(), random.Random(6)
    used = [at for at, byte in enumerate(sound) if byte]
    for _ in range(20):
        data = bytearray(sound)
        for at in chance.sample(used, 3):
            data[at] = chance.randrange(256)
        (shop / file).write_bytes(data)
        opened = workspace(shop)
        for name in ("brief", "search"):
            str(done(READS[name](opened)))
        for result in (opened.inbox(all=True), opened.read(note.ref)):
            assert str(result.unwrap() if is_successful(result) else result.failure())


def test_status_finds_a_note_that_cannot_be_read(shop):
    done(workspace(shop).capture("learning", "Clocks drift"))
    execute(shop / STATE, """UPDATE candidates SET draft = '{"kind": "learn'""")
    assert [p.code for p in done(workspace(shop).status()).problems] == ["state_corrupt"]


def test_a_damaged_index_is_named_and_entries_are_still_served(shop):
    DAMAGE["noise"](shop / ".git/index")
    brief = answer(shop, "brief", "--focus", "web")
    assert brief["governing"] and "index file corrupt" in brief["notes"][0]["message"]


def test_lost_objects_are_named_and_submodules_are_still_found(shop):
    for folder in (shop / ".git/objects").glob("??"):
        shutil.rmtree(folder)
    assert governing(shop, "src/round.py") == ["kx:pricing/cents"]
    assert "missing or damaged" in str(done(workspace(shop).brief(["web"])))
