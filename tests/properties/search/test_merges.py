import pytest

from kontext.domain.search.merges import merged_request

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
    title, branch, description = merged_request(message.replace("\n", line_end), PARENTS)
    assert (title, branch) == (f"Expire carts ({number})", "carts")
    assert description.strip() == "They piled up."
    assert merged_request(message, PARENTS[:1]) is None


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
    assert merged_request(message, PARENTS) is None
