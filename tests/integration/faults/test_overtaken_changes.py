"""A change that another overtakes, between finding its candidate and locking, comes second."""

from concurrent.futures import ThreadPoolExecutor, wait
from unittest import mock

import pytest

import kontext
from kontext.adapters.state import inbox
from kontext.app.inbox import promote
from kontext.domain.refusals import is_successful
from tests.repos import add_submodule, entry, git, new_repo

pytestmark = pytest.mark.slow

CHANGES = {
    "title": lambda workspace, id: workspace.inbox("edit", [id], title=f"New {id}"),
    "body": lambda workspace, id: workspace.inbox("edit", [id], body="Corrected on Tuesday."),
    "drop": lambda workspace, id: workspace.prepare_commit(drop=[id]),
    "restore": lambda workspace, id: workspace.inbox("restore", [id]),
    "move": lambda workspace, id: workspace.inbox("move", [id], to="sub"),
    "promote": lambda workspace, id: workspace.promote([id]),
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    base = tmp_path_factory.mktemp("overtaken")
    root = new_repo(base / "app", entry("rule", "Rule"))
    add_submodule(root, new_repo(base / "sub"), "sub")
    return root


def overtaken(slow, quick):
    """Both results, with all of `quick` run just before `slow` takes its lock."""
    results = []

    def lock(*arguments):
        patch.stop()
        results.append(quick())
        return inbox.lock_clone(*arguments)

    patch = mock.patch.object(inbox, "lock_clone", lock)
    patch.start()
    try:
        second = slow()
    finally:
        patch.stop()
    return results[0], second


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *(("body", name) for name in CHANGES if name != "body"),
        *((name, "body") for name in ("drop", "move", "promote")),
        *((name, "promote") for name in ("drop", "move")),
    ],
)
def test_the_outcome_is_that_of_one_after_the_other(root, first, second):
    workspace = kontext.open(root).unwrap()

    def outcome(title, run):
        id = workspace.capture("learning", f"{title} {first} {second}", "Why.").unwrap().id
        results = run(*(lambda n=name: CHANGES[n](workspace, id) for name in (second, first)))
        listed = workspace.inbox(all=True, closed=True).unwrap().items
        [item] = (each for each in listed if each.id == id)
        git(root, "reset", "--hard")
        return [*map(is_successful, results), item.root, item.state, item.title[:3], item.body]

    in_turn = outcome("Old one", lambda slow, quick: (quick(), slow()))
    assert outcome("Old two", overtaken) == in_turn


def test_an_edit_waits_for_a_promotion_that_is_half_done(root):
    workspace, write, edits = kontext.open(root).unwrap(), promote.write_and_stage, []
    id = workspace.capture("learning", "Half done", "Why.").unwrap().id

    def edit_then_write(*arguments):
        edits.append(pool.submit(CHANGES["body"], workspace, id))
        wait(edits, timeout=0.3)  # a chance to slip in, which it must not take
        write(*arguments)

    with (
        ThreadPoolExecutor() as pool,
        mock.patch.object(promote, "write_and_stage", edit_then_write),
    ):
        workspace.promote([id]).unwrap()
    assert edits[0].result().failure().code == "not_editable"


def test_confirming_leaves_a_challenge_that_was_edited_meanwhile(root):
    workspace = kontext.open(root).unwrap()
    id = workspace.challenge("rule", "Not so").unwrap().id
    overtaken(lambda: workspace.confirm(["rule"]), lambda: CHANGES["body"](workspace, id))
    [item] = workspace.inbox("show", [id]).unwrap().items
    assert (item.state, item.body) == ("open", "Corrected on Tuesday.")
