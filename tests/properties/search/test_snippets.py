import pytest

from kontext.domain.search.units import cut_snippet


@pytest.mark.parametrize(
    "headings",
    [
        "# Name events\n\n## Context",
        "Name events\n===========\n\nContext\n*******",
        "=======\nName events\n=======\n",
        "= Name events\n\n== Context",
        "- [Name events](#name-events)\n  1. [Events by name](#events-by-name)",
        "[name events]: https://example.invalid/events",
        ".. _name-events:",
    ],
)
def test_a_snippet_is_prose_and_not_the_title_again(headings):
    body = f"{headings}\n\nEach of the events has a version.\n"
    assert cut_snippet(body, ["name", "events"]) == "Each of the events has a version."


@pytest.mark.parametrize("fence", ["----", "```"])
def test_the_last_line_of_a_block_is_no_heading(fence):
    assert cut_snippet(f"Run:\n{fence}\nmake events\n{fence}\n", ["events"]).startswith(
        "make events"
    )


def test_a_text_of_headings_alone_still_has_one():
    assert cut_snippet("# Name events\n", ["events"]) == "# Name events"
