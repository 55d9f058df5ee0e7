import pytest
from hypothesis import given
from hypothesis import strategies as st
from returns.pipeline import is_successful

from kontext.domain.documents.parse import parse_entry
from tests.properties.test_writing import SYNTAX

FILE = ".ai/decisions/auth.md"
CLEAN = """\
---
title: Auth: tokens #12 expire
status: proposed
date: 2026-03-25
paths: [**/*.sql, src/{a,b}/**]
supersedes: 0010
---

Tokens last an hour.
"""


def parsed(data, file=FILE):
    data = data if isinstance(data, bytes) else data.encode()
    return parse_entry(file, data, "decision", adr=False)


def with_fields(fields):
    return parsed(f"---\ntitle: T\n{fields}\n---\nBody.\n")


def facts(data):
    entry, body, warnings = parsed(data).unwrap()
    lists = list(entry.paths), list(entry.supersedes)
    return entry.id, entry.title, entry.status, entry.date, *lists, body, warnings


EXPECTED = (
    *("auth", "Auth: tokens #12 expire", "proposed", "2026-03-25"),
    *(["**/*.sql", "src/{a,b}/**"], ["0010"], "Tokens last an hour.", ()),
)
TITLE, PATHS = "Auth: tokens #12 expire", "[**/*.sql, src/{a,b}/**]"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_however_an_editor_saves_it(encoding, line_end):
    assert facts(CLEAN.replace("\n", line_end).encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ("hour.\n", "hour."),
        ("---\ntitle", "\n\n---  \n# a comment\nTitle"),
        ("\n---\n", "\n...\n"),
        ("\n---\n", "\n\n---\t\n"),
        (TITLE, f'"{TITLE}" # why'),
        (TITLE, f"'{TITLE}'"),
        (TITLE, f"“{TITLE}”"),
        (TITLE, ">-\n  Auth: tokens\n  #12 expire"),
        (TITLE, '"Auth\\x3a tokens\n  #12 expire"'),
        ("status: proposed", "STATUS :\tDraft # for now"),
        ("status: proposed", " status:proposed"),
        ("status: proposed", '"status": "In Review"'),
        ("2026-03-25", "25/03/2026"),
        ("2026-03-25", "3/25/2026"),
        ("2026-03-25", "25.3.2026"),
        ("2026-03-25", "March 25th, 2026"),
        ("2026-03-25", "25-Mar-2026"),
        ("2026-03-25", "20260325"),
        ("2026-03-25", "'2026-03-25T10:00:00+01:00'"),
        (PATHS, "**/*.sql, src/{a,b}/**"),
        (PATHS, '"**/*.sql, src/{a,b}/**"'),
        (PATHS, "\n- **/*.sql # data\n# and\n\n\t- 'src/{a,b}/**'"),
        (PATHS, '[\n  "**/*.sql", # data\n  “src/{a,b}/**”,\n]'),
        (PATHS, f"{PATHS} # both"),
        (PATHS, "[**\\*.sql, src\\{a,b}\\**]"),
        (PATHS, "**/*.sql\npaths: src/{a,b}/**"),
        ("0010", "[ADR-0010]"),
        ("0010", "0010\nextra:\n  title: Other\n  status: rejected"),
    ],
)
def test_however_a_person_types_it(clean, typed):
    assert facts(CLEAN.replace(clean, typed)) == EXPECTED


def test_a_block_pasted_with_an_indent():
    front, _, body = CLEAN.rpartition("\n\n")
    assert facts("  " + front.replace("\n", "\n  ") + "\n\n" + body) == EXPECTED


