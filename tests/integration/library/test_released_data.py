"""What version 0.1.0 stored must open in every later version.

That version wrote the `released-*` files in `published/`, for the repository that `build_shop`
makes; the temporary folder in them was then renamed /example. Never regenerate them: add files
for a later format beside them.
"""

import os
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest import mock

import pytest

import kontext
from kontext.adapters.state.migrations import MIGRATIONS
from tests.integration.program import answer, error
from tests.repos import commit, entry, new_repo

PUBLISHED = Path(__file__).parents[1] / "published"
STAGES = {
    "Still open": "open",
    "For my eyes": "open",
    "Interrupted": "open",
    "Promoted": "promoted",
    "Dropped": "dropped",
}


def build_shop(root):
    """With fixed dates, so that the commit is the one that the state pins."""
    files = {"src/cart.py": "pass\n", "docs/guide.md": "# Guide\n\nCarts are small.\n"}
    files |= {"skills/SKILL.md": "Review twice.\n"}
    files |= entry("expiry", "Carts expire", "src/**", verify="test -f src/cart.py")
    files |= entry("untrusted", "Carts are listed", "docs/**", verify="ls")
    dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2026-01-01T00:00:00Z")
    with mock.patch.dict(os.environ, dates):
        return new_repo(root, files)


def load_state(root, name):
    (root / ".git/kontext").mkdir()
    with closing(sqlite3.connect(root / ".git/kontext/state.sqlite3")) as db:
        db.executescript((PUBLISHED / name).read_text(encoding="utf-8"))


@pytest.fixture
def shop(tmp_path):
    root = build_shop(tmp_path / "shop")
    load_state(root, "released-state.sql")
    (root / ".ai/learnings").mkdir()
    (root / ".ai/learnings/promoted.md").write_text("---\ntitle: Promoted\n---\n\nWhy: Promoted.\n")
    return root


def test_notes_keep_their_stages_and_can_be_promoted(shop):
    listed = [*answer(shop, "inbox")["items"], *answer(shop, "inbox", "--closed")["items"]]
    notes = {item["title"]: item for item in listed if item["kind"] != "challenge"}
    assert {title: note["state"] for title, note in notes.items()} == STAGES
    assert error(shop, "promote", notes["For my eyes"]["id"])["code"] == "not_promotable"

    workspace = kontext.open(shop).unwrap()
    workspace.inbox("restore", [notes["Dropped"]["id"]]).unwrap()
    ids = [notes[title]["id"] for title in ("Still open", "Interrupted", "Dropped")]
    workspace.promote(ids).unwrap()
    names = sorted(file.stem for file in (shop / ".ai/learnings").iterdir())
    assert names == ["dropped", "interrupted", "promoted", "still-open"]
    written = (shop / ".ai/learnings/still-open.md").read_text(encoding="utf-8")
    for field in ("Why: Still open.", "src/cart.py", "łódź", "In short", "expiry", "2031-01-01"):
        assert field in written


def test_a_repeated_capture_finds_the_stored_note(shop):
    workspace = kontext.open(shop).unwrap()
    before = {item.id for item in workspace.inbox().unwrap().items}
    again = workspace.capture("learning", "For my eyes", "Why: For my eyes.", visibility="private")
    assert again.unwrap().id in before


def test_a_challenge_and_a_trusted_command_still_count(shop):
    workspace = kontext.open(shop).unwrap()
    assert "challenged" in str(workspace.brief(["src/cart.py"]).unwrap())
    assert "passed" in str(workspace.verify(["expiry"]).unwrap())
    assert workspace.verify(["untrusted"]).failure().code == "untrusted_verify"


def test_a_project_and_its_task_open_and_go_on(shop):
    workspace = kontext.open(shop).unwrap()
    shown = str(workspace.project_show("project-1").unwrap())
    for part in ("Checkout", "Be brief.", "Add totals", "docs/guide.md", "skills/SKILL.md", "wiki"):
        assert part in shown
    assert "Be careful." in str(workspace.project_show("project-1", revision=1).unwrap())
    context = str(workspace.task_context("task-1").unwrap())
    for part in ("Be brief.", "Add totals", "Carts are small.", "Review twice.", "Fix src/cart.py"):
        assert part in context
    task = answer(shop, "task", "queue", "task-1", "--message", "Third")["task"]
    assert task["state"] == "completed"
    assert [message["delivery"] for message in task["messages"]] == ["answered", "queued", "queued"]
    assert "todo-2" in str(workspace.project_add_todo("project-1", "Another").unwrap())


def test_a_state_of_version_2_with_rules_and_leads_opens_whole_and_is_upgraded(tmp_path):
    root = build_shop(tmp_path / "shop")
    message = (
        "Use tuples instead of lists for carts\n\n"
        "We decided on tuples because a list was changed by two threads at once."
    )
    dates = dict.fromkeys(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"], "2026-01-02T00:00:00Z")
    with mock.patch.dict(os.environ, dates):
        commit(root, message, {"src/cart.py": "cart = ()\n"})
    load_state(root, "released-state-with-rules.sql")
    workspace = kontext.open(root).unwrap()

    for version in (2, len(MIGRATIONS)):
        [note] = workspace.inbox().unwrap().items
        assert (note.title, list(note.forbid)) == ("Never evaluate text", ["eval"])
        assert "src/cart.py:1" in workspace.read(note.ref).unwrap().text
        assert not workspace.learn().unwrap().leads
        with closing(sqlite3.connect(root / ".git/kontext/state.sqlite3")) as db:
            assert db.execute("PRAGMA user_version").fetchone() == (version,)
        workspace.project_create(f"After version {version}").unwrap()
    (root / ".git/kontext/state.sqlite3").unlink()
    assert workspace.learn().unwrap().leads


def test_a_topology_routes_from_its_json():
    text = (PUBLISHED / "released-topology.json").read_text()
    released = kontext.Topology.from_json(text).unwrap()
    for topology in released, kontext.Topology.from_json(released.to_json()).unwrap():
        routes = kontext.route(topology, ["src/cart.py", "round.py", "link/round.py", "new.py"])
        assert [(route.owner, route.path) for route in routes] == [
            ("/example/shop", "src/cart.py"),
            ("/example/shop/pricing", "round.py"),
            ("/example/shop/pricing", "round.py"),
            ("/example/shop", "new.py"),
        ]
