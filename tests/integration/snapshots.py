"""What programs rely on is kept in files, so that a change to it shows in review."""

import os
from pathlib import Path


def assert_matches_snapshot(name, text):
    file = Path(__file__).parent / "published" / name
    if os.environ.get("KONTEXT_TEST_UPDATE_SNAPSHOTS"):
        file.write_text(text, encoding="utf-8")
    assert text == file.read_text(encoding="utf-8"), "KONTEXT_TEST_UPDATE_SNAPSHOTS=1 accepts this"
