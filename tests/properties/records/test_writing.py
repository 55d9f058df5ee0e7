from dataclasses import replace
from typing import get_args

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pyrsistent import pvector

from kontext.domain.records.editing.new_record import make_slug, render_entry
from kontext.domain.records.entry import KINDS, STATUSES, Entry, Style
from kontext.domain.records.markdown_blocks import find_front_matter, split_prose
from kontext.domain.records.names import is_record_file
from kontext.domain.records.parse import parse_entry
from kontext.domain.records.patterns import compile_pattern
from kontext.domain.records.summaries import summarize_record
from kontext.domain.text import fit_line

STYLES = get_args(Style)
SYNTAX = [
    *("---", "...", "```", "<!--", "-->", "<!-- end of fields -->", "# ", "## ", "- ", "**", "~~"),
    *("Status", "status: ", "rejected", "Paths: ", "Date: ", "2020-01-02", "Decision", "Links"),
    *("Supersedes ", "[x](0001-x.md)", "12. ", "ADR-7: ", "0012 ", "&a ", "*a", "!!str ", "&#65;"),
    *("null", "no", "Title", "===", *" #:,|\"'`\\[]{}<>“”xé日"),
]
fragments = st.sampled_from(SYNTAX) | st.characters(codec="utf-8", exclude_characters="\0\r")
lines = st.lists(fragments, min_size=1, max_size=6).map("".join)
titles = lines.map(lambda text: fit_line(text).strip()).filter(bool)
bodies = st.lists(lines | st.just(""), max_size=8).map(lambda each: "\n".join(each).strip("\n"))
globs = titles.filter(lambda glob: "\\" not in glob)
ids = st.sampled_from(["0004-old", "0010", "old-rule", "old", "2026-01-02-old", "größe"])
dates = st.none() | st.dates().map(str)


def lists_of(items):
    return st.lists(items, max_size=3, unique=True).map(pvector)


entries = st.builds(
    Entry,
    file=st.just("docs/0012-new.md"),
    id=st.just("0012-new"),
    kind=st.sampled_from(KINDS),
    title=titles,
    status=st.sampled_from(STATUSES),
    summary=st.just("") | titles,
    date=dates,
    review_by=dates,
    verify=st.none() | titles,
    tags=lists_of(titles),
    paths=lists_of(globs),
    forbid=lists_of(
        titles.filter(compile_pattern) | st.sampled_from([r"a\.(b|c){1,2}\(", r"[A-Z]\|"])
    ),
    changes_with=lists_of(globs),
    supersedes=lists_of(ids),
    extends=lists_of(ids),
)

ORDINARY = Entry(
    file="docs/0012-cents.md",
    id="0012-cents",
    kind="decision",
    title="Prices are cents",
    date="2026-03-01",
    paths=pvector(["src/{a,b}/**", "*.sql"]),
    supersedes=pvector(["0004-floats"]),
)


@pytest.mark.parametrize("style", STYLES)
@given(entries, bodies, st.none() | st.just(12))
def test_whatever_is_written_is_read_back(style, entry, body, number):
    entry = replace(entry, style=style)
    text = render_entry(entry, body, number)
    read = parse_entry(entry.file, text.encode(), "decision", adr=style != "frontmatter").unwrap()
    assert (read.body, read.warnings) == (body, ())
    expected = replace(
        entry, summary=entry.summary or summarize_record(split_prose(body), entry.title)
    )
    assert replace(read.entry, raw_status="") == expected


@given(entries, bodies)
def test_front_matter_means_the_same_to_yaml(entry, body):
    stated = yaml.safe_load(find_front_matter(render_entry(entry, body)).text)
    assert (stated["title"], stated.get("verify")) == (entry.title, entry.verify)
    for name in ("paths", "tags", "supersedes", "forbid"):
        assert stated.get(name, []) == list(getattr(entry, name))


LINK = "[0004-floats](0004-floats.md)"
PATHS = "`src/{a,b}/**`, `*.sql`"
LAYOUTS = {
    "nygard": f"# 12. Prices are cents\n\nDate: 2026-03-01\n\nPaths: {PATHS}\n\n"
    f"## Status\n\nAccepted\n\nSupersedes {LINK}\n\n## Decision",
    "madr": '---\nstatus: accepted\ndate: 2026-03-01\npaths: ["src/{a,b}/**", "*.sql"]\n'
    'supersedes: ["0004-floats"]\n---\n# Prices are cents',
    "bullet": "# Prices are cents\n\n- Status: accepted\n- Date: 2026-03-01\n"
    f"- Paths: {PATHS}\n- Supersedes: {LINK}",
    "bold": "# ADR-0012: Prices are cents\n\n**Status:** Accepted\n\n**Date:** 2026-03-01\n\n"
    f"**Paths:** {PATHS}\n\n**Supersedes:** {LINK}",
    "table": "# ADR-0012: Prices are cents\n\n| Field | Value |\n|---|---|\n| Status | Accepted |\n"
    f"| Date | 2026-03-01 |\n| Paths | {PATHS} |\n| Supersedes | {LINK} |",
}


@pytest.mark.parametrize("style", LAYOUTS)
def test_an_ordinary_record_has_its_styles_plain_layout(style):
    text = render_entry(replace(ORDINARY, style=style), "Floats drift.", 12)
    assert text == f"{LAYOUTS[style]}\n\nFloats drift.\n"


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("body", ["Date: soon", "Verify: rm -r x", "## Links\n\n- Supersedes 0002"])
def test_a_body_that_looks_like_a_field_is_none(style, body):
    entry = replace(ORDINARY, style=style, date=None, summary="S")
    data = render_entry(entry, body).encode()
    read = parse_entry(entry.file, data, "decision", adr=True).unwrap()
    assert (replace(read.entry, raw_status=""), read.body, read.warnings) == (entry, body, ())


@pytest.mark.parametrize("style", STYLES)
def test_a_body_that_quotes_a_conflict_leaves_a_readable_file(style):
    body = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic"
    text = render_entry(replace(ORDINARY, style=style), body)
    assert parse_entry("a.md", text.encode(), "decision", adr=True).unwrap().body == f" {body}"


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        ("Prices are integer cents", "prices-are-integer-cents"),
        ("Don't größe: Café/../.git", "dont-grosse-cafe-git"),
        ("価格は整数です", "価格は整数です"),
        ("Новый прайс", "новый-прайс"),
        ("--- !!", "entry"),
        ("README", "readme-entry"),
        ("word " * 30, "-".join(["word"] * 12)),
    ],
)
def test_slug(title, stem):
    assert make_slug(title) == stem


@given(st.text(max_size=200) | lines)
def test_a_slug_is_a_safe_stem(title):
    stem = make_slug(title)
    assert 0 < len(stem) <= 66 and len(stem.encode()) <= 160 and stem[0].isalnum()
    assert not set(stem) & set('/\\. \n\0:*?"<>|') and is_record_file(f"{stem}.md")
