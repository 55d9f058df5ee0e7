"""Faults are planted in a sound store, and `check` must find those and nothing else."""

from fnmatch import fnmatchcase

from hypothesis import given, settings
from hypothesis import strategies as st
from pyrsistent import pvector

from kontext.domain.knowledge.catalog import Catalog, Record
from kontext.domain.links.renames import find_idle_patterns
from kontext.domain.records.entry import Entry
from kontext.domain.records.globs import FileIndex
from kontext.domain.review.validation import (
    check_record,
    report_dangling_names,
    report_unmatched_patterns,
)

SECRET = "ghp_" + "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF3hJ5"
LINES = ["---", "mine", "undecided", "nobody", "../up", "supersedes", SECRET]
FAULTS = ["twin", "status", "dangling", "escape", "circle", "secret"]  # in the order of LINES
names = st.sampled_from(["a", "b", "c"])


def entry(name, id=None, status="accepted", style="frontmatter", **lists):
    fields = {field: pvector(items) for field, items in lists.items()}
    return Entry(f"d/{name}.md", id or name, "decision", "Title", status, style=style, **fields)


def catalog_of(entries):
    return Catalog(Record(each.file, each) for each in entries)


@given(st.sets(st.sampled_from(FAULTS)), st.sampled_from(["frontmatter", "nygard"]))
def test_each_fault_is_found_once_on_its_line(faults, style):
    mine = entry(
        "mine",
        status="undecided" if "status" in faults else "accepted",
        style=style,
        extends=["nobody" if "dangling" in faults else "older"],
        paths=["../up" if "escape" in faults else "a..b/**"],
        supersedes=["older"],
    )
    older = entry("older", supersedes=["mine"] if "circle" in faults else [])
    twins = [entry("sub/twin", id="mine")] if "twin" in faults else []
    catalog = catalog_of([mine, older, *twins])
    allowed = [] if "secret" in faults else [SECRET]
    found = check_record(catalog.records[mine.file], "\n".join(LINES), catalog, allowed)
    assert sorted((finding.line, finding.severity) for finding in found) == [
        (line, "error" if fault == "secret" or style == "frontmatter" else "warning")
        for line, fault in enumerate(FAULTS, 2)
        if fault in faults
    ]


@settings(max_examples=50)
@given(
    st.lists(st.sampled_from(["a/**", "a/x.py", "*.py", "m/**", "mm/**"]), unique=True),
    st.sets(st.sampled_from(["a/x.py", "a/y.c", "b/z.py", "mm/w.c"])),
)
def test_a_pattern_is_idle_if_it_matches_no_file_and_is_in_no_submodule(patterns, tracked):
    idle = find_idle_patterns(patterns, FileIndex(tracked), ["m"])
    found = report_unmatched_patterns(entry("a", paths=patterns), "\n".join(patterns), idle, {})
    assert [patterns[finding.line - 1] for finding in found] == [
        pattern
        for pattern in patterns
        if pattern != "m/**" and not any(fnmatchcase(file, pattern) for file in tracked)
    ]


@settings(max_examples=50)
@given(
    st.sampled_from(["supersedes", "superseded_by", "extends"]),
    *[st.sets(names)] * 3,
)
def test_deleting_an_entry_is_reported_where_it_is_still_named(field, named, removed, present):
    catalog = catalog_of([entry("mine", **{field: sorted(named)}), *map(entry, present)])
    found = report_dangling_names(catalog, [f"old/{name}.md" for name in removed])
    assert [f.message.split("`")[1] for f in found] == sorted(named & removed - present)
