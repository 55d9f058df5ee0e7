import pytest

from kontext.domain import commit_messages as messages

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
    assert messages.explanation(TEMPLATE.format(said)) == said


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


def test_a_revert_names_what_it_undoes():
    message = f'[3.9] Revert "Cache it"\n\nThis reverts commit {ID}.\n\nIt leaked.'
    assert messages.is_revert(message) and not messages.is_revert("Add a revert button")
    assert messages.reverted_commits(message) == [ID]
    assert messages.explanation(message) == "It leaked."
