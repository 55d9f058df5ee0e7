import re

import pytest
import yaml
from hypothesis import assume, given
from hypothesis import strategies as st
from returns.pipeline import is_successful

from kontext.domain.records.parse import parse_entry
from tests.properties.records.test_writing import SYNTAX

SEQUENCE = "tag:yaml.org,2002:seq"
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


def test_an_entry_in_cp1252_is_read_with_a_warning():
    entry, _, [warning] = parsed("# Café\n".encode("cp1252")).unwrap()
    assert (entry.title, warning.severity) == ("Café", "warning")
    assert "save it as UTF-8" in warning.message
    assert parsed("# Café\n".encode("utf-16")).unwrap().warnings == ()


# Left out, because kontext is more forgiving than YAML about them: curly quotes, backticks and
# backslashes, and brackets that do not pair up.
PIECES = [
    *" #:,|>\"'-*&!?%@xé日",
    "[a]",
    "{a,b}",
    "(a)",
    "null",
    "no",
    "0010",
    "status: ",
    "long word",
]
texts = (
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=6)
    .map("".join)
    .map(str.strip)
    .filter(bool)
)


@given(
    st.fixed_dictionaries(
        {"title": texts, "status": st.sampled_from(["proposed", "rejected"])},
        optional={
            "summary": texts,
            "verify": texts,
            "date": st.dates(),
            "tags": st.lists(texts, max_size=3, unique=True),
            "paths": st.lists(texts, max_size=3, unique=True),
            "other": st.dictionaries(st.sampled_from(["title", "status", "x"]), st.just("y")),
        },
    ),
    st.fixed_dictionaries(
        {
            "default_style": st.sampled_from([None, "'", '"']),
            "allow_unicode": st.booleans(),
            "sort_keys": st.booleans(),
            "width": st.sampled_from([20, 80]),
            "indent": st.sampled_from([2, 4]),
        }
    ),
    st.booleans(),
)
def test_valid_yaml_means_what_pyyaml_says(fields, options, flow):
    dumper = type("Dumper", (yaml.SafeDumper,), {})
    dumper.add_representer(list, lambda d, v: d.represent_sequence(SEQUENCE, v, flow))
    if options["default_style"] and "date" in fields:  # a quoted date would get a tag
        fields["date"] = str(fields["date"])
    text = yaml.dump(fields, Dumper=dumper, **options)
    # In a list, a line that begins with a bullet or `#` is an item or a comment however it is
    # indented, because people indent unevenly. To YAML it may continue a wrapped item.
    assume(not re.search(r"(?m)^\W?(?:tags|paths)\W?:.*(?:\n[- ].*)*\n +[-*+•–#]", text))
    expected = yaml.load(text, yaml.BaseLoader)
    expected.pop("other", None)
    read = parsed(f"---\n{text}---\nBody.\n")
    if not is_successful(read):  # what merely looks like an anchor or a tag may be refused too
        assert {"&", "!"} & set(text) and "are not allowed" in read.failure().message
        return
    entry, _, warnings = read.unwrap()
    assert ({name: getattr(entry, name) for name in expected}, warnings) == (expected, ())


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
    assert warning.line == 3 and cause in warning.message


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
    finding = parsed(data).failure()
    assert (finding.file, finding.line) == (FILE, line) and cause in finding.message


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
