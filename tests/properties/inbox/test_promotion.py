"""A plan is carried out on a dictionary of files, which is then read as a store."""

import posixpath
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from kontext.domain.inbox.candidate import Address, Candidate, Draft
from kontext.domain.inbox.house_style import HouseStyle
from kontext.domain.inbox.promotion import (
    EntryFile,
    explain_not_promotable,
    plan_promotion,
    plan_retirement,
)
from kontext.domain.knowledge.layout import EntryFolder
from kontext.domain.records.parse import parse_entry

TODAY = "2026-05-04"
OLD = {
    "frontmatter": b"---\ntitle: Old\nstatus: accepted\n---\n\nIt once held.\n",
    "nygard": b"# 1. Old\n\n## Status\n\nAccepted\n\n## Context\n\nIt once held.\n",
    "bullet": b"# Old\n\n* Status: accepted\n\n## Context\n\nIt once held.\n",
}
OLD_FILE = "records/early/0001-old.md"
styles = st.sampled_from(sorted(OLD))
numberings = st.sampled_from(["date", "sequential", "none"])
drafts = st.builds(
    Draft,
    kind=st.just("decision"),
    title=st.sampled_from(["Use queues", "use QUEUES", "No: 'yes' #1", "Łódź"]),
    body=st.just("Because the spikes were too large."),
    paths=st.sampled_from([(), ("src/**",), ("*.sql", "a b/c.py")]),
    tags=st.sampled_from([(), ("no", "010")]),
    status=st.sampled_from(["accepted", "proposed"]),
)


def read(file, data, style):
    return parse_entry(file, data, "decision", adr=style != "frontmatter").unwrap().entry


def candidate_of(draft, file=None):
    return Candidate("n1", Address((), "main"), "open", TODAY, file, draft)


def plan(draft, style, numbering, files, earlier=None, replaced=()):
    folder = EntryFolder("records", "decision", holds_adrs=style != "frontmatter")
    return plan_promotion(
        candidate_of(draft, earlier),
        HouseStyle(folder, style, numbering, ""),
        today=TODAY,
        taken=list(files),
        ids=[],
        written=files.get(earlier),
        replaced=replaced,
    ).unwrap()


@settings(max_examples=50)
@given(st.lists(drafts, min_size=1, max_size=3), styles, numberings)
def test_each_draft_gets_a_new_file_that_reads_back(some, style, numbering):
    files = {}
    for draft in some:
        promotion = plan(draft, style, numbering, files)
        assert list(promotion.writes) == list(promotion.staged) == [promotion.file]
        assert promotion.file not in files
        files |= promotion.writes
        entry = read(promotion.file, files[promotion.file], style)
        assert (entry.title, entry.status, entry.date) == (draft.title, draft.status, TODAY)
        assert (tuple(entry.paths), tuple(entry.tags)) == (draft.paths, draft.tags)
        assert draft.body.encode() in files[promotion.file]


@settings(max_examples=50)
@given(drafts, styles, numberings, st.sampled_from(["nothing", "ours", "another's"]))
def test_a_retry_finishes_the_first_attempt_and_overwrites_nothing(draft, style, numbering, there):
    first = plan(draft, style, numbering, {})
    files = {"nothing": {}, "ours": first.writes, "another's": {first.file: OLD[style]}}[there]
    retry = plan(draft, style, numbering, files, earlier=first.file)
    assert (retry.file == first.file) == (there != "another's")
    assert list(retry.writes) == ([] if there == "ours" else [retry.file])
    assert retry.file in retry.staged


@settings(max_examples=30)
@given(drafts, styles)
def test_only_an_accepted_entry_marks_what_it_replaces(draft, style):
    old = EntryFile(read(OLD_FILE, OLD[style], style), OLD[style])
    promotion = plan(draft, style, "sequential", {OLD_FILE: old.data}, replaced=[old])
    assert set(promotion.staged) == set(promotion.writes)
    after = promotion.writes.get(OLD_FILE, old.data)
    expected = "superseded" if draft.status == "accepted" else "accepted"
    assert read(OLD_FILE, after, style).status == expected
    assert b"It once held." in after
    for link in re.findall(r"\]\((.*?)\)", after.decode()):
        assert posixpath.normpath(f"records/early/{link}") == promotion.file


@settings(max_examples=20)
@given(styles, st.sampled_from(["It moved", "status: accepted"]), st.sampled_from([b"\n", b"\r\n"]))
def test_retiring_deprecates_and_keeps_the_text(style, why, newline):
    data = OLD[style].replace(b"\n", newline)
    after = plan_retirement(EntryFile(read(OLD_FILE, data, style), data), TODAY, why).unwrap()
    entry = read(OLD_FILE, after, style)
    assert (entry.title, entry.status) == ("Old", "deprecated")
    assert why.encode() in after and b"It once held." in after
    assert after.count(b"\n") == after.count(newline)


OBSTACLES = ["private", "challenge", "dropped", "committed", "renamed", "elsewhere", "stray"]


@settings(max_examples=50)
@given(st.sets(st.sampled_from(OBSTACLES), max_size=2), st.sampled_from(["open", "promoted"]))
def test_any_one_obstacle_stops_a_promotion(obstacles, status):
    draft = Draft(
        "challenge" if "challenge" in obstacles else "decision",
        "Title",
        visibility="private" if "private" in obstacles else "team",
    )
    refusal = explain_not_promotable(
        candidate_of(draft),
        min(obstacles & {"dropped", "committed"}, default=status),
        ("module",) if "elsewhere" in obstacles else (),
        "../out" if "stray" in obstacles else None,
        is_renamed="renamed" in obstacles,
    )
    assert (refusal is None) == (not obstacles)
