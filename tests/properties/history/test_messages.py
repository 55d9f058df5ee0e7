import pytest

from kontext.domain.history import messages

ID = "a1b2c3d4" * 5
TEMPLATE = """Fix the parser

<!-- Thank you for your contribution! -->
## What do these changes do?
{}
## Checklist
- [x] I think the code is well written
- [ ] Add a news fragment
  * name it after the issue

Co-authored-by: A <a@example.invalid>"""


@pytest.mark.parametrize("said", ["", "A proxy splits on it."])
def test_a_template_is_no_explanation(said):
    assert messages.read_explanation(TEMPLATE.format(said)) == said


def test_a_bot_that_backports_carries_somebodys_change():
    authors = ["dependabot[bot]", "pyup.io bot", "Renovate Bot", "Ann Talbot", "claude[bot]"]
    assert [messages.is_by_bot(a, "Bump x") for a in authors] == [True, True, True, False, False]
    assert not messages.is_by_bot("patchback[bot]", "[PR #7/a1b2c3d4 backport][3.13] Refuse it")


def test_reformatting_is_told_from_changes_to_a_format():
    sweeps = ["Apply black", "style: tabs", "chore: cargo fmt", "Reformat all files with ruff (#3)"]
    changes = ["Fix formatting of dates", "Format prices with two digits", "Black out secrets"]
    assert all(map(messages.is_reformatting, sweeps))
    assert not any(map(messages.is_reformatting, changes))
    assert messages.is_reformatting("Adopt the new code style", files_changed=40)


@pytest.mark.parametrize(
    ("subject", "is_tidying"),
    [
        ("Resolve Style/HashSyntax violations", True),
        ("Update formatting for the new release", True),
        ("Format the Rust sources", True),
        ("Remove trailing whitespace everywhere", True),
        ("Move format-specific text back into config", False),
        ("Cache the formatted time", False),
        ("Use the new snapshot format", False),
        ("Disable quotes as formatting marks", False),
        ("Fix whitespace handling in headers", False),
    ],
)
def test_a_wide_change_is_tidying_only_if_it_is_about_the_code(subject, is_tidying):
    assert messages.is_reformatting(subject, files_changed=40) == is_tidying


def test_a_fix_for_a_style_tool_is_told_from_one_for_users():
    subjects = ["Fix pydocstyle D209", "Fix black errors", "Fix the black list", "Fix a hang"]
    assert list(map(messages.names_a_style_tool, subjects)) == [True, True, False, False]


def test_a_revert_names_what_it_undoes():
    message = f'[3.9] Revert "Cache it"\n\nThis reverts commit {ID}.\n\nIt leaked.'
    assert messages.is_revert(message) and not messages.is_revert("Add a revert button")
    assert messages.find_reverted_commits(message) == [ID]
    assert messages.read_explanation(message) == "It leaked."
