"""Proposals that state no status, since merging one is what accepts it."""

import pytest

from kontext.domain.knowledge.layout import guess_adr_folders
from kontext.domain.knowledge.membership import select_records
from kontext.domain.knowledge.record_reader import read_record


def select(files):
    text = b"# Event relations\n\nEvents may refer to others.\n"
    by_folder = {
        folder: [read_record(file, text, folder) for file in files if folder.takes(file)]
        for folder in guess_adr_folders(files)
    }
    return [record.file for record in select_records(by_folder)]


@pytest.mark.parametrize(
    ("name", "count", "is_series"),
    [
        ("proposals/26{:02}-relations.md", 10, True),
        ("text/00{:02}-relations.md", 10, True),
        ("proposals/26{:02}-relations.md", 9, False),
        ("text/{:02}-chapter.md", 12, False),
        ("proposals/2024-talk-{}.md", 12, False),
        ("proposals/20{:02}-03-01-talk.md", 12, False),
        ("lessons/00{:02}-relations.md", 12, False),
    ],
)
def test_a_long_numbered_series_of_proposals_needs_no_status(name, count, is_series):
    files = [name.format(n + 1) for n in range(count)]
    assert select(files) == (files if is_series else [])


def test_the_series_goes_on_in_subfolders_and_leaves_its_template_out():
    files = [*(f"text/{n:04}-spans.md" for n in range(1, 10)), "text/logs/0091-words.md"]
    assert select([*files, "text/0000-blank.md"]) == files
