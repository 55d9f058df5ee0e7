import pytest

from kontext.domain.history.commit import Commit
from kontext.domain.history.lineage import match_merges_to_commits, parse_pull_request

PARENTS = ["a" * 40, "b" * 40]

GITLAB = (
    "Merge branch 'carts' into 'main'\n\nExpire carts\n\nThey piled up.\n\nSee merge request a/b!7"
)
QUEUED = """Merge pull request #7 from shop/carts

Automatic merge from submit-queue.

Expire carts

They piled up."""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("message", "number"),
    [
        ("Merge pull request #7 from shop/carts\n\nExpire carts\n\nThey piled up.", "#7"),
        ("Merged in carts (pull request #7)\n\nExpire carts\n\nThey piled up.", "#7"),
        ("Merge pull request 'Expire carts' (#7) from carts into main\n\nThey piled up.", "#7"),
        (GITLAB, "!7"),
        (QUEUED, "#7"),
    ],
)
def test_each_hosts_merge_gives_the_requests_own_words(message, number, line_end):
    title, branch, description = parse_pull_request(message.replace("\n", line_end), PARENTS)
    assert (title, branch) == (f"Expire carts ({number})", "carts")
    assert description.strip() == "They piled up."
    assert parse_pull_request(message, PARENTS[:1]) is None


@pytest.mark.parametrize(
    "message",
    [
        "Merge pull request #7 from shop/carts",
        "Merge branch 'carts' into 'main'\n\nConflicts:\n\tcart.py",
        "Merge pull request #7 from shop/carts by hand\n\nIt had conflicts.",
        "Merge the two parsers\n\nThey had drifted apart.",
    ],
)
def test_other_messages_are_left_as_they_are(message):
    assert parse_pull_request(message, PARENTS) is None


def test_a_branch_that_only_begins_like_a_bots_is_a_persons():
    branches = ["renovate/left-pad", "pyup-update-six", "renovate-kitchen-page"]
    merges = (f"Merge pull request #7 from shop/{branch}\n\nTitle" for branch in branches)
    assert [parse_pull_request(each, PARENTS).is_by_bot for each in merges] == [True, True, False]


def test_a_merge_goes_with_its_own_commit_and_with_no_namesake():
    rows = [
        ("first", "Fix the quota", 0),
        ("merge1", "Fix the quota (#1)", 1),
        ("merge2", "Fix the quota (#2)", 2),
        ("squashed", "Fix the quota (#3)", 3),
        ("merge4", "Fix the quota (#4)", 4),
        ("slow", "Fix the quota", 5),
        ("stale", "Fix the quota", 6),
        ("merge5", "Fix the quota (#5)", 300),
        ("merge6", "Fix the quota (#6)", 301),
    ]
    commits = [Commit(id, subject, "", day * 24 * 60 * 60) for id, subject, day in rows]
    tips = {id: "elsewhere" for id, _, _ in rows if id.startswith("merge")} | {"merge6": "slow"}
    assert match_merges_to_commits(commits, tips) == {"merge1": "first", "merge6": "slow"}
