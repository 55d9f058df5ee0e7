import shutil
import subprocess
import sys
from pathlib import Path

import kontext

LAST_FIELD = '    external_refs: Annotated[PVector[str], FieldSpec("list")] = pvector()\n'
NEW_FIELDS = """\
    owner: Annotated[str | None, FieldSpec("text", "Owner")] = None
    due_on: Annotated[str | None, FieldSpec("date", "Due")] = None
    teams: Annotated[PVector[str], FieldSpec("list", "Teams")] = pvector()
"""
ROUND_TRIP = """
from dataclasses import fields, replace
from typing import get_args
from kontext.domain.knowledge.excerpts import render_entry_excerpt
from kontext.domain.records.parse import parse_entry
from kontext.domain.records.editing.new_record import render_entry
from kontext.domain.records.entry import Style
from kontext.domain.knowledge.listing import ListedEntry

typed = b"# T\\n\\n- Owner: Ann #2\\n- Due on: 4 March 2027\\n- Teams: web, ops\\n"
first = parse_entry("t.md", typed, "decision", adr=True).unwrap().entry
for style in get_args(Style):
    text = render_entry(replace(first, style=style), "Body.")
    entry = parse_entry("t.md", text.encode(), "decision", adr=True).unwrap().entry
    listed = ListedEntry(*(getattr(entry, field.name, "") for field in fields(ListedEntry)[:-1]))
    print(*render_entry_excerpt(entry, listed, "t.md", "", 1).split("\\n")[3:], sep="; ")
"""


def test_a_field_added_to_entry_alone_is_read_written_and_shown(tmp_path):
    shutil.copytree(Path(kontext.__file__).parent, tmp_path / "kontext")
    source = tmp_path / "kontext/domain/records/entry.py"
    source.write_text(source.read_text().replace(LAST_FIELD, LAST_FIELD + NEW_FIELDS))
    shown = subprocess.check_output([sys.executable, "-c", ROUND_TRIP], cwd=tmp_path, text=True)
    assert shown == "Owner: Ann #2; Due: 2027-03-04; Teams: web, ops; File: t.md\n" * 6