@pytest.mark.parametrize(
    ("fields", "name", "value"),
    [
        ("kind: Gotcha", "kind", "learning"),
        ("paths: *.py", "paths", ["*.py"]),
        ("paths: [id].tsx", "paths", ["[id].tsx"]),
        ("paths: [app/[id].tsx, !vendor/**]", "paths", ["app/[id].tsx", "!vendor/**"]),
        ('paths: ["src\\new\\table.py"]', "paths", ["src/new/table.py"]),
        ("paths: app/\\[id\\].tsx", "paths", ["app/\\[id\\].tsx"]),
        ("tags: [no, 1.10]", "tags", ["no", "1.10"]),
        ("superseded-by: [new](../new-rule.md)", "superseded_by", ["new-rule"]),
        ("superseded_by: new", "status", "superseded"),
        ("superseded_by: null", "status", "accepted"),
        ("status: Parked", "status", "Parked"),
        ("verify: ! grep -r 'a # b' src", "verify", "! grep -r 'a # b' src"),
        ('verify: "$A" = "b"', "verify", '"$A" = "b"'),
        ("author: [Ann, Bo]", "author", "Ann, Bo"),
    ],
)
def test_field(fields, name, value):
    entry, _, warnings = with_fields(fields).unwrap()
    assert (getattr(entry, name), warnings) == (value, ())


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ("date: 01/02/2024", "2024-01-02 or 2024-02-01"),
        ("review_by: 2026-02-30", "not a date"),
        ("id: a/b", "file's name is used"),
        ("id: a b", "file's name is used"),
        ("kind: poem", "unknown"),
        ("title: U", "twice"),
    ],
)
def test_a_doubtful_value_is_a_warning_and_no_guess(fields, cause):
    entry, _, [warning] = with_fields(fields).unwrap()
    assert entry == with_fields("").unwrap().entry
    assert warning.line == 3 and cause in warning.cause


BROKEN = {
    "not text": (b"---\n\x00\xff[", 1),
    "empty": (b" \n", 1),
    "1 MiB": (b"x" * (1024 * 1024 + 1), 1),
    "never closed": ("\n---\ntitle: T\n\nBody.", 2),
    "add `]`": ("---\ntitle: T\npaths: [a, b\nstatus: rejected\n---\n", 3),
    "name: value": ("---\ntitle: T\nstatus rejected\n---\n", 3),
    "code fence": ("```markdown\n---\ntitle: T\n---\n```\n", 1),
    "aliases": ("---\na: &a [x, x]\nb: &b [*a, *a]\ntags: *b\n---\n", 2),
    "tags": ("---\ntitle: !!python/object/apply:os.system [id]\n---\n", 2),
    "32 levels": (f"---\ntitle: T\nx: {'[' * 100_000}\n---\n", 3),
    "1,000 expansions": (f"---\npaths: {'{a,b}' * 40}\n---\n", 2),
    "limit of 1,000": ("---\npaths: a{1..99999999999}\n---\n", 2),
    "4 KiB": (f"---\npaths: {'a' * 4097}\n---\n", 2),
    "conflict": ("---\n<<<<<<< HEAD\ntitle: A\n=======\ntitle: B\n>>>>>>> b\n---\n", 2),
}


@pytest.mark.parametrize("cause", BROKEN)
def test_an_unreadable_file_is_named_with_line_and_cause(cause):
    data, line = BROKEN[cause]
    flaw = parsed(data).failure()
    assert (flaw.file, flaw.line) == (FILE, line) and cause in flaw.cause


def test_defaults_come_from_the_name_and_the_text():
    text = "# Prices are cents\n\nFloats **drift**,\nsee [this](x).\n\nMore."
    entry = parsed(text, ".ai/decisions/2026-09-28-cents.md").unwrap().entry
    assert (entry.id, entry.title, entry.date) == (
        "2026-09-28-cents",
        "Prices are cents",
        "2026-09-28",
    )
    assert (entry.status, entry.summary) == ("accepted", "Floats drift, see this.")
    assert parsed("Just text.", "use-cents.md").unwrap().entry.title == "Use cents"


def test_a_long_summary_ends_at_a_sentence():
    entry = parsed("This sentence has six short words. " * 20).unwrap().entry
    assert entry.summary == ("This sentence has six short words. " * 6).strip()


soups = st.lists(st.sampled_from([*SYNTAX, "\n", "\n", "\n---\n", "\x1b", "title: "]), max_size=25)


@given(
    st.binary() | soups.map("".join).map(str.encode),
    st.sampled_from([b"", b"---\n"]),
    st.booleans(),
)
def test_any_bytes_give_an_entry_or_a_flaw(data, opening, adr):
    read = parse_entry(FILE, opening + data, "decision", adr=adr)
    if is_successful(read):
        entry = read.unwrap().entry
        assert entry.title and entry.status and "/" not in entry.id
        assert not {"\n", "\x1b"} & set(entry.title + entry.status + entry.summary)
    else:
        assert read.failure().line >= 1
