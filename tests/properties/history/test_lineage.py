import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kontext.domain.history.commit import Commit
from kontext.domain.history.lineage import find_originals

ID = "a1b2c3d4" * 5
DAY = 24 * 60 * 60
ORIGINAL = "Reject bare line feeds (#7)"
COPIES = [
    "[3.11] Reject bare line feeds (#7) (#9)",
    ORIGINAL,
    "[3.12] Reject bare line feeds (#10)",
    "Reject bare line feeds (#7) (#11) (#12)",
    "[PR #7/a1b2c3d4 backport][3.13] Refuse line feeds (#13)",
    "[PR #7/a1b2c3d4 forwardport][4.0] Refuse line feeds (#17)",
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
    "Accept folded headers (#21)\n\nPR #7: it refused these too.",
    "Test the parser (#7) (#22)",
    "Add a skill for failed backports (#23)",
    "[docs] Reject bare line feeds",
    "Mend what the backport of #7 broke",
]


def folded(by_id):
    return find_originals([Commit(id, text) for id, text in by_id.items()])


@settings(max_examples=40)
@given(st.permutations([*COPIES, *OTHERS]), st.integers(0, len(COPIES)))
def test_copies_fold_into_the_original_and_nothing_else_does(texts, count):
    by_id = {f"{n:07x}": text for n, text in enumerate(texts) if text not in COPIES[:count]}
    expected = {id: ID if text in COPIES else id for id, text in by_id.items()}
    assert folded({ID: ORIGINAL} | by_id) == {ID: ID} | expected


def test_without_the_original_its_first_copy_stands_for_the_rest():
    assert set(folded({"b": COPIES[4], "c": COPIES[10], "d": COPIES[11]}).values()) == {"b"}


def test_an_unmarked_cherry_pick_is_known_by_its_author_and_time():
    times = {"a": "noon", "b": "noon", "c": "night"}
    commits = [Commit(id, "Update the parser", time) for id, time in times.items()]
    assert find_originals(commits) == {"a": "a", "b": "a", "c": "c"}


def test_a_reworded_cherry_pick_still_begins_as_its_original_does():
    said = "One callback cannot serve several modules at once."
    texts = {"a": f"{said} Pass it in.", "b": f"{said} Main differs.", "c": "It was far too slow."}
    commits = [Commit(id, f"Mend the poll\n\n{t}", "noon") for id, t in texts.items()]
    assert find_originals(commits) == {"a": "a", "b": "a", "c": "c"}


def test_a_subject_alone_means_the_last_commit_of_late_that_has_it():
    days = {"old": 0, "recent": 700, "last": 720, "later": 740}
    commits = [Commit(id, f"Fix CI (#{day})", "", day * DAY) for id, day in days.items()]
    copies = [Commit(f"copy{day}", f"[3.9] Fix CI (#{day})", "", day * DAY) for day in (400, 739)]
    found = find_originals(sorted([*commits, *copies], key=lambda commit: commit.landed))
    assert found == {id: id for id in days} | {"copy400": "copy400", "copy739": "last"}


def test_the_same_opening_is_not_the_same_explanation():
    opening = "Hide the editor\n\n" + "It is being retired. " * 20
    assert folded({"a": opening, "b": f"{opening} Health checks stay."}) == {"a": "a", "b": "b"}


def test_the_same_message_is_another_change_in_another_pull_request_or_year():
    rows = {
        "a": ("", 0),
        "b": (" (#3)", 9),
        "c": ("", 300),
        "d": (" (#1)", 600),
        "e": (" (#2)", 601),
    }
    message = "Update the timeout{}\n\nThe upstream has become slower again."
    commits = [Commit(id, message.format(pull), "", day * DAY) for id, (pull, day) in rows.items()]
    assert find_originals(commits) == {id: id for id in rows} | {"b": "a"}


def test_a_title_that_github_cut_short_is_known_by_its_start():
    whole = "Fix ConnectionResetError not being raised when the transport is closed"
    by_id = {"a": f"{whole} (#7)", "b": f"{whole[:-1]}… (#8)", "c": f"[3.8] {whole[:-7]}… (#9)"}
    assert folded({"d": f"{whole} twice (#6)"} | by_id) == dict.fromkeys(by_id, "a") | {"d": "d"}


def test_one_upgrade_on_several_branches_is_one_change():
    by_id = {"a": "Bump six from 1 to 2 (#1)", "b": "Bump six from 1 to 2 (#2)"}
    assert folded(by_id | {"c": "Bump six from 2 to 3 (#3)"}) == {"a": "a", "b": "a", "c": "c"}


def revert_of(id, message):
    return f'Revert "{message.splitlines()[0]}"\n\nThis reverts commit {id}.'


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("quotes_the_body", [False, True])
def test_a_revert_is_no_copy_of_what_it_undoes(copy, quotes_the_body):
    revert = revert_of("b" * 40, copy) + (f"\n\n{copy}" if quotes_the_body else "")
    found = folded({ID: ORIGINAL, "b" * 40: copy, "c" * 40: revert})
    assert list(found.values()) == [ID, ID, "c" * 40]


@pytest.mark.parametrize("copy", COPIES)
def test_a_reverts_revert_is_no_copy_of_the_first(copy):
    revert = revert_of(ID, copy)
    by_id = {ID: copy, "b" * 40: revert, "c" * 40: revert_of("b" * 40, revert)}
    assert folded(by_id) == {id: id for id in by_id}


def test_a_reverts_backport_is_its_copy():
    revert = revert_of(ID, ORIGINAL)
    found = folded({ID: ORIGINAL, "b": revert, "c": COPIES[0], "d": f"[3.11] {revert}"})
    assert found == {ID: ID, "b": "b", "c": "c", "d": "b"}


@pytest.mark.parametrize("again", COPIES)
@pytest.mark.parametrize(
    "revert", [revert_of(ID, ORIGINAL), f'Revert "{ORIGINAL}" (#20)', "Revert it\n\nReverts a/b#7"]
)
def test_what_lands_again_after_a_revert_stands_for_itself_and_for_later_copies(revert, again):
    found = folded({ID: ORIGINAL, "early": COPIES[0], "undo": revert, "a": again, "b": COPIES[3]})
    assert found == {ID: ID, "early": ID, "undo": "undo", "a": "a", "b": "a"}
