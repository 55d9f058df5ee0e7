import pytest

from kontext.domain.records.parse import parse_entry

PICKLE = r"pickle\.(loads?|Unpickler)\("


def read(text, file="docs/0001-a.md"):
    return parse_entry(file, text.encode(), "decision", adr=True).unwrap()


@pytest.mark.parametrize(
    ("value", "patterns"),
    [
        (f"['{PICKLE}', 'a{{1,2}}']", [PICKLE, "a{1,2}"]),
        (f'["{PICKLE}", "\\bx\\b", "\\\\d"]  # why', [PICKLE, r"\bx\b", r"\d"]),
        (f"[{PICKLE}, a{{1,2}}]", [PICKLE, "a{1,2}"]),
        (PICKLE, [PICKLE]),
        ("'a, b'", ["a, b"]),
        ("a, b; c  # why", ["a, b; c"]),
        ("[A-Z]+[0-9]", ["[A-Z]+[0-9]"]),
        (f"\n  - {PICKLE}\n  # why\n  - '# noqa'  # why\n  - '&a *a'", [PICKLE, "# noqa", "&a *a"]),
        ("[\n  'status: x',  # why\n  'it''s',\n]", ["status: x", "it's"]),
        ("|\n  a\n  b", ["a", "b"]),
        ("[]", []),
    ],
)
def test_front_matter_as_people_write_it(value, patterns):
    parsed = read(f"---\nkind: decision\nforbid: {value}\ntitle: T\n---\n")
    assert (list(parsed.entry.forbid), parsed.warnings) == (patterns, ())


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("1.md", f"# T\n\n- Status: accepted\n- Forbid: `{PICKLE}`\n- Changes with: `a.md`\n"),
        ("1.md", f"# T\n\n**Forbid:** {PICKLE}\n\n**Changes-with:** a.md\n"),
        ("1.md", f"# T\n\n## Forbid\n\n- `{PICKLE}`\n\n## Changes with\n\na.md\n"),
        (
            "1.md",
            "# T\n\n| Status | Accepted |\n|-|-|\n| Changes with | a.md |\n"
            "| Forbid | `pickle\\.(loads?\\|Unpickler)\\(` |\n",
        ),
        ("1.rst", f"Jars\n====\n\n:Forbid: ``{PICKLE}``\n:Changes with: a.md\n"),
        ("1.adoc", f"= T\n:forbid: `+{PICKLE}+`\n:changes-with: a.md\n"),
    ],
)
def test_every_layout_states_rules(file, text):
    entry = read(text, file).entry
    assert (list(entry.forbid), list(entry.changes_with)) == ([PICKLE], ["a.md"])


def test_a_sentence_is_no_rule():
    assert not read("# T\n\n- Require: a second reviewer for migrations.\n").entry.has_rules


@pytest.mark.parametrize(
    ("value", "line"), [("\n  - ok\n  - '(?<!a)b'", 5), ("['ok',\n\n 'a(']", 5), ("[a-z", 3)]
)
def test_an_invalid_pattern_is_named_with_its_line(value, line):
    [warning] = read(f"---\ntitle: T\nrequire: {value}\n---\n").warnings
    assert warning.line == line and "RE2" in warning.message


@pytest.mark.parametrize(
    ("fields", "text", "cause"),
    [
        (r"forbid: ['except:\n\s*pass']", "", "line break"),
        (r"forbid: ['a\r?\n']", "", "line break"),
        (r"forbid: ['a[^\n]*b', '\\n', 'a\n?', 'a(\n|$)', 'a($|\n)']", "", ""),
        (r"require: ['a\nb']", "", ""),
        ("forbid: ['exec' 'eval']", "", "a comma"),
        ("forbid: [exec, 'eval]", "", "closing quote"),
        ("changes_with: ['a.md' 'b.md']", "", "a comma"),
        ("forbid: ['\"a', it's]", "", ""),
        ("deny: [eval]", "", "write `forbid`"),
        ("banner: a.png", "", ""),
        ("- forbid: [eval]", "", "stands inside"),
        ("tags: [a]", "forbid: ['eval']", "in the text"),
        ("tags: [a]", "- **Changes with:** `NEWS`", "in the text"),
        ("tags: [a]", "```\nforbid: ['eval']\n```\nRequire: `node` 20 or later", ""),
    ],
)
def test_a_rule_that_could_never_fire_is_named(fields, text, cause):
    found = read(f"---\nkind: decision\ntitle: T\npaths: [src]\n{fields}\n---\n{text}\n").warnings
    assert [cause in each.message for each in found] == [True] * bool(cause)
