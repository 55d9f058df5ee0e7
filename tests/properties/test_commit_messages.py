import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kontext.domain import commit_messages as messages

ID = "a1b2c3d4" * 5
ORIGINAL = "Reject bare line feeds (#7)"
COPIES = [
    "[3.11] Reject bare line feeds (#7) (#9)",
    ORIGINAL,
    "[3.12] Reject bare line feeds (#10)",
    "Reject bare line feeds (#7) (#11) (#12)",
    "[PR #7/a1b2c3d4 backport][3.13] Refuse line feeds (#13)",
    "[Backport release-2.1] Reject bare line feeds",
    "Backport to 3.9: Reject bare line feeds (#7) (#14)",
    "Refuse line feeds (backport #7) (#15)",
    "Backport PR #7 on branch 2.x (Reject bare line feeds)",
    f"Stop smuggling\n\n(cherry picked from commit {ID})",
    f"Stop it (#16)\n\n**This is a backport of PR #7 as merged into master\n({ID}).**",
    f"http: no bare line feeds\n\ncommit {ID} upstream.",
    f"http: no bare line feeds\n\n[ Upstream commit {ID} ]",
]
OTHERS = [
    'Revert "Reject bare line feeds (#7)" (#20)',
    "Reject bare line feeds (#21)",
    "Test the parser (#7) (#22)",
    "Add a skill for failed backports (#23)",
    "[docs] Reject bare line feeds",
    "Mend what the backport of #7 broke",
]
TEMPLATE = """Fix the parser

<!-- Thank you for your contribution! -->
## What do these changes do?
{}
## Checklist
- [x] I think the code is well written
- [ ] Add a news fragment
  * name it after the issue

Co-authored-by: A <a@example.invalid>"""


def folded(by_id):
    return messages.originals({id: messages.lineage(id, text) for id, text in by_id.items()})


@settings(max_examples=40)
@given(st.permutations([*COPIES, *OTHERS]), st.integers(0, len(COPIES)))
def test_copies_fold_into_the_original_and_nothing_else_does(texts, count):
    by_id = {f"{n:07x}": text for n, text in enumerate(texts) if text not in COPIES[:count]}
    expected = {id: ID if text in COPIES else id for id, text in by_id.items()}
    assert folded({ID: ORIGINAL} | by_id) == {ID: ID} | expected


def test_without_the_original_its_first_copy_stands_for_the_rest():
    assert set(folded({"b": COPIES[4], "c": COPIES[9], "d": COPIES[10]}).values()) == {"b"}


def test_an_unmarked_cherry_pick_is_known_by_its_author_and_time():
    times = {"a": "noon", "b": "noon", "c": "night"}
    lineages = {id: messages.lineage(id, "Update the parser", time) for id, time in times.items()}
    assert messages.originals(lineages) == {"a": "a", "b": "a", "c": "c"}


def test_a_reworded_cherry_pick_still_begins_as_its_original_does():
    said = "One callback cannot serve several modules at once."
    texts = {"a": f"{said} Pass it in.", "b": f"{said} Main differs.", "c": "It was far too slow."}
    lineages = {
        id: messages.lineage(id, f"Mend the poll\n\n{t}", "noon") for id, t in texts.items()
    }
    assert messages.originals(lineages) == {"a": "a", "b": "a", "c": "c"}


@pytest.mark.parametrize("said", ["", "A proxy splits on it."])
def test_a_template_is_no_explanation(said):
    assert messages.explanation(TEMPLATE.format(said)) == said


def test_a_bot_that_backports_carries_somebodys_change():
    authors = ["dependabot[bot]", "pyup.io bot", "Renovate Bot", "Ann Talbot", "claude[bot]"]
    assert [messages.is_by_bot(a, "Bump x") for a in authors] == [True, True, True, False, False]
    assert not messages.is_by_bot("patchback[bot]", COPIES[4])


def test_reformatting_is_told_from_changes_to_a_format():
    sweeps = ["Apply black", "style: tabs", "chore: cargo fmt", "Reformat all files with ruff (#3)"]
    changes = ["Fix formatting of dates", "Format prices with two digits", "Black out secrets"]
    assert all(map(messages.is_reformatting, sweeps))
    assert not any(map(messages.is_reformatting, changes))
    assert messages.is_reformatting("Adopt the new code style", files_changed=40)


def test_a_revert_names_what_it_undoes():
    message = f'[3.9] Revert "Cache it"\n\nThis reverts commit {ID}.\n\nIt leaked.'
    assert messages.is_revert(message) and not messages.is_revert("Add a revert button")
    assert messages.reverted_commits(message) == [ID]
    assert messages.explanation(message) == "It leaked."
